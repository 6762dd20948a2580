//! Enters the handlers of exceptions and interrupts, and returns from them.

use super::instruction::Instruction;
use super::registers::{DEPC, EPC1, EPS2, EXCCAUSE, EXCVADDR, FRAMES, PS, VECBASE};
use super::status::{self, EXCM, INTLEVEL, UM};
use super::{Processor, debug, loops, windows};
use crate::core::{Exception, Exit, Trap};

/// The values of `EXCCAUSE`.
const ILLEGAL_INSTRUCTION: u32 = 0;
const SYSCALL: u32 = 1;
pub const LEVEL_1_INTERRUPT: u32 = 4;
pub const ALLOCA: u32 = 5;
const INTEGER_DIVIDE_BY_ZERO: u32 = 6;
const INST_FETCH_PROHIBITED: u32 = 20;
const LOAD_PROHIBITED: u32 = 28;
const STORE_PROHIBITED: u32 = 29;
pub const COPROCESSOR_0_DISABLED: u32 = 32;

/// Vectors, from `VECBASE`. Those of the windows come first: overflow and underflow for each
/// increment.
pub const VECTOR_SIZE: u32 = 0x40;
pub const LEVEL_2_VECTOR: u32 = 0x180;
const KERNEL_VECTOR: u32 = 0x300;
const USER_VECTOR: u32 = 0x340;
const DOUBLE_EXCEPTION_VECTOR: u32 = 0x3c0;

pub fn trap(cause: Exception, value: u32) -> Exit {
    Exit::Trap(Trap { cause, value })
}

pub fn illegal(instruction: &Instruction) -> Trap {
    Trap {
        cause: Exception::IllegalInstruction,
        value: instruction.extra,
    }
}

pub fn take_trap(cpu: &mut Processor, trap: Trap) {
    let cause = match trap.cause {
        Exception::Breakpoint if debug::is_masked(&cpu.slots) => return loops::advance(cpu),
        Exception::Breakpoint => return enter_level(cpu, debug::LEVEL),
        Exception::IllegalInstruction | Exception::UnsupportedInstruction(_) => ILLEGAL_INSTRUCTION,
        Exception::EnvironmentCall | Exception::UserEnvironmentCall => SYSCALL,
        Exception::DivisionByZero => INTEGER_DIVIDE_BY_ZERO,
        Exception::InstructionAccessFault => INST_FETCH_PROHIBITED,
        Exception::LoadAccessFault => LOAD_PROHIBITED,
        Exception::StoreAccessFault => STORE_PROHIBITED,
    };
    if cause >= INST_FETCH_PROHIBITED {
        cpu.slots[EXCVADDR] = trap.value;
    }
    debug::uncount(&mut cpu.slots);
    enter_general(cpu, cause);
}

fn go_to_vector(cpu: &mut Processor, vector: u32) {
    let masked = status::read(&cpu.slots) | EXCM;
    status::write(&mut cpu.slots, masked);
    cpu.pc = cpu.slots[VECBASE].wrapping_add(vector);
}

pub fn enter_general(cpu: &mut Processor, cause: u32) {
    let (saved, vector) = match cpu.slots[PS] & (EXCM | UM) {
        0 => (EPC1, KERNEL_VECTOR),
        UM => (EPC1, USER_VECTOR),
        _ => (DEPC, DOUBLE_EXCEPTION_VECTOR),
    };
    (cpu.slots[saved], cpu.slots[EXCCAUSE]) = (cpu.pc, cause);
    go_to_vector(cpu, vector);
}

/// For level 2 and up.
pub fn enter_level(cpu: &mut Processor, level: u32) {
    let slots = &mut cpu.slots;
    (slots[EPC1.plus(level - 1)], slots[EPS2.plus(level - 2)]) = (cpu.pc, status::read(slots));
    status::write_field(slots, INTLEVEL, level);
    go_to_vector(cpu, LEVEL_2_VECTOR + VECTOR_SIZE * (level - 2));
}

/// Has the nearest frame above the window's own spilled.
pub fn enter_overflow(cpu: &mut Processor) {
    let distance_to_next = |frames: u32| (frames >> 1).trailing_zeros() + 1;
    let distance = distance_to_next(cpu.slots[FRAMES]);
    windows::rotate_for_handler(&mut cpu.slots, distance);
    let size = distance_to_next(cpu.slots[FRAMES]).min(3);
    cpu.slots[EPC1] = cpu.pc;
    go_to_vector(cpu, 2 * VECTOR_SIZE * (size - 1));
}

/// Has the caller's frame filled.
pub fn enter_underflow(cpu: &mut Processor, increment: u32) {
    windows::rotate_for_handler(&mut cpu.slots, increment.wrapping_neg());
    cpu.slots[EPC1] = cpu.pc;
    go_to_vector(cpu, 2 * VECTOR_SIZE * (increment - 1) + VECTOR_SIZE);
}

/// `rfe`.
pub fn leave_general(cpu: &mut Processor) {
    let unmasked = status::read(&cpu.slots) & !EXCM;
    status::write(&mut cpu.slots, unmasked);
    cpu.pc = cpu.slots[EPC1];
}

/// `rfi`.
pub fn leave_level(cpu: &mut Processor, level: u32) {
    let saved = cpu.slots[EPS2.plus(level - 2)];
    status::write(&mut cpu.slots, saved);
    cpu.pc = cpu.slots[EPC1.plus(level - 1)];
}
