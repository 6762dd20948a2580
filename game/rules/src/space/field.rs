//! One side's cube of space: its ships, their guns, and the other side's shots.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{Class, LAYER, LAYERS, Point, Side, Volume};
use crate::fleet::{self, Misfit, Spacing};
use crate::{Cell, Placement, Rng};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ship {
    pub class: Class,
    pub layer: u8,
    pub place: Placement,
    /// How many more of its side's turns the ship sits out.
    pub cooling: u8,
}

impl Ship {
    pub fn volume(&self) -> Volume {
        Volume::block(self.place, [self.layer])
    }
}

/// Why a move was not made. A refused move costs nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Refusal {
    OutsideField,
    /// The ship is cooling down or destroyed, has fired this turn, or does not exist.
    NotReady,
    /// Only a side with no ready ship may pass.
    MustFire,
    OutOfTurn,
    GameOver,
}

/// A fleet while it is being placed, one ship after another in the order of [`Side::fleet`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Setup {
    side: Side,
    ships: Vec<Ship>,
}

impl Setup {
    pub const fn new(side: Side) -> Self {
        Self {
            side,
            ships: Vec::new(),
        }
    }

    pub fn side(&self) -> Side {
        self.side
    }

    pub fn ships(&self) -> &[Ship] {
        &self.ships
    }

    /// The ship to place now; `None` once the fleet is complete.
    pub fn next_class(&self) -> Option<Class> {
        self.side.fleet().get(self.ships.len()).copied()
    }

    /// Whether a ship could lie there.
    pub fn check(&self, layer: u8, place: Placement) -> Result<(), Misfit> {
        if layer >= LAYERS {
            return Err(Misfit::OffBoard);
        }
        let neighbours = self.ships.iter().filter(|ship| ship.layer == layer);
        let neighbours: Vec<Placement> = neighbours.map(|ship| ship.place).collect();
        fleet::check(place, &neighbours, LAYER, Spacing::MayTouch)
    }

    /// Places the next ship, if there is one, with its top-left cell at `origin`.
    pub fn place(&mut self, origin: Point, turned: bool) -> Result<(), Misfit> {
        if let Some(class) = self.next_class() {
            let place = Placement::new(origin.cell, class.size());
            let place = if turned { place.turned() } else { place };
            self.check(origin.layer, place)?;
            self.ships.push(Ship {
                class,
                layer: origin.layer,
                place,
                cooling: 0,
            });
        }
        Ok(())
    }

    /// Takes back the ship that was placed last.
    pub fn take_back(&mut self) -> Option<Ship> {
        self.ships.pop()
    }

    /// Places the remaining ships at random.
    pub fn fill(&mut self, rng: &mut Rng) {
        // A fleet takes under a tenth of the field, so most draws fit and there is always room.
        let mut draw = |bound: u8| rng.below(bound.into()) as u8;
        while self.next_class().is_some() {
            let cell = Cell::new(draw(LAYER.width), draw(LAYER.height));
            let _refused = self.place(Point::on(draw(LAYERS), cell), draw(2) == 1);
        }
    }

    /// The finished fleet, with any ships that are still lacking placed at random.
    pub(super) fn launch(mut self, rng: &mut Rng) -> Field {
        self.fill(rng);
        Field {
            side: self.side,
            ships: self.ships,
            struck: Volume::default(),
        }
    }
}

/// What a shot did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    pub gunner: Class,
    pub target: Point,
    /// The cells of ships, or of the station, that were hit for the first time.
    pub hits: u8,
    pub destroyed: Vec<Class>,
}

/// What a shooter knows. It says nothing of where a ship lies beyond the cells already hit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chart {
    /// Every point that a blast has reached.
    pub struck: Volume,
    /// The hits on ships that survive.
    pub wounds: Volume,
    pub wrecks: Vec<Ship>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    side: Side,
    ships: Vec<Ship>,
    struck: Volume,
}

impl Field {
    pub fn side(&self) -> Side {
        self.side
    }

    /// Every ship, destroyed or not, in the order of [`Side::fleet`].
    pub fn ships(&self) -> &[Ship] {
        &self.ships
    }

    pub fn is_destroyed(&self, ship: &Ship) -> bool {
        ship.volume().without(self.struck).is_empty()
    }

    pub fn survivors(&self) -> impl Iterator<Item = &Ship> + Clone {
        self.ships.iter().filter(|ship| !self.is_destroyed(ship))
    }

    /// The places in [`Self::ships`] of the ships that may fire, the heaviest guns first.
    pub fn ready(&self) -> impl Iterator<Item = usize> + Clone {
        let ships = self.ships.iter().enumerate();
        ships
            .filter(|(_, ship)| ship.cooling == 0 && !self.is_destroyed(ship))
            .map(|(index, _)| index)
    }

    /// What the side that shoots at this field has learnt.
    pub fn chart(&self) -> Chart {
        let hulls = self.survivors().map(Ship::volume);
        let wrecks = self.ships.iter().filter(|ship| self.is_destroyed(ship));
        Chart {
            struck: self.struck,
            wounds: (hulls.fold(Volume::default(), Volume::union)).intersection(self.struck),
            wrecks: wrecks.copied().collect(),
        }
    }

    /// Fires a ship's gun, which then starts to cool, and tells the ship's class.
    pub(super) fn discharge(&mut self, index: usize, target: Point) -> Result<Class, Refusal> {
        if !target.in_field() {
            return Err(Refusal::OutsideField);
        }
        if !self.ready().any(|ready| ready == index) {
            return Err(Refusal::NotReady);
        }
        let ship = &mut self.ships[index];
        // The turn under way counts too: `end_turn` takes it off again.
        ship.cooling = ship.class.cool_down() + 1;
        Ok(ship.class)
    }

    pub(super) fn end_turn(&mut self) {
        for ship in &mut self.ships {
            ship.cooling = ship.cooling.saturating_sub(1);
        }
    }

    /// Takes a shot from the other side.
    pub(super) fn absorb(&mut self, gunner: Class, target: Point) -> Report {
        let fresh = gunner.blast().at(target).without(self.struck);
        self.struck = self.struck.union(fresh);
        let hits_on = |ship: &Ship| ship.volume().intersection(fresh).len() as u8;
        let finished = |ship: &&Ship| hits_on(ship) > 0 && self.is_destroyed(ship);
        Report {
            gunner,
            target,
            hits: self.ships.iter().map(hits_on).sum(),
            destroyed: (self.ships.iter().filter(finished).map(|ship| ship.class)).collect(),
        }
    }

    /// Destroys a ship outright.
    pub(super) fn destroy(&mut self, ship: &Ship) {
        self.struck = self.struck.union(ship.volume());
    }
}
