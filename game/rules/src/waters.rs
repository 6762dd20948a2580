//! A flat board with a fleet that stays put and is shot at one cell at a time, as in Classic and
//! RiddleShip.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use crate::fleet::{self, Spacing};
use crate::{Cell, CellSet, Direction, Placement, Rng, Size};

pub const BOARD: Size = Size::square(10);

/// A kind of ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class {
    pub name: &'static str,
    pub letter: char,
    pub length: u8,
}

impl Class {
    pub(crate) const fn new(name: &'static str, letter: char, length: u8) -> Self {
        Self {
            name,
            letter,
            length,
        }
    }
}

/// What a shot did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Outcome {
    Miss,
    Hit,
    /// The hit sank the ship that has this place in the fleet.
    Sunk(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shot {
    pub cell: Cell,
    pub outcome: Outcome,
}

/// Why a shot was not fired. A refused shot costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    OffBoard,
    AlreadyTried,
    OutOfTurn,
    GameOver,
}

/// A fleet and the shots that were fired at it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waters {
    ships: Vec<Placement>,
    tried: CellSet,
    last: Option<Cell>,
}

impl Waters {
    pub(crate) fn new(ships: Vec<Placement>) -> Self {
        Self {
            ships,
            tried: CellSet::new(),
            last: None,
        }
    }

    pub(crate) fn random(rng: &mut Rng, classes: &[Class]) -> Self {
        let shape = |class: &Class| Size::line(class.length, Direction::Across);
        let shapes: Vec<Size> = classes.iter().map(shape).collect();
        Self::new(fleet::random(rng, BOARD, &shapes, Spacing::MayTouch))
    }

    pub(crate) fn fire(&mut self, cell: Cell) -> Result<Shot, Refusal> {
        if !BOARD.contains(cell) {
            return Err(Refusal::OffBoard);
        }
        if !self.tried.insert(cell) {
            return Err(Refusal::AlreadyTried);
        }
        self.last = Some(cell);
        Ok(self.shot_at(cell))
    }

    /// Every ship, hidden or not, in the order of the game's fleet.
    pub fn ships(&self) -> &[Placement] {
        &self.ships
    }

    pub fn is_sunk(&self, ship: Placement) -> bool {
        ship.cells().all(|cell| self.tried.contains(cell))
    }

    /// How many ships are not sunk.
    pub fn afloat(&self) -> usize {
        let afloat = |&&ship: &&Placement| !self.is_sunk(ship);
        self.ships.iter().filter(afloat).count()
    }

    /// How a cell is marked now: the hits on a ship all turn to `Sunk` with its last one.
    pub fn mark(&self, cell: Cell) -> Option<Outcome> {
        self.tried
            .contains(cell)
            .then(|| self.shot_at(cell).outcome)
    }

    pub fn last_shot(&self) -> Option<Shot> {
        self.last.map(|cell| self.shot_at(cell))
    }

    pub fn shots(&self) -> usize {
        self.tried.len()
    }

    pub fn misses(&self) -> usize {
        let on_ships = self.ships.iter().flat_map(|ship| ship.cells());
        self.shots() - on_ships.filter(|&cell| self.tried.contains(cell)).count()
    }

    /// What the side that shoots at these waters has learnt.
    pub fn chart(&self) -> Chart {
        let afloat = self.ships.iter().filter(|&&ship| !self.is_sunk(ship));
        let cells = afloat.clone().flat_map(|ship| ship.cells());
        Chart {
            tried: self.tried,
            wounds: cells.filter(|&cell| self.tried.contains(cell)).collect(),
            afloat: afloat.map(|ship| ship.length()).collect(),
        }
    }

    fn shot_at(&self, cell: Cell) -> Shot {
        let struck = (0..).zip(&self.ships).find(|(_, ship)| ship.contains(cell));
        let outcome = match struck {
            None => Outcome::Miss,
            Some((index, &ship)) if self.is_sunk(ship) => Outcome::Sunk(index),
            Some(_) => Outcome::Hit,
        };
        Shot { cell, outcome }
    }
}

/// What a shooter knows. It says nothing of where a ship lies beyond the cells already hit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chart {
    pub tried: CellSet,
    /// The hits on ships that are still afloat.
    pub wounds: CellSet,
    /// The lengths of those ships and of the untouched ones.
    pub afloat: Vec<u8>,
}
