//! Which instructions have ever run. Only those are translated, so the interpreter sees every new one.

use rustc_hash::FxHashSet;

#[derive(Clone, Debug, Default)]
pub struct Trail {
    seen: FxHashSet<u32>,
    pub fresh: Vec<u32>,
    /// For each decoded op, whether it and those before it in its block are in `seen`.
    noted: Vec<bool>,
}

impl Trail {
    /// Notes a run of the ops from `start` up to `end`, given the address of each op.
    #[inline(always)]
    pub fn add_ops(&mut self, start: usize, end: usize, addresses: &[u32]) {
        if self.noted.get(end - 1) != Some(&true) {
            self.noted.resize(addresses.len(), false);
            self.noted[start..end].fill(true);
            addresses[start..end].iter().for_each(|&at| self.add(at));
        }
    }

    pub fn add(&mut self, address: u32) {
        if self.seen.insert(address) {
            self.fresh.push(address);
        }
    }

    pub fn has(&self, address: u32) -> bool {
        self.seen.contains(&address)
    }

    /// The ops are decoded no longer.
    pub fn forget_ops(&mut self) {
        self.noted.clear();
    }
}
