//! A register-level simulator of ESP32-C3 boards, their parts and their Wi-Fi.
//!
//! It boots the real mask ROM, the real bootloader and an unmodified image. Time is virtual, and a
//! run depends only on its inputs and its seed.
//!
//! ```no_run
//! use std::time::Duration;
//! use shakedown_sim::{BoardSpec, Diagram, EventKind, Firmware, Network, World};
//!
//! let firmware = Firmware::load("build/app.elf".as_ref())?;
//! let board = BoardSpec { firmware, diagram: Diagram::bare() };
//! let mut world = World::new(1, &[board], Network::default());
//! world.run_until(Duration::from_secs(1), None)?;
//! for event in world.board_mut(0).take_events() {
//!     if let EventKind::Console(line) = event.kind {
//!         print!("{}", String::from_utf8_lossy(&line));
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bits;
mod board;
mod chip;
mod circuit;
mod console;
mod diagram;
mod event;
mod fault;
mod image;
pub mod limits;
mod net;
mod parts;
mod random;
mod time;
mod wires;
mod world;

use shakedown_cpu as cpu;

pub use board::{Board, BoardSpec, Debugger, PartError};
pub use chip::{ResetCause, rom_elf};
pub use cpu::{Engine, Exception, Halt, Touch, Watch};
pub use diagram::{Diagram, DiagramIssue, PartInfo};
pub use event::{Activity, Event, EventKind};
pub use fault::{Fault, Faults, I2cFault, Mishap, Often};
pub use image::{Firmware, ImageError};
/// For the harness's proxy. It may change in any release.
#[doc(hidden)]
pub use net::http;
pub use net::{Exchange, GatewayError, Network, Route};
pub use parts::{Role, Screen, dot_font};
/// For the harness's own seeded choices. It may change in any release.
#[doc(hidden)]
pub use random::Random;
pub use wires::WireEnd;
pub use world::{Crew, SavedWorld, World};

#[cfg(test)]
mod testing {
    use proptest::test_runner::{Config, RngSeed};

    pub fn seeded(cases: u32) -> Config {
        Config {
            cases,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..Config::default()
        }
    }
}
