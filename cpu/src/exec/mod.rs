//! [`Core`], implemented once. A [`Guest`] brings an instruction set, and [`Cpu`] adds all that
//! does not depend on one: the decode cache, the loops that run it, the translator, idle-loop
//! skipping, watches, coverage and profiles.

mod caches;
mod coverage;
mod decode_cache;
mod decoder;
mod direct_mapped;
mod guards;
mod guest;
mod interpret;
mod known_exit;
mod profile;
mod run;
mod skip;
mod translate;

use std::collections::BTreeMap;

use caches::{Exits, SpareCode};
use decode_cache::DecodeCache;
use decoder::{Decoded, Decoder};
use direct_mapped::DirectMapped;
use guards::Guards;
pub use guards::{STACK_HIGH, STACK_LOW, is_within_stack};
pub use guest::{Guest, Step};
use known_exit::KnownExit;

use crate::core::{ANY_STACK, Access, Core, Engine, Exit, RegisterWrite, Trap, Watch};
use crate::idle::{Attempt, Predictor, Skip, Summaries};
use crate::jit::Translator;
use crate::jit::ir::Slots;
use crate::memory::{CodeVersion, GuestMemory};

/// A core with the instruction set `G`.
#[derive(Clone)]
pub struct Cpu<G: Guest> {
    pub(crate) slots: Slots,
    pub(crate) pc: u32,
    /// Whether it has stopped until an interrupt comes.
    pub(crate) is_waiting: bool,
    pub(crate) interrupts: u32,
    /// The instruction at `pc`, once the interpreter's loop or host code has stopped at it.
    pub(crate) current: Decoded<G::Instruction>,
    pub(crate) guest: G,
    pub(crate) translator: Translator,
    /// Its place among the cores that share a memory.
    index: usize,
    engine: Engine,
    guards: Guards,
    /// What the caches were filled from.
    code_version: CodeVersion,
    decoded: DecodeCache<G>,
    loops: Summaries,
    /// The instructions at which host code has lately exited.
    exits: Exits<G>,
    spare: SpareCode<G>,
}

impl<G: Guest> Cpu<G> {
    pub(crate) fn with_guest(guest: G, index: usize, pc: u32) -> Self {
        let current = Decoded {
            instruction: G::GUARDED,
            next: pc,
        };
        let mut cpu = Self {
            slots: Slots::default(),
            pc,
            is_waiting: false,
            interrupts: 0,
            current,
            guest,
            translator: Translator::new(G::code_cache()),
            index,
            engine: Engine::default(),
            guards: Guards::default(),
            code_version: CodeVersion::default(),
            decoded: DecodeCache::default(),
            loops: Summaries::default(),
            exits: DirectMapped::new(current.into()),
            spare: SpareCode::default(),
        };
        cpu.restart(pc);
        cpu
    }

    /// Resets all that a program can see.
    fn restart(&mut self, pc: u32) {
        (self.slots, self.pc) = (Slots::default(), pc);
        (self.is_waiting, self.interrupts) = (false, 0);
        (self.slots[STACK_LOW], self.slots[STACK_HIGH]) = ANY_STACK;
        self.guards.reset(pc);
        self.guest.reset(&mut self.slots);
    }
}

impl<G: Guest> Core for Cpu<G> {
    type Snapshot = G::Snapshot;

    fn reset(&mut self, pc: u32, memory: &mut GuestMemory) {
        // Caches are retired with the guards that they were filled under.
        self.follow_code_version(memory);
        self.drop_code();
        self.restart(pc);
        self.update_guards(memory);
    }

    fn set_engine(&mut self, engine: Engine) {
        self.engine = engine;
    }

    #[inline]
    fn run(&mut self, memory: &mut GuestMemory, budget: u64) -> (u64, Exit) {
        match self.translates() {
            true => self.translate(memory, budget),
            false => self.interpret(memory, budget),
        }
    }

    #[inline(always)]
    fn run_fast(&mut self, memory: &mut GuestMemory, budget: &mut u64) -> Option<Access> {
        self.run_to_access(memory, budget)
    }

    fn step(&mut self, memory: &mut GuestMemory) -> (u64, Exit) {
        self.is_waiting = false;
        let exit = self.trace_and_run_guarded(memory);
        exit.map_or((1, Exit::BudgetSpent), |exit| (0, exit))
    }

    fn skip_idle_loop(
        &mut self,
        memory: &mut GuestMemory,
        predictor: &dyn Predictor,
        attempt: &mut Attempt,
    ) -> Option<Skip> {
        self.try_skip(memory, predictor, attempt)
    }

    #[inline(always)]
    fn complete(&mut self, value: u32) {
        G::complete(self, value);
    }

    fn take_trap(&mut self, trap: Trap) {
        G::take_trap(self, trap);
    }

    fn illegal_instruction(&self) -> Trap {
        G::illegal_instruction(self.current.instruction)
    }

    fn exchange_protection_register(
        &mut self,
        number: u32,
        write: RegisterWrite,
        memory: &mut GuestMemory,
    ) -> Option<u32> {
        let old = self.guest.exchange_protection_register(number, write)?;
        if write.apply(old) != old {
            self.update_guards(memory);
        }
        Some(old)
    }

    #[inline]
    fn interrupts(&self) -> u32 {
        self.interrupts
    }

    #[inline]
    fn set_interrupts(&mut self, lines: u32) {
        self.interrupts = lines;
        G::sense_interrupts(self);
    }

    #[inline]
    fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    fn is_locked_up(&self, memory: &GuestMemory) -> bool {
        G::is_locked_up(self, memory)
    }

    fn monitor(&mut self, accesses: Vec<Watch>, stack: (u32, u32), memory: &mut GuestMemory) {
        (self.slots[STACK_LOW], self.slots[STACK_HIGH]) = stack;
        if stack != ANY_STACK && !std::mem::replace(&mut self.guards.checks_stack, true) {
            self.drop_code();
        }
        if accesses != self.guards.monitored {
            self.guards.monitored = accesses;
            self.update_guards(memory);
        }
    }

    #[inline]
    fn pc(&self) -> u32 {
        self.pc
    }

    fn set_pc(&mut self, pc: u32) {
        self.is_waiting &= pc == self.pc;
        self.pc = pc - pc % G::ALIGNMENT;
    }

    #[inline]
    fn stack_pointer(&self) -> u32 {
        self.slots[G::STACK_POINTER]
    }

    #[inline(always)]
    fn place(&self) -> u32 {
        (G::CALL_STATE.iter()).fold(self.pc, |hash, &slot| {
            hash.rotate_left(11) ^ self.slots[slot]
        })
    }

    fn register(&self, index: usize) -> u32 {
        G::register(&self.slots, index)
    }

    fn set_register(&mut self, index: usize, value: u32) {
        G::set_register(&mut self.slots, index, value);
    }

    fn exchange_system_register(&mut self, number: u32, write: RegisterWrite) -> Option<u32> {
        G::exchange_system_register(self, number, write)
    }

    #[inline]
    fn snapshot(&self) -> G::Snapshot {
        G::snapshot(self)
    }

    fn watches(&self) -> &[Watch] {
        &self.guards.watches
    }

    fn set_watches(&mut self, watches: Vec<Watch>, memory: &mut GuestMemory) {
        self.guards.watches = watches;
        self.update_guards(memory);
    }

    fn count_instructions(&mut self) {
        self.decoded.profile.get_or_insert_default();
    }

    fn instruction_counts(&mut self) -> BTreeMap<u32, u64> {
        self.decoded.instruction_counts()
    }

    fn jump_counts(&self) -> BTreeMap<u32, u64> {
        self.decoded.jump_counts()
    }

    fn take_new_code(&mut self) -> Vec<u32> {
        if self.decoded.coverage.is_none() {
            self.spare = SpareCode::default();
            self.drop_code();
        }
        self.decoded.coverage.get_or_insert_default().take_new()
    }
}
