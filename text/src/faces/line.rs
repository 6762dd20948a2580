//! Explains the ink of a band, glyph by glyph from the left.
//!
//! The next glyph is the one that best explains the first ink that is left. So kerning, letter
//! spacing and overlapping glyphs need no table. At the end each glyph is checked against what
//! all of them would draw together.

use std::ops::Range;

use super::band::Band;
use crate::face::{Column, FAINT, Face, Glyph, OPAQUE, STRONG};
use crate::run::MAX_SPACES;

/// How far a pixel's coverage may be off, before the display's few colours are allowed for.
const TOLERANCE: i32 = 56;
/// The same, on average over a glyph's ink.
const MEAN_TOLERANCE: i32 = 12;
/// About how far a display of 16 bits moves a colour.
const ROUNDING: i32 = 10;
/// Ink that a glyph lacks speaks against it more than ink that the next one may yet explain.
const LACK_WEIGHT: i64 = 8;
const MAX_RETRIES: usize = 6;

#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub glyph: &'a Glyph,
    /// A column of the band.
    pub pen: i32,
    pub fit: Fit,
}

impl Placed<'_> {
    pub fn end(&self) -> i32 {
        self.pen + self.glyph.advance
    }

    fn columns(&self) -> Range<i32> {
        self.pen + self.glyph.bitmap.left..self.pen + self.glyph.bitmap.right()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Clean,
    /// It touches a straight line: an underline, or the edge of a box.
    Ruled,
    /// It touches other ink.
    Crowded,
    Wrong,
}

pub struct Line<'a> {
    pub band: Band<'a>,
    pub placed: Vec<Placed<'a>>,
    /// What those glyphs draw, column by column.
    drawn: Vec<u8>,
    banned: Vec<Placed<'a>>,
    noise: i32,
}

impl<'a> Line<'a> {
    pub fn new(band: Band<'a>) -> Self {
        let noise = ROUNDING * i32::from(OPAQUE) / band.contrast;
        Self {
            noise: if band.face.is_smooth {
                noise.min(TOLERANCE / 2)
            } else {
                0
            },
            band,
            placed: Vec::new(),
            drawn: Vec::new(),
            banned: Vec::new(),
        }
    }

    /// Whether the glyph is there, with next to nothing else in its own columns.
    pub fn has(&mut self, glyph: &Glyph, pen: i32) -> bool {
        self.band
            .measure(pen + glyph.bitmap.left - 1, pen + glyph.bitmap.right() + 1);
        let rows = glyph.rows << 1 | glyph.rows | glyph.rows >> 1;
        if !self.could_have(glyph, pen, rows, glyph.ink / 8) {
            return false;
        }
        if glyph.is_icon() {
            let sides = [pen + glyph.bitmap.left - 1, pen + glyph.bitmap.right()];
            let is_inked =
                |x: i32| (self.band.masks(x).1 & rows).count_ones() * 2 > rows.count_ones();
            return !sides.into_iter().any(is_inked) && self.gain(glyph, pen).is_some();
        }
        let (mut sum, mut count) = (0, 0);
        for ((x, y), alpha) in glyph.bitmap.ink().filter(|it| glyph.cell.contains(&it.0.0)) {
            let row = (y - self.band.face.top) as usize;
            if self.band.hidden >> row & 1 == 0 {
                (sum, count) = (
                    sum + i32::from(self.band.column(pen + x)[row].abs_diff(alpha)),
                    count + 1,
                );
            }
        }
        !self.is_blurred(sum, count)
    }

    /// From the sum of the errors in so many pixels.
    fn is_blurred(&self, sum: i32, count: i32) -> bool {
        self.band.face.is_smooth && sum > count * (MEAN_TOLERANCE + self.noise / 2) + TOLERANCE
    }

    /// Whether a column has any ink, unless it is a frame's or a panel's and crosses the line.
    fn may_be_text(&self, x: i32) -> bool {
        let (ink, band) = (self.band.masks(x).0, &self.band);
        ink != 0 && (ink | band.hidden).count_ones() < band.face.height as u32
    }

    /// Reads all that hangs together with this column, and returns the columns that it has tried.
    pub fn read_through(&mut self, column: i32) -> Range<i32> {
        let face = self.band.face;
        let (mut start, mut x) = (column, column);
        while x > 0 && start - x <= widest_gap(face) {
            x -= 1;
            self.band.measure(x, x + 1);
            start = if self.may_be_text(x) { x } else { start };
        }
        let end = self.read_on(start, column);
        // The glyph that explains the most may be two others, as `n` for a small `rt`.
        let worth = |placed: &[Placed]| {
            placed
                .iter()
                .filter(|it| it.fit < Fit::Wrong)
                .map(|it| it.glyph.ink)
                .sum::<u32>()
        };
        let mut best = self.placed.clone();
        while self.banned.len() < MAX_RETRIES
            && let Some(index) = self.first_misread()
        {
            let misread = self.placed[index];
            self.banned.push(misread);
            self.placed.truncate(index);
            self.read_on(misread.columns().start - 1, column);
            if worth(&self.placed) > worth(&best) {
                best.clone_from(&self.placed);
            }
        }
        self.placed = best;
        start..end
    }

    /// From the glyphs that are placed, until the text ends after `column`.
    fn read_on(&mut self, mut x: i32, column: i32) -> i32 {
        let face = self.band.face;
        self.drawn = vec![0; (self.band.width * face.height) as usize];
        std::mem::take(&mut self.placed)
            .into_iter()
            .for_each(|placed| self.draw(placed));
        let mut reached = column.max(x);
        while x < self.band.width && x <= reached + widest_gap(face) {
            self.band.measure(x - face.size, x + face.widest + 2);
            if self.has_ink_left(x)
                && let Some(placed) = self.best_at(x)
            {
                reached = reached.max(placed.end());
                self.draw(placed);
            }
            x += 1;
        }
        self.placed.sort_by_key(|placed| placed.pen);
        for index in 0..self.placed.len() {
            self.placed[index].fit = self.fit(index);
        }
        x
    }

    /// A wrong letter that stands close to a right one.
    fn first_misread(&self) -> Option<usize> {
        let is_right = |it: &Placed| it.fit == Fit::Clean && it.glyph.is_telling();
        let is_right = |index: usize| self.placed.get(index).is_some_and(is_right);
        (0..self.placed.len()).find(|&index| {
            let placed = &self.placed[index];
            let is_near = (index.saturating_sub(2)..index + 3).any(is_right);
            placed.fit == Fit::Wrong && placed.glyph.is_telling() && is_near
        })
    }

    fn drawn(&self, x: i32) -> &[u8] {
        let height = self.band.face.height as usize;
        let start = usize::try_from(x).ok().map(|x| x * height);
        let column = start.and_then(|start| self.drawn.get(start..start + height));
        column.unwrap_or(&[0; Column::BITS as usize][..height])
    }

    fn has_ink_left(&self, x: i32) -> bool {
        let mut pixels = self.band.column(x).iter().zip(self.drawn(x));
        self.may_be_text(x) && pixels.any(|(seen, &drawn)| seen.saturating_sub(drawn) >= FAINT)
    }

    /// Whether all its strong ink is there, and at most `excess` pixels of other ink in these rows.
    fn could_have(&self, glyph: &Glyph, pen: i32, rows: Column, excess: u32) -> bool {
        let (left, hidden) = (pen + glyph.bitmap.left, self.band.hidden);
        let columns = || (left..).zip(&glyph.columns[..glyph.firm]);
        let others = |(x, own): (i32, &(Column, Column))| {
            (self.band.masks(x).1 & rows & !own.1).count_ones()
        };
        columns().all(|(x, own)| own.0 & !hidden & !self.band.masks(x).0 == 0)
            && (glyph.rows & hidden).count_ones() * 3 <= glyph.rows.count_ones()
            && columns()
                .filter(|&(x, _)| x >= pen)
                .map(others)
                .sum::<u32>()
                <= excess
    }

    fn best_at(&self, x: i32) -> Option<Placed<'a>> {
        let face = self.band.face;
        let mut best = None;
        // A glyph's first ink may be too faint to see, or lie under the glyph before.
        let is_overlaid = self.placed.last().is_some_and(|it| it.columns().end >= x);
        let hidden = if is_overlaid { face.overhang + 1 } else { 0 };
        let blur = i32::from(face.is_smooth);
        for first in x - hidden.max(blur)..=x + blur {
            for glyph in &face.glyphs {
                let (pen, (offset, key)) = (first - glyph.first, glyph.key);
                if key & !self.band.hidden & !self.band.masks(first + offset).0 == 0
                    && self.could_have(glyph, pen, glyph.rows, glyph.ink / 2 + 2)
                    && !self
                        .banned
                        .iter()
                        .any(|it| it.pen == pen && std::ptr::eq(it.glyph, glyph))
                    && self.has_room(glyph, pen)
                    && let Some(gain) = self.gain(glyph, pen)
                {
                    let rank = (gain, glyph.rows & self.band.hidden == 0);
                    if best.is_none_or(|(most, _)| rank > most) {
                        best = Some((
                            rank,
                            Placed {
                                glyph,
                                pen,
                                fit: Fit::Wrong,
                            },
                        ));
                    }
                }
            }
        }
        best.map(|(_, placed)| placed)
    }

    fn has_room(&self, glyph: &Glyph, pen: i32) -> bool {
        self.placed.iter().rev().take(3).all(|other| {
            let overlap = (other.pen + other.glyph.cell.end).min(pen + glyph.cell.end)
                - (other.pen + other.glyph.cell.start).max(pen + glyph.cell.start);
            overlap
                <= self
                    .band
                    .face
                    .kerning
                    .min(other.glyph.advance.min(glyph.advance) * 2 / 3)
        })
    }

    /// The rows of the band that a glyph has.
    fn rows(&self, glyph: &Glyph) -> Range<usize> {
        let top = (glyph.bitmap.top - self.band.face.top) as usize;
        top..top + glyph.bitmap.height as usize
    }

    /// How much the glyph would lessen the squares of the errors, if enough of it is there.
    fn gain(&self, glyph: &Glyph, pen: i32) -> Option<i64> {
        let (bitmap, firm) = (&glyph.bitmap, glyph.firm);
        let (mut gain, mut own, mut missing) = (0, 0, 0);
        for column in 0..bitmap.width as usize {
            let x = pen + bitmap.left + column as i32;
            let (seen, drawn) = (self.band.column(x), self.drawn(x));
            let alphas = bitmap.alpha[column..].iter().step_by(bitmap.width as usize);
            for (row, &alpha) in self.rows(glyph).zip(alphas) {
                if alpha > 0 && self.band.hidden >> row & 1 == 0 {
                    let [seen, before, after, alpha] =
                        [seen[row], drawn[row], over(alpha, drawn[row]), alpha].map(i32::from);
                    gain += i64::from((seen - before).pow(2) - (seen - after).pow(2));
                    let lack = if column < firm {
                        (alpha - seen - self.noise).max(0)
                    } else {
                        0
                    };
                    gain -= LACK_WEIGHT * i64::from(lack.pow(2));
                    own += i64::from(alpha.pow(2));
                    missing += u32::from(lack > TOLERANCE);
                }
            }
            if missing > self.allowance(glyph) {
                return None;
            }
        }
        (gain * 3 > own).then_some(gain)
    }

    /// How many of a glyph's pixels may be off, as where the background has an edge.
    fn allowance(&self, glyph: &Glyph) -> u32 {
        match self.band.face.is_smooth {
            // The paper beside a solid symbol is only guessed.
            true if glyph.is_icon() => glyph.ink / 2,
            true => glyph.ink / 12,
            false => 0,
        }
    }

    fn draw(&mut self, placed: Placed<'a>) {
        let face = self.band.face;
        for ((x, y), alpha) in placed.glyph.bitmap.ink() {
            let index = (placed.pen + x) * face.height + y - face.top;
            if let Some(drawn) = self.drawn.get_mut(index as usize) {
                *drawn = over(alpha, *drawn);
            }
        }
        self.placed.push(placed);
    }

    fn fit(&self, index: usize) -> Fit {
        let (placed, band) = (&self.placed[index], &self.band);
        let (glyph, columns, rows) = (placed.glyph, placed.columns(), self.rows(placed.glyph));
        let around = columns.start - 1..columns.end + 1;
        let is_rule = |x: i32| glyph.rows & !band.masks(x).1 & !band.hidden == 0;
        // Above the baseline, a line through a glyph makes another of it.
        let through = glyph.rows & ((2 << -band.face.top) - 1);
        let rules = around
            .clone()
            .fold(!through, |rules, x| rules & band.masks(x).1);
        let painted = self
            .placed
            .get(index + 1)
            .map_or(i32::MAX, |next| next.columns().start.min(next.pen));
        let (mut inside, mut beside, mut ruled, mut sum, mut count) = (0, 0, 0, 0, 0);
        for x in around {
            let (seen, drawn) = (band.column(x), self.drawn(x));
            for row in (rows.start - 1..=rows.end).filter(|row| band.hidden >> row & 1 == 0) {
                let error = i32::from(seen[row]) - i32::from(drawn[row]);
                let is_inside = columns.contains(&x) && rows.contains(&row);
                // Some libraries fill a glyph's box with the background, over the glyph before.
                let is_own = || {
                    glyph
                        .bitmap
                        .at((x - placed.pen, row as i32 + band.face.top))
                        > 0
                };
                if error < 0 && (x >= painted || !is_own()) {
                    continue;
                }
                if is_inside && drawn[row] > 0 {
                    (sum, count) = (sum + error.abs(), count + 1);
                }
                if error.abs() <= TOLERANCE + self.noise {
                    continue;
                }
                *match is_inside {
                    _ if error > 0 && rules >> row & 1 != 0 => &mut ruled,
                    true => &mut inside,
                    // A stroke that goes on makes another letter of it, as `h` of `n`.
                    false
                        if columns.contains(&x)
                            && drawn[row.clamp(rows.start, rows.end - 1)] >= STRONG =>
                    {
                        &mut inside
                    }
                    false if !columns.contains(&x) && is_rule(x) => &mut ruled,
                    false => &mut beside,
                } += 1;
            }
        }
        let is_blurred = !glyph.is_icon() && self.is_blurred(sum, count);
        match self.allowance(glyph) {
            allowed if inside > allowed || is_blurred => Fit::Wrong,
            allowed if inside + beside > allowed => Fit::Crowded,
            _ if ruled > 0 => Fit::Ruled,
            _ => Fit::Clean,
        }
    }
}

fn widest_gap(face: &Face) -> i32 {
    MAX_SPACES * face.space + face.size / 2
}

/// The coverage of one ink on top of another.
fn over(top: u8, below: u8) -> u8 {
    below + (u16::from(top) * u16::from(OPAQUE - below) / u16::from(OPAQUE)) as u8
}
