//! The system registers that a chip keeps for a core, which knows no time: Espressif's CSRs, or
//! Xtensa's timers. `cycle` is the count of the cores' clock.

use std::collections::BTreeMap;

use shakedown_cpu::{RegisterWrite, xtensa};

use super::CoreSpec;

/// Each is given by its number.
pub struct CsrSpec {
    /// These are one counter, which firmware can set.
    pub cycle_counters: &'static [u32],
    /// Each with its value.
    pub constants: &'static [(u32, u32)],
    /// They only read back what was written.
    pub stored: &'static [u32],
}

#[derive(Clone)]
pub struct Csrs {
    spec: &'static CsrSpec,
    /// What the firmware's cycle counter shows beyond the clock's own count.
    counter_offset: u32,
    stored: BTreeMap<u32, u32>,
}

impl Csrs {
    fn count(&self, cycle: u64) -> u32 {
        self.counter_offset.wrapping_add(cycle as u32)
    }

    fn exchange(&mut self, number: u32, write: RegisterWrite, cycle: u64) -> Option<u32> {
        if self.spec.cycle_counters.contains(&number) {
            let old = self.count(cycle);
            self.counter_offset = write.apply(old).wrapping_sub(cycle as u32);
            Some(old)
        } else if self.spec.stored.contains(&number) {
            let register = self.stored.entry(number).or_default();
            Some(std::mem::replace(register, write.apply(*register)))
        } else {
            let constant = self.spec.constants.iter().find(|row| row.0 == number);
            constant.map(|row| row.1)
        }
    }
}

#[derive(Clone)]
pub enum SystemRegisters {
    RiscV(Csrs),
    Xtensa(xtensa::Timers),
}

impl SystemRegisters {
    /// As a reset leaves them.
    pub fn new(spec: &'static CoreSpec, cycle: u64) -> Self {
        match spec {
            CoreSpec::RiscV { csrs, .. } => Self::RiscV(Csrs {
                spec: csrs,
                counter_offset: (cycle as u32).wrapping_neg(),
                stored: BTreeMap::new(),
            }),
            CoreSpec::Xtensa(_) => Self::Xtensa(xtensa::Timers::new(cycle)),
        }
    }

    #[inline]
    pub fn is_cycle_counter(&self, number: u32) -> bool {
        match self {
            Self::RiscV(csrs) => csrs.spec.cycle_counters.contains(&number),
            Self::Xtensa(_) => number == xtensa::CCOUNT,
        }
    }

    /// What the cycle counter shows.
    #[inline]
    pub fn count(&self, cycle: u64) -> u32 {
        match self {
            Self::RiscV(csrs) => csrs.count(cycle),
            Self::Xtensa(timers) => timers.count(cycle),
        }
    }

    /// Returns the old value, or `None` if there is no such register.
    pub fn exchange(&mut self, number: u32, write: RegisterWrite, cycle: u64) -> Option<u32> {
        match self {
            Self::RiscV(csrs) => csrs.exchange(number, write, cycle),
            Self::Xtensa(timers) => timers.exchange(number, write, cycle),
        }
    }

    /// The interrupt lines that the core's timers assert, and the cycle at which that next changes.
    pub fn timers(&self, cycle: u64) -> (u32, Option<u64>) {
        match self {
            Self::RiscV(_) => (0, None),
            Self::Xtensa(timers) => (timers.lines(cycle), Some(timers.next_match(cycle))),
        }
    }

    /// Whether a core that waits will go on, now that these lines are asserted. An Xtensa core has
    /// its own mask, and has stopped waiting as soon as a line passes that.
    pub fn ends_wait(&self, lines: u32) -> bool {
        matches!(self, Self::RiscV(_)) && lines != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const COUNTER: u32 = 7;
    const SPEC: CoreSpec = CoreSpec::RiscV {
        model: shakedown_cpu::riscv::Model::Rv32imc,
        reset_vector: 0,
        csrs: CsrSpec {
            cycle_counters: &[COUNTER],
            constants: &[],
            stored: &[],
        },
    };

    #[test]
    fn the_cycle_counter_starts_over_at_a_reset() {
        let mut registers = SystemRegisters::new(&SPEC, 5_000_000_000);
        let read = registers.exchange(COUNTER, RegisterWrite::default(), 5_000_000_007);
        assert_eq!(read, Some(7));
    }
}
