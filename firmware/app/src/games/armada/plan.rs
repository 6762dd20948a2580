//! The moves of the turn being composed: what they cost, and what may join them.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use battleship_rules::armada::wire::{MoveList, Offer, View};
use battleship_rules::armada::{Kind, Move, Refusal};

use super::names::ship_name;

/// The player's room, and the server's prices.
#[derive(Clone, Copy)]
pub(super) struct Market<'a> {
    pub view: &'a View,
    prices: &'a MoveList,
}

impl<'a> Market<'a> {
    pub fn new(view: &'a View, prices: &'a MoveList) -> Self {
        Self { view, prices }
    }

    pub fn offers(self) -> &'a [Offer] {
        &self.prices.moves
    }

    /// What the server calls this kind of move.
    pub fn name(self, kind: Kind) -> &'a str {
        let offer = self.offers().iter().find(|offer| offer.kind == kind);
        offer.map_or(kind.name(), |offer| &offer.name)
    }

    pub fn cost(self, moves: &[Move]) -> u32 {
        self.prices.cost(moves)
    }

    /// The money that these moves leave.
    pub fn left(self, moves: &[Move]) -> u32 {
        self.view.money.saturating_sub(self.cost(moves))
    }

    /// Checks that something of this price can be bought on top of `moves`.
    pub fn afford(self, cost: u32, moves: &[Move]) -> Result<(), Refusal> {
        let money = self.left(moves);
        if cost > money {
            return Err(Refusal::TooExpensive { cost, money });
        }
        Ok(())
    }

    /// Adds a move, if the server would take the turn with it. Heals of one ship become one move.
    pub fn add(self, next: Move, moves: &mut Vec<Move>) -> Result<(), Refusal> {
        let mut longer = moves.clone();
        let earlier_heal = longer.iter_mut().find_map(|old| match (old, next) {
            (Move::Heal { ship, points }, Move::Heal { ship: same, .. }) if *ship == same => {
                Some(points)
            }
            _ => None,
        });
        match earlier_heal {
            Some(points) => *points = points.saturating_add(1),
            None => longer.push(next),
        }
        self.view.check(&longer)?;
        self.afford(self.cost(&[next]), moves)?;
        *moves = longer;
        Ok(())
    }

    pub fn describe(self, next: Move) -> String {
        let name = self.name(next.kind());
        match next {
            Move::Shoot { x, y, target } | Move::Spy { x, y, target } => {
                format!("{name} {target} {x},{y}")
            }
            Move::Move { ship } | Move::Halt { ship } => {
                format!("{name} {}", ship_name(ship.into()))
            }
            Move::Heal { ship, points } => format!("{name} {} +{points}", ship_name(ship.into())),
        }
    }
}
