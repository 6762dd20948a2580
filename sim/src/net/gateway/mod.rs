//! Carries the boards' connections and datagrams to the host, and the host's connections to them.
//!
//! HTTP goes in lock-step: virtual time stands still while the server answers, and requests are
//! made one at a time, in the order of (virtual time, board). So does any other protocol, where a
//! [`Host`] can tell when the answer is whole. The rest is passed on as it comes, and virtual time
//! is held to the wall clock meanwhile.

mod connection;
mod datagrams;
mod host;
mod inbox;
mod lock_step;
mod replay;
mod sockets;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::io;
use std::net::TcpListener;
use std::time::{Duration, Instant};

use super::{FromBoard, Message, NOT_ALLOWED, Names, Network, Remote, RouteOptions, ToBoard};
use crate::event::EventKind;
use crate::time::Time;
use connection::Connection;
use datagrams::Flows;
pub use host::{Caller, Host, Receiver, Traffic};
pub use replay::Exchange;

/// A simulation that has fallen further behind the wall clock than this does not make up for it,
/// as servers would seem to be slow while it did.
const MAX_LAG: Duration = Duration::from_millis(20);
/// The host's connections are numbered from here, and a board's own from 1.
const FIRST_FROM_HOST: u64 = 1 << 63;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum GatewayError {
    #[error("{server} did not answer `{request}` within {timeout:?} of wall time")]
    Silent {
        server: String,
        request: String,
        timeout: Duration,
    },
    #[error("the answer of {server} to `{request}` is over the limit of {} MB", lock_step::MAX_MESSAGE >> 20)]
    Endless { server: String, request: String },
    /// In the [`Host`]'s words.
    #[error("{0}")]
    Restless(String),
    #[error("cannot write the packet capture: {0}")]
    Capture(String),
}

/// What the gateway has for one board: messages for its connections, and events to report.
#[derive(Default)]
pub struct Delivery {
    pub messages: Vec<Message<ToBoard>>,
    pub events: Vec<(Time, EventKind)>,
    pub exchanges: Vec<Exchange>,
}

/// By board.
pub type Deliveries = BTreeMap<usize, Delivery>;

/// What the gateway needs while it serves one connection.
struct Context<'a> {
    now: Time,
    connection: u64,
    network: &'a Network,
    delivery: &'a mut Delivery,
}

impl Context<'_> {
    fn answer(&mut self, body: ToBoard) {
        let message = Message {
            at: self.now + super::LATENCY,
            connection: self.connection,
            body,
        };
        self.delivery.messages.push(message);
    }

    fn report(&mut self, event: EventKind) {
        self.delivery.events.push((self.now, event));
    }
}

/// A port of the host that leads to one of a board's.
struct Forward {
    listener: TcpListener,
    board: usize,
    port: u16,
}

pub struct Gateway {
    network: Network,
    names: Names,
    /// By board and id.
    connections: BTreeMap<(usize, u64), Connection>,
    flows: Flows,
    forwards: Vec<Forward>,
    next_from_host: u64,
    /// The virtual and the wall time at which the present spell of pacing began.
    pacing_since: Option<(Time, Instant)>,
    traffic: Traffic,
    /// Whether the last message may have reached a program.
    has_told_host: bool,
    /// The latest virtual time that it has dealt with.
    clock: Time,
    settled_at: Time,
    looked_at: Instant,
}

impl Gateway {
    pub fn new(network: Network) -> Self {
        Self {
            names: Names::new(&network.routes),
            network,
            connections: BTreeMap::new(),
            flows: Flows::default(),
            forwards: Vec::new(),
            next_from_host: FIRST_FROM_HOST,
            pacing_since: None,
            traffic: Traffic::default(),
            has_told_host: false,
            clock: Time::ZERO,
            settled_at: Time::ZERO,
            looked_at: Instant::now(),
        }
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Whether it is as good as a new one.
    pub fn is_unused(&self) -> bool {
        self.connections.is_empty()
            && self.forwards.is_empty()
            && !self.traffic.has_streamed
            && !self.traffic.was_paced
    }

    /// Whether the host may have something to say before a board has spoken again.
    pub fn may_pace(&self) -> bool {
        let mut connections = self.connections.values();
        self.flows.are_paced(self.clock)
            || !self.forwards.is_empty()
            || connections.any(|each| each.is_paced(Time::NEVER))
    }

    pub fn forward(&mut self, listener: TcpListener, board: usize, port: u16) -> io::Result<()> {
        listener.set_nonblocking(true)?;
        self.forwards.push(Forward {
            listener,
            board,
            port,
        });
        Ok(())
    }

    pub fn handle(
        &mut self,
        board: usize,
        message: Message<FromBoard>,
    ) -> Result<Delivery, GatewayError> {
        let key = (board, message.connection);
        // A server that takes one connection at a time must not be stuck on an idle one.
        if message.body != FromBoard::Abandoned {
            (self.connections).retain(|other, each| *other == key || each.release_if_unused());
        }

        let mut delivery = Delivery::default();
        let mut cx = Context {
            now: message.at,
            connection: message.connection,
            network: &self.network,
            delivery: &mut delivery,
        };
        (self.clock, self.has_told_host) = (message.at, true);
        let mut is_kept = true;
        match (message.body, self.connections.get_mut(&key)) {
            (FromBoard::Connect(remote), _) => {
                self.connections
                    .extend(connect(&remote, &self.names, &mut cx).map(|opened| (key, opened)));
            }
            (FromBoard::Datagram(remote, bytes), _) => {
                if let Some(route) = self.names.route(remote.address) {
                    self.traffic.has_streamed = true;
                    self.traffic.was_paced |= !route.options.in_lock_step;
                    self.flows.send(board, &remote, route, &bytes, &mut cx);
                }
            }
            (FromBoard::Data(bytes), Some(connection)) => connection.forward(&bytes, &mut cx)?,
            (FromBoard::Finished, Some(connection)) => connection.finish(&mut cx),
            (FromBoard::Gone, Some(_)) => is_kept = false,
            (FromBoard::Abandoned, Some(connection)) => is_kept = connection.abandon(),
            (_, None) => self.has_told_host = false,
        }
        if let Some(connection) = self.connections.get(&key) {
            self.traffic.has_streamed |= connection.has_streamed();
            self.traffic.was_paced |= connection.may_differ();
        }
        if !is_kept {
            self.connections.remove(&key);
        }
        Ok(delivery)
    }

    /// Waits for the wall clock to catch up, if the host may have something to say. Tells whether.
    pub fn pace(&mut self, now: Time) -> bool {
        self.clock = now;
        let is_paced = self.flows.are_paced(now)
            || !self.forwards.is_empty()
            || self.connections.values().any(|each| each.is_paced(now));
        if !is_paced {
            self.pacing_since = None;
            return false;
        }
        let (virtual_start, wall_start) = *self.pacing_since.get_or_insert((now, Instant::now()));
        let (due, elapsed) = (Duration::from(now - virtual_start), wall_start.elapsed());
        if elapsed > due + MAX_LAG {
            self.pacing_since = Some((now, Instant::now()));
        }
        std::thread::sleep(due.saturating_sub(elapsed));
        true
    }

    /// What has come over paced connections. Callers wait in the queue until their board has joined.
    pub fn collect(&mut self, now: Time, boards: host::Boards) -> Deliveries {
        let mut deliveries = Deliveries::new();
        let has_room = |board| boards(board).has_room;
        let accept = |&Forward {
                          ref listener,
                          board,
                          port,
                      }: &Forward| {
            let is_reachable = boards(board).has_joined && has_room(board);
            let (socket, _) = is_reachable.then(|| listener.accept())?.ok()?;
            let options = RouteOptions::default();
            Some(Caller {
                socket,
                board,
                port,
                options,
            })
        };
        for caller in Vec::from_iter(self.forwards.iter().filter_map(accept)) {
            let delivery = deliveries.entry(caller.board).or_default();
            self.call(caller, now, delivery);
        }
        self.each_connection(now, &mut deliveries, |board, connection, cx| {
            if has_room(board) {
                connection.collect(cx);
            }
        });
        let is_wanted = |board, in_lock_step: bool| !in_lock_step && has_room(board);
        (self.flows).collect(now, &self.network, &mut deliveries, is_wanted);
        deliveries
    }

    /// Leads a connection of the host's to a board.
    fn call(&mut self, caller: Caller, now: Time, delivery: &mut Delivery) {
        let Ok(opened) = Connection::accept(caller.socket, caller.options) else {
            return;
        };
        self.next_from_host += 1;
        let mut cx = Context {
            now,
            connection: self.next_from_host,
            network: &self.network,
            delivery,
        };
        cx.answer(ToBoard::Connect(caller.port));
        (self.connections).insert((caller.board, cx.connection), opened);
    }
}

fn connect(remote: &Remote, names: &Names, cx: &mut Context) -> Option<Connection> {
    let opened = names.route(remote.address).ok_or(NOT_ALLOWED);
    match opened.and_then(|route| Connection::open(route, cx).ok_or("nothing listens there")) {
        Ok(opened) => {
            cx.answer(ToBoard::Accept);
            Some(opened)
        }
        Err(reason) => {
            let text = format!("refused a connection to {}: {reason}", remote.label);
            cx.report(EventKind::Warning(text));
            cx.answer(ToBoard::Abort);
            None
        }
    }
}
