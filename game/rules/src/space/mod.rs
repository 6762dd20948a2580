//! Space: two fleets in cubes of 8x8x8 cells, where every shot is fired by a ship.

mod battle;
mod computer;
mod death_star;
mod field;
mod ships;
mod volume;

pub use battle::Battle;
pub use death_star::{DeathStar, Ending, Strike};
pub use field::{Chart, Field, Refusal, Report, Setup, Ship};
pub use ships::{Class, Side};
pub use volume::{Blast, LAYER, LAYERS, Point, Volume};
