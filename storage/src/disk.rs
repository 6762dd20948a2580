//! What is on an SD card: blocks, of which only those that are not all zeros take memory.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::{Error, Files, fat, put, u32_at, with_folders};

pub const BLOCK: usize = 512;
type Block = [u8; BLOCK];
const ZEROS: Block = [0; BLOCK];

const VOLUME_START: u32 = 64;
/// The first entry of the master boot record's table, and where that has its first block.
const PARTITION: usize = 446;
const FIRST_LBA: usize = 8;
const FAT16_WITH_LBA: u8 = 0x0e;
const FAT32_WITH_LBA: u8 = 0x0c;
/// In place of a cylinder, head and sector.
const SEE_LBA: [u8; 3] = [0xfe, 0xff, 0xff];

/// Clones share what it had when it was made.
#[derive(Clone, Default)]
pub struct Disk {
    blocks: u32,
    original: Arc<BTreeMap<u32, Block>>,
    written: BTreeMap<u32, Block>,
}

impl Disk {
    /// A card states its size in units of this many bytes.
    pub const UNIT: u64 = 512 << 10;
    pub const USUAL_SIZE: u64 = 8 << 20;

    fn blank(size: u64) -> Self {
        let blocks = size.max(1).next_multiple_of(Self::UNIT) / BLOCK as u64;
        Self {
            blocks: blocks.try_into().unwrap_or(u32::MAX),
            ..Self::default()
        }
    }

    fn shared(mut self) -> Self {
        self.written.retain(|_, block| *block != ZEROS);
        self.original = Arc::new(std::mem::take(&mut self.written));
        self
    }

    /// These bytes, and then zeros.
    pub fn from_image(image: &[u8], at_least: u64) -> Self {
        let mut disk = Self::blank(at_least.max(image.len() as u64));
        for (number, bytes) in (0..).zip(image.chunks(BLOCK)) {
            if *bytes != ZEROS[..bytes.len()] {
                put(disk.written.entry(number).or_insert(ZEROS), 0, bytes);
            }
        }
        disk.shared()
    }

    /// With one FAT partition, which has these files.
    pub fn formatted(files: &Files, size: u64) -> Result<Self, Error> {
        let mut disk = Self::blank(size);
        let blocks = disk.blocks - VOLUME_START;
        let volume = Volume::new(&mut disk, VOLUME_START);
        let is_fat32 = fat::build_on(
            volume,
            &with_folders(files),
            blocks as usize * BLOCK,
            BLOCK as u16,
        )?;
        let kind = if is_fat32 {
            FAT32_WITH_LBA
        } else {
            FAT16_WITH_LBA
        };
        let entry = [
            &[0][..],
            &SEE_LBA,
            &[kind],
            &SEE_LBA,
            &crate::words(&[VOLUME_START, blocks]),
        ];
        let mut record = ZEROS;
        put(&mut record, PARTITION, &entry.concat());
        put(
            &mut record,
            fat::SIGNATURE_OFFSET,
            &fat::SIGNATURE.to_le_bytes(),
        );
        disk.write(0, record);
        Ok(disk.shared())
    }

    /// Of the FAT volume that fills the card, or else of the one in its first partition.
    pub fn files(&self) -> Result<Files, Error> {
        let record = self.read(0);
        let start = u32_at(record, PARTITION + FIRST_LBA).filter(|_| !fat::is_formatted(record));
        let size = self.blocks as usize * BLOCK;
        fat::read_from(Volume::new(&mut self.clone(), start.unwrap_or(0)), size)
            .ok_or(Error::Damaged)
    }

    pub fn blocks(&self) -> u32 {
        self.blocks
    }

    pub fn read(&self, number: u32) -> &Block {
        let block = self.written.get(&number).or(self.original.get(&number));
        block.unwrap_or(&ZEROS)
    }

    pub fn write(&mut self, number: u32, block: Block) {
        if *self.read(number) != block {
            self.written.insert(number, block);
        }
    }

    pub fn erase(&mut self, numbers: RangeInclusive<u32>) {
        self.written.retain(|number, _| !numbers.contains(number));
        let covered = self.original.keys().filter(|it| numbers.contains(it));
        self.written.extend(covered.map(|&number| (number, ZEROS)));
    }
}

/// A disk from one block on, as a file.
struct Volume<'a> {
    disk: &'a mut Disk,
    start: u32,
    position: u64,
}

impl<'a> Volume<'a> {
    fn new(disk: &'a mut Disk, start: u32) -> Self {
        Self {
            disk,
            start,
            position: 0,
        }
    }

    fn size(&self) -> u64 {
        u64::from(self.disk.blocks.saturating_sub(self.start)) * BLOCK as u64
    }

    /// Moves on by up to `most` bytes within one block, and returns that block and their place.
    fn pass(&mut self, most: usize) -> Option<(u32, std::ops::Range<usize>)> {
        let at = Some(self.position).filter(|&at| at < self.size())?;
        let offset = (at % BLOCK as u64) as usize;
        let length = most.min(BLOCK - offset);
        self.position += length as u64;
        Some((
            self.start + (at / BLOCK as u64) as u32,
            offset..offset + length,
        ))
    }
}

impl Read for Volume<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Some((number, range)) = self.pass(buffer.len()) else {
            return Ok(0);
        };
        put(buffer, 0, &self.disk.read(number)[range.clone()]);
        Ok(range.len())
    }
}

impl Write for Volume<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some((number, range)) = self.pass(bytes.len()) else {
            return Ok(0);
        };
        let mut block = *self.disk.read(number);
        put(&mut block, range.start, &bytes[..range.len()]);
        self.disk.write(number, block);
        Ok(range.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Seek for Volume<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size().checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
