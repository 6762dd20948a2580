//! The mono fonts of embedded-graphics, and the classic 5x7.

use std::collections::HashSet;
use std::convert::Infallible;

use embedded_graphics::image::ImageDrawable;
use embedded_graphics::mono_font::mapping::{self, StrGlyphMapping};
use embedded_graphics::mono_font::{self, MonoFont};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::{DrawTarget, OriginDimensions, Pixel, Size};

use super::Alphabet;
use super::font::Font;
use crate::canvas::Row;

const FACES: usize = 22;

macro_rules! faces {
    ($set:ident) => {{
        use mono_font::$set::*;
        [
            FONT_4X6,
            FONT_5X7,
            FONT_5X8,
            FONT_6X9,
            FONT_6X10,
            FONT_6X12,
            FONT_6X13,
            FONT_6X13_BOLD,
            FONT_6X13_ITALIC,
            FONT_7X13,
            FONT_7X13_BOLD,
            FONT_7X13_ITALIC,
            FONT_7X14,
            FONT_7X14_BOLD,
            FONT_8X13,
            FONT_8X13_BOLD,
            FONT_8X13_ITALIC,
            FONT_9X15,
            FONT_9X15_BOLD,
            FONT_9X18,
            FONT_9X18_BOLD,
            FONT_10X20,
        ]
    }};
}

pub static LATIN_1: [MonoFont; FACES] = faces!(iso_8859_1);

static OTHER_SETS: [(StrGlyphMapping, [MonoFont; FACES]); 11] = [
    (mapping::ISO_8859_2, faces!(iso_8859_2)),
    (mapping::ISO_8859_3, faces!(iso_8859_3)),
    (mapping::ISO_8859_4, faces!(iso_8859_4)),
    (mapping::ISO_8859_5, faces!(iso_8859_5)),
    (mapping::ISO_8859_7, faces!(iso_8859_7)),
    (mapping::ISO_8859_9, faces!(iso_8859_9)),
    (mapping::ISO_8859_10, faces!(iso_8859_10)),
    (mapping::ISO_8859_13, faces!(iso_8859_13)),
    (mapping::ISO_8859_14, faces!(iso_8859_14)),
    (mapping::ISO_8859_15, faces!(iso_8859_15)),
    (mapping::ISO_8859_16, faces!(iso_8859_16)),
];

static KATAKANA: [MonoFont; 6] = {
    use mono_font::jis_x0201::*;
    [
        FONT_6X13, FONT_7X14, FONT_8X13, FONT_9X15, FONT_9X18, FONT_10X20,
    ]
};

pub fn fonts(alphabet: Alphabet, dots: &[(char, [u8; 8])]) -> Vec<Font> {
    let face = |index: usize| {
        let mut sets = vec![(&mapping::ISO_8859_1, &LATIN_1[index])];
        if alphabet == Alphabet::All {
            sets.extend(
                OTHER_SETS
                    .iter()
                    .map(|(chars, faces)| (chars, &faces[index])),
            );
        }
        convert(&sets)
    };
    let mut fonts: Vec<_> = (0..FACES).map(face).chain([classic(dots)]).collect();
    if alphabet == Alphabet::All {
        fonts.extend(
            KATAKANA
                .iter()
                .map(|face| convert(&[(&mapping::JIS_X0201, face)])),
        );
    }
    fonts
}

/// In the shapes that Adafruit's GFX, TFT_eSPI and their many relatives give it.
fn classic(dots: &[(char, [u8; 8])]) -> Font {
    let (height, baseline, advance) = (8, 6, 6);
    let mut font = Font::new(height, baseline, advance);
    for &(c, rows) in dots.iter().filter(|(c, _)| c.is_ascii() || *c == '°') {
        font.add(
            c,
            advance,
            &rows.map(|row| Row::from(row.reverse_bits() >> 3)),
        );
    }
    font
}

/// One font from the character sets of one face.
fn convert(sets: &[(&StrGlyphMapping, &MonoFont)]) -> Font {
    let first = sets[0].1;
    let Size { width, height } = first.character_size;
    let mut font = Font::new(height as i32, first.baseline as i32, width as i32);
    let mut seen = HashSet::new();
    for (chars, face) in sets {
        let sheet = Sheet::of(face);
        for (c, rows) in chars.chars().zip(sheet.rows.chunks(height as usize)) {
            // A face has a question mark in the place of each character that it lacks.
            let lacking = c != '?'
                && font
                    .exactly(rows, width as i32)
                    .is_some_and(|twin| twin.chars[0] == '?');
            if !lacking && seen.insert(c) {
                font.add(c, width as i32, rows);
            }
        }
    }
    font
}

/// A face's image, cut into glyphs.
struct Sheet {
    size: Size,
    cell: Size,
    rows: Vec<Row>,
}

impl Sheet {
    fn of(face: &MonoFont) -> Self {
        let (size, cell) = (face.image.size(), face.character_size);
        let rows = vec![0; (size.width / cell.width * size.height) as usize];
        let mut sheet = Self { size, cell, rows };
        let Ok(()) = face.image.draw(&mut sheet);
        sheet
    }

    fn set(&mut self, x: u32, y: u32) {
        let Size { width, height } = self.cell;
        let glyph = y / height * (self.size.width / width) + x / width;
        self.rows[(glyph * height + y % height) as usize] |= 1 << (x % width);
    }
}

impl OriginDimensions for Sheet {
    fn size(&self) -> Size {
        self.size
    }
}

impl DrawTarget for Sheet {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(point, _) in pixels.into_iter().filter(|pixel| pixel.1.is_on()) {
            self.set(point.x as u32, point.y as u32);
        }
        Ok(())
    }
}
