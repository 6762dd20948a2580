//! The Bluetooth clock and its timers. The clock never stops or drifts, so the corrections that
//! firmware makes after a sleep are not applied.

use super::interrupts::{self, Interrupts};
use super::registers::{GROSSTIMTGT, HSTIMTGT, HUSTIMTGT, HUSTIMTGT_FINE, WORDS};
use crate::bits::Field;
use crate::peripherals::common::Registers;
use crate::time::Time;

const TICK: Time = Time::hertz(2_000_000);
const TICKS_PER_HALF_SLOT: u64 = 625;
const HALF_SLOT: Time = Time(TICK.0 * TICKS_PER_HALF_SLOT);
pub const SLOT: Time = Time(2 * HALF_SLOT.0);
const CLKN: Field = Field(27, 0);
const FINECNT: Field = Field(9, 0);
const LAST_TICK: u32 = TICKS_PER_HALF_SLOT as u32 - 1;
/// The clock wraps round after 23 hours.
const PERIOD: Time = Time(HALF_SLOT.0 * (CLKN.mask() as u64 + 1));
/// The gross timer counts 10 ms.
const GROSS_SHIFT: u32 = 5;

/// A reading of the clock. The fine count runs down through each half slot.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stamp {
    pub half_slots: u32,
    pub fine: u32,
}

impl Stamp {
    pub fn at(time: Time) -> Self {
        Self {
            half_slots: CLKN.of(time.ticks(HALF_SLOT) as u32),
            fine: LAST_TICK - (time.ticks(TICK) % TICKS_PER_HALF_SLOT) as u32,
        }
    }

    fn start_of(half_slots: u32) -> Self {
        Self {
            half_slots,
            fine: LAST_TICK,
        }
    }

    /// When the clock next comes to read so.
    fn after(self, now: Time) -> Time {
        let ticks = LAST_TICK.saturating_sub(FINECNT.of(self.fine));
        let phase = HALF_SLOT * CLKN.of(self.half_slots).into() + TICK * ticks.into();
        let time = PERIOD * now.ticks(PERIOD) + phase;
        if time > now { time } else { time + PERIOD }
    }

    /// The same, unless it has last read so less long ago.
    pub fn ahead_of(self, now: Time) -> Option<Time> {
        Some(self.after(now)).filter(|&time| (time - now) * 2 < PERIOD)
    }
}

const SOURCES: [u32; 4] = [
    interrupts::GROSS_TIMER,
    interrupts::HALF_SLOT_TIMER,
    interrupts::FINE_TIMER,
    interrupts::HALF_SLOT,
];

/// When each of the [`SOURCES`] is next raised.
#[derive(Clone, Debug, PartialEq)]
pub struct Timers([Time; SOURCES.len()]);

impl Default for Timers {
    fn default() -> Self {
        Self([Time::NEVER; _])
    }
}

impl Timers {
    /// The target at this offset has been written.
    pub fn set(&mut self, offset: u32, registers: &Registers<WORDS>, now: Time) {
        let (timer, target) = match offset {
            GROSSTIMTGT => (0, Stamp::start_of(registers[offset] << GROSS_SHIFT)),
            HSTIMTGT => (1, Stamp::start_of(registers[offset])),
            _ => {
                let (half_slots, fine) = (registers[HUSTIMTGT], registers[HUSTIMTGT_FINE]);
                (2, Stamp { half_slots, fine })
            }
        };
        self.0[timer] = target.after(now);
    }

    /// The start of each half slot is an event only while its interrupt is enabled.
    pub fn set_ticking(&mut self, is_ticking: bool, now: Time) {
        self.0[3] = match is_ticking {
            true => HALF_SLOT * (now.ticks(HALF_SLOT) + 1),
            false => Time::NEVER,
        };
    }

    pub fn next_event(&self) -> Time {
        self.0.into_iter().fold(Time::NEVER, Time::min)
    }

    pub fn update(&mut self, now: Time, interrupts: &mut Interrupts) {
        for (due, source) in self.0.iter_mut().zip(SOURCES) {
            if *due <= now {
                interrupts.raise(source);
                *due += match source {
                    interrupts::HALF_SLOT => HALF_SLOT,
                    _ => PERIOD,
                };
            }
        }
    }
}
