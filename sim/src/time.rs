//! Virtual time.

use std::ops::{Add, AddAssign, Mul, Sub};
use std::time::Duration;

/// An instant or a span, in picoseconds: fine enough for every clock of the chip, and good for
/// 213 days. Arithmetic saturates, so whatever lies beyond that is [`Time::NEVER`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub u64);

const PER_NANO: u64 = 1_000;
const PER_MICRO: u64 = 1_000_000;
const PER_MILLI: u64 = 1_000_000_000;
const PER_SECOND: u64 = 1_000_000_000_000;

impl Time {
    pub const ZERO: Self = Self(0);
    pub const NEVER: Self = Self(u64::MAX);
    /// No run goes beyond this, so that what is due `NEVER` never comes.
    pub const LAST: Self = Self(u64::MAX - PER_SECOND);

    pub const fn nanos(nanos: u64) -> Self {
        Self(nanos.saturating_mul(PER_NANO))
    }

    pub const fn micros(micros: u64) -> Self {
        Self(micros.saturating_mul(PER_MICRO))
    }

    pub const fn millis(millis: u64) -> Self {
        Self(millis.saturating_mul(PER_MILLI))
    }

    /// The period of a clock.
    pub const fn hertz(hertz: u64) -> Self {
        Self(PER_SECOND / hertz)
    }

    pub const fn as_micros(self) -> u64 {
        self.0 / PER_MICRO
    }

    pub const fn as_millis(self) -> u64 {
        self.0 / PER_MILLI
    }

    /// The frequency of which this is the period.
    pub fn as_hertz(self) -> f64 {
        PER_SECOND as f64 / self.0 as f64
    }

    /// How many whole periods fit.
    pub const fn ticks(self, period: Self) -> u64 {
        self.0 / period.0
    }
}

impl From<Duration> for Time {
    fn from(duration: Duration) -> Self {
        u64::try_from(duration.as_nanos()).map_or(Self::NEVER, |nanos| Self(PER_NANO) * nanos)
    }
}

impl From<Time> for Duration {
    fn from(time: Time) -> Self {
        Self::from_nanos(time.0 / PER_NANO)
    }
}

impl Add for Time {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Time {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Time {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Time {
    type Output = Self;
    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}
