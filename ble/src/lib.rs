//! Bluetooth LE, from the packets on the air upwards. Nothing here has a socket or reads a clock,
//! so the same packets at the same times always have the same result.

pub mod air;
mod bytes;
mod controller;
mod describe;
mod hci;
pub mod host;
mod names;
mod random;
#[cfg(test)]
mod tests;

pub use controller::Advertising;
pub use describe::{Description, describe};
pub use hci::{Hci, Violation};
pub use host::Peer;
pub use names::{Address, Status, Uuid};
