//! Rectangles, and the shapes that are made of them.

use core::ops::Range;

use super::Canvas;
use crate::theme::Color;

/// An area of the screen, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub x: i32,
    pub y: i32,
    pub width: i32,
    pub height: i32,
}

impl Rect {
    pub const fn new(x: i32, y: i32, width: i32, height: i32) -> Self {
        Self {
            x,
            y,
            width,
            height,
        }
    }

    /// The first column past it.
    pub const fn right(self) -> i32 {
        self.x + self.width
    }

    /// The first row past it.
    pub const fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub const fn center(self) -> (i32, i32) {
        (self.x + self.width / 2, self.y + self.height / 2)
    }

    /// Smaller by `by` on every side; larger if that is negative.
    pub const fn inset(self, by: i32) -> Self {
        let (width, height) = (self.width - 2 * by, self.height - 2 * by);
        Self::new(self.x + by, self.y + by, width, height)
    }

    /// The columns and rows that lie within `bounds`, if any do.
    pub(super) fn clip(self, bounds: Self) -> Option<(Range<usize>, Range<usize>)> {
        let (left, right) = (self.x.max(bounds.x), self.right().min(bounds.right()));
        let (top, bottom) = (self.y.max(bounds.y), self.bottom().min(bounds.bottom()));
        (left < right && top < bottom)
            .then_some((left as usize..right as usize, top as usize..bottom as usize))
    }
}

impl Canvas {
    /// A border just inside `area`.
    pub fn frame(&mut self, area: Rect, thickness: i32, color: Color) {
        for y in [area.y, area.bottom() - thickness] {
            self.fill(Rect::new(area.x, y, area.width, thickness), color);
        }
        for x in [area.x, area.right() - thickness] {
            self.fill(Rect::new(x, area.y, thickness, area.height), color);
        }
    }

    /// A filled rectangle with round corners.
    pub fn rounded(&mut self, area: Rect, radius: i32, color: Color) {
        let mut cut = radius;
        for row in 0..radius {
            // In half pixels, from the corner's centre to the pixel's.
            let reach = |pixels: i32| (2 * (radius - pixels) - 1).pow(2);
            while cut > 0 && reach(cut - 1) + reach(row) <= (2 * radius).pow(2) {
                cut -= 1;
            }
            for y in [area.y + row, area.bottom() - 1 - row] {
                self.fill(Rect::new(area.x + cut, y, area.width - 2 * cut, 1), color);
            }
        }
        let height = area.height - 2 * radius;
        self.fill(
            Rect::new(area.x, area.y + radius, area.width, height),
            color,
        );
    }

    /// The disc that fills a square.
    pub fn disc(&mut self, square: Rect, color: Color) {
        self.rounded(square, square.width / 2, color);
    }

    /// The two diagonals of a square.
    pub fn cross(&mut self, square: Rect, color: Color) {
        for step in 0..square.width - 1 {
            for x in [square.x + step, square.right() - 2 - step] {
                self.fill(Rect::new(x, square.y + step, 2, 2), color);
            }
        }
    }
}
