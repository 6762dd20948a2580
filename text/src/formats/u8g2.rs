//! U8g2's fonts: a header, and a chain of glyphs whose pixels are coded as runs.

use super::memory::Memory;
use crate::face::{Drawing, Face, OPAQUE};

const HEADER_SIZE: usize = 23;
const GLYPH_COUNT: usize = 0;
/// How many bits a run of paper has, a run of ink, a glyph's width, height, x, y and advance.
const FIELD_SIZES: usize = 2;
/// Where the glyphs beyond Latin-1 begin.
const UNICODE_START: usize = 21;
const PRIVATE_USE: u32 = 0xf_0000;

/// Quick enough to ask of every byte of a firmware.
pub fn could_begin(bytes: &[u8]) -> bool {
    matches!(
        bytes,
        [
            _,
            0..=4,
            2..=9,
            1..=8,
            1..=8,
            1..=8,
            0..=8,
            0..=8,
            1..=9,
            1..=255,
            1..=255,
            ..
        ]
    )
}

pub fn parse(memory: &Memory, font: &[u8]) -> Option<Face> {
    let (header, glyphs) = font.split_at_checked(HEADER_SIZE)?;
    let sizes = *header[FIELD_SIZES..].first_chunk()?;
    let mut drawings = Vec::new();
    let mut chain = |mut rest: &[u8], code_size: usize| {
        let length = rest.len();
        loop {
            if code_size == 1 && *rest.get(1)? == 0 || rest.starts_with(&[0, 0]) {
                return Some(length - rest.len() + 2);
            }
            let code = big_endian(rest.get(..code_size)?) as u32;
            let (glyph, next) = rest.split_at_checked(usize::from(*rest.get(code_size)?))?;
            drawings.push(drawing(memory, code, glyph.get(code_size + 1..)?, sizes)?);
            rest = next;
        }
    };
    let (latin, unicode) = glyphs.split_at_checked(big_endian(&header[UNICODE_START..]))?;
    (latin.ends_with(&[0, 0]) && chain(latin, 1)? == latin.len()).then_some(())?;
    // A table for finding glyphs comes first, and begins with its own size.
    chain(unicode.get(big_endian(unicode.get(..2)?)..)?, 2)?;
    (drawings.len() as u8 == header[GLYPH_COUNT]).then_some(())?;
    if are_icons(&drawings) {
        drawings.iter_mut().for_each(|it| it.code += PRIVATE_USE);
    }
    Face::new(drawings, false)
}

/// U8g2's icons have the codes of letters. They fill squares of one size, as letters do only in
/// small fonts that have a space, and in Chinese.
fn are_icons(drawings: &[Drawing]) -> bool {
    const MAX_SQUARE_LETTER: i32 = 16;
    let drawn = || {
        drawings
            .iter()
            .filter(|it| it.bitmap.width > 0 && it.code != ' '.into())
    };
    let side = drawn().map(|it| it.advance).max().unwrap_or(0);
    let has = |c: char| drawings.iter().any(|it| it.code == c.into());
    let is_wide = |it: &&Drawing| it.bitmap.width * 4 >= side * 3;
    drawn().all(|it| it.advance >= side - 1 && it.bitmap.height <= side && it.code < 0x300)
        && drawn().filter(is_wide).count() * 2 > drawn().count()
        && (!has(' ') && !has('0') || side > MAX_SQUARE_LETTER && !has('.'))
}

fn big_endian(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .fold(0, |it, &byte| it << 8 | usize::from(byte))
}

fn drawing(memory: &Memory, code: u32, bytes: &[u8], sizes: [u8; 7]) -> Option<Drawing> {
    let [paper_bits, ink_bits, width, height, x, y, advance] = sizes;
    let mut bits = Bits { bytes, position: 0 };
    let size = (bits.take(width)?, bits.take(height)?);
    let (left, bottom, advance) = (bits.signed(x)?, bits.signed(y)?, bits.signed(advance)?);
    // A run of paper and one of ink, and then a bit that says whether that pair comes again.
    let (mut pair, mut left_over) = (None, (0, 0));
    let bitmap = memory.bitmap((left, -bottom - size.1 as i32), size, |_, _| {
        while left_over == (0, 0) {
            if pair.is_none() || bits.take(1)? == 0 {
                pair = Some((bits.take(paper_bits)?, bits.take(ink_bits)?));
            }
            left_over = pair?;
        }
        let is_ink = left_over.0 == 0;
        *if is_ink {
            &mut left_over.1
        } else {
            &mut left_over.0
        } -= 1;
        Some(u8::from(is_ink) * OPAQUE)
    })?;
    Some(Drawing {
        code,
        advance,
        bitmap,
    })
}

/// Each byte begins with its lowest bit.
struct Bits<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl Bits<'_> {
    fn take(&mut self, count: u8) -> Option<usize> {
        (0..count).try_fold(0, |value, bit| {
            let byte = self.bytes.get(self.position / 8)? >> (self.position % 8);
            self.position += 1;
            Some(value | usize::from(byte & 1) << bit)
        })
    }

    fn signed(&mut self, count: u8) -> Option<i32> {
        Some(self.take(count)? as i32 - (1 << count >> 1))
    }
}
