//! Unpacks embedded-graphics' fonts into a bit mask for each row of each glyph.
//!
//! The library draws text a pixel at a time. From these tables the canvas draws the same pixels a
//! row at a time.

use std::path::Path;
use std::{env, fs, io};

use embedded_graphics::image::GetPixel;
use embedded_graphics::mono_font::{MonoFont, ascii};
use embedded_graphics::prelude::*;

fn main() -> io::Result<()> {
    let faces = [
        face("SMALL", &ascii::FONT_6X10),
        face("BODY", &ascii::FONT_7X13),
        face("BOLD", &ascii::FONT_7X13_BOLD),
        face("HEADING", &ascii::FONT_9X15_BOLD),
        face("LARGE", &ascii::FONT_10X20),
    ];
    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    println!("cargo::rerun-if-changed=build.rs");
    fs::write(Path::new(&folder).join("faces.rs"), faces.concat())
}

fn face(name: &str, font: &MonoFont) -> String {
    let Size { width, height } = font.character_size;
    let rows: Vec<u16> = (' '..='~')
        .flat_map(|c| (0..height).map(move |y| row(font, c, y)))
        .collect();
    format!("static {name}: Face = Face {{ width: {width}, height: {height}, rows: &{rows:?} }};\n")
}

/// The leftmost pixel is the lowest bit.
fn row(font: &MonoFont, c: char, y: u32) -> u16 {
    let Size { width, height } = font.character_size;
    let per_line = font.image.size().width / width;
    let index = font.glyph_mapping.index(c) as u32;
    let (left, top) = (index % per_line * width, index / per_line * height);
    let inked = |x: &u32| {
        let point = Point::new((left + x) as i32, (top + y) as i32);
        font.image.pixel(point).is_some_and(|pixel| pixel.is_on())
    };
    (0..width).filter(inked).map(|x| 1 << x).sum()
}
