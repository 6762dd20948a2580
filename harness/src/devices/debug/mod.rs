//! What a debug probe on a simulated board would do, and the tools that stand on one.

pub mod embedded_test;
pub mod gdb;
pub mod heap;
mod layout;
pub mod record;
mod semihosting;
mod target;
mod unwind;
mod with_ports;
pub mod wokwi_server;

pub use record::{Recorder, Recording};
pub use semihosting::Semihosting;
pub use target::{Cause, DRAIN, Ending, Target};
pub use with_ports::BoardsWithPorts;
