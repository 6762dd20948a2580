//! The intermediate representation. A guest lowers each instruction to a few [`Op`]s, which run in
//! order and work on 32-bit [`Slots`].
//!
//! To *exit* is to hand the whole instruction to the guest's interpreter. So no op that may exit
//! can follow one that has stored, or has written any slot but a temporary.

mod effects;
mod float;

use std::ops::{Index, IndexMut, Range};

pub use effects::SlotSet;
pub use float::FloatOp;

/// A word of a core's state. Those that are not named here are the guest's, and the first 32 take
/// the least host code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(pub u8);

impl Slot {
    /// It always holds zero, and must not be written.
    pub const ZERO: Self = Self(0);
    /// The only slots that a [`Helper`] may use.
    pub const FOR_HELPERS: Range<u8> = 28..56;
    /// The slots that [`Op::ReadBank`] and [`Op::WriteBank`] choose among, in rows.
    pub const BANK: Range<u8> = 128..192;
    pub const ROW_LENGTH: u8 = 4;
    /// Their values do not outlast an instruction.
    pub const TEMPORARIES: [Self; 4] = [Self(252), Self(253), Self(254), Self(255)];
    /// A [`Routine`] finds its instruction's address here, and leaves it.
    pub const TRAPPED_AT: Self = Self::TEMPORARIES[3];

    #[inline(always)]
    pub fn is_temporary(self) -> bool {
        self.0 >= Self::TEMPORARIES[0].0
    }

    /// The slot that is `count` further on.
    #[inline(always)]
    pub const fn plus(self, count: u32) -> Self {
        Self(self.0 + count as u8)
    }

    /// The row that starts with this slot.
    #[inline(always)]
    pub fn row(self) -> [Self; Self::ROW_LENGTH as usize] {
        std::array::from_fn(|index| self.plus(index as u32))
    }
}

/// Sized so that any [`Slot`] indexes it without a bounds check.
#[derive(Clone, Debug, PartialEq)]
pub struct Slots(pub [u32; 256]);

impl Default for Slots {
    fn default() -> Self {
        Self([0; _])
    }
}

impl Index<Slot> for Slots {
    type Output = u32;

    #[inline(always)]
    fn index(&self, slot: Slot) -> &u32 {
        &self.0[usize::from(slot.0)]
    }
}

impl IndexMut<Slot> for Slots {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot) -> &mut u32 {
        &mut self.0[usize::from(slot.0)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Op {
    /// `to = a op b`.
    Alu {
        op: AluOp,
        to: Slot,
        a: Slot,
        b: Operand,
    },
    /// See [`shift_pair`].
    ShiftPair {
        to: Slot,
        high: Slot,
        low: Slot,
        by: Slot,
    },
    /// If the test holds, the first slot gets the value of the second.
    MoveIf(Test, Slot, Slot),
    Call(Call),
    /// It may exit, and does unless it reads a direct region, a page, or any RAM at a constant
    /// address.
    Load(Transfer),
    /// It may exit, and does unless it writes unmarked words of a direct region.
    Store(Transfer),
    /// For a register file that the guest indexes as it runs, such as one with windows. These copy
    /// between a row of the bank and the row, outside it, that starts with the slot.
    ReadBank(Slot, BankIndex),
    WriteBank(BankIndex, Slot),
    /// If the test holds, the instruction is done and the core goes on at this address.
    Branch(Test, u32),
    /// The last op of its instruction.
    Jump(Jump),
    /// Many instructions may start with the same test for [`Condition::AnyBits`] of a constant.
    /// Host code does not repeat it.
    ExitIf(Test),
    /// The same, but host code may first try the guest's [`Routine`] of this number.
    TrapIf(Test, u8),
    /// The only op of its instruction.
    Exit,
    /// An exit that only reads this system register of the chip's into the slot. Idle-loop
    /// skipping can predict that. It is the last op of its instruction.
    ReadSystemRegister(Slot, u32),
}

impl Op {
    #[inline(always)]
    pub fn alu(op: AluOp, to: Slot, a: Slot, b: impl Into<Operand>) -> Self {
        let b = b.into();
        Self::Alu { op, to, a, b }
    }

    #[inline(always)]
    pub fn copy(to: Slot, from: impl Into<Operand>) -> Self {
        Self::alu(AluOp::Add, to, Slot::ZERO, from)
    }

    /// If it puts a constant into a slot, those two.
    #[inline]
    pub fn constant(self) -> Option<(Slot, u32)> {
        match self {
            Self::Alu {
                op,
                to,
                a: Slot::ZERO,
                b: Operand::Constant(b),
            } => Some((to, op.apply(0, b))),
            _ => None,
        }
    }
}

/// The low word of `high:low`, once that is shifted right by the low six bits of `by`.
#[inline(always)]
pub fn shift_pair(high: u32, low: u32, by: u32) -> u32 {
    (u64::from(high) << 32 | u64::from(low)).wrapping_shr(by) as u32
}

/// A guest's function for what the other ops cannot say. It gets a [`Call`]'s constant and the
/// values of `a` and `b`. It may also use [`Slot::FOR_HELPERS`].
pub type Helper = fn(&mut Slots, u32, u32, u32) -> u32;

/// Appends ops that do what the interpreter would for an instruction that [traps](Op::TrapIf), and
/// end in a jump through a slot. Only their tests may exit, which that instruction then does.
pub type Routine = fn(&mut Vec<Op>);

/// Puts the result of a [`Helper`] into `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Call {
    /// Its index in the guest's [`Convention`](super::Convention).
    pub helper: u8,
    pub constant: u32,
    pub to: Slot,
    pub a: Slot,
    pub b: Slot,
    /// If this has a result, and the guest's floats are as [usual](super::Convention), then the
    /// helper gives the same and does nothing else. So host code need not call it.
    pub shortcut: Option<FloatOp>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    Slot(Slot),
    Constant(u32),
}

impl From<Slot> for Operand {
    #[inline(always)]
    fn from(slot: Slot) -> Self {
        match slot {
            Slot::ZERO => Self::Constant(0),
            _ => Self::Slot(slot),
        }
    }
}

impl From<u32> for Operand {
    #[inline(always)]
    fn from(value: u32) -> Self {
        Self::Constant(value)
    }
}

/// [`apply`](Self::apply) defines these. None of them traps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AluOp {
    Add,
    /// These three multiply the first operand.
    AddTimes2,
    AddTimes4,
    AddTimes8,
    Sub,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateRight,
    Less,
    LessSigned,
    Mul,
    MulHigh,
    MulHighSigned,
    /// Of a signed number and an unsigned one.
    MulHighMixed,
    Div,
    DivSigned,
    Rem,
    RemSigned,
    /// In how many bits, from the top, the two agree.
    LeadingEqualBits,
}

impl AluOp {
    #[cfg(test)]
    #[rustfmt::skip]
    pub const ALL: [Self; 23] = {
        use AluOp::*;
        [
            Add, Sub, And, Or, Xor, ShiftLeft, ShiftRight, ShiftRightSigned, Less, LessSigned,
            Mul, MulHigh, MulHighSigned, MulHighMixed, Div, DivSigned, Rem, RemSigned,
            LeadingEqualBits, RotateRight, AddTimes2, AddTimes4, AddTimes8,
        ]
    };

    #[inline(always)]
    pub fn apply(self, a: u32, b: u32) -> u32 {
        let signed = |value: u32| i64::from(value as i32);
        match self {
            Self::Add => a.wrapping_add(b),
            Self::AddTimes2 => (a << 1).wrapping_add(b),
            Self::AddTimes4 => (a << 2).wrapping_add(b),
            Self::AddTimes8 => (a << 3).wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b),
            Self::ShiftRight => a.wrapping_shr(b),
            Self::ShiftRightSigned => (a as i32).wrapping_shr(b) as u32,
            Self::RotateRight => a.rotate_right(b),
            Self::Less => (a < b).into(),
            Self::LessSigned => ((a as i32) < b as i32).into(),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => ((u64::from(a) * u64::from(b)) >> 32) as u32,
            Self::MulHighSigned => ((signed(a) * signed(b)) >> 32) as u32,
            Self::MulHighMixed => ((signed(a) * i64::from(b)) >> 32) as u32,
            Self::Div => a.checked_div(b).unwrap_or(u32::MAX),
            Self::DivSigned => signed(a).checked_div(signed(b)).unwrap_or(-1) as u32,
            Self::Rem => a.checked_rem(b).unwrap_or(a),
            Self::RemSigned => (signed(a).checked_rem(signed(b))).map_or(a, |rest| rest as u32),
            Self::LeadingEqualBits => (a ^ b).leading_zeros(),
        }
    }

    #[inline]
    pub fn is_commutative(self) -> bool {
        use AluOp::*;
        matches!(self, Add | And | Or | Xor | Mul | MulHigh | MulHighSigned)
    }
}

/// Between `slot` and the memory at `base + offset`, which need not be aligned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transfer {
    pub slot: Slot,
    pub base: Slot,
    pub offset: u32,
    pub width: Width,
}

/// How much is transferred, and how a load extends it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Width {
    U8,
    I8,
    U16,
    I16,
    U32,
}

impl Width {
    /// In bytes.
    #[inline(always)]
    pub fn size(self) -> u32 {
        match self {
            Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 => 4,
        }
    }
}

/// The row of [`Slot::BANK`] that is `offset` after the one in the top bits of `base`. That wraps
/// around within the bank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BankIndex {
    pub base: Slot,
    pub offset: u8,
}

impl BankIndex {
    pub const MASK: u32 = ((Slot::BANK.end - Slot::BANK.start) / Slot::ROW_LENGTH - 1) as u32;

    pub const SHIFT: u32 = Self::MASK.leading_zeros();

    /// The first slot of the row, given what `base` holds.
    #[inline(always)]
    pub fn resolve(self, base: u32) -> Slot {
        let row = ((base >> Self::SHIFT) + u32::from(self.offset)) & Self::MASK;
        Slot(Slot::BANK.start + row as u8 * Slot::ROW_LENGTH)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Test {
    pub condition: Condition,
    pub a: Slot,
    pub b: Operand,
}

impl Test {
    #[inline(always)]
    pub fn new(a: Slot, condition: Condition, b: impl Into<Operand>) -> Self {
        let b = b.into();
        Self { condition, a, b }
    }

    pub fn opposite(self) -> Self {
        use Condition::*;
        let condition = match self.condition {
            Equal => NotEqual,
            NotEqual => Equal,
            Less => NotLess,
            NotLess => Less,
            LessSigned => NotLessSigned,
            NotLessSigned => LessSigned,
            AnyBits => NoBits,
            NoBits => AnyBits,
        };
        Self { condition, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Condition {
    Equal,
    NotEqual,
    Less,
    NotLess,
    LessSigned,
    NotLessSigned,
    /// Whether the two have a set bit in common.
    AnyBits,
    NoBits,
}

impl Condition {
    #[inline(always)]
    pub fn holds(self, a: u32, b: u32) -> bool {
        match self {
            Self::Equal => a == b,
            Self::NotEqual => a != b,
            Self::Less => a < b,
            Self::NotLess => a >= b,
            Self::LessSigned => (a as i32) < b as i32,
            Self::NotLessSigned => a as i32 >= b as i32,
            Self::AnyBits => a & b != 0,
            Self::NoBits => a & b == 0,
        }
    }
}

/// To `base + offset`, less the bits in `clear`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Jump {
    pub base: Slot,
    pub offset: u32,
    pub clear: u8,
    /// For a call: a slot, and the return address that it gets once `base` has been read.
    pub link: Option<(Slot, u32)>,
}

impl Jump {
    /// Where it goes, given what `base` holds.
    #[inline(always)]
    pub fn target(&self, base: u32) -> u32 {
        base.wrapping_add(self.offset) & !u32::from(self.clear)
    }
}
