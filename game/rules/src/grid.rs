//! Cells, boards and the rectangles that ships occupy.

use core::fmt;

use serde::{Deserialize, Serialize};

/// A place on a board: column `x` and row `y`, counted from 0 at the top left. `[x, y]` in JSON.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
#[serde(from = "(u8, u8)", into = "(u8, u8)")]
pub struct Cell {
    pub x: u8,
    pub y: u8,
}

impl Cell {
    pub const fn new(x: u8, y: u8) -> Self {
        Self { x, y }
    }

    /// The cell `dx` to the right and `dy` down, if that is on the board.
    pub fn offset(self, dx: i8, dy: i8, board: Size) -> Option<Self> {
        let cell = Self::new(
            self.x.checked_add_signed(dx)?,
            self.y.checked_add_signed(dy)?,
        );
        board.contains(cell).then_some(cell)
    }

    /// The cells of the board that share an edge with this one.
    pub fn neighbours(self, board: Size) -> impl Iterator<Item = Self> {
        [(0, -1), (1, 0), (0, 1), (-1, 0)]
            .into_iter()
            .filter_map(move |(dx, dy)| self.offset(dx, dy, board))
    }
}

impl From<(u8, u8)> for Cell {
    fn from((x, y): (u8, u8)) -> Self {
        Self { x, y }
    }
}

impl From<Cell> for (u8, u8) {
    fn from(cell: Cell) -> Self {
        (cell.x, cell.y)
    }
}

/// Writes a cell as its row's letter and its column's number, such as `G8`.
#[derive(Clone, Copy, Debug)]
pub struct CellName(pub Cell);

impl fmt::Display for CellName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = char::from(b'A'.saturating_add(self.0.y));
        write!(f, "{row}{}", u16::from(self.0.x) + 1)
    }
}

/// The way a straight ship lies from its top-left cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    #[default]
    Across,
    Down,
}

impl Direction {
    pub const fn turned(self) -> Self {
        match self {
            Self::Across => Self::Down,
            Self::Down => Self::Across,
        }
    }
}

/// The extent of a board or a ship, in cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    pub width: u8,
    pub height: u8,
}

impl Size {
    pub const fn new(width: u8, height: u8) -> Self {
        Self { width, height }
    }

    pub const fn square(side: u8) -> Self {
        Self::new(side, side)
    }

    /// The shape of a straight ship.
    pub const fn line(length: u8, direction: Direction) -> Self {
        match direction {
            Direction::Across => Self::new(length, 1),
            Direction::Down => Self::new(1, length),
        }
    }

    /// The same shape after a quarter turn.
    pub const fn turned(self) -> Self {
        Self::new(self.height, self.width)
    }

    pub const fn area(self) -> usize {
        self.width as usize * self.height as usize
    }

    pub const fn contains(self, cell: Cell) -> bool {
        cell.x < self.width && cell.y < self.height
    }

    /// Where `cell` comes in [`Self::cells`].
    pub const fn index(self, cell: Cell) -> usize {
        cell.y as usize * self.width as usize + cell.x as usize
    }

    /// Every cell, row by row.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| Cell::new(x, y)))
    }
}

/// The rectangle of cells that a ship occupies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placement {
    /// The top-left cell.
    pub origin: Cell,
    pub size: Size,
}

impl Placement {
    pub const fn new(origin: Cell, size: Size) -> Self {
        Self { origin, size }
    }

    pub const fn straight(origin: Cell, length: u8, direction: Direction) -> Self {
        Self::new(origin, Size::line(length, direction))
    }

    /// The same ship with its top-left cell elsewhere.
    pub const fn at(self, origin: Cell) -> Self {
        Self::new(origin, self.size)
    }

    /// The ship after a quarter turn about its top-left cell.
    pub const fn turned(self) -> Self {
        Self::new(self.origin, self.size.turned())
    }

    /// The way the longer side lies; a square lies across.
    pub const fn direction(self) -> Direction {
        if self.size.height > self.size.width {
            Direction::Down
        } else {
            Direction::Across
        }
    }

    /// The longer side.
    pub fn length(self) -> u8 {
        self.size.width.max(self.size.height)
    }

    /// The cells row by row, so a straight ship's first segment comes first.
    pub fn cells(self) -> impl Iterator<Item = Cell> + Clone {
        let Cell { x, y } = self.origin;
        self.size
            .cells()
            .map(move |c| Cell::new(x.saturating_add(c.x), y.saturating_add(c.y)))
    }

    /// Where `cell` comes in [`Self::cells`], if the ship covers it.
    pub fn segment(self, cell: Cell) -> Option<usize> {
        let inner = Cell::new(
            cell.x.checked_sub(self.origin.x)?,
            cell.y.checked_sub(self.origin.y)?,
        );
        self.size.contains(inner).then(|| self.size.index(inner))
    }

    pub fn contains(self, cell: Cell) -> bool {
        self.segment(cell).is_some()
    }

    /// Whether the ship lies wholly on the board.
    pub fn fits(self, board: Size) -> bool {
        let (right, bottom) = self.end();
        right <= board.width.into() && bottom <= board.height.into()
    }

    pub fn overlaps(self, other: Self) -> bool {
        let (across, down) = self.gaps(other);
        across < 0 && down < 0
    }

    /// Whether the ships overlap or share an edge. Meeting at a corner is not touching.
    pub fn touches(self, other: Self) -> bool {
        let (across, down) = self.gaps(other);
        across.max(down) <= 0 && across.min(down) < 0
    }

    /// The first column and row past the ship.
    fn end(self) -> (i16, i16) {
        (
            i16::from(self.origin.x) + i16::from(self.size.width),
            i16::from(self.origin.y) + i16::from(self.size.height),
        )
    }

    /// The columns and the rows between two ships; negative where they share some.
    fn gaps(self, other: Self) -> (i16, i16) {
        let (a, b) = (self.end(), other.end());
        (
            i16::from(self.origin.x.max(other.origin.x)) - a.0.min(b.0),
            i16::from(self.origin.y.max(other.origin.y)) - a.1.min(b.1),
        )
    }
}
