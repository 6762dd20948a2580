//! Glyphs of one font and colour along one line: what either way of matching makes of some pixels.

use std::borrow::Cow;
use std::ops::Range;

use crate::canvas::{Area, Rotation};

/// A wider gap ends a run; what follows it must be found by its own shapes.
pub const MAX_SPACES: i32 = 3;

/// Its places are in pixels of the picture as turned to make the text upright.
pub struct Run<'a> {
    pub rotation: Rotation,
    pub color: u32,
    /// Tells one font from another.
    pub font: *const (),
    pub top: i32,
    pub baseline: i32,
    pub height: i32,
    pub space: i32,
    pub marks: Vec<Mark<'a>>,
    /// Where a font's symbols stand among them.
    pub icons: Vec<Range<i32>>,
    /// The index in the picture of each pixel of ink.
    pub pixels: Vec<usize>,
    /// Whether it has too many different letters to be a drawing.
    pub is_sure: bool,
}

impl Run<'_> {
    /// Where these columns of it are in the picture.
    pub fn area(&self, columns: Range<i32>) -> Area {
        let corners = [
            (columns.start, self.top),
            (columns.end - 1, self.top + self.height - 1),
        ];
        let [from, to] = corners.map(|corner| self.rotation.to_picture(corner));
        Area::between(from, to)
    }
}

pub struct Mark<'a> {
    /// All the characters that look like this.
    pub chars: Cow<'a, [char]>,
    /// Within a word, each ends where the next begins.
    pub left: i32,
    pub right: i32,
    /// In the font's own dots.
    pub ink: u32,
    /// A letter or a digit that is more than dots and bars.
    pub is_telling: bool,
    /// Whether no other ink is close to it.
    pub is_clean: bool,
}

/// A letter or a digit, which drawings resemble less often than they do punctuation.
pub fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || (c >= 'À' && c.is_alphabetic())
}

/// Whether there are enough different letters, for a font with more or with very few pixels.
pub fn are_enough(mut letters: impl Iterator<Item = char>, is_tiny: bool) -> bool {
    let needed = if is_tiny { 3 } else { 2 };
    let (mut seen, mut found) = ([' '; 3], 0);
    letters.any(|letter| {
        if !seen.contains(&letter) {
            seen[found] = letter;
            found += 1;
        }
        found == needed
    })
}

/// The further a mark is from a word, the more it must look like writing.
pub fn belongs(c: char, is_plain: bool, spaces: i32) -> bool {
    match spaces {
        0 => true,
        1 => c.is_ascii() || c == '·' || !is_plain,
        _ => !is_plain && (is_letter(c) || c.is_ascii()),
    }
}
