//! The checks that are made ahead of a version, or of one of its blocks.

use super::Step;
use crate::jit::backend::Footprint;
use crate::jit::ir::{AluOp, Condition, Op, Operand, Slot, Test};
use crate::jit::region::{Expected, Instruction};
use crate::memory::{KnownPage, Layout};

/// How many bytes one guard may cover. One for stores looks at the marks of them all.
const MAX_LOADED: u32 = 2048;
const MAX_STORED: u32 = 128;

/// Marks do not change while host code runs.
#[derive(Default)]
pub struct Guards {
    /// None of these may hold.
    pub failures: Vec<Test>,
    pub accesses: Vec<(Footprint, Need)>,
}

/// What must hold of some bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Need {
    InMain,
    /// That too, and they have no marks.
    Writable,
    InPage(KnownPage),
}

impl Need {
    fn of(op: Op, expected: Expected, layout: &Layout) -> Option<Self> {
        match (op, expected) {
            (Op::Load(_), Expected::Main) => Some(Self::InMain),
            (Op::Store(_), Expected::Main) => Some(Self::Writable),
            (Op::Load(_), Expected::Page(number)) => layout.page(number).map(Self::InPage),
            _ => None,
        }
    }
}

impl Guards {
    pub fn is_empty(&self) -> bool {
        self.failures.is_empty() && self.accesses.is_empty()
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

    pub(super) fn add_access(&mut self, bytes: Footprint, need: Need, layout: &Layout) {
        let limit = if need == Need::Writable {
            MAX_STORED
        } else {
            MAX_LOADED
        };
        let limit = limit.min(layout.main().size);
        let mut alike = self.accesses.iter_mut().filter(|it| it.1 == need);
        match alike.find_map(|(old, _)| Some((old.join(bytes, limit)?, old))) {
            Some((both, old)) => *old = both,
            None => self.accesses.push((bytes, need)),
        }
    }

    /// The accesses whose checks no other makes too.
    pub fn to_check(&self) -> impl Iterator<Item = (Footprint, Need)> {
        let writable = self.accesses.iter().filter(|it| it.1 == Need::Writable);
        let is_writable = move |bytes| {
            writable
                .clone()
                .any(|(all, _)| all.join(bytes, all.size).is_some())
        };
        (self.accesses.iter().copied()).filter(move |it| it.1 != Need::InMain || !is_writable(it.0))
    }
}

/// Finds the accesses whose addresses are known as a block starts, and notes that they are guarded.
pub fn predict(
    steps: &mut [Step],
    block: &[Instruction],
    layout: &Layout,
) -> Vec<(Footprint, Need)> {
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
            Op::Load(it) | Op::Store(it) if it.base != Slot::ZERO => {
                if let Some((base, offset)) = sum(it.base, it.offset) {
                    step.guard = Need::of(step.op, block[usize::from(step.index)].expected, layout);
                    let size = it.width.size();
                    found.extend(
                        step.guard
                            .map(|need| (Footprint { base, offset, size }, need)),
                    );
                }
                None
            }
            _ => None,
        };
        (step.op.writes().iter()).for_each(|slot| sums[usize::from(slot.0)] = result);
    }
    found
}
