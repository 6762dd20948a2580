//! What boards send to each other: frames of their own, as ESP-NOW and a soft access point do, and
//! packets that the access point passes on.
//!
//! A frame is answered within a millisecond, so boards that exchange frames must run in short
//! turns. That costs time, so they start to only once a board sends such a frame or listens for
//! one, and [`LATENCY`] later, when every board knows of it. Frames wait until then.

use std::collections::VecDeque;

use super::wifi::frame::Frame;
use super::{LATENCY, Link, Packet};
use crate::time::Time;

/// How long boards that are close run apart.
pub const TURN: Time = Time::micros(300);
/// A board ends its turn on a whole instruction, and so a little late.
const MARGIN: Time = Time::micros(10);
/// No frame is shorter than this. An acknowledgement at 1 Mbit/s is about as long.
const SHORTEST: Time = Time(TURN.0 + MARGIN.0);
/// Management frames go at 1 Mbit/s, and data at 24.
const SLOW_BYTE: Time = Time::micros(8);
pub const FAST_BYTE: Time = Time::hertz(3_000_000);
/// From the end of a frame until its acknowledgement must have come.
pub const ACK_TIMEOUT: Time = Time(SHORTEST.0 + 4 * MARGIN.0);

/// A frame on the air.
#[derive(Clone, Debug, PartialEq)]
pub struct Transmission {
    pub channel: u8,
    pub frame: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cargo {
    Frame(Transmission),
    Packet(Packet),
}

/// One board's traffic with the others, with the times of arrival.
#[derive(Clone, Debug)]
pub struct Neighbours {
    /// From this time on, the boards run in short turns.
    close_from: Time,
    outgoing: Vec<(Time, Cargo)>,
    /// In the order of time and sender.
    incoming: VecDeque<((Time, usize), Cargo)>,
}

impl Default for Neighbours {
    fn default() -> Self {
        Self {
            close_from: Time::NEVER,
            outgoing: Vec::new(),
            incoming: VecDeque::new(),
        }
    }
}

impl Neighbours {
    pub fn are_close(&self, now: Time) -> bool {
        self.close_from <= now
    }

    /// Returns a time by which all boards will be close.
    pub fn draw_close(&mut self, now: Time) -> Time {
        if self.are_close(now) {
            return now;
        }
        self.close_from = self.close_from.min(now + LATENCY);
        now + LATENCY
    }

    /// Returns when the frame starts, and when it has arrived.
    pub fn send_frame(&mut self, now: Time, transmission: Transmission) -> [Time; 2] {
        let start = self.draw_close(now);
        let byte_time = match Frame::parse(&transmission.frame) {
            Some(frame) if frame.is_data() => FAST_BYTE,
            Some(_) => SLOW_BYTE,
            None => Time::ZERO,
        };
        let arrives = start + SHORTEST + byte_time * transmission.frame.len() as u64;
        self.outgoing.push((arrives, Cargo::Frame(transmission)));
        [start, arrives]
    }

    pub fn send_packet(&mut self, now: Time, packet: Packet) {
        self.outgoing
            .push((now + LATENCY + MARGIN, Cargo::Packet(packet)));
    }

    pub fn has_sent(&self) -> bool {
        !self.outgoing.is_empty()
    }

    pub fn next_arrival(&self) -> Time {
        self.incoming
            .front()
            .map_or(Time::NEVER, |((at, _), _)| *at)
    }

    pub fn take(&mut self, now: Time) -> Option<Cargo> {
        let (_, cargo) = self.incoming.pop_front_if(|((at, _), _)| *at <= now)?;
        Some(cargo)
    }
}

/// Hands each board what the others have sent. Returns how far they may then run apart, as far as
/// their frames have a say.
pub fn exchange<B>(boards: &mut [B], link: impl Fn(&mut B) -> &mut Link, now: Time) -> Time {
    let mut close_from = Time::NEVER;
    for sender in 0..boards.len() {
        let own = &mut link(&mut boards[sender]).neighbours;
        close_from = close_from.min(own.close_from);
        for (at, cargo) in std::mem::take(&mut own.outgoing) {
            for (_, board) in boards
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| *index != sender)
            {
                let link = link(board);
                let queue = &mut link.neighbours.incoming;
                let place = queue.partition_point(|(order, _)| *order <= (at, sender));
                queue.insert(place, ((at, sender), cargo.clone()));
                link.wake_at(at);
            }
        }
    }
    if close_from == Time::NEVER || boards.len() == 1 {
        return Time::NEVER;
    }
    for board in boards {
        link(board).neighbours.close_from = close_from;
    }
    now.max(close_from) + TURN
}
