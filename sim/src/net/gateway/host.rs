//! Lock-step for any protocol: virtual time stands still until the host's programs have finished
//! reacting, and all that they have sent by then is their answer.

use std::net::{SocketAddr, TcpStream};
use std::time::{Duration, Instant};

use super::connection::Connection;
use super::{Context, Deliveries, Gateway, GatewayError};
use crate::net::RouteOptions;
use crate::time::Time;

/// The least wall time between two looks for what nothing has prompted.
const LOOK_PAUSE: Duration = Duration::from_millis(1);

/// The programs that the boards talk to in lock-step.
pub trait Host: Send + Sync {
    /// Returns once all have finished reacting, or says which does not. `now` is the virtual time.
    fn settle(&self, now: Duration) -> Result<(), String>;

    /// When one of them will act unasked, in virtual time.
    fn next_timer(&self) -> Option<Duration>;

    /// Whether anyone but a board has told them something since the last call.
    fn take_news(&self) -> bool;

    /// Tells them the virtual time, and does not wait.
    fn keep_time(&self, now: Duration);

    /// Whether they talk among themselves, so that even an HTTP reply is not the end of a reaction.
    fn are_several(&self) -> bool;

    /// The connection from this address is a board's.
    fn board_connects(&self, from: SocketAddr);

    /// A connection that one of them has opened to a board that `is_reachable`.
    fn accept(&self, is_reachable: &dyn Fn(usize) -> bool) -> Option<Caller>;
}

pub struct Caller {
    pub socket: TcpStream,
    pub board: usize,
    pub port: u16,
    pub options: RouteOptions,
}

/// What a caller may need to know of the traffic with the host.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Traffic {
    /// Whether the wall clock had a say, so that the run may not repeat exactly.
    pub was_paced: bool,
    /// Whether anything but whole HTTP requests has passed.
    pub has_streamed: bool,
    /// Whether a program could now send a board something, in lock-step.
    pub is_listening: bool,
    /// How often one has done so on its own timer.
    pub unprompted: u64,
    /// How often a broker has so dropped a board that was still there.
    pub dropped: u64,
}

/// What the gateway needs to know of a board.
#[derive(Clone, Copy)]
pub struct Receiver {
    pub has_joined: bool,
    /// Whether it has taken most of what it was sent.
    pub has_room: bool,
}

/// How a board is doing, by its index.
pub type Boards<'a> = &'a dyn Fn(usize) -> Receiver;

impl Gateway {
    pub fn traffic(&self) -> Traffic {
        Traffic {
            is_listening: self.is_listening(),
            ..self.traffic
        }
    }

    fn is_listening(&self) -> bool {
        self.flows.are_listening(self.clock) || self.connections.values().any(Connection::listens)
    }

    /// When something is due although no board speaks.
    pub fn next_timer(&self) -> Time {
        let of_host = self.network.host.as_ref().and_then(|it| it.next_timer());
        let of_host = of_host.map(Time::from).filter(|&at| at > self.settled_at);
        let timers = self.connections.values().map(Connection::next_timer);
        let next = timers.chain(of_host).min().unwrap_or(Time::NEVER);
        next.max(self.clock)
    }

    /// For the time that [`Self::next_timer`] gave.
    pub fn fire_timers(&mut self, now: Time, boards: Boards) -> Result<Deliveries, GatewayError> {
        let mut deliveries = self.overhear(now, boards);
        self.each_connection(now, &mut deliveries, |board, connection, cx| {
            connection.fire_timer(boards(board).has_room, cx);
        });
        self.settle(now, boards, &mut deliveries)?;
        Ok(deliveries)
    }

    /// Takes the programs' reaction to a message that has just been handled.
    pub fn react(&mut self, now: Time, boards: Boards) -> Result<Deliveries, GatewayError> {
        let mut deliveries = Deliveries::new();
        let are_several = self
            .network
            .host
            .as_ref()
            .is_some_and(|it| it.are_several());
        if std::mem::take(&mut self.has_told_host) && (are_several || self.traffic.has_streamed) {
            self.settle(now, boards, &mut deliveries)?;
        }
        Ok(deliveries)
    }

    /// Takes what has come since the boards last ran.
    pub fn look(&mut self, now: Time, boards: Boards) -> Result<Deliveries, GatewayError> {
        let (mut deliveries, Some(host)) = (Deliveries::new(), self.network.host.clone()) else {
            return Ok(Deliveries::new());
        };
        self.clock = now;
        if host.take_news() {
            self.settle(now, boards, &mut deliveries)?;
        } else if self.looked_at.elapsed() >= LOOK_PAUSE {
            self.looked_at = Instant::now();
            host.keep_time(now.into());
            deliveries = self.overhear(now, boards);
        }
        Ok(deliveries)
    }

    /// Takes what the programs have sent on their own timers, which follow the wall clock.
    pub fn overhear(&mut self, now: Time, boards: Boards) -> Deliveries {
        let mut deliveries = Deliveries::new();
        let live = |gateway: &Self| {
            let connections = gateway.connections.values();
            connections.filter(|it| it.is_live_mqtt()).count() as u64
        };
        if self.read(now, &mut deliveries, boards, |board| boards(board).has_room) {
            let before = live(self);
            self.each_connection(now, &mut deliveries, |_, it, cx| it.pass_on(cx));
            self.traffic.dropped += before - live(self);
            self.traffic.unprompted += 1;
            self.traffic.was_paced = true;
        }
        deliveries
    }

    fn settle(
        &mut self,
        now: Time,
        boards: Boards,
        deliveries: &mut Deliveries,
    ) -> Result<(), GatewayError> {
        (self.clock, self.settled_at) = (now, now);
        let Some(host) = self.network.host.clone() else {
            return Ok(());
        };
        // What is read may be what kept a program from sending more.
        loop {
            host.settle(now.into()).map_err(GatewayError::Restless)?;
            if !self.read(now, deliveries, boards, |_| true) {
                break;
            }
        }
        self.each_connection(now, deliveries, |_, it, cx| it.pass_on(cx));
        Ok(())
    }

    /// Tells whether anything came.
    fn read(
        &mut self,
        now: Time,
        deliveries: &mut Deliveries,
        boards: Boards,
        is_wanted: impl Fn(usize) -> bool,
    ) -> bool {
        let mut has_heard = false;
        let host = self.network.host.clone();
        let is_reachable = |board| boards(board).has_joined;
        while let Some(caller) = host.as_ref().and_then(|it| it.accept(&is_reachable)) {
            let delivery = deliveries.entry(caller.board).or_default();
            self.call(caller, now, delivery);
            has_heard = true;
        }
        for (&(board, _), connection) in &mut self.connections {
            has_heard |= is_wanted(board) && connection.read();
        }
        has_heard | (self.flows).collect(now, &self.network, deliveries, |_, stepped| stepped)
    }

    pub(super) fn each_connection(
        &mut self,
        now: Time,
        deliveries: &mut Deliveries,
        mut act: impl FnMut(usize, &mut Connection, &mut Context),
    ) {
        for (&(board, id), connection) in &mut self.connections {
            let mut cx = Context {
                now,
                connection: id,
                network: &self.network,
                delivery: deliveries.entry(board).or_default(),
            };
            act(board, connection, &mut cx);
            self.traffic.has_streamed |= connection.has_streamed();
            self.traffic.was_paced |= connection.may_differ();
        }
    }
}
