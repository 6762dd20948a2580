//! The five moves, their prices, and when each is legal (A6).

use serde::{Deserialize, Serialize};

use super::{BOARD, MAX_MOVES, Refusal, Ship};
use crate::{Cell, Name};

/// One move of a turn. `ship` counts from 0 in the order of placing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "Type", rename_all = "UPPERCASE", deny_unknown_fields)]
pub enum Move {
    Shoot { x: u8, y: u8, target: Name },
    Spy { x: u8, y: u8, target: Name },
    Move { ship: u8 },
    Halt { ship: u8 },
    Heal { ship: u8, points: u8 },
}

impl Move {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Shoot { .. } => Kind::Shoot,
            Self::Spy { .. } => Kind::Spy,
            Self::Move { .. } => Kind::Move,
            Self::Halt { .. } => Kind::Halt,
            Self::Heal { .. } => Kind::Heal,
        }
    }

    /// The opponent and the cell that a shot or a spy is sent to.
    pub fn aim(&self) -> Option<(Name, Cell)> {
        match *self {
            Self::Shoot { x, y, target } | Self::Spy { x, y, target } => {
                Some((target, Cell::new(x, y)))
            }
            _ => None,
        }
    }

    /// How many times the move pays the price of its kind.
    pub fn quantity(&self) -> u32 {
        match *self {
            Self::Heal { points, .. } => points.into(),
            _ => 1,
        }
    }

    /// What the server charges. A handheld goes by [`MoveList::cost`](super::wire::MoveList::cost).
    pub fn cost(&self) -> u32 {
        self.kind().price() * self.quantity()
    }
}

/// A move without its details.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Kind {
    Shoot,
    Spy,
    Move,
    Halt,
    Heal,
}

impl Kind {
    pub const ALL: [Self; 5] = [Self::Shoot, Self::Spy, Self::Move, Self::Halt, Self::Heal];

    pub(super) fn price(self) -> u32 {
        match self {
            Self::Shoot => 2,
            Self::Spy => 3,
            Self::Move | Self::Halt => 1,
            Self::Heal => 5,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Shoot => "Shoot",
            Self::Spy => "Spy",
            Self::Move => "Move",
            Self::Halt => "Halt",
            Self::Heal => "Heal",
        }
    }

    pub(super) fn description(self) -> &'static str {
        match self {
            Self::Shoot => "Fire at a cell of an opponent's board.",
            Self::Spy => "Land on an enemy ship and watch the cells around.",
            Self::Move => "A ship with a path takes an extra step.",
            Self::Halt => "A ship with a path stays put this round.",
            Self::Heal => "Repair a ship. The price is for each segment.",
        }
    }
}

/// Checks everything about a turn but its price.
pub fn check_moves(moves: &[Move], ships: &[Ship], opponents: &[Name]) -> Result<(), Refusal> {
    if moves.len() > MAX_MOVES {
        return Err(Refusal::TooManyMoves);
    }
    moves
        .iter()
        .enumerate()
        .try_for_each(|(i, &next)| match next {
            Move::Shoot { x, y, target } | Move::Spy { x, y, target } => {
                check_aim(target, Cell::new(x, y), opponents)
            }
            Move::Move { ship } | Move::Halt { ship } => check_steering(ship, ships, &moves[..i]),
            Move::Heal { ship, points } => check_healing(ship, points, ships, &moves[..i]),
        })
}

fn check_aim(target: Name, cell: Cell, opponents: &[Name]) -> Result<(), Refusal> {
    if !opponents.contains(&target) {
        Err(Refusal::NotAnOpponent(target))
    } else if !BOARD.contains(cell) {
        Err(Refusal::CellOffBoard(cell))
    } else {
        Ok(())
    }
}

fn check_steering(ship: u8, ships: &[Ship], earlier: &[Move]) -> Result<(), Refusal> {
    if afloat(ship, ships)?.path.is_none() {
        Err(Refusal::NoPath)
    } else if earlier.contains(&Move::Move { ship }) || earlier.contains(&Move::Halt { ship }) {
        Err(Refusal::SteeredTwice)
    } else {
        Ok(())
    }
}

fn check_healing(number: u8, points: u8, ships: &[Ship], earlier: &[Move]) -> Result<(), Refusal> {
    let ship = afloat(number, ships)?;
    let heals = earlier
        .iter()
        .filter(|m| matches!(m, Move::Heal { ship, .. } if *ship == number));
    let health = u32::from(ship.health()) + heals.map(Move::quantity).sum::<u32>();
    if points == 0 {
        Err(Refusal::NoPoints)
    } else if health + u32::from(points) > ship.length.into() {
        Err(Refusal::PastFullHealth)
    } else {
        Ok(())
    }
}

fn afloat(number: u8, ships: &[Ship]) -> Result<&Ship, Refusal> {
    let ship = ships
        .get(usize::from(number))
        .ok_or(Refusal::NoSuchShip(number))?;
    if ship.is_destroyed() {
        Err(Refusal::Destroyed)
    } else {
        Ok(ship)
    }
}
