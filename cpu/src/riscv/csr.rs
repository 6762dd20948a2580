//! The standard CSRs that the hart keeps in its slots, and the instructions that access any CSR.

use super::instruction::{Instruction, Kind};
use super::registers::{MCAUSE, MEPC, MISA, MSCRATCH, MSTATUS, MTVAL, MTVEC, TCONTROL};
use crate::bits::{Field, bit};
use crate::core::RegisterWrite;
use crate::jit::ir::{Operand, Slot, Slots};

/// In `mstatus`. The upper bit of `MPP` is tied to the lower.
pub const MIE: u32 = bit(3);
pub const MPIE: u32 = bit(7);
pub const MPP_LOW: u32 = bit(11);
pub const MPP: u32 = MPP_LOW | MPP_LOW << 1;
pub const TW: u32 = bit(21);
/// In `tcontrol`, these do for the triggers what `MIE` and `MPIE` do for interrupts.
pub const MTE: u32 = bit(3);
pub const MPTE: u32 = bit(7);
/// In `misa`, whose slot holds any further extension.
const RV32IMCU: u32 = 0x4010_1104;
pub const ATOMICS: u32 = bit(0);
/// In `mtvec`.
const VECTOR_BASE: u32 = Field(31, 2).mask();
const VECTORED: u32 = 1;

const NUMBER: Field = Field(31, 20);
/// Within a CSR's number: the least privilege that reaches it, and whether it is read-only.
const PRIVILEGE: Field = Field(9, 8);
const READ_ONLY: u32 = Field(11, 10).mask();

#[derive(Clone, Copy)]
pub struct Csr {
    pub slot: Slot,
    pub writable: u32,
    /// Bits that read as one, and are not in the slot.
    pub fixed: u32,
}

impl Csr {
    /// `None` if the register is not one of these.
    #[inline(always)]
    pub fn find(number: u32) -> Option<Self> {
        let (slot, writable, fixed) = match number {
            0x300 => (MSTATUS, MIE | MPIE | MPP_LOW | TW, 0),
            0x301 => (MISA, 0, RV32IMCU),
            0x305 => (MTVEC, VECTOR_BASE, VECTORED),
            0x340 => (MSCRATCH, u32::MAX, 0),
            0x341 => (MEPC, !1, 0),
            0x342 => (MCAUSE, u32::MAX, 0),
            0x343 => (MTVAL, u32::MAX, 0),
            0x7a5 => (TCONTROL, MTE | MPTE, 0),
            _ => return None,
        };
        Some(Self {
            slot,
            writable,
            fixed,
        })
    }

    /// Returns the old value.
    #[inline(always)]
    pub fn exchange(self, slots: &mut Slots, write: RegisterWrite) -> u32 {
        let old = slots[self.slot] | self.fixed;
        if self.writable != 0 {
            slots[self.slot] = write.apply(old) & self.writable;
        }
        if self.slot == MSTATUS {
            slots[MSTATUS] |= (slots[MSTATUS] & MPP_LOW) << 1;
        }
        old
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Action {
    Write,
    Set,
    Clear,
}

/// One of the six CSR instructions.
#[derive(Clone, Copy)]
pub struct CsrAccess {
    pub number: u32,
    /// `None` if it only reads.
    pub action: Option<Action>,
    pub operand: Operand,
}

impl CsrAccess {
    #[inline(always)]
    pub fn of(instruction: Instruction) -> Option<Self> {
        let Instruction { kind, rs1, imm, .. } = instruction;
        let (register, literal) = (rs1.into(), Operand::Constant(rs1.0.into()));
        let (action, operand) = match kind {
            Kind::Csrrw => (Action::Write, register),
            Kind::Csrrs => (Action::Set, register),
            Kind::Csrrc => (Action::Clear, register),
            Kind::Csrrwi => (Action::Write, literal),
            Kind::Csrrsi => (Action::Set, literal),
            Kind::Csrrci => (Action::Clear, literal),
            _ => return None,
        };
        Some(Self {
            number: NUMBER.of(imm),
            action: (action == Action::Write || rs1 != Slot::ZERO).then_some(action),
            operand,
        })
    }

    #[inline(always)]
    pub fn is_legal(self, in_user_mode: bool) -> bool {
        let is_privileged = PRIVILEGE.of(self.number) != 0;
        let is_read_only = self.number & READ_ONLY == READ_ONLY;
        !(in_user_mode && is_privileged || self.action.is_some() && is_read_only)
    }

    #[inline(always)]
    pub fn write(self, slots: &Slots) -> RegisterWrite {
        let value = match self.operand {
            Operand::Slot(slot) => slots[slot],
            Operand::Constant(value) => value,
        };
        let (clear, set) = match self.action {
            None => (0, 0),
            Some(Action::Write) => (u32::MAX, value),
            Some(Action::Set) => (0, value),
            Some(Action::Clear) => (value, 0),
        };
        RegisterWrite { clear, set }
    }
}
