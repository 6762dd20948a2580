//! The hart as a debugger sees it.

use super::Cpu;

/// Why the hart stands still. Its program counter is that of the next instruction to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Halt {
    /// The firmware has an `ebreak` here.
    Ebreak,
}

impl Cpu {
    pub fn register(&self, index: usize) -> u32 {
        self.x[..32][index]
    }

    pub fn set_register(&mut self, index: usize, value: u32) {
        self.x[..32][index] = if index == 0 { 0 } else { value };
    }

    pub fn set_pc(&mut self, pc: u32) {
        self.waiting &= pc == self.pc;
        self.pc = pc & !1;
    }
}
