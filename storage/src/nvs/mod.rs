//! ESP-IDF's non-volatile storage, version 2, without encryption.

mod build;
mod read;

use std::collections::BTreeMap;

pub use build::{build, check};
pub use read::read;

use crate::{SECTOR as PAGE, idf_crc};

/// By namespace and key.
pub type Values = BTreeMap<(String, String), Value>;

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(IntegerType, i128),
    /// Without its final zero.
    Text(Vec<u8>),
    Blob(Vec<u8>),
}

/// As an entry has it: the size in bytes, and [`SIGNED`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct IntegerType(u8);

const SIGNED: u8 = 0x10;
const SZ: u8 = 0x21;
/// Version 1's blob, in one piece.
const BLOB: u8 = 0x41;
const BLOB_DATA: u8 = 0x42;
const BLOB_IDX: u8 = 0x48;

const ACTIVE: u32 = 0xffff_fffe;
const FULL: u32 = 0xffff_fffc;
const FREEING: u32 = 0xffff_fff8;
const VERSION_2: u8 = 0xfe;
/// Within a page.
const SEQUENCE: usize = 4;
const VERSION: usize = 8;
const HEADER_CRC: usize = 28;
const BITMAP: usize = 32;
const FIRST_ENTRY: usize = 64;
/// An entry's two bits in the bitmap.
const WRITTEN: u8 = 0b10;

const ENTRY: usize = 32;
const ENTRIES: usize = (PAGE - FIRST_ENTRY) / ENTRY;
/// Within an entry, after its namespace, type, span and chunk index.
const ENTRY_CRC: usize = 4;
const KEY: usize = 8;
const DATA: usize = 24;
const NO_CHUNK: u8 = 0xff;
/// Its entries give the other namespaces their numbers.
const NAMESPACES: u8 = 0;

impl IntegerType {
    pub const ALL: [(&str, Self); 8] = [
        ("u8", Self(1)),
        ("i8", Self(1 | SIGNED)),
        ("u16", Self(2)),
        ("i16", Self(2 | SIGNED)),
        ("u32", Self(4)),
        ("i32", Self(4 | SIGNED)),
        ("u64", Self(8)),
        ("i64", Self(8 | SIGNED)),
    ];

    fn size(self) -> usize {
        usize::from(self.0 & !SIGNED)
    }

    /// What the lowest bytes of `number` mean.
    fn wrap(self, number: i128) -> i128 {
        let unused = 128 - 8 * self.size();
        match self.0 & SIGNED {
            0 => ((number as u128) << unused >> unused) as i128,
            _ => number << unused >> unused,
        }
    }
}

fn entry_crc(entry: &[u8]) -> u32 {
    idf_crc(&[&entry[..ENTRY_CRC], &entry[KEY..ENTRY]].concat())
}
