//! Turns a firmware file into the contents of a flash.

#[cfg(test)]
mod boot_tests;
mod csv;
mod elf;
mod esp;
mod flasher_args;
mod layout;
mod options;
mod partitions;
mod sections;
mod standalone;
#[cfg(test)]
mod tests;
mod uf2;

use std::fmt;
use std::path::{Path, PathBuf};

pub use esp::AppDescription;
pub use options::LoadOptions;
pub use partitions::{Partition, PartitionTable};
use shakedown_cpu::PAGE_SIZE;

use crate::chips::Chip;
use crate::flash::Flash;
use crate::limits::IMAGE_FILE;

const MIB: usize = 1 << 20;
/// Where any of Espressif's chips has its bootloader, if not at 0.
const OTHER_BOOTLOADER_OFFSETS: [usize; 2] = [0x1000, 0x2000];

const REBUILD: &str = "build the firmware again, or copy the whole file";
const FORMATS: &str = "give an ELF, an application image, a merged image or flasher_args.json";
const MCUBOOT_MAGIC: [u8; 4] = 0x96f3_b83d_u32.to_le_bytes();
const ADD_MCUBOOT: &str = "join it with MCUboot by `esptool merge-bin`, and give the merged image";

/// What a board's flash holds when it is first switched on. Clones share their memory.
#[derive(Clone, PartialEq)]
pub struct Firmware {
    flash: Flash,
    chip: Option<Chip>,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{}: {message}", path.display())]
#[non_exhaustive]
pub struct ImageError {
    pub path: PathBuf,
    pub message: String,
    /// The likely fix.
    pub help: String,
}

/// An [`ImageError`] that does not know the firmware's file yet.
#[derive(Debug, PartialEq)]
struct Problem {
    message: String,
    help: String,
    /// Set if the fault is in another file than that.
    path: Option<PathBuf>,
}

fn problem(message: impl Into<String>, help: &str) -> Problem {
    Problem {
        message: message.into(),
        help: help.to_owned(),
        path: None,
    }
}

/// For firmware that is built for a chip which is not simulated.
fn other_chip(message: impl Into<String>) -> Problem {
    let chips = Chip::list();
    problem(
        message,
        &format!("build the firmware for a chip that is simulated: the {chips}"),
    )
}

impl Problem {
    fn in_file(self, path: Option<&Path>) -> Self {
        let path = path.map(Path::to_owned);
        Self { path, ..self }
    }

    fn of(self, path: &Path) -> ImageError {
        ImageError {
            path: self.path.unwrap_or_else(|| path.to_owned()),
            message: self.message,
            help: self.help,
        }
    }
}

impl From<ImageError> for Problem {
    fn from(error: ImageError) -> Self {
        problem(error.message, &error.help).in_file(Some(&error.path))
    }
}

impl fmt::Debug for Firmware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Firmware({} MB)", self.flash.size() / MIB)
    }
}

impl Firmware {
    /// Loads an ELF, an application image, a merged or direct-boot image, a UF2 file or a
    /// `flasher_args.json`. An application gets the bootloader and the partition table that
    /// PlatformIO, Arduino or ESP-IDF has left beside it, or else espflash's default ones.
    pub fn load(path: &Path) -> Result<Self, ImageError> {
        LoadOptions::default().load(path)
    }

    /// As [`load`](Self::load), but a file in none of those formats goes to offset 0 as it is.
    pub fn load_any(path: &Path) -> Result<Self, ImageError> {
        let options = LoadOptions {
            accepts_raw: true,
            ..LoadOptions::default()
        };
        options.load(path)
    }

    /// A flash fresh from the factory.
    pub fn blank() -> Self {
        Self {
            flash: Flash::erased(layout::DEFAULT_SIZE),
            chip: None,
        }
    }

    /// The chip that it is built for. A blank flash, or an image with no header, does not say.
    pub fn chip(&self) -> Option<Chip> {
        self.chip
    }

    /// The whole flash, with `0xff` where it is erased.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.flash.to_bytes()
    }

    /// The same without most of the erased end, which is the larger part of a flash.
    fn used_bytes(&self) -> Vec<u8> {
        let pages = (0..self.flash.size() / PAGE_SIZE).map(|index| &self.flash.page(index)[..]);
        let pages = Vec::from_iter(pages);
        let is_used = |page: &&[u8]| **page != [layout::ERASED; PAGE_SIZE];
        // An image may end with bytes that look erased, so one more page stays.
        let count = pages.iter().rposition(is_used).map_or(1, |last| last + 2);
        pages[..count.min(pages.len())].concat()
    }

    /// The segments of each program in the flash, with the addresses at which they run.
    pub fn applications(&self) -> Vec<Vec<(u32, Vec<u8>)>> {
        let flash = self.used_bytes();
        let mut offsets: Vec<_> = (partitions::of(&flash)
            .iter()
            .filter(|it| it.is_app())
            .map(|it| it.offset))
        .collect();
        if offsets.is_empty() {
            // The ROM then starts the application itself, whose header leaves out what it maps.
            return vec![vec![(0, flash)]];
        }
        offsets.dedup();
        let segments = |offset: usize| {
            let bytes = flash.get(offset..).filter(|bytes| esp::is_image(bytes))?;
            let segments = esp::Image::parse(bytes, "").ok()?.segments.into_iter();
            let loaded = segments.filter(|it| it.address != esp::PADDING);
            Some(loaded.map(|it| (it.address, it.data)).collect())
        };
        offsets.into_iter().filter_map(segments).collect()
    }

    /// The firmware that `esptool write-flash` would make of these offsets and bytes. An error
    /// names `origin`.
    pub fn from_pieces(origin: &Path, pieces: &[(usize, Vec<u8>)]) -> Result<Self, ImageError> {
        let firmware =
            layout::merge(pieces).and_then(|merged| from_binary(&merged, &LoadOptions::default()));
        firmware.map_err(|problem| problem.of(origin))
    }

    pub(crate) fn replace(&mut self, at_least: usize, range: std::ops::Range<usize>, bytes: &[u8]) {
        self.flash = self.flash_of(at_least);
        let range = range.start..range.end.min(self.flash.size());
        // Blank pages stay shared.
        for at in range.clone() {
            if !self.flash.is_erased(at) {
                self.flash.erase(at, 1);
            }
        }
        let used = bytes
            .iter()
            .rposition(|&byte| byte != layout::ERASED)
            .map_or(0, |last| last + 1);
        self.flash
            .program(range.start, &bytes[..used.min(range.len())]);
    }

    /// The flash of a board that has `at_least` so many bytes of it.
    pub(crate) fn flash_of(&self, at_least: usize) -> Flash {
        (self.flash).grown(layout::size_for(at_least))
    }
}

fn read(path: &Path) -> Result<Vec<u8>, ImageError> {
    let help = "build the firmware, or correct the path";
    let problem = match std::fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => problem("this is not a file", FORMATS),
        Ok(metadata) if metadata.len() > IMAGE_FILE as u64 => {
            let limit = IMAGE_FILE / MIB;
            let message = format!("this is past the limit of {limit} MB for a firmware's file");
            problem(message, FORMATS)
        }
        _ => match std::fs::read(path) {
            Ok(bytes) if bytes.is_empty() => problem("the file is empty", REBUILD),
            Ok(bytes) => return Ok(bytes),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                problem("there is no such file", help)
            }
            Err(error) => problem(format!("the file cannot be read: {error}"), help),
        },
    };
    Err(problem.of(path))
}

fn from_bytes(bytes: &[u8], options: &LoadOptions) -> Result<Firmware, Problem> {
    if elf::is_elf(bytes) {
        let (chip, merged) = elf::merged(bytes, options)?;
        let firmware = layout::firmware(merged, 0)?;
        Ok(Firmware {
            chip: Some(chip),
            ..firmware
        })
    } else if uf2::is_uf2(bytes) {
        from_binary(&uf2::unpack(bytes)?, options)
    } else {
        from_binary(bytes, options)
    }
}

fn from_binary(bytes: &[u8], options: &LoadOptions) -> Result<Firmware, Problem> {
    if esp::is_application(bytes) {
        let size = options.flash_size.unwrap_or_default();
        return layout::firmware(options.merge(bytes, false)?, size);
    }
    let has_image = |&offset: &usize| bytes.get(offset..).is_some_and(esp::is_image);
    if let Some(offset) = esp::chip_of(bytes)
        .map(|chip| chip.spec().boot.bootloader_offset)
        .filter(|&offset| offset != 0)
    {
        // Such a file is meant to be written where its bootloader goes.
        let merged = layout::merge(&[(offset, bytes.to_vec())])?;
        return from_binary(&merged, options);
    } else if esp::is_image(bytes) {
        layout::check_merged(bytes, 0)?;
    } else if bytes.starts_with(&standalone::DIRECT_BOOT_MAGIC) {
        // What follows is any code at all.
    } else if bytes.starts_with(&MCUBOOT_MAGIC) {
        return Err(problem("this is an application for MCUboot", ADD_MCUBOOT));
    } else if let Some(offset) = OTHER_BOOTLOADER_OFFSETS.into_iter().find(has_image) {
        layout::check_merged(bytes, offset)?;
    } else if !options.accepts_raw {
        return Err(problem("this is not a firmware image", FORMATS));
    }
    options.check_unused()?;
    layout::firmware(bytes.to_vec(), 0)
}
