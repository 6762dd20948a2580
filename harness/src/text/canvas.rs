//! A picture as text of one colour and rotation sees it.

use super::font::Row;
use crate::picture::Picture;

pub type Point = (i32, i32);

pub struct Canvas {
    pub width: i32,
    height: i32,
    pub colors: Vec<u32>,
}

impl Canvas {
    pub fn new(picture: &Picture) -> Self {
        let pack = |&[red, green, blue]: &[u8; 3]| u32::from_le_bytes([red, green, blue, 0]);
        Self {
            width: picture.width as i32,
            height: picture.height as i32,
            colors: picture.pixels.iter().map(pack).collect(),
        }
    }

    pub fn index(&self, (x, y): Point) -> usize {
        (y * self.width + x) as usize
    }

    fn color(&self, (x, y): Point) -> Option<u32> {
        let inside = 0 <= x && x < self.width && 0 <= y && y < self.height;
        inside.then(|| self.colors[self.index((x, y))])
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

    fn to_picture(self, (x, y): Point) -> Point {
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

    fn pixel(self, (x, y): Point) -> Point {
        (
            x * self.factor + self.origin.0,
            y * self.factor + self.origin.1,
        )
    }
}

/// Ink is one colour, and everything else is paper, so the background may be anything.
/// Its points are a font's dots.
#[derive(Clone, Copy)]
pub struct View<'a> {
    canvas: &'a Canvas,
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

    /// The index in the picture of each pixel of a dot.
    pub fn indices(self, dot: Point) -> impl Iterator<Item = usize> {
        let ((x, y), side) = (self.corner(dot), self.zoom.factor);
        let pixels = (0..side * side).map(move |at| (x + at % side, y + at / side));
        pixels.filter_map(move |pixel| self.canvas.color(pixel).map(|_| self.canvas.index(pixel)))
    }

    /// Where a dot is, in pixels of the picture as turned to make the text upright.
    pub fn place(&self, dot: Point) -> Point {
        self.rotation.to_text(self.corner(dot))
    }

    fn corner(&self, dot: Point) -> Point {
        self.zoom.pixel(self.rotation.to_picture(dot))
    }

    pub fn row(&self, start: Point, width: i32) -> Row {
        let (mut x, mut y) = self.corner(start);
        let (step_x, step_y) = self.rotation.to_picture((self.zoom.factor, 0));
        let mut row = 0;
        for bit in 0..width {
            row |= Row::from(self.canvas.color((x, y)) == Some(self.ink)) << bit;
            (x, y) = (x + step_x, y + step_y);
        }
        row
    }
}
