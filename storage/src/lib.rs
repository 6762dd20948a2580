//! The formats in which firmware keeps data in its flash: LittleFS, SPIFFS, FAT and NVS.
//!
//! This crate is part of shakedown, and has no stable API. An image is built from its inputs alone,
//! with no date and nothing random. Reading takes any bytes, such as those that a power cut has left.

mod disk;
mod fat;
#[cfg(test)]
mod fuzz;
mod littlefs;
pub mod nvs;
mod spiffs;
mod wear_levelling;

use std::collections::BTreeMap;

pub use disk::{BLOCK, Disk};

const SECTOR: usize = 0x1000;
const ERASED: u8 = 0xff;

/// By path, with `/` between the names and none at the start. A folder has no contents, and may be
/// left out if it has a file.
pub type Files = BTreeMap<String, Option<Vec<u8>>>;

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("it needs {needed} bytes, and there are {available}")]
    Full { needed: usize, available: usize },
    #[error("the name `{name}` is longer than {most} bytes")]
    LongName { name: String, most: usize },
    #[error("{0}")]
    Invalid(String),
    #[error("it is damaged")]
    Damaged,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FileSystem {
    LittleFs,
    /// With ESP-IDF's and Arduino's default settings.
    Spiffs,
    /// Under ESP-IDF's wear levelling, in sectors of 4096 bytes.
    Fat,
    /// With nothing under it, in sectors of 512 bytes.
    RawFat,
}

impl FileSystem {
    pub fn ignores_case(self) -> bool {
        matches!(self, Self::Fat | Self::RawFat)
    }

    /// The one that a partition is formatted with.
    pub fn of(partition: &[u8]) -> Option<Self> {
        let is_it = |system: &Self| match system {
            Self::LittleFs => littlefs::is_formatted(partition),
            Self::Spiffs => spiffs::is_formatted(partition),
            Self::Fat => wear_levelling::unwrap(partition).is_some_and(|it| fat::is_formatted(&it)),
            Self::RawFat => fat::is_formatted(partition),
        };
        let all = [Self::LittleFs, Self::Spiffs, Self::Fat, Self::RawFat];
        all.into_iter().find(is_it)
    }

    /// A partition of `size` bytes.
    pub fn build(self, files: &Files, size: usize) -> Result<Vec<u8>, Error> {
        let files = with_folders(files);
        match self {
            Self::LittleFs => littlefs::build(&files, size),
            Self::Spiffs => spiffs::build(&files, size),
            Self::Fat => {
                let volume = fat::build(&files, wear_levelling::capacity(size), SECTOR as u16);
                Ok(wear_levelling::wrap(&volume?, size))
            }
            Self::RawFat => fat::build(&files, size, 512),
        }
    }

    pub fn read(self, partition: &[u8]) -> Result<Files, Error> {
        let files = match self {
            Self::LittleFs => littlefs::read(partition),
            Self::Spiffs => spiffs::read(partition),
            Self::Fat => wear_levelling::unwrap(partition).and_then(|it| fat::read(&it)),
            Self::RawFat => fat::read(partition),
        };
        files.ok_or(Error::Damaged)
    }
}

/// Each folder comes before what is in it.
type Tree<'a> = BTreeMap<&'a str, Option<&'a [u8]>>;

fn with_folders(files: &Files) -> Tree<'_> {
    let mut tree = Tree::new();
    for (path, contents) in files {
        tree.extend(path.match_indices('/').map(|(end, _)| (&path[..end], None)));
        tree.insert(path, contents.as_deref());
    }
    tree
}

fn check_name(name: &str, most: usize) -> Result<(), Error> {
    let name = name.to_owned();
    (name.len() <= most)
        .then_some(())
        .ok_or(Error::LongName { name, most })
}

fn check_room(needed: usize, available: usize) -> Result<(), Error> {
    (needed <= available)
        .then_some(())
        .ok_or(Error::Full { needed, available })
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

fn u16_at(bytes: &[u8], at: usize) -> Option<u16> {
    field(bytes, at).map(u16::from_le_bytes)
}

fn u32_at(bytes: &[u8], at: usize) -> Option<u32> {
    field(bytes, at).map(u32::from_le_bytes)
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn put(image: &mut [u8], at: usize, bytes: &[u8]) {
    image[at..at + bytes.len()].copy_from_slice(bytes);
}

/// As far as its first zero.
fn c_text(bytes: &[u8]) -> String {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).into_owned()
}

/// The ROM's `crc32_le`, as ESP-IDF calls it.
fn idf_crc(bytes: &[u8]) -> u32 {
    let mut crc = crc32fast::Hasher::new_with_initial(u32::MAX);
    crc.update(bytes);
    crc.finalize()
}

/// Keeps a damaged image, whose entries may all share one block, from growing without end.
struct Budget(usize);

impl Budget {
    fn for_size(size: usize) -> Self {
        Self(size.saturating_mul(16).min(512 << 20))
    }

    fn spend(&mut self, bytes: usize) -> Option<()> {
        self.0 = self.0.checked_sub(bytes)?;
        Some(())
    }
}
