//! Physical units, reached through serial ports.
//!
//! A `Line` carries bytes to a `Unit`, which can be flashed and restarted. A `Pool` lends units to
//! scenarios, where each becomes a `Live` device on a `MixedBench`, perhaps beside simulated boards.
//! A unit may have a `Fixture`, whose `Wiring` reaches its buttons, LEDs and pins.

mod backup;
mod bench_file;
mod bridge;
mod client;
mod fixture;
mod layout;
mod line;
mod live;
mod loader;
mod lock;
mod matching;
mod mixed_bench;
mod partition;
mod plan;
mod pool;
mod ports;
mod power_commands;
mod proxy;
mod remote;
mod search;
mod unit;
mod wiring;

pub use backup::{Backups, is_any_pending};
pub use bench_file::{BenchFile, Bind, UnitEntry, Wanted, parse_mac};
pub use fixture::parse_gpio;
pub use layout::{Layout, is_blank};
pub use loader::Progress;
pub use matching::{Equipment, NO_FIXTURE, NO_POWER_SWITCH, Requirement};
pub use mixed_bench::MixedBench;
pub use partition::WipeRules;
pub use plan::Erase;
pub use pool::{Allocation, Pool, Usage};
pub use ports::{Candidate, candidates};
pub use unit::{Preparation, Unit};
pub use wiring::board_pin;

use crate::diagnostics::{Problem, Stop};

/// A fault of the bench, and what to do about it.
fn trouble(message: impl Into<String>, help: impl Into<String>) -> Stop {
    Stop::Environment(Problem::new(message).with("help", help))
}
