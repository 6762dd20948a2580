//! A hart on a chip that has memory of every sort.

use super::*;
use crate::memory::{PAGE_SIZE, Page};

pub type Chip = TestChip<Hart>;

impl Chip {
    /// With `code` at `start`, and noise in the rest of the memory.
    pub fn new(start: u32, code: &[u8], seed: u64) -> Self {
        let mut memory = noisy_memory(seed);
        if memory.write(start, code).is_none() {
            let pages = [ROM, ROM + PAGE_SIZE as u32];
            let mut rom = pages.map(|at| memory.page_from(at).unwrap()).concat();
            rom[(start - ROM) as usize..][..code.len()].copy_from_slice(code);
            for (address, page) in pages.into_iter().zip(rom.as_chunks().0) {
                memory.map_page(address, Some(Page::new(*page)));
            }
        }
        Self::with(Hart::new(Model::Rv32imac, 0, start), memory)
    }
}
