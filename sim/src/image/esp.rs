//! Espressif's image format: a header, segments, a check sum and perhaps a hash.

use espflash::target::Chip;

use super::{Flaw, MIB, REBUILD, flaw};

const MAGIC: u8 = 0xe9;
const SEGMENT_COUNT: usize = 1;
const FLASH_SIZE_AND_SPEED: usize = 3;
const CHIP_ID: usize = 12;
const HASH_APPENDED: usize = 23;
const HEADER_SIZE: usize = 24;
const SEGMENT_HEADER_SIZE: usize = 8;
const HASH_SIZE: usize = 32;
const CHECKSUM_SEED: u8 = 0xef;
const CHECKSUM_ALIGNMENT: usize = 16;

/// Each starts the first segment of its kind of image.
const APP_DESCRIPTION: [u8; 4] = 0xabcd_5432_u32.to_le_bytes();
const BOOTLOADER_DESCRIPTION: [u8; 1] = [0x50];
const FIRST_SEGMENT: usize = HEADER_SIZE + SEGMENT_HEADER_SIZE;

pub const OTHER_CHIP: &str = "only the ESP32-C3 is simulated; build the firmware for that chip";

pub fn is_image(bytes: &[u8]) -> bool {
    bytes.first() == Some(&MAGIC)
}

fn first_segment_starts(bytes: &[u8], with: &[u8]) -> bool {
    is_image(bytes)
        && bytes
            .get(FIRST_SEGMENT..)
            .is_some_and(|data| data.starts_with(with))
}

pub fn is_application(bytes: &[u8]) -> bool {
    first_segment_starts(bytes, &APP_DESCRIPTION)
}

pub fn is_bootloader(bytes: &[u8]) -> bool {
    first_segment_starts(bytes, &BOOTLOADER_DESCRIPTION)
}

pub fn flash_size(bytes: &[u8]) -> Option<usize> {
    is_image(bytes).then_some(MIB << (bytes.get(FLASH_SIZE_AND_SPEED)? >> 4).min(7))
}

/// `esp32s3` as `ESP32-S3`.
pub fn chip_title(name: &str) -> String {
    match name.to_uppercase().strip_prefix("ESP32") {
        Some("") => "ESP32".to_owned(),
        Some(variant) => format!("ESP32-{variant}"),
        None => name.to_owned(),
    }
}

/// Checks that the image which starts `bytes` is whole, and for our chip.
pub fn check(bytes: &[u8], what: &str) -> Result<(), Flaw> {
    let cut_short = |needed: usize| {
        let has = bytes.len();
        flaw(
            format!("{what} is cut short: it has {has} bytes, and needs at least {needed}"),
            REBUILD,
        )
    };
    let slice = |start: usize, length: usize| {
        let end = start.saturating_add(length);
        bytes.get(start..end).ok_or_else(|| cut_short(end))
    };
    let header = slice(0, HEADER_SIZE)?;
    let id = u16::from_le_bytes([header[CHIP_ID], header[CHIP_ID + 1]]);
    if id != Chip::Esp32c3.id() {
        let chip = Chip::try_from(id).map_or(format!("chip with id {id}"), |chip| {
            chip_title(&chip.to_string())
        });
        return Err(flaw(format!("{what} is built for the {chip}"), OTHER_CHIP));
    }
    let (mut offset, mut checksum) = (HEADER_SIZE, CHECKSUM_SEED);
    for _ in 0..header[SEGMENT_COUNT] {
        let length =
            u32::from_le_bytes(slice(offset, SEGMENT_HEADER_SIZE)?.as_chunks().0[1]) as usize;
        let data = slice(offset + SEGMENT_HEADER_SIZE, length)?;
        checksum = data.iter().fold(checksum, |sum, byte| sum ^ byte);
        offset += SEGMENT_HEADER_SIZE + length;
    }
    let end = (offset + 1).next_multiple_of(CHECKSUM_ALIGNMENT);
    let whole = slice(
        0,
        end + if header[HASH_APPENDED] == 1 {
            HASH_SIZE
        } else {
            0
        },
    )?;
    match whole[end - 1] == checksum {
        true => Ok(()),
        false => Err(flaw(
            format!("{what} is damaged: its check sum is wrong"),
            REBUILD,
        )),
    }
}
