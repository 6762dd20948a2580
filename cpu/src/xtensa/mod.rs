//! The Xtensa cores of the ESP32 (LX6) and the ESP32-S3 (LX7).
//!
//! A chip gives a [`Processor`] the levels of its interrupt lines, and holds its [`Timers`], since a
//! core knows no time. The core takes the routine exceptions itself: those of the register windows,
//! and of a disabled coprocessor.
//!
//! System registers have GDB's numbers: `0x30` for `f0`, `0x100` for `ar0`, and `0x200` or `0x300`
//! plus the number of a special register or a user register.

mod backtrace;
mod booleans;
mod debug;
mod decode;
mod exceptions;
mod execute;
mod fields;
mod fpu;
mod instruction;
mod interrupts;
mod lockup;
mod loops;
mod lower;
mod mac16;
mod model;
mod pie;
mod registers;
mod rounding;
mod special;
mod status;
mod system;
#[cfg(test)]
mod tests;
mod timers;
mod unsupported;
mod windows;

pub use backtrace::Registers;
use instruction::{Instruction, Kind};
pub use interrupts::EXTERNAL_LINES;
use loops::FarLoopEnds;
pub use model::Model;
pub use special::{CCOUNT, GPIO_IN, GPIO_OUT};
pub use timers::Timers;

use crate::core::{Access, Exit, RegisterWrite, Trap};
use crate::exec::{Cpu, Guest, Step};
use crate::jit::ir::{Op, Slot, Slots};
use crate::jit::{CodeCache, Convention};
use crate::memory::{AccessKind, GuestMemory, Span};

pub const RESET_VECTOR: u32 = 0x4000_0400;
/// `VECBASE` after a reset.
const ROM_VECTORS: u32 = 0x4000_0000;
/// `PRID`, by a core's index.
const PROCESSOR_IDS: [u32; 2] = [0xcdcd, 0xabab];

static CODE_CACHE: CodeCache = CodeCache::new(Convention {
    pinned: registers::PINNED,
    stack_pointer: registers::STACK_POINTER,
    modes: &[registers::UNAVAILABLE, registers::LBEG, registers::LEND],
    routines: &lower::ROUTINES,
    helpers: &execute::HELPERS,
    unusual_floats: &fpu::UNUSUAL,
});

/// An Xtensa [`Core`](crate::core::Core).
pub type Processor = Cpu<Xtensa>;

impl Processor {
    /// It starts at [`RESET_VECTOR`]. `index` tells it from the other core that shares its memory.
    ///
    /// # Panics
    /// Unless `index` is 0 or 1.
    pub fn new(model: Model, index: usize) -> Self {
        let guest = Xtensa {
            model,
            id: PROCESSOR_IDS[index],
            far_loop_ends: FarLoopEnds::default(),
        };
        Self::with_guest(guest, index, RESET_VECTOR)
    }
}

/// The instruction set of a [`Processor`].
#[derive(Clone, Debug)]
pub struct Xtensa {
    model: Model,
    id: u32,
    far_loop_ends: FarLoopEnds,
}

impl Guest for Xtensa {
    type Instruction = Instruction;
    type Snapshot = Registers;

    const GUARDED: Instruction = Instruction::new(Kind::Guarded);
    const STACK_POINTER: Slot = registers::STACK_POINTER;
    const CALL_STATE: &[Slot] = &[
        Self::STACK_POINTER,
        registers::a(0),
        registers::UNAVAILABLE,
        registers::FRAMES,
    ];
    const ALIGNMENT: u32 = 1;

    fn code_cache() -> &'static CodeCache {
        &CODE_CACHE
    }

    fn reset(&mut self, slots: &mut Slots) {
        use registers::{CONFIGID, FRAMES, PRID, VECBASE};
        (slots[PRID], slots[VECBASE]) = (self.id, ROM_VECTORS);
        slots[FRAMES] = windows::OWN_FRAME;
        [slots[CONFIGID], slots[CONFIGID.plus(1)]] = self.model.configuration_id();
        // Neither the ROM nor esp-hal enables the coprocessors before using them.
        slots[registers::CPENABLE] = 0xff;
        status::write(slots, status::AT_RESET);
    }

    fn decode(&self, memory: &GuestMemory, pc: u32) -> (Instruction, u32) {
        let (mut instruction, length) = decode::fetch(self.model, memory, pc);
        instruction.loop_end = loops::end_at(pc.wrapping_add(length), memory, &self.far_loop_ends);
        (instruction, length)
    }

    fn decodes_as(&self, earlier: &Self) -> bool {
        self.far_loop_ends == earlier.far_loop_ends
    }

    #[inline]
    fn ends_block(instruction: Instruction) -> bool {
        instruction.ends_block()
    }

    fn writes_stack_pointer(instruction: Instruction) -> bool {
        instruction.may_write_stack_pointer()
    }

    fn with_stack_check(_: Instruction) -> Instruction {
        Self::GUARDED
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

    fn lower(instruction: Instruction, next: u32, ops: &mut Vec<Op>) {
        lower::lower(instruction, next, ops);
    }

    fn lower_rare(
        instruction: Instruction,
        pc: u32,
        slot: &mut dyn FnMut(Slot) -> Option<u32>,
        ops: &mut Vec<Op>,
    ) -> Option<()> {
        lower::rare_case(instruction, pc, slot, ops)
    }

    #[inline(always)]
    fn data_access(instruction: &Instruction, slots: &Slots) -> Option<Access> {
        execute::data_access(instruction, slots)
    }

    #[inline(always)]
    fn complete(cpu: &mut Processor, value: u32) {
        execute::complete(&cpu.current.instruction, value, &mut cpu.slots);
        loops::advance(cpu);
    }

    fn execute_system(cpu: &mut Processor, memory: &mut GuestMemory) -> Option<Exit> {
        system::execute(cpu, memory).err()
    }

    #[inline(always)]
    fn guards_every_instruction(slots: &Slots) -> bool {
        debug::counts_instructions(slots)
    }

    #[inline(always)]
    fn allows_fast_path(slots: &Slots) -> bool {
        status::level(slots) >= slots[registers::FAST_PATH_LEVEL]
    }

    #[inline]
    fn sense_interrupts(cpu: &mut Processor) {
        interrupts::sense(cpu);
    }

    #[inline(always)]
    fn take_interrupt(cpu: &mut Processor) {
        if !Self::allows_fast_path(&cpu.slots) {
            interrupts::take(cpu);
        }
    }

    fn take_trap(cpu: &mut Processor, trap: Trap) {
        exceptions::take_trap(cpu, trap);
    }

    fn illegal_instruction(instruction: Instruction) -> Trap {
        exceptions::illegal(&instruction)
    }

    fn protected_spans(&self, slots: &Slots, kind: AccessKind) -> impl Iterator<Item = Span> {
        debug::breakpoints(slots, kind).into_iter().flatten()
    }

    fn check_access(
        &mut self,
        slots: &mut Slots,
        kind: AccessKind,
        address: u32,
        size: u32,
    ) -> Option<Trap> {
        debug::check(slots, kind, address, size)
    }

    /// The core deals with its breakpoint registers itself.
    fn exchange_protection_register(&mut self, _: u32, _: RegisterWrite) -> Option<u32> {
        None
    }

    fn exchange_system_register(
        cpu: &mut Processor,
        number: u32,
        write: RegisterWrite,
    ) -> Option<u32> {
        special::exchange_for_debugger(cpu, number, write)
    }

    fn register(slots: &Slots, index: usize) -> u32 {
        slots[registers::WINDOW[index]]
    }

    fn set_register(slots: &mut Slots, index: usize, value: u32) {
        slots[registers::WINDOW[index]] = value;
    }

    fn snapshot(cpu: &Processor) -> Registers {
        Registers::new(cpu.pc, &cpu.slots)
    }

    fn is_locked_up(cpu: &Processor, memory: &GuestMemory) -> bool {
        lockup::has_given_up(cpu, memory)
    }
}
