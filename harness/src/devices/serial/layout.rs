//! The contents of a whole flash, an image's or a unit's: which sectors are firmware, and which data.

use std::ops::Range;
use std::sync::Arc;

use shakedown_sim::{Chip, Firmware, PartitionTable};

use super::WipeRules;
use super::partition::Partition;
use crate::devices::storage::{Area, SUBTYPE_FAT, Storage, TYPE_DATA};
use crate::diagnostics::Diagnostic;

pub const SECTOR: usize = 0x1000;
pub const ERASED: u8 = 0xff;

/// A program that needs no partition table starts with one of these, at the start of a page:
/// Espressif's image, direct boot, or MCUboot's image.
const PROGRAM_MAGICS: [&[u8]; 3] = [b"\xe9", b"\x1d\x04\xdb\xae", b"\x3d\xb8\xf3\x96"];
const MMU_PAGE: usize = 0x1_0000;
/// The ESP32's ROM looks for the first program here, and other ROMs at 0.
const ESP32_BOOT_OFFSET: usize = 0x1000;

const OTA_SUBTYPES: Range<u8> = 0x10..0x20;
/// The words of an entry of `otadata`, and the states of an update that has been given up.
const OTA_SEQ: usize = 0;
const OTA_STATE: usize = 6;
const OTA_CRC: usize = 7;
const OTA_INVALID_OR_ABORTED: [u32; 2] = [3, 4];

pub fn is_blank(bytes: &[u8]) -> bool {
    let erased = [ERASED; SECTOR];
    bytes.chunks(SECTOR).all(|it| it == &erased[..it.len()])
}

/// The offsets of the sectors that hold some of this range.
pub fn sectors(range: Range<usize>) -> impl Iterator<Item = usize> {
    let first = match range.is_empty() {
        true => range.end,
        false => range.start - range.start % SECTOR,
    };
    (first..range.end).step_by(SECTOR)
}

pub fn sector(offset: usize) -> Range<usize> {
    offset..offset + SECTOR
}

#[derive(Debug)]
pub struct Layout {
    /// Of an image: the chip that it is for.
    pub chip: Option<Chip>,
    /// Of an image: its file system ends with the flash, and so suits no larger one.
    pub(super) fills_flash: bool,
    pub(super) bytes: Vec<u8>,
    /// The offset of the partition table.
    pub(super) table: Option<usize>,
    pub(super) partitions: Vec<Partition>,
    /// Bootloader, table, `otadata` and applications, each as far as the next blank sector.
    firmware: Vec<Range<usize>>,
}

impl Layout {
    pub fn of_image(image: &Firmware) -> Self {
        let mut layout = Self::of(image.to_bytes());
        let storage = Storage::of(&layout.bytes);
        let has_files = |it: &&Area| !it.is_listed && !is_blank(storage.bytes(it));
        let unlisted = storage.areas.iter().find(has_files).map(|it| Partition {
            label: it.label.clone(),
            kind: (TYPE_DATA, SUBTYPE_FAT),
            range: it.range.clone(),
            is_read_only: false,
            application: None,
        });
        layout.fills_flash = unlisted.is_some();
        layout.partitions.extend(unlisted);
        layout.chip = image.chip();
        layout
    }

    pub fn of(bytes: Vec<u8>) -> Self {
        let (table, listed) = PartitionTable::find(&bytes)
            .map(|it| (it.offset, it.partitions))
            .unzip();
        let listed = listed.into_iter().flatten();
        let partitions = listed
            .filter(|it| !it.is_boot() && it.offset < bytes.len())
            .map(|it| Partition {
                kind: (it.kind, it.subtype),
                range: it.offset..it.end.min(bytes.len()),
                is_read_only: it.is_read_only,
                application: it.application_length(&bytes),
                label: it.label,
            });
        let mut layout = Self {
            chip: None,
            fills_flash: false,
            partitions: partitions.collect(),
            bytes,
            table,
            firmware: Vec::new(),
        };
        layout.firmware = layout.find_firmware();
        layout
    }

    fn find_firmware(&self) -> Vec<Range<usize>> {
        let used = |start: usize, rest: Range<usize>| {
            let end = rest.end;
            start..sectors(rest).find(|&at| self.is_blank(at)).unwrap_or(end)
        };
        let Some(table) = self.table else {
            let pages = (MMU_PAGE..self.bytes.len()).step_by(MMU_PAGE);
            let starts = self
                .boot_offset()
                .into_iter()
                .chain(pages)
                .filter(|&at| self.starts_program(at));
            return starts.map(|at| used(at, at..self.bytes.len())).collect();
        };
        let listed = self.partitions.iter().filter_map(|it| {
            let Range { start, end } = it.range;
            let app = || used(start, start + it.application.unwrap_or_default()..end);
            (it.is_app().then(app)).or(it.is_otadata().then_some(start..end))
        });
        let bootloader = self.boot_offset().unwrap_or(0);
        listed
            .chain([used(bootloader, bootloader..table), sector(table)])
            .collect()
    }

    /// Where the ROM finds a program, if there is any.
    pub(super) fn boot_offset(&self) -> Option<usize> {
        let mut offsets = [0, ESP32_BOOT_OFFSET].into_iter();
        offsets.find(|&at| self.starts_program(at))
    }

    fn starts_program(&self, offset: usize) -> bool {
        let rest = self.bytes.get(offset..).unwrap_or_default();
        PROGRAM_MAGICS.iter().any(|magic| rest.starts_with(magic))
    }

    pub fn has_probe(&self) -> bool {
        memchr::memmem::find(&self.bytes, shakedown_probe::SIGNATURE.as_bytes()).is_some()
    }

    pub fn has_data_partition(&self, label: &str) -> bool {
        self.data_partitions().any(|it| it.label == label)
    }

    pub(super) fn sectors(&self) -> impl Iterator<Item = usize> + use<> {
        sectors(0..self.bytes.len())
    }

    pub(super) fn data_partitions(&self) -> impl Iterator<Item = &Partition> {
        self.partitions.iter().filter(|it| !it.is_app())
    }

    pub(super) fn partition_at(&self, offset: usize) -> Option<&Partition> {
        let overlaps = |it: &&Partition| it.range.start < offset + SECTOR && offset < it.range.end;
        self.partitions.iter().find(overlaps)
    }

    pub(super) fn contents(&self, partition: &Partition) -> &[u8] {
        &self.bytes[partition.range.clone()]
    }

    pub(super) fn is_blank(&self, offset: usize) -> bool {
        is_blank(&self.bytes[sector(offset)])
    }

    pub(super) fn is_firmware(&self, offset: usize) -> bool {
        self.firmware.iter().any(|it| it.contains(&offset))
    }

    /// Firmware also keeps data where no partition is, or at the far end of its own.
    pub(super) fn is_data(&self, offset: usize) -> bool {
        !self.is_blank(offset) && !self.is_firmware(offset)
    }

    /// The application that the bootloader starts; without a table, the program that the ROM starts.
    pub(super) fn application(&self) -> Option<&[u8]> {
        if self.table.is_none() {
            let last = self.firmware.last()?;
            return Some(&self.bytes[..last.end]);
        }
        let selected = self.selected_subtype();
        let whole = self.partitions.iter().filter(|it| it.application.is_some());
        let started = whole.min_by_key(|it| (Some(it.kind.1) != selected, it.kind.1))?;
        Some(&self.contents(started)[..started.application?])
    }

    /// Of the two entries of `otadata`, the later valid one counts the updates.
    fn selected_subtype(&self) -> Option<u8> {
        let otadata = self.partitions.iter().find(|it| it.is_otadata())?;
        let count = |entry: &[u8]| {
            let words = entry.as_chunks::<4>().0;
            let word = |index: usize| words.get(index).copied().map(u32::from_le_bytes);
            let mut crc = crc32fast::Hasher::new_with_initial(u32::MAX);
            crc.update(words.get(OTA_SEQ)?);
            let is_valid = crc.finalize() == word(OTA_CRC)?
                && !OTA_INVALID_OR_ABORTED.contains(&word(OTA_STATE)?);
            word(OTA_SEQ).filter(|&it| is_valid && it != u32::MAX)
        };
        let entries = self.contents(otadata).chunks(SECTOR);
        let updates = entries.filter_map(count).max()?;
        let is_slot = |it: &&Partition| it.is_app() && OTA_SUBTYPES.contains(&it.kind.1);
        let slots = self.partitions.iter().filter(is_slot).count() as u32;
        Some(OTA_SUBTYPES.start + updates.checked_sub(1)?.checked_rem(slots)? as u8)
    }
}

impl WipeRules {
    /// A mistyped label would let a wipe erase what it was to keep.
    pub fn check_labels(&self, images: &[Arc<Layout>]) -> Result<(), Diagnostic> {
        let lists = [
            ("keep-partitions", &self.keep),
            ("wipe-partitions", &self.wipe),
        ];
        for (key, labels) in lists {
            let is_known = |label: &&String| images.iter().any(|it| it.has_data_partition(label));
            if let Some(label) = labels.iter().find(|label| !is_known(label)) {
                return Err(Diagnostic::new(format!(
                    "`{key}` in wokwi.toml names `{label}`, and the image has no such data partition"
                )));
            }
        }
        Ok(())
    }
}
