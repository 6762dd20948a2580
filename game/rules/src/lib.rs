//! The rules of the handheld's five games, shared by its firmware and its server.
//!
//! Everything here is a pure function of its arguments: no clock, no I/O, and no chance but what
//! an [`Rng`] hands out.
#![no_std]

extern crate alloc;

pub mod armada;
mod cell_set;
mod chart;
pub mod classic;
pub mod duel;
pub mod fleet;
mod grid;
mod name;
mod player;
pub mod riddleship;
mod rng;
pub mod space;
pub mod waters;
pub mod wire;

pub use cell_set::CellSet;
pub use chart::{Chart, Symbol};
pub use grid::{Cell, CellName, Direction, Placement, Size};
pub use name::{BadName, Name};
pub use player::Player;
pub use rng::Rng;
