//! RiddleShip: find a hidden fleet before the misses run out.

use serde::{Deserialize, Serialize};

use crate::waters::{Class, Refusal, Shot, Waters};
use crate::{Cell, Rng};

pub use crate::CellName;

pub const FLEET: [Class; 5] = [
    Class::new("Aircraft Carrier", 'A', 5),
    Class::new("Battleship", 'B', 4),
    Class::new("Cruiser", 'C', 3),
    Class::new("Submarine", 'S', 3),
    Class::new("PT Boat", 'P', 2),
];

/// The miss that loses the game.
pub const MISS_LIMIT: usize = 30;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Won,
    Lost,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Game {
    waters: Waters,
}

impl Game {
    pub fn new(mut rng: Rng) -> Self {
        Self {
            waters: Waters::random(&mut rng, &FLEET),
        }
    }

    pub fn fire(&mut self, cell: Cell) -> Result<Shot, Refusal> {
        match self.ending() {
            Some(_) => Err(Refusal::GameOver),
            None => self.waters.fire(cell),
        }
    }

    pub fn waters(&self) -> &Waters {
        &self.waters
    }

    pub fn misses_left(&self) -> usize {
        MISS_LIMIT.saturating_sub(self.waters.misses())
    }

    pub fn ending(&self) -> Option<Ending> {
        if self.waters.afloat() == 0 {
            Some(Ending::Won)
        } else {
            (self.misses_left() == 0).then_some(Ending::Lost)
        }
    }
}
