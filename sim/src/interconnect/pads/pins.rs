//! The GPIO pins' interrupts.

use crate::bits::{bit, when};
use crate::circuit::PadSet;

/// The most that a chip has: one that can be masked and one that cannot, for each of two cores.
const INTERRUPTS: usize = 4;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Trigger {
    #[default]
    None,
    Rising,
    Falling,
    AnyEdge,
    Low,
    High,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PinConfig {
    pub trigger: Trigger,
    /// Which of the interrupts it raises.
    pub interrupts: [bool; INTERRUPTS],
    /// Its level ends a light sleep.
    pub wakes: bool,
    pub is_open_drain: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PinInterrupts {
    /// The pins that have triggered.
    status: PadSet,
    at_level: PadSet,
    rising: PadSet,
    falling: PadSet,
    low: PadSet,
    high: PadSet,
    waking: PadSet,
    enabled: [PadSet; INTERRUPTS],
}

impl PinInterrupts {
    pub fn status(&self) -> PadSet {
        self.status
    }

    /// The pins that raise one of the interrupts.
    pub fn raising(&self, interrupt: usize) -> PadSet {
        self.status & self.enabled[interrupt]
    }

    /// A bit for each of them that is raised.
    #[inline]
    pub fn interrupts(&self) -> u32 {
        if self.status.is_empty() {
            return 0;
        }
        (0..INTERRUPTS)
            .map(|it| when(!self.raising(it).is_empty(), bit(it as u32)))
            .sum()
    }

    /// Whether a pin that may end a light sleep is at its level.
    pub fn wake_chip(&self) -> bool {
        self.at_level.intersects(self.waking)
    }

    pub fn triggering(&self) -> PadSet {
        self.rising | self.falling | self.low | self.high
    }

    pub(super) fn configure(&mut self, pad: usize, config: PinConfig) {
        use Trigger::*;
        self.rising
            .set(pad, matches!(config.trigger, Rising | AnyEdge));
        self.falling
            .set(pad, matches!(config.trigger, Falling | AnyEdge));
        self.low.set(pad, config.trigger == Low);
        self.high.set(pad, config.trigger == High);
        self.waking.set(pad, config.wakes);
        for (enabled, is_enabled) in self.enabled.iter_mut().zip(config.interrupts) {
            enabled.set(pad, is_enabled);
        }
    }

    pub(super) fn sense(&mut self, levels: PadSet, changed: PadSet) {
        self.at_level = levels & self.high | !levels & self.low;
        self.status |= changed & (levels & self.rising | !levels & self.falling) | self.at_level;
    }

    /// A level's interrupt comes back for as long as the level lasts.
    pub(super) fn set_status(&mut self, status: PadSet) {
        self.status = status | self.at_level;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edge_is_cleared_for_good_but_a_level_comes_back() {
        let mut pins = PinInterrupts::default();
        for (pad, trigger) in [(0, Trigger::Rising), (40, Trigger::High)] {
            let config = PinConfig {
                trigger,
                interrupts: [true, false, false, false],
                ..PinConfig::default()
            };
            pins.configure(pad, config);
        }
        let both = PadSet::of(&[0, 40]);
        pins.sense(both, both);
        assert_eq!(pins.raising(0), both);
        pins.set_status(PadSet::EMPTY);
        assert_eq!(pins.raising(0), PadSet::single(40));
    }
}
