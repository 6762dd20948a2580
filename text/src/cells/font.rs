//! Bitmap fonts, ready for matching.

use rustc_hash::FxHashMap;

use super::shape::{Bounds, Columns};
use crate::canvas::{Point, Row};
use crate::run::is_letter;

pub const MAX_CELL: usize = Row::BITS as usize;
/// No narrower glyph reaches the edge of its cell, and so its neighbour.
pub const MIN_JOINED_WIDTH: i32 = 4;

pub struct Glyph {
    /// All the characters that look like this, such as `O` and `0` in the smallest fonts.
    pub(super) chars: Vec<char>,
    pub(super) advance: i32,
    pub(super) rows: Box<[Row]>,
    pub(super) ink: u32,
    top: usize,
    bottom: usize,
    /// Nothing but dots and bars.
    pub(super) plain: bool,
    /// The key and the corner of its largest blob, unless it is plain.
    pub(super) anchor: Option<(u64, Point)>,
}

impl Glyph {
    fn new(c: char, advance: i32, rows: &[Row]) -> Self {
        let blob = largest_blob(rows);
        let bounds = Bounds::around(points(&blob));
        let shape = Columns::of(points(&blob), bounds).left_end(bounds.width());
        Self {
            chars: [c].into(),
            advance,
            ink: ink(rows),
            top: rows.iter().position(|&row| row != 0).unwrap_or(0),
            bottom: rows.iter().rposition(|&row| row != 0).unwrap_or(0),
            plain: shape.is_rectangle,
            rows: rows.into(),
            anchor: (!shape.is_rectangle).then_some((shape.key, shape.corner)),
        }
    }

    pub(super) fn is_telling(&self) -> bool {
        !self.plain && is_letter(self.chars[0])
    }
}

pub struct Font {
    pub(super) height: i32,
    /// The row on which letters stand.
    pub(super) baseline: i32,
    pub(super) space: i32,
    /// The widths that its cells have, widest first.
    pub(super) advances: Vec<i32>,
    pub(super) glyphs: Vec<Glyph>,
    by_rows: FxHashMap<Box<[Row]>, Vec<usize>>,
    /// The letters and digits, by their row on the baseline.
    by_feet: FxHashMap<Row, Vec<usize>>,
}

impl Font {
    pub(super) fn new(height: i32, baseline: i32, space: i32) -> Self {
        Self {
            height,
            baseline,
            space,
            advances: Vec::new(),
            glyphs: Vec::new(),
            by_rows: FxHashMap::default(),
            by_feet: FxHashMap::default(),
        }
    }

    /// Of characters that look alike, the one added first is the one shown.
    pub(super) fn add(&mut self, c: char, advance: i32, rows: &[Row]) {
        const SOFT_HYPHEN: char = '\u{ad}';
        if c.is_control() || c.is_whitespace() || c == SOFT_HYPHEN || ink(rows) == 0 {
            return;
        }
        if let Some(index) = self.position(rows, advance) {
            self.glyphs[index].chars.push(c);
            return;
        }
        if !self.advances.contains(&advance) {
            self.advances.push(advance);
            self.advances.sort_by(|a, b| b.cmp(a));
        }
        self.by_rows
            .entry(rows.into())
            .or_default()
            .push(self.glyphs.len());
        let glyph = Glyph::new(c, advance, rows);
        if let Some(&feet) = rows
            .get(self.baseline as usize)
            .filter(|_| glyph.is_telling())
        {
            self.by_feet
                .entry(feet)
                .or_default()
                .push(self.glyphs.len());
        }
        self.glyphs.push(glyph);
    }

    fn position(&self, rows: &[Row], advance: i32) -> Option<usize> {
        let mut alike = self.by_rows.get(rows)?.iter().copied();
        alike.find(|&index| self.glyphs[index].advance == advance)
    }

    pub(super) fn exactly(&self, cell: &[Row], advance: i32) -> Option<&Glyph> {
        self.position(cell, advance)
            .map(|index| &self.glyphs[index])
    }

    /// The letter in a cell that also holds other ink: an underline, or a line set close by.
    pub(super) fn loosely(&self, cell: &[Row], advance: i32) -> Option<&Glyph> {
        let alike = self.by_feet.get(cell.get(self.baseline as usize)?)?;
        alike
            .iter()
            .map(|&index| &self.glyphs[index])
            .filter(|glyph| glyph.advance == advance && self.stands_in(glyph, |y| cell[y]))
            .max_by_key(|glyph| glyph.ink)
    }

    /// Whether the glyph's own rows, and one more on either side, are as they should be.
    pub(super) fn stands_in(&self, glyph: &Glyph, row: impl Fn(usize) -> Row) -> bool {
        let full = full_row(glyph.advance);
        let mut rows = glyph.top.saturating_sub(1)..glyph.rows.len().min(glyph.bottom + 2);
        rows.all(|y| {
            let row = row(y);
            row == glyph.rows[y] || y as i32 > self.baseline && row == full
        })
    }
}

pub fn full_row(width: i32) -> Row {
    Row::MAX >> (MAX_CELL as i32 - width)
}

fn ink(rows: &[Row]) -> u32 {
    rows.iter().map(|row| row.count_ones()).sum()
}

pub fn points(rows: &[Row]) -> impl Iterator<Item = Point> + Clone {
    (0..).zip(rows).flat_map(|(y, &row)| {
        let without_lowest = |bits: &Row| Some(bits & bits.wrapping_sub(1));
        std::iter::successors(Some(row), without_lowest)
            .take_while(|&bits| bits != 0)
            .map(move |bits| (bits.trailing_zeros() as i32, y))
    })
}

fn largest_blob(rows: &[Row]) -> Box<[Row]> {
    let mut rest = rows.to_vec();
    let mut largest = Vec::new();
    while let Some(y) = rest.iter().position(|&row| row != 0) {
        let mut blob = vec![0; rows.len()];
        blob[y] = 1 << rest[y].trailing_zeros();
        while grow(&mut blob, &rest) {}
        rest.iter_mut()
            .zip(&blob)
            .for_each(|(row, taken)| *row &= !taken);
        if ink(&blob) > ink(&largest) {
            largest = blob;
        }
    }
    largest.into()
}

/// Adds the ink that touches `blob`, and says whether there was any.
fn grow(blob: &mut [Row], ink: &[Row]) -> bool {
    let mut grew = false;
    for y in 0..blob.len() {
        let near = blob[y.saturating_sub(1)] | blob[y] | blob[(y + 1).min(blob.len() - 1)];
        let row = (near | near << 1 | near >> 1) & ink[y];
        grew |= row != blob[y];
        blob[y] = row;
    }
    grew
}
