//! The target's side of the buses that several parts share.

pub mod four_wire;
pub mod i2c;
pub mod one_wire;
pub mod spi;
pub mod uart;
