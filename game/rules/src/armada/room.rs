//! One game: who is in it, and what they may do between rounds.

use alloc::vec::Vec;

use super::{
    MAX_PASSES, MAX_PLAYERS, Move, PATIENCE_MS, Refusal, STARTING_MONEY, Ship, check_fleet,
    check_moves, random_fleet,
};
use crate::{Cell, Name, Rng};

/// A whole game, as plain data that a server can store. Times are milliseconds on any one clock.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Room {
    pub id: u32,
    /// The round that is open, from 1; in a closed room, the last one.
    pub round: u32,
    pub closed: bool,
    /// In the order of joining. Those who are out stay listed, for their scores.
    pub players: Vec<Player>,
    /// Oldest first. A shooter's later shot at a cell replaces those of earlier rounds.
    pub shots: Vec<Shot>,
    pub spies: Vec<Spy>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Player {
    pub name: Name,
    pub money: u32,
    pub score: u32,
    /// In the order of placing; empty until then.
    pub ships: Vec<Ship>,
    /// The latest turn, of this round or an earlier one.
    pub turn: Option<Turn>,
    /// Passes in a row.
    pub passes: u8,
    /// When the player passes, if the room is waiting for them.
    pub deadline: Option<u64>,
    /// `None` while playing.
    pub outcome: Option<Outcome>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub round: u32,
    pub moves: Vec<Move>,
    /// The player ran out of time.
    pub passed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Lost,
    Won,
    Draw,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shot {
    pub round: u32,
    pub shooter: Name,
    pub target: Name,
    pub at: Cell,
    pub hit: bool,
    /// The segment was whole before the round's shots.
    pub paid: bool,
}

/// A spy that rides on a segment of `target`'s ship.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spy {
    pub owner: Name,
    pub target: Name,
    pub ship: u8,
    pub segment: u8,
}

impl Player {
    pub fn is_playing(&self) -> bool {
        self.outcome.is_none()
    }

    pub(super) fn turn_in(&self, round: u32) -> Option<&Turn> {
        self.turn.as_ref().filter(|turn| turn.round == round)
    }
}

impl Room {
    pub fn new(id: u32) -> Self {
        Self {
            id,
            round: 1,
            closed: false,
            players: Vec::new(),
            shots: Vec::new(),
            spies: Vec::new(),
        }
    }

    /// Whether a new player may enter (A2).
    pub fn has_seat(&self) -> bool {
        !self.closed && self.round == 1 && self.players.len() < MAX_PLAYERS
    }

    pub fn player(&self, name: Name) -> Option<&Player> {
        self.players.iter().find(|player| player.name == name)
    }

    pub fn join(&mut self, name: Name, now: u64) -> Result<(), Refusal> {
        if !self.has_seat() || self.player(name).is_some() {
            return Err(Refusal::NoSeat);
        }
        self.players.push(Player {
            name,
            money: STARTING_MONEY,
            score: 0,
            ships: Vec::new(),
            turn: None,
            passes: 0,
            deadline: None,
            outcome: None,
        });
        self.advance(now);
        Ok(())
    }

    /// Places a fleet, once (A3). The same fleet again, before it has sailed, is no error (A18).
    pub fn place(&mut self, name: Name, ships: Vec<Ship>) -> Result<(), Refusal> {
        check_fleet(&ships)?;
        let player = self.playing_mut(name)?;
        if !player.ships.is_empty() && player.ships != ships {
            return Err(Refusal::FleetPlaced);
        }
        player.ships = ships;
        Ok(())
    }

    /// Takes and charges a turn (A6), and resolves the round if no other is missing (A7).
    /// The player's latest turn, sent again, succeeds and changes nothing (A18).
    pub fn submit(
        &mut self,
        name: Name,
        round: u32,
        moves: &[Move],
        now: u64,
    ) -> Result<(), Refusal> {
        if let Some(turn) = self.player(name).and_then(|player| player.turn_in(round)) {
            let repeated = !turn.passed && turn.moves == moves;
            return if repeated {
                Ok(())
            } else {
                Err(Refusal::TurnSent)
            };
        }
        let current = self.round;
        let opponents: Vec<Name> = self.opponents(name).map(|player| player.name).collect();
        let player = self.playing_mut(name)?;
        if round != current {
            return Err(Refusal::WrongRound { current });
        }
        if player.ships.is_empty() {
            return Err(Refusal::NoFleet);
        }
        check_moves(moves, &player.ships, &opponents)?;
        let (cost, money) = (moves.iter().map(Move::cost).sum(), player.money);
        player.money = money
            .checked_sub(cost)
            .ok_or(Refusal::TooExpensive { cost, money })?;
        player.turn = Some(Turn {
            round,
            moves: moves.to_vec(),
            passed: false,
        });
        player.passes = 0;
        self.advance(now);
        Ok(())
    }

    /// Takes a player out of the game (A1). The last one left wins, but not against somebody who
    /// walked away before both had a fleet. A room that empties that way stays open (A2).
    pub fn resign(&mut self, name: Name, now: u64) {
        let contest =
            self.playing().count() >= 2 && self.playing().all(|player| !player.ships.is_empty());
        let Ok(player) = self.playing_mut(name) else {
            return;
        };
        player.outcome = Some(Outcome::Lost);
        if contest {
            self.close_if_decided();
        }
        if self.round == 1 && !self.closed {
            self.players.retain(|player| player.name != name);
        }
        self.advance(now);
    }

    /// When somebody next runs out of time.
    pub fn deadline(&self) -> Option<u64> {
        self.players
            .iter()
            .filter_map(|player| player.deadline)
            .min()
    }

    /// Lets [`Self::deadline`] pass (A16). What follows is timed from that deadline, so it does
    /// not matter how late this is called. A late player without a fleet gets one from `chance`,
    /// so that the others can play.
    pub fn time_out(&mut self, chance: &Rng) {
        let Some(now) = self.deadline() else { return };
        let round = self.round;
        for player in self
            .players
            .iter_mut()
            .filter(|player| player.deadline == Some(now))
        {
            if player.ships.is_empty() {
                player.ships = random_fleet(&mut chance.keyed(player.name.as_str().as_bytes()));
            }
            player.turn = Some(Turn {
                round,
                moves: Vec::new(),
                passed: true,
            });
            player.passes += 1;
            if player.passes >= MAX_PASSES {
                player.outcome = Some(Outcome::Lost);
            }
        }
        self.close_if_decided();
        self.advance(now);
    }

    /// Adds a shot to [`Self::shots`]. A server rebuilds them with this, oldest first.
    pub fn record(&mut self, shot: Shot) {
        let line = |shot: &Shot| (shot.at, shot.shooter, shot.target);
        self.shots
            .retain(|old| old.round == shot.round || line(old) != line(&shot));
        self.shots.push(shot);
    }

    pub(super) fn playing(&self) -> impl Iterator<Item = &Player> {
        self.players.iter().filter(|player| player.is_playing())
    }

    pub(super) fn opponents(&self, name: Name) -> impl Iterator<Item = &Player> {
        self.playing().filter(move |player| player.name != name)
    }

    pub(super) fn playing_mut(&mut self, name: Name) -> Result<&mut Player, Refusal> {
        let found = self.players.iter_mut().find(|player| player.name == name);
        found
            .filter(|player| player.is_playing())
            .ok_or(Refusal::NotPlaying)
    }

    /// The last one left wins, and the room closes (A12).
    pub(super) fn close_if_decided(&mut self) {
        if self.playing().count() < 2 {
            self.closed = true;
            for player in &mut self.players {
                player.outcome.get_or_insert(Outcome::Won);
            }
        }
    }

    /// Resolves the round if it is complete, and runs a clock for everyone who is awaited.
    fn advance(&mut self, now: u64) {
        let complete = self
            .playing()
            .all(|player| player.turn_in(self.round).is_some());
        if complete && self.playing().count() >= 2 {
            self.resolve();
        }
        let playing: Vec<Name> = self.playing().map(|player| player.name).collect();
        self.spies
            .retain(|spy| playing.contains(&spy.owner) && playing.contains(&spy.target));
        for player in &mut self.players {
            let awaited =
                playing.len() >= 2 && player.is_playing() && player.turn_in(self.round).is_none();
            let deadline = player.deadline.unwrap_or(now.saturating_add(PATIENCE_MS));
            player.deadline = awaited.then_some(deadline);
        }
    }
}
