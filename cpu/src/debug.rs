//! The hart as a debugger sees it.

use std::collections::BTreeMap;

use super::{Cpu, CsrWrite, Exit, Memory, Watch};

/// Why the hart stands still. Its program counter is that of the next instruction to run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Halt {
    /// The firmware has an `ebreak` here.
    Ebreak,
    Watch(Watch),
    /// One instruction has run, or trapped.
    Step,
    Requested,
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

    /// Reads and changes one of the CSRs that describe a trap.
    pub fn exchange_csr(&mut self, number: u32, write: CsrWrite) -> Option<u32> {
        self.csrs.exchange(number, write)
    }

    pub fn watches(&self) -> &[Watch] {
        &self.guards.watches
    }

    pub fn set_watches(&mut self, watches: Vec<Watch>, memory: &mut impl Memory) {
        self.guards.watches = watches;
        self.arm_guards(memory);
    }

    /// As [`run`](Self::run) for one instruction, but it ends a wait and takes no interrupt.
    pub fn step(&mut self, memory: &mut impl Memory) -> (u64, Exit) {
        self.waiting = false;
        let exit = self.tally_and_run_carefully(memory);
        exit.map_or((1, Exit::BudgetSpent), |exit| (0, exit))
    }

    pub fn count_instructions(&mut self) {
        self.blocks.tally.get_or_insert_default();
    }

    /// The instructions that have run since the last call, and not between the first call and that.
    pub fn take_new_code(&mut self) -> Vec<u32> {
        if self.blocks.trail.is_none() {
            self.forget_code();
        }
        std::mem::take(&mut self.blocks.trail.get_or_insert_default().fresh)
    }

    /// How many instructions have run as host code.
    pub fn translated(&self) -> u64 {
        self.translator.ran
    }

    pub fn instruction_counts(&mut self) -> BTreeMap<u32, u64> {
        let tally = self.blocks.tally.as_mut();
        tally.map_or_else(BTreeMap::new, |tally| {
            tally.settle(&self.blocks.addresses).clone()
        })
    }
}
