//! Reads a line cell by cell, to both sides of one glyph.

use super::font::{self, Font, Glyph, MAX_CELL};
use crate::canvas::{Point, Row, View};
use crate::run::{self, MAX_SPACES, Mark, Run};

/// Fonts up to this height have so few pixels that drawings often resemble their letters.
const TINY: i32 = 8;

#[derive(Clone, Copy)]
pub struct Placed<'a> {
    pub glyph: &'a Glyph,
    pub x: i32,
    /// Whether its cell holds no other ink.
    pub clean: bool,
}

pub struct Line<'a> {
    pub view: View<'a>,
    pub font: &'a Font,
    pub top: i32,
    pub glyphs: Vec<Placed<'a>>,
}

#[derive(Clone, Copy)]
enum Side {
    Left,
    Right,
}

impl Side {
    /// The start of a cell that lies on this side of `edge`, and its far edge.
    fn cell(self, edge: i32, width: i32) -> (i32, i32) {
        match self {
            Self::Left => (edge - width, edge - width),
            Self::Right => (edge, edge + width),
        }
    }
}

impl<'a> Line<'a> {
    /// The whole run, if `glyph` really stands in the cell whose corner is `(x, top)`.
    pub fn through(
        view: View<'a>,
        font: &'a Font,
        glyph: &'a Glyph,
        (x, top): Point,
    ) -> Option<Self> {
        if !font.stands_in(glyph, |y| view.row((x, top + y as i32), glyph.advance)) {
            return None;
        }
        let mut run = Self {
            view,
            font,
            top,
            glyphs: Vec::new(),
        };
        let cell = &run.cell(x, glyph.advance)[..font.height as usize];
        let clean = *cell == *glyph.rows;
        let crowded = || glyph.is_telling() && font.exactly(cell, glyph.advance).is_none();
        if !clean && !crowded() {
            return None;
        }
        run.extend(Side::Left, x);
        run.glyphs.reverse();
        run.glyphs.push(Placed { glyph, x, clean });
        run.extend(Side::Right, x + glyph.advance);
        Some(run)
    }

    fn cell(&self, x: i32, width: i32) -> [Row; MAX_CELL] {
        let mut rows = [0; MAX_CELL];
        (self.view).rows((x, self.top), width, &mut rows[..self.font.height as usize]);
        rows
    }

    fn extend(&mut self, side: Side, mut edge: i32) {
        let mut spaces = 0;
        while spaces <= MAX_SPACES {
            match self.glyph_beside(side, edge) {
                Some(placed) if run::belongs(placed.glyph.chars[0], placed.glyph.plain, spaces) => {
                    edge = side.cell(edge, placed.glyph.advance).1;
                    self.glyphs.push(placed);
                    spaces = 0;
                }
                None if self.is_gap(side.cell(edge, self.font.space).0) => {
                    edge = side.cell(edge, self.font.space).1;
                    spaces += 1;
                }
                _ => break,
            }
        }
    }

    fn glyph_beside(&self, side: Side, edge: i32) -> Option<Placed<'a>> {
        let font = self.font;
        let mut crowded = None;
        for &advance in &font.advances {
            let x = side.cell(edge, advance).0;
            let cell = &self.cell(x, advance)[..font.height as usize];
            if cell.iter().all(|&row| row == 0) {
                break;
            }
            if let Some(glyph) = font.exactly(cell, advance) {
                return Some(Placed {
                    glyph,
                    x,
                    clean: true,
                });
            }
            let placed = |glyph| Placed {
                glyph,
                x,
                clean: false,
            };
            crowded = crowded.or_else(|| font.loosely(cell, advance).map(placed));
        }
        crowded
    }

    fn is_gap(&self, x: i32) -> bool {
        self.is_space(x) || self.is_inverse(x)
    }

    /// Whether a cell is a cursor: ink, around a glyph in another colour or around nothing.
    fn is_inverse(&self, x: i32) -> bool {
        let width = self.font.space;
        let paper = &mut self.cell(x, width)[..self.font.height as usize];
        (paper.iter_mut()).for_each(|row| *row ^= font::full_row(width));
        paper.iter().all(|&row| row == 0) || self.font.exactly(paper, width).is_some()
    }

    /// Looks only at the height of small letters, where no underline or next line reaches.
    fn is_space(&self, x: i32) -> bool {
        let mut rows = self.font.baseline / 2..=self.font.baseline;
        rows.all(|y| self.view.row((x, self.top + y), self.font.space) == 0)
    }

    pub fn into_run(self) -> Run<'a> {
        let (view, font, factor) = (self.view, self.font, self.view.zoom.factor);
        let dots: u32 = self.glyphs.iter().map(|it| it.glyph.ink).sum();
        let mut pixels = Vec::with_capacity(dots as usize * (factor * factor) as usize);
        for placed in &self.glyphs {
            for (x, y) in font::points(&placed.glyph.rows) {
                view.add_indices((placed.x + x, self.top + y), &mut pixels);
            }
        }
        let mark = |&Placed { glyph, x, clean }: &Placed<'a>| Mark {
            chars: glyph.chars.as_slice().into(),
            left: view.place((x, 0)).0,
            right: view.place((x + glyph.advance, 0)).0,
            ink: glyph.ink,
            is_telling: glyph.is_telling(),
            is_clean: clean,
        };
        let marks: Vec<_> = self.glyphs.iter().map(mark).collect();
        let letters = marks
            .iter()
            .filter(|it| it.is_telling)
            .map(|it| it.chars[0]);
        Run {
            rotation: view.rotation,
            color: view.ink,
            font: std::ptr::from_ref(font).cast(),
            top: view.place((0, self.top)).1,
            baseline: view.place((0, self.top + font.baseline)).1 + factor - 1,
            height: font.height * factor,
            space: font.space * factor,
            is_sure: run::are_enough(letters, font.height <= TINY),
            marks,
            icons: Vec::new(),
            pixels,
        }
    }
}
