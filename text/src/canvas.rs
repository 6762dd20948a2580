//! A picture as text of one colour and rotation sees it.

use std::ops::Range;

pub type Point = (i32, i32);
pub type Rgb = [u8; 3];
/// One row of a cell; the lowest bit is the leftmost pixel.
pub type Row = u64;

/// Text is read when enlarged up to this many times.
pub const MAX_ZOOM: i32 = 10;

/// A display's pixels.
pub struct Canvas<'a> {
    pub(crate) width: i32,
    pub(crate) height: i32,
    pub(crate) pixels: &'a [Rgb],
}

/// A rectangle of pixels, counted from the top left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Area {
    pub y: u32,
    pub x: u32,
    pub width: u32,
    pub height: u32,
}

impl Area {
    /// From one pixel to the opposite one, without what lies above or left of the picture.
    pub(crate) fn between(a: Point, b: Point) -> Self {
        let span = |a: i32, b: i32| (a.min(b).max(0) as u32, a.max(0).abs_diff(b.max(0)) + 1);
        let ((x, width), (y, height)) = (span(a.0, b.0), span(a.1, b.1));
        Self {
            x,
            y,
            width,
            height,
        }
    }

    pub(crate) fn overlaps(self, other: Self) -> bool {
        let all = self.union(other);
        all.width < self.width + other.width && all.height < self.height + other.height
    }

    pub(crate) fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        Self {
            x,
            y,
            width: (self.x + self.width).max(other.x + other.width) - x,
            height: (self.y + self.height).max(other.y + other.height) - y,
        }
    }
}

/// The sum of the differences in red, green and blue.
pub fn distance(a: Rgb, b: Rgb) -> i32 {
    (0..3)
        .map(|channel| i32::from(a[channel].abs_diff(b[channel])))
        .sum()
}

pub fn unpacked(color: u32) -> Rgb {
    let [red, green, blue, _] = color.to_le_bytes();
    [red, green, blue]
}

pub fn packed([red, green, blue]: Rgb) -> u32 {
    u32::from_le_bytes([red, green, blue, 0])
}

impl<'a> Canvas<'a> {
    /// The pixels are red, green and blue, row by row.
    pub fn new(width: u32, pixels: &'a [Rgb]) -> Self {
        let width = width.max(1) as usize;
        let height = pixels.len() / width;
        Self {
            width: width as i32,
            height: height as i32,
            pixels: &pixels[..width * height],
        }
    }

    pub(crate) fn get(&self, point: Point) -> Option<Rgb> {
        self.contains(point).then(|| self.pixels[self.index(point)])
    }

    pub(crate) fn nearest(&self, (x, y): Point) -> Rgb {
        self.pixels[self.index((x.min(self.width - 1).max(0), y.min(self.height - 1).max(0)))]
    }

    pub(crate) fn index(&self, (x, y): Point) -> usize {
        (y * self.width + x) as usize
    }

    fn contains(&self, (x, y): Point) -> bool {
        0 <= x && x < self.width && 0 <= y && y < self.height
    }
}

/// The way in which text runs across the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rotation {
    Right,
    Down,
    Left,
    Up,
}

impl Rotation {
    pub const ALL: [Self; 4] = [Self::Right, Self::Down, Self::Left, Self::Up];

    /// Into coordinates in which the text is upright. They turn about the origin, and may be negative.
    pub fn to_text(self, (x, y): Point) -> Point {
        match self {
            Self::Right => (x, y),
            Self::Down => (y, -x),
            Self::Left => (-x, -y),
            Self::Up => (-y, x),
        }
    }

    pub fn to_picture(self, (x, y): Point) -> Point {
        match self {
            Self::Right => (x, y),
            Self::Down => (-y, x),
            Self::Left => (-x, -y),
            Self::Up => (y, -x),
        }
    }
}

/// The grid of a font's dots, where each is a square of several pixels.
#[derive(Clone, Copy)]
pub struct Zoom {
    pub factor: i32,
    /// The top left pixel of the dot (0, 0).
    pub origin: Point,
}

impl Zoom {
    pub const NONE: Self = Self {
        factor: 1,
        origin: (0, 0),
    };

    pub fn pixel(self, (x, y): Point) -> Point {
        (
            x * self.factor + self.origin.0,
            y * self.factor + self.origin.1,
        )
    }
}

/// Its points are a font's dots.
#[derive(Clone, Copy)]
pub struct View<'a> {
    canvas: &'a Canvas<'a>,
    pub rotation: Rotation,
    pub zoom: Zoom,
    pub ink: u32,
}

impl<'a> View<'a> {
    pub fn new(canvas: &'a Canvas, rotation: Rotation, zoom: Zoom, ink: u32) -> Self {
        Self {
            canvas,
            rotation,
            zoom,
            ink,
        }
    }

    /// Adds the index in the picture of each pixel of a dot.
    pub fn add_indices(&self, dot: Point, indices: &mut Vec<usize>) {
        let ((left, top), side) = (self.corner(dot), self.zoom.factor);
        for y in top..top + side {
            for x in left..left + side {
                if self.canvas.contains((x, y)) {
                    indices.push(self.canvas.index((x, y)));
                }
            }
        }
    }

    /// Where a dot is, in pixels of the picture as turned to make the text upright.
    pub fn place(&self, dot: Point) -> Point {
        self.rotation.to_text(self.corner(dot))
    }

    #[inline]
    fn corner(&self, dot: Point) -> Point {
        self.zoom.pixel(self.rotation.to_picture(dot))
    }

    /// The columns and the rows of the dots that begin in the picture.
    pub fn extent(&self) -> (Range<i32>, Range<i32>) {
        let (Zoom { factor, origin }, canvas) = (self.zoom, self.canvas);
        let first = (-(origin.0 / factor), -(origin.1 / factor));
        let last = (
            (canvas.width - 1 - origin.0) / factor,
            (canvas.height - 1 - origin.1) / factor,
        );
        let [a, b] = [first, last].map(|dot| self.rotation.to_text(dot));
        (
            a.0.min(b.0)..a.0.max(b.0) + 1,
            a.1.min(b.1)..a.1.max(b.1) + 1,
        )
    }

    /// A dot's colour. The picture's edges go on for ever.
    pub fn nearest(&self, dot: Point) -> Rgb {
        self.canvas.nearest(self.corner(dot))
    }

    /// The colours of its first pixel and of its last.
    pub fn corners(&self, dot: Point) -> [Rgb; 2] {
        let ((x, y), far) = (self.corner(dot), self.zoom.factor - 1);
        [(x, y), (x + far, y + far)].map(|pixel| self.canvas.nearest(pixel))
    }

    /// Several [rows](Self::row), from the top down.
    pub fn rows(&self, (x, top): Point, width: i32, rows: &mut [Row]) {
        let (canvas, first) = (self.canvas, self.corner((x, top)));
        let last = self.corner((x + width - 1, top + rows.len() as i32 - 1));
        if !canvas.contains(first) || !canvas.contains(last) {
            return (top..)
                .zip(rows)
                .for_each(|(y, row)| *row = self.row((x, y), width));
        }
        let [across, down] = [(self.zoom.factor, 0), (0, self.zoom.factor)]
            .map(|step| canvas.index(self.rotation.to_picture(step)));
        let mut start = canvas.index(first);
        for row in rows {
            *row = self.row_inside(start, across, width);
            start = start.wrapping_add(down);
        }
    }

    /// A `step` backwards wraps around.
    #[inline(always)]
    fn row_inside(&self, start: usize, step: usize, width: i32) -> Row {
        let (mut row, mut index) = (0, start.wrapping_add(step.wrapping_mul(width as usize)));
        for _ in 0..width {
            index = index.wrapping_sub(step);
            row = row << 1 | Row::from(packed(self.canvas.pixels[index]) == self.ink);
        }
        row
    }

    /// Ink is one colour, and everything else is paper, so the background may be anything.
    pub fn row(&self, start: Point, width: i32) -> Row {
        let (canvas, (x, y)) = (self.canvas, self.corner(start));
        let (step_x, step_y) = self.rotation.to_picture((self.zoom.factor, 0));
        let at = |bit: i32| (x + bit * step_x, y + bit * step_y);
        let (mut first, mut end) = (0, width);
        while first < end && !canvas.contains(at(first)) {
            first += 1;
        }
        while first < end && !canvas.contains(at(end - 1)) {
            end -= 1;
        }
        let (start, step) = (canvas.index(at(first)), canvas.index((step_x, step_y)));
        self.row_inside(start, step, end - first)
            .unbounded_shl(first as u32)
    }
}
