//! The rectangle around which a ship patrols (A4).

use serde::{Deserialize, Serialize};

use crate::Cell;

/// A rectangle of at least two cells. In JSON, its top-left and bottom-right corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "[Cell; 2]", into = "[Cell; 2]")]
pub struct Path {
    first: Cell,
    last: Cell,
}

impl Path {
    /// The rectangle with these opposite corners. A single cell leads nowhere, and is no path.
    pub fn between(a: Cell, b: Cell) -> Option<Self> {
        (a != b).then(|| Self {
            first: Cell::new(a.x.min(b.x), a.y.min(b.y)),
            last: Cell::new(a.x.max(b.x), a.y.max(b.y)),
        })
    }

    /// The top-left and the bottom-right corner.
    pub fn corners(self) -> [Cell; 2] {
        [self.first, self.last]
    }

    /// One clockwise lap from the top-left corner. A rectangle one cell wide has the same cells
    /// on two sides, which makes the lap there and back.
    pub fn lap(self) -> impl Iterator<Item = Cell> + Clone {
        let (
            Cell { x: left, y: top },
            Cell {
                x: right,
                y: bottom,
            },
        ) = (self.first, self.last);
        let east = (left..right).map(move |x| Cell::new(x, top));
        let south = (top..bottom).map(move |y| Cell::new(right, y));
        let west = (left..right).rev().map(move |x| Cell::new(x + 1, bottom));
        let north = (top..bottom).rev().map(move |y| Cell::new(left, y + 1));
        east.chain(south).chain(west).chain(north)
    }
}

impl TryFrom<[Cell; 2]> for Path {
    type Error = &'static str;

    fn try_from([a, b]: [Cell; 2]) -> Result<Self, Self::Error> {
        Self::between(a, b).ok_or("a path needs two different corners")
    }
}

impl From<Path> for [Cell; 2] {
    fn from(path: Path) -> Self {
        path.corners()
    }
}
