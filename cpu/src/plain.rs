//! Plain memory, laid out so that translated code reaches all of it from one pointer.

use std::mem::offset_of;
use std::sync::Arc;

pub const PAGE_SIZE: usize = 64 * 1024;
pub const RAM_CAPACITY: usize = 416 * 1024;
/// Read-only pages lie within this many from the first.
pub const PAGES: usize = 2048;

pub type Page = Arc<[u8; PAGE_SIZE]>;

/// Where the guest finds plain memory. Translated code has these numbers built in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// The address and the size of the window through which RAM is read and written.
    pub window: u32,
    pub window_size: u32,
    /// Where in the RAM the window starts.
    pub window_offset: u32,
    pub first_page: u32,
}

#[repr(C)]
pub(crate) struct Cells {
    /// The host's address of each page, or zero.
    pages: [usize; PAGES],
    /// A store that is not aligned looks at one mark more.
    marks: [u8; RAM_CAPACITY / 4 + 8],
    ram: [u8; RAM_CAPACITY],
}

impl Layout {
    /// The place of the window within [`Cells`].
    #[inline(always)]
    pub(crate) fn origin(&self) -> usize {
        offset_of!(Cells, ram) + self.window_offset as usize
    }

    /// How far before the window the mark of its first word lies.
    pub(crate) fn marks_before(&self) -> u32 {
        (self.origin() - offset_of!(Cells, marks)) as u32 - self.window_offset / 4
    }

    pub(crate) fn pages_before(&self) -> u32 {
        (self.origin() - offset_of!(Cells, pages)) as u32
    }
}

/// RAM, and pages that can only be read.
pub struct Plain {
    layout: Layout,
    cells: Box<Cells>,
    /// Keeps alive, and so unchanged, whatever `cells.pages` points at.
    pages: Box<[Option<Page>]>,
}

impl Plain {
    /// # Panics
    /// If the window is not a run of whole words within the RAM, or the pages are not aligned.
    pub fn new(layout: Layout) -> Self {
        const LEAST_WINDOW: usize = 256;
        let (offset, size) = (layout.window_offset as usize, layout.window_size as usize);
        assert!(size >= LEAST_WINDOW && offset + size <= RAM_CAPACITY);
        assert!(offset.is_multiple_of(4) && size.is_multiple_of(4));
        assert!((layout.first_page as usize).is_multiple_of(PAGE_SIZE));
        #[expect(
            unsafe_code,
            reason = "the cells are too large to be made on the stack"
        )]
        // SAFETY: they are all integers, for which zero is a value.
        let cells = unsafe { Box::new_zeroed().assume_init() };
        Self {
            layout,
            cells,
            pages: vec![None; PAGES].into(),
        }
    }

    #[inline(always)]
    pub fn ram(&self) -> &[u8; RAM_CAPACITY] {
        &self.cells.ram
    }

    #[inline(always)]
    pub fn ram_mut(&mut self) -> &mut [u8; RAM_CAPACITY] {
        &mut self.cells.ram
    }

    /// A byte for each word of RAM. Translated code stores only where that is zero.
    #[inline(always)]
    pub fn marks(&mut self) -> &mut [u8] {
        &mut self.cells.marks[..RAM_CAPACITY / 4]
    }

    /// Where in the RAM an address of the window lies.
    #[inline(always)]
    pub(crate) fn offset_of(&self, address: u32) -> Option<usize> {
        let offset = address.wrapping_sub(self.layout.window);
        (offset < self.layout.window_size).then(|| (offset + self.layout.window_offset) as usize)
    }

    /// The page that lies at an address.
    #[inline(always)]
    pub fn page(&self, address: u32) -> Option<&[u8; PAGE_SIZE]> {
        self.pages.get(self.page_index(address))?.as_deref()
    }

    pub fn set_page(&mut self, address: u32, page: Option<Page>) {
        let index = self.page_index(address);
        let host = page.as_ref().map(|page| page.as_ptr().expose_provenance());
        (self.cells.pages[index], self.pages[index]) = (host.unwrap_or(0), page);
    }

    #[inline(always)]
    fn page_index(&self, address: u32) -> usize {
        address.wrapping_sub(self.layout.first_page) as usize / PAGE_SIZE
    }

    #[inline(always)]
    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The host's address of the window, from which all the cells can be reached.
    #[inline(always)]
    pub(crate) fn origin(&mut self) -> *mut u8 {
        let cells = (&raw mut *self.cells).cast::<u8>();
        cells.wrapping_add(self.layout.origin())
    }
}

impl Clone for Plain {
    fn clone(&self) -> Self {
        let mut copy = Self::new(self.layout);
        copy.cells.pages.copy_from_slice(&self.cells.pages);
        copy.cells.marks.copy_from_slice(&self.cells.marks);
        copy.cells.ram.copy_from_slice(&self.cells.ram);
        copy.pages.clone_from_slice(&self.pages);
        copy
    }
}
