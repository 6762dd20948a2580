//! What changes the flash's contents, and how long that takes. The times are the typical ones in
//! the data sheet of the GD25Q32C.

use std::fmt;

use super::{Flash, tear};
use crate::random::Random;
use crate::time::Time;

pub const KIB: usize = 1024;
const PROGRAM_PAGE: usize = 256;
const LARGEST_BLOCK: usize = 64 * KIB;

const FIRST_BYTE: Time = Time::micros(30);
const FURTHER_BYTE: Time = Time::nanos(2500);
/// By size.
const BLOCK_ERASE: [(usize, Time); 3] = [
    (4 * KIB, Time::millis(50)),
    (32 * KIB, Time::millis(150)),
    (LARGEST_BLOCK, Time::millis(250)),
];
const CHIP_ERASE_PER_MIB: Time = Time::millis(3750);
pub const STATUS_WRITE: Time = Time::millis(5);

#[derive(Clone, Debug, PartialEq)]
pub enum Operation {
    /// The data is less than a page.
    Program { address: usize, data: Vec<u8> },
    /// A block, or the whole flash.
    Erase { start: usize, size: usize },
}

impl Operation {
    pub fn erase_around(address: usize, size: usize) -> Self {
        let start = address & !(size - 1);
        Self::Erase { start, size }
    }

    pub fn duration(&self) -> Time {
        match self {
            Self::Program { data, .. } => {
                FIRST_BYTE + FURTHER_BYTE * data.len().saturating_sub(1) as u64
            }
            Self::Erase { size, .. } => match BLOCK_ERASE.iter().find(|row| row.0 == *size) {
                Some(&(_, time)) => time,
                None => CHIP_ERASE_PER_MIB * (size / (KIB * KIB)) as u64,
            },
        }
    }

    /// An address in each of the MMU's pages that it changes.
    pub fn pages(&self) -> impl Iterator<Item = usize> + use<> {
        let (start, size) = match *self {
            Self::Program { address, .. } => (address, 1),
            Self::Erase { start, size } => (start, size),
        };
        (start..start + size).step_by(LARGEST_BLOCK)
    }

    /// With `torn`, it leaves what a power cut in its middle would.
    pub fn apply(&self, flash: &mut Flash, mut torn: Option<Random>) {
        match self {
            Self::Program { address, data } => {
                let torn = torn.map(|mut random| tear::written(data, &mut random));
                let data = torn.as_deref().unwrap_or(data);
                // What runs over the end of a page wraps round to its start.
                let page = address - address % PROGRAM_PAGE;
                let (fits, wraps) = data.split_at(data.len().min(page + PROGRAM_PAGE - address));
                flash.program(*address, fits);
                flash.program(page, wraps);
            }
            Self::Erase { size, .. } => {
                let size = LARGEST_BLOCK.min(*size);
                self.pages().for_each(|block| match &mut torn {
                    Some(random) => tear::erase(flash, block, size, random),
                    None => flash.erase(block, size),
                });
            }
        }
    }
}

impl fmt::Display for Operation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Program { address, data } => {
                write!(f, "a write of {} bytes at {address:#x}", data.len())
            }
            Self::Erase { start, size } => write!(f, "an erase of {} KB at {start:#x}", size / KIB),
        }
    }
}
