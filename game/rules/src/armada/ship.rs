//! One ship, and what makes five of them a fleet (A3, A4).

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{BOARD, FLEET, Path, Refusal};
use crate::fleet::{self, Spacing};
use crate::{Cell, Direction, Placement, Rng, Size};

/// A ship as its owner knows it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ship {
    /// Where the first segment is now.
    pub at: Cell,
    pub length: u8,
    pub direction: Direction,
    pub path: Option<Path>,
    /// Where `at` comes in [`Path::lap`]. It tells the way out from the way back.
    pub progress: u8,
    /// Bit `n` is set if segment `n` is damaged.
    pub damage: u8,
}

impl Ship {
    /// A whole ship, if it fits the board where it lies and everywhere on its path.
    pub fn new(place: Placement, path: Option<Path>) -> Result<Self, Refusal> {
        let (length, direction) = (place.length(), place.direction());
        if place.size != Size::line(length, direction) {
            return Err(Refusal::NotStraight);
        }
        fleet::check(place, &[], BOARD, Spacing::MayTouch).map_err(Refusal::Misfit)?;
        let progress = path.map_or(Ok(0), |path| Self::start_on(path, place))?;
        Ok(Self {
            at: place.origin,
            length,
            direction,
            path,
            progress,
            damage: 0,
        })
    }

    fn start_on(path: Path, place: Placement) -> Result<u8, Refusal> {
        if !path.lap().all(|cell| place.at(cell).fits(BOARD)) {
            return Err(Refusal::PathOffBoard);
        }
        let start = path.lap().position(|cell| cell == place.origin);
        start.map(|index| index as u8).ok_or(Refusal::NotOnPath)
    }

    pub fn placement(&self) -> Placement {
        Placement::straight(self.at, self.length, self.direction)
    }

    pub fn is_damaged(&self, segment: usize) -> bool {
        segment < u8::BITS as usize && self.damage >> segment & 1 == 1
    }

    /// The number of whole segments.
    pub fn health(&self) -> u8 {
        (0..self.length)
            .filter(|&segment| !self.is_damaged(segment.into()))
            .count() as u8
    }

    /// A destroyed ship has left the board, but keeps its number in the fleet.
    pub fn is_destroyed(&self) -> bool {
        self.health() == 0
    }

    /// The ship one step further along its path.
    pub(super) fn stepped(self) -> Self {
        let Some(path) = self.path else { return self };
        let next = path
            .lap()
            .zip(0..)
            .cycle()
            .nth(usize::from(self.progress) + 1);
        next.map_or(self, |(at, progress)| Self {
            at,
            progress,
            ..self
        })
    }

    /// Repairs damaged segments, first segment first.
    pub(super) fn heal(&mut self, points: u8) {
        for _ in 0..points {
            self.damage &= self.damage.wrapping_sub(1);
        }
    }
}

/// Checks that the ships have the fleet's lengths, in any order, and do not overlap.
pub fn check_fleet(ships: &[Ship]) -> Result<(), Refusal> {
    let mut lengths: Vec<u8> = ships.iter().map(|ship| ship.length).collect();
    lengths.sort_by(|a, b| b.cmp(a));
    if lengths != FLEET {
        return Err(Refusal::WrongFleet);
    }
    let places: Vec<Placement> = ships.iter().map(Ship::placement).collect();
    (0..places.len())
        .try_for_each(|i| fleet::check(places[i], &places[..i], BOARD, Spacing::MayTouch))
        .map_err(Refusal::Misfit)
}

/// A legal fleet with no paths.
pub fn random_fleet(rng: &mut Rng) -> Vec<Ship> {
    let shapes = FLEET.map(|length| Size::line(length, Direction::Across));
    let places = fleet::random(rng, BOARD, &shapes, Spacing::MayTouch);
    places
        .into_iter()
        .filter_map(|place| Ship::new(place, None).ok())
        .collect()
}

/// The number of the ship afloat on a cell, and the segment that lies there.
pub(super) fn find(ships: &[Ship], cell: Cell) -> Option<(usize, usize)> {
    let mut afloat = ships
        .iter()
        .enumerate()
        .filter(|(_, ship)| !ship.is_destroyed());
    afloat.find_map(|(number, ship)| Some((number, ship.placement().segment(cell)?)))
}
