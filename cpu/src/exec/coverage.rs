//! Which instructions have ever run. Only those are translated, so the interpreter sees every new
//! one.

use std::ops::Range;

use crate::jit::AddressSet;

#[derive(Clone, Debug, Default)]
pub struct Coverage {
    seen: AddressSet,
    new: Vec<u32>,
    /// By index in the decode cache: whether an instruction, and those before it in its block, are
    /// in `seen`.
    noted: Vec<bool>,
}

impl Coverage {
    /// Notes a run from the start of a block, given the address at each index.
    #[inline(always)]
    pub fn add_run(&mut self, indices: Range<usize>, addresses: &[u32]) {
        if self.noted.get(indices.end - 1) != Some(&true) {
            self.noted.resize(addresses.len(), false);
            self.noted[indices.clone()].fill(true);
            addresses[indices].iter().for_each(|&at| self.add(at));
        }
    }

    pub fn add(&mut self, address: u32) {
        if self.seen.insert(address) {
            self.new.push(address);
        }
    }

    pub fn has(&self, address: u32) -> bool {
        self.seen.contains(&address)
    }

    /// The addresses that were first seen since the last call.
    pub fn take_new(&mut self) -> Vec<u32> {
        std::mem::take(&mut self.new)
    }

    /// The decode cache has been cleared.
    pub fn forget_indices(&mut self) {
        self.noted.clear();
    }
}
