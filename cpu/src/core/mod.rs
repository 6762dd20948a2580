//! What a chip, a debugger, coverage and profiles need of any core.

mod exit;

use std::collections::BTreeMap;
use std::fmt::Debug;

pub use exit::{Access, Exception, Exit, Halt, RegisterWrite, Trap, Watch};

use crate::idle::{Attempt, Predictor, Skip};
use crate::memory::GuestMemory;

/// The bounds of a stack pointer that is not [monitored](Core::monitor).
pub const ANY_STACK: (u32, u32) = (0, u32::MAX);

/// How instructions are run. No program can tell the difference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// It interprets, and skips no wait.
    Reference,
    Interpret,
    /// Hot code runs as host code on x86-64 and AArch64. Elsewhere this interprets.
    #[default]
    Translate,
}

/// A processor core. It knows no chip and no time, and every run ends after an exact number of
/// instructions, so where the caller cuts time into slices changes nothing.
///
/// It runs against [`GuestMemory`]. Anything else, such as a device's register, stops it with an
/// [`Access`], which the chip performs at the right instant and then [completes](Self::complete).
pub trait Core: Clone + Send + Sync + 'static {
    type Snapshot: Snapshot;

    /// Starts over at `pc`. It keeps its engine, its watches and its records of what has run.
    fn reset(&mut self, pc: u32, memory: &mut GuestMemory);

    fn set_engine(&mut self, engine: Engine);

    /// Runs at most `budget` instructions, and returns how many it ran.
    fn run(&mut self, memory: &mut GuestMemory, budget: u64) -> (u64, Exit);

    /// The fast path of [`run`](Self::run): host code up to an access for the chip. It takes what
    /// it runs off `budget`. If there is no access, go on with `run`.
    fn run_fast(&mut self, memory: &mut GuestMemory, budget: &mut u64) -> Option<Access>;

    /// As [`run`](Self::run) for one instruction, but it ends a wait and takes no interrupt.
    fn step(&mut self, memory: &mut GuestMemory) -> (u64, Exit);

    /// Skips iterations of the loop that the core is in. The caller must run out the rest of the
    /// attempt's budget before anyone looks.
    fn skip_idle_loop(
        &mut self,
        memory: &mut GuestMemory,
        predictor: &dyn Predictor,
        attempt: &mut Attempt,
    ) -> Option<Skip>;

    /// Finishes the instruction of an [`Access`], with the value that was read.
    fn complete(&mut self, value: u32);

    /// Enters the firmware's handler, in place of the instruction at the program counter.
    fn take_trap(&mut self, trap: Trap);

    /// The trap for an [`Access::SystemRegister`] whose register does not exist.
    fn illegal_instruction(&self) -> Trap;

    /// Answers an [`Access::SystemRegister`] with the old value, if the register is one with which
    /// firmware protects memory or sets breakpoints.
    fn exchange_protection_register(
        &mut self,
        number: u32,
        write: RegisterWrite,
        memory: &mut GuestMemory,
    ) -> Option<u32>;

    /// A bit for each interrupt line that the chip asserts.
    fn interrupts(&self) -> u32;

    fn set_interrupts(&mut self, lines: u32);

    /// Whether it has stopped until an interrupt comes.
    fn is_waiting(&self) -> bool;

    /// Whether the firmware has given up: it has masked interrupts, and is in an empty loop.
    fn is_locked_up(&self, memory: &GuestMemory) -> bool;

    /// From now on these accesses go to the chip, and a stack pointer that is not within `stack`,
    /// the lowest and the highest that it may be, ends a run with [`Exit::StackOutOfBounds`].
    fn monitor(&mut self, accesses: Vec<Watch>, stack: (u32, u32), memory: &mut GuestMemory);

    fn pc(&self) -> u32;

    /// A new program counter also ends a wait.
    fn set_pc(&mut self, pc: u32);

    fn stack_pointer(&self) -> u32;

    /// A hash of where the core is, which tells a function's callers apart.
    fn place(&self) -> u32;

    /// A general register. An index that the core does not have panics.
    fn register(&self, index: usize) -> u32;

    fn set_register(&mut self, index: usize, value: u32);

    /// For a debugger: changes a register that describes traps, and returns its old value.
    fn exchange_system_register(&mut self, number: u32, write: RegisterWrite) -> Option<u32>;

    fn snapshot(&self) -> Self::Snapshot;

    fn watches(&self) -> &[Watch];

    fn set_watches(&mut self, watches: Vec<Watch>, memory: &mut GuestMemory);

    /// Begins to count how often each instruction runs. Skipped iterations do not count.
    fn count_instructions(&mut self);

    /// By address.
    fn instruction_counts(&mut self) -> BTreeMap<u32, u64>;

    /// By address: how many of those runs went on elsewhere than at the next instruction.
    fn jump_counts(&self) -> BTreeMap<u32, u64>;

    /// The addresses of the instructions that have run for the first time since the last call. The
    /// first call starts the record.
    fn take_new_code(&mut self) -> Vec<u32>;
}

/// A copy of a core's registers, from which its calls can be found later.
pub trait Snapshot: Clone + Debug + Default + PartialEq + Send + Sync {
    /// The program counter, then an address within each call that led there.
    fn backtrace(&self, memory: &GuestMemory) -> Vec<u32>;

    /// The calls that led to a function that has just been entered, and so has no frame yet.
    fn callers_at_entry(&self, memory: &GuestMemory) -> Vec<u32>;
}
