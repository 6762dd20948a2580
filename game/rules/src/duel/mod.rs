//! Duel: two players who know the same magic word, random fleets, one shot each.
//!
//! A [`Duel`] knows both fleets, so only the server holds one. A player sees it through
//! [`Duel::state`].

mod state;
pub mod wire;

use alloc::vec::Vec;
use core::fmt;

use crate::fleet::{self, Spacing};
use crate::wire::{Code, Problem};
use crate::{Cell, Direction, Placement, Rng, Size};

pub const BOARD: Size = Size::square(8);
/// The lengths of a player's ships.
pub const FLEET: [u8; 6] = [3, 2, 2, 1, 1, 1];

/// One of the two places at a word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seat {
    First = 0,
    Second = 1,
}

impl Seat {
    pub const BOTH: [Self; 2] = [Self::First, Self::Second];

    pub fn other(self) -> Self {
        Self::BOTH[1 - self as usize]
    }
}

/// The current game at one word, as plain data that a server can store.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Duel {
    /// Counts from 1.
    pub game: u32,
    /// Whether both seats are taken.
    pub paired: bool,
    /// By [`Seat`].
    pub fleets: [Vec<Placement>; 2],
    /// Both players' shots, which alternate.
    pub shots: Vec<Cell>,
}

/// Why a shot or a new game was refused. Nothing has changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    Alone,
    OutOfTurn,
    OffBoard,
    Marked,
    Over,
    NotOver,
    /// The request was made for another state than the current one.
    Stale,
}

impl Duel {
    /// Deals the fleets of game number `game` (D2).
    pub fn new(game: u32, paired: bool, chance: &Rng) -> Self {
        let mut rng = chance.keyed(&game.to_le_bytes());
        let shapes = FLEET.map(|length| Size::line(length, Direction::Across));
        let fleets = Seat::BOTH.map(|_| fleet::random(&mut rng, BOARD, &shapes, Spacing::Apart));
        Self {
            game,
            paired,
            fleets,
            shots: Vec::new(),
        }
    }

    /// The turn counter: 0 until the pair is complete, then the number of the next shot.
    pub fn turn(&self) -> u32 {
        u32::from(self.paired) + self.shots.len() as u32
    }

    /// Who fires the shot of this turn. The players take it in turns to open a game.
    pub fn shooter(&self, turn: u32) -> Seat {
        Seat::BOTH[((self.game ^ turn) & 1) as usize]
    }

    /// The player who has sunk the other's fleet (D6).
    pub fn winner(&self) -> Option<Seat> {
        Seat::BOTH
            .into_iter()
            .find(|&seat| self.sunk_by(seat).count() == FLEET.len())
    }

    /// Fires a shot (D5). A shot that was fired before, sent again, succeeds and changes nothing.
    pub fn shoot(&mut self, seat: Seat, shot: wire::Shot) -> Result<(), Refusal> {
        let cell = Cell::new(shot.x, shot.y);
        let fired = self
            .shots
            .iter()
            .zip(1..)
            .any(|(&at, turn)| (at, turn) == (cell, shot.turn));
        if shot.game == self.game && fired && self.shooter(shot.turn) == seat {
            return Ok(());
        }
        self.state(seat).check_shot(cell)?;
        if (shot.game, shot.turn) != (self.game, self.turn()) {
            return Err(Refusal::Stale);
        }
        self.shots.push(cell);
        Ok(())
    }

    /// Starts the game after `finished` (D6), unless that has begun: both players may ask.
    pub fn play_again(&mut self, finished: u32, chance: &Rng) -> Result<(), Refusal> {
        if finished > self.game {
            return Err(Refusal::Stale);
        }
        if finished == self.game {
            self.winner().ok_or(Refusal::NotOver)?;
            *self = Self::new(self.game + 1, true, chance);
        }
        Ok(())
    }

    /// One player has left: the other waits for somebody to start afresh with.
    pub fn part(&mut self, chance: &Rng) {
        *self = Self::new(self.game + 1, false, chance);
    }
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Alone => "Nobody has joined yet.",
            Self::OutOfTurn => "It is not your turn.",
            Self::OffBoard => "That cell is off the board.",
            Self::Marked => "That cell is marked already.",
            Self::Over => "The game is over.",
            Self::NotOver => "The game is not over yet.",
            Self::Stale => "The game has moved on.",
        })
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        let illegal = matches!(refusal, Refusal::OffBoard | Refusal::Marked);
        Self::new(
            if illegal {
                Code::Illegal
            } else {
                Code::Conflict
            },
            refusal,
        )
    }
}
