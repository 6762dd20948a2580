//! Every way in which Armada says no, in words that fit a pop-up.

use core::fmt;

use super::MAX_MOVES;
use crate::fleet::Misfit;
use crate::wire::{Code, Problem};
use crate::{Cell, Name};

/// Why a fleet or a turn was refused. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    NotStraight,
    Misfit(Misfit),
    WrongFleet,
    NotTwoCorners,
    NotOnPath,
    PathOffBoard,
    TooManyMoves,
    NotAnOpponent(Name),
    CellOffBoard(Cell),
    NoSuchShip(u8),
    Destroyed,
    NoPath,
    SteeredTwice,
    NoPoints,
    PastFullHealth,
    TooExpensive { cost: u32, money: u32 },
    NoSeat,
    NotPlaying,
    FleetPlaced,
    NoFleet,
    TurnSent,
    WrongRound { current: u32 },
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotStraight => f.write_str("A ship is one unbroken line, across or down."),
            Self::Misfit(misfit) => misfit.fmt(f),
            Self::WrongFleet => f.write_str("A fleet is ships of length 5, 4, 3, 3 and 2."),
            Self::NotTwoCorners => f.write_str("A path is two opposite corners of a rectangle."),
            Self::NotOnPath => f.write_str("The ship's top-left cell must lie on its path."),
            Self::PathOffBoard => f.write_str("The path would carry the ship off the board."),
            Self::TooManyMoves => write!(f, "A turn holds at most {MAX_MOVES} moves."),
            Self::NotAnOpponent(name) => write!(f, "{name} is not an opponent in this room."),
            Self::CellOffBoard(Cell { x, y }) => write!(f, "Cell {x},{y} is off the board."),
            Self::NoSuchShip(number) => write!(f, "There is no ship number {number}."),
            Self::Destroyed => f.write_str("That ship is destroyed."),
            Self::NoPath => f.write_str("That ship has no path."),
            Self::SteeredTwice => f.write_str("A ship takes one Move or Halt a round."),
            Self::NoPoints => f.write_str("A Heal repairs at least one segment."),
            Self::PastFullHealth => f.write_str("A ship cannot heal past full health."),
            Self::TooExpensive { cost, money } => {
                write!(f, "That costs {cost} JanBucks, and you have {money}.")
            }
            Self::NoSeat => f.write_str("This room has no seat for you."),
            Self::NotPlaying => f.write_str("Your game is over."),
            Self::FleetPlaced => f.write_str("Your fleet is placed already."),
            Self::NoFleet => f.write_str("Place your fleet first."),
            Self::TurnSent => f.write_str("You have had your turn in that round."),
            Self::WrongRound { current } => write!(f, "It is round {current} now."),
        }
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let code = match refusal {
            Refusal::TooExpensive { .. } => Code::TooExpensive,
            Refusal::NoSeat
            | Refusal::NotPlaying
            | Refusal::FleetPlaced
            | Refusal::NoFleet
            | Refusal::TurnSent
            | Refusal::WrongRound { .. } => Code::Conflict,
            _ => Code::Illegal,
        };
        Self::new(code, refusal)
    }
}
