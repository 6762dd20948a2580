//! A font whose glyphs may be anti-aliased and may overlap, ready for matching.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::canvas::Point;
use crate::numbers::median;
use crate::run::is_letter;

/// A bit for each row of a line of text, the lowest for the top one.
pub type Column = u128;
/// The most pixels that a glyph has across or down. A column also has a margin at each end.
pub const MAX_SIZE: i32 = Column::BITS as i32 - 2;
pub const OPAQUE: u8 = u8::MAX;
/// Ink that covers less of a pixel may be taken for paper.
pub const FAINT: u8 = 90;
/// Ink that covers this much of a pixel is never taken for paper.
pub const STRONG: u8 = 150;
/// A glyph that fills this much of its rows and columns is dots and bars.
const SOLID_PERCENT: u32 = 92;
/// So many pixels that are partly covered, or so many in all, make a glyph intricate.
const INTRICATE_SHADES: u32 = 16;
const INTRICATE_INK: u32 = 50;

/// A glyph as a font's file has it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bitmap {
    /// Of the top left corner, from the pen.
    pub left: i32,
    pub top: i32,
    pub width: i32,
    pub height: i32,
    /// How much of each pixel the ink covers, row by row.
    pub alpha: Vec<u8>,
}

impl Bitmap {
    pub fn at(&self, (x, y): Point) -> u8 {
        let (x, y) = (x - self.left, y - self.top);
        match (0..self.width).contains(&x) && (0..self.height).contains(&y) {
            true => self.alpha[(y * self.width + x) as usize],
            false => 0,
        }
    }

    pub fn right(&self) -> i32 {
        self.left + self.width
    }

    pub fn bottom(&self) -> i32 {
        self.top + self.height
    }

    /// Each pixel that has any ink.
    pub fn ink(&self) -> impl Iterator<Item = (Point, u8)> + Clone {
        let rows = (self.top..).zip(self.alpha.chunks(self.width.max(1) as usize));
        let pixels =
            rows.flat_map(|(y, row)| (self.left..).zip(row).map(move |(x, &a)| ((x, y), a)));
        pixels.filter(|&(_, alpha)| alpha > 0)
    }

    /// Without blank rows and columns around it. `None` if nothing of it can be seen.
    fn trimmed(&self) -> Option<Self> {
        self.alpha.iter().find(|&&alpha| alpha >= FAINT)?;
        let (xs, ys) = (self.ink().map(|it| it.0.0), self.ink().map(|it| it.0.1));
        let (left, right) = (xs.clone().min()?, xs.max()? + 1);
        let (top, bottom) = (ys.clone().min()?, ys.max()? + 1);
        let points = (top..bottom).flat_map(|y| (left..right).map(move |x| (x, y)));
        Some(Self {
            left,
            top,
            width: right - left,
            height: bottom - top,
            alpha: points.map(|point| self.at(point)).collect(),
        })
    }

    /// The side of the largest square that is all ink.
    pub fn thickness(&self) -> i32 {
        let (mut sides, mut largest) = (vec![0; self.width as usize + 1], 0);
        for row in self.alpha.chunks(self.width as usize) {
            let mut diagonal = 0;
            for (x, &alpha) in row.iter().enumerate() {
                let side = (1 + sides[x].min(sides[x + 1]).min(diagonal)) * i32::from(alpha > 0);
                diagonal = std::mem::replace(&mut sides[x + 1], side);
                largest = largest.max(side);
            }
        }
        largest
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    pub code: u32,
    pub advance: i32,
    pub bitmap: Bitmap,
}

/// Its rows count from the one on which letters stand.
#[derive(Clone, Debug, PartialEq)]
pub struct Glyph {
    /// All the characters that are drawn and spaced like this.
    pub chars: Vec<char>,
    /// The glyphs that are drawn like this, itself too, however they are spaced.
    pub twins: Vec<usize>,
    pub advance: i32,
    /// The columns from the pen that are its own, whichever of the twins it is.
    pub cell: Range<i32>,
    pub bitmap: Bitmap,
    /// For each column of the bitmap, the pixels that are strong and those that have any ink.
    pub columns: Vec<(Column, Column)>,
    /// The rows of the bitmap.
    pub rows: Column,
    /// The first column that is more than faint, from the pen.
    pub first: i32,
    /// How many columns the next glyph cannot have painted over with its background.
    pub firm: usize,
    /// The fullest of those, which rules it out of most places, and how far that is from the first.
    pub key: (i32, Column),
    /// In whole pixels.
    pub ink: u32,
    /// Nothing but dots and bars.
    pub is_plain: bool,
    /// So intricate that no drawing has its pixels by chance.
    pub is_intricate: bool,
}

impl Glyph {
    fn new(c: char, advance: i32, bitmap: Bitmap, (line_top, overhang): (i32, i32)) -> Self {
        let mut columns = vec![(0, 0); bitmap.width as usize];
        let (mut first, mut sum, mut shades) = (i32::MAX, 0, 0);
        for ((x, y), alpha) in bitmap.ink() {
            let (column, bit) = (&mut columns[(x - bitmap.left) as usize], y - line_top);
            column.0 |= Column::from(alpha >= STRONG) << bit;
            column.1 |= 1 << bit;
            first = if alpha >= FAINT { first.min(x) } else { first };
            sum += u32::from(alpha);
            shades += u32::from(alpha < OPAQUE);
        }
        let mut shapes: Vec<_> = columns
            .iter()
            .map(|it| it.0)
            .filter(|&it| it != 0)
            .collect();
        let rows = shapes
            .iter()
            .fold(0, |rows, column| rows | column)
            .count_ones();
        let strong: u32 = shapes.iter().map(|it| it.count_ones()).sum();
        let is_plain = strong * 100 >= rows * shapes.len() as u32 * SOLID_PERCENT;
        shapes.sort_unstable();
        shapes.dedup();
        let firm = (advance - overhang - bitmap.left)
            .max(bitmap.width * 2 / 3)
            .clamp(1, bitmap.width) as usize;
        let keys = (bitmap.left - first..).zip(columns[..firm].iter().map(|it| it.0));
        let key = keys
            .max_by_key(|(_, column)| column.count_ones())
            .unwrap_or_default();
        let ink = sum.div_ceil(OPAQUE.into());
        Self {
            chars: vec![c],
            twins: Vec::new(),
            advance,
            cell: 0..advance,
            rows: (Column::MAX >> (Column::BITS as i32 - bitmap.height)) << (bitmap.top - line_top),
            bitmap,
            columns,
            first,
            firm,
            key,
            ink,
            is_plain,
            is_intricate: !is_plain
                && (shades >= INTRICATE_SHADES || shapes.len() > 3 && ink >= INTRICATE_INK),
        }
    }

    pub fn is_telling(&self) -> bool {
        !self.is_plain && is_letter(self.chars[0])
    }

    /// Fonts keep their symbols in Unicode's areas for private use.
    pub fn is_icon(&self) -> bool {
        matches!(self.chars[0], '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..)
    }
}

/// One size of one typeface, from a firmware or from a file.
#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    pub(crate) glyphs: Vec<Glyph>,
    /// The rows of a line, with a margin above and below.
    pub(crate) top: i32,
    pub(crate) height: i32,
    pub(crate) space: i32,
    /// How high its capitals and digits are.
    pub(crate) size: i32,
    pub(crate) widest: i32,
    pub(crate) is_smooth: bool,
    /// How far kerning may push two glyphs together.
    pub(crate) kerning: i32,
    /// How far letters reach to the left of their pen.
    pub(crate) overhang: i32,
    /// The thickest stroke of its letters.
    pub(crate) thickness: i32,
}

impl Face {
    /// `None` if it has no glyph that can be read.
    pub(crate) fn new(drawings: Vec<Drawing>, is_kerned: bool) -> Option<Self> {
        const SOFT_HYPHEN: char = '\u{ad}';
        let space = drawings
            .iter()
            .find(|it| it.code == ' ' as u32 && it.advance > 0);
        let visible = |drawing: &Drawing| {
            let c = char::from_u32(drawing.code)?;
            let is_mark = !c.is_control() && !c.is_whitespace() && c != SOFT_HYPHEN;
            let bitmap = drawing
                .bitmap
                .trimmed()
                .filter(|_| is_mark && drawing.advance > 0)?;
            Some((c, drawing.advance, bitmap))
        };
        let mut all: Vec<_> = drawings.iter().filter_map(visible).collect();
        all.sort_by_key(|it| it.0);
        let is_capital = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit();
        let has_capitals = all.iter().any(|it| is_capital(it.0));
        let usual = |measure: fn(&(char, i32, Bitmap)) -> i32| {
            let typical = all.iter().filter(|it| is_capital(it.0) || !has_capitals);
            median(typical.map(measure).collect())
        };
        let (baseline, size) = (usual(|it| it.2.bottom() - 1)?, usual(|it| it.2.height)?);
        let space = space.map_or((usual(|it| it.1)? + 1) / 2, |it| it.advance);
        // Where the glyphs are too tall for a column, the rows above the baseline count the most.
        let (mut top, mut bottom) = (0, 1);
        all.iter_mut().for_each(|it| it.2.top -= baseline);
        all.sort_by_key(|it| !is_capital(it.0));
        all.retain(|(.., bitmap)| {
            let (above, below) = (top.min(bitmap.top), bottom.max(bitmap.bottom()));
            let fits = below - above <= MAX_SIZE;
            (top, bottom) = if fits { (above, below) } else { (top, bottom) };
            fits
        });
        all.sort_by_key(|it| it.0);
        let letters = || all.iter().filter(|it| it.0.is_ascii_alphanumeric());
        let thickness = letters().map(|it| it.2.thickness()).max();
        let overhang = letters()
            .map(|it| -it.2.left)
            .max()
            .unwrap_or(0)
            .clamp(0, size / 2);
        let glyphs = glyphs(all, (top - 1, overhang));
        let has_shades = |it: &Glyph| it.bitmap.ink().any(|(_, alpha)| alpha < OPAQUE);
        (!glyphs.is_empty()).then(|| Self {
            top: top - 1,
            height: bottom - top + 2,
            space,
            size,
            widest: glyphs.iter().map(|it| it.bitmap.width).max().unwrap_or(0),
            is_smooth: glyphs.iter().any(has_shades),
            kerning: if is_kerned { 1 + size / 4 } else { 0 },
            overhang,
            thickness: thickness.unwrap_or(size / 3),
            glyphs,
        })
    }
}

fn glyphs(all: Vec<(char, i32, Bitmap)>, line: (i32, i32)) -> Vec<Glyph> {
    /// Any more that look alike are placeholders.
    const MAX_TWINS: usize = 8;
    let mut glyphs = Vec::<Glyph>::new();
    let mut by_look = FxHashMap::<Bitmap, Vec<usize>>::default();
    for (c, advance, bitmap) in all {
        let twins = by_look
            .entry(Bitmap {
                left: 0,
                ..bitmap.clone()
            })
            .or_default();
        let is_same = |it: &Glyph| (it.advance, it.bitmap.left) == (advance, bitmap.left);
        match twins.iter().find(|&&twin| is_same(&glyphs[twin])) {
            Some(&twin) if glyphs[twin].chars.len() < MAX_TWINS => glyphs[twin].chars.push(c),
            None if twins.len() < MAX_TWINS => {
                twins.push(glyphs.len());
                glyphs.push(Glyph::new(c, advance, bitmap, line));
            }
            _ => {}
        }
    }
    for twins in by_look.values() {
        let cells = twins
            .iter()
            .map(|&twin| (glyphs[twin].bitmap.left, glyphs[twin].advance));
        let inside = |(start, end): (i32, i32), (left, advance): (i32, i32)| {
            (start.max(-left), end.min(advance - left))
        };
        let (start, end) = cells.fold((i32::MIN, i32::MAX), inside);
        for &twin in twins {
            let (left, glyph) = (glyphs[twin].bitmap.left, &mut glyphs[twin]);
            (glyph.twins, glyph.cell) = (twins.clone(), start + left..end + left);
        }
    }
    glyphs
}
