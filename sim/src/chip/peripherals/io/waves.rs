//! The pads on which the circuit carries a whole wave. Its edges are worked out when wanted.

use crate::bits::when;
use crate::chip::{Outside, PADS};
use crate::circuit::{Level, Wave};
use crate::time::Time;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waves {
    /// Each with the bit of its pad.
    waves: Vec<(u32, Wave)>,
    pads: u32,
}

impl Waves {
    pub fn find(&mut self, outside: &dyn Outside) {
        self.waves.clear();
        for pad in 0..PADS {
            if let Level::Wave(wave) = outside.pad_level(pad) {
                self.waves.push((1 << pad, wave));
            }
        }
        self.pads = self.waves.iter().map(|&(pad, _)| pad).sum();
    }

    pub fn pads(&self) -> u32 {
        self.pads
    }

    /// `levels`, with those of the waves as they are now.
    pub fn overlay(&self, levels: u32, now: Time) -> u32 {
        let high = |&(pad, wave): &(u32, Wave)| when(Level::Wave(wave).at(now) == Some(true), pad);
        levels & !self.pads | self.waves.iter().map(high).sum::<u32>()
    }

    pub fn next_edge(&self, pads: u32, now: Time) -> Time {
        let wanted = self.waves.iter().filter(|(pad, _)| pad & pads != 0);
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
