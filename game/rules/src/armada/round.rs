//! Resolving a round (A7). Each phase treats all players at once, so that neither the order of
//! the seats nor the order in which turns arrived can matter.

use alloc::vec::Vec;

use super::{BOUNTY, INCOME, Kind, Move, Outcome, Room, Ship, Shot, Spy, movement, ship};
use crate::{Cell, Name};

/// A shot or a spy on its way, and what lies where it is going.
struct Aimed {
    from: Name,
    target: Name,
    at: Cell,
    /// The ship's number and its segment.
    finds: Option<(usize, usize)>,
    whole: bool,
}

impl Room {
    pub(super) fn resolve(&mut self) {
        self.refund_moves_at_leavers();
        self.heal_and_sail();
        self.shoot();
        self.land_spies();
        self.retire_the_sunk();
        self.close_if_decided();
        if !self.closed {
            self.open_next_round();
        }
    }

    /// Every move of this round, with the player who made it.
    fn moves(&self) -> impl Iterator<Item = (Name, Move)> {
        self.playing().flat_map(|player| {
            let moves = player
                .turn_in(self.round)
                .into_iter()
                .flat_map(|turn| &turn.moves);
            moves.map(|&next| (player.name, next))
        })
    }

    fn fleet(&self, name: Name) -> Option<&[Ship]> {
        self.playing()
            .find(|player| player.name == name)
            .map(|player| &player.ships[..])
    }

    fn aimed(&self, kind: Kind) -> Vec<Aimed> {
        let moves = self.moves().filter(|(_, next)| next.kind() == kind);
        moves
            .filter_map(|(from, next)| {
                let (target, at) = next.aim()?;
                let ships = self.fleet(target)?;
                let finds = ship::find(ships, at);
                let whole = finds.is_some_and(|(ship, segment)| !ships[ship].is_damaged(segment));
                Some(Aimed {
                    from,
                    target,
                    at,
                    finds,
                    whole,
                })
            })
            .collect()
    }

    fn refund_moves_at_leavers(&mut self) {
        let wasted = |next: &Move| {
            next.aim()
                .is_some_and(|(target, _)| self.fleet(target).is_none())
        };
        let refunds: Vec<_> = self.moves().filter(|(_, next)| wasted(next)).collect();
        for (name, next) in refunds {
            if let Ok(player) = self.playing_mut(name) {
                player.money += next.cost();
            }
        }
    }

    fn heal_and_sail(&mut self) {
        for player in self.players.iter_mut().filter(|player| player.is_playing()) {
            let Some(turn) = &player.turn else { continue };
            for next in &turn.moves {
                if let Move::Heal { ship, points } = *next {
                    player.ships[usize::from(ship)].heal(points);
                }
            }
            movement::sail(&mut player.ships, &turn.moves);
        }
    }

    /// Every shot is judged before any lands, so all shots at a whole segment are paid (A9).
    fn shoot(&mut self) {
        for Aimed {
            from,
            target,
            at,
            finds,
            whole,
        } in self.aimed(Kind::Shoot)
        {
            let (round, hit) = (self.round, finds.is_some());
            self.record(Shot {
                round,
                shooter: from,
                target,
                at,
                hit,
                paid: whole,
            });
            if let Some((ship, segment)) = finds {
                self.damage(target, ship, segment);
            }
            if whole && let Ok(shooter) = self.playing_mut(from) {
                shooter.money += BOUNTY;
                shooter.score += 1;
            }
        }
    }

    fn damage(&mut self, target: Name, ship: usize, segment: usize) {
        if let Ok(player) = self.playing_mut(target) {
            player.ships[ship].damage |= 1 << segment;
        }
        let struck = (target, ship as u8, segment as u8);
        self.spies
            .retain(|spy| (spy.target, spy.ship, spy.segment) != struck);
    }

    fn land_spies(&mut self) {
        for Aimed {
            from,
            target,
            finds,
            whole,
            ..
        } in self.aimed(Kind::Spy)
        {
            if whole && let Some((ship, segment)) = finds {
                self.spies.push(Spy {
                    owner: from,
                    target,
                    ship: ship as u8,
                    segment: segment as u8,
                });
            }
        }
        self.spies.sort();
        self.spies.dedup();
    }

    fn retire_the_sunk(&mut self) {
        let sunk = |ships: &[Ship]| ships.iter().all(Ship::is_destroyed);
        let all_sunk = self.playing().all(|player| sunk(&player.ships));
        let outcome = if all_sunk {
            Outcome::Draw
        } else {
            Outcome::Lost
        };
        for player in self.players.iter_mut().filter(|player| sunk(&player.ships)) {
            player.outcome.get_or_insert(outcome);
        }
    }

    fn open_next_round(&mut self) {
        self.round += 1;
        for player in self.players.iter_mut().filter(|player| player.is_playing()) {
            player.money += INCOME;
            player.deadline = None;
        }
    }
}
