//! Machine and user mode: traps, interrupts, and the instructions that deal with them.

use super::Hart;
use super::csr::{Csr, CsrAccess, MIE, MPIE, MPP, MPTE, MTE, TW};
use super::instruction::{Instruction, Kind};
use super::registers::{
    AWAITED, MCAUSE, MEPC, MSTATUS, MTVAL, MTVEC, RESERVATION, TCONTROL, USER_MODE,
};
use crate::bits::{bit, when};
use crate::core::{Access, Core, Exception, Exit, Trap};
use crate::jit::ir::Slots;

/// In `mcause`.
const INTERRUPT: u32 = bit(31);

fn exception_code(exception: Exception) -> u32 {
    match exception {
        Exception::InstructionAccessFault => 1,
        // A hart raises only the first of these itself.
        Exception::IllegalInstruction
        | Exception::DivisionByZero
        | Exception::UnsupportedInstruction(_) => 2,
        Exception::Breakpoint => 3,
        Exception::LoadAccessFault => 5,
        Exception::StoreAccessFault => 7,
        Exception::UserEnvironmentCall => 8,
        Exception::EnvironmentCall => 11,
    }
}

#[inline(always)]
pub fn in_user_mode(slots: &Slots) -> bool {
    slots[USER_MODE] != 0
}

#[inline(always)]
pub fn takes_interrupts(slots: &Slots) -> bool {
    slots[MSTATUS] & MIE != 0 || in_user_mode(slots)
}

#[inline(always)]
pub fn allows_fast_path(slots: &Slots) -> bool {
    slots[MSTATUS] & slots[AWAITED] | slots[USER_MODE] == 0
}

#[inline]
pub fn sense_interrupts(hart: &mut Hart) {
    hart.slots[AWAITED] = when(hart.interrupts != 0, MIE);
}

/// Of several lines, the lowest is taken.
#[inline(always)]
pub fn take_interrupt(hart: &mut Hart) {
    if hart.interrupts != 0 {
        hart.is_waiting = false;
        if takes_interrupts(&hart.slots) {
            let line = hart.interrupts.trailing_zeros();
            enter_handler(hart, INTERRUPT | line, line);
        }
    }
}

pub fn take_trap(hart: &mut Hart, trap: Trap) {
    hart.slots[MTVAL] = trap.value;
    enter_handler(hart, exception_code(trap.cause), 0);
}

fn enter_handler(hart: &mut Hart, cause: u32, vector: u32) {
    let slots = &mut hart.slots;
    let (status, mode) = (slots[MSTATUS], when(!in_user_mode(slots), MPP));
    (slots[MEPC], slots[MCAUSE], slots[USER_MODE]) = (hart.pc, cause, 0);
    slots[MSTATUS] = status & TW | mode | when(status & MIE != 0, MPIE);
    slots[TCONTROL] = when(slots[TCONTROL] & MTE != 0, MPTE);
    slots[RESERVATION] = 0;
    hart.pc = slots[MTVEC].wrapping_add(4 * vector);
}

fn leave_handler(hart: &mut Hart) {
    let slots = &mut hart.slots;
    let status = slots[MSTATUS];
    slots[MSTATUS] = status & TW | MPIE | when(status & MPIE != 0, MIE);
    slots[USER_MODE] = (status & MPP == 0).into();
    slots[TCONTROL] = when(slots[TCONTROL] & MPTE != 0, MTE);
    hart.pc = slots[MEPC];
}

pub fn illegal(instruction: Instruction) -> Trap {
    Trap {
        cause: Exception::IllegalInstruction,
        value: instruction.imm,
    }
}

/// Runs the hart's current instruction; `None` if it has now run.
#[inline]
pub fn execute(hart: &mut Hart) -> Option<Exit> {
    let trap = |cause, value| Some(Exit::Trap(Trap { cause, value }));
    let (instruction, user) = (hart.current.instruction, in_user_mode(&hart.slots));
    if let Some(access) = CsrAccess::of(instruction).filter(|access| access.is_legal(user)) {
        return access_csr(hart, access);
    }
    match instruction.kind {
        Kind::JumpToSelf => Some(Exit::Idle),
        Kind::Mret if !user => {
            leave_handler(hart);
            None
        }
        Kind::Wfi if !user || hart.slots[MSTATUS] & TW == 0 => {
            hart.is_waiting = true;
            hart.complete(0);
            None
        }
        Kind::Ecall if user => trap(Exception::UserEnvironmentCall, 0),
        Kind::Ecall => trap(Exception::EnvironmentCall, 0),
        Kind::Ebreak => Some(Exit::Breakpoint),
        Kind::FetchFault => trap(Exception::InstructionAccessFault, instruction.imm),
        _ => Some(Exit::Trap(illegal(instruction))),
    }
}

#[inline(always)]
fn access_csr(hart: &mut Hart, access: CsrAccess) -> Option<Exit> {
    let (number, write) = (access.number, access.write(&hart.slots));
    let Some(csr) = Csr::find(number) else {
        return Some(Exit::Access(Access::SystemRegister { number, write }));
    };
    let old = csr.exchange(&mut hart.slots, write);
    hart.complete(old);
    None
}
