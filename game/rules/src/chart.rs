//! A board's worth of marks, which travels as one string a row: small, and readable by eye.

use alloc::{string::String, vec::Vec};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use crate::{Cell, Size};

/// A mark that one character stands for. The default is the mark of an untouched cell.
pub trait Symbol: Copy + Default + 'static {
    const ALL: &'static [Self];

    fn symbol(self) -> char;
}

/// A mark for each cell of a square board.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Chart<T, const SIDE: usize>([[T; SIDE]; SIDE]);

impl<T: Symbol, const SIDE: usize> Chart<T, SIDE> {
    /// The mark on a cell; the default off the board.
    pub fn get(&self, cell: Cell) -> T {
        let row = self.0.get(usize::from(cell.y));
        row.and_then(|row| row.get(usize::from(cell.x)))
            .copied()
            .unwrap_or_default()
    }

    /// Every cell with its mark, row by row.
    pub fn iter(&self) -> impl Iterator<Item = (Cell, T)> + Clone {
        Size::square(SIDE as u8)
            .cells()
            .map(|cell| (cell, self.get(cell)))
    }

    /// Marks a cell, unless it is off the board.
    pub fn set(&mut self, cell: Cell, mark: T) {
        let row = self.0.get_mut(usize::from(cell.y));
        if let Some(place) = row.and_then(|row| row.get_mut(usize::from(cell.x))) {
            *place = mark;
        }
    }

    fn parse_row(row: &str) -> Option<[T; SIDE]> {
        let mark = |symbol| T::ALL.iter().copied().find(|mark| mark.symbol() == symbol);
        row.chars()
            .map(mark)
            .collect::<Option<Vec<T>>>()?
            .try_into()
            .ok()
    }
}

impl<T: Symbol, const SIDE: usize> Default for Chart<T, SIDE> {
    fn default() -> Self {
        Self([[T::default(); SIDE]; SIDE])
    }
}

impl<T: Symbol, const SIDE: usize> Serialize for Chart<T, SIDE> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let text = |row: &[T; SIDE]| row.iter().map(|mark| mark.symbol()).collect::<String>();
        serializer.collect_seq(self.0.iter().map(text))
    }
}

impl<'de, T: Symbol, const SIDE: usize> Deserialize<'de> for Chart<T, SIDE> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let rows = Vec::<String>::deserialize(deserializer)?;
        let rows: Option<Vec<_>> = rows.iter().map(|row| Self::parse_row(row)).collect();
        let rows = rows.and_then(|rows| rows.try_into().ok());
        rows.map(Self)
            .ok_or_else(|| D::Error::custom("expected a square of known symbols"))
    }
}
