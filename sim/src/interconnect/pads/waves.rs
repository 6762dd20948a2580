//! The pads on which the circuit carries a whole wave. Its edges are worked out when wanted.

use crate::circuit::{Level, PadSet, Wave};
use crate::interconnect::Outside;
use crate::time::Time;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waves {
    /// Each with its pad.
    waves: Vec<(usize, Wave)>,
}

impl Waves {
    pub fn find(&mut self, outside: &dyn Outside) {
        self.waves.clear();
        for pad in outside.wave_pads().iter() {
            if let Level::Wave(wave) = outside.pad_level(pad) {
                self.waves.push((pad, wave));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.waves.is_empty()
    }

    /// The `levels` of these pads, with those of the waves as they are now.
    #[inline]
    pub fn overlay(&self, mut levels: PadSet, pads: PadSet, now: Time) -> PadSet {
        for &(pad, wave) in self.waves.iter().filter(|(pad, _)| pads.contains(*pad)) {
            levels.set(pad, Level::Wave(wave).at(now) == Some(true));
        }
        levels & pads
    }

    #[inline]
    pub fn next_edge(&self, pads: PadSet, now: Time) -> Time {
        let wanted = self.waves.iter().filter(|(pad, _)| pads.contains(*pad));
        let edges = wanted.map(|(_, wave)| {
            let began = wave.period * now.ticks(wave.period);
            match began + wave.high {
                falls if falls > now => falls,
                _ => began + wave.period,
            }
        });
        edges.fold(Time::NEVER, Time::min)
    }
}
