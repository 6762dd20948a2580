//! A debug probe on a board.

use super::Board;
use crate::cpu::Halt;
use crate::time::Time;

/// What a debug probe can do to a board. While a board is halted, its whole world's time stands still.
pub struct Debugger<'a>(&'a mut Board);

impl Board {
    pub fn debugger(&mut self) -> Debugger<'_> {
        Debugger(self)
    }

    pub(crate) fn halted_at(&self) -> Option<Time> {
        self.chip.debug.halted.map(|_| self.now())
    }
}

impl Debugger<'_> {
    /// Makes `ebreak` halt the CPU, where it would otherwise trap.
    pub fn halt_at_ebreak(&mut self, halts: bool) {
        self.0.chip.debug.halts_at_ebreak = halts;
    }

    pub fn halted(&self) -> Option<Halt> {
        self.0.chip.debug.halted
    }

    pub fn resume(&mut self) {
        self.0.chip.debug.halted = None;
    }

    /// Resumes from an `ebreak` as if no debugger were there.
    pub fn resume_into_trap(&mut self) {
        self.0.chip.trap_at_ebreak(&mut self.0.outside);
        self.resume();
    }

    /// Lets time go on, with the CPU stopped for good.
    pub fn park(&mut self) {
        self.0.chip.debug.parked = true;
        self.resume();
    }

    pub fn pc(&self) -> u32 {
        self.0.chip.hart().pc()
    }

    pub fn set_pc(&mut self, pc: u32) {
        self.0.chip.hart_mut().set_pc(pc);
    }

    /// `x0` to `x31`. Any other index panics.
    pub fn register(&self, index: usize) -> u32 {
        self.0.chip.hart().register(index)
    }

    pub fn set_register(&mut self, index: usize, value: u32) {
        self.0.chip.hart_mut().set_register(index, value);
    }

    /// Reads memory or peripherals. `None` if part of the range is neither.
    pub fn read(&mut self, address: u32, bytes: &mut [u8]) -> Option<()> {
        self.0.chip.peek(address, bytes, &mut self.0.outside)
    }

    pub fn read_words<const N: usize>(&mut self, address: u32) -> Option<[u32; N]> {
        let mut words = [[0; 4]; N];
        self.read(address, words.as_flattened_mut())?;
        Some(words.map(u32::from_le_bytes))
    }

    /// Writes RAM or peripherals. `None` if part of the range is neither.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        self.0.chip.poke(address, bytes, &mut self.0.outside)
    }

    /// The program counter, then an address within each call that led there.
    pub fn backtrace(&self) -> Vec<u32> {
        self.0.chip.backtrace()
    }

    /// Adds to the console, behind whatever the firmware has written to its ports.
    pub fn print(&mut self, bytes: &[u8]) {
        let now = self.0.now();
        self.0.outside.console.insert(bytes, now);
    }
}
