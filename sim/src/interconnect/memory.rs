//! ROM, RAM, and the flash and the PSRAM as the MMU maps them. The cache keeps no copies: a mapping
//! reaches the part itself.

use std::collections::BTreeMap;

use shakedown_cpu::{GuestMemory, MemoryMap, PAGE_SIZE, Page, RamRegion, Span};

use crate::flash::Flash;
use crate::flash::operation::Operation;
use crate::random::Random;
use crate::time::Time;

pub struct MemorySpec {
    /// Its first span of ROM is all of that, and any other shows the ROM's end again.
    pub map: MemoryMap,
    /// So many bytes at the start of the RAM lose their power in deep sleep.
    pub sram_size: u32,
    /// The high bits of the addresses of DMA descriptors, which registers leave out.
    pub dma_base: u32,
    /// The pages in which the MMU maps a PSRAM, if the chip can have one.
    pub psram_page_size: Option<usize>,
}

impl MemorySpec {
    pub fn rom_size(&self) -> usize {
        (self.map.rom[0].end - self.map.rom[0].start) as usize
    }

    pub fn rom_offset(&self, address: u32) -> Option<usize> {
        let span = self.map.rom.iter().find(|span| span.contains(address))?;
        Some(self.rom_size() - (span.end - u64::from(address)) as usize)
    }

    /// Whether the MMU may show the flash there.
    pub fn is_flash(&self, address: u32) -> bool {
        self.map.flash.iter().any(|span| span.contains(address))
    }

    pub fn is_ram(&self, address: u32) -> bool {
        (self.map.ram.iter()).any(|region| Span::new(region.address, region.size).contains(address))
    }
}

/// The external RAM on a board.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PsramSpec {
    /// In bytes; a power of two.
    pub size: usize,
    /// Whether it has eight data lines, and not four.
    pub is_octal: bool,
}

/// A page that the MMU shows, by its number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Mapping {
    Flash(usize),
    Psram(usize),
}

/// The smallest page that an MMU has.
pub const SMALL_PAGE_SIZE: usize = 8 << 10;

/// For each small page within a whole one, its number in the flash, if it is mapped.
pub type SmallPages = [Option<usize>; PAGE_SIZE / SMALL_PAGE_SIZE];

fn small_pages_of(page: usize) -> SmallPages {
    std::array::from_fn(|index| Some(page * PAGE_SIZE / SMALL_PAGE_SIZE + index))
}

#[derive(Clone)]
pub struct Memory {
    pub guest: GuestMemory,
    spec: &'static MemorySpec,
    flash: Flash,
    /// What the flash has begun and has yet to show, and when that ends.
    flash_operation: Option<(Operation, Time)>,
    /// By address, what is mapped there of the flash.
    mapped: BTreeMap<u32, SmallPages>,
    /// The addresses whose pages were taken out, so that the flash could change them in place.
    withdrawn: Vec<u32>,
    psram_pages: usize,
    /// By address, the page of the PSRAM that is mapped there; and whether the cores have yet to
    /// be told. The PSRAM follows the chip's own RAM, and costs nothing until it is mapped.
    mapped_psram: BTreeMap<u32, usize>,
    has_new_psram: bool,
    /// What the RAM holds when it gets power, unless that is zeros.
    pub noise: Option<Random>,
}

impl Memory {
    pub fn new(
        spec: &'static MemorySpec,
        rom: &[Page],
        flash: Flash,
        psram: Option<PsramSpec>,
    ) -> Self {
        let mut guest = GuestMemory::new(spec.map);
        for span in spec.map.rom {
            for address in (span.start as u32..span.end as u32).step_by(PAGE_SIZE) {
                let page = spec
                    .rom_offset(address)
                    .map(|offset| &rom[offset / PAGE_SIZE]);
                guest.map_page(address, page.cloned());
            }
        }
        Self {
            guest,
            spec,
            flash,
            flash_operation: None,
            mapped: BTreeMap::new(),
            withdrawn: Vec::new(),
            psram_pages: (psram.zip(spec.psram_page_size))
                .map_or(0, |(psram, page)| psram.size / page),
            mapped_psram: BTreeMap::new(),
            has_new_psram: false,
            noise: None,
        }
    }

    pub fn dma_base(&self) -> u32 {
        self.spec.dma_base
    }

    /// Without the PSRAM.
    pub fn own_ram(&self) -> &[u8] {
        &self.guest.ram()[..self.spec.map.ram_size as usize]
    }

    pub fn lose_ram(&mut self) {
        self.guest.ram_mut()[self.spec.map.ram_size as usize..].fill(0);
        self.scramble(self.spec.map.ram_size);
    }

    /// The RTC's RAM stays powered.
    pub fn lose_sram(&mut self) {
        self.scramble(self.spec.sram_size);
    }

    fn scramble(&mut self, size: u32) {
        let ram = &mut self.guest.ram_mut()[..size as usize];
        match &mut self.noise {
            Some(noise) => (ram.as_chunks_mut().0).fill_with(|| noise.next_u64().to_le_bytes()),
            None => ram.fill(0),
        }
    }

    /// Shows a page at `address`, or nothing. Pages beyond the end of a part start it over.
    pub fn map(&mut self, address: u32, mapping: Option<Mapping>) {
        let (flash, psram) = match mapping {
            Some(Mapping::Flash(page)) => (Some(page), None),
            Some(Mapping::Psram(page)) => (None, Some(page)),
            None => (None, None),
        };
        self.map_flash(address, flash.map(small_pages_of).unwrap_or_default());
        self.map_psram(address, psram);
    }

    pub fn map_psram(&mut self, address: u32, page: Option<usize>) {
        let psram = page.and_then(|page| page.checked_rem(self.psram_pages));
        let before = match psram {
            Some(page) => self.mapped_psram.insert(address, page),
            None => self.mapped_psram.remove(&address),
        };
        self.has_new_psram |= before != psram;
    }

    /// Where only some of them are mapped, the others read as zeros.
    pub fn map_flash(&mut self, address: u32, pages: SmallPages) {
        if pages == SmallPages::default() {
            self.mapped.remove(&address);
            return self.guest.map_page(address, None);
        }
        self.mapped.insert(address, pages);
        let first = pages[0].unwrap_or(0) / pages.len();
        let page = if pages == small_pages_of(first) {
            self.flash.page(first).clone()
        } else {
            let mut copy = [0; PAGE_SIZE];
            for (part, page) in copy.as_chunks_mut().0.iter_mut().zip(pages) {
                *part = page.map_or([0; _], |page| *self.small_page(page));
            }
            Page::new(copy)
        };
        self.guest.map_page(address, Some(page));
    }

    fn small_page(&self, number: usize) -> &[u8; SMALL_PAGE_SIZE] {
        let parts = self
            .flash
            .page(number * SMALL_PAGE_SIZE / PAGE_SIZE)
            .as_chunks()
            .0;
        &parts[number % parts.len()]
    }

    pub fn unmap_all(&mut self) {
        self.has_new_psram |= !std::mem::take(&mut self.mapped_psram).is_empty();
        for address in std::mem::take(&mut self.mapped).into_keys() {
            self.guest.map_page(address, None);
        }
    }

    pub fn flash(&self) -> &Flash {
        &self.flash
    }

    /// With an operation that has ended by then, though nothing has looked at the flash since.
    pub fn flash_at(&self, now: Time) -> Flash {
        let mut flash = self.flash.clone();
        let ended = self.flash_operation.iter().filter(|(_, ends)| *ends <= now);
        ended.for_each(|(operation, _)| operation.apply(&mut flash, None));
        flash
    }

    pub fn begin_flash_operation(&mut self, operation: Operation, ends: Time) {
        self.flash_operation = Some((operation, ends));
    }

    /// The one that a power cut would interrupt.
    pub fn flash_operation(&self, now: Time) -> Option<&Operation> {
        let (operation, ends) = self.flash_operation.as_ref()?;
        (now < *ends).then_some(operation)
    }

    /// With `torn`, a power cut ends it.
    pub fn end_flash_operation(&mut self, torn: Option<Random>) {
        let Some((operation, _)) = self.flash_operation.take() else {
            return;
        };
        for offset in operation.pages() {
            let page_of = |small: &usize| self.flash.page_index(small * SMALL_PAGE_SIZE);
            for (&address, pages) in &self.mapped {
                if (pages.iter().flatten()).any(|it| page_of(it) == self.flash.page_index(offset)) {
                    self.guest.map_page(address, None);
                    self.withdrawn.push(address);
                }
            }
        }
        operation.apply(&mut self.flash, torn);
    }

    /// Maps again the pages that an operation of the flash took out, and puts the PSRAM where the
    /// MMU now has it.
    #[inline]
    pub fn restore_pages(&mut self) {
        if self.has_new_psram {
            self.place_psram();
        }
        while let Some(address) = self.withdrawn.pop() {
            self.map_flash(
                address,
                self.mapped.get(&address).copied().unwrap_or_default(),
            );
        }
    }

    /// Each run of pages becomes a region.
    #[cold]
    fn place_psram(&mut self) {
        self.has_new_psram = false;
        let (map, page_size) = (
            &self.spec.map,
            self.spec.psram_page_size.unwrap_or_default(),
        );
        let mut runs: Vec<RamRegion> = Vec::new();
        for (&address, &page) in &self.mapped_psram {
            let (size, offset) = (page_size as u32, map.ram_size + (page * page_size) as u32);
            match runs.last_mut() {
                Some(run)
                    if (run.address + run.size, run.offset + run.size) == (address, offset) =>
                {
                    run.size += size;
                }
                _ => runs.push(RamRegion {
                    address,
                    size,
                    offset,
                    is_direct: false,
                }),
            }
        }
        // The heap is in the longest run of data.
        let data = runs
            .iter_mut()
            .filter(|run| !map.executable.contains(run.address));
        if let Some(heap) = data.max_by_key(|run| run.size) {
            heap.is_direct = true;
        }
        self.guest.map_ram(&[map.ram, &runs].concat());
    }

    /// RAM, as a DMA engine reads it.
    pub fn read(&self, address: u32, size: usize) -> Option<&[u8]> {
        self.guest.read(address, size)
    }

    /// Writes anywhere in RAM, over code too.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        self.guest.write(address, bytes)
    }

    /// The first of these bytes that lies where the flash may be, and that no core now sees.
    pub fn missing_flash(&self, address: u32, size: u32) -> Option<u32> {
        let mut bytes = (0..size).map(|index| address.wrapping_add(index));
        bytes.find(|&at| self.spec.is_flash(at) && self.guest.load(at, 1).is_none())
    }

    /// Any load, past the cache. It may cross two pages, or be from a page that is not mapped,
    /// which reads as zero.
    pub fn load_slowly(&self, address: u32, size: u32) -> Option<u32> {
        let whole = size
            .is_power_of_two()
            .then(|| self.guest.load(address, size));
        whole.flatten().or_else(|| {
            (0..size).try_fold(0, |value, index| {
                let address = address.wrapping_add(index);
                let byte = (self.guest.load(address, 1)).or_else(|| self.flash_byte(address))?;
                Some(value | byte << (8 * index))
            })
        })
    }

    fn flash_byte(&self, address: u32) -> Option<u32> {
        let offset = address as usize % PAGE_SIZE;
        let pages = self.mapped.get(&(address - offset as u32));
        let page = pages.and_then(|pages| pages[offset / SMALL_PAGE_SIZE]);
        let byte = page.map_or(0, |page| self.small_page(page)[offset % SMALL_PAGE_SIZE]);
        self.spec.is_flash(address).then_some(byte.into())
    }

    pub fn holds(&self, address: u32, bytes: &[u8]) -> bool {
        let is_there = |(offset, &byte)| {
            self.load_slowly(address.wrapping_add(offset), 1) == Some(u32::from(byte))
        };
        (0..).zip(bytes).all(is_there)
    }
}
