//! An image, cut into the pieces that are flashed.

use shakedown_sim::formats;

const SECTOR: usize = 0x1000;
const ERASED: u8 = 0xff;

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
        let (boot_end, partitions) = match formats::find_partitions(flash) {
            Some((table, partitions)) => (table + SECTOR, partitions),
            None => (flash.len(), Vec::new()),
        };
        let boot = (Content::Boot, 0..boot_end);
        let partitions = partitions.into_iter().map(|it| match it.is_app {
            true => (Content::App, it.offset..it.end),
            false => (Content::Data, it.offset..it.end),
        });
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

#[cfg(test)]
mod tests {
    use super::*;

    const ENTRY: usize = 32;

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
