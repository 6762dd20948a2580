//! Short ways to set up a game.

use battleship_rules::armada::wire::{Status, View};
use battleship_rules::armada::{Move, Path, Refusal, Room, Ship};
use battleship_rules::{Cell, Direction, Name, Placement};

pub const JAN: usize = 0;
pub const ADA: usize = 1;
pub const BO: usize = 2;

pub fn name(seat: usize) -> Name {
    ["jan", "ada", "bo", "cy", "di"][seat].parse().unwrap()
}

pub fn across(x: u8, y: u8, length: u8) -> Placement {
    Placement::straight(Cell::new(x, y), length, Direction::Across)
}

pub fn down(x: u8, y: u8, length: u8) -> Placement {
    Placement::straight(Cell::new(x, y), length, Direction::Down)
}

pub fn moored(place: Placement) -> Ship {
    Ship::new(place, None).unwrap()
}

/// A ship on the path between its own top-left cell and `corner`.
pub fn patrolling(place: Placement, corner: (u8, u8)) -> Ship {
    Ship::new(place, Path::between(place.origin, corner.into())).unwrap()
}

/// Ship `n` lies across row `n` from column 0, with no path.
pub fn fleet() -> Vec<Ship> {
    (0..)
        .zip([5, 4, 3, 3, 2])
        .map(|(y, length)| moored(across(0, y, length)))
        .collect()
}

pub fn shoot(target: usize, x: u8, y: u8) -> Move {
    Move::Shoot {
        x,
        y,
        target: name(target),
    }
}

pub fn spy(target: usize, x: u8, y: u8) -> Move {
    Move::Spy {
        x,
        y,
        target: name(target),
    }
}

/// A shot at every cell of [`fleet`].
pub fn broadside(target: usize) -> Vec<Move> {
    let cells = fleet()
        .into_iter()
        .flat_map(|ship| ship.placement().cells());
    cells.map(|cell| shoot(target, cell.x, cell.y)).collect()
}

/// A room in which every player has placed [`fleet`], at time 0.
pub fn room(players: usize) -> Room {
    let mut room = Room::new(1);
    for seat in 0..players {
        room.join(name(seat), 0).unwrap();
        room.place(name(seat), fleet()).unwrap();
    }
    room
}

/// The same, with money to spare.
pub fn rich_room(players: usize) -> Room {
    let mut room = room(players);
    room.players
        .iter_mut()
        .for_each(|player| player.money = 100);
    room
}

pub trait Play {
    fn send(&mut self, seat: usize, moves: &[Move]) -> Result<(), Refusal>;
    /// Plays a round with these turns, by seat. Everyone else sends an empty one.
    fn play(&mut self, turns: &[&[Move]]);
    fn seen_by(&self, seat: usize) -> View;
    fn statuses(&self) -> Vec<Status>;
}

impl Play for Room {
    fn send(&mut self, seat: usize, moves: &[Move]) -> Result<(), Refusal> {
        self.submit(name(seat), self.round, moves, 0)
    }

    #[track_caller]
    fn play(&mut self, turns: &[&[Move]]) {
        for seat in 0..self.players.len() {
            if self.players[seat].is_playing() {
                self.send(seat, turns.get(seat).copied().unwrap_or_default())
                    .unwrap();
            }
        }
    }

    fn seen_by(&self, seat: usize) -> View {
        self.view(&self.players[seat])
    }

    fn statuses(&self) -> Vec<Status> {
        self.players
            .iter()
            .map(|player| self.status(player))
            .collect()
    }
}
