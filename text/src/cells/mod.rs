//! Reads text in the built-in fonts, whose glyphs fill cells and are matched exactly.
//!
//! Trying every font at every pixel in four rotations would take seconds. Instead the picture is
//! cut into blobs of one colour ([`blob`]); a blob whose shape belongs to some glyph proposes a
//! font, a rotation and a pen position, and the line is read from there cell by cell ([`mod@line`]).
//! A blob that is made of squares is also tried as an enlarged glyph.

mod blob;
pub mod builtin;
mod font;
mod line;
mod shape;

use blob::Blob;
use font::Font;
use line::Line;
use rustc_hash::FxHashMap;
use shape::{Bounds, Columns, Shape};

use crate::canvas::{Canvas, Point, Rotation, View, Zoom};
use crate::run::Run;

/// Which letters of the built-in fonts to know. The full set takes ten times as long to prepare.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alphabet {
    Latin1,
    All,
}

impl Alphabet {
    pub fn covering(text: &str) -> Self {
        if text.chars().all(|c| c <= '\u{ff}') {
            Self::Latin1
        } else {
            Self::All
        }
    }
}

/// A glyph whose largest blob has some shape, and where in its cell that blob lies.
struct Anchor {
    font: usize,
    glyph: usize,
    corner: (i32, i32),
}

/// The mono fonts of embedded-graphics and the classic 5x7, ready for reading.
pub struct BuiltIn {
    fonts: Vec<Font>,
    anchors: FxHashMap<u64, Vec<Anchor>>,
    widest: i32,
    tallest: i32,
}

impl BuiltIn {
    /// `dots` are the characters of the 5x7 font, with a row in the low bits of each byte.
    pub fn new(alphabet: Alphabet, dots: &[(char, [u8; 8])]) -> Self {
        let fonts = builtin::fonts(alphabet, dots);
        let mut anchors = FxHashMap::<_, Vec<_>>::default();
        for (font, glyphs) in fonts.iter().map(|font| &font.glyphs).enumerate() {
            for (glyph, drawing) in glyphs.iter().enumerate() {
                // Dots and bars are everywhere; they are read only beside other glyphs.
                if let Some((key, corner)) = drawing.anchor {
                    let anchor = Anchor {
                        font,
                        glyph,
                        corner,
                    };
                    anchors.entry(key).or_default().push(anchor);
                }
            }
        }
        let widths = fonts.iter().flat_map(|font| &font.advances);
        Self {
            widest: widths.copied().max().unwrap_or(0),
            tallest: fonts.iter().map(|font| font.height).max().unwrap_or(0),
            fonts,
            anchors,
        }
    }

    /// Passes over what is `explained`, and adds to that.
    pub(crate) fn runs<'a>(&'a self, canvas: &'a Canvas, explained: &mut [bool]) -> Vec<Run<'a>> {
        let mut candidates = Vec::new();
        for blob in blob::find(canvas, self.tallest.max(self.widest), explained) {
            if explained[canvas.index(blob.points[0])] {
                continue;
            }
            let mut runs = self.runs_through(canvas, &blob, Zoom::NONE, &blob.points);
            for (zoom, dots) in blob.enlargements() {
                runs.extend(self.runs_through(canvas, &blob, zoom, &dots));
            }
            let sure = runs.iter().filter(|run| run.is_sure);
            if let Some(best) = sure.max_by_key(|run| run.pixels.len()) {
                best.pixels
                    .iter()
                    .for_each(|&index| explained[index] = true);
            }
            candidates.extend(runs);
        }
        candidates
    }

    fn runs_through<'a>(
        &'a self,
        canvas: &'a Canvas,
        blob: &Blob,
        zoom: Zoom,
        dots: &[Point],
    ) -> Vec<Run<'a>> {
        let (mut runs, bounds) = (Vec::new(), Bounds::around(dots.iter().copied()));
        for rotation in Rotation::ALL {
            let bounds = bounds.upright(rotation);
            let (width, height) = (bounds.width(), bounds.height());
            if height > self.tallest {
                continue;
            }
            let view = View::new(canvas, rotation, zoom, blob.color);
            let columns = Columns::of(dots.iter().map(|&dot| rotation.to_text(dot)), bounds);
            if width <= font::MAX_CELL as i32 {
                runs.extend(self.runs_from(view, &columns.left_end(width), false));
            }
            // In bold fonts a word can be one blob: try its left end as a glyph.
            let ends = font::MIN_JOINED_WIDTH..width.min(self.widest + 1);
            for end in ends.filter(|_| width > height) {
                runs.extend(self.runs_from(view, &columns.left_end(end), true));
            }
        }
        runs
    }

    fn runs_from<'a>(
        &'a self,
        view: View<'a>,
        shape: &Shape,
        joined: bool,
    ) -> impl Iterator<Item = Run<'a>> {
        let anchors = self.anchors.get(&shape.key).into_iter().flatten();
        anchors.filter_map(move |anchor| {
            let font = &self.fonts[anchor.font];
            let glyph = &font.glyphs[anchor.glyph];
            if joined && anchor.corner.0 + shape.width < glyph.advance {
                return None;
            }
            let pen = (
                shape.corner.0 - anchor.corner.0,
                shape.corner.1 - anchor.corner.1,
            );
            Line::through(view, font, glyph, pen).map(Line::into_run)
        })
    }
}
