//! Duel's routes and their JSON. All but [`JOIN`] need the header
//! `Authorization: Bearer <token>`. A refusal is a [`Problem`](crate::wire::Problem).

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Serialize};

use super::{BOARD, Refusal};
use crate::{Cell, Chart, Name, Placement, Symbol};

/// POST a [`Join`], get a [`Session`].
pub const JOIN: &str = "/duel/join";
/// GET a [`State`].
pub const STATE: &str = "/duel/state";
/// POST a [`Shot`], get a [`State`].
pub const SHOOT: &str = "/duel/shoot";
/// POST an [`Again`], get a [`State`].
pub const AGAIN: &str = "/duel/again";
/// POST nothing, get `{}`.
pub const LEAVE: &str = "/duel/leave";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Join {
    pub word: Name,
    /// A secret of 8 to 64 characters that the client makes up. If the reply is lost, the same
    /// key gets the same seat instead of taking the other one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Session {
    pub token: String,
    pub state: State,
}

/// A shot, and the counters of the [`State`] in which it was aimed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shot {
    pub game: u32,
    pub turn: u32,
    pub x: u8,
    pub y: u8,
}

/// Asks for the game after this one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Again {
    pub game: u32,
}

/// All that a player may know.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct State {
    pub game: u32,
    /// 0 until the pair is complete, then the number of the next shot.
    pub turn: u32,
    pub phase: Phase,
    /// What the player knows of the other's board.
    pub target: Chart<Square, 8>,
    /// The other's ships that have sunk.
    pub sunk: Vec<Placement>,
    /// The other's shots at the player's board.
    pub own: Chart<Square, 8>,
    pub ships: Vec<Placement>,
    pub last: Option<LastShot>,
}

impl State {
    /// Whether this state comes after `other` (D7). Every change advances a counter.
    pub fn is_newer_than(&self, other: &Self) -> bool {
        (self.game, self.turn) > (other.game, other.turn)
    }

    /// Checks that the player may fire at `cell` now (D5).
    pub fn check_shot(&self, cell: Cell) -> Result<(), Refusal> {
        match self.phase {
            Phase::Waiting => Err(Refusal::Alone),
            Phase::TheirTurn => Err(Refusal::OutOfTurn),
            Phase::Won | Phase::Lost => Err(Refusal::Over),
            Phase::YourTurn if !BOARD.contains(cell) => Err(Refusal::OffBoard),
            Phase::YourTurn if self.target.get(cell) != Square::Unmarked => Err(Refusal::Marked),
            Phase::YourTurn => Ok(()),
        }
    }

    /// The request that fires at `cell` from this state.
    pub fn shot_at(&self, Cell { x, y }: Cell) -> Shot {
        Shot {
            game: self.game,
            turn: self.turn,
            x,
            y,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    /// For a second player.
    Waiting,
    YourTurn,
    TheirTurn,
    Won,
    Lost,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastShot {
    pub at: Cell,
    pub yours: bool,
    pub hit: bool,
    pub sunk: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Square {
    #[default]
    Unmarked,
    Water,
    Hit,
}

impl Symbol for Square {
    const ALL: &[Self] = &[Self::Unmarked, Self::Water, Self::Hit];

    fn symbol(self) -> char {
        match self {
            Self::Unmarked => '.',
            Self::Water => 'o',
            Self::Hit => 'x',
        }
    }
}
