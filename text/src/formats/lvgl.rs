//! LVGL's `lv_font_fmt_txt_dsc_t`, as versions 8 and 9 lay it out.

use super::memory::{GLYPH_COST, Memory, bits_at, signed, u16_at, u32_at};
use crate::face::{Drawing, Face, OPAQUE};

const BITMAPS: usize = 0;
const GLYPHS: usize = 4;
const MAPS: usize = 8;
const KERNING: usize = 12;
const FLAGS: usize = 18;
/// Since 9.3. Before that, something else lies here.
const STRIDE: usize = 20;

const PLAIN: u16 = 0;
/// Compressed, with each row as its difference from the one above.
const FILTERED: u16 = 1;
const UNFILTERED: u16 = 2;

/// A map's type is a byte, or since 9.2 an `enum`.
const MAP_SIZES: [usize; 2] = [20, 24];
const GLYPH_SIZE: usize = 8;
/// With `LV_FONT_FMT_TXT_LARGE`.
const LARGE_GLYPH_SIZE: usize = 16;

struct Entry {
    offset: usize,
    /// In sixteenths of a pixel.
    advance: u32,
    size: (usize, usize),
    /// Of the bottom left corner, upwards.
    corner: (i32, i32),
}

pub fn parse(memory: &Memory, font: &[u8]) -> Option<Face> {
    let flags = u16_at(font, FLAGS)?;
    let (count, depth, format) = (
        usize::from(flags & 0x1ff),
        usize::from(flags >> 9 & 0xf),
        flags >> 14,
    );
    (count > 0 && matches!(depth, 1..=4 | 8) && format <= UNFILTERED).then_some(())?;
    let (bitmaps, table) = (memory.follow(font, BITMAPS)?, memory.follow(font, GLYPHS)?);
    let maps = memory.follow(font, MAPS)?;
    let is_kerned = optional(memory, font, KERNING)?.is_some();
    // The glyph 0 is reserved, and all zeros.
    table.starts_with(&[0; GLYPH_SIZE]).then_some(())?;
    let is_large = table.starts_with(&[0; LARGE_GLYPH_SIZE]);
    let ids = MAP_SIZES
        .iter()
        .find_map(|&size| glyph_ids(memory, maps.get(..count * size)?.chunks(size)))?;
    let entries = ids.iter().map(|&(_, id)| entry(table, id, is_large));
    let entries: Vec<_> = entries.collect::<Option<_>>()?;
    let row_bits =
        |entry: &Entry, stride: usize| (entry.size.0 * depth).next_multiple_of((stride * 8).max(1));
    let has_room = |stride: &usize| {
        let room = |[a, b]: &[Entry; 2]| {
            b.offset <= a.offset || (b.offset - a.offset) * 8 >= row_bits(a, *stride) * a.size.1
        };
        entries.array_windows().all(room)
    };
    let stride = font.get(STRIDE).map(|&it| usize::from(it));
    let stride = stride
        .filter(|it| it.is_power_of_two())
        .filter(has_room)
        .unwrap_or(0);
    let drawing = |(&(code, _), entry): (&(u32, usize), &Entry)| {
        let bytes = bitmaps.get(entry.offset..)?;
        let (mut runs, mut above) = (Runs::new(bytes, depth), vec![0; entry.size.0]);
        let corner = (entry.corner.0, -entry.corner.1 - entry.size.1 as i32);
        let bitmap = memory.bitmap(corner, entry.size, |x, y| {
            above[x] = match format {
                PLAIN => bits_at(bytes, y * row_bits(entry, stride) + x * depth, depth)?,
                FILTERED => runs.next()? ^ above[x],
                _ => runs.next()?,
            };
            Some((usize::from(above[x]) * usize::from(OPAQUE) / ((1 << depth) - 1)) as u8)
        })?;
        let advance = i32::from(u16::try_from(entry.advance).ok()?.saturating_add(8) / 16);
        Some(Drawing {
            code,
            advance,
            bitmap,
        })
    };
    Face::new(
        ids.iter()
            .zip(&entries)
            .map(drawing)
            .collect::<Option<_>>()?,
        is_kerned,
    )
}

/// A pointer that may be null.
fn optional<'a>(memory: &'a Memory, bytes: &[u8], offset: usize) -> Option<Option<&'a [u8]>> {
    match u32_at(bytes, offset)? {
        0 => Some(None),
        address => memory.at(address).map(Some),
    }
}

/// Each character's code and glyph. A map's type follows from which of its lists it has.
fn glyph_ids<'a>(
    memory: &Memory,
    maps: impl Iterator<Item = &'a [u8]>,
) -> Option<Vec<(u32, usize)>> {
    let mut ids = Vec::new();
    for map in maps {
        let (start, length, first) = (
            u32_at(map, 0)?,
            u16_at(map, 4)?,
            usize::from(u16_at(map, 6)?),
        );
        let (codes, offsets) = (optional(memory, map, 8)?, optional(memory, map, 12)?);
        let listed = u16_at(map, 16)?;
        (start <= char::MAX.into() && length > 0 && first > 0 && listed <= length).then_some(())?;
        (!ids.is_empty() || first == 1).then_some(())?;
        for index in 0..usize::from(if codes.is_some() { listed } else { length }) {
            memory.spend(GLYPH_COST)?;
            let code = codes.map_or(Some(index as u16), |codes| u16_at(codes, index * 2))?;
            let offset = match (codes, offsets) {
                (_, None) => index,
                (None, Some(offsets)) => usize::from(*offsets.get(index)?),
                (Some(_), Some(offsets)) => usize::from(u16_at(offsets, index * 2)?),
            };
            // A gap in a range has the offset 0.
            if offset > 0 || index == 0 {
                ids.push((start + u32::from(code), first + offset));
            }
        }
    }
    Some(ids)
}

fn entry(table: &[u8], id: usize, is_large: bool) -> Option<Entry> {
    if is_large {
        let bytes = table.get(id * LARGE_GLYPH_SIZE..)?;
        let offset_at = |at| Some(i32::from(u16_at(bytes, at)?.cast_signed()));
        return Some(Entry {
            offset: u32_at(bytes, 0)? as usize,
            advance: u32_at(bytes, 4)?,
            size: (u16_at(bytes, 8)?.into(), u16_at(bytes, 10)?.into()),
            corner: (offset_at(12)?, offset_at(14)?),
        });
    }
    let bytes = table.get(id * GLYPH_SIZE..)?;
    let (word, &[.., width, height, x, y]) =
        (u32_at(bytes, 0)?, bytes.first_chunk::<GLYPH_SIZE>()?);
    Some(Entry {
        offset: word as usize & 0xf_ffff,
        advance: word >> 20,
        size: (width.into(), height.into()),
        corner: (signed(x), signed(y)),
    })
}

/// The compression: after a value that comes twice, a bit says whether it comes again. After
/// eleven such bits comes a count.
struct Runs<'a> {
    bytes: &'a [u8],
    position: usize,
    depth: usize,
    value: Option<u8>,
    state: State,
}

enum State {
    Single,
    Repeated(u8),
    Counting(u8),
}

impl<'a> Runs<'a> {
    const MAX_REPEATS: u8 = 10;
    const COUNT_BITS: usize = 6;

    fn new(bytes: &'a [u8], depth: usize) -> Self {
        Self {
            bytes,
            position: 0,
            depth,
            value: None,
            state: State::Single,
        }
    }

    fn take(&mut self, count: usize) -> Option<u8> {
        self.position += count;
        bits_at(self.bytes, self.position - count, count)
    }

    fn next(&mut self) -> Option<u8> {
        self.state = match self.state {
            State::Single => {
                let value = self.take(self.depth)?;
                let is_repeated = self.value.replace(value) == Some(value);
                self.state = if is_repeated {
                    State::Repeated(0)
                } else {
                    State::Single
                };
                return self.value;
            }
            State::Repeated(times) => match (self.take(1)?, times) {
                (0, _) => State::Counting(0),
                (_, Self::MAX_REPEATS) => State::Counting(self.take(Self::COUNT_BITS)?),
                _ => State::Repeated(times + 1),
            },
            State::Counting(left) => State::Counting(left - 1),
        };
        if let State::Counting(0) = self.state {
            (self.value, self.state) = (Some(self.take(self.depth)?), State::Single);
        }
        self.value
    }
}
