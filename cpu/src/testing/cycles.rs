//! A chip whose only device is its cycle counter.

use crate::idle::{Clock, ClockSource, Effect, LatchStore, Predictor};

/// With its count.
pub struct CycleCounter(pub u64);

impl Predictor for CycleCounter {
    fn cycle(&self) -> u64 {
        1
    }

    fn clock(&self, source: ClockSource) -> Option<Clock> {
        matches!(source, ClockSource::SystemRegister(_)).then_some(Clock {
            count: self.0,
            mask: u64::MAX,
            tick: Some(1),
            ..Clock::default()
        })
    }

    fn load(&self, _: u32, _: u32) -> Option<u32> {
        None
    }

    fn store(&self, _: u32, _: u32) -> Option<Effect> {
        None
    }

    fn last_latch(&self) -> Option<LatchStore> {
        None
    }
}
