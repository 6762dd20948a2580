//! Decoded instructions. Those that differ only in their operands are one kind.

use super::registers::{DISCARD, STACK_POINTER, WINDOW, needs};
use crate::jit::ir::{AluOp, Condition, Slot, Slots, Width};

/// `r`, `s`, `t`, `imm` and `extra` are the fields of an [`Instruction`], and `b` is its
/// [second operand](Instruction::b).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Nop,
    /// `r = s op b`.
    Alu(AluOp),
    /// The same, but it traps if `t` is zero.
    Divide(AluOp),
    /// `r = (s << imm) - t`.
    SubScaled,
    /// `r = s >> imm & extra`.
    Extract,
    /// `r = s`, extended from all but its top `imm` bits.
    SignExtend,
    /// `r = s`, kept between `!imm` and `imm`.
    Clamp,
    Abs,
    /// `r = s` if the condition holds of `s` and `t`, else `r = t`.
    Select(Condition),
    /// `r = s` if the condition holds of `t` and `imm`.
    MoveIf(Condition),
    /// Of the low halves, which this right shift extends.
    Mul16(AluOp),
    Nsa,
    /// `r = s:t >> SAR`.
    ShiftPair,
    Sra,
    /// `SAR = s << imm & 31`, or 32 less that for a shift to the left.
    SetShift {
        is_left: bool,
    },
    /// `r = s` and `s = r & imm`.
    Exchange,
    /// `r` is what the unit makes of `s`, `t` and the instruction's bits, which are in `extra`.
    Compute(Unit),
    /// At `s + b`.
    Load(Width),
    Store(Width),
    /// At `s`, and then `s += b`.
    LoadThenAdd,
    StoreThenAdd,
    /// MAC16 does what `extra` says, if anything. Then `s += imm`, and `r` is loaded from there.
    AddThenLoad,
    /// To `extra`, if the condition holds of `s` and `b`.
    Branch(Condition),
    /// The same, of `!s` and `t`.
    BranchOnInverse(Condition),
    /// The same, of `s` and the bit whose number is `t`.
    BranchOnBit(Condition),
    /// From `imm` to `extra`, `s` times. It is skipped if the condition holds of zero and `s`.
    Loop(Option<Condition>),
    /// With the frame size in `imm`.
    Entry,
    Movsp,
    /// To `s + extra`.
    Jump,
    /// The same, with `r = imm`. The top two bits of that are the increment, if it has one.
    Call,
    /// `extra` has the top two bits of the address.
    Retw,
    System(System),
    /// Stands for an instruction on which a guard may act.
    Guarded,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Fpu,
    Mac16,
    Booleans,
    /// A comparison of the FPU's, whose result is 1 or 0. Only the IR uses it.
    Comparison,
}

/// An instruction that needs more than slots and memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum System {
    /// `r` gets the system register `extra`, in which the bits that `b` has become those of `s`.
    Exchange,
    /// The same register gets the bits of `imm`.
    SetBits,
    /// With the level in `imm`, as for the next two.
    Rsil,
    Waiti,
    Rfi,
    Rfe,
    Rfde,
    Rfwo,
    Rfwu,
    Rotw,
    S32c1i,
    /// These three are for the attributes in `t`, of the region that has the address `s`.
    ProbeTlb,
    ReadTlb,
    WriteTlb,
    Syscall,
    /// With its bit of `DEBUGCAUSE` in `imm`.
    Break,
    JumpToSelf,
    /// A load or a store of the vector unit, with its row of their table in `imm`. This and the
    /// next have their bits in `extra`.
    Pie,
    Illegal,
    /// At `imm`.
    FetchFault,
}

/// Whether a loop may end after an instruction. `LEND` decides whether one does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LoopEnd {
    No,
    /// With the offset that its `loop` instruction has.
    Near(u8),
    Far,
}

/// Whatever is relative to `pc` is already resolved. An unused source is [`Slot::ZERO`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instruction {
    pub kind: Kind,
    /// The result, or what is stored.
    pub r: Slot,
    pub s: Slot,
    pub t: Slot,
    pub needs: u8,
    pub loop_end: LoopEnd,
    pub imm: u32,
    pub extra: u32,
}

impl Instruction {
    pub const fn new(kind: Kind) -> Self {
        Self {
            kind,
            r: DISCARD,
            s: Slot::ZERO,
            t: Slot::ZERO,
            needs: 0,
            loop_end: LoopEnd::No,
            imm: 0,
            extra: 0,
        }
    }

    pub fn system(kind: System) -> Self {
        Self::new(Kind::System(kind))
    }

    /// It needs those of the slots that are in the window.
    pub fn of(kind: Kind, r: Slot, s: Slot, t: Slot) -> Self {
        let in_window = |slot: &Slot| WINDOW.iter().position(|other| other == slot);
        let highest = [r, s, t].iter().filter_map(in_window).max().unwrap_or(0);
        let this = Self::new(kind).needing(needs::register(highest as u32));
        Self { r, s, t, ..this }
    }

    pub fn needing(self, flags: u32) -> Self {
        let needs = self.needs | flags as u8;
        Self { needs, ..self }
    }

    pub fn imm(self, imm: u32) -> Self {
        Self { imm, ..self }
    }

    pub fn extra(self, extra: u32) -> Self {
        Self { extra, ..self }
    }

    /// The second operand: `t` or `imm`, whichever the instruction has.
    #[inline(always)]
    pub fn b(&self, slots: &Slots) -> u32 {
        slots[self.t] | self.imm
    }

    #[inline]
    pub fn ends_block(self) -> bool {
        use Kind::*;
        matches!(self.kind, Jump | Call | Retw | System(_) | Guarded)
    }

    pub fn may_write_stack_pointer(self) -> bool {
        use Kind::*;
        match self.kind {
            Store(_) => false,
            Entry | Retw | System(_) => true,
            Exchange | LoadThenAdd | StoreThenAdd | AddThenLoad if self.s == STACK_POINTER => true,
            _ => self.r == STACK_POINTER,
        }
    }
}
