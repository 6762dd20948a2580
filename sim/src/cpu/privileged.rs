//! Machine mode: the standard CSRs, traps and interrupts.

use std::fmt;

use super::decode::{Kind, Op};
use super::{Access, Cpu, Exit};
use crate::bits::{Field, bit, when};

const MSTATUS: u32 = 0x300;
const MISA: u32 = 0x301;
const MTVEC: u32 = 0x305;
const MSCRATCH: u32 = 0x340;
const MEPC: u32 = 0x341;
const MCAUSE: u32 = 0x342;
const MTVAL: u32 = 0x343;

const MIE: u32 = bit(3);
const MPIE: u32 = bit(7);
const MPP: u32 = Field(12, 11).mask();
const TW: u32 = bit(21);
const RV32IMC: u32 = 0x4000_1104;
const INTERRUPT: u32 = bit(31);
const VECTOR_BASE: u32 = Field(31, 2).mask();
const VECTORED: u32 = 1;

/// Why an instruction trapped. The values are those of `mcause`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Exception {
    InstructionAccessFault = 1,
    IllegalInstruction = 2,
    Breakpoint = 3,
    LoadAccessFault = 5,
    StoreAccessFault = 7,
    EnvironmentCall = 11,
}

impl fmt::Display for Exception {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::InstructionAccessFault => "instruction access fault",
            Self::IllegalInstruction => "illegal instruction",
            Self::Breakpoint => "breakpoint",
            Self::LoadAccessFault => "load access fault",
            Self::StoreAccessFault => "store access fault",
            Self::EnvironmentCall => "environment call",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trap {
    pub cause: Exception,
    /// For `mtval`.
    pub value: u32,
}

/// What a CSR instruction does to its register.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CsrWrite {
    clear: u32,
    set: u32,
}

impl CsrWrite {
    pub fn apply(self, old: u32) -> u32 {
        old & !self.clear | self.set
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Csrs {
    mstatus: u32,
    mtvec: u32,
    mscratch: u32,
    mepc: u32,
    mcause: u32,
    mtval: u32,
}

impl Csrs {
    /// Returns the old value, or `None` if the register is not one of the hart's own.
    fn exchange(&mut self, number: u32, write: CsrWrite) -> Option<u32> {
        let (register, writable, fixed) = match number {
            MISA => return Some(RV32IMC),
            MSTATUS => (&mut self.mstatus, MIE | MPIE | MPP | TW, 0),
            MTVEC => (&mut self.mtvec, VECTOR_BASE, VECTORED),
            MSCRATCH => (&mut self.mscratch, u32::MAX, 0),
            MEPC => (&mut self.mepc, !1, 0),
            MCAUSE => (&mut self.mcause, u32::MAX, 0),
            MTVAL => (&mut self.mtval, u32::MAX, 0),
            _ => return None,
        };
        let old = *register | fixed;
        *register = write.apply(old) & writable;
        Some(old)
    }
}

impl Cpu {
    pub fn take_trap(&mut self, trap: Trap) {
        self.csrs.mtval = trap.value;
        self.enter_handler(trap.cause as u32, 0);
    }

    pub(super) fn take_interrupt_if_enabled(&mut self, line: u8) {
        if self.csrs.mstatus & MIE != 0 {
            self.enter_handler(INTERRUPT | u32::from(line), line.into());
        }
    }

    fn enter_handler(&mut self, cause: u32, vector: u32) {
        let csrs = &mut self.csrs;
        csrs.mepc = self.pc;
        csrs.mcause = cause;
        csrs.mstatus = csrs.mstatus & TW | MPP | when(csrs.mstatus & MIE != 0, MPIE);
        self.pc = csrs.mtvec.wrapping_add(4 * vector);
    }

    pub(super) fn run_privileged(&mut self, op: Op) -> Option<Exit> {
        let trap = |cause, value| Some(Exit::Trap(Trap { cause, value }));
        let (register, literal) = (self.x[usize::from(op.rs1)], u32::from(op.rs1));
        match op.kind {
            Kind::Csrrw => self.access_csr(op.imm, u32::MAX, register),
            Kind::Csrrs => self.access_csr(op.imm, 0, register),
            Kind::Csrrc => self.access_csr(op.imm, register, 0),
            Kind::Csrrwi => self.access_csr(op.imm, u32::MAX, literal),
            Kind::Csrrsi => self.access_csr(op.imm, 0, literal),
            Kind::Csrrci => self.access_csr(op.imm, literal, 0),
            Kind::Mret => {
                let status = self.csrs.mstatus;
                self.csrs.mstatus = status & (TW | MPP) | MPIE | when(status & MPIE != 0, MIE);
                self.pc = self.csrs.mepc;
                None
            }
            Kind::Wfi => {
                self.waiting = true;
                self.complete(0);
                None
            }
            Kind::Ecall => trap(Exception::EnvironmentCall, 0),
            Kind::Ebreak => Some(Exit::Ebreak),
            Kind::FetchFault => trap(Exception::InstructionAccessFault, op.imm),
            _ => trap(Exception::IllegalInstruction, op.imm),
        }
    }

    fn access_csr(&mut self, number: u32, clear: u32, set: u32) -> Option<Exit> {
        let write = CsrWrite { clear, set };
        let Some(old) = self.csrs.exchange(number, write) else {
            return Some(Exit::Access(Access::Csr { number, write }));
        };
        self.complete(old);
        None
    }
}
