//! Counts how often each instruction has run, at two additions for each block.

use std::collections::BTreeMap;

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// For each decoded op, how much more often it ran than the op before it.
    steps: Vec<i64>,
    /// By address, for ops that are decoded no longer.
    settled: BTreeMap<u32, u64>,
}

impl Tally {
    /// Notes a run of the ops from `start` up to `end`.
    #[inline(always)]
    pub fn add_ops(&mut self, start: usize, end: usize) {
        if self.steps.len() <= end {
            self.steps.resize(2 * end + 1, 0);
        }
        self.steps[start] += 1;
        self.steps[end] -= 1;
    }

    pub fn add(&mut self, address: u32) {
        *self.settled.entry(address).or_default() += 1;
    }

    /// The counts by address, given the address of each op.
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
