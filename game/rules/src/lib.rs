//! The rules of the handheld's five games, shared by its firmware and its server.
//!
//! Everything here is a pure function of its arguments: no clock, no I/O, and no chance but what
//! an [`Rng`] hands out.
#![no_std]

extern crate alloc;

pub mod classic;
pub mod fleet;
mod grid;
mod player;
pub mod riddleship;
mod rng;
pub mod space;
pub mod waters;

pub use grid::{Cell, CellSet, Direction, Placement, Size};
pub use player::Player;
pub use rng::Rng;
