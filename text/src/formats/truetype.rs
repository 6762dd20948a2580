//! TrueType and OpenType fonts, drawn as stb_truetype and so LVGL's Tiny TTF draw them:
//! anti-aliased, with no hinting, and with each curve as a few straight lines.

use std::ops::RangeInclusive;

use ab_glyph_rasterizer::{Point, Rasterizer, point};
use ttf_parser::OutlineBuilder;

use super::FontError;
use crate::face::{Bitmap, Drawing, Face, MAX_SIZE, OPAQUE};

/// In pixels to the em.
pub const TRUETYPE_SIZES: RangeInclusive<u32> = 6..=96;
/// Latin, Greek and Cyrillic, punctuation and currencies. Each further glyph slows the reading.
const USUAL: [RangeInclusive<char>; 5] = [' '..='ſ', 'Ά'..='ώ', 'Ѐ'..='џ', '–'..='…', '€'..='€'];
/// How far the lines may be from their curve, in pixels.
const FLATNESS: f32 = 0.35;
const MAX_HALVINGS: u32 = 6;
const MAX_LINES: usize = 4096;

/// The size is one of [`TRUETYPE_SIZES`]. `others` are characters besides the usual ones.
pub fn parse_truetype(bytes: &[u8], size: u32, others: &str) -> Result<Face, FontError> {
    let font = ttf_parser::Face::parse(bytes, 0);
    let font = font.map_err(|_| FontError::of_file("is not a TrueType or OpenType font"))?;
    if let Some(c) = others
        .chars()
        .find(|&c| !c.is_whitespace() && font.glyph_index(c).is_none())
    {
        return Err(FontError::of_file(format!("has no `{c}`")));
    }
    let mut chars: Vec<_> = USUAL.into_iter().flatten().chain(others.chars()).collect();
    chars.sort_unstable();
    chars.dedup();
    let drawings = chars.into_iter().filter_map(|c| draw(&font, size, c));
    let face = Face::new(drawings.collect(), true);
    face.ok_or_else(|| FontError::of_file("has no glyphs"))
}

pub fn draw(font: &ttf_parser::Face, size: u32, c: char) -> Option<Drawing> {
    let (id, scale) = (
        font.glyph_index(c)?,
        size as f32 / f32::from(font.units_per_em()),
    );
    let mut outline = Outline {
        scale,
        ..Outline::default()
    };
    font.outline_glyph(id, &mut outline);
    Some(Drawing {
        code: c.into(),
        advance: (f32::from(font.glyph_hor_advance(id)?) * scale).round() as i32,
        bitmap: outline.bitmap()?,
    })
}

/// In pixels from the pen, with y growing downwards.
#[derive(Default)]
struct Outline {
    scale: f32,
    start: Point,
    pen: Point,
    lines: Vec<[Point; 2]>,
}

impl Outline {
    fn place(&self, x: f32, y: f32) -> Point {
        point(x * self.scale, -y * self.scale)
    }

    fn line(&mut self, to: Point) {
        let from = std::mem::replace(&mut self.pen, to);
        if self.lines.len() < MAX_LINES {
            self.lines.push([from, to]);
        }
    }

    /// Halves a Bézier curve of any degree until it is flat enough.
    fn curve<const N: usize>(&mut self, points: [Point; N], halvings: u32) {
        let middle = |a: Point, b: Point| point(a.x.midpoint(b.x), a.y.midpoint(b.y));
        let (mut first, mut second) = (points, points);
        for (level, point) in first.iter_mut().enumerate().skip(1) {
            (0..N - level).for_each(|at| second[at] = middle(second[at], second[at + 1]));
            *point = second[0];
        }
        let bulge = second[0] - middle(points[0], points[N - 1]);
        if bulge.x.hypot(bulge.y) > FLATNESS && halvings < MAX_HALVINGS {
            self.curve(first, halvings + 1);
            self.curve(second, halvings + 1);
        } else {
            self.line(points[N - 1]);
        }
    }

    /// `None` if it is too large to be read.
    fn bitmap(&self) -> Option<Bitmap> {
        let span = |of: fn(&Point) -> f32| {
            let all = || self.lines.as_flattened().iter().map(of);
            let start = all().reduce(f32::min).unwrap_or(0.0).floor();
            let end = all().reduce(f32::max).unwrap_or(0.0).ceil();
            let is_near = start.abs().max(end.abs()) <= 2.0 * MAX_SIZE as f32;
            is_near.then_some((start, (end - start) as usize + 1))
        };
        let ((left, width), (top, height)) = (span(|it| it.x)?, span(|it| it.y)?);
        let (mut rasterizer, corner) = (Rasterizer::new(width, height), point(left, top));
        (self.lines.iter())
            .for_each(|&[from, to]| rasterizer.draw_line(from - corner, to - corner));
        let mut alpha = vec![0; width * height];
        rasterizer.for_each_pixel(|index, share| {
            alpha[index] = (share * f32::from(OPAQUE)).round() as u8
        });
        Some(Bitmap {
            left: left as i32,
            top: top as i32,
            width: width as i32,
            height: height as i32,
            alpha,
        })
    }
}

impl OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.pen = self.place(x, y);
        self.start = self.pen;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.line(self.place(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.curve([self.pen, self.place(x1, y1), self.place(x, y)], 0);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.curve(
            [
                self.pen,
                self.place(x1, y1),
                self.place(x2, y2),
                self.place(x, y),
            ],
            0,
        );
    }

    fn close(&mut self) {
        self.line(self.start);
    }
}
