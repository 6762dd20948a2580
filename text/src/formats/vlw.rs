//! Processing's VLW files, which TFT_eSPI calls smooth fonts.

use super::memory::Memory;
use crate::face::{Bitmap, Drawing, Face};

const HEADER_SIZE: usize = 24;
const GLYPH_SIZE: usize = 28;
/// The version, and the upper half of the size that follows it.
pub const SIGNATURE: (usize, &[u8]) = (4, &[0, 0, 0, 11, 0, 0]);
const MAX_METRIC: u32 = 1024;

pub fn parse(memory: &Memory, font: &[u8]) -> Option<Face> {
    // The zero tells it from a row of a font's table.
    let [count, _, _, 0, ascent, descent] = numbers(font)? else {
        return None;
    };
    let count = u16::try_from(count).ok()?;
    let (table, mut pixels) =
        font[HEADER_SIZE..].split_at_checked(usize::from(count) * GLYPH_SIZE)?;
    are_small(&[ascent, descent]).then_some(())?;
    // TFT_eSPI works out the width of a space, whatever the font says.
    let advance = (ascent + descent) * 2 / 7;
    let mut drawings = vec![Drawing {
        code: ' '.into(),
        advance,
        bitmap: Bitmap::default(),
    }];
    for entry in table.chunks(GLYPH_SIZE) {
        let [code, height, width, advance, rise, left] = numbers(entry)?;
        are_small(&[advance, rise, left]).then_some(())?;
        let size = (usize::try_from(width).ok()?, usize::try_from(height).ok()?);
        let bitmap = memory.bitmap((left, -rise), size, |_, _| {
            pixels.split_off_first().copied()
        })?;
        drawings.push(Drawing {
            code: char::from_u32(code as u32)?.into(),
            advance,
            bitmap,
        });
    }
    Face::new(drawings, false)
}

fn numbers(bytes: &[u8]) -> Option<[i32; 6]> {
    Some(bytes.as_chunks().0.first_chunk()?.map(i32::from_be_bytes))
}

fn are_small(metrics: &[i32]) -> bool {
    metrics.iter().all(|it| it.unsigned_abs() <= MAX_METRIC)
}
