//! The mask ROM, rebuilt from the ELF file that espflash carries.

use std::sync::LazyLock;

use espflash::flasher::{DeviceInfo, FlashSize};
use espflash::target::{Chip, XtalFrequency};
use object::elf::SHT_PROGBITS;
use object::read::elf::{ElfFile32, SectionHeader};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};

use super::memory::{ROM_SIZE, rom_offset};
use crate::cpu::Page;

/// espflash files the ECO3 ROM, which chips from v0.3 on have, under this revision.
const ECO3: (u32, u32) = (3, 0);
/// A row of the ROM's table of data to copy: RAM start, RAM end, ROM source, padding.
const COPY_ROW: usize = 16;

/// The mask ROM as an ELF file, whose symbols name the functions in a backtrace.
pub fn rom_elf() -> &'static [u8] {
    static ELF: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let device = DeviceInfo {
            chip: Chip::Esp32c3,
            revision: Some(ECO3),
            crystal_frequency: XtalFrequency::_40Mhz,
            flash_size: FlashSize::_4Mb,
            features: Vec::new(),
            mac_address: None,
        };
        device.rom().expect("espflash carries this ROM")
    });
    &ELF
}

pub fn pages() -> &'static [Page] {
    static PAGES: LazyLock<Vec<Page>> = LazyLock::new(|| {
        let image = flatten(rom_elf()).expect("the pinned ROM file is well formed");
        image.as_chunks().0.iter().copied().map(Page::new).collect()
    });
    &PAGES
}

fn flatten(elf: &[u8]) -> Option<Vec<u8>> {
    let elf = ElfFile32::<LittleEndian>::parse(elf).ok()?;
    let mut image = vec![0; ROM_SIZE];
    let mut in_ram = Vec::new();
    // By section: several lack the ALLOC flag, and are in no segment.
    for section in elf.sections() {
        let (address, data) = (section.address() as u32, section.data().ok()?);
        if section.elf_section_header().sh_type(LittleEndian) != SHT_PROGBITS || address == 0 {
            continue;
        }
        match rom_offset(address) {
            Some(offset) => image
                .get_mut(offset..offset + data.len())?
                .copy_from_slice(data),
            None => in_ram.push((address, data)),
        }
    }
    // The file holds initialised data where it ends up. The ROM copies it there from itself.
    let symbol = |name| rom_offset(elf.symbol_by_name(name)?.address() as u32);
    let table = image[symbol("_data_start")?..symbol("_data_end")?].to_vec();
    for row in table.chunks_exact(COPY_ROW) {
        let words = row.as_chunks().0;
        let [start, end, source] = [0, 1, 2].map(|index| u32::from_le_bytes(words[index]));
        for &(address, data) in &in_ram {
            let bytes = (address..).zip(data);
            for (at, &byte) in bytes.filter(|(at, _)| (start..end).contains(at)) {
                image[rom_offset(source + (at - start))?] = byte;
            }
        }
    }
    Some(image)
}
