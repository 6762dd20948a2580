//! Armada: two to four players, ships that move, and money.
//!
//! A [`Room`] is one whole game and knows every secret in it, so only the server holds one.
//! A player sees it through [`Room::view`].

mod movement;
mod moves;
mod path;
mod refusal;
mod room;
mod round;
mod ship;
mod view;
pub mod wire;

pub use moves::{Kind, Move, check_moves};
pub use path::Path;
pub use refusal::Refusal;
pub use room::{Outcome, Player, Room, Shot, Spy, Turn};
pub use ship::{Ship, check_fleet, random_fleet};

use crate::Size;

pub const BOARD: Size = Size::square(10);
/// The lengths of a player's ships.
pub const FLEET: [u8; 5] = [5, 4, 3, 3, 2];
pub const MAX_PLAYERS: usize = 4;
pub const MAX_MOVES: usize = 32;
/// JanBucks in round 1.
pub const STARTING_MONEY: u32 = 10;
/// JanBucks as each later round opens.
pub const INCOME: u32 = 5;
/// JanBucks for a shot on a whole segment.
pub const BOUNTY: u32 = 5;
/// How long a room waits for a player's turn.
pub const PATIENCE_MS: u64 = 10 * 60 * 1000;
/// So many passes in a row resign.
pub const MAX_PASSES: u8 = 3;
