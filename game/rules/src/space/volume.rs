//! Points of the field, sets of them, and the shapes of blasts.

use serde::{Deserialize, Serialize};

use crate::{Cell, Placement, Size};

pub const LAYERS: u8 = 8;
pub const LAYER: Size = Size::square(LAYERS);

/// A cell of one layer. Layers count from 0, like rows and columns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Point {
    pub cell: Cell,
    pub layer: u8,
}

impl Point {
    pub const fn new(x: u8, y: u8, layer: u8) -> Self {
        Self::on(layer, Cell::new(x, y))
    }

    pub const fn on(layer: u8, cell: Cell) -> Self {
        Self { cell, layer }
    }

    pub const fn in_field(self) -> bool {
        self.layer < LAYERS && LAYER.contains(self.cell)
    }

    /// Every point of the field, layer by layer.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..LAYERS).flat_map(|layer| LAYER.cells().map(move |cell| Self::on(layer, cell)))
    }
}

/// A set of points of the field: a word for each layer, and in it a byte for each row.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Volume([u64; LAYERS as usize]);

impl Volume {
    /// The part of a rectangle that is inside the field, on each of `layers`.
    pub(super) fn block(area: Placement, layers: impl IntoIterator<Item = u8>) -> Self {
        let span = |start: u8, length: u8| start..start.saturating_add(length).min(LAYERS);
        let row = span(area.origin.x, area.size.width).fold(0, |row, x| row | 1 << x);
        let mut rows = [0; LAYERS as usize];
        span(area.origin.y, area.size.height).for_each(|y| rows[usize::from(y)] = row);
        let mut block = Self::default();
        for layer in layers.into_iter().filter(|&layer| layer < LAYERS) {
            block.0[usize::from(layer)] = u64::from_le_bytes(rows);
        }
        block
    }

    pub fn contains(&self, point: Point) -> bool {
        point.in_field() && self.0[usize::from(point.layer)] >> LAYER.index(point.cell) & 1 == 1
    }

    pub fn len(&self) -> usize {
        (0..LAYERS).map(|layer| self.len_on(layer)).sum()
    }

    /// How many of the points lie on one layer.
    pub fn len_on(&self, layer: u8) -> usize {
        let word = self.0.get(usize::from(layer));
        word.map_or(0, |word| word.count_ones() as usize)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    pub fn union(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    pub fn intersection(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    pub fn without(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(core::array::from_fn(|i| operation(self.0[i], other.0[i])))
    }
}

/// The cube of cells that a shot strikes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blast {
    /// The cell alone.
    Single,
    /// 2x2x2, with the cell as its lowest corner.
    Double,
    /// 3x3x3, centred on the cell.
    Triple,
}

impl Blast {
    /// The length of the cube's edge.
    pub const fn edge(self) -> u8 {
        match self {
            Self::Single => 1,
            Self::Double => 2,
            Self::Triple => 3,
        }
    }

    /// The cells that a shot at `target` strikes on each layer it reaches.
    pub fn footprint(self, target: Cell) -> Placement {
        let (x, y) = (self.span(target.x), self.span(target.y));
        let size = Size::new(x.len() as u8, y.len() as u8);
        Placement::new(Cell::new(x.start, y.start), size)
    }

    /// The rows, columns or layers that a shot at the given one reaches, cut off at the edge.
    pub fn span(self, target: u8) -> core::ops::Range<u8> {
        let (before, after) = ((self.edge() - 1) / 2, self.edge() / 2);
        target.saturating_sub(before)..target.saturating_add(after + 1).min(LAYERS)
    }

    /// The points of the field that a shot at `target` strikes.
    pub fn at(self, target: Point) -> Volume {
        Volume::block(self.footprint(target.cell), self.span(target.layer))
    }
}
