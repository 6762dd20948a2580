//! A debug probe on a board.

use std::collections::BTreeMap;

use shakedown_cpu::{Core, Halt, RegisterWrite, Watch};

use super::Board;
use super::soc::with_soc;
use crate::chips::Chip;
use crate::interconnect::Outside;
use crate::soc::{DebugProbe, RunMode};
use crate::time::Time;

/// What a debug probe can do to a board. While a board is halted, its whole world's time stands
/// still. Registers are those of the core that has halted, or ran last.
pub struct Debugger<'a>(&'a mut Board);

impl Board {
    pub fn debugger(&mut self) -> Debugger<'_> {
        Debugger(self)
    }

    pub(super) fn halted(&self) -> Option<Halt> {
        with_soc!(&self.soc, soc => soc.debug.halted)
    }

    pub(crate) fn halted_at(&self) -> Option<Time> {
        self.halted().map(|_| self.now())
    }
}

impl Debugger<'_> {
    /// Takes the place of any probe that was attached before.
    pub fn attach(&mut self, probe: DebugProbe) {
        with_soc!(&mut self.0.soc, soc => soc.attach(probe));
    }

    /// Makes `ebreak` halt the CPU, where it would otherwise trap.
    pub fn halt_at_ebreak(&mut self, halts: bool) {
        with_soc!(&mut self.0.soc, soc => soc.debug.halts_at_breakpoint = halts);
    }

    pub fn halted(&self) -> Option<Halt> {
        self.0.halted()
    }

    /// Halts the CPU, unless it is halted already.
    pub fn halt(&mut self) {
        with_soc!(&mut self.0.soc, soc => _ = soc.debug.halted.get_or_insert(Halt::Requested));
    }

    pub fn resume(&mut self) {
        self.go(RunMode::Free);
    }

    /// Resumes for one instruction, before which no interrupt is taken.
    pub fn step(&mut self) {
        self.go(RunMode::Stepping);
    }

    fn go(&mut self, mode: RunMode) {
        with_soc!(&mut self.0.soc, soc => (soc.debug.halted, soc.debug.mode) = (None, mode));
    }

    /// A watch outlasts resets. To get past one, remove it.
    pub fn add_watch(&mut self, watch: Watch) {
        with_soc!(&mut self.0.soc, soc => soc.add_watch(watch));
    }

    /// Removes one that is equal to this, and tells whether there was any.
    pub fn remove_watch(&mut self, watch: Watch) -> bool {
        with_soc!(&mut self.0.soc, soc => soc.remove_watch(watch))
    }

    /// Resumes from an `ebreak` as if no debugger were there.
    pub fn resume_into_trap(&mut self) {
        with_soc!(&mut self.0.soc, soc => soc.trap_at_breakpoint(&mut self.0.outside));
        self.resume();
    }

    /// Stops every watchdog through its registers, as probe-rs does before a test.
    pub fn disable_watchdogs(&mut self) {
        with_soc!(&mut self.0.soc, soc => soc.disable_watchdogs(&mut self.0.outside));
    }

    pub fn chip(&self) -> Chip {
        self.0.chip()
    }

    /// Lets time go on, with the CPU stopped for good.
    pub fn park(&mut self) {
        self.go(RunMode::Parked);
    }

    pub fn pc(&self) -> u32 {
        with_soc!(&self.0.soc, soc => soc.core().pc())
    }

    pub fn set_pc(&mut self, pc: u32) {
        with_soc!(&mut self.0.soc, soc => soc.core_mut().set_pc(pc));
    }

    /// A general register, such as `x0` to `x31` on RISC-V. An index that the core lacks panics.
    pub fn register(&self, index: usize) -> u32 {
        with_soc!(&self.0.soc, soc => soc.core().register(index))
    }

    pub fn set_register(&mut self, index: usize, value: u32) {
        with_soc!(&mut self.0.soc, soc => soc.core_mut().set_register(index, value));
    }

    /// A system register that describes traps, such as `mstatus` and `mtvec` on RISC-V.
    pub fn csr(&mut self, number: u32) -> Option<u32> {
        with_soc!(&mut self.0.soc, soc => soc.core_mut().exchange_system_register(number, RegisterWrite::default()))
    }

    pub fn set_csr(&mut self, number: u32, value: u32) -> Option<()> {
        with_soc!(&mut self.0.soc, soc => soc.core_mut().exchange_system_register(number, RegisterWrite::replace(value)).map(drop))
    }

    /// Reads memory or peripherals. `None` if part of the range is neither.
    pub fn read(&mut self, address: u32, bytes: &mut [u8]) -> Option<()> {
        with_soc!(&mut self.0.soc, soc => soc.peek(address, bytes, &mut self.0.outside))
    }

    pub fn read_words<const N: usize>(&mut self, address: u32) -> Option<[u32; N]> {
        let mut words = [[0; 4]; N];
        self.read(address, words.as_flattened_mut())?;
        Some(words.map(u32::from_le_bytes))
    }

    /// Writes RAM or peripherals. `None` if part of the range is neither.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        with_soc!(&mut self.0.soc, soc => soc.poke(address, bytes, &mut self.0.outside))
    }

    /// The program counter, then an address within each call that led there.
    pub fn backtrace(&self) -> Vec<u32> {
        with_soc!(&self.0.soc, soc => soc.backtrace())
    }

    /// Whether the CPU is off, asleep or waiting for an interrupt.
    pub fn is_idle(&self) -> bool {
        self.0.is_asleep()
    }

    /// Begins to count how often each instruction runs. The turns of a skipped wait do not count.
    pub fn count_instructions(&mut self) {
        with_soc!(&mut self.0.soc, soc => soc.cores_mut().for_each(Core::count_instructions));
    }

    /// By address, for all cores together.
    pub fn instruction_counts(&mut self) -> BTreeMap<u32, u64> {
        let of_cores: Vec<_> = with_soc!(&mut self.0.soc, soc => soc.cores_mut().map(Core::instruction_counts).collect());
        summed(of_cores)
    }

    /// How many of those runs went on elsewhere than at the next instruction.
    pub fn jump_counts(&mut self) -> BTreeMap<u32, u64> {
        let of_cores: Vec<_> = with_soc!(&mut self.0.soc, soc => soc.cores_mut().map(|core| core.jump_counts()).collect());
        summed(of_cores)
    }

    /// Adds to the console, behind whatever the firmware has written to its ports.
    pub fn print(&mut self, bytes: &[u8]) {
        let now = self.0.now();
        self.0.outside.print_from_probe(now, bytes);
    }
}

fn summed(of_cores: Vec<BTreeMap<u32, u64>>) -> BTreeMap<u32, u64> {
    let mut counts = BTreeMap::new();
    for (address, count) in of_cores.into_iter().flatten() {
        *counts.entry(address).or_default() += count;
    }
    counts
}
