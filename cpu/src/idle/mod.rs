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

use crate::jit::ir::{Op, Slot, Slots};
use crate::memory::{AccessKind, GuestMemory, Span};

/// Beyond this, a core forgets them all.
const MAX_SUMMARIES: usize = 128;
/// To record an instruction costs about as much as to run this many.
const WORTH: u64 = 16;

#[derive(Clone, Debug)]
pub struct Attempt {
    /// The cycles that an iteration may take.
    pub period: RangeInclusive<u64>,
    /// Nothing happens for this many cycles.
    pub budget: u64,
    /// Unless it is above zero, only a known loop is skipped. A recording that does not pay at
    /// once takes its instructions off this.
    pub credit: i64,
    /// Only to learn how much could be skipped.
    pub is_dry_run: bool,
}

impl Attempt {
    pub fn new(period: RangeInclusive<u64>, budget: u64) -> Self {
        Self {
            period,
            budget,
            credit: i64::MAX,
            is_dry_run: false,
        }
    }
}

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

    /// Once those have exited, the ops that do what the interpreter would, if they can be had from the slots.
    fn lower_rare(
        &self,
        memory: &GuestMemory,
        pc: u32,
        slot: &mut dyn FnMut(Slot) -> Option<u32>,
    ) -> Option<Vec<Op>>;
}

/// A core that may be in an idle loop.
pub struct Candidate<'a> {
    pub pc: u32,
    /// It tells the calls of one function apart.
    pub place: u32,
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
    /// By program counter, place and shortest period.
    known: FxHashMap<[u32; 3], Arc<Summary>>,
    scratch: Vec<Value>,
}

impl Summaries {
    pub fn clear(&mut self) {
        self.known.clear();
    }

    pub fn skip(&mut self, core: &mut Candidate, attempt: &mut Attempt) -> Option<Skip> {
        let key = [core.pc, core.place, *attempt.period.start() as u32];
        let known = self.known.get(&key);
        if let Some(summary) = known {
            match summary.skip(core, attempt, &mut self.scratch) {
                Err(Miss::OtherLoop) => {}
                outcome => return outcome.ok(),
            }
        }
        (attempt.credit > 0).then_some(())?;
        let varying = known.map(|it| it.varying(core)).unwrap_or_default();
        let credit = attempt.credit;
        let summary = recorder::record(core, attempt, varying)?;
        let skip = summary.skip(core, attempt, &mut self.scratch).ok();
        if skip.is_some_and(|it| it.cycles >= WORTH * (credit - attempt.credit) as u64) {
            attempt.credit = credit;
        }
        // A try at no known period mostly falls into a loop that does real work.
        if skip.is_some_and(|it| !it.is_ending) || attempt.period.start() == attempt.period.end() {
            if self.known.len() >= MAX_SUMMARIES {
                self.clear();
            }
            self.known.insert(key, Arc::new(summary));
        }
        skip
    }
}
