//! Knows a set of touching points by a hash that does not depend on where it lies.

use std::hash::Hasher;

use rustc_hash::FxHasher;

use super::font::{MAX_CELL, full_row};
use crate::canvas::{Point, Rotation, Row};

pub struct Shape {
    pub key: u64,
    pub corner: Point,
    pub width: i32,
    pub is_rectangle: bool,
}

/// As much of a blob's left end as a glyph could be. A column's lowest bit is its top pixel.
pub struct Columns {
    bounds: Bounds,
    columns: [Row; MAX_CELL],
}

impl Columns {
    /// `bounds` is around the points, and no taller than a cell can be.
    pub fn of(points: impl Iterator<Item = Point>, bounds: Bounds) -> Self {
        let mut columns = [0; MAX_CELL];
        for (x, y) in points {
            if let Some(column) = columns.get_mut((x - bounds.left) as usize) {
                *column |= 1 << (y - bounds.top);
            }
        }
        Self { bounds, columns }
    }

    pub fn left_end(&self, width: i32) -> Shape {
        let columns = &self.columns[..width as usize];
        let lines = columns.iter().fold(0, |lines, column| lines | column);
        let (top, mut hasher) = (lines.trailing_zeros(), FxHasher::default());
        for column in columns {
            hasher.write_u64(column >> top);
        }
        let solid = full_row(lines.count_ones() as i32) << top;
        Shape {
            key: hasher.finish(),
            corner: (self.bounds.left, self.bounds.top + top as i32),
            width,
            is_rectangle: columns.iter().all(|&column| column == solid),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Bounds {
    left: i32,
    top: i32,
    right: i32,
    bottom: i32,
}

impl Bounds {
    const FAR: i32 = i16::MAX as i32;
    pub const EMPTY: Self = Self {
        left: Self::FAR,
        top: Self::FAR,
        right: -Self::FAR,
        bottom: -Self::FAR,
    };

    pub fn with(self, (x, y): Point) -> Self {
        Self {
            left: self.left.min(x),
            top: self.top.min(y),
            right: self.right.max(x),
            bottom: self.bottom.max(y),
        }
    }

    pub fn around(points: impl Iterator<Item = Point>) -> Self {
        points.fold(Self::EMPTY, Self::with)
    }

    pub fn upright(self, rotation: Rotation) -> Self {
        let corners = [(self.left, self.top), (self.right, self.bottom)];
        Self::around(corners.into_iter().map(|corner| rotation.to_text(corner)))
    }

    pub fn width(self) -> i32 {
        (self.right - self.left + 1).max(0)
    }

    pub fn height(self) -> i32 {
        (self.bottom - self.top + 1).max(0)
    }
}
