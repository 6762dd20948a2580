//! The contents of the NOR flash. Boards share its pages until they write to them.

pub mod operation;
mod tear;

use std::sync::Arc;

use shakedown_cpu::PAGE_SIZE;

const ERASED: u8 = 0xff;

#[derive(Clone, PartialEq)]
pub struct Flash {
    pages: Vec<Arc<[u8; PAGE_SIZE]>>,
}

impl Flash {
    /// `size` is a power of two, and at least a page.
    pub fn erased(size: usize) -> Self {
        let shared_until_written = Arc::new([ERASED; PAGE_SIZE]);
        Self {
            pages: vec![shared_until_written; size / PAGE_SIZE],
        }
    }

    /// The same contents, in a flash of at least `size`.
    pub fn grown(&self, size: usize) -> Self {
        let mut grown = Self::erased(size.max(self.size()));
        grown.pages[..self.pages.len()].clone_from_slice(&self.pages);
        grown
    }

    pub fn size(&self) -> usize {
        self.pages.len() * PAGE_SIZE
    }

    /// Addresses wrap, as the part ignores the bits that it has no use for.
    pub fn page_index(&self, address: usize) -> usize {
        (address / PAGE_SIZE) & (self.pages.len() - 1)
    }

    #[inline(always)]
    pub fn page(&self, index: usize) -> &Arc<[u8; PAGE_SIZE]> {
        &self.pages[index & (self.pages.len() - 1)]
    }

    pub fn read(&self, address: usize) -> u8 {
        self.page(address / PAGE_SIZE)[address % PAGE_SIZE]
    }

    pub fn is_erased(&self, address: usize) -> bool {
        self.read(address) == ERASED
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let pages: Vec<&[u8]> = self.pages.iter().map(|page| &page[..]).collect();
        pages.concat()
    }

    /// Programming can only clear bits.
    pub fn program(&mut self, address: usize, bytes: &[u8]) {
        let (mut address, mut rest) = (address, bytes);
        while !rest.is_empty() {
            let cells = self.rest_of_page(address);
            let (now, later) = rest.split_at(rest.len().min(cells.len()));
            cells
                .iter_mut()
                .zip(now)
                .for_each(|(cell, new)| *cell &= new);
            (address, rest) = (address + now.len(), later);
        }
    }

    /// Erases the block around `address`, whose size is a power of two up to a page.
    pub fn erase(&mut self, address: usize, size: usize) {
        self.rest_of_page(address & !(size - 1))[..size].fill(ERASED);
    }

    fn rest_of_page(&mut self, address: usize) -> &mut [u8] {
        let index = self.page_index(address);
        &mut Arc::make_mut(&mut self.pages[index])[address % PAGE_SIZE..]
    }
}
