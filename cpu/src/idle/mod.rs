//! Skips the iterations of a loop that only waits: for a clock, a register, a flag, or a count to
//! run out.
//!
//! One iteration is [recorded](recorder), without changing anything. Most of what it works out is
//! the same each time. The rest comes from counters and clocks, and is kept as a small
//! [graph](graph). That graph is [evaluated](summary) on intervals, which hold for all the iterations
//! up to some horizon. If each branch goes one way, they all take the same path and the same time.
//!
//! Counters and readings of clocks are known after any number of iterations. What is worked out
//! from them is right again after a few, and those are left to be run. So the skip is exact: no
//! program can tell. A [`Summary`] is kept, so that the same loop costs little the next time.

mod devices;
mod graph;
mod interval;
mod predictor;
mod recorder;
mod summary;
#[cfg(test)]
mod tests;
mod variables;

use std::ops::RangeInclusive;
use std::sync::Arc;

use graph::Value;
pub use predictor::{Clock, ClockSource, Effect, LatchStore, Predictor};
use rustc_hash::FxHashMap;
use summary::{Miss, Summary};

use crate::jit::ir::{Op, Slots};
use crate::memory::{AccessKind, GuestMemory, Span};

/// Beyond this, a core forgets them all.
const MAX_SUMMARIES: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Skip {
    pub cycles: u64,
    /// The loop is about to take another way.
    pub is_ending: bool,
    /// The last one that was skipped, for the chip to make.
    pub latch: Option<LatchStore>,
}

/// A core's code.
pub trait Program {
    /// Appends the ops of the instruction at `pc`, and returns the address after it.
    fn lower(&self, memory: &mut GuestMemory, pc: u32, ops: &mut Vec<Op>) -> u32;
}

/// A core that may be in an idle loop.
pub struct Candidate<'a> {
    pub pc: u32,
    /// It tells the calls of one function apart.
    pub stack_pointer: u32,
    pub slots: &'a mut Slots,
    pub memory: &'a mut GuestMemory,
    pub program: &'a dyn Program,
    pub predictor: &'a dyn Predictor,
    /// Whether anything but the device might act on an access to it.
    pub is_guarded: &'a dyn Fn(AccessKind, Span) -> bool,
    /// Whether someone records which instructions run.
    pub is_traced: bool,
}

/// The loops that a core has met. They hold for as long as its code does.
#[derive(Clone, Default)]
pub struct Summaries {
    /// By program counter, stack pointer and shortest period.
    known: FxHashMap<[u32; 3], Arc<Summary>>,
    scratch: Vec<Value>,
}

impl Summaries {
    pub fn clear(&mut self) {
        self.known.clear();
    }

    /// Skips at most `budget` cycles, if the core is back at its instruction within `period`.
    pub fn skip(
        &mut self,
        core: &mut Candidate,
        period: RangeInclusive<u64>,
        budget: u64,
    ) -> Option<Skip> {
        let budget = budget.min(u32::MAX.into());
        let key = [core.pc, core.stack_pointer, *period.start() as u32];
        let mut varying = Vec::new();
        if let Some(summary) = self.known.get(&key) {
            match summary.skip(core, budget, &mut self.scratch) {
                Err(Miss::OtherLoop) => varying = summary.varying(core),
                outcome => return outcome.ok(),
            }
        }
        let summary = recorder::record(core, period, varying)?;
        let skip = summary.skip(core, budget, &mut self.scratch).ok();
        if self.known.len() >= MAX_SUMMARIES {
            self.clear();
        }
        self.known.insert(key, Arc::new(summary));
        skip
    }
}
