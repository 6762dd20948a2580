//! An RV32IMC or RV32IMAC hart with machine and user mode.

mod atomic;
mod backtrace;
mod compressed;
mod csr;
mod decode;
mod execute;
mod instruction;
mod lockup;
mod lower;
mod pmp;
mod privileged;
mod protection;
mod registers;
#[cfg(test)]
mod tests;
mod triggers;

use csr::Csr;
use instruction::{Instruction, Kind};
use protection::Protection;
pub use registers::Registers;

use crate::bits::when;
use crate::core::{Access, Exit, RegisterWrite, Trap};
use crate::exec::{Cpu, Guest, Step};
use crate::jit::CodeCache;
use crate::jit::ir::{Op, Slot, Slots};
use crate::memory::{AccessKind, GuestMemory, Span};

/// A RISC-V [`Core`](crate::core::Core).
pub type Hart = Cpu<Rv32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Model {
    /// The entries of its PMP have no priority.
    Rv32imc,
    Rv32imac,
}

impl Hart {
    /// `index` tells it from the other cores that share its memory. They count from 0 to at most 6.
    pub fn new(model: Model, index: usize, pc: u32) -> Self {
        let protection = Protection::new(model);
        Self::with_guest(Rv32 { model, protection }, index, pc)
    }
}

/// The instruction set of a [`Hart`].
#[derive(Clone, Debug)]
pub struct Rv32 {
    model: Model,
    protection: Protection,
}

impl Guest for Rv32 {
    type Instruction = Instruction;
    type Snapshot = Registers;

    const GUARDED: Instruction = Instruction::bare(Kind::Guarded, 0);
    const STACK_POINTER: Slot = registers::STACK_POINTER;
    const CALL_STATE: &[Slot] = &[Self::STACK_POINTER, registers::RETURN_ADDRESS];
    const ALIGNMENT: u32 = 2;

    fn code_cache() -> &'static CodeCache {
        &registers::CODE_CACHE
    }

    fn reset(&mut self, slots: &mut Slots) {
        self.protection = Protection::new(self.model);
        slots[registers::MISA] = when(self.model == Model::Rv32imac, csr::ATOMICS);
    }

    #[inline]
    fn decode(&self, memory: &GuestMemory, pc: u32) -> (Instruction, u32) {
        decode::fetch(self.model, memory, pc)
    }

    #[inline]
    fn ends_block(instruction: Instruction) -> bool {
        instruction.ends_block()
    }

    #[inline]
    fn writes_stack_pointer(instruction: Instruction) -> bool {
        instruction.rd == Self::STACK_POINTER
    }

    fn with_stack_check(instruction: Instruction) -> Instruction {
        let kind = match instruction.kind {
            Kind::Addi => Kind::MoveStack,
            Kind::Add => Kind::AddToStack,
            Kind::Sub => Kind::SubFromStack,
            Kind::Lw => Kind::LoadStack,
            _ => return Self::GUARDED,
        };
        Instruction {
            kind,
            ..instruction
        }
    }

    #[inline(always)]
    fn execute(
        instruction: &Instruction,
        next: impl FnOnce() -> u32,
        slots: &mut Slots,
        memory: &mut GuestMemory,
    ) -> Step {
        execute::execute(instruction, next, slots, memory)
    }

    #[inline]
    fn lower(instruction: Instruction, next: u32, ops: &mut Vec<Op>) {
        lower::lower(instruction, next, ops);
    }

    #[inline(always)]
    fn data_access(instruction: &Instruction, slots: &Slots) -> Option<Access> {
        execute::data_access(instruction, slots)
    }

    #[inline(always)]
    fn complete(hart: &mut Hart, value: u32) {
        execute::complete(&hart.current.instruction, value, &mut hart.slots);
        hart.pc = hart.current.next;
    }

    #[inline]
    fn execute_system(hart: &mut Hart, memory: &mut GuestMemory) -> Option<Exit> {
        match hart.current.instruction.kind {
            Kind::Atomic => atomic::execute(hart, memory),
            _ => privileged::execute(hart),
        }
    }

    #[inline(always)]
    fn guards_every_instruction(slots: &Slots) -> bool {
        privileged::in_user_mode(slots)
    }

    #[inline(always)]
    fn allows_fast_path(slots: &Slots) -> bool {
        privileged::allows_fast_path(slots)
    }

    #[inline]
    fn sense_interrupts(hart: &mut Hart) {
        privileged::sense_interrupts(hart);
    }

    #[inline(always)]
    fn take_interrupt(hart: &mut Hart) {
        privileged::take_interrupt(hart);
    }

    fn take_trap(hart: &mut Hart, trap: Trap) {
        privileged::take_trap(hart, trap);
    }

    fn illegal_instruction(instruction: Instruction) -> Trap {
        privileged::illegal(instruction)
    }

    fn protected_spans(&self, _: &Slots, kind: AccessKind) -> impl Iterator<Item = Span> {
        self.protection.spans(kind)
    }

    fn check_access(
        &mut self,
        slots: &mut Slots,
        kind: AccessKind,
        address: u32,
        size: u32,
    ) -> Option<Trap> {
        self.protection.check(slots, kind, address, size)
    }

    fn exchange_protection_register(&mut self, number: u32, write: RegisterWrite) -> Option<u32> {
        self.protection.exchange(number, write)
    }

    fn exchange_system_register(hart: &mut Hart, number: u32, write: RegisterWrite) -> Option<u32> {
        Some(Csr::find(number)?.exchange(&mut hart.slots, write))
    }

    fn register(slots: &Slots, index: usize) -> u32 {
        slots.0[..registers::COUNT][index]
    }

    fn set_register(slots: &mut Slots, index: usize, value: u32) {
        slots.0[..registers::COUNT][index] = if index == 0 { 0 } else { value };
    }

    #[inline]
    fn snapshot(hart: &Hart) -> Registers {
        Registers::new(hart.pc, &hart.slots)
    }

    fn is_locked_up(hart: &Hart, memory: &GuestMemory) -> bool {
        let mepc = hart.slots[registers::MEPC];
        !privileged::takes_interrupts(&hart.slots) && lockup::has_given_up(hart.pc, mepc, memory)
    }
}
