//! Recognises a loop that polls a register.
//!
//! If the hart comes back to a load in the very state in which it last ran it, and nothing has
//! changed memory or a peripheral since, it will keep doing so until the next event. Skipping
//! whole turns of that loop is then exact: no program can tell.

use crate::cpu::{Cpu, Snapshot};

/// A loop may read this many other registers and still be recognised.
const MAX_OTHER_LOADS: u32 = 8;
pub const MAX_PERIOD: u64 = 1_000;
/// After this many cycles of polling, the firmware is said to be waiting for the register.
const PATIENCE: u64 = 10_000;

#[derive(Clone, Debug, Default)]
pub struct Spin {
    /// The state at the load that is being watched, and the register that it reads.
    hart: Snapshot,
    address: u32,
    first_cycle: u64,
    last_cycle: u64,
    other_loads: u32,
    undisturbed: bool,
    /// The last two turns ended in the same state.
    repeats: bool,
}

impl Spin {
    /// Something happened that could change the loop's course.
    pub fn interrupt(&mut self) {
        self.undisturbed = false;
    }

    /// Notes a load that is about to complete. Returns the loop's period if it is stuck.
    pub fn observe(&mut self, address: u32, cpu: &Cpu, cycle: u64, quiet: bool) -> Option<u64> {
        self.undisturbed &= quiet;
        let period = cycle - self.last_cycle;
        let same_load = (cpu.pc(), address) == (self.hart.pc, self.address);
        if !same_load && self.other_loads < MAX_OTHER_LOADS && period <= MAX_PERIOD {
            self.other_loads += 1;
            return None;
        }
        if !same_load || period > MAX_PERIOD {
            self.first_cycle = cycle;
        }
        let hart = cpu.snapshot();
        let was_watched = self.is_watching(cycle);
        self.repeats = hart == self.hart;
        let stuck = was_watched && self.repeats;
        (self.hart, self.address, self.last_cycle) = (hart, address, cycle);
        (self.other_loads, self.undisturbed) = (0, true);
        stuck.then_some(period)
    }

    /// Whether this turn is to be interpreted: translated code does not tell what it changes.
    pub fn is_watching(&self, cycle: u64) -> bool {
        self.repeats && self.undisturbed && cycle - self.last_cycle < MAX_PERIOD
    }

    pub fn skip(&mut self, cycles: u64) {
        self.last_cycle += cycles;
    }

    /// The register that the firmware has been polling up to now, and from where.
    pub fn polling(&self, cycle: u64) -> Option<(u32, &Snapshot)> {
        let lasting = self.last_cycle - self.first_cycle >= PATIENCE;
        let current = cycle - self.last_cycle <= MAX_PERIOD;
        (lasting && current).then_some((self.address, &self.hart))
    }
}
