//! Clocked serial data. Where the wiring is plain, parts get whole bytes; otherwise every edge
//! goes over the wires, so that a wrong one does what it would on a real board.

use super::{Circuit, Drive};
use crate::time::Time;

/// The first `bits` of `bytes`, highest bit first, which are replaced by what comes back.
pub struct Burst<'a> {
    /// Pads.
    pub clock: Option<usize>,
    pub data_out: Option<usize>,
    pub data_in: Option<usize>,
    pub clock_idles_high: bool,
    pub valid_on_rising_edge: bool,
    pub bytes: &'a mut [u8],
    pub bits: usize,
}

impl Circuit {
    pub fn clock_burst(&mut self, now: Time, burst: &mut Burst) {
        match self.plain_listeners(burst) {
            Some(parts) => {
                for part in parts {
                    self.with_part(now, part, |part, pins| part.shift_in(burst.bytes, pins));
                }
                // A master that reads its own data line hears what it sends.
                if burst.data_in != burst.data_out {
                    let level = if self.reads_high(burst) { u8::MAX } else { 0 };
                    burst.bytes.fill(level);
                }
                self.settle(now);
            }
            None => self.clock_edges(now, burst),
        }
    }

    /// The parts on the clock, if none of them, nor anything else, could tell bytes from edges.
    fn plain_listeners(&self, burst: &Burst) -> Option<Vec<usize>> {
        let (clock, data) = (burst.clock?, burst.data_out?);
        let drives_plainly = |pad| matches!(self.nets.drive_of(pad), Drive::Push(_));
        let is_unheard = [clock, data]
            .iter()
            .all(|&pad| self.lone_pads.contains(pad));
        let plain = (burst.valid_on_rising_edge || is_unheard)
            && burst.bits.is_multiple_of(8)
            && burst.data_in != Some(clock)
            && (burst.data_in != Some(data) || self.nets.has_one_driver(data));
        if !(plain && drives_plainly(clock) && drives_plainly(data)) {
            return None;
        }
        let others = |pad: usize| {
            let terminals = self.nets.terminals(self.nets.net_of(pad)).iter().copied();
            terminals.filter(move |&other| {
                other != pad && !self.nets.is_pull_resistor(other) && !self.is_ignored(other)
            })
        };
        let listener = |terminal: usize| {
            let index = self.owners[terminal]?;
            let first = self.parts[index].terminals.start;
            let port = self.parts[index].part.serial_port()?;
            let wired_plainly = terminal == first + port.clock
                && self.nets.net_of(first + port.data) == self.nets.net_of(data)
                && port
                    .output
                    .is_none_or(|pin| !self.nets.is_wired(first + pin));
            wired_plainly.then_some(index)
        };
        let listeners: Vec<usize> = others(clock).map(listener).collect::<Option<_>>()?;
        (others(data).count() == listeners.len()).then_some(listeners)
    }

    fn is_ignored(&self, terminal: usize) -> bool {
        let owner = self.owners[terminal].map(|index| &self.parts[index]);
        owner.is_some_and(|it| it.part.ignores(terminal - it.terminals.start))
    }

    pub fn clock_edges(&mut self, now: Time, burst: &mut Burst) {
        let resting =
            [burst.clock, burst.data_out].map(|pad| pad.map(|pad| (pad, self.nets.drive_of(pad))));
        let (clock, data, idle) = (burst.clock, burst.data_out, burst.clock_idles_high);
        let valid_on_leading_edge = burst.valid_on_rising_edge != idle;
        for index in 0..burst.bits {
            let mask = 0x80 >> (index % 8);
            if !valid_on_leading_edge {
                self.push(now, clock, !idle);
            }
            self.push(now, data, burst.bytes[index / 8] & mask != 0);
            let answer = if self.reads_high(burst) { mask } else { 0 };
            burst.bytes[index / 8] = burst.bytes[index / 8] & !mask | answer;
            if valid_on_leading_edge {
                self.push(now, clock, !idle);
            }
            self.push(now, clock, idle);
        }
        for (pad, drive) in resting.into_iter().flatten() {
            self.nets.set_drive(pad, drive);
        }
        self.settle(now);
    }

    fn reads_high(&self, burst: &Burst) -> bool {
        burst
            .data_in
            .is_some_and(|pad| self.pad_levels.contains(pad))
    }

    fn push(&mut self, now: Time, pad: Option<usize>, high: bool) {
        if let Some(pad) = pad {
            self.nets.set_drive(pad, Drive::Push(high));
            self.settle(now);
        }
    }
}
