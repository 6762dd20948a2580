//! What a debug probe on a simulated board would do, and the tools that stand on one.

pub mod embedded_test;
mod semihosting;
mod target;

pub use semihosting::Semihosting;
pub use target::{Cause, DRAIN, Ending, Target};
