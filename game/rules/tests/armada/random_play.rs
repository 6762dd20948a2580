//! Seeded random games, with crowded paths, every kind of move, passes and resignations.

use battleship_rules::armada::{BOARD, Move, Path, Player, Room, Ship, check_moves, random_fleet};
use battleship_rules::{Name, Rng};

use crate::support::name;

pub const GAMES: u64 = 2000;

/// A round that is about to be played.
pub struct Round {
    pub before: Room,
    /// Whoever is playing and has no turn here runs out of time.
    pub turns: Vec<(Name, Vec<Move>)>,
}

impl Round {
    pub fn moves_of(&self, name: Name) -> &[Move] {
        let turn = self.turns.iter().find(|turn| turn.0 == name);
        turn.map_or(&[], |turn| &turn.1)
    }

    pub fn play(&self) -> Room {
        self.play_in_order(self.turns.iter())
    }

    pub fn play_in_order<'a>(&self, turns: impl Iterator<Item = &'a (Name, Vec<Move>)>) -> Room {
        let mut room = self.before.clone();
        for (name, moves) in turns {
            room.submit(*name, self.before.round, moves, 0).unwrap();
        }
        if room.round == self.before.round {
            room.time_out(&Rng::new(0));
        }
        room
    }
}

/// Plays `games` games to their ends, showing `check` each round and its result.
pub fn each_round(games: u64, mut check: impl FnMut(&Round, &Room, &mut Rng)) {
    for seed in 0..games {
        let mut rng = Rng::new(seed);
        let mut room = Room::new(seed as u32);
        for seat in 0..2 + rng.below(3) {
            room.join(name(seat), 0).unwrap();
            room.place(name(seat), sailing_fleet(&mut rng)).unwrap();
        }
        while !room.closed {
            let round = plan(room, &mut rng);
            room = round.play();
            check(&round, &room, &mut rng);
            if rng.below(100) == 0 {
                room.resign(name(rng.below(room.players.len())), 0);
            }
        }
    }
}

pub fn sailing_fleet(rng: &mut Rng) -> Vec<Ship> {
    let mut ships = random_fleet(rng);
    for ship in &mut ships {
        let path = Path::between(ship.at, rng.choose(BOARD.cells()).unwrap());
        *ship = Ship::new(ship.placement(), path).unwrap_or(*ship);
    }
    let first = rng.below(ships.len());
    ships.rotate_left(first);
    ships
}

fn plan(room: Room, rng: &mut Rng) -> Round {
    let mut turns = Vec::new();
    for player in room.players.iter().filter(|player| player.is_playing()) {
        if rng.below(10) > 0 {
            turns.push((player.name, turn(&room, player, rng)));
        }
    }
    Round {
        before: room,
        turns,
    }
}

/// Those of a dozen random moves that are legal and affordable.
fn turn(room: &Room, player: &Player, rng: &mut Rng) -> Vec<Move> {
    let others = room
        .players
        .iter()
        .filter(|other| other.is_playing() && other.name != player.name);
    let opponents: Vec<Name> = others.clone().map(|other| other.name).collect();
    let mut moves = Vec::new();
    for _ in 0..12 {
        moves.push(any_move(rng.choose(others.clone()).unwrap(), rng));
        let cost: u32 = moves.iter().map(Move::cost).sum();
        if cost > player.money || check_moves(&moves, &player.ships, &opponents).is_err() {
            moves.pop();
        }
    }
    moves
}

/// The aim cheats, so that games are short and full of hits.
pub fn any_move(other: &Player, rng: &mut Rng) -> Move {
    let afloat = other.ships.iter().filter(|ship| !ship.is_destroyed());
    let place = rng.choose(afloat).unwrap_or(&other.ships[0]).placement();
    let (x, y) = rng.choose(place.cells()).unwrap().into();
    let (target, ship) = (other.name, rng.below(5) as u8);
    match rng.below(16) {
        0 => Move::Spy { x, y, target },
        1 => Move::Move { ship },
        2 => Move::Halt { ship },
        3 => Move::Heal {
            ship,
            points: 1 + rng.below(2) as u8,
        },
        _ => Move::Shoot { x, y, target },
    }
}
