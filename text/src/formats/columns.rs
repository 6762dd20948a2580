//! Fonts that are a bare array with a byte for each column. Only their first glyphs give them away.

use super::memory::Memory;
use crate::face::{Drawing, Face, OPAQUE};

const HEIGHT: usize = 8;

pub struct Layout {
    /// Some bytes, and how far into the array they are.
    pub signature: (usize, &'static [u8]),
    first: u8,
    width: usize,
    advance: i32,
    /// Places beyond ASCII, and their characters.
    others: &'static [(u8, &'static str)],
}

/// The 5x7 font of Adafruit GFX, which TFT_eSPI calls GLCD. It follows code page 437.
pub const CLASSIC: Layout = Layout {
    signature: (
        5,
        &[0x3e, 0x5b, 0x4f, 0x5b, 0x3e, 0x3e, 0x6b, 0x4f, 0x6b, 0x3e],
    ),
    first: 0,
    width: 5,
    advance: 6,
    others: &[(0x80, "ÇüéâäàåçêëèïîìÄÅÉæÆôöòûùÿÖÜ¢£¥₧ƒáíóúñÑ")],
};

/// The font of MicroPython's `framebuf`.
pub const FRAMEBUF: Layout = Layout {
    signature: (
        11,
        &[0x4f, 0x4f, 0, 0, 0, 0, 0x07, 0x07, 0, 0, 0x07, 0x07, 0],
    ),
    first: b' ',
    width: 8,
    advance: 8,
    others: &[],
};

impl Layout {
    pub fn parse(&self, memory: &Memory, font: &[u8]) -> Option<Face> {
        let drawing = |(place, c): (u8, char)| {
            let columns = font.get(usize::from(place - self.first) * self.width..)?;
            let pixel = |x: usize, y: usize| Some((columns.get(x)? >> y & 1) * OPAQUE);
            let bitmap = memory.bitmap((0, 0), (self.width, HEIGHT), pixel)?;
            Some(Drawing {
                code: c.into(),
                advance: self.advance,
                bitmap,
            })
        };
        let ascii = (b' '..=b'~').map(|place| (place, char::from(place)));
        let others = self
            .others
            .iter()
            .flat_map(|(first, chars)| (*first..=u8::MAX).zip(chars.chars()));
        Face::new(ascii.chain(others).filter_map(drawing).collect(), false)
    }
}
