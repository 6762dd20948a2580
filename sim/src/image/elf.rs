//! Makes an ELF into flash contents, exactly as `espflash flash` would.

use espflash::flasher::{FlashData, FlashSettings, FlashSize};
use espflash::image_format::Metadata;
use espflash::image_format::idf::IdfBootloaderFormat;
use espflash::target::{Chip, XtalFrequency};
use object::read::elf::ElfFile32;
use object::{Architecture, FileKind, LittleEndian, Object, ObjectSection};

use super::esp::{self, OTHER_CHIP};
use super::{APP_OFFSET, Flaw, REBUILD, flaw};

/// The sections in which esp-hal, older esp-hal and ESP-IDF keep the application's description.
const DESCRIPTION_SECTIONS: [&str; 2] = [".flash.appdesc", ".rodata_desc"];
const DESCRIPTION_SIZE: u64 = 256;
/// Where an ESP32-C3 can start a program: in its SRAM, or in mapped flash.
const ENTRY_RANGES: [std::ops::Range<u64>; 2] =
    [0x4037_c000..0x403e_0000, 0x4200_0000..0x4280_0000];

/// The bootloader, the partition table and the application, each with its offset.
pub fn flash_pieces(bytes: &[u8]) -> Result<Vec<(usize, Vec<u8>)>, Flaw> {
    check(bytes)?;
    convert(bytes).map_err(|error| {
        flaw(
            format!("no image can be made of this ELF: {error}"),
            REBUILD,
        )
    })
}

/// The bootloader and the partition table alone.
pub fn default_boot_pieces() -> Vec<(usize, Vec<u8>)> {
    // espflash hands these out only beside an application, so give it an ELF with nothing in it.
    let mut pieces = convert(&empty_elf()).expect("an empty ELF makes an empty application");
    pieces.retain(|&(offset, _)| offset < APP_OFFSET);
    pieces
}

fn convert(elf: &[u8]) -> Result<Vec<(usize, Vec<u8>)>, espflash::Error> {
    let settings = FlashSettings::new(None, Some(FlashSize::_4Mb), None);
    let flash = FlashData::new(settings, 0, None, Chip::Esp32c3, XtalFrequency::_40Mhz);
    let image = IdfBootloaderFormat::new(elf, &flash, None, None, None, None)?;
    Ok(image
        .flash_segments()
        .map(|piece| (piece.addr as usize, piece.data().to_vec()))
        .collect())
}

fn check(bytes: &[u8]) -> Result<(), Flaw> {
    if FileKind::parse(bytes) == Ok(FileKind::Elf64) {
        return Err(flaw("this ELF is for a 64-bit processor", OTHER_CHIP));
    }
    let damaged = |_| {
        flaw(
            format!(
                "the ELF is cut short or damaged: it has {} bytes",
                bytes.len()
            ),
            REBUILD,
        )
    };
    let elf = ElfFile32::<LittleEndian>::parse(bytes).map_err(damaged)?;
    for section in elf.sections() {
        section.data().map_err(damaged)?;
    }
    let metadata = Metadata::from_bytes(Some(bytes));
    let other_chip = match (metadata.chip_name(), elf.architecture()) {
        (Some(name), _) if name != "esp32c3" => Some(format!("the {}", esp::chip_title(name))),
        (_, Architecture::Riscv32)
            if ENTRY_RANGES
                .iter()
                .any(|range| range.contains(&elf.entry())) =>
        {
            None
        }
        (_, Architecture::Riscv32) => Some(format!("a chip that runs code at {:#x}", elf.entry())),
        (_, architecture) => Some(format!("an {architecture:?} processor")),
    };
    if let Some(chip) = other_chip {
        return Err(flaw(format!("this ELF is built for {chip}"), OTHER_CHIP));
    }
    let description = DESCRIPTION_SECTIONS
        .iter()
        .find_map(|name| elf.section_by_name(name));
    let in_flash = |address| (0x3c00_0000..0x3c80_0000).contains(&address);
    match description {
        Some(section) if section.size() < DESCRIPTION_SIZE || !in_flash(section.address()) => {
            Err(NO_DESCRIPTION)
        }
        None if metadata.chip_name().is_some() && elf.symbol_by_name("esp_app_desc").is_none() => {
            Err(NO_DESCRIPTION)
        }
        _ => Ok(()),
    }
    .map_err(|(message, help)| flaw(message, help))
}

const NO_DESCRIPTION: (&str, &str) = (
    "the ELF has no application description, so the bootloader would refuse it",
    "add `esp_bootloader_esp_idf::esp_app_desc!();` to the firmware",
);

/// An ELF header, with no sections or segments after it.
fn empty_elf() -> Vec<u8> {
    const HEADER_SIZE: usize = 52;
    const CLASS_32_LITTLE_ENDIAN_VERSION_1: [u8; 3] = [1, 1, 1];
    let mut header = [&object::elf::ELFMAG[..], &CLASS_32_LITTLE_ENDIAN_VERSION_1].concat();
    header.resize(HEADER_SIZE, 0);
    header
}
