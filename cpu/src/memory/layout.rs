//! How guest memory lies in one block of the host's, so that host code reaches all of it from one
//! pointer, the origin.
//!
//! The block has the page table, then a mark for each word of RAM, then the RAM. The origin is the
//! first byte of the main region.

use super::{MemoryMap, PAGE_SIZE, RamRegion};

/// A page table entry is the host's address of the page, or zero.
pub(super) const ENTRY_SIZE: usize = size_of::<usize>();
/// Host code may read a few marks past the last.
const SPARE_MARKS: usize = 8;
const CACHE_LINE: usize = 64;
/// Host code checks up to this many bytes at once, so no region is smaller.
pub const MAX_ACCESS_SPAN: u32 = 64;
/// Host code reaches the whole block with signed 32-bit offsets.
const MAX_RAM_SIZE: u32 = 1 << 30;

/// A page that the table has room for.
#[derive(Clone, Copy, PartialEq)]
pub struct KnownPage {
    pub address: u32,
    /// How far from the origin its entry in the table is.
    pub entry: i32,
}

/// The numbers that host code has built in. Only this module makes one, so each is valid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    main: RamRegion,
    others: Vec<RamRegion>,
    first_page: u32,
    page_count: usize,
    ram_start: usize,
    ram_size: usize,
}

impl Layout {
    pub(super) fn new(map: &MemoryMap, regions: &[RamRegion]) -> Self {
        assert!(map.ram_size <= MAX_RAM_SIZE);
        for region in regions {
            assert!((region.address | region.size | region.offset).is_multiple_of(4));
            assert!(region.size >= MAX_ACCESS_SPAN);
            assert!(u64::from(region.offset) + u64::from(region.size) <= map.ram_size.into());
        }
        assert!(regions[0].is_direct);
        let windows = map.page_windows();
        let bounds = windows.flat_map(|window| [window.start, window.end]);
        assert!(bounds.clone().all(|at| at.is_multiple_of(PAGE_SIZE as u64)));
        let first_page = bounds.clone().min().unwrap_or(0);
        let page_count = ((bounds.max().unwrap_or(0) - first_page) / PAGE_SIZE as u64) as usize;
        let ram_size = map.ram_size as usize;
        let marks_end = page_count * ENTRY_SIZE + ram_size / 4 + SPARE_MARKS;
        Self {
            main: regions[0],
            others: regions[1..].to_vec(),
            first_page: first_page as u32,
            page_count,
            ram_start: marks_end.next_multiple_of(CACHE_LINE),
            ram_size,
        }
    }

    /// The region that every access tries first.
    #[inline(always)]
    pub fn main(&self) -> &RamRegion {
        &self.main
    }

    #[inline]
    pub fn is_in_main(&self, address: u32) -> bool {
        self.main.locate(address, 1).is_some()
    }

    /// The main region first.
    #[inline(always)]
    pub(super) fn regions(&self) -> impl Iterator<Item = &RamRegion> {
        std::iter::once(&self.main).chain(&self.others)
    }

    /// The direct regions besides the main one.
    #[inline(always)]
    pub fn secondary(&self) -> impl Iterator<Item = &RamRegion> {
        self.others.iter().filter(|region| region.is_direct)
    }

    /// Where in the RAM these bytes lie, if they are all in one region.
    #[inline]
    pub fn locate(&self, address: u32, size: usize) -> Option<usize> {
        self.regions()
            .find_map(|region| region.locate(address, size))
    }

    /// The same, from the origin.
    pub fn distance(&self, address: u32, size: u32) -> Option<i32> {
        Some(self.locate(address, size as usize)? as i32 - self.main.offset as i32)
    }

    /// The one with this number, counted from address zero.
    pub fn page(&self, number: u16) -> Option<KnownPage> {
        let address = u32::from(number) * PAGE_SIZE as u32;
        let index = address.wrapping_sub(self.first_page) as usize / PAGE_SIZE;
        (index < self.page_count).then(|| KnownPage {
            address,
            entry: (index * ENTRY_SIZE) as i32 - self.origin() as i32,
        })
    }

    /// The guest's address of the first entry in the page table.
    #[inline(always)]
    pub fn first_page(&self) -> u32 {
        self.first_page
    }

    #[inline(always)]
    pub fn page_count(&self) -> usize {
        self.page_count
    }

    /// How far before the origin the page table starts.
    pub fn pages_before(&self) -> u32 {
        self.origin() as u32
    }

    /// How far before the origin the mark of its word lies.
    pub fn marks_before(&self) -> u32 {
        (self.origin() - self.marks_start()) as u32 - self.main.offset / 4
    }

    #[inline(always)]
    pub(super) fn marks_start(&self) -> usize {
        self.page_count * ENTRY_SIZE
    }

    #[inline(always)]
    pub(super) fn ram_start(&self) -> usize {
        self.ram_start
    }

    #[inline(always)]
    pub(super) fn origin(&self) -> usize {
        self.ram_start + self.main.offset as usize
    }

    pub(super) fn block_size(&self) -> usize {
        self.ram_start + self.ram_size
    }
}
