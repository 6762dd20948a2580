//! An RV32IMC hart with machine and user mode. It knows no chip and no time.
//!
//! [`Cpu::run`] executes against plain [`Memory`]. Anything else, such as a device register or a
//! vendor's CSR, stops it with an [`Access`], which the chip performs at the right instant and
//! then [completes](Cpu::complete). So the hot loop holds no clock, and every run ends after an
//! exact number of instructions: where the caller cuts time into slices changes nothing.

pub mod bits;
mod blocks;
mod compressed;
mod debug;
mod decode;
mod execute;
mod foresight;
mod guards;
mod plain;
mod pmp;
mod privileged;
mod tally;
#[cfg(test)]
mod tests;
mod trail;
mod translate;
mod triggers;

use crate::bits::sign_extend;
use blocks::Blocks;
pub use debug::Halt;
use decode::{Kind, Op};
pub use foresight::{Outlook, Range, Skip};
use guards::Guards;
pub use guards::{ANY_STACK, Span, Touch, Watch};
pub use plain::{Layout, PAGE_SIZE, Page, Plain};
pub use privileged::{CsrWrite, Exception, Trap};
use translate::Translator;
pub use translate::{Direct, Engine};

pub trait Memory {
    /// Reads half an instruction. From then on `store` must refuse this address, until the owner
    /// has called [`Cpu::forget_code`].
    fn fetch(&mut self, address: u32) -> Option<u16>;
    /// Reads `N` bytes, aligned or not, or returns `None` to have the access handed out.
    fn load<const N: usize>(&self, address: u32) -> Option<u32>;
    /// Writes `N` bytes, or returns `false` to have the access handed out.
    fn store<const N: usize>(&mut self, address: u32, value: u32) -> bool;
    /// From now on `store` must refuse these addresses too, in place of those given before.
    fn hand_out_stores(&mut self, spans: &[Span]);
    /// Whether `load` may accept any of these addresses.
    fn is_plain(&self, span: &Span) -> bool;
}

/// Why [`Cpu::run`] returned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    BudgetSpent,
    /// Nothing happens until an interrupt: the hart is in `wfi`, or jumps to itself.
    Idle,
    /// The instruction at `pc` has not run yet. Answer with `complete` or `take_trap`.
    Access(Access),
    /// The instruction at `pc` traps. Answer with `take_trap`.
    Trap(Trap),
    /// The instruction at `pc` is `ebreak`, which traps unless a debugger wants it.
    Ebreak,
    /// A debugger wants to look before the instruction at `pc` runs.
    Halt(Halt),
    /// The instruction at this address took the stack pointer out of bounds. Nothing more runs
    /// until the bounds are [changed](Cpu::monitor).
    StackSpilled {
        pc: u32,
    },
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Access {
    Load { address: u32, size: u32 },
    Store { address: u32, size: u32, value: u32 },
    Csr { number: u32, write: CsrWrite },
}

/// Writes to `x0` are decoded as writes to this register, which nothing reads.
const DISCARD: u8 = 32;
const RETURN_ADDRESS: usize = 1;
pub const STACK_POINTER: usize = 2;
const FRAME_POINTER: usize = 8;

/// Everything about the hart that a program can observe.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snapshot {
    pub pc: u32,
    x: [u32; 32],
    csrs: privileged::Csrs,
}

impl Snapshot {
    pub fn return_address(&self) -> u32 {
        self.x[RETURN_ADDRESS]
    }

    pub fn frame_pointer(&self) -> u32 {
        self.x[FRAME_POINTER]
    }
}

#[derive(Clone)]
pub struct Cpu {
    /// Sized so that a `u8` indexes it without a bounds check.
    x: [u32; 256],
    pc: u32,
    csrs: privileged::Csrs,
    waiting: bool,
    /// The interrupt line that the chip's controller presents.
    pub interrupt: Option<u8>,
    /// The instruction that was handed out, and the address after it.
    stopped_at: (Op, u32),
    pub engine: Engine,
    blocks: Blocks,
    translator: Translator,
    guards: Guards,
    stack_bounds: (u32, u32),
    /// The last instruction that may have taken the stack pointer out of them.
    moved_stack_at: u32,
}

impl Cpu {
    pub fn new(pc: u32) -> Self {
        Self {
            x: [0; 256],
            pc,
            csrs: privileged::Csrs::default(),
            waiting: false,
            interrupt: None,
            stopped_at: (Op::ILLEGAL, pc),
            engine: Engine::default(),
            blocks: Blocks::default(),
            translator: Translator::default(),
            guards: Guards::default(),
            stack_bounds: ANY_STACK,
            moved_stack_at: pc,
        }
    }

    /// Starts over, and keeps only its engine, and what a debugger has asked for.
    pub fn reset(&mut self, pc: u32, memory: &mut impl Memory) {
        self.forget_code();
        let old = std::mem::replace(self, Self::new(pc));
        (self.engine, self.blocks, self.translator) = (old.engine, old.blocks, old.translator);
        self.set_watches(old.guards.watches, memory);
    }

    #[inline]
    pub fn pc(&self) -> u32 {
        self.pc
    }

    #[inline]
    pub fn is_waiting(&self) -> bool {
        self.waiting
    }

    #[inline]
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            pc: self.pc,
            x: std::array::from_fn(|index| self.x[index]),
            csrs: self.csrs.clone(),
        }
    }

    /// Runs at most `budget` instructions, and returns how many it ran.
    pub fn run(&mut self, memory: &mut impl Direct, budget: u64) -> (u64, Exit) {
        // Host code does not count instructions one by one.
        if self.engine == Engine::Translate && translate::HAS_BACKEND && self.blocks.tally.is_none()
        {
            self.run_with(memory, budget, Self::run_translated)
        } else {
            self.interpret(memory, budget)
        }
    }

    /// The same, whatever the engine, with each access to memory through [`Memory`].
    #[inline(never)]
    fn interpret(&mut self, memory: &mut impl Memory, budget: u64) -> (u64, Exit) {
        match self.blocks.is_watched() {
            false => self.run_with(memory, budget, Self::run_blocks::<false, false>),
            true => self.run_with(memory, budget, Self::run_blocks::<true, false>),
        }
    }

    #[inline(always)]
    fn allows_stack(&self, pointer: u32) -> bool {
        (self.stack_bounds.0..=self.stack_bounds.1).contains(&pointer)
    }

    /// Whether the next instruction is simply run: nothing interrupts it, or looks at it closely.
    #[inline(always)]
    fn runs_plainly(&self) -> bool {
        let is_interrupted = self.csrs.mstatus & self.awaited_status() != 0;
        let needs_care = self.csrs.in_user_mode | self.guards.guards_loads;
        !(is_interrupted | needs_care | self.waiting) && self.allows_stack(self.x[STACK_POINTER])
    }

    #[inline(always)]
    fn run_with<M: Memory>(
        &mut self,
        memory: &mut M,
        budget: u64,
        run_blocks: impl Fn(&mut Self, &mut M, &mut u64) -> bool,
    ) -> (u64, Exit) {
        let mut left = budget;
        let exit = loop {
            if left == 0 {
                break Exit::BudgetSpent;
            }
            if !self.allows_stack(self.x[STACK_POINTER]) {
                break Exit::StackSpilled {
                    pc: self.moved_stack_at,
                };
            }
            if let Some(line) = self.interrupt {
                self.waiting = false;
                self.take_interrupt_if_enabled(line);
            }
            if self.waiting {
                break Exit::Idle;
            }
            let outcome = if self.csrs.in_user_mode || self.guards.guards_loads {
                self.tally_and_run_carefully(memory)
            } else if run_blocks(self, memory, &mut left) {
                self.run_stopped_instruction(memory)
            } else {
                break Exit::BudgetSpent;
            };
            match outcome {
                Some(exit) => break exit,
                None => left -= 1,
            }
        };
        (budget - left, exit)
    }

    /// Finishes the instruction whose [`Access`] was handed out, with the value that was read.
    #[inline]
    pub fn complete(&mut self, value: u32) {
        let (op, next) = self.stopped_at;
        self.x[usize::from(op.rd)] = match op.kind {
            Kind::Lb => sign_extend(value, 8),
            Kind::Lh => sign_extend(value, 16),
            _ => value,
        };
        self.pc = next;
    }

    /// Drops every decoded instruction, because code was rewritten or remapped.
    pub fn forget_code(&mut self) {
        self.blocks.clear();
        self.translator.clear();
    }

    /// Deals with an instruction that the hot loop left alone; `None` if it has now run.
    #[inline(always)]
    fn run_stopped_instruction(&mut self, memory: &mut impl Memory) -> Option<Exit> {
        let (op, _) = self.stopped_at;
        let address = self.x[usize::from(op.rs1)].wrapping_add(op.imm);
        let size = op.size();
        let touch = match op.kind {
            _ if op.is_store() => Touch::Store,
            _ if size != 0 => Touch::Load,
            Kind::JumpToSelf => return Some(Exit::Idle),
            Kind::MoveStack | Kind::Careful => return self.run_carefully(memory),
            _ => return self.run_privileged(op),
        };
        let refusal = self.check(touch, address, size);
        Some(refusal.unwrap_or(Exit::Access(self.access(op, address))))
    }

    #[inline(always)]
    fn access(&self, op: Op, address: u32) -> Access {
        let (size, value) = (op.size(), self.x[usize::from(op.rs2)]);
        match op.is_store() {
            false => Access::Load { address, size },
            true => Access::Store {
                address,
                size,
                value,
            },
        }
    }

    #[cold]
    fn tally_and_run_carefully(&mut self, memory: &mut impl Memory) -> Option<Exit> {
        if let Some(tally) = &mut self.blocks.tally {
            tally.add(self.pc);
        }
        if let Some(trail) = &mut self.blocks.trail {
            trail.add(self.pc);
        }
        self.run_carefully(memory)
    }

    /// Takes the instruction at `pc` past every guard; `None` if it has now run.
    #[inline(never)]
    fn run_carefully(&mut self, memory: &mut impl Memory) -> Option<Exit> {
        let pc = self.pc;
        let (op, length) = blocks::decode_at(pc, memory);
        if let Some(exit) = self.check(Touch::Fetch, pc, length) {
            return Some(exit);
        }
        if usize::from(op.rd) == STACK_POINTER {
            self.moved_stack_at = pc;
        }
        self.stopped_at = (op, pc.wrapping_add(length));
        if !op.is_self_contained() {
            return self.run_stopped_instruction(memory);
        }
        let displaced = self.blocks.lend(op, pc, self.stopped_at.1);
        self.run_blocks::<false, true>(memory, &mut 1);
        self.blocks.put_back(pc, displaced);
        None
    }
}
