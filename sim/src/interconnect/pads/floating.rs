//! What GPIO reads on a pad that nothing drives or pulls.
//!
//! A bare pad keeps the level that the seed gave it. One with the wires of a contact picks up hum,
//! and drifts. Letting every pad drift would cost each run an event for each period.

use super::PadSpec;
use crate::bits::BitSet;
use crate::circuit::PadSet;
use crate::random::Random;
use crate::time::Time;

/// How long a pad that drifts keeps a level: a period of the mains.
const DRIFT_PERIOD: Time = Time::millis(20);

#[derive(Clone, Debug)]
pub struct Floating {
    /// Without it, they all read low.
    noise: Option<Random>,
    steady_high: PadSet,
    /// A board has a resistor on these, or its serial adapter.
    pulled_up: PadSet,
    /// With their input buffers on.
    steady: PadSet,
    drifting: PadSet,
}

impl Floating {
    pub fn new(spec: &PadSpec, noise: Option<Random>) -> Self {
        let pulled_up = PadSet::of(&[spec.straps.boot_pad, spec.console.rx_pad]);
        let levels = noise
            .clone()
            .map(|mut it| BitSet(it.next_u64()) | pulled_up);
        Self {
            noise,
            steady_high: levels.unwrap_or_default(),
            pulled_up,
            steady: PadSet::EMPTY,
            drifting: PadSet::EMPTY,
        }
    }

    #[inline]
    pub fn set(&mut self, floating: PadSet, with_contacts: PadSet) {
        if self.noise.is_some() {
            self.drifting = floating & with_contacts & !self.pulled_up;
            self.steady = floating & !self.drifting;
        }
    }

    pub fn drifting(&self) -> PadSet {
        self.drifting
    }

    /// Those that read high.
    #[inline]
    pub fn levels(&self, at: Time) -> PadSet {
        let steady = self.steady & self.steady_high;
        match &self.noise {
            Some(noise) if !self.drifting.is_empty() => {
                steady | self.drifting & BitSet(noise.branch(at.ticks(DRIFT_PERIOD)).next_u64())
            }
            _ => steady,
        }
    }

    /// When one of these pads may next change.
    #[inline]
    pub fn next_change(&self, pads: PadSet, after: Time) -> Time {
        match self.drifting.intersects(pads) {
            true => DRIFT_PERIOD * (after.ticks(DRIFT_PERIOD) + 1),
            false => Time::NEVER,
        }
    }
}
