//! The handheld's drivers. They know the parts and their wiring, but no chip and no game.
//!
//! The panel and the shift register share one SPI bus at different speeds. Their drivers borrow
//! the bus for each call, so its one owner decides the speed and who goes next, without a lock.
//! Pins are taken to be infallible, as a microcontroller's own are.
#![no_std]

extern crate alloc;

pub mod debounce;
pub mod http;
pub mod keys;
pub mod panel;
pub mod shift_register;
pub mod storage;
pub mod strip;
pub mod terminal;
