//! Carries the boards' TCP connections to the host.
//!
//! HTTP goes in lock-step: virtual time stands still while the server answers, and requests are
//! made one at a time, in the order of (virtual time, board). Anything else is passed on as it
//! comes, and virtual time is held to the wall clock meanwhile.

mod connection;
pub mod http;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::net::SocketAddrV4;
use std::time::{Duration, Instant};

use super::{FromBoard, Message, Names, Network, ToBoard};
use crate::event::EventKind;
use crate::time::Time;
use connection::Connection;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GatewayError {
    #[error("the server did not answer `{request}` within {timeout:?} of wall time")]
    Silent { request: String, timeout: Duration },
    #[error("the server's answer to `{request}` is over the limit of {} MB", connection::MAX_MESSAGE >> 20)]
    Endless { request: String },
}

/// What the gateway has for one board: messages for its connections, and events to report.
#[derive(Default)]
pub struct Outcome {
    pub messages: Vec<Message<ToBoard>>,
    pub events: Vec<(Time, EventKind)>,
}

/// One connection's turn at the gateway.
struct Turn<'a> {
    now: Time,
    connection: u64,
    network: &'a Network,
    outcome: &'a mut Outcome,
}

impl Turn<'_> {
    fn answer(&mut self, body: ToBoard) {
        let message = Message {
            at: self.now + super::LATENCY,
            connection: self.connection,
            body,
        };
        self.outcome.messages.push(message);
    }

    fn report(&mut self, event: EventKind) {
        self.outcome.events.push((self.now, event));
    }
}

pub struct Gateway {
    network: Network,
    names: Names,
    /// By board and id.
    connections: BTreeMap<(usize, u64), Connection>,
    /// The virtual and the wall time at which the present spell of pacing began.
    pacing_since: Option<(Time, Instant)>,
    was_paced: bool,
}

impl Gateway {
    pub fn new(network: Network) -> Self {
        Self {
            names: Names::new(&network.routes),
            network,
            connections: BTreeMap::new(),
            pacing_since: None,
            was_paced: false,
        }
    }

    pub fn names(&self) -> &Names {
        &self.names
    }

    pub fn was_paced(&self) -> bool {
        self.was_paced
    }

    pub fn handle(
        &mut self,
        board: usize,
        message: Message<FromBoard>,
    ) -> Result<Outcome, GatewayError> {
        let key = (board, message.connection);
        // A server that takes one connection at a time must not be stuck on an idle one.
        let others = self
            .connections
            .iter_mut()
            .filter(|(other, _)| **other != key);
        others.for_each(|(_, connection)| connection.release_if_unused());

        let mut outcome = Outcome::default();
        let mut turn = Turn {
            now: message.at,
            connection: message.connection,
            network: &self.network,
            outcome: &mut outcome,
        };
        match (message.body, self.connections.get_mut(&key)) {
            (FromBoard::Connect(remote), _) => {
                self.connections
                    .extend(connect(remote, &self.names, &mut turn).map(|opened| (key, opened)));
            }
            (FromBoard::Data(bytes), Some(connection)) => connection.forward(&bytes, &mut turn)?,
            (FromBoard::Finished, Some(connection)) => connection.finish(&mut turn),
            (FromBoard::Gone, Some(connection)) => {
                self.was_paced |= connection.has_streamed();
                self.connections.remove(&key);
            }
            (_, None) => {}
        }
        Ok(outcome)
    }

    /// Waits for the wall clock to catch up, if a connection is paced. Tells whether one is.
    pub fn pace(&mut self, now: Time) -> bool {
        self.was_paced |= self.connections.values().any(Connection::has_streamed);
        if !self
            .connections
            .values()
            .any(|connection| connection.is_paced(now))
        {
            self.pacing_since = None;
            return false;
        }
        let (virtual_start, wall_start) = *self.pacing_since.get_or_insert((now, Instant::now()));
        std::thread::sleep(
            Duration::from(now - virtual_start).saturating_sub(wall_start.elapsed()),
        );
        true
    }

    /// What has come from the host on a board's paced connections.
    pub fn collect(&mut self, board: usize, now: Time) -> Outcome {
        let mut outcome = Outcome::default();
        for (&(_, id), connection) in self.connections.range_mut((board, 0)..(board + 1, 0)) {
            connection.collect(&mut Turn {
                now,
                connection: id,
                network: &self.network,
                outcome: &mut outcome,
            });
        }
        outcome
    }
}

fn connect(remote: SocketAddrV4, names: &Names, turn: &mut Turn) -> Option<Connection> {
    let mut routes = turn.network.routes.iter();
    let route = routes.find(|route| {
        route.port == remote.port() && names.resolve(&route.host) == Some(*remote.ip())
    });
    let opened = route.and_then(|route| Connection::open(route.to, turn));
    if opened.is_none() {
        let reason = if route.is_some() {
            "nothing listens there"
        } else {
            "`allow` does not list it"
        };
        turn.report(EventKind::Warning(format!(
            "refused a connection to {}: {reason}",
            names.describe(remote)
        )));
    }
    turn.answer(if opened.is_some() {
        ToBoard::Accept
    } else {
        ToBoard::Abort
    });
    opened
}
