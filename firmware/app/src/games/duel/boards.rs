//! The two boards, and beside each the fleet that is left on it (D3, D4).

use alloc::format;

use battleship_rules::duel::wire::{Square, State};
use battleship_rules::duel::{BOARD, FLEET};
use battleship_rules::{Cell, Chart, Placement, Size};

use crate::canvas::{Canvas, Font, Rect};
use crate::theme::Color;
use crate::widgets::{Grid, Labels, Paint, draw_ship};

const PITCH: i32 = 14;
const TARGET: Grid = Grid::new(18, 38, PITCH, BOARD);
const OWN: Grid = Grid::new(18, 157, PITCH, BOARD);
const SUNK: Paint = Paint::new(Color::Red, Color::Red);
/// A ship of one cell is drawn this slim, or it would be a blob.
const BOAT_BEAM: i32 = 7;

pub const COLUMN: i32 = 140;
pub const COLUMN_WIDTH: i32 = 94;
const THEIR_FLEET_TOP: i32 = 38;
const OWN_FLEET_TOP: i32 = 224;

/// `fired` is where a shot is on its way to.
pub fn draw(canvas: &mut Canvas, state: &State, cursor: Option<Cell>, fired: Option<Cell>) {
    draw_target(canvas, state);
    draw_own(canvas, state);
    if let Some(cell) = fired {
        canvas.disc(TARGET.cell(cell).inset(3), Color::Foam);
    }
    if let Some(cell) = cursor {
        TARGET.cursor(canvas, cell);
    }
}

fn draw_target(canvas: &mut Canvas, state: &State) {
    let sunk = state.sunk.iter().copied();
    TARGET.draw(canvas, Color::Panel);
    TARGET.labels(canvas, Labels::Letters, Labels::FromOne);
    draw_marks(canvas, TARGET, &state.target, sunk.clone());
    draw_fleet(canvas, THEIR_FLEET_TOP, "Their fleet", sunk, Paint::STEEL);
}

fn draw_own(canvas: &mut Canvas, state: &State) {
    let ships = state.ships.iter().copied();
    let is_sunk = |ship: &Placement| ship.cells().all(|cell| state.own.get(cell) == Square::Hit);
    let sunk = ships.clone().filter(is_sunk);
    OWN.draw(canvas, Color::White);
    OWN.row_labels(canvas, Labels::Letters);
    for ship in ships.filter(|ship| !is_sunk(ship)) {
        draw_hull(canvas, OWN, ship, Paint::GREEN);
    }
    draw_marks(canvas, OWN, &state.own, sunk.clone());
    if let Some(last) = state.last.filter(|last| !last.yours) {
        OWN.outline(
            canvas,
            Placement::new(last.at, Size::square(1)),
            Color::Orange,
        );
    }
    draw_fleet(canvas, OWN_FLEET_TOP, "Your fleet", sunk, Paint::GREEN);
}

/// Water has a dot and a hit a cross, for those who cannot tell them by their colours.
fn draw_marks(
    canvas: &mut Canvas,
    grid: Grid,
    marks: &Chart<Square, 8>,
    sunk: impl Iterator<Item = Placement> + Clone,
) {
    for ship in sunk.clone() {
        // On white, the crosses would eat into the hull.
        canvas.fill(grid.area(ship), Color::Panel);
        draw_hull(canvas, grid, ship, SUNK);
    }
    for (cell, square) in marks.iter() {
        match square {
            Square::Unmarked => {}
            Square::Water => {
                grid.fill(canvas, cell, Color::Blue);
                canvas.disc(grid.cell(cell).inset(5), Color::Night);
            }
            Square::Hit if sunk.clone().any(|ship| ship.contains(cell)) => {
                canvas.cross(grid.cell(cell).inset(4), Color::White);
            }
            Square::Hit => grid.hit(canvas, cell),
        }
    }
}

fn draw_hull(canvas: &mut Canvas, grid: Grid, ship: Placement, paint: Paint) {
    if ship.length() == 1 {
        draw_ship(canvas, slim(grid.area(ship)), paint);
    } else {
        grid.ship(canvas, ship, paint);
    }
}

fn slim(area: Rect) -> Rect {
    let y = area.y + (area.height - BOAT_BEAM) / 2;
    Rect::new(area.x, y, area.width, BOAT_BEAM)
}

/// The six ships in two rows, those that have sunk as outlines.
fn draw_fleet(
    canvas: &mut Canvas,
    top: i32,
    title: &str,
    sunk: impl Iterator<Item = Placement> + Clone,
    paint: Paint,
) {
    const SEGMENT: i32 = 12;
    const GAP: i32 = 4;
    const PER_ROW: usize = 3;
    let afloat = format!("{}", FLEET.len().saturating_sub(sunk.clone().count()));
    canvas.text(COLUMN, top, title, Font::Small, Color::Mist);
    canvas.text_right(
        COLUMN + COLUMN_WIDTH,
        top,
        &afloat,
        Font::Small,
        Color::White,
    );
    let mut x = COLUMN;
    for (index, &length) in FLEET.iter().enumerate() {
        if index % PER_ROW == 0 {
            x = COLUMN;
        }
        let y = top + 14 + (index / PER_ROW) as i32 * (SEGMENT + GAP);
        let area = match length {
            1 => slim(Rect::new(x, y, SEGMENT + GAP, SEGMENT - 1)),
            _ => Rect::new(x, y, i32::from(length) * SEGMENT, SEGMENT - 1),
        };
        let alike_before = FLEET[..index].iter().filter(|&&n| n == length).count();
        let gone = alike_before < sunk.clone().filter(|ship| ship.length() == length).count();
        draw_ship(canvas, area, if gone { Paint::WRECK } else { paint });
        x = area.right() + GAP;
    }
}
