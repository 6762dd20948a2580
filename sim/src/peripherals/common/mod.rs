//! What several peripherals are made of.

mod counter;
pub mod descriptor;
mod registers;
mod rtc_memory_check;
mod sleep_state;
pub mod watchdog;

use crate::time::Time;
pub use counter::Counter;
pub use registers::Registers;
pub use rtc_memory_check::RtcMemoryCheck;
pub use sleep_state::SleepState;

/// The periods of the clocks that no register changes.
pub const XTAL: Time = Time::hertz(40_000_000);
pub const PLL_80M: Time = Time::hertz(80_000_000);
pub const PLL_160M: Time = Time::hertz(160_000_000);
/// Rounded up, so that no delay that counts cycles falls short.
pub const PLL_240M: Time = Time(4167);
pub const RC_FAST: Time = Time::hertz(17_500_000);
/// The ESP32's clock that stays the same whatever the CPU's is.
pub const REF_TICK: Time = Time::hertz(1_000_000);
pub const RC_SLOW: Time = Time::hertz(136_000);
pub const XTAL_32K: Time = Time::hertz(32_768);

/// The period of a clock that is divided by `whole + part / of`. With an `of` of zero, by `whole`.
pub fn divided(source: Time, whole: u32, (part, of): (u32, u32)) -> Time {
    let fraction = (source.0 * u64::from(part)).checked_div(of.into());
    source * whole.into() + Time(fraction.unwrap_or(0))
}

/// The `INT_RAW` and `INT_ENA` that most peripherals have.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct InterruptFlags {
    pub raw: u32,
    pub enabled: u32,
}

impl InterruptFlags {
    pub fn status(&self) -> u32 {
        self.raw & self.enabled
    }

    /// For a block that has `INT_RAW`, `INT_ST`, `INT_ENA` and `INT_CLR` in a row: by their places.
    pub fn read(&self, place: usize) -> u32 {
        [self.raw, self.status(), self.enabled, 0][place]
    }

    pub fn write(&mut self, place: usize, value: u32) {
        match place {
            2 => self.enabled = value,
            3 => self.raw &= !value,
            _ => {}
        }
    }

    /// The level of a single interrupt source.
    pub fn any(&self) -> u32 {
        (self.status() != 0).into()
    }
}

/// The index of `offset` in an array of words that starts at `first`.
pub fn word_index(offset: u32, first: u32) -> usize {
    ((offset - first) / 4) as usize
}
