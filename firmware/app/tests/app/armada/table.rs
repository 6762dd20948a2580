//! jan's handheld, with the rules' own room standing in for the server.

use battleship_rules::armada::wire::{self, Leaderboard, MoveList, Rank, Session};
use battleship_rules::armada::{FLEET, Move, Room, Ship};
use battleship_rules::wire::{Code, Problem};
use battleship_rules::{Cell, Direction, Name, Placement};
use handheld_app::Request;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::rig::Rig;

pub const TOKEN: &str = "secret";
/// Types "jan", and is done.
pub const JAN: &str = "666666666# 444444444# 8# 0";
/// Places the fleet where the device offers to, with no paths, and sets sail.
pub const STACKED: &str = "## ## ## ## ## #";

pub fn name(text: &str) -> Name {
    text.parse().unwrap()
}

pub fn shot(target: &str, x: u8, y: u8) -> Move {
    let target = name(target);
    Move::Shoot { x, y, target }
}

/// A ship at the start of each of the first five rows.
pub fn stacked() -> Vec<Ship> {
    let place = |(length, y)| Placement::straight(Cell::new(0, y), length, Direction::Across);
    let places = FLEET.into_iter().zip(0..).map(place);
    places.map(|at| Ship::new(at, None).unwrap()).collect()
}

pub struct Table {
    pub rig: Rig,
    pub room: Room,
    pub offers: MoveList,
    pub wins: Vec<Rank>,
    /// While false, requests stay unanswered.
    pub online: bool,
}

impl Table {
    /// Armada is open and asks for a name. The others are in the room, with stacked fleets.
    pub fn new(others: &[&str]) -> Self {
        let mut room = Room::new(1);
        for &other in others {
            room.join(name(other), 0).unwrap();
            room.place(name(other), stacked()).unwrap();
        }
        let mut rig = Rig::new();
        rig.open("Armada");
        Self {
            rig,
            room,
            offers: MoveList::standard(),
            wins: Vec::new(),
            online: true,
        }
    }

    /// jan is about to place the first ship.
    pub fn placing(others: &[&str]) -> Self {
        let mut table = Self::new(others);
        table.keys(JAN);
        table.keys("# # *").expect("Ship 1 of 5");
        table
    }

    /// jan has a stacked fleet, and is at the first turn's menu.
    pub fn playing(others: &[&str]) -> Self {
        let mut table = Self::placing(others);
        table.keys(STACKED);
        table.keys("# *").expect("Send turn");
        table
    }

    pub fn keys(&mut self, keys: &str) -> &mut Rig {
        for key in keys.split("") {
            self.rig.keys(key);
            self.serve();
        }
        &mut self.rig
    }

    /// Waits long enough for a poll.
    pub fn poll(&mut self) -> &mut Rig {
        self.rig.wait(5000);
        self.serve();
        &mut self.rig
    }

    pub fn submit(&mut self, player: &str, moves: &[Move]) -> &mut Self {
        let round = self.room.round;
        self.room.submit(name(player), round, moves, 0).unwrap();
        self
    }

    pub fn jan(&self) -> &battleship_rules::armada::Player {
        self.room.player(name("jan")).unwrap()
    }

    fn serve(&mut self) {
        while let Some(request) = self.rig.request.clone().filter(|_| self.online) {
            match self.handle(&request) {
                Ok(body) => self.rig.reply(200, &body),
                Err(problem) => self.rig.reply(400, &problem),
            };
        }
    }

    pub fn handle(&mut self, request: &Request) -> Result<Value, Problem> {
        let jan = name("jan");
        match request.path.as_str() {
            wire::JOIN => return self.join(body::<wire::Join>(request).user),
            _ if request.token.as_deref() != Some(TOKEN) || self.room.player(jan).is_none() => {
                return Err(Problem::new(Code::Unauthorized, "Who are you?"));
            }
            wire::MOVES => return Ok(json!(self.offers)),
            wire::VIEW => return Ok(json!(self.room.view(self.jan()))),
            wire::LEADERBOARD => {
                let (scores, wins) = (self.room.scores(), self.wins.clone());
                return Ok(json!(Leaderboard { scores, wins }));
            }
            wire::LOGOUT => {
                self.room.resign(jan, 0);
                return Ok(json!({}));
            }
            wire::FLEET => {
                let plans = body::<wire::Fleet>(request).ships;
                let ships: Result<_, _> = plans.iter().map(Ship::try_from).collect();
                self.room.place(jan, ships?)?;
            }
            wire::TURN => {
                let turn: wire::Turn = body(request);
                self.room.submit(jan, turn.round, &turn.moves, 0)?;
            }
            path => assert_eq!(path, wire::STATUS),
        }
        Ok(json!(self.room.standing(self.jan())))
    }

    fn join(&mut self, user: Name) -> Result<Value, Problem> {
        if user != name("jan") {
            return Err(Problem::new(Code::Taken, "Somebody else has that name."));
        }
        if self.room.closed {
            self.room = Room::new(self.room.id + 1);
        }
        if self.room.player(user).is_none() {
            self.room.join(user, 0)?;
        }
        let (token, room) = (TOKEN.into(), self.room.id);
        Ok(json!(Session { user, token, room }))
    }
}

fn body<T: DeserializeOwned>(request: &Request) -> T {
    serde_json::from_slice(&request.body).unwrap()
}
