//! What one player may know of a room (A11, A13). Every reply about a room is built here.

use alloc::vec::Vec;
use core::cmp::Reverse;

use super::wire::{Mark, Opponent, Peer, Rank, Report, Sight, Standing, Status, View};
use super::{BOARD, BOUNTY, Outcome, Player, Room, Shot, ship};
use crate::{Cell, Chart, Name};

impl Room {
    pub fn status(&self, player: &Player) -> Status {
        let alone = self.playing().count() < 2;
        match player.outcome {
            Some(Outcome::Lost) => Status::Lost,
            Some(Outcome::Won) => Status::Won,
            Some(Outcome::Draw) => Status::Draw,
            None if player.ships.is_empty() => Status::Move,
            None if alone || player.turn_in(self.round).is_some() => Status::Wait,
            None => Status::Move,
        }
    }

    pub fn standing(&self, player: &Player) -> Standing {
        let peer = |other: &Player| Peer {
            name: other.name,
            ready: other.turn_in(self.round).is_some(),
        };
        Standing {
            status: self.status(player),
            room: self.id,
            round: self.round,
            placed: !player.ships.is_empty(),
            players: self.playing().map(peer).collect(),
        }
    }

    pub fn view(&self, player: &Player) -> View {
        View {
            standing: self.standing(player),
            money: player.money,
            score: player.score,
            passes: player.passes,
            ships: player.ships.clone(),
            shots: self.marks(|shot| shot.target == player.name),
            opponents: self
                .opponents(player.name)
                .map(|other| self.opponent(player.name, other))
                .collect(),
            last_round: self.report(player.name),
        }
    }

    /// Everyone who has played here, best first (A15).
    pub fn scores(&self) -> Vec<Rank> {
        let rank = |player: &Player| Rank {
            name: player.name,
            points: player.score,
        };
        let mut ranks: Vec<Rank> = self.players.iter().map(rank).collect();
        ranks.sort_by_key(|rank| (Reverse(rank.points), rank.name));
        ranks
    }

    /// Ships move, so a cell shows the latest shot at it.
    fn marks(&self, visible: impl Fn(&Shot) -> bool) -> Chart<Mark, 10> {
        let mut chart = Chart::default();
        for shot in self.shots.iter().filter(|shot| visible(shot)) {
            chart.set(shot.at, if shot.hit { Mark::Hit } else { Mark::Miss });
        }
        chart
    }

    fn opponent(&self, viewer: Name, other: &Player) -> Opponent {
        let spies: Vec<Cell> = (self.spies.iter())
            .filter(|spy| spy.owner == viewer && spy.target == other.name)
            .filter_map(|spy| {
                other
                    .ships
                    .get(usize::from(spy.ship))?
                    .placement()
                    .cells()
                    .nth(spy.segment.into())
            })
            .collect();
        let mut seen = Chart::default();
        for cell in BOARD.cells() {
            if spies
                .iter()
                .any(|spy| spy.x.abs_diff(cell.x) <= 1 && spy.y.abs_diff(cell.y) <= 1)
            {
                seen.set(
                    cell,
                    if spies.contains(&cell) {
                        Sight::Spy
                    } else {
                        sight(other, cell)
                    },
                );
            }
        }
        let shots = self.marks(|shot| shot.shooter == viewer && shot.target == other.name);
        Opponent {
            name: other.name,
            shots,
            seen,
        }
    }

    fn report(&self, name: Name) -> Report {
        let round = if self.closed {
            self.round
        } else {
            self.round - 1
        };
        let mut report = Report::default();
        for shot in self.shots.iter().filter(|shot| shot.round == round) {
            if shot.shooter == name {
                report.hits += u32::from(shot.hit);
                report.misses += u32::from(!shot.hit);
                report.earned += u32::from(shot.paid) * BOUNTY;
            } else if shot.target == name {
                report.struck += u32::from(shot.hit);
            }
        }
        report
    }
}

fn sight(owner: &Player, cell: Cell) -> Sight {
    match ship::find(&owner.ships, cell) {
        None => Sight::Water,
        Some((ship, segment)) if owner.ships[ship].is_damaged(segment) => Sight::Damaged,
        Some(_) => Sight::Ship,
    }
}
