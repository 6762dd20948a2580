//! What one player may know of a duel (D3, D4).

use super::wire::{LastShot, Phase, Square, State};
use super::{BOARD, Duel, Seat};
use crate::{Cell, CellSet, Chart, Placement};

impl Duel {
    pub fn state(&self, seat: Seat) -> State {
        State {
            game: self.game,
            turn: self.turn(),
            phase: self.phase(seat),
            target: self.target_board(seat),
            sunk: self.sunk_by(seat).collect(),
            own: self.shots_marked(seat.other()),
            ships: self.fleets[seat as usize].clone(),
            last: self.shots.last().map(|&at| {
                let shooter = self.shooter(self.shots.len() as u32);
                let sunk = self.sunk_by(shooter).any(|ship| ship.contains(at));
                LastShot {
                    at,
                    yours: shooter == seat,
                    hit: self.hits(shooter, at),
                    sunk,
                }
            }),
        }
    }

    /// The other player's ships that `seat` has sunk.
    pub(super) fn sunk_by(&self, seat: Seat) -> impl Iterator<Item = Placement> {
        let shots: CellSet = self.shots_by(seat).collect();
        let fleet = self.fleets[seat.other() as usize].iter().copied();
        fleet.filter(move |ship| ship.cells().all(|cell| shots.contains(cell)))
    }

    fn phase(&self, seat: Seat) -> Phase {
        match self.winner() {
            Some(winner) if winner == seat => Phase::Won,
            Some(_) => Phase::Lost,
            None if !self.paired => Phase::Waiting,
            None if self.shooter(self.turn()) == seat => Phase::YourTurn,
            None => Phase::TheirTurn,
        }
    }

    fn shots_by(&self, seat: Seat) -> impl Iterator<Item = Cell> {
        let shots = self.shots.iter().zip(1..);
        shots
            .filter(move |&(_, turn)| self.shooter(turn) == seat)
            .map(|(&cell, _)| cell)
    }

    fn hits(&self, shooter: Seat, cell: Cell) -> bool {
        self.fleets[shooter.other() as usize]
            .iter()
            .any(|ship| ship.contains(cell))
    }

    fn shots_marked(&self, shooter: Seat) -> Chart<Square, 8> {
        let mut chart = Chart::default();
        for cell in self.shots_by(shooter) {
            chart.set(
                cell,
                if self.hits(shooter, cell) {
                    Square::Hit
                } else {
                    Square::Water
                },
            );
        }
        chart
    }

    /// No two ships share an edge, so the cells beside a sunk one are known to be water.
    fn target_board(&self, seat: Seat) -> Chart<Square, 8> {
        let mut chart = self.shots_marked(seat);
        for ship in self.sunk_by(seat) {
            let around = ship.cells().flat_map(|cell| cell.neighbours(BOARD));
            around
                .filter(|&cell| !ship.contains(cell))
                .for_each(|cell| chart.set(cell, Square::Water));
        }
        chart
    }
}
