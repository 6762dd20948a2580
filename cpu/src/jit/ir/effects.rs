//! Which slots an op reads, and which it writes.

use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

use super::{Op, Operand, Slot};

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

    #[inline(always)]
    pub fn of(slots: impl IntoIterator<Item = Slot>) -> Self {
        slots.into_iter().fold(Self::EMPTY, Self::with)
    }

    /// It indexes no word, so that the set can stay in registers.
    #[inline(always)]
    pub const fn with(self, Slot(number): Slot) -> Self {
        let ([a, b, c, d], word, bit) = (self.0, number / 64, number % 64);
        Self([
            a | ((word == 0) as u64) << bit,
            b | ((word == 1) as u64) << bit,
            c | ((word == 2) as u64) << bit,
            d | ((word == 3) as u64) << bit,
        ])
    }

    #[inline(always)]
    pub fn contains(&self, slot: Slot) -> bool {
        self.0[usize::from(slot.0) / 64] >> (slot.0 % 64) & 1 != 0
    }

    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = Slot> {
        std::iter::from_fn(move || {
            let (first, word) = (0..).step_by(64).zip(&mut self.0).find(|it| *it.1 != 0)?;
            let slot = Slot((first + word.trailing_zeros()) as u8);
            *word &= *word - 1;
            Some(slot)
        })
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

/// What [`Op`] lists its slots into.
trait Collector: Sized {
    fn add(self, slot: Slot) -> Self;
    fn add_set(self, set: SlotSet) -> Self;

    #[inline(always)]
    fn add_all<const N: usize>(self, slots: [Slot; N]) -> Self {
        slots.into_iter().fold(self, Self::add)
    }
}

impl Collector for SlotSet {
    #[inline(always)]
    fn add(self, slot: Slot) -> Self {
        self.with(slot)
    }

    #[inline(always)]
    fn add_set(self, set: SlotSet) -> Self {
        self | set
    }
}

/// A slot, and whether it has been listed. That is quicker to find out than the whole set.
impl Collector for (Slot, bool) {
    #[inline(always)]
    fn add(self, slot: Slot) -> Self {
        (self.0, self.1 | (slot == self.0))
    }

    #[inline(always)]
    fn add_set(self, set: SlotSet) -> Self {
        (self.0, self.1 | set.contains(self.0))
    }
}

impl Op {
    /// A slot that it only may write counts as read too.
    pub fn reads(&self) -> SlotSet {
        self.list_reads(SlotSet::EMPTY)
    }

    /// All that it may write.
    pub fn writes(&self) -> SlotSet {
        self.list_writes(SlotSet::EMPTY)
    }

    #[inline]
    pub fn may_read(&self, slot: Slot) -> bool {
        self.list_reads((slot, false)).1
    }

    #[inline]
    pub fn may_write(&self, slot: Slot) -> bool {
        self.list_writes((slot, false)).1
    }

    #[inline(always)]
    fn list_reads<C: Collector>(&self, list: C) -> C {
        match *self {
            Self::Alu { a, b, .. } => list.add_all([a, b.slot()]),
            Self::ShiftPair { high, low, by, .. } => list.add_all([high, low, by]),
            Self::MoveIf(test, to, from) => list.add_all([test.a, test.b.slot(), to, from]),
            Self::Call(call) => {
                (list.add_set(SlotSet::FOR_HELPERS)).add_all([call.a, call.b, call.to])
            }
            Self::Load(load) => list.add(load.base),
            Self::Store(store) => list.add_all([store.base, store.slot]),
            Self::ReadBank(_, index) => list.add_set(SlotSet::BANK).add(index.base),
            Self::WriteBank(index, first) => {
                (list.add_set(SlotSet::BANK).add(index.base)).add_all(first.row())
            }
            Self::Branch(test, _) | Self::ExitIf(test) | Self::TrapIf(test, _) => {
                list.add_all([test.a, test.b.slot()])
            }
            Self::Jump(jump) => list.add(jump.base),
            Self::Exit | Self::ReadSystemRegister(..) => list,
        }
    }

    #[inline(always)]
    fn list_writes<C: Collector>(&self, list: C) -> C {
        match *self {
            Self::Alu { to, .. }
            | Self::ShiftPair { to, .. }
            | Self::MoveIf(_, to, _)
            | Self::ReadSystemRegister(to, _) => list.add(to),
            Self::Load(load) => list.add(load.slot),
            Self::Call(call) => list.add_set(SlotSet::FOR_HELPERS).add(call.to),
            Self::ReadBank(first, _) => list.add_all(first.row()),
            Self::WriteBank(..) => list.add_set(SlotSet::BANK),
            Self::Jump(jump) => (jump.link.into_iter()).fold(list, |list, (to, _)| list.add(to)),
            Self::Store(_) | Self::Branch(..) | Self::ExitIf(_) | Self::TrapIf(..) | Self::Exit => {
                list
            }
        }
    }
}
