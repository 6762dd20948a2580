//! Replays the commits of each metadata pair.

use super::*;
use crate::{Budget, Files, field, u32_at};

/// The lowest bit of such a tag's type says how the next commit begins.
const CRC_MASK: u32 = 0x780;
const TYPE1_MASK: u32 = 0x700;
const NAME: u32 = 0x000;
const STRUCT: u32 = 0x200;
const NO_BLOCK: u32 = u32::MAX;

#[derive(Clone, Copy, Default)]
struct Entry<'a> {
    name: (u32, &'a [u8]),
    contents: (u32, &'a [u8]),
}

#[derive(Default)]
struct Metadata<'a> {
    entries: Vec<Entry<'a>>,
    tail: Option<[u32; 2]>,
    /// Whether the tail has more of the same folder.
    is_split: bool,
    /// Its share of the global state, which names a file that is being moved away.
    moving: [u32; 3],
}

pub fn is_formatted(image: &[u8]) -> bool {
    fetch(image, ROOT)
        .is_some_and(|it| it.entries.first().map(|it| it.name) == Some((SUPERBLOCK, MAGIC)))
}

pub fn read(image: &[u8]) -> Option<Files> {
    let mut budget = Budget::for_size(image.len());
    let (mut root, mut moving, mut next) = (None, [0; 3], Some(ROOT));
    while let Some(pair) = next {
        budget.spend(BLOCK)?;
        let metadata = fetch(image, pair)?;
        if metadata.entries.iter().any(|it| it.name.0 == SUPERBLOCK) {
            root = Some(pair);
        }
        moving = [0, 1, 2].map(|word| moving[word] ^ metadata.moving[word]);
        next = metadata.tail;
    }
    let has_moved = |pair: [u32; 2], id| {
        Tag(moving[0]).kind() != 0 && Tag(moving[0]).id() == id && pair.contains(&moving[1])
    };
    let (mut files, mut folders) = (Files::new(), vec![(String::new(), root?)]);
    while let Some((folder, pair)) = folders.pop() {
        budget.spend(BLOCK)?;
        let metadata = fetch(image, pair)?;
        for (id, Entry { name, contents }) in metadata.entries.into_iter().enumerate() {
            if ![REG, DIR].contains(&name.0) || has_moved(pair, id) {
                continue;
            }
            let path = format!("{folder}{}", String::from_utf8_lossy(name.1));
            budget.spend(path.len())?;
            let bytes = match contents {
                (DIRSTRUCT, data) => {
                    folders.push((format!("{path}/"), pair_in(data)?));
                    None
                }
                (CTZSTRUCT, data) => Some(follow(image, pair_in(data)?, &mut budget)?),
                (_, data) => Some(data.to_vec()),
            };
            files.insert(path, bytes);
        }
        let rest = metadata.tail.filter(|_| metadata.is_split);
        folders.extend(rest.map(|pair| (folder, pair)));
    }
    Some(files)
}

fn pair_in(data: &[u8]) -> Option<[u32; 2]> {
    Some([u32_at(data, 0)?, u32_at(data, 4)?])
}

fn block(image: &[u8], number: u32) -> Option<&[u8]> {
    image.chunks_exact(BLOCK).nth(number as usize)
}

/// From a file's last block to its first.
fn follow(image: &[u8], [mut head, size]: [u32; 2], budget: &mut Budget) -> Option<Vec<u8>> {
    budget.spend(size as usize)?;
    let (mut bytes, mut end) = (vec![0; size as usize], size as usize);
    for (index, piece) in Vec::from_iter(pieces(end)).into_iter().enumerate().rev() {
        let block = block(image, head)?;
        bytes[end - piece..end].copy_from_slice(&block[4 * pointers(index)..][..piece]);
        (head, end) = (u32_at(block, 0)?, end - piece);
    }
    Some(bytes)
}

/// The newer block that has a whole commit.
fn fetch(image: &[u8], pair: [u32; 2]) -> Option<Metadata<'_>> {
    let [mut newer, mut older] = [block(image, pair[0])?, block(image, pair[1])?];
    if (u32_at(older, 0)?.wrapping_sub(u32_at(newer, 0)?) as i32) > 0 {
        (newer, older) = (older, newer);
    }
    let tags = [newer, older].into_iter().find_map(committed)?;
    let mut metadata = Metadata::default();
    tags.into_iter()
        .try_for_each(|(tag, data)| metadata.apply(tag, data))?;
    Some(metadata)
}

fn committed(block: &[u8]) -> Option<Vec<(Tag, &[u8])>> {
    let (mut tags, mut whole) = (Vec::new(), None);
    let (mut start, mut at, mut before) = (0, 4, Tag::BEFORE_FIRST);
    while let Some(stored) = field(block, at)
        && let tag = Tag(u32::from_be_bytes(stored) ^ before.0)
        && let Some(data) = block.get(at + 4..at + 4 + tag.length())
        && tag.is_valid()
    {
        (at, before) = (at + 4, tag);
        if tag.kind() & CRC_MASK == CRC {
            if u32_at(data, 0) != Some(crc(&block[start..at])) {
                break;
            }
            (start, whole) = (at + data.len(), Some(tags.len()));
            before.0 ^= (tag.kind() & 1) << 31;
        }
        tags.push((tag, data));
        at += data.len();
    }
    tags.truncate(whole?);
    Some(tags)
}

impl<'a> Metadata<'a> {
    fn apply(&mut self, tag: Tag, data: &'a [u8]) -> Option<()> {
        let (kind, id, entries) = (tag.kind(), tag.id(), &mut self.entries);
        let mut reach = |length: usize| entries.resize(entries.len().max(length), Entry::default());
        match (kind, kind & TYPE1_MASK) {
            (CREATE, _) => {
                reach(id);
                entries.insert(id, Entry::default());
            }
            (DELETE, _) => {
                reach(id + 1);
                entries.remove(id);
            }
            (SOFTTAIL | HARDTAIL, _) => {
                self.tail = Some(pair_in(data)?).filter(|pair| !pair.contains(&NO_BLOCK));
                self.is_split = kind == HARDTAIL;
            }
            (MOVESTATE, _) => self.moving = [u32_at(data, 0)?, u32_at(data, 4)?, u32_at(data, 8)?],
            (_, NAME) => {
                reach(id + 1);
                entries[id].name = (kind, data);
            }
            (_, STRUCT) => {
                reach(id + 1);
                entries[id].contents = (kind, data);
            }
            _ => {}
        }
        Some(())
    }
}
