//! Adafruit GFX's `GFXfont`, which TFT_eSPI calls a free font.

use super::memory::{GLYPH_COST, Memory, dot_at, signed, u16_at};
use crate::face::{Drawing, Face};

const BITMAPS: usize = 0;
const GLYPHS: usize = 4;
const RANGE: usize = 8;
/// The sizes of a glyph's offset and of its whole entry, in Adafruit GFX and in TFT_eSPI.
const LAYOUTS: [(usize, usize); 2] = [(2, 8), (4, 12)];
/// Fewer that follow each other could be chance.
const MIN_GLYPHS: usize = 4;

struct Entry {
    offset: usize,
    size: (usize, usize),
    advance: i32,
    corner: (i32, i32),
}

impl Entry {
    fn parse(bytes: &[u8], offset_size: usize) -> Option<Self> {
        let (offset, rest) = bytes.split_at_checked(offset_size)?;
        let &[width, height, advance, x, y] = rest.first_chunk()?;
        Some(Self {
            offset: offset
                .iter()
                .rfold(0, |it, &byte| it << 8 | usize::from(byte)),
            size: (width.into(), height.into()),
            advance: advance.into(),
            corner: (signed(x), signed(y)),
        })
    }

    fn length(&self) -> usize {
        (self.size.0 * self.size.1).div_ceil(8)
    }
}

pub fn parse(memory: &Memory, font: &[u8]) -> Option<Face> {
    let (bitmaps, table) = (memory.follow(font, BITMAPS)?, memory.follow(font, GLYPHS)?);
    // Older releases of both libraries keep the first and the last code in a byte each.
    let &[first, last] = font.get(RANGE..)?.first_chunk()?;
    let ranges = [
        (u16_at(font, RANGE)?, u16_at(font, RANGE + 2)?),
        (first.into(), last.into()),
    ];
    let mut shapes = ranges
        .into_iter()
        .flat_map(|range| LAYOUTS.map(|layout| (range, layout)));
    shapes.find_map(|((first, last), layout)| {
        let entries = entries(
            memory,
            table,
            usize::from(last.checked_sub(first)?) + 1,
            layout,
        )?;
        let drawing = |(code, entry): (u32, &Entry)| {
            let bytes = bitmaps.get(entry.offset..)?;
            let bitmap = memory.bitmap(entry.corner, entry.size, |x, y| {
                dot_at(bytes, y * entry.size.0 + x)
            })?;
            Some(Drawing {
                code,
                advance: entry.advance,
                bitmap,
            })
        };
        Face::new(
            (u32::from(first)..)
                .zip(&entries)
                .filter_map(drawing)
                .collect(),
            false,
        )
    })
}

/// A table is known by its bitmaps, each of which begins where the one before ends. Some
/// converters leave a byte between them, and fonts that are edited by hand have larger gaps.
fn entries(
    memory: &Memory,
    table: &[u8],
    count: usize,
    (offset_size, size): (usize, usize),
) -> Option<Vec<Entry>> {
    let (mut entries, mut following, mut others) = (Vec::<Entry>::new(), 0, 0);
    let mut end = 0;
    for bytes in table.chunks(size).take(count) {
        let entry = Entry::parse(bytes, offset_size)?;
        (entry.offset == 0 || !entries.is_empty()).then_some(())?;
        memory.spend(GLYPH_COST / 4)?;
        let follows = matches!(entry.offset.checked_sub(end), Some(0 | 1));
        if entry.length() > 0 {
            *if follows { &mut following } else { &mut others } += 1;
            end = entry.offset + entry.length();
        }
        (others <= following / 4 + 1).then_some(())?;
        // One converter counts a glyph more than it writes.
        if follows || entries.len() + 1 < count {
            entries.push(entry);
        }
    }
    (following >= MIN_GLYPHS).then_some(entries)
}
