//! Keeps one value in flash, such that a power cut leaves either the new value or the old.
//!
//! Each save appends a numbered, checksummed record to a ring of sectors, and the sound record
//! with the highest number is the value. Nothing else is believed, because a cut during an erase
//! can leave any part of a sector behind: `sequential-storage`, which finds its newest page by
//! marks at the pages' ends, can then return a value that is many saves old.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use crc::{CRC_32_ISO_HDLC, Crc};
use embedded_storage::nor_flash::NorFlash;

/// The longest value.
pub const CAPACITY: usize = SECTOR - HEADER;

const SECTOR: usize = 4096;
const WORD: usize = 4;
const ERASED: u8 = 0xff;
/// A release that lays records out differently takes the next number.
const FORMAT: u16 = 1;
/// The checksum, then what it covers besides the value: format, length and number.
const HEADER: usize = 12;
static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISO_HDLC);

/// The value that was saved last, if any.
pub type Saved = Option<Vec<u8>>;

#[derive(Debug, PartialEq, Eq)]
pub enum Error<E> {
    /// The range is not two or more whole sectors.
    BadRange,
    TooLong,
    Flash(E),
}

impl<E> From<E> for Error<E> {
    fn from(error: E) -> Self {
        Self::Flash(error)
    }
}

pub struct Storage<F> {
    flash: F,
    range: Range<u32>,
    /// The highest number given to a record. The flash wears out long before it overflows.
    number: u32,
    /// The rest of the sector after the newest record.
    room: Range<u32>,
}

impl<F: NorFlash> Storage<F> {
    /// Another firmware's data counts as no value.
    pub fn open(flash: F, range: Range<u32>) -> Result<(Self, Saved), Error<F::Error>> {
        const { assert!(F::ERASE_SIZE == SECTOR && WORD.is_multiple_of(F::WRITE_SIZE)) };
        let is_aligned = (range.start | range.end).is_multiple_of(SECTOR as u32);
        if !is_aligned || range.len() < 2 * SECTOR {
            return Err(Error::BadRange);
        }
        let mut storage = Self {
            flash,
            number: 0,
            room: range.end..range.end,
            range,
        };
        let newest = storage.find_newest()?;
        Ok((storage, newest))
    }

    pub fn save(&mut self, value: &[u8]) -> Result<(), Error<F::Error>> {
        if value.len() > CAPACITY {
            return Err(Error::TooLong);
        }
        self.number += 1;
        let record = encode(self.number, value);
        let room = match self.has_room(record.len())? {
            true => self.room.clone(),
            false => self.erase_next_sector()?,
        };
        self.flash.write(room.start, &record)?;
        self.room = room.start + record.len() as u32..room.end;
        Ok(())
    }

    /// Erases the value, and every earlier one.
    pub fn wipe(mut self) -> Result<(), F::Error> {
        self.flash.erase(self.range.start, self.range.end)
    }

    fn find_newest(&mut self) -> Result<Saved, F::Error> {
        let (mut newest, mut sector) = (None, vec![0; SECTOR]);
        for start in self.range.clone().step_by(SECTOR) {
            self.flash.read(start, &mut sector)?;
            let mut used = 0;
            while let Some((number, value)) = decode(&sector[used..]) {
                used += record_size(value);
                if number > self.number {
                    self.number = number;
                    self.room = start + used as u32..start + SECTOR as u32;
                    newest = Some(value.to_vec());
                }
            }
        }
        Ok(newest)
    }

    /// A save that was cut short leaves bytes that cannot be written over.
    fn has_room(&mut self, size: usize) -> Result<bool, F::Error> {
        if size > self.room.len() {
            return Ok(false);
        }
        let mut place = vec![0; size];
        self.flash.read(self.room.start, &mut place)?;
        Ok(place.iter().all(|&byte| byte == ERASED))
    }

    /// Erases even a sector that reads blank, since its last erase may not have finished.
    fn erase_next_sector(&mut self) -> Result<Range<u32>, F::Error> {
        let start = match self.room.end {
            end if end == self.range.end => self.range.start,
            end => end,
        };
        let end = start + SECTOR as u32;
        self.flash.erase(start, end)?;
        Ok(start..end)
    }
}

fn record_size(value: &[u8]) -> usize {
    HEADER + value.len().next_multiple_of(WORD)
}

fn encode(number: u32, value: &[u8]) -> Vec<u8> {
    let (format, length) = (FORMAT.to_le_bytes(), (value.len() as u16).to_le_bytes());
    let checked = [&format[..], &length, &number.to_le_bytes(), value].concat();
    let mut record = [&CRC.checksum(&checked).to_le_bytes(), &checked[..]].concat();
    record.resize(record_size(value), ERASED);
    record
}

/// The number and the value of the record at the start of `bytes`, if it is sound.
fn decode(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let (checksum, checked) = bytes.split_first_chunk()?;
    let (format, rest) = checked.split_first_chunk()?;
    let (length, rest) = rest.split_first_chunk()?;
    let (number, rest) = rest.split_first_chunk()?;
    let (value, after) = rest.split_at_checked(u16::from_le_bytes(*length).into())?;
    let checked = &checked[..checked.len() - after.len()];
    let is_sound = u16::from_le_bytes(*format) == FORMAT
        && u32::from_le_bytes(*checksum) == CRC.checksum(checked);
    is_sound.then_some((u32::from_le_bytes(*number), value))
}
