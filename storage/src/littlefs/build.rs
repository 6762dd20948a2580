//! Writes each metadata pair as one commit.

use std::collections::BTreeMap;

use super::*;
use crate::{ERASED, Error, Tree, check_name, check_room, put, words};

/// Every release of LittleFS 2 mounts this one.
const VERSION_2_0: u32 = 0x0002_0000;
/// For the limits in the superblock, so that the firmware's own hold.
const UNSTATED: u32 = 0;
const NAME_MAX: usize = 255;
/// The smallest cache of the usual ports, MicroPython's.
const INLINE_MAX: usize = 128;
/// LittleFS itself splits a pair that is fuller.
const METADATA_MAX: usize = BLOCK / 2 - 64;

/// One id of a metadata pair: its name, and its struct.
type Entry = [(u32, Vec<u8>); 2];

struct Builder {
    blocks: Vec<Vec<u8>>,
    /// The pair that was written last. Each one's tail leads to it.
    thread: Option<[u32; 2]>,
}

pub fn build(tree: &Tree, size: usize) -> Result<Vec<u8>, Error> {
    let mut builder = Builder {
        blocks: vec![Vec::new(); ROOT.len()],
        thread: None,
    };
    let mut folders = BTreeMap::<&str, Vec<Entry>>::new();
    // Backwards, so that a folder's entries are known when it is reached.
    for (&path, contents) in tree.iter().rev() {
        let (folder, name) = path.rsplit_once('/').unwrap_or(("", path));
        check_name(name, NAME_MAX)?;
        let entry = match contents {
            Some(bytes) => [(REG, name.into()), builder.file(bytes)],
            None => {
                let pair = builder.folder(folders.remove(path).unwrap_or_default(), None);
                [(DIR, name.into()), (DIRSTRUCT, words(&pair))]
            }
        };
        folders.entry(folder).or_default().push(entry);
    }
    let count = (size / BLOCK) as u32;
    let superblock = [
        VERSION_2_0,
        BLOCK as u32,
        count,
        UNSTATED,
        UNSTATED,
        UNSTATED,
    ];
    let superblock = [
        (SUPERBLOCK, MAGIC.into()),
        (INLINESTRUCT, words(&superblock)),
    ];
    builder.folder(folders.remove("").unwrap_or_default(), Some(superblock));
    check_room(builder.blocks.len() * BLOCK, size)?;
    let mut image = vec![ERASED; size];
    for (index, block) in builder.blocks.iter().enumerate() {
        put(&mut image, index * BLOCK, block);
    }
    Ok(image)
}

impl Builder {
    fn add(&mut self, block: Vec<u8>) -> u32 {
        self.blocks.push(block);
        self.blocks.len() as u32 - 1
    }

    fn file(&mut self, mut bytes: &[u8]) -> (u32, Vec<u8>) {
        let (size, mut head) = (bytes.len(), 0);
        if size <= INLINE_MAX {
            return (INLINESTRUCT, bytes.into());
        }
        for (index, piece) in pieces(size).enumerate() {
            let own = self.blocks.len() as u32;
            let skips = Vec::from_iter((0..pointers(index)).map(|power| own - (1 << power)));
            head = self.add([&words(&skips), &bytes[..piece]].concat());
            bytes = &bytes[piece..];
        }
        (CTZSTRUCT, words(&[head, size as u32]))
    }

    /// Returns its first pair. The root has the `superblock`.
    fn folder(&mut self, mut entries: Vec<Entry>, superblock: Option<Entry>) -> [u32; 2] {
        // A search stops at a greater name, and to LittleFS a name is less than its own beginning.
        entries.sort_by_cached_key(|[(_, name), _]| [name, &[u8::MAX][..]].concat());
        let is_root = superblock.is_some();
        let (mut pairs, mut used) = (vec![Vec::new()], 0);
        for entry in superblock.into_iter().chain(entries) {
            let size = entry.iter().map(|(_, data)| 4 + data.len()).sum();
            used += size;
            if used > METADATA_MAX {
                pairs.push(Vec::new());
                used = size;
            }
            pairs.last_mut().expect("there is one").push(entry);
        }
        let mut pair = ROOT;
        for (index, entries) in pairs.iter().enumerate().rev() {
            let kind = if index + 1 < pairs.len() {
                HARDTAIL
            } else {
                SOFTTAIL
            };
            let block = commit(entries, self.thread.map(|next| (kind, next)));
            pair = match is_root && index == 0 {
                true => ROOT,
                false => [(); 2].map(|()| self.add(Vec::new())),
            };
            (self.blocks[pair[0] as usize], self.thread) = (block, Some(pair));
        }
        pair
    }
}

fn commit(entries: &[Entry], tail: Option<(u32, [u32; 2])>) -> Vec<u8> {
    const REVISION: u32 = 1;
    let (mut block, mut before) = (words(&[REVISION]), Tag::BEFORE_FIRST);
    let mut add = |tag: Tag, data: &[u8]| {
        block.extend((tag.0 ^ std::mem::replace(&mut before, tag).0).to_be_bytes());
        block.extend(data);
    };
    for (id, entry) in entries.iter().enumerate() {
        for (kind, data) in entry {
            add(Tag::new(*kind, id, data.len()), data);
        }
    }
    if let Some((kind, next)) = tail {
        add(Tag::new(kind, NONE, 8), &words(&next));
    }
    add(Tag::new(CRC, NONE, 4), &[]);
    block.extend(crc(&block).to_le_bytes());
    block
}
