//! The faults of one board's network.
//!
//! They act on packets, between the access point and the router, where neither the radio's own
//! retries nor its filter for duplicates can hide them; and on requests and MQTT messages, between
//! the router and the gateway.

mod messages;
mod requests;
#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use crate::fault::Fault;
use crate::radio::wifi::Packet;
use crate::random::Random;
use crate::time::Time;
use messages::Messages;
pub use requests::{Interception, Requests};

/// As in a router's queue, what comes beyond this is dropped.
const MAX_DELAYED: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Direction {
    FromBoard,
    ToBoard,
}

/// The places, each a `HOST:PORT`, on whose connections a fault acts. By default, all.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scope(Option<Vec<String>>);

impl Scope {
    pub fn only(places: &[String]) -> Self {
        Self(Some(places.to_vec()))
    }

    pub fn has(&self, place: &str) -> bool {
        (self.0.iter()).all(|places| places.iter().any(|it| it.eq_ignore_ascii_case(place)))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Conditions {
    loss: f64,
    duplicates: f64,
    latency: Time,
    jitter: Time,
}

#[derive(Clone, Debug)]
pub struct NetworkFaults {
    conditions: Conditions,
    base_latency: Time,
    /// In the order of arrival.
    delayed: VecDeque<(Time, Direction, Packet)>,
    random: Random,
    pub requests: Requests,
    pub messages: Messages,
}

impl NetworkFaults {
    pub fn new(mut random: Random) -> Self {
        Self {
            conditions: Conditions::default(),
            base_latency: Time::ZERO,
            delayed: VecDeque::new(),
            messages: Messages::new(random.clone().fork().fork()),
            // Requests are seen when the boards synchronize, and those times must not shift any
            // draw.
            requests: Requests::new(random.fork()),
            random,
        }
    }

    pub fn inject(&mut self, fault: &Fault, scope: Scope) {
        match *fault {
            Fault::Loss(share) => self.conditions.loss = share,
            Fault::Duplicates(share) => self.conditions.duplicates = share,
            Fault::Latency(time) => self.conditions.latency = time.into(),
            Fault::Jitter(time) => self.conditions.jitter = time.into(),
            Fault::BaseLatency(time) => self.base_latency = time.into(),
            Fault::Requests {
                fault,
                affected,
                ref path,
            } => self.requests.add(fault, affected, path.clone(), scope),
            Fault::Messages {
                fault,
                affected,
                ref topic,
            } => self.messages.add(fault, affected, topic, scope),
            _ => {}
        }
    }

    pub fn clear(&mut self) {
        self.conditions = Conditions::default();
        self.requests.clear();
        self.messages.clear();
    }

    /// Gives the packet back if nothing is wrong. Otherwise it comes later, twice or never.
    pub fn carry(&mut self, now: Time, direction: Direction, packet: Packet) -> Option<Packet> {
        if self.conditions == Conditions::default() && self.base_latency == Time::ZERO {
            return Some(packet);
        }
        let Conditions {
            latency, jitter, ..
        } = self.conditions;
        for _ in 0..self.copies().min(MAX_DELAYED - self.delayed.len()) {
            let jitter = Time::micros(self.random.between(0, jitter.as_micros()));
            let at = now + self.base_latency + latency + jitter;
            let place = self.delayed.partition_point(|(other, ..)| *other <= at);
            self.delayed.insert(place, (at, direction, packet.clone()));
        }
        None
    }

    /// For a frame straight from another board. The sender repeats one whose acknowledgement is
    /// lost.
    pub fn loses_frame(&mut self) -> bool {
        self.conditions.loss > 0.0 && self.random.chance(self.conditions.loss)
    }

    pub fn next_event(&self) -> Time {
        self.delayed.front().map_or(Time::NEVER, |(at, ..)| *at)
    }

    pub fn take_due(&mut self, now: Time) -> Option<(Direction, Packet)> {
        let (_, direction, packet) = self.delayed.pop_front_if(|(at, ..)| *at <= now)?;
        Some((direction, packet))
    }

    pub fn forget_packets(&mut self) {
        self.delayed.clear();
    }

    fn copies(&mut self) -> usize {
        match self.random.chance(self.conditions.loss) {
            true => 0,
            false => 1 + usize::from(self.random.chance(self.conditions.duplicates)),
        }
    }
}
