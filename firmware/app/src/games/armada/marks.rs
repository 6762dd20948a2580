//! The signs that Armada adds to a grid: paths, what spies see, and orders.

use battleship_rules::Cell;
use battleship_rules::armada::wire::{Mark, Sight};
use battleship_rules::armada::{Kind, Path, Ship};

use crate::canvas::{Canvas, Rect};
use crate::theme::Color;
use crate::widgets::Grid;

/// The signs are drawn for cells of this size.
pub(super) const PITCH: i32 = 20;

#[rustfmt::skip]
const EYE: [u16; 9] = [
    0b0000111110000,
    0b0011000001100,
    0b0100011100010,
    0b1000111110001,
    0b1000111110001,
    0b1000111110001,
    0b0100011100010,
    0b0011000001100,
    0b0000111110000,
];

/// A line of dots through the middles of the path's cells.
pub(super) fn draw_path(canvas: &mut Canvas, grid: &Grid, path: Path) {
    const DOTS_PER_CELL: i32 = 3;
    for (from, to) in path.lap().zip(path.lap().cycle().skip(1)) {
        // Each stretch runs from its lower end, so that a way there and back is one row of dots.
        let [(x, y), (end_x, end_y)] = [from.min(to), from.max(to)].map(|c| grid.cell(c).center());
        for dot in 0..=DOTS_PER_CELL {
            let along = |start: i32, end: i32| start + (end - start) * dot / DOTS_PER_CELL;
            let dot = Rect::new(along(x, end_x), along(y, end_y), 2, 2);
            canvas.fill(dot, Color::Foam);
        }
    }
}

/// Marks a path's corners. These go on top, since a ship may cover all of its dots.
pub(super) fn draw_buoys(canvas: &mut Canvas, grid: &Grid, path: Path) {
    let (Some(near), Some(far)) = (path.lap().min(), path.lap().max()) else {
        return;
    };
    for (x, y) in [
        (near.x, near.y),
        (far.x, near.y),
        (near.x, far.y),
        (far.x, far.y),
    ] {
        let (x, y) = grid.cell(Cell::new(x, y)).center();
        let buoy = Rect::new(x - 1, y - 1, 4, 4);
        canvas.rounded(buoy.inset(-1), 1, Color::Sea);
        canvas.fill(buoy, Color::Foam);
    }
}

/// An arrowhead on the edge of the ship's first cell, pointing where its next step goes.
pub(super) fn draw_heading(canvas: &mut Canvas, grid: &Grid, ship: &Ship) {
    let lap = ship.path.into_iter().flat_map(Path::lap);
    let Some(next) = lap.cycle().nth(usize::from(ship.progress) + 1) else {
        return;
    };
    let (x, y) = grid.cell(ship.at).center();
    let (next_x, next_y) = grid.cell(next).center();
    let (dx, dy) = ((next_x - x).signum(), (next_y - y).signum());
    for (from, size, color) in [(7, 7, Color::Sea), (8, 5, Color::Foam)] {
        for step in 0..size {
            let (along, half) = (from + step, size - 1 - step);
            let (half_x, half_y) = (half * dy.abs(), half * dx.abs());
            let (left, top) = (x + along * dx - half_x, y + along * dy - half_y);
            canvas.fill(Rect::new(left, top, 2 * half_x + 1, 2 * half_y + 1), color);
        }
    }
}

pub(super) fn draw_sight(canvas: &mut Canvas, grid: &Grid, cell: Cell, sight: Sight) {
    const RIPPLE: [u16; 2] = [0b0110_0011, 0b1001_1100];
    if sight == Sight::Unseen {
        return;
    }
    let area = grid.cell(cell);
    canvas.fill(area, Color::Shallows);
    if sight == Sight::Water {
        return canvas.stencil(area.x + 2, area.bottom() - 4, &RIPPLE, Color::Foam);
    }
    canvas.rounded(area.inset(1), 4, Color::Iron);
    let deck = if sight == Sight::Spy {
        Color::Violet
    } else {
        Color::Steel
    };
    canvas.rounded(area.inset(2), 3, deck);
    match sight {
        Sight::Spy => canvas.stencil(area.x + 3, area.y + 5, &EYE, Color::Night),
        Sight::Damaged => grid.hit(canvas, cell),
        _ => canvas.disc(area.inset(6), Color::Iron),
    }
}

/// A shot or a spy that is yet to be sent.
pub(super) fn draw_order(canvas: &mut Canvas, grid: &Grid, cell: Cell, kind: Kind) {
    let area = grid.cell(cell);
    canvas.disc(area.inset(1), Color::Gold);
    canvas.disc(area.inset(3), Color::Night);
    if kind == Kind::Spy {
        return canvas.stencil(area.x + 3, area.y + 5, &EYE, Color::Violet);
    }
    let (x, y) = area.center();
    canvas.fill(Rect::new(area.x, y, area.width, 1), Color::Gold);
    canvas.fill(Rect::new(x, area.y, 1, area.height), Color::Gold);
}

/// An old shot, in the corner of a cell that now has something else to show.
pub(super) fn draw_badge(canvas: &mut Canvas, grid: &Grid, cell: Cell, mark: Mark) {
    let area = grid.cell(cell);
    let badge = Rect::new(area.right() - 9, area.y, 9, 9);
    canvas.disc(badge, Color::Night);
    if mark == Mark::Hit {
        canvas.cross(badge.inset(1), Color::Red);
    } else {
        canvas.disc(badge.inset(1), Color::Blue);
        canvas.disc(badge.inset(3), Color::Night);
    }
}
