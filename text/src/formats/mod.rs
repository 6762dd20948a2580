//! The forms in which graphics libraries keep fonts, in a firmware and in files.
//!
//! A font in a firmware is known by its own structure, so no symbol is needed.

mod bdf;
mod c_source;
mod c_tokens;
pub mod columns;
mod gfx;
mod lvgl;
mod memory;
mod tft_espi;
pub mod truetype;
mod u8g2;
mod vlw;

use std::ops::Range;

pub use bdf::parse_bdf;
pub use c_source::parse_source;
use memchr::memmem;
use memory::Memory;
pub use truetype::{TRUETYPE_SIZES, parse_truetype};

use crate::face::Face;

/// Why a file is no font.
#[derive(Debug, PartialEq)]
pub struct FontError {
    /// What is wrong at the place, or else the rest of a sentence that begins with the file's name.
    pub message: String,
    /// In bytes.
    pub place: Option<Range<usize>>,
}

impl FontError {
    fn of_file(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            place: None,
        }
    }

    fn at(place: Range<usize>, message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            place: Some(place),
        }
    }
}

/// The fonts in a program for a 32-bit processor, given as its segments with their addresses.
pub fn find_faces(segments: Vec<(u32, Vec<u8>)>) -> Vec<Face> {
    let memory = &Memory::new(segments);
    let mut faces = Vec::new();
    let mut add = |face: Option<Face>| faces.extend(face.filter(|face| !faces.contains(face)));
    for (address, bytes) in &memory.segments {
        // These begin with two pointers.
        let aligned = (address.wrapping_neg() as usize % 4..bytes.len()).step_by(4);
        for font in aligned.map(|offset| &bytes[offset..]) {
            if memory.follow(font, 0).is_some() && memory.follow(font, 4).is_some() {
                let parsers = [lvgl::parse, gfx::parse, tft_espi::parse];
                add(parsers.iter().find_map(|parse| parse(memory, font)));
            }
        }
        let all = (0..bytes.len()).map(|offset| &bytes[offset..]);
        all.filter(|font| u8g2::could_begin(font))
            .for_each(|font| add(u8g2::parse(memory, font)));
        signed(bytes, vlw::SIGNATURE).for_each(|font| add(vlw::parse(memory, font)));
        for layout in [columns::CLASSIC, columns::FRAMEBUF] {
            signed(bytes, layout.signature).for_each(|font| add(layout.parse(memory, font)));
        }
    }
    faces
}

pub fn parse_vlw(bytes: &[u8]) -> Result<Face, FontError> {
    let face = vlw::parse(&Memory::new(vec![(0, bytes.to_vec())]), bytes);
    face.ok_or_else(|| FontError::of_file("is not a whole VLW font"))
}

/// The bytes from each place that has the signature at this offset.
fn signed<'a>(
    bytes: &'a [u8],
    (offset, signature): (usize, &'a [u8]),
) -> impl Iterator<Item = &'a [u8]> {
    // One match may begin inside another.
    let finder = memmem::Finder::new(signature);
    let first = finder.find(bytes);
    let next = move |&last: &usize| Some(last + 1 + finder.find(&bytes[last + 1..])?);
    std::iter::successors(first, next).filter_map(move |at| bytes.get(at.checked_sub(offset)?..))
}
