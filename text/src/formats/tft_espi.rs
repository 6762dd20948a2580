//! TFT_eSPI's numbered fonts, from their rows in its table `fontdata`.

use super::memory::{Memory, dot_at};
use crate::face::{Bitmap, Drawing, Face, OPAQUE};

const BITMAPS: usize = 0;
const WIDTHS: usize = 4;
const HEIGHT: usize = 8;
const FIRST: u32 = ' ' as u32;
const COUNT: usize = 96;
/// Only the font 2 is this high, and only its pixels are not coded as runs.
const PLAIN_HEIGHT: usize = 16;
const INK: u8 = 0x80;

pub fn parse(memory: &Memory, font: &[u8]) -> Option<Face> {
    let &[height @ 8..=128, baseline @ 1..=128, 0, 0] = font.get(HEIGHT..)?.first_chunk()? else {
        return None;
    };
    let (bitmaps, widths) = (
        memory.follow(font, BITMAPS)?,
        memory.follow(font, WIDTHS)?.get(..COUNT)?,
    );
    (baseline <= height && widths[0] > 0).then_some(())?;
    let bitmaps: Vec<_> = (0..COUNT)
        .map(|index| memory.follow(bitmaps, index * 4))
        .collect::<Option<_>>()?;
    let (mut drawings, height) = (Vec::<Drawing>::new(), usize::from(height));
    for (code, (bytes, &width)) in (FIRST..).zip(bitmaps.iter().zip(widths)) {
        // A character that the font lacks points to the space.
        if code > FIRST && std::ptr::eq(*bytes, bitmaps[0]) {
            continue;
        }
        let (advance, width) = (width.into(), usize::from(width));
        let bitmap = if height == PLAIN_HEIGHT {
            // The width includes a blank column, which is not stored.
            let width = width.checked_sub(1)?.next_multiple_of(8);
            memory.bitmap((0, 0), (width, height), |x, y| dot_at(bytes, y * width + x))?
        } else {
            let run = |&byte: &u8| {
                std::iter::repeat_n(u8::from(byte & INK != 0) * OPAQUE, run_length(byte))
            };
            let mut pixels = bytes.iter().flat_map(run);
            memory.bitmap((0, 0), (width, height), |_, _| pixels.next())?
        };
        (code > FIRST || bitmap.ink().next().is_none()).then_some(())?;
        // A font may have a ring, for degrees, in the place of the grave accent.
        let is_degree = code == '`' as u32 && has_hole(&bitmap);
        let code = if is_degree { '°' as u32 } else { code };
        drawings.push(Drawing {
            code,
            advance,
            bitmap,
        });
    }
    Face::new(drawings, false)
}

fn has_hole(bitmap: &Bitmap) -> bool {
    let strokes = |row: &[u8]| row.split(|&it| it == 0).filter(|it| !it.is_empty()).count();
    (bitmap.alpha.chunks(bitmap.width.max(1) as usize)).any(|row| strokes(row) > 1)
}

/// From the bytes and the width of the space.
pub fn height(space: &[u8], width: u8) -> Option<u8> {
    let pixels: usize = space.iter().copied().map(run_length).sum();
    let height = if space == [0; PLAIN_HEIGHT] {
        PLAIN_HEIGHT
    } else {
        pixels.checked_div(width.into())?
    };
    height.try_into().ok()
}

fn run_length(byte: u8) -> usize {
    usize::from(byte & !INK) + 1
}
