//! Laying ships on a board, by hand or by chance.

use alloc::vec::Vec;
use core::fmt;

use crate::{Placement, Rng, Size};

/// How close two ships may lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Spacing {
    /// Anywhere but on each other.
    MayTouch,
    /// Sharing no edge; corners may meet.
    Apart,
}

/// Why a ship cannot lie where it was put.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Misfit {
    OffBoard,
    Overlap,
    Touching,
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OffBoard => "The ship sticks out of the board.",
            Self::Overlap => "The ship overlaps another.",
            Self::Touching => "The ship touches another.",
        })
    }
}

/// Checks that `ship` can join the ships that are `placed` already.
pub fn check(
    ship: Placement,
    placed: &[Placement],
    board: Size,
    spacing: Spacing,
) -> Result<(), Misfit> {
    if !ship.fits(board) {
        Err(Misfit::OffBoard)
    } else if placed.iter().any(|&other| ship.overlaps(other)) {
        Err(Misfit::Overlap)
    } else if spacing == Spacing::Apart && placed.iter().any(|&other| ship.touches(other)) {
        Err(Misfit::Touching)
    } else {
        Ok(())
    }
}

/// Every place on the board for a ship of this shape, turned either way.
pub fn placements(shape: Size, board: Size) -> impl Iterator<Item = Placement> + Clone {
    let turned = (shape.turned() != shape).then_some(shape.turned());
    [Some(shape), turned]
        .into_iter()
        .flatten()
        .flat_map(move |size| {
            board
                .cells()
                .map(move |origin| Placement::new(origin, size))
        })
        .filter(move |ship| ship.fits(board))
}

/// Lays out ships of the given shapes at random, in their order.
///
/// # Panics
///
/// If the fleet is too large for the board, which is a mistake in a game's constants.
pub fn random(rng: &mut Rng, board: Size, shapes: &[Size], spacing: Spacing) -> Vec<Placement> {
    const ATTEMPTS: usize = 1000;
    (0..ATTEMPTS)
        .find_map(|_| attempt(rng, board, shapes, spacing))
        .expect("the fleet fits the board")
}

/// Fails when the earlier ships leave no room for a later one.
fn attempt(
    rng: &mut Rng,
    board: Size,
    shapes: &[Size],
    spacing: Spacing,
) -> Option<Vec<Placement>> {
    let mut placed = Vec::with_capacity(shapes.len());
    for &shape in shapes {
        let free = |&ship: &Placement| check(ship, &placed, board, spacing).is_ok();
        let ship = rng.choose(placements(shape, board).filter(free))?;
        placed.push(ship);
    }
    Some(placed)
}
