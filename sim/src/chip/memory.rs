//! ROM, RAM and the flash as the MMU maps it. There is no cache: a mapping reads the flash itself.

use std::ops::Range;

use super::flash::{Flash, PAGE_SIZE};
use super::rom;
use crate::bits::{Field, bit};
use crate::cpu::{self, Span};

pub const ROM_BASE: u32 = 0x4000_0000;
pub const ROM_SIZE: usize = 384 * 1024;
/// The end of the ROM is also on the data bus.
const DROM_BASE: u32 = 0x3ff0_0000;
const DROM_SIZE: usize = 128 * 1024;
const IRAM_BASE: u32 = 0x4037_c000;
const SRAM_SIZE: usize = 400 * 1024;
/// The end of the SRAM is also on the data bus.
const DRAM_BASE: u32 = 0x3fc8_0000;
const DRAM_SIZE: usize = 384 * 1024;
pub const RTC_RAM_BASE: u32 = 0x5000_0000;
const RTC_RAM_SIZE: usize = 8 * 1024;
const RAM_SIZE: usize = SRAM_SIZE + RTC_RAM_SIZE;
const FLASH_CODE_BASE: u32 = 0x4200_0000;
const FLASH_DATA_BASE: u32 = 0x3c00_0000;

pub const MMU_ENTRIES: usize = 128;
const MMU_PAGE: Field = Field(7, 0);
pub const MMU_INVALID: u32 = bit(8);

/// Instructions were decoded from this word.
const CODE: u8 = 1;
const GUARDED: u8 = 2;

#[derive(Clone)]
pub struct Memory {
    rom: &'static [u8],
    /// The SRAM, then the RTC's RAM.
    ram: Box<[u8; RAM_SIZE]>,
    flash: Flash,
    mmu: [u32; MMU_ENTRIES],
    /// For each word of RAM, the reasons for which the hart cannot simply store to it.
    ram_marks: Box<[u8; RAM_SIZE / 4]>,
    /// The words that are marked [`GUARDED`].
    guarded: Vec<Range<usize>>,
    /// The MMU entries through which instructions were decoded.
    mapped_code: [bool; MMU_ENTRIES],
    stale_code: bool,
    /// The bits that stores have flipped, ORed together.
    changed: u32,
}

/// The offset of `size` bytes at `address` within a region, if they all lie in it.
#[inline(always)]
fn within(address: u32, size: usize, base: u32, length: usize) -> Option<usize> {
    let offset = address.wrapping_sub(base) as usize;
    (offset <= length.checked_sub(size)?).then_some(offset)
}

#[inline(always)]
fn dram_offset(address: u32, size: usize) -> Option<usize> {
    Some(within(address, size, DRAM_BASE, DRAM_SIZE)? + (SRAM_SIZE - DRAM_SIZE))
}

fn ram_offset(address: u32, size: usize) -> Option<usize> {
    dram_offset(address, size)
        .or_else(|| within(address, size, IRAM_BASE, SRAM_SIZE))
        .or_else(|| Some(within(address, size, RTC_RAM_BASE, RTC_RAM_SIZE)? + SRAM_SIZE))
}

pub fn rom_offset(address: u32) -> Option<usize> {
    within(address, 1, ROM_BASE, ROM_SIZE)
        .or_else(|| Some(within(address, 1, DROM_BASE, DROM_SIZE)? + (ROM_SIZE - DROM_SIZE)))
}

/// Code and data go through the same table.
fn mmu_index(address: u32) -> Option<usize> {
    let window = |base| within(address, 1, base, MMU_ENTRIES * PAGE_SIZE);
    Some(window(FLASH_DATA_BASE).or_else(|| window(FLASH_CODE_BASE))? / PAGE_SIZE)
}

pub fn is_rom(address: u32) -> bool {
    rom_offset(address).is_some()
}

/// Whether a call could return to this address.
pub fn is_code(address: u32) -> bool {
    let mapped = mmu_index(address).is_some() || ram_offset(address, 1).is_some();
    address > ROM_BASE && address.is_multiple_of(2) && (mapped || is_rom(address))
}

#[inline(always)]
fn little_endian<const N: usize>(bytes: &[u8]) -> Option<u32> {
    let mut word = [0; 4];
    word[..N].copy_from_slice(bytes.first_chunk::<N>()?);
    Some(u32::from_le_bytes(word))
}

fn zeroed<T: Clone + Default, const N: usize>() -> Box<[T; N]> {
    let Ok(array) = vec![T::default(); N].try_into() else {
        unreachable!("the vector has N items");
    };
    array
}

impl Memory {
    pub fn new(flash: Flash) -> Self {
        Self {
            rom: rom::image(),
            ram: zeroed(),
            flash,
            mmu: [MMU_INVALID; MMU_ENTRIES],
            ram_marks: zeroed(),
            guarded: Vec::new(),
            mapped_code: [false; MMU_ENTRIES],
            stale_code: false,
            changed: 0,
        }
    }

    pub fn lose_ram(&mut self) {
        self.ram.fill(0);
        self.stale_code = true;
    }

    /// The RTC's RAM stays powered.
    pub fn lose_sram(&mut self) {
        self.ram[..SRAM_SIZE].fill(0);
        self.stale_code = true;
    }

    pub fn unmap_flash(&mut self) {
        self.mmu.fill(MMU_INVALID);
        self.stale_code = true;
    }

    pub fn set_mmu_entry(&mut self, index: usize, entry: u32) {
        let entry = entry & (MMU_PAGE.mask() | MMU_INVALID);
        self.stale_code |= self.mapped_code[index] && self.mmu[index] != entry;
        self.mmu[index] = entry;
    }

    pub fn flash(&self) -> &Flash {
        &self.flash
    }

    /// The flash, for a change within the page of `address`.
    pub fn flash_at(&mut self, address: usize) -> &mut Flash {
        let page_of = |&entry| {
            self.flash
                .page_index(MMU_PAGE.of(entry) as usize * PAGE_SIZE)
        };
        let page = self.flash.page_index(address);
        let mut entries = self.mmu.iter().zip(self.mapped_code);
        self.stale_code |= entries.any(|(entry, has_code)| has_code && page_of(entry) == page);
        &mut self.flash
    }

    /// RAM, as a DMA engine reads it.
    pub fn read(&self, address: u32, size: usize) -> Option<&[u8]> {
        Some(&self.ram[ram_offset(address, size)?..][..size])
    }

    /// Writes anywhere in RAM, over code too.
    pub fn write(&mut self, address: u32, bytes: &[u8]) -> Option<()> {
        let start = ram_offset(address, bytes.len())?;
        let end = start + bytes.len();
        self.stale_code |= self.ram_marks[start / 4..end.div_ceil(4)]
            .iter()
            .any(|marks| marks & CODE != 0);
        self.changed = u32::MAX;
        self.ram[start..end].copy_from_slice(bytes);
        Some(())
    }

    /// A load across two pages of flash, or from a page that is not mapped, which reads as zero.
    pub fn load_slowly(&self, address: u32, size: u32) -> Option<u32> {
        (0..size).try_fold(0, |value, index| {
            let address = address.wrapping_add(index);
            let byte = cpu::Memory::load::<1>(self, address).or(mmu_index(address).map(|_| 0))?;
            Some(value | byte << (8 * index))
        })
    }

    /// Whether anything in RAM has changed since the last call.
    pub fn take_changed(&mut self) -> bool {
        std::mem::take(&mut self.changed) != 0
    }

    /// Whether decoded code has changed. If so, the caller must make the hart forget all of it.
    pub fn take_stale_code(&mut self) -> bool {
        if self.stale_code {
            self.ram_marks.iter_mut().for_each(|marks| *marks &= !CODE);
            self.mapped_code.fill(false);
        }
        std::mem::take(&mut self.stale_code)
    }

    #[inline(never)]
    fn load_outside_dram<const N: usize>(&self, address: u32) -> Option<u32> {
        if let Some(index) = mmu_index(address) {
            let entry = Some(self.mmu[index]).filter(|entry| entry & MMU_INVALID == 0)?;
            let page = self.flash.page(MMU_PAGE.of(entry) as usize);
            return little_endian::<N>(&page[address as usize % PAGE_SIZE..]);
        }
        match rom_offset(address) {
            Some(offset) => little_endian::<N>(&self.rom[offset..]),
            None => little_endian::<N>(self.read(address, N)?),
        }
    }
}

impl cpu::Memory for Memory {
    fn fetch(&mut self, address: u32) -> Option<u16> {
        if address < ROM_BASE {
            return None;
        }
        if let Some(offset) = ram_offset(address, 2) {
            self.ram_marks[offset / 4] |= CODE;
        } else if let Some(index) = mmu_index(address) {
            self.mapped_code[index] = true;
        }
        self.load::<2>(address).map(|half| half as u16)
    }

    #[inline(always)]
    fn load<const N: usize>(&self, address: u32) -> Option<u32> {
        match dram_offset(address, N) {
            Some(offset) => little_endian::<N>(&self.ram[offset..]),
            None => self.load_outside_dram::<N>(address),
        }
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, address: u32, value: u32) -> bool {
        let Some(offset) = dram_offset(address, N) else {
            return false;
        };
        if self.ram_marks[offset / 4] | self.ram_marks[(offset + N - 1) / 4] != 0 {
            return false;
        }
        let cell = &mut self.ram[offset..offset + N];
        let old = little_endian::<N>(cell).unwrap_or_default();
        self.changed |= (old ^ value) << (32 - 8 * N);
        cell.copy_from_slice(&value.to_le_bytes()[..N]);
        true
    }

    fn hand_out_stores(&mut self, spans: &[Span]) {
        for words in self.guarded.drain(..) {
            self.ram_marks[words]
                .iter_mut()
                .for_each(|marks| *marks &= !GUARDED);
        }
        // Stores to anything but the data bus's RAM are handed out anyway.
        let dram = Span::new(DRAM_BASE, DRAM_SIZE as u32);
        let offset = |address: u64| {
            (address.clamp(dram.start, dram.end) - dram.start) as usize + (SRAM_SIZE - DRAM_SIZE)
        };
        for span in spans.iter().filter(|span| span.overlaps(&dram)) {
            let words = offset(span.start) / 4..offset(span.end).div_ceil(4);
            self.ram_marks[words.clone()]
                .iter_mut()
                .for_each(|marks| *marks |= GUARDED);
            self.guarded.push(words);
        }
    }

    fn is_plain(&self, span: &Span) -> bool {
        const REGIONS: [(u32, usize); 7] = [
            (FLASH_DATA_BASE, MMU_ENTRIES * PAGE_SIZE),
            (DRAM_BASE, DRAM_SIZE),
            (DROM_BASE, DROM_SIZE),
            (ROM_BASE, ROM_SIZE),
            (IRAM_BASE, SRAM_SIZE),
            (FLASH_CODE_BASE, MMU_ENTRIES * PAGE_SIZE),
            (RTC_RAM_BASE, RTC_RAM_SIZE),
        ];
        let mut regions = REGIONS.into_iter();
        regions.any(|(base, size)| span.overlaps(&Span::new(base, size as u32)))
    }
}
