//! The checks that are made ahead of a version, or of one of its blocks.

use super::Step;
use crate::jit::backend::Footprint;
use crate::jit::ir::{AluOp, Condition, Op, Operand, Slot, Test};
use crate::jit::region::{Expected, Instruction};
use crate::memory::Layout;

/// How many bytes one guard may cover. One for stores looks at the marks of them all.
const MAX_LOADED: u32 = 2048;
const MAX_STORED: u32 = 128;

/// Marks do not change while host code runs.
#[derive(Default)]
pub struct Guards {
    /// None of these may hold.
    pub failures: Vec<Test>,
    /// These must be in the main region.
    pub loaded: Vec<Footprint>,
    /// These too, and have no marks.
    pub stored: Vec<Footprint>,
}

impl Guards {
    pub fn is_empty(&self) -> bool {
        self.failures.is_empty() && self.loaded.is_empty() && self.stored.is_empty()
    }

    pub(super) fn add_failure(&mut self, test: Test) {
        let is_alike = |old: &&mut Test| (old.a, old.condition) == (test.a, test.condition);
        match (self.failures.iter_mut().find(is_alike), test) {
            (
                Some(Test {
                    b: Operand::Constant(all),
                    ..
                }),
                Test {
                    condition: Condition::AnyBits,
                    b: Operand::Constant(bits),
                    ..
                },
            ) => *all |= bits,
            _ => self.failures.push(test),
        }
    }

    pub(super) fn add_access(&mut self, bytes: Footprint, stores: bool, layout: &Layout) {
        let (known, limit) = match stores {
            true => (&mut self.stored, MAX_STORED),
            false => (&mut self.loaded, MAX_LOADED),
        };
        let limit = limit.min(layout.main().size);
        match known
            .iter_mut()
            .find_map(|old| Some((old.join(bytes, limit)?, old)))
        {
            Some((both, old)) => *old = both,
            None => known.push(bytes),
        }
        let is_covered = |it: &Footprint| {
            self.stored
                .iter()
                .any(|all| all.join(*it, all.size).is_some())
        };
        self.loaded.retain(|it| !is_covered(it));
    }
}

/// Finds the accesses to the main region whose addresses are known as a block starts, and notes that
/// they are guarded. Returns the bytes of each, and whether it stores.
pub fn predict(steps: &mut [Step], block: &[Instruction]) -> Vec<(Footprint, bool)> {
    // Each slot as the sum of one at the start and a constant.
    let mut sums: [_; 256] = std::array::from_fn(|number| Some((Slot(number as u8), 0_u32)));
    let mut found = Vec::new();
    for step in steps {
        let sum = |slot: Slot, more| {
            sums[usize::from(slot.0)].map(|(base, offset)| (base, offset.wrapping_add(more)))
        };
        let result = match step.op {
            Op::Alu {
                op: AluOp::Add,
                a,
                b: Operand::Constant(b),
                ..
            } => sum(a, b),
            Op::Alu {
                op: AluOp::Add,
                a: Slot::ZERO,
                b,
                ..
            } => sum(b.slot(), 0),
            Op::Load(it) | Op::Store(it) => {
                let is_expected = block[usize::from(step.index)].expected == Expected::Main
                    && it.base != Slot::ZERO;
                if let Some((base, offset)) = sum(it.base, it.offset).filter(|_| is_expected) {
                    let size = it.width.size();
                    found.push((
                        Footprint { base, offset, size },
                        matches!(step.op, Op::Store(_)),
                    ));
                    step.is_guarded = true;
                }
                None
            }
            _ => None,
        };
        (step.op.writes().iter()).for_each(|slot| sums[usize::from(slot.0)] = result);
    }
    found
}
