//! Guest memory: the RAM and the read-only pages that a chip's cores share.
//!
//! It knows which of its bytes have been decoded as code. Whoever changes one, be it a core, a DMA
//! engine or the MMU, makes every core drop its decoded code before the next instruction.

#[cfg(test)]
pub(crate) mod fixture;
mod image;
mod layout;
mod map;
mod marks;
mod span;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::Arc;

pub(crate) use image::CodeImage;
use layout::ENTRY_SIZE;
pub(crate) use layout::{KnownPage, Layout, MAX_ACCESS_SPAN};
pub use map::{MemoryMap, RamRegion};
pub(crate) use marks::CodeVersion;
use marks::MAX_CORES;
pub use span::Span;

pub const PAGE_SIZE: usize = 64 * 1024;
/// An MMU maps a page at a time, and each growth copies the RAM.
const RAM_GROWTH: u32 = 1 << 20;

/// A page of ROM or flash, which any number of memories may share.
pub type Page = Arc<[u8; PAGE_SIZE]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Load,
    Store,
    Fetch,
}

impl AccessKind {
    pub(crate) const ALL: [Self; 3] = [Self::Load, Self::Store, Self::Fetch];
}

/// Which of the flash's windows show their pages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FlashView {
    /// Those that instructions can be fetched from.
    pub code: bool,
    pub data: bool,
}

impl FlashView {
    pub const ALL: Self = Self {
        code: true,
        data: true,
    };
    pub const NONE: Self = Self {
        code: false,
        data: false,
    };

    pub fn shows(self, map: &MemoryMap, address: u32) -> bool {
        match map.executable.contains(address) {
            true => self.code,
            false => self.data,
        }
    }
}

/// The memory that cores reach without their chip's help.
#[derive(Clone)]
pub struct GuestMemory {
    map: MemoryMap,
    layout: Layout,
    /// The page table, the marks and the RAM, as the layout places them.
    block: Box<[u8]>,
    /// Keeps alive, and so unchanged, whatever the page table points at.
    pages: Box<[Option<Page>]>,
    /// The page table leaves out the pages that this hides.
    view: FlashView,
    code_version: CodeVersion,
    /// For each page, whether code was decoded from it.
    code_pages: Box<[bool]>,
    /// All the words that are marked as code are among these.
    code_words: Option<Range<usize>>,
    retired: Option<Arc<CodeImage>>,
    /// For each core, the addresses that it guards, and the words that are marked for that.
    guarded: [Vec<Span>; MAX_CORES],
    guarded_words: [Vec<Range<usize>>; MAX_CORES],
}

impl GuestMemory {
    /// Its RAM is zero, and it has no pages yet.
    ///
    /// # Panics
    /// If the ROM or the flash is not in whole pages, or as [`map_ram`](Self::map_ram) does.
    pub fn new(map: MemoryMap) -> Self {
        let layout = Layout::new(&map, map.ram);
        Self {
            map,
            block: vec![0; layout.block_size()].into(),
            pages: vec![None; layout.page_count()].into(),
            view: FlashView::ALL,
            code_version: CodeVersion::unique(),
            code_pages: vec![false; layout.page_count()].into(),
            code_words: None,
            retired: None,
            guarded: Default::default(),
            guarded_words: Default::default(),
            layout,
        }
    }

    /// Says anew where the RAM appears, as an MMU does for external RAM. The first region is the
    /// fastest, and must be direct. No two regions, or a region and a page, may share an address.
    /// The RAM grows, by zeros, to hold a region that ends beyond it.
    ///
    /// # Panics
    /// If a region is not a run of at least 16 whole words.
    pub fn map_ram(&mut self, regions: &[RamRegion]) {
        self.invalidate_code();
        let end = regions.iter().map(|it| it.offset + it.size).max();
        if let Some(end) = end.filter(|&end| end > self.map.ram_size) {
            self.map.ram_size = end.next_multiple_of(RAM_GROWTH);
            let layout = Layout::new(&self.map, regions);
            let (mut block, pages) = (vec![0; layout.block_size()], ..layout.marks_start());
            block[pages].copy_from_slice(&self.block[pages]);
            block[layout.ram_start()..][..self.ram().len()].copy_from_slice(self.ram());
            self.block = block.into();
        }
        self.layout = Layout::new(&self.map, regions);
        (0..MAX_CORES).for_each(|core| self.mark_guarded(core));
    }

    /// Puts a page at an address of the ROM or the flash, or takes away the one that is there.
    ///
    /// # Panics
    /// If the address is below all of those, or above.
    pub fn map_page(&mut self, address: u32, page: Option<Page>) {
        let index = self.page_index(address);
        if self.code_pages[index] && host_address(&page) != host_address(&self.pages[index]) {
            self.invalidate_code();
        }
        self.pages[index] = page;
        let is_shown = self.is_rom(address) || self.view.shows(&self.map, address);
        self.fill_table(index..index + 1, is_shown);
    }

    /// Hides the flash's pages as if they were not mapped, or shows them again. No core drops its
    /// code for that, as firmware switches its cache off around every access to the flash.
    #[inline(always)]
    pub fn set_flash_view(&mut self, view: FlashView) {
        if view != self.view {
            self.change_view(view);
        }
    }

    #[cold]
    fn change_view(&mut self, view: FlashView) {
        self.view = view;
        self.code_version = self.code_version.with_flash(view.code);
        for window in self.map.flash {
            let (start, end) = (window.start as u32, window.end as u32);
            let indices = self.page_index(start)..self.page_index(end);
            self.fill_table(indices, view.shows(&self.map, start));
        }
    }

    fn fill_table(&mut self, indices: Range<usize>, is_shown: bool) {
        let (table, _) = self.block.as_chunks_mut::<ENTRY_SIZE>();
        for (entry, page) in table[indices.clone()].iter_mut().zip(&self.pages[indices]) {
            *entry = if is_shown { host_address(page) } else { 0 }.to_ne_bytes();
        }
    }

    /// All of the RAM. Every core drops its decoded code.
    pub fn ram_mut(&mut self) -> &mut [u8] {
        self.retire_code();
        &mut self.block[self.layout.ram_start()..]
    }

    /// Bytes of the RAM, if they are all in one region.
    #[inline]
    pub fn read(&self, address: u32, size: usize) -> Option<&[u8]> {
        Some(&self.ram()[self.layout.locate(address, size)?..][..size])
    }

    /// Writes to the RAM, whatever its marks, if the bytes are all in one region.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        let start = self.layout.locate(address, bytes.len())?;
        self.write_ram(start, bytes);
        Some(())
    }

    /// Reads 1, 2 or 4 bytes, aligned or not, if they are all in one region or in one page.
    #[inline(always)]
    pub fn load(&self, address: u32, size: u32) -> Option<u32> {
        let bytes = match self.layout.main().locate(address, size as usize) {
            Some(offset) => &self.block[self.layout.ram_start() + offset..],
            None => self.find_outside_main(address, size)?,
        };
        little_endian(bytes, size)
    }

    #[inline(never)]
    fn find_outside_main(&self, address: u32, size: u32) -> Option<&[u8]> {
        (self.page_from(address)).or_else(|| self.read(address, size as usize))
    }

    /// As [`load`](Self::load), for a part of an instruction.
    #[inline(always)]
    pub(crate) fn fetch(&self, address: u32, size: u32) -> Option<u32> {
        (self.map.executable.contains(address)).then(|| self.load(address, size))?
    }

    /// Fills `bytes` from `address` on, with zero where there is no memory.
    pub(crate) fn peek(&self, address: u32, bytes: &mut [u8]) {
        let in_page = (self.page_from(address)).and_then(|rest| rest.get(..bytes.len()));
        if let Some(found) = in_page.or_else(|| self.read(address, bytes.len())) {
            return bytes.copy_from_slice(found);
        }
        for (byte, offset) in bytes.iter_mut().zip(0..) {
            *byte = self.load(address.wrapping_add(offset), 1).unwrap_or(0) as u8;
        }
    }

    /// Writes 1, 2 or 4 bytes, and tells whether it could: they must be in a direct region, and
    /// have no marks.
    #[inline(always)]
    pub(crate) fn store(&mut self, address: u32, size: u32, value: u32) -> bool {
        let size = size as usize;
        let Some(offset) = self.locate_direct(address, size) else {
            return false;
        };
        if self.is_marked(offset) | self.is_marked(offset + size - 1) {
            return false;
        }
        let bytes = &mut self.block[self.layout.ram_start() + offset..][..size];
        bytes.copy_from_slice(&value.to_le_bytes()[..size]);
        true
    }

    /// Whether memory lies at any of these addresses, or a page may be mapped there.
    pub(crate) fn overlaps(&self, span: &Span) -> bool {
        let regions = self.layout.regions().map(RamRegion::span);
        let mut all = regions.chain(self.map.page_windows().copied());
        all.any(|memory| memory.overlaps(span))
    }

    pub(crate) fn is_rom(&self, address: u32) -> bool {
        self.map.rom.iter().any(|span| span.contains(address))
    }

    /// Whether a call could return to this address.
    pub(crate) fn is_return_address(&self, address: u32) -> bool {
        let follows_code = address != 0 && self.map.executable.contains(address - 1);
        follows_code && self.overlaps(&Span::new(address, 1))
    }

    /// Where in the RAM these bytes lie, if they are all in one direct region.
    #[inline(always)]
    pub(crate) fn locate_direct(&self, address: u32, size: usize) -> Option<usize> {
        let secondary = || (self.layout.secondary()).find_map(|it| it.locate(address, size));
        self.layout.main().locate(address, size).or_else(secondary)
    }

    #[inline(always)]
    pub fn ram(&self) -> &[u8] {
        &self.block[self.layout.ram_start()..]
    }

    pub(crate) fn write_ram(&mut self, offset: usize, bytes: &[u8]) {
        let range = offset..offset + bytes.len();
        if self.has_code(&range) {
            self.invalidate_code();
        }
        self.block[self.layout.ram_start()..][range].copy_from_slice(bytes);
    }

    /// The bytes from `address` to the end of its page, if one is shown there.
    #[inline(always)]
    pub(crate) fn page_from(&self, address: u32) -> Option<&[u8]> {
        let index = self.page_index(address);
        let page = self.pages.get(index)?.as_deref()?;
        let is_shown = self.block.as_chunks().0[index] != [0; ENTRY_SIZE];
        is_shown.then(|| &page[address as usize % PAGE_SIZE..])
    }

    #[inline(always)]
    fn page_index(&self, address: u32) -> usize {
        address.wrapping_sub(self.layout.first_page()) as usize / PAGE_SIZE
    }

    #[inline(always)]
    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The pointer from which host code reaches the whole block.
    #[inline(always)]
    pub(crate) fn origin(&mut self) -> *mut u8 {
        self.block.as_mut_ptr().wrapping_add(self.layout.origin())
    }
}

fn host_address(page: &Option<Page>) -> usize {
    (page.as_ref()).map_or(0, |it| it.as_ptr().expose_provenance())
}

/// The number in the first 1, 2 or 4 bytes, if there are so many.
#[inline(always)]
fn little_endian(bytes: &[u8], size: u32) -> Option<u32> {
    match size {
        1 => bytes.first().map(|&byte| byte.into()),
        2 => (bytes.first_chunk()).map(|&half| u16::from_le_bytes(half).into()),
        _ => bytes.first_chunk().map(|&word| u32::from_le_bytes(word)),
    }
}
