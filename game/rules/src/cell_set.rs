//! Sets of cells, small enough to copy and to keep in flash.

use serde::{Deserialize, Serialize};

use crate::{Cell, Size};

/// A set of cells of a board of up to 10x10, in 16 bytes. Cells beyond that are never members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct CellSet([u32; 4]);

impl CellSet {
    const EXTENT: Size = Size::square(10);

    pub const fn new() -> Self {
        Self([0; 4])
    }

    /// Adds a cell, and says whether it was new.
    pub fn insert(&mut self, cell: Cell) -> bool {
        let Some((word, bit)) = Self::locate(cell) else {
            return false;
        };
        let new = self.0[word] & bit == 0;
        self.0[word] |= bit;
        new
    }

    pub fn contains(&self, cell: Cell) -> bool {
        Self::locate(cell).is_some_and(|(word, bit)| self.0[word] & bit != 0)
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The members, row by row.
    pub fn iter(&self) -> impl Iterator<Item = Cell> + Clone + use<> {
        let set = *self;
        Self::EXTENT.cells().filter(move |&cell| set.contains(cell))
    }

    fn locate(cell: Cell) -> Option<(usize, u32)> {
        let index = Self::EXTENT.index(cell);
        Self::EXTENT
            .contains(cell)
            .then(|| (index / 32, 1 << (index % 32)))
    }
}

impl Extend<Cell> for CellSet {
    fn extend<I: IntoIterator<Item = Cell>>(&mut self, cells: I) {
        for cell in cells {
            self.insert(cell);
        }
    }
}

impl FromIterator<Cell> for CellSet {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut set = Self::new();
        set.extend(cells);
        set
    }
}
