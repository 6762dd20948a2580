//! An image, cut into the pieces that are flashed.

use std::ops::Range;

const SECTOR: usize = 0x1000;
const ERASED: u8 = 0xff;
/// A partition table lies at the start of this range unless the bootloader needs more room.
const TABLE_OFFSETS: Range<usize> = 0x8000..0x2_0000;
const ENTRY: usize = 32;
const ENTRY_MAGIC: [u8; 2] = [0xaa, 0x50];
const TYPE_APP: u8 = 0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Content {
    /// The bootloader and the partition table, or a program that needs neither.
    Boot,
    App,
    /// What the firmware may write to.
    Data,
}

#[derive(Debug, PartialEq)]
pub struct Region {
    pub content: Content,
    pub offset: u32,
    pub bytes: Vec<u8>,
}

impl Region {
    pub fn is_blank(&self) -> bool {
        self.bytes.iter().all(|&byte| byte == ERASED)
    }
}

pub struct Layout {
    pub flash_size: usize,
    pub regions: Vec<Region>,
}

impl Layout {
    /// `flash` is the whole of it, as a simulated board would start with.
    pub fn of(flash: &[u8]) -> Self {
        let mut offsets = TABLE_OFFSETS.step_by(SECTOR);
        let table = offsets.find(|&at| {
            flash
                .get(at..)
                .is_some_and(|it| it.starts_with(&ENTRY_MAGIC))
        });
        let boot = (
            Content::Boot,
            0..table.map_or(flash.len(), |at| at + SECTOR),
        );
        let partitions = table.into_iter().flat_map(|at| partitions(&flash[at..]));
        let regions = [boot]
            .into_iter()
            .chain(partitions)
            .filter_map(|(content, range)| {
                let whole = flash.get(range.start..range.end.min(flash.len()))?;
                // An empty slot needs its first sector erased, or an old update could be started.
                let used = whole.iter().rposition(|&byte| byte != ERASED).unwrap_or(0) + 1;
                let length = match content {
                    Content::Data => whole.len(),
                    _ => used.next_multiple_of(SECTOR).min(whole.len()),
                };
                (length > 0).then(|| Region {
                    content,
                    offset: range.start as u32,
                    bytes: whole[..length].to_vec(),
                })
            });
        Self {
            flash_size: flash.len(),
            regions: regions.collect(),
        }
    }

    pub fn has_probe(&self) -> bool {
        let signature = shakedown_probe::SIGNATURE.as_bytes();
        (self.regions.iter()).any(|it| memchr::memmem::find(&it.bytes, signature).is_some())
    }

    pub fn only(&self, content: Content) -> impl Iterator<Item = &Region> {
        self.regions.iter().filter(move |it| it.content == content)
    }
}

/// The entries of the partition table at the start of these bytes.
pub fn partitions(table: &[u8]) -> impl Iterator<Item = (Content, Range<usize>)> {
    let entries = table[..table.len().min(SECTOR)]
        .as_chunks::<ENTRY>()
        .0
        .iter();
    entries
        .take_while(|entry| entry.starts_with(&ENTRY_MAGIC))
        .map(|entry| {
            let word = |index: usize| u32::from_le_bytes(entry.as_chunks().0[index]) as usize;
            let content = if entry[2] == TYPE_APP {
                Content::App
            } else {
                Content::Data
            };
            (content, word(1)..word(1).saturating_add(word(2)))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn extents(flash: &[u8]) -> Vec<(Content, u32, usize)> {
        let regions = Layout::of(flash).regions.into_iter();
        regions
            .map(|it| (it.content, it.offset, it.bytes.len()))
            .collect()
    }

    #[test]
    fn programs_are_cut_short_and_data_is_not() {
        let mut flash = vec![ERASED; 0x4_0000];
        let table = [
            (1, 0xa000, 0x6000),
            (0, 0x1_0000, 0x1_0000),
            (0, 0x2_0000, 0x1_0000),
            (1, 0x9_0000, 0x1000),
        ];
        for (index, (kind, offset, size)) in table.into_iter().enumerate() {
            let words = [0x50aa | kind << 16, offset, size].map(u32::to_le_bytes);
            flash[0x9000 + index * ENTRY..][..12].copy_from_slice(words.as_flattened());
        }
        flash[0x1_1000] = 0;
        let expected = [
            (Content::Boot, 0, 0xa000),
            (Content::Data, 0xa000, 0x6000),
            (Content::App, 0x1_0000, 0x2000),
            (Content::App, 0x2_0000, 0x1000),
        ];
        assert_eq!(extents(&flash), expected);
    }

    #[test]
    fn a_program_without_a_table_is_one_piece() {
        let mut flash = vec![ERASED; 0x4_0000];
        flash[..0x2_0001].fill(0);
        assert_eq!(extents(&flash), [(Content::Boot, 0, 0x2_1000)]);
    }
}
