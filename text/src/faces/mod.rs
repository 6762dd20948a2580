//! Reads text in fonts whose glyphs may be anti-aliased, kerned and overlapping.
//!
//! A pixel that stands out from its neighbours proposes a glyph, a rotation and an ink ([`index`]).
//! The line through it is measured as coverage by that ink ([`band`]), explained glyph by glyph
//! ([`mod@line`]), and cut into words ([`spelling`]).

mod band;
mod index;
mod line;
mod spelling;

use std::ops::Range;

use band::Band;
use index::{Anchor, BEFORE, CLOSE_GROUPS, Index};
use line::{Fit, Line, Placed};

use crate::canvas::{
    Canvas, MAX_ZOOM, Point, Rgb, Rotation, View, Zoom, distance, packed, unpacked,
};
use crate::face::{Face, OPAQUE};
use crate::run::Run;

/// The least step from a peak to a neighbour. One of a gradient is less.
const MIN_STEP: i32 = 20;
/// With less, a display of 16 bits has too few shades between ink and paper to tell glyphs by.
const MIN_CONTRAST: i32 = 60;
/// Inks that are measured as this close are the same.
const SAME_INK: i32 = 40;

/// Fonts from a firmware and from files, ready for reading.
pub struct Faces {
    faces: Vec<Face>,
    crisp: Index,
    smooth: Index,
}

impl Faces {
    pub fn new(faces: Vec<Face>) -> Self {
        Self {
            crisp: Index::new(&faces, false),
            smooth: Index::new(&faces, true),
            faces,
        }
    }

    /// Marks the pixels in and around the glyphs that it is sure of as `explained`.
    pub(crate) fn runs<'a>(&'a self, canvas: &'a Canvas, explained: &mut [bool]) -> Vec<Run<'a>> {
        let mut search = Search {
            reader: self,
            canvas,
            explained,
            tried: Vec::new(),
            runs: Vec::new(),
        };
        if self.faces.is_empty() {
            return search.runs;
        }
        let mut above: &[Rgb] = &[];
        for (y, row) in (0..).zip(canvas.pixels.chunks(canvas.width as usize)) {
            if row != above {
                for (x, color) in row.iter().enumerate() {
                    if row.get(x.wrapping_sub(1)) != Some(color) && above.get(x) != Some(color) {
                        search.try_pixel((x as i32, y), *color);
                    }
                }
            }
            above = row;
        }
        let mut runs = search.runs;
        // The lines of one text must have one colour, though each has measured its own.
        for index in (0..runs.len()).filter(|_| !self.smooth.is_empty()) {
            let color = unpacked(runs[index].color);
            let is_alike = |it: &&Run| {
                it.font == runs[index].font && distance(unpacked(it.color), color) <= SAME_INK
            };
            runs[index].color = runs
                .iter()
                .find(is_alike)
                .map_or(packed(color), |it| it.color);
        }
        runs
    }
}

/// A stretch of a line that has been read, in upright pixels.
struct Tried {
    line: (usize, Rotation, i32, i32),
    ink: Rgb,
    columns: Range<i32>,
}

struct Search<'a, 'b> {
    reader: &'a Faces,
    canvas: &'a Canvas<'a>,
    explained: &'b mut [bool],
    tried: Vec<Tried>,
    runs: Vec<Run<'a>>,
}

impl<'a> Search<'a, '_> {
    fn try_pixel(&mut self, (x, y): Point, color: Rgb) {
        let canvas = self.canvas;
        if self.explained[canvas.index((x, y))] {
            return;
        }
        let before = BEFORE.map(|(dx, dy)| canvas.get((x + dx, y + dy)));
        let step = |it: &Option<Rgb>| it.map_or(i32::MAX, |it| distance(it, color));
        if before.contains(&Some(color)) || before.iter().all(|it| step(it) < MIN_STEP) {
            return;
        }
        let length =
            |(dx, dy): Point| (1..).find(|n| canvas.get((x + dx * n, y + dy * n)) != Some(color));
        let sides = [(1, 0), (0, 1)].map(|way| length(way).unwrap_or(1));
        let factors = (1..=MAX_ZOOM.min(sides[0]).min(sides[1])).rev();
        for factor in factors.filter(|factor| sides.iter().all(|side| side % factor == 0)) {
            self.try_dot(
                Zoom {
                    factor,
                    origin: (x, y),
                },
                color,
            );
        }
    }

    fn try_dot(&mut self, zoom: Zoom, color: Rgb) {
        let (reader, canvas) = (self.reader, self.canvas);
        let at = |dot: Point| canvas.get(zoom.pixel(dot));
        let after = BEFORE.map(|(x, y)| at((-x, -y)));
        if !reader.crisp.is_empty() && after.contains(&Some(color)) {
            let is_near = |dot| at(dot) == Some(color);
            for anchor in reader.crisp.matching(index::probes(is_near)) {
                if has_samples(anchor, is_near) {
                    self.try_anchor(anchor, zoom, color, 1);
                }
            }
        }
        if reader.smooth.is_empty() || !is_peak(color, BEFORE.map(at), after) {
            return;
        }
        let around = index::probes(at);
        let close = around[..CLOSE_GROUPS].as_flattened().iter().flatten();
        let paper = *close
            .max_by_key(|&&it| distance(it, color))
            .unwrap_or(&color);
        let contrast = distance(paper, color);
        if contrast < MIN_CONTRAST {
            return;
        }
        let is_close = |it: Option<Rgb>| it.is_some_and(|it| distance(it, color) * 2 < contrast);
        for anchor in reader
            .smooth
            .matching(around.map(|group| group.map(is_close)))
        {
            if has_samples(anchor, |dot| is_close(at(dot))) {
                let alpha = reader.faces[anchor.face].glyphs[anchor.glyph]
                    .bitmap
                    .at(anchor.peak);
                let ink = std::array::from_fn(|channel| {
                    let [peak, paper] = [color[channel], paper[channel]].map(i32::from);
                    (paper + (peak - paper) * i32::from(OPAQUE) / i32::from(alpha)).clamp(0, 255)
                        as u8
                });
                self.try_anchor(anchor, zoom, ink, distance(ink, paper));
            }
        }
    }

    fn try_anchor(&mut self, anchor: &Anchor, zoom: Zoom, ink: Rgb, contrast: i32) {
        let face = &self.reader.faces[anchor.face];
        let view = View::new(self.canvas, anchor.rotation, zoom, packed(ink));
        let (x, baseline) = view.place((0, -anchor.peak.1));
        let key = (anchor.face, anchor.rotation, zoom.factor, baseline);
        let slack = if face.is_smooth { contrast / 24 } else { 0 };
        let covers = |it: &Tried| {
            it.line == key && it.columns.contains(&x) && distance(it.ink, ink) <= slack
        };
        if self.tried.iter().rev().any(covers) {
            return;
        }
        let mut line = Line::new(Band::new(view, face, -anchor.peak.1, contrast));
        let (glyph, peak) = (&face.glyphs[anchor.glyph], -line.band.left);
        if !line.has(glyph, peak - anchor.peak.0) {
            return;
        }
        let columns = line.read_through(peak);
        let place = |x| view.place((line.band.left + x, 0)).0;
        let columns = place(columns.start)..place(columns.end);
        self.tried.push(Tried {
            line: key,
            ink,
            columns,
        });
        for glyphs in spelling::believed(face, &line.placed) {
            let run = spelling::run(&line.band, &glyphs);
            for placed in glyphs
                .iter()
                .filter(|it| run.is_sure && it.fit < Fit::Crowded)
            {
                self.explain(&line.band, placed);
            }
            self.runs.push(run);
        }
    }

    fn explain(&mut self, band: &Band, placed: &Placed) {
        let (bitmap, mut pixels) = (&placed.glyph.bitmap, Vec::new());
        for y in bitmap.top..bitmap.bottom() {
            for x in bitmap.left..bitmap.right() {
                (band.view)
                    .add_indices((band.left + placed.pen + x, band.baseline + y), &mut pixels);
            }
        }
        pixels
            .into_iter()
            .for_each(|index| self.explained[index] = true);
    }
}

fn has_samples(anchor: &Anchor, is_near: impl Fn(Point) -> bool) -> bool {
    let mut samples = anchor.samples.iter();
    samples.all(|&([x, y], expected)| {
        is_near(anchor.rotation.to_picture((x.into(), y.into()))) == expected
    })
}

/// Whether no neighbour lies beyond this colour, as seen from the one that is farthest from it.
fn is_peak(color: Rgb, before: [Option<Rgb>; 4], after: [Option<Rgb>; 4]) -> bool {
    let neighbours = || before.into_iter().chain(after).flatten();
    let Some(paper) = neighbours().max_by_key(|&it| distance(it, color)) else {
        return false;
    };
    let rise = |from: Rgb, channel: usize| i32::from(color[channel]) - i32::from(from[channel]);
    distance(paper, color) >= MIN_STEP
        && neighbours().all(|it| {
            (0..3)
                .map(|channel| rise(it, channel) * rise(paper, channel))
                .sum::<i32>()
                >= 0
        })
}
