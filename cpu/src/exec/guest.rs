//! What an instruction set gives to become a core.

use super::Cpu;
use crate::core::{Access, Exit, RegisterWrite, Snapshot, Trap};
use crate::jit::CodeCache;
use crate::jit::ir::{Op, Slot, Slots};
use crate::memory::{AccessKind, GuestMemory, Span};

/// What has come of [executing](Guest::execute) an instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Step {
    Next,
    Jump(u32),
    /// It has done nothing, because it needs more than slots and unmarked memory.
    Stop,
    /// It has done nothing, because a guard may act on it.
    Guarded,
}

/// An instruction set. Its registers are in the core's slots; a value of this type holds whatever
/// state is not.
///
/// Those methods that share a name with one of [`Core`](crate::core::Core) are described there.
pub trait Guest: Clone + Send + Sync + 'static {
    type Instruction: Copy + Send + Sync;
    type Snapshot: Snapshot;

    /// Stands for any instruction on which a guard may act. It ends a block, executes as
    /// [`Step::Guarded`], and lowers to an exit.
    const GUARDED: Self::Instruction;
    const STACK_POINTER: Slot;
    /// Those that tell a function's callers apart.
    const CALL_STATE: &[Slot];
    /// Every instruction is at a multiple of this.
    const ALIGNMENT: u32;

    fn code_cache() -> &'static CodeCache;

    /// All the guest's slots are zero before this.
    fn reset(&mut self, slots: &mut Slots);

    /// The instruction at `pc`, and its length. One that is illegal, or cannot be fetched, traps
    /// when it is run. A guest whose answer changes with its own state must call
    /// [`Cpu::drop_code`], and have [`decodes_as`](Self::decodes_as).
    fn decode(&self, memory: &GuestMemory, pc: u32) -> (Self::Instruction, u32);

    fn decodes_as(&self, _earlier: &Self) -> bool {
        true
    }

    /// Whether [`execute`](Self::execute) never goes on to the next instruction.
    fn ends_block(instruction: Self::Instruction) -> bool;

    fn writes_stack_pointer(instruction: Self::Instruction) -> bool;

    /// For one that does: the same, but guarded unless the stack pointer stays
    /// [within its bounds](super::is_within_stack). [`GUARDED`](Self::GUARDED) always serves.
    fn with_stack_check(instruction: Self::Instruction) -> Self::Instruction;

    /// The interpreter's hot loop. `next` gives the address after the instruction.
    fn execute(
        instruction: &Self::Instruction,
        next: impl FnOnce() -> u32,
        slots: &mut Slots,
        memory: &mut GuestMemory,
    ) -> Step;

    /// Appends IR that does the same as the interpreter, or exits. It is run only while the core
    /// [allows the fast path](Self::allows_fast_path), and must exit rather than change that.
    fn lower(instruction: Self::Instruction, next: u32, ops: &mut Vec<Op>);

    /// For an instruction whose IR has exited: appends IR that ends in a jump, and does what the
    /// interpreter would while the slots that were asked for keep their values.
    fn lower_rare(
        _instruction: Self::Instruction,
        _pc: u32,
        _slot: &mut dyn FnMut(Slot) -> Option<u32>,
        _ops: &mut Vec<Op>,
    ) -> Option<()> {
        None
    }

    /// The load or the store that is all that the instruction would do now, if it is one.
    fn data_access(instruction: &Self::Instruction, slots: &Slots) -> Option<Access>;

    /// Gives the current instruction the value that its [`Access`] has read, and moves past it.
    fn complete(cpu: &mut Cpu<Self>, value: u32);

    /// Runs the core's current instruction, which has [stopped](Step::Stop) and is no data access.
    /// It [checks](Cpu::check) any access that it makes. If it gives an exit, it must be safe to
    /// try again.
    fn execute_system(cpu: &mut Cpu<Self>, memory: &mut GuestMemory) -> Option<Exit>;

    /// Whether the core is in a mode in which any access may be refused, such as user mode.
    fn guards_every_instruction(slots: &Slots) -> bool;

    /// Whether the core is in no such mode, and would take no interrupt now.
    fn allows_fast_path(slots: &Slots) -> bool;

    /// The chip has set the core's interrupt lines.
    fn sense_interrupts(cpu: &mut Cpu<Self>);

    /// Ends a wait, and enters a handler, as far as the pending interrupts call for that.
    fn take_interrupt(cpu: &mut Cpu<Self>);

    fn take_trap(cpu: &mut Cpu<Self>, trap: Trap);

    fn illegal_instruction(instruction: Self::Instruction) -> Trap;

    /// Where [`check_access`](Self::check_access) may refuse an access in the other modes.
    fn protected_spans(&self, slots: &Slots, kind: AccessKind) -> impl Iterator<Item = Span>;

    /// The trap for an access that memory protection or a hardware breakpoint refuses.
    fn check_access(
        &mut self,
        slots: &mut Slots,
        kind: AccessKind,
        address: u32,
        size: u32,
    ) -> Option<Trap>;

    fn exchange_protection_register(&mut self, number: u32, write: RegisterWrite) -> Option<u32>;

    fn exchange_system_register(
        cpu: &mut Cpu<Self>,
        number: u32,
        write: RegisterWrite,
    ) -> Option<u32>;

    fn register(slots: &Slots, index: usize) -> u32;

    fn set_register(slots: &mut Slots, index: usize, value: u32);

    fn snapshot(cpu: &Cpu<Self>) -> Self::Snapshot;

    fn is_locked_up(cpu: &Cpu<Self>, memory: &GuestMemory) -> bool;
}
