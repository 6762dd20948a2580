//! LittleFS 2, in blocks of 4096 bytes. The names are those of its `SPEC.md`.

mod build;
mod read;

pub use build::build;
pub use read::{is_formatted, read};

use crate::SECTOR as BLOCK;

const MAGIC: &[u8] = b"littlefs";
/// The first metadata pair, which has the superblock and the root folder.
const ROOT: [u32; 2] = [0, 1];

const REG: u32 = 0x001;
const DIR: u32 = 0x002;
const SUPERBLOCK: u32 = 0x0ff;
const DIRSTRUCT: u32 = 0x200;
const INLINESTRUCT: u32 = 0x201;
const CTZSTRUCT: u32 = 0x202;
const CREATE: u32 = 0x401;
const DELETE: u32 = 0x4ff;
const CRC: u32 = 0x500;
const SOFTTAIL: u32 = 0x600;
const HARDTAIL: u32 = 0x601;
const MOVESTATE: u32 = 0x7ff;
/// As an id, no file's. As a length, the tag is deleted.
const NONE: usize = 0x3ff;

/// Each is stored big-endian, XORed with the one before.
#[derive(Clone, Copy)]
struct Tag(u32);

impl Tag {
    const BEFORE_FIRST: Self = Self(u32::MAX);

    fn new(kind: u32, id: usize, length: usize) -> Self {
        Self(kind << 20 | (id as u32) << 10 | length as u32)
    }

    fn is_valid(self) -> bool {
        self.0 >> 31 == 0
    }

    fn kind(self) -> u32 {
        self.0 >> 20 & 0x7ff
    }

    fn id(self) -> usize {
        self.0 as usize >> 10 & NONE
    }

    fn length(self) -> usize {
        (self.0 as usize & NONE) % NONE
    }
}

fn crc(bytes: &[u8]) -> u32 {
    !crc32fast::hash(bytes)
}

/// How many pointers to earlier blocks this block of a file starts with.
fn pointers(index: usize) -> usize {
    match index {
        0 => 0,
        _ => index.trailing_zeros() as usize + 1,
    }
}

/// How many bytes of a file each of its blocks has.
fn pieces(mut size: usize) -> impl Iterator<Item = usize> {
    (0..).map_while(move |index| {
        let piece = size.min(BLOCK - 4 * pointers(index));
        size -= piece;
        (piece > 0).then_some(piece)
    })
}
