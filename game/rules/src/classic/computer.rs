//! Where the computer fires. It is handed a [`Chart`] and never the fleet, so it cannot cheat.

use serde::{Deserialize, Serialize};

use crate::waters::{BOARD, Chart};
use crate::{Cell, Direction, Placement, Rng, Size, fleet};

/// A position that explains one more wound counts 2 to this power times as much, which outweighs
/// all the positions through a cell that explain fewer.
const WOUND_WEIGHT_BITS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Level {
    Easy,
    Difficult,
    Admiral,
}

impl Level {
    /// In the order of the keys that choose them.
    pub const ALL: [Self; 3] = [Self::Easy, Self::Difficult, Self::Admiral];

    pub const fn name(self) -> &'static str {
        match self {
            Self::Easy => "Easy",
            Self::Difficult => "Difficult",
            Self::Admiral => "Admiral",
        }
    }

    /// The untried cell that this level likes best, with chance deciding between equals.
    pub fn aim(self, chart: &Chart, rng: &mut Rng) -> Option<Cell> {
        let scores = match self {
            Self::Easy => [0; BOARD.area()],
            Self::Difficult => around_wounds(chart),
            Self::Admiral => likelihoods(chart),
        };
        let score = |cell| scores[BOARD.index(cell)];
        let untried = BOARD.cells().filter(|&cell| !chart.tried.contains(cell));
        let best = untried.clone().map(score).max()?;
        rng.choose(untried.filter(|&cell| score(cell) == best))
    }
}

type Scores = [u32; BOARD.area()];

/// Scores the cells beside a wound, and higher those that continue a line of two.
fn around_wounds(chart: &Chart) -> Scores {
    let mut scores = [0; BOARD.area()];
    for wound in chart.wounds.iter() {
        for (dx, dy) in [(0, -1), (1, 0), (0, 1), (-1, 0)] {
            let Some(ahead) = wound.offset(dx, dy, BOARD) else {
                continue;
            };
            let behind = wound.offset(-dx, -dy, BOARD);
            let in_line = behind.is_some_and(|cell| chart.wounds.contains(cell));
            let score = &mut scores[BOARD.index(ahead)];
            *score = (*score).max(1 + u32::from(in_line));
        }
    }
    scores
}

/// Counts, for each cell, the ways in which a ship still afloat could lie on it.
fn likelihoods(chart: &Chart) -> Scores {
    let mut scores = [0; BOARD.area()];
    for &length in &chart.afloat {
        for ship in fleet::placements(Size::line(length, Direction::Across), BOARD) {
            if let Some(weight) = weight(chart, ship) {
                ship.cells()
                    .for_each(|cell| scores[BOARD.index(cell)] += weight);
            }
        }
    }
    scores
}

/// `None` where the chart rules out that a ship is afloat in this position.
fn weight(chart: &Chart, ship: Placement) -> Option<u32> {
    let mut wounds = 0;
    for cell in ship.cells().filter(|&cell| chart.tried.contains(cell)) {
        if !chart.wounds.contains(cell) {
            return None;
        }
        wounds += 1;
    }
    (wounds < ship.size.area()).then(|| 1 << (wounds * WOUND_WEIGHT_BITS))
}
