//! The four sigma-delta modulators. Each drives an even wave of its density, without the noise.
//! Its output lines are the modulators.

use super::common::Registers;
use crate::bits::Field;
use crate::circuit::{Drive, Wave};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::time::Time;

const SIGMADELTA0: u32 = 0x00;
const WORDS: usize = 0x28 / 4;

/// Signed: zero is high for half of the time.
const DENSITY: Field = Field(7, 0);
const PRESCALE: Field = Field(15, 8);
const FULL: u64 = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Sdm {
    registers: Registers<WORDS>,
    clock: Time,
}

impl Default for Sdm {
    fn default() -> Self {
        let channels = [0, 4, 8, 12].map(|offset| (SIGMADELTA0 + offset, PRESCALE.mask()));
        Self {
            registers: Registers::new(&channels),
            clock: Time::ZERO,
        }
    }
}

impl Peripheral for Sdm {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        self.registers.get(offset)
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        self.registers.set(offset, value)
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        self.clock = cx.function_clock_or(cx.apb_period());
    }

    fn output(&self, line: u32) -> Option<Drive> {
        let channel = self.registers[SIGMADELTA0 + 4 * line];
        let tick = self.clock * (PRESCALE.of(channel) + 1).into();
        let share = u64::from(DENSITY.of(channel)) ^ (FULL / 2);
        let rarer = share.min(FULL - share);
        if rarer == 0 || tick == Time::ZERO {
            return Some(Drive::Push(false));
        }
        // A modulator of the second order pairs its pulses near half density.
        let pulse = tick * if rarer > FULL * 3 / 8 { 2 } else { 1 };
        let period = Time(pulse.0 * FULL / rarer);
        let high = if share == rarer {
            pulse
        } else {
            period - pulse
        };
        Some(Drive::Wave(Wave { period, high }))
    }
}
