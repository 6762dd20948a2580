//! An RV32IMC hart in machine mode. It knows no chip and no time.
//!
//! [`Cpu::run`] executes against plain [`Memory`]. Anything else, such as a device register or a
//! vendor's CSR, stops it with an [`Access`], which the chip performs at the right instant and
//! then [completes](Cpu::complete). So the hot loop holds no clock, and every run ends after an
//! exact number of instructions: where the caller cuts time into slices changes nothing.

mod blocks;
mod compressed;
mod debug;
mod decode;
mod execute;
mod privileged;
#[cfg(test)]
mod tests;

use crate::bits::sign_extend;
use blocks::Blocks;
pub use debug::Halt;
use decode::{Kind, Op};
pub use privileged::{CsrWrite, Exception, Trap};

pub trait Memory {
    /// Reads half an instruction. From then on `store` must refuse this address, until the owner
    /// has called [`Cpu::forget_code`].
    fn fetch(&mut self, address: u32) -> Option<u16>;
    /// Reads `N` bytes, aligned or not, or returns `None` to have the access handed out.
    fn load<const N: usize>(&self, address: u32) -> Option<u32>;
    /// Writes `N` bytes, or returns `false` to have the access handed out.
    fn store<const N: usize>(&mut self, address: u32, value: u32) -> bool;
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
    blocks: Blocks,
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
            blocks: Blocks::default(),
        }
    }

    pub fn pc(&self) -> u32 {
        self.pc
    }

    pub fn is_waiting(&self) -> bool {
        self.waiting
    }

    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            pc: self.pc,
            x: std::array::from_fn(|index| self.x[index]),
            csrs: self.csrs.clone(),
        }
    }

    /// Runs at most `budget` instructions, and returns how many it ran.
    pub fn run(&mut self, memory: &mut impl Memory, budget: u64) -> (u64, Exit) {
        let mut left = budget;
        let exit = loop {
            if left == 0 {
                break Exit::BudgetSpent;
            }
            if let Some(line) = self.interrupt {
                self.waiting = false;
                self.take_interrupt_if_enabled(line);
            }
            if self.waiting {
                break Exit::Idle;
            }
            if !self.run_blocks(memory, &mut left) {
                break Exit::BudgetSpent;
            }
            match self.run_stopped_instruction() {
                Some(exit) => break exit,
                None => left -= 1,
            }
        };
        (budget - left, exit)
    }

    /// Finishes the instruction whose [`Access`] was handed out, with the value that was read.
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
    }

    /// Deals with an instruction that the hot loop left alone; `None` if it has now run.
    fn run_stopped_instruction(&mut self) -> Option<Exit> {
        let (op, _) = self.stopped_at;
        let address = self.x[usize::from(op.rs1)].wrapping_add(op.imm);
        let value = self.x[usize::from(op.rs2)];
        let load = |size| Some(Exit::Access(Access::Load { address, size }));
        let store = |size| {
            Some(Exit::Access(Access::Store {
                address,
                size,
                value,
            }))
        };
        match op.kind {
            Kind::Lb | Kind::Lbu => load(1),
            Kind::Lh | Kind::Lhu => load(2),
            Kind::Lw => load(4),
            Kind::Sb => store(1),
            Kind::Sh => store(2),
            Kind::Sw => store(4),
            Kind::JumpToSelf => Some(Exit::Idle),
            _ => self.run_privileged(op),
        }
    }
}
