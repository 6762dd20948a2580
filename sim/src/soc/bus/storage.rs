//! Every register that no peripheral models: it reads back what was written, and is counted.

use rustc_hash::FxHashMap;

use crate::soc::RegisterSpec;

#[derive(Clone, Debug, Default, PartialEq)]
struct Cell {
    value: u32,
    accesses: u64,
}

#[derive(Clone)]
pub struct Storage {
    spec: &'static RegisterSpec,
    cells: FxHashMap<u32, Cell>,
}

fn reset_value(spec: &RegisterSpec, address: u32) -> u32 {
    let row = spec.reset_values.iter().find(|row| row.0 == address);
    row.map_or(0, |row| row.1)
}

impl Storage {
    pub fn new(spec: &'static RegisterSpec) -> Self {
        Self {
            spec,
            cells: FxHashMap::default(),
        }
    }

    pub fn access(&mut self, address: u32) -> &mut u32 {
        let address = self.spec.unmirrored(address);
        let cell = self.cells.entry(address).or_insert_with(|| Cell {
            value: reset_value(self.spec, address),
            accesses: 0,
        });
        cell.accesses += 1;
        &mut cell.value
    }

    pub fn reset(&mut self, with_rtc: bool) {
        for (address, cell) in &mut self.cells {
            if with_rtc || !self.spec.rtc_domain.contains(address) {
                cell.value = reset_value(self.spec, *address);
            }
        }
    }

    pub fn was_accessed(&self, address: u32) -> bool {
        self.cells.contains_key(&self.spec.unmirrored(address & !3))
    }

    /// By address.
    pub fn accesses(&self) -> impl Iterator<Item = (u32, u64)> {
        let mut all = Vec::from_iter(
            self.cells
                .iter()
                .map(|(&address, cell)| (address, cell.accesses)),
        );
        all.sort_unstable();
        all.into_iter()
    }
}
