//! Text is drawn with the fonts of embedded-graphics and with DejaVu, whose licences allow it.

mod built_in;
mod encode;
mod faces;
mod files;
mod formats;
mod picture;
mod unread;

use embedded_graphics::mono_font::{MonoFont, ascii};

use crate::face::{Bitmap, Drawing, OPAQUE};
use crate::formats::truetype;
use picture::{Picture, WHITE};

/// Proportional, and so unlike any built-in font: each glyph is as wide as its ink, and `spacing`.
fn crisp(spacing: i32) -> Vec<Drawing> {
    const FONT: MonoFont = ascii::FONT_9X15_BOLD;
    let drawing = |c: char| {
        let cell = Picture::blank(9, 15).text(&c.to_string(), (0, 0), &FONT);
        let is_ink = |x: u32, y: u32| cell.at(x, y) == WHITE;
        // The first column comes twice.
        let used: Vec<_> = (0..9).filter(|&x| (0..15).any(|y| is_ink(x, y))).collect();
        let columns: Vec<_> = used.first().into_iter().chain(&used).collect();
        let pixels = (0..15).flat_map(|y| columns.iter().map(move |&&x| (x, y)));
        let alpha = pixels
            .map(|(x, y)| u8::from(is_ink(x, y)) * OPAQUE)
            .collect();
        let width = columns.len() as i32;
        let advance = if c == ' ' { 6 } else { width + spacing };
        let bitmap = Bitmap {
            left: 0,
            top: -11,
            width,
            height: 15,
            alpha,
        };
        Drawing {
            code: c.into(),
            advance,
            bitmap,
        }
    };
    (' '..='~').map(drawing).collect()
}

/// With `depth` bits to a pixel.
fn smooth(font: &[u8], size: u32, depth: u32) -> Vec<Drawing> {
    let (font, most) = (ttf_parser::Face::parse(font, 0).unwrap(), (1 << depth) - 1);
    let drawing = |c: char| {
        let mut drawing = truetype::draw(&font, size, c).unwrap();
        for alpha in &mut drawing.bitmap.alpha {
            *alpha = ((u32::from(*alpha) * most + 127) / 255 * 255 / most) as u8;
        }
        drawing
    };
    (' '..='~').chain("°äЖ".chars()).map(drawing).collect()
}
