//! Chooses the instructions that are translated together: all that branches reach from a hot one,
//! and the calls and returns that the interpreter has seen.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::ir::{Op, Slot, Slots, Width};
use super::region::{Flow, Instruction, Region};
use super::sampler::Sampler;
use crate::memory::{GuestMemory, Span};

const MAX_INSTRUCTIONS: usize = 2048;
const USUAL_INSTRUCTIONS: usize = 200;

/// Appends the ops of the instruction at an address, and returns the address after it. For one
/// that must not be translated, it appends nothing and returns `None`.
pub type Lower<'a> = &'a dyn Fn(&GuestMemory, u32, &mut Vec<Op>) -> Option<u32>;

/// What a core has done at an address so far.
#[derive(Clone, Copy, PartialEq)]
pub enum History {
    NeverEntered,
    Interpreted,
    Translated,
}

/// Reads a core's code. The memory marks every region that this gives or accepts.
pub struct RegionBuilder<'a> {
    pub memory: &'a mut GuestMemory,
    pub lower: Lower<'a>,
}

impl RegionBuilder<'_> {
    /// A region that has the instruction at `entry`, where a core now has these slots.
    pub fn build(
        &mut self,
        entry: u32,
        slots: &Slots,
        history: impl Fn(u32) -> History,
    ) -> Option<Region> {
        let has_run = |&pc: &u32| history(pc) != History::NeverEntered;
        let (mut region, mut found) = (Region::default(), FxHashSet::default());
        found.reserve(USUAL_INSTRUCTIONS);
        let (mut starts, mut ops) = (VecDeque::from([(entry, Sampler::new(slots))]), Vec::new());
        while let Some((mut pc, mut sampler)) = starts.pop_front() {
            let mut known = None;
            while found.len() < MAX_INSTRUCTIONS
                && !found.contains(&pc)
                && history(pc) != History::Translated
                && let Some(next) = self.lower(pc, &mut ops)
            {
                let expected = sampler.follow(&ops, self.memory);
                let this = Instruction {
                    pc,
                    next,
                    ops: &ops,
                    expected,
                };
                region.push(this);
                found.insert(pc);
                let targets = this.branch_targets().filter(|pc| !found.contains(pc));
                targets.for_each(|pc| starts.push_back((pc, sampler)));
                let target = this.jump_target(known);
                match this.flow() {
                    Flow::Next | Flow::Branch => {}
                    Flow::Jump(jump) if jump.base == Slot::ZERO && jump.link.is_none() => {
                        starts.extend(target.map(|pc| (pc, sampler)));
                        break;
                    }
                    // What follows may be data: a call need not return.
                    Flow::Jump(_) | Flow::Exit => {
                        starts.extend(target.filter(has_run).map(|pc| (pc, sampler)));
                        if has_run(&next) {
                            starts.push_back((next, sampler.after_call(self.memory)));
                        }
                        break;
                    }
                }
                (pc, known) = (next, this.constant());
            }
        }
        region.finish();
        self.mark(&region);
        (!found.is_empty()).then_some(region)
    }

    /// Whether the core has the same instructions as a region that was built for another.
    pub fn accept(&mut self, region: &Region) -> bool {
        let mut ops = Vec::new();
        let is_same = region
            .instructions()
            .all(|this| self.lower(this.pc, &mut ops) == Some(this.next) && ops == this.ops);
        if is_same {
            self.mark(region);
        }
        is_same
    }

    /// Replaces `ops`. A literal in a page of code changes only as code does, so it becomes a constant. That also
    /// makes a direct call of one through a literal.
    fn lower(&mut self, pc: u32, ops: &mut Vec<Op>) -> Option<u32> {
        ops.clear();
        let next = (self.lower)(self.memory, pc, ops)?;
        for op in ops {
            if let Op::Load(load) = *op
                && (load.base, load.width) == (Slot::ZERO, Width::U32)
                && self.memory.page_from(load.offset).is_some()
                && let Some(value) = self.memory.fetch(load.offset, 4)
            {
                self.memory.mark_code(Span::new(load.offset, 4));
                *op = Op::copy(load.slot, value);
            }
        }
        Some(next)
    }

    fn mark(&mut self, region: &Region) {
        region.spans().for_each(|span| self.memory.mark_code(span));
    }
}
