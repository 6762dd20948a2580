//! Turns a firmware file into the contents of a flash.

mod elf;
mod esp;
mod flasher_args;
#[cfg(test)]
mod tests;

use std::fmt;
use std::path::{Path, PathBuf};

use crate::chip::Flash;

const MIB: usize = 1 << 20;
const DEFAULT_FLASH_SIZE: usize = 4 * MIB;
const MAX_FLASH_SIZE: usize = 16 * MIB;
const PARTITION_TABLE: usize = 0x8000;
const PARTITION_MAGIC: [u8; 2] = [0xaa, 0x50];
const PARTITION_ENTRY: usize = 32;
const PARTITION_TYPE_APP: u8 = 0;
const APP_OFFSET: usize = 0x1_0000;
/// Where the bootloaders of the ESP32 and the ESP32-S2, and of the C5 and the P4, start.
const OTHER_BOOTLOADER_OFFSETS: [usize; 2] = [0x1000, 0x2000];

const REBUILD: &str = "build the firmware again, or copy the whole file";
const FORMATS: &str = "give an ELF, an application image, a merged image or flasher_args.json";

/// What a board's flash holds when it is first switched on. Clones share their memory.
#[derive(Clone)]
pub struct Firmware {
    pub(crate) flash: Flash,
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

/// An [`ImageError`] that does not know its file yet.
#[derive(Debug, PartialEq)]
struct Flaw {
    message: String,
    help: &'static str,
}

fn flaw(message: impl Into<String>, help: &'static str) -> Flaw {
    Flaw {
        message: message.into(),
        help,
    }
}

impl Flaw {
    fn of(self, path: &Path) -> ImageError {
        ImageError {
            path: path.to_owned(),
            message: self.message,
            help: self.help.to_owned(),
        }
    }
}

impl fmt::Debug for Firmware {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Firmware({} MB)", self.flash.size() / MIB)
    }
}

impl Firmware {
    /// Loads an ELF, an application image, a merged image or a `flasher_args.json`. The first two
    /// get espflash's default bootloader and partition table.
    pub fn load(path: &Path) -> Result<Self, ImageError> {
        Self::load_with(path, false)
    }

    /// As [`load`](Self::load), but a file in none of those formats goes to offset 0 as it is.
    pub fn load_any(path: &Path) -> Result<Self, ImageError> {
        Self::load_with(path, true)
    }

    /// A flash fresh from the factory.
    pub fn blank() -> Self {
        Self {
            flash: Flash::erased(DEFAULT_FLASH_SIZE),
        }
    }

    /// The whole flash, with `0xff` where it is erased.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.flash.to_bytes()
    }

    fn load_with(path: &Path, accepts_raw: bool) -> Result<Self, ImageError> {
        let bytes = read(path)?;
        let flash = match path
            .extension()
            .is_some_and(|extension| extension == "json")
        {
            true => flasher_args::load(path, &bytes)?,
            false => from_bytes(&bytes, accepts_raw).map_err(|flaw| flaw.of(path))?,
        };
        Ok(Self { flash })
    }
}

fn read(path: &Path) -> Result<Vec<u8>, ImageError> {
    let help = "build the firmware, or correct the path";
    let flaw = match std::fs::metadata(path) {
        Ok(metadata) if !metadata.is_file() => flaw("this is not a file", FORMATS),
        _ => match std::fs::read(path) {
            Ok(bytes) if bytes.is_empty() => flaw("the file is empty", REBUILD),
            Ok(bytes) => return Ok(bytes),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => {
                flaw("there is no such file", help)
            }
            Err(error) => flaw(format!("the file cannot be read: {error}"), help),
        },
    };
    Err(flaw.of(path))
}

fn from_bytes(bytes: &[u8], accepts_raw: bool) -> Result<Flash, Flaw> {
    if bytes.starts_with(&object::elf::ELFMAG) {
        return assemble(DEFAULT_FLASH_SIZE, &elf::flash_pieces(bytes)?);
    }
    if esp::is_application(bytes) {
        esp::check(bytes, "the application")?;
        let mut pieces = elf::default_boot_pieces();
        pieces.push((APP_OFFSET, bytes.to_vec()));
        return assemble(DEFAULT_FLASH_SIZE, &pieces);
    }
    let image_at = |offset| bytes.get(offset..).filter(|rest| esp::is_image(rest));
    if let Some(first) = image_at(0) {
        check_merged(first)?;
    } else if let Some(bootloader) = OTHER_BOOTLOADER_OFFSETS.into_iter().find_map(image_at) {
        esp::check(bootloader, "the bootloader")?;
        return Err(flaw(
            "an ESP32-C3 needs its bootloader at offset 0",
            "merge the image again",
        ));
    } else if !accepts_raw {
        return Err(flaw("this is not a firmware image", FORMATS));
    }
    let size = esp::flash_size(bytes)
        .unwrap_or_default()
        .max(bytes.len().next_power_of_two());
    assemble(
        size.clamp(DEFAULT_FLASH_SIZE, MAX_FLASH_SIZE),
        &[(0, bytes.to_vec())],
    )
}

/// Checks what starts at offset 0: a bootloader with its applications, or a program on its own.
fn check_merged(bytes: &[u8]) -> Result<(), Flaw> {
    esp::check(bytes, "the image at offset 0")?;
    let table = bytes
        .get(PARTITION_TABLE..)
        .unwrap_or_default()
        .as_chunks::<PARTITION_ENTRY>()
        .0;
    let entries = table
        .iter()
        .take_while(|entry| entry.starts_with(&PARTITION_MAGIC));
    let apps = entries.filter(|entry| entry[2] == PARTITION_TYPE_APP);
    let offsets: Vec<_> = apps
        .map(|entry| u32::from_le_bytes(entry.as_chunks().0[1]) as usize)
        .collect();
    // Of several slots for updates, all but one may be blank.
    let filled = offsets
        .iter()
        .find_map(|&offset| bytes.get(offset..).filter(|app| esp::is_image(app)));
    match filled {
        Some(app) => esp::check(app, "the application"),
        None if offsets.is_empty() && !esp::is_bootloader(bytes) => Ok(()),
        None => Err(flaw(
            "the file holds a bootloader but no application; it may be cut short",
            REBUILD,
        )),
    }
}

fn assemble(size: usize, pieces: &[(usize, Vec<u8>)]) -> Result<Flash, Flaw> {
    let mut flash = Flash::erased(size);
    for (offset, bytes) in pieces {
        if offset.saturating_add(bytes.len()) > size {
            let message = format!(
                "{} bytes at {offset:#x} do not fit a {} MB flash",
                bytes.len(),
                size / MIB
            );
            return Err(flaw(
                message,
                "give a merged image, built for the flash size that it needs",
            ));
        }
        flash.program(*offset, bytes);
    }
    Ok(flash)
}
