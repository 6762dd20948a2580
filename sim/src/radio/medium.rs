//! What boards send to each other: frames of their own, as ESP-NOW and a soft access point do, and
//! packets that the access point passes on.
//!
//! A frame is answered within a millisecond, so boards that exchange frames must run in short
//! turns. That costs time, so they start to only once a board sends such a frame or listens for
//! one, and [`SYNC_INTERVAL`] later, when every board knows of it. Frames wait until then.

use std::collections::VecDeque;

use super::wifi::Packet;
use super::wifi::frame::Frame;
use crate::time::Time;

/// The longest that boards run apart, and so how long it takes for all of them to learn of
/// anything.
pub const SYNC_INTERVAL: Time = Time::millis(5);
/// How long they run apart once they exchange frames.
pub const TURN: Time = Time::micros(300);
/// A board ends its turn on a whole instruction, and so a little late.
const MARGIN: Time = Time::micros(10);
/// No frame is shorter than this. An acknowledgement at 1 Mbit/s is about as long.
const SHORTEST: Time = Time(TURN.0 + MARGIN.0);
/// Management frames go at 1 Mbit/s, and data at 24.
const SLOW_BYTE: Time = Time::micros(8);
pub const FAST_BYTE: Time = Time::hertz(3_000_000);
const SLOW_PREAMBLE: Time = Time::micros(192);
const FAST_PREAMBLE: Time = Time::micros(20);
/// From the end of a frame until its acknowledgement must have come.
pub const ACK_TIMEOUT: Time = Time(SHORTEST.0 + 4 * MARGIN.0);

/// The time of a frame's preamble, and that of its bytes. An acknowledgement's are too few to count.
fn timing(frame: &[u8]) -> (Time, Time) {
    let (preamble, byte_time) = match Frame::parse(frame) {
        Some(frame) if frame.is_data() => (FAST_PREAMBLE, FAST_BYTE),
        Some(_) => (SLOW_PREAMBLE, SLOW_BYTE),
        None => (FAST_PREAMBLE, Time::ZERO),
    };
    (preamble, byte_time * frame.len() as u64)
}

/// How long a radio sends for this frame.
pub fn airtime(frame: &[u8]) -> Time {
    let (preamble, bytes) = timing(frame);
    preamble + bytes
}

/// A frame on the air.
#[derive(Clone, Debug, PartialEq)]
pub struct Transmission {
    pub channel: u8,
    pub frame: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Payload {
    Frame(Transmission),
    Packet(Packet),
}

/// One board's traffic with the others, with the times of arrival.
#[derive(Clone, Debug)]
pub struct Transceiver {
    /// From this time on, the boards run in short turns.
    short_turns_from: Time,
    outgoing: Vec<(Time, Payload)>,
    /// In the order of time and sender.
    incoming: VecDeque<((Time, usize), Payload)>,
}

impl Default for Transceiver {
    fn default() -> Self {
        Self {
            short_turns_from: Time::NEVER,
            outgoing: Vec::new(),
            incoming: VecDeque::new(),
        }
    }
}

impl Transceiver {
    pub fn has_short_turns(&self, now: Time) -> bool {
        self.short_turns_from <= now
    }

    /// Returns a time by which all boards will run in short turns.
    pub fn start_short_turns(&mut self, now: Time) -> Time {
        if self.has_short_turns(now) {
            return now;
        }
        self.short_turns_from = self.short_turns_from.min(now + SYNC_INTERVAL);
        now + SYNC_INTERVAL
    }

    /// Returns when the frame starts, and when it has arrived.
    pub fn send_frame(&mut self, now: Time, transmission: Transmission) -> [Time; 2] {
        let start = self.start_short_turns(now);
        let arrives = start + SHORTEST + timing(&transmission.frame).1;
        self.outgoing.push((arrives, Payload::Frame(transmission)));
        [start, arrives]
    }

    pub fn send_packet(&mut self, now: Time, packet: Packet) {
        self.outgoing
            .push((now + SYNC_INTERVAL + MARGIN, Payload::Packet(packet)));
    }

    pub fn has_sent(&self) -> bool {
        !self.outgoing.is_empty()
    }

    pub fn next_arrival(&self) -> Time {
        self.incoming
            .front()
            .map_or(Time::NEVER, |((at, _), _)| *at)
    }

    pub fn take(&mut self, now: Time) -> Option<Payload> {
        let (_, payload) = self.incoming.pop_front_if(|((at, _), _)| *at <= now)?;
        Some(payload)
    }
}

/// Hands each board what the others have sent. Returns how far they may then run apart, as far as
/// their frames have a say.
pub fn exchange<B>(
    boards: &mut [B],
    radio: impl Fn(&mut B) -> &mut Transceiver,
    now: Time,
) -> Time {
    let mut short_turns_from = Time::NEVER;
    for sender in 0..boards.len() {
        let own = radio(&mut boards[sender]);
        short_turns_from = short_turns_from.min(own.short_turns_from);
        for (at, payload) in std::mem::take(&mut own.outgoing) {
            for (_, board) in boards
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| *index != sender)
            {
                let queue = &mut radio(board).incoming;
                let place = queue.partition_point(|(order, _)| *order <= (at, sender));
                queue.insert(place, ((at, sender), payload.clone()));
            }
        }
    }
    if short_turns_from == Time::NEVER || boards.len() == 1 {
        return Time::NEVER;
    }
    for board in boards {
        radio(board).short_turns_from = short_turns_from;
    }
    now.max(short_turns_from) + TURN
}
