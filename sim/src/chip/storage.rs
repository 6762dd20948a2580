//! Every register that no peripheral models: it reads back what was written, and is counted.

use std::collections::BTreeMap;
use std::ops::Range;

/// The RTC's registers, which most resets leave alone.
const RTC_DOMAIN: Range<u32> = 0x6000_8000..0x6000_8800;

/// Those that drivers read before they write.
const RESET_VALUES: &[(u32, u32)] = &[
    (0x6000_2008, 0x002c_a000), // SPI1_CTRL
    (0x6000_2014, 0x0003_0103), // SPI1_CLOCK
    (0x600c_0010, 0xf9c1_e06f), // SYSTEM_PERIP_CLK_EN0
    (0x600c_0014, 0x0000_0200), // SYSTEM_PERIP_CLK_EN1
    (0x600c_4004, 0x0000_0003), // EXTMEM_ICACHE_CTRL1
];

#[derive(Clone, Debug, Default, PartialEq)]
struct Cell {
    value: u32,
    accesses: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Storage {
    cells: BTreeMap<u32, Cell>,
}

fn reset_value(address: u32) -> u32 {
    let row = RESET_VALUES.iter().find(|row| row.0 == address);
    row.map_or(0, |row| row.1)
}

impl Storage {
    pub fn access(&mut self, address: u32) -> &mut u32 {
        let cell = self.cells.entry(address).or_insert_with(|| Cell {
            value: reset_value(address),
            accesses: 0,
        });
        cell.accesses += 1;
        &mut cell.value
    }

    pub fn reset(&mut self, with_rtc: bool) {
        for (address, cell) in &mut self.cells {
            if with_rtc || !RTC_DOMAIN.contains(address) {
                cell.value = reset_value(*address);
            }
        }
    }

    pub fn was_accessed(&self, address: u32) -> bool {
        self.cells.contains_key(&(address & !3))
    }

    pub fn accesses(&self) -> impl Iterator<Item = (u32, u64)> {
        let cells = self.cells.iter();
        cells.map(|(&address, cell)| (address, cell.accesses))
    }
}
