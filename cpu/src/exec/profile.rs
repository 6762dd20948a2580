//! Counts how often each instruction has run, at two additions for each block, and how often it
//! has jumped.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::FxHashMap;

#[derive(Clone, Debug, Default)]
pub struct Profile {
    /// By index in the decode cache: how much more often an instruction ran than the one before.
    steps: Vec<i64>,
    /// By address, for the runs that are not in `steps`.
    settled: BTreeMap<u32, u64>,
    /// By address.
    pub jumps: FxHashMap<u32, u64>,
}

impl Profile {
    #[inline(always)]
    pub fn add_run(&mut self, indices: Range<usize>) {
        if self.steps.len() <= indices.end {
            self.steps.resize(2 * indices.end + 1, 0);
        }
        self.steps[indices.start] += 1;
        self.steps[indices.end] -= 1;
    }

    pub fn add(&mut self, address: u32) {
        *self.settled.entry(address).or_default() += 1;
    }

    #[inline(never)]
    pub fn add_jump(&mut self, address: u32) {
        *self.jumps.entry(address).or_default() += 1;
    }

    /// The counts by address, given the address at each index.
    pub fn settle(&mut self, addresses: &[u32]) -> &BTreeMap<u32, u64> {
        let mut count = 0;
        for (step, &address) in self.steps.drain(..).zip(addresses) {
            count += step;
            if count > 0 {
                *self.settled.entry(address).or_default() += count as u64;
            }
        }
        &self.settled
    }
}
