//! Chooses the instructions that are translated together: those that a hot one leads to by the
//! branches, calls and returns that the interpreter has seen, and all of the loops among them.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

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

/// The addresses from which the builder has yet to go on.
#[derive(Default)]
struct Paths {
    likely: VecDeque<(u32, Sampler)>,
    /// Those that the core has never gone to, each with the address of its branch.
    untried: Vec<(u32, (u32, Sampler))>,
    loops: Vec<RangeInclusive<u32>>,
}

impl Paths {
    /// Most untried paths handle errors. Only a loop is worth having whole, as it gets a version.
    fn take(&mut self) -> Option<(u32, Sampler)> {
        if self.likely.is_empty() {
            let is_in_loop = |(pc, _): &mut (u32, _)| self.loops.iter().any(|it| it.contains(pc));
            (self.likely).extend(self.untried.extract_if(.., is_in_loop).map(|it| it.1));
        }
        self.likely.pop_front()
    }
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
        let (mut paths, mut ops) = (Paths::default(), Vec::new());
        paths.likely.push_back((entry, Sampler::new(slots)));
        while let Some((mut pc, mut sampler)) = paths.take() {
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
                paths
                    .loops
                    .extend(this.loop_start().map(|start| start..=pc));
                for target in this.branch_targets().filter(|it| !found.contains(it)) {
                    match has_run(&target) {
                        true => paths.likely.push_back((target, sampler)),
                        false => paths.untried.push((pc, (target, sampler))),
                    }
                }
                let target = this.jump_target(known);
                match this.flow() {
                    Flow::Next | Flow::Branch => {}
                    Flow::Jump(jump) if jump.base == Slot::ZERO && jump.link.is_none() => {
                        paths.likely.extend(target.map(|pc| (pc, sampler)));
                        break;
                    }
                    // What follows may be data: a call need not return.
                    Flow::Jump(_) | Flow::Exit => {
                        paths
                            .likely
                            .extend(target.filter(has_run).map(|pc| (pc, sampler)));
                        if has_run(&next) {
                            paths
                                .likely
                                .push_back((next, sampler.after_call(self.memory)));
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

    /// Replaces `ops`. A literal in a page of code changes only as code does, so it becomes a
    /// constant. That also makes a direct call of one through a literal.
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
