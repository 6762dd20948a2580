//! Tests ESP32 firmware as a whole: its buttons and screen, its Wi-Fi, its server and its database.
//!
//! This is the library of the `shakedown` command. With a [`Testbed`], a Rust test can do all that
//! a YAML scenario can:
//!
//! ```no_run
//! use shakedown::Testbed;
//!
//! # fn main() -> shakedown::Result {
//! let mut testbed = Testbed::builder(".").board("jan").start()?;
//! let mut jan = testbed.board("jan")?;
//! jan.wait_text("Count: 0")?;
//! jan.press("ok")?;
//! jan.wait_text("Count: 1")?;
//! jan.snapshot_screen("counted")?;
//! testbed.server().wait_sql("select count from tallies", (), [(1,)])
//! # }
//! ```
#![warn(missing_docs)]

mod cli;
mod devices;
mod diagnostics;
mod host;
mod input;
mod project;
mod report;
mod runner;
mod scenario;
mod screen;
mod services;
mod testbed;
mod tools;

use std::sync::{Mutex, MutexGuard, PoisonError};

#[doc(hidden)]
pub use cli::main;
pub use host::Cancel;
pub use screen::picture::{Rect, Rgb};
pub use services::server::HttpReply;
pub use shakedown_sim::{
    Affected, CertificateFault, Consumption, Engine, Fault, FaultGroup, I2cFault, MessageFault,
    PowerState, RequestFault,
};
pub use testbed::{
    Advertisement, Ble, BleFilter, BleSensor, Board, BoardOptions, Builder, Contact, Error,
    ErrorKind, Groups, HttpRequest, LedState, MdnsAnswer, MqttMessage, MqttPattern, PairingMethod,
    Pattern, Reset, Result, Service, Sound, Testbed, ValuePattern,
};

ctor::declarative::ctor! {
    /// A process that was started as a supervisor never reaches `main`, whoever's that is.
    // SAFETY: it uses only the environment, files, processes and threads, which are ready by now.
    #[ctor(unsafe)]
    fn supervise() {
        if host::process::supervise(services::database::drop_database) {
            std::process::exit(0);
        }
    }
}

/// Locks past a panic on another thread, which is reported where it happened.
fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}
