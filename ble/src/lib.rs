//! Bluetooth LE, from the packets on the air upwards. Nothing here has a socket or reads a clock,
//! so the same packets at the same times always have the same result.

pub mod air;
