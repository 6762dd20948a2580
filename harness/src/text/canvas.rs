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

/// Ink is one colour, and everything else is paper, so the background may be anything.
#[derive(Clone, Copy)]
pub struct View<'a> {
    canvas: &'a Canvas,
    pub rotation: Rotation,
    pub ink: u32,
}

impl<'a> View<'a> {
    pub fn new(canvas: &'a Canvas, rotation: Rotation, ink: u32) -> Self {
        Self {
            canvas,
            rotation,
            ink,
        }
    }

    pub fn index(&self, point: Point) -> usize {
        self.canvas.index(self.rotation.to_picture(point))
    }

    pub fn row(&self, start: Point, width: i32) -> Row {
        let (mut x, mut y) = self.rotation.to_picture(start);
        let (step_x, step_y) = self.rotation.to_picture((1, 0));
        let mut row = 0;
        for bit in 0..width {
            row |= Row::from(self.canvas.color((x, y)) == Some(self.ink)) << bit;
            (x, y) = (x + step_x, y + step_y);
        }
        row
    }
}
