//! Which slots an op reads, and which it writes.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

use super::{Op, Operand, Slot, Test};
use crate::bits;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct SlotSet([u64; 4]);

impl SlotSet {
    pub const EMPTY: Self = Self([0; _]);
    /// All but the temporaries.
    pub const LASTING: Self = Self::between(0..Slot::TEMPORARIES[0].0);
    pub const FOR_HELPERS: Self = Self::between(Slot::FOR_HELPERS);
    pub const BANK: Self = Self::between(Slot::BANK);

    const fn between(numbers: Range<u8>) -> Self {
        let (mut set, mut number) = (Self::EMPTY, numbers.start);
        while number < numbers.end {
            (set, number) = (set.with(Slot(number)), number + 1);
        }
        set
    }

    #[inline]
    pub fn of(slots: impl IntoIterator<Item = Slot>) -> Self {
        slots.into_iter().fold(Self::EMPTY, Self::with)
    }

    #[inline]
    pub const fn with(mut self, slot: Slot) -> Self {
        self.0[slot.0 as usize / 64] |= 1 << (slot.0 % 64);
        self
    }

    #[inline]
    pub fn contains(&self, slot: Slot) -> bool {
        self.0[usize::from(slot.0) / 64] >> (slot.0 % 64) & 1 != 0
    }

    #[inline]
    pub fn iter(self) -> impl Iterator<Item = Slot> {
        let each = move |word| bits::ones(self.0[word]).map(move |bit| 64 * word + bit);
        (0..self.0.len()).flat_map(each).map(|it| Slot(it as u8))
    }

    #[inline]
    fn combine(self, other: Self, words: impl Fn(u64, u64) -> u64) -> Self {
        Self(std::array::from_fn(|at| words(self.0[at], other.0[at])))
    }
}

impl BitOr for SlotSet {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }
}

impl BitOrAssign for SlotSet {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl BitAnd for SlotSet {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }
}

impl Sub for SlotSet {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }
}

impl Operand {
    /// [`Slot::ZERO`] for a constant.
    #[inline]
    pub fn slot(self) -> Slot {
        match self {
            Self::Slot(slot) => slot,
            Self::Constant(_) => Slot::ZERO,
        }
    }
}

impl Test {
    #[inline]
    pub fn reads(&self) -> SlotSet {
        SlotSet::of([self.a, self.b.slot()])
    }
}

impl Op {
    /// A slot that it only may write counts as read too.
    #[inline]
    pub fn reads(&self) -> SlotSet {
        match *self {
            Self::Alu { a, b, .. } => SlotSet::of([a, b.slot()]),
            Self::ShiftPair { high, low, by, .. } => SlotSet::of([high, low, by]),
            Self::MoveIf(test, to, from) => test.reads().with(to).with(from),
            Self::Call(call) => SlotSet::FOR_HELPERS | SlotSet::of([call.a, call.b, call.to]),
            Self::Load(load) => SlotSet::of([load.base]),
            Self::Store(store) => SlotSet::of([store.base, store.slot]),
            Self::ReadBank(_, index) => SlotSet::BANK.with(index.base),
            Self::WriteBank(index, first) => {
                SlotSet::BANK.with(index.base) | SlotSet::of(first.row())
            }
            Self::Branch(test, _) | Self::ExitIf(test) | Self::TrapIf(test, _) => test.reads(),
            Self::Jump(jump) => SlotSet::of([jump.base]),
            Self::Exit | Self::ReadSystemRegister(..) => SlotSet::EMPTY,
        }
    }

    /// All that it may write.
    #[inline]
    pub fn writes(&self) -> SlotSet {
        match *self {
            Self::Alu { to, .. }
            | Self::ShiftPair { to, .. }
            | Self::MoveIf(_, to, _)
            | Self::ReadSystemRegister(to, _) => SlotSet::of([to]),
            Self::Load(load) => SlotSet::of([load.slot]),
            Self::Call(call) => SlotSet::FOR_HELPERS.with(call.to),
            Self::ReadBank(first, _) => SlotSet::of(first.row()),
            Self::WriteBank(..) => SlotSet::BANK,
            Self::Jump(jump) => SlotSet::of(jump.link.map(|(to, _)| to)),
            Self::Store(_) | Self::Branch(..) | Self::ExitIf(_) | Self::TrapIf(..) | Self::Exit => {
                SlotSet::EMPTY
            }
        }
    }
}
