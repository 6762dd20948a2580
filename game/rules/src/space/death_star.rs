//! Death Star mode: the whole Rebel fleet hunts one hidden station, which picks off a ship a turn.

use alloc::vec::Vec;

use serde::{Deserialize, Serialize};

use super::{
    Blast, Chart, Class, Field, LAYERS, Point, Refusal, Report, Setup, Ship, Side, Volume,
};
use crate::Rng;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    StationDestroyed,
    LastXWingLost,
}

/// What a Rebel shot did, and what the station did in return.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Strike {
    pub report: Report,
    /// The ship that the station destroyed, if this shot ended the turn.
    pub lost: Option<Ship>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DeathStar {
    rng: Rng,
    rebels: Field,
    centre: Point,
    struck: Volume,
    destroyed: bool,
    turn: u8,
}

impl DeathStar {
    pub fn new(mut rng: Rng) -> Self {
        // The station lies wholly inside the field, so its centre is never on a face.
        let mut inner = || 1 + rng.below(usize::from(LAYERS) - 2) as u8;
        Self {
            centre: Point::new(inner(), inner(), inner()),
            rebels: Setup::new(Side::Rebels).launch(&mut rng),
            struck: Volume::default(),
            destroyed: false,
            turn: 1,
            rng,
        }
    }

    pub fn rebels(&self) -> &Field {
        &self.rebels
    }

    /// The turn under way, or the one in which the game ended, counted from 1.
    pub fn turn(&self) -> u8 {
        self.turn
    }

    /// Where the station's centre is hidden.
    pub fn centre(&self) -> Point {
        self.centre
    }

    /// What the Rebels have learnt.
    pub fn chart(&self) -> Chart {
        Chart {
            struck: self.struck,
            wounds: self.station().intersection(self.struck),
            ..Chart::default()
        }
    }

    pub fn x_wings(&self) -> usize {
        let survivors = self.rebels.survivors();
        survivors.filter(|ship| ship.class == Class::XWing).count()
    }

    pub fn ending(&self) -> Option<Ending> {
        if self.destroyed {
            Some(Ending::StationDestroyed)
        } else {
            (self.x_wings() == 0).then_some(Ending::LastXWingLost)
        }
    }

    /// A shot by the ship with this place in [`Field::ships`]. The last ready ship's shot ends
    /// the turn, and the station answers it.
    pub fn fire(&mut self, ship: usize, target: Point) -> Result<Strike, Refusal> {
        if self.ending().is_some() {
            return Err(Refusal::GameOver);
        }
        let gunner = self.rebels.discharge(ship, target)?;
        let fresh = gunner.blast().at(target).without(self.struck);
        self.struck = self.struck.union(fresh);
        self.destroyed = gunner == Class::XWing && target == self.centre;
        let turn_is_over = !self.destroyed && self.rebels.ready().next().is_none();
        Ok(Strike {
            report: Report {
                gunner,
                target,
                hits: self.station().intersection(fresh).len() as u8,
                destroyed: Vec::new(),
            },
            lost: turn_is_over.then(|| self.station_fires()).flatten(),
        })
    }

    fn station(&self) -> Volume {
        Blast::Triple.at(self.centre)
    }

    fn station_fires(&mut self) -> Option<Ship> {
        let victim = *self.rng.choose(self.rebels.survivors())?;
        self.rebels.destroy(&victim);
        self.rebels.end_turn();
        if self.ending().is_none() {
            self.turn += 1;
        }
        Some(victim)
    }
}
