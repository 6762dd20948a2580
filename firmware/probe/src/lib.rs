//! Messages between a firmware and the shakedown harness, sent between the console's log lines.
//!
//! Both ends share the codec: [`Frame::encode`] and [`Decoder`]. A firmware needs only [`Probe`],
//! which does no I/O of its own and needs no heap:
//!
//! ```
//! use shakedown_probe::{Pairs, Probe, Request};
//! # let (received, write_to_console) = ([0_u8; 0], |_: &[u8]| ());
//! # let apply = |_: Pairs| Ok::<(), &str>(());
//!
//! let identity = [("firmware", "thermostat"), ("version", "1.2.0")];
//! let mut probe = Probe::new(&identity, write_to_console);
//! probe.announce();
//! for byte in received {
//!     if let Some(Request::Settings(settings)) = probe.receive(byte) {
//!         let outcome = apply(settings);
//!         probe.answer(outcome);
//!     }
//! }
//! ```
#![no_std]
#![warn(missing_docs)]

mod decoder;
mod device;
mod frame;
mod message;

pub use decoder::{Decoder, Item};
pub use device::{Probe, Request};
pub use frame::{Frame, MAX_FRAME, MAX_PAYLOAD, VERSION};
pub use message::{Error, Message, Pairs};
