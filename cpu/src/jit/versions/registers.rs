//! Chooses the slots that a version keeps in registers.

use std::cmp::Reverse;

use super::{Block, spills};
use crate::jit::backend::Convention;
use crate::jit::ir::{FloatOp, Op, Slot, SlotSet};

/// The loads and stores that an exchange takes, there and back.
const EXCHANGE_COST: u32 = 4;

pub struct Allocation {
    /// Each pinned slot that gives up its register, and the slot that gets it.
    pub exchanges: Vec<(Slot, Slot)>,
    pub written: SlotSet,
    /// The operands in floating point that stay in memory, the busiest first.
    pub floats: Vec<Slot>,
}

impl Allocation {
    pub(super) fn new(blocks: &[Block], written: SlotSet, convention: &Convention) -> Self {
        let (mut uses, mut used, mut floats) = ([0; 256], SlotSet::EMPTY, SlotSet::EMPTY);
        for block in blocks {
            for step in &block.steps {
                let slots = match step.op {
                    Op::Call(call) => {
                        floats |= match call.shortcut {
                            None | Some(FloatOp::FromInteger(_)) => SlotSet::EMPTY,
                            Some(FloatOp::MulAdd | FloatOp::MulSub) => {
                                SlotSet::of([call.a, call.b, call.to])
                            }
                            Some(_) => SlotSet::of([call.a, call.b]),
                        };
                        [SlotSet::of([call.a, call.b]), SlotSet::of([call.to])]
                    }
                    op => [op.reads(), op.writes()],
                };
                for slot in slots.into_iter().flat_map(SlotSet::iter) {
                    uses[usize::from(slot.0)] += block.weight;
                    used = used.with(slot);
                }
            }
        }
        let uses = |slot: &Slot| uses[usize::from(slot.0)];
        let busiest = |set: SlotSet| {
            let mut slots = Vec::from_iter(set.iter());
            slots.sort_by_key(|slot| Reverse(uses(slot)));
            slots
        };
        let pinned = SlotSet::of(convention.in_registers());
        let pairs = busiest(pinned)
            .into_iter()
            .rev()
            .zip(busiest(used - pinned - unfit(convention)));
        Self {
            exchanges: pairs
                .take_while(|(old, new)| uses(new) > uses(old) + EXCHANGE_COST)
                .collect(),
            written,
            floats: busiest(floats & SlotSet::FOR_HELPERS),
        }
    }

    pub(super) fn plan_moves(&self, blocks: &mut [Block], convention: &Convention) {
        let resident = |slot| {
            self.exchanges
                .iter()
                .find(|it| it.0 == slot)
                .map_or(slot, |it| it.1)
        };
        let usual = Vec::from_iter(convention.in_registers().map(resident));
        for block in blocks {
            block.moves = spills::plan(&block.steps, &usual, unfit(convention));
        }
    }
}

/// The slots that must stay in memory.
fn unfit(convention: &Convention) -> SlotSet {
    let for_helpers = match convention.helpers {
        [] => SlotSet::EMPTY,
        _ => SlotSet::FOR_HELPERS,
    };
    (SlotSet::BANK | for_helpers).with(Slot::ZERO)
}
