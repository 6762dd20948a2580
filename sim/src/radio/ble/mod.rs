//! Bluetooth LE on the air around one board: its chip's packets, those of the test's devices beside
//! it, and those of other boards.
//!
//! The chip says when and where it listens, and is told of one packet as that ends, or of none.
//! Packets do not collide: a receiver takes the first that starts in its window.

mod between_boards;
mod devices;
mod faults;
mod log;
#[cfg(test)]
mod tests;

use shakedown_ble::air::{Packet, Phy};

use super::WEAKEST_SIGNAL;
use crate::random::Random;
use crate::time::Time;
use between_boards::OtherBoards;
pub use between_boards::{NOTICE, deliver, set_promises};
pub use devices::BleDeviceId;
use devices::Devices;
use faults::Faults;
use log::Log;
pub use log::{BlePacket, BleSender};

/// A receiver knows that nothing has come when a preamble and an access address would have passed.
pub const SYNC_TIME: Time = Time::micros(40);

/// A receiver takes a packet that starts from `from` to `until`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    pub channel: u8,
    pub access_address: u32,
    pub crc_init: u32,
    pub phy: Phy,
    pub from: Time,
    pub until: Time,
}

impl Window {
    fn admits(&self, flight: &Flight) -> bool {
        let packet = &flight.packet;
        // A coded packet says itself which coding it has.
        let is_coded = |phy| matches!(phy, Phy::CodedS2 | Phy::CodedS8);
        (self.from..=self.until).contains(&flight.start)
            && flight.source != Source::Chip
            && (packet.channel, packet.access_address) == (self.channel, self.access_address)
            && packet.crc_init == self.crc_init
            && (packet.phy == self.phy || is_coded(packet.phy) && is_coded(self.phy))
    }
}

/// Of packets that start together, the first in this order is received.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Source {
    Chip,
    Device(BleDeviceId),
    Board(usize),
}

/// A packet on the air.
#[derive(Clone, Debug, PartialEq)]
pub struct Flight {
    pub start: Time,
    pub end: Time,
    pub packet: Packet,
    /// In dBm.
    pub signal: i8,
    source: Source,
}

impl Flight {
    fn new(start: Time, packet: Packet, signal: i8, source: Source) -> Self {
        Self {
            start,
            end: start + packet.airtime().into(),
            packet,
            signal,
            source,
        }
    }
}

/// How a window has ended.
#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Packet(Flight),
    Silence { at: Time },
}

#[derive(Clone)]
pub struct Air {
    /// In the order of their starts and sources. Those of this board stay until they end.
    flights: Vec<Flight>,
    window: Option<Window>,
    devices: Devices,
    others: OtherBoards,
    pub faults: Faults,
    pub log: Log,
    next_event: Time,
    known_until: Time,
}

impl Air {
    pub fn new(random: Random) -> Self {
        Self {
            flights: Vec::new(),
            window: None,
            devices: Devices::default(),
            others: OtherBoards::default(),
            faults: Faults::new(random),
            log: Log::default(),
            next_event: Time::NEVER,
            known_until: Time::NEVER,
        }
    }

    pub fn next_event(&self) -> Time {
        self.next_event
    }

    /// The board must not run beyond this until it has learnt what the other boards have sent.
    pub fn known_until(&self) -> Time {
        self.known_until
    }

    /// Takes a packet of the chip, [`NOTICE`] or more before its start. `clear` is its PDU before
    /// it was encrypted.
    pub fn send(&mut self, now: Time, start: Time, packet: Packet, clear: Option<Vec<u8>>) {
        let flight = Flight::new(start, packet, self.faults.signal, Source::Chip);
        let is_lost = flight.signal < WEAKEST_SIGNAL || start < now + NOTICE;
        self.log.add(&flight, clear, is_lost);
        if !is_lost {
            self.others.send(&flight);
            if !self.devices.is_empty() {
                self.insert(flight);
            }
            self.plan();
        }
    }

    /// Has the chip's receiver listen, or stop.
    pub fn listen(&mut self, now: Time, window: Option<Window>) {
        self.window = window.map(|window| Window {
            from: window.from.max(now),
            until: window.until.max(now),
            ..window
        });
        self.others.is_needed |= window.is_some();
        self.plan();
    }

    /// Does what has come due, up to the end of the chip's window.
    pub fn advance(&mut self, now: Time) -> Option<Outcome> {
        let mut outcome = None;
        while outcome.is_none() && self.next_event <= now {
            let at = self.next_event;
            let ends = |it: &Flight| it.end <= at && !matches!(it.source, Source::Board(_));
            if self.devices.next_event() <= at {
                if let Some((id, packet)) = self.devices.update(at) {
                    let signal = super::USUAL_SIGNAL;
                    self.insert(Flight::new(at, packet, signal, Source::Device(id)));
                }
            } else if self.window_ends() <= at {
                outcome = self.end_window(at);
            } else if let Some(index) = self.flights.iter().position(ends) {
                let flight = self.flights.remove(index);
                self.devices.receive(&flight);
                if flight.source != Source::Chip {
                    self.log.add(&flight, None, false);
                }
            }
            self.plan();
        }
        outcome
    }

    fn insert(&mut self, flight: Flight) {
        let order = |it: &Flight| (it.start, it.source);
        let place = (self.flights).partition_point(|other| order(other) <= order(&flight));
        self.flights.insert(place, flight);
    }

    /// The place of the packet that the chip's receiver is going to take.
    fn caught(&self) -> Option<usize> {
        let window = self.window.as_ref()?;
        self.flights.iter().position(|it| window.admits(it))
    }

    fn window_ends(&self) -> Time {
        match (self.caught(), &self.window) {
            (Some(index), _) => self.flights[index].end,
            (None, Some(window)) => window.until + SYNC_TIME,
            (None, None) => Time::NEVER,
        }
    }

    /// After a packet that a fault has taken, the window stays open if it has time left.
    fn end_window(&mut self, at: Time) -> Option<Outcome> {
        let caught = self.caught().map(|index| self.flights.remove(index));
        let window = self.window.take()?;
        let Some(mut flight) = caught else {
            return Some(Outcome::Silence { at });
        };
        if let Source::Device(_) = flight.source {
            self.devices.receive(&flight);
        }
        flight.signal = flight.signal.min(self.faults.signal);
        let is_missed = flight.signal < WEAKEST_SIGNAL || self.faults.takes_packet();
        self.log.add(&flight, None, is_missed);
        if !is_missed {
            return Some(Outcome::Packet(flight));
        }
        // The next one is late enough not to have been overlooked.
        let from = at + SYNC_TIME;
        self.window = (from < window.until).then_some(Window { from, ..window });
        self.window.is_none().then_some(Outcome::Silence { at })
    }

    fn plan(&mut self) {
        let own = (self.flights.iter()).filter(|it| !matches!(it.source, Source::Board(_)));
        let first = self.devices.next_event().min(self.window_ends());
        self.next_event = own.map(|it| it.end).fold(first, Time::min);
        let promised = self.others.promised;
        self.known_until = self.window.map_or(Time::NEVER, |window| {
            let decided = (self.caught()).map_or(window.until, |it| self.flights[it].start);
            match decided < promised {
                true => Time::NEVER,
                false => promised.max(window.from),
            }
        });
    }
}
