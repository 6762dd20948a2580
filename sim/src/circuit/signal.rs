//! What a pin does to its net, and what it finds there.

use super::analog::SUPPLY_MILLIVOLTS;
use crate::time::Time;

/// A square wave, carried whole instead of edge by edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wave {
    pub period: Time,
    pub high: Time,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Drive {
    #[default]
    Open,
    /// A pin's own weak pull, up or down.
    Pull(bool),
    Push(bool),
    Wave(Wave),
    /// A voltage behind a resistance. Above half the supply it is high.
    Source {
        millivolts: u32,
        ohms: u32,
    },
}

impl Drive {
    pub const PULL_UP_RESISTOR: Self = Self::Source {
        millivolts: SUPPLY_MILLIVOLTS,
        ohms: 4700,
    };

    /// A sensor's output, with its pull-up resistor. A GPIO that still drives the line wins.
    pub fn open_drain(high: bool) -> Self {
        match high {
            true => Self::PULL_UP_RESISTOR,
            false => Self::Source {
                millivolts: 0,
                ohms: 100,
            },
        }
    }

    pub fn when(self, enabled: bool) -> Self {
        if enabled { self } else { Self::Open }
    }

    /// The one that would win a net.
    pub fn strongest(drives: impl Iterator<Item = Self>) -> Self {
        let winner = |best: Self, next: Self| {
            if Signal::from(next).beats(best.into()) {
                next
            } else {
                best
            }
        };
        drives.fold(Self::Open, winner)
    }

    pub fn inverted(self) -> Self {
        match self {
            Self::Push(high) => Self::Push(!high),
            Self::Wave(Wave { period, high }) => Self::Wave(Wave {
                period,
                high: period - high,
            }),
            other => other,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Level {
    #[default]
    Floating,
    Low,
    High,
    Wave(Wave),
}

impl From<bool> for Level {
    fn from(high: bool) -> Self {
        if high { Self::High } else { Self::Low }
    }
}

impl Level {
    pub fn at(self, now: Time) -> Option<bool> {
        match self {
            Self::Floating => None,
            Self::Low => Some(false),
            Self::High => Some(true),
            Self::Wave(wave) => Some(now.0 % wave.period.0 < wave.high.0),
        }
    }

    /// A square wave is carried whole, so its edges have to be waited for.
    pub fn next_edge(self, now: Time) -> Option<Time> {
        let Self::Wave(Wave { period, high }) = self else {
            return None;
        };
        Some(period * now.ticks(period) + if self.at(now)? { high } else { period })
    }
}

/// A level, and the resistance through which it arrives. The least resistance wins a net.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Signal {
    pub level: Level,
    ohms: u64,
}

const RAIL: u64 = 0;
const DRIVER: u64 = 1;
/// Above any chain of resistors, so that even a large one beats a pin's own pull.
const PULL: u64 = 1 << 48;

impl Signal {
    pub const FLOATING: Self = Self {
        level: Level::Floating,
        ohms: u64::MAX,
    };

    pub fn rail(high: bool) -> Self {
        Self {
            level: high.into(),
            ohms: RAIL,
        }
    }

    pub fn through(self, ohms: u32) -> Self {
        Self {
            ohms: self.ohms.saturating_add(ohms.into()),
            ..self
        }
    }

    /// Low wins a tie, as it tends to between logic outputs.
    pub fn beats(self, other: Self) -> bool {
        let is_low = |signal: Self| signal.level == Level::Low;
        self.ohms < other.ohms || self.ohms == other.ohms && is_low(self) && !is_low(other)
    }

    /// Whether the two fight with no resistor between them.
    pub fn shorts(self, other: Self) -> bool {
        self.ohms.max(other.ohms) <= DRIVER && self.level != other.level
    }

    /// The level, if it comes with enough current to light an LED or sound a buzzer.
    pub fn powered(self) -> Level {
        if self.ohms < PULL {
            self.level
        } else {
            Level::Floating
        }
    }
}

impl From<Drive> for Signal {
    fn from(drive: Drive) -> Self {
        let (level, ohms) = match drive {
            Drive::Open => return Self::FLOATING,
            Drive::Pull(high) => (high.into(), PULL),
            Drive::Push(high) => (high.into(), DRIVER),
            Drive::Wave(wave) => (Level::Wave(wave), DRIVER),
            Drive::Source { millivolts, ohms } => (
                (millivolts > SUPPLY_MILLIVOLTS / 2).into(),
                DRIVER + u64::from(ohms),
            ),
        };
        Self { level, ohms }
    }
}

impl From<Signal> for Drive {
    fn from(Signal { level, ohms }: Signal) -> Self {
        let high = level == Level::High;
        match (level, ohms) {
            (Level::Floating, _) => Self::Open,
            (Level::Wave(wave), _) => Self::Wave(wave),
            (_, RAIL | DRIVER) => Self::Push(high),
            (_, PULL..) => Self::Pull(high),
            _ => Self::Source {
                millivolts: u32::from(high) * SUPPLY_MILLIVOLTS,
                ohms: u32::try_from(ohms - DRIVER).unwrap_or(u32::MAX),
            },
        }
    }
}
