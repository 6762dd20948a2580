//! Drawing a board: ships, paths, shots, and what spies see.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use battleship_rules::Cell;
use battleship_rules::armada::wire::{Mark, Opponent, Sight, View};
use battleship_rules::armada::{BOARD, Kind, Move, Path, Ship};

use super::plan::count;
use crate::canvas::{Canvas, Font, Rect};
use crate::theme::{BODY, CENTER, Color, MARGIN};
use crate::widgets::{Grid, Labels, Paint};

/// The marks below are drawn for cells of this size.
pub(super) const PITCH: i32 = 20;
pub(super) const GRID: Grid = Grid::new(24, BODY.y + 32, PITCH, BOARD);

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

pub(super) fn ship_name(number: usize) -> &'static str {
    const NAMES: [&str; 5] = ["Carrier", "Battleship", "Cruiser", "Submarine", "Destroyer"];
    NAMES.get(number).unwrap_or(&"Ship")
}

/// The line above the board.
pub(super) fn caption(canvas: &mut Canvas, left: &str, right: &str) {
    let y = BODY.y + 4;
    canvas.text(MARGIN, y, left, Font::Bold, Color::White);
    canvas.text_right(BODY.width - MARGIN, y, right, Font::Body, Color::Mist);
}

/// The line below the board.
pub(super) fn footnote(canvas: &mut Canvas, text: &str) {
    let y = GRID.bounds().bottom() + 4;
    canvas.text_centered(CENTER, y, text, Font::Small, Color::Mist);
}

pub(super) fn draw_sea(canvas: &mut Canvas) {
    GRID.draw(canvas, Color::Sea);
    GRID.labels(canvas, Labels::FromZero, Labels::FromZero);
}

pub(super) fn draw_own(canvas: &mut Canvas, view: &View) {
    caption(canvas, "Your fleet", &format!("Score {}", view.score));
    draw_own_sea(canvas, view, None);
    let health = |ship: &Ship| match ship.health() {
        0 => "sunk".into(),
        whole => format!("{whole}/{}", ship.length),
    };
    let healths: Vec<String> = view.ships.iter().map(health).collect();
    footnote(canvas, &format!("Health {}", healths.join(" ")));
}

/// The own board, with the ship that is about to get an order and those that it has already.
pub(super) fn draw_choice(canvas: &mut Canvas, view: &View, number: u8, moves: &[Move]) {
    caption(canvas, ship_name(number.into()), "Which ship?");
    draw_own_sea(canvas, view, Some(number.into()));
    let ship = &view.ships[usize::from(number)];
    let healing = moves.iter().find_map(|next| match *next {
        Move::Heal { ship, points } if ship == number => Some(format!(" +{points}")),
        _ => None,
    });
    let course = match ship.path {
        None => "at anchor",
        Some(_) if moves.contains(&Move::Halt { ship: number }) => "will halt",
        Some(_) if moves.contains(&Move::Move { ship: number }) => "will take two steps",
        Some(_) => "will take a step",
    };
    let (health, healing) = (ship.health(), healing.unwrap_or_default());
    footnote(
        canvas,
        &format!("Health {health}/{}{healing}, {course}", ship.length),
    );
}

fn draw_own_sea(canvas: &mut Canvas, view: &View, selected: Option<usize>) {
    draw_sea(canvas);
    draw_fleet(canvas, &GRID, &view.ships, selected);
    let afloat = || view.ships.iter().filter(|ship| !ship.is_destroyed());
    for (cell, mark) in view.shots.iter().filter(|&(_, mark)| mark != Mark::None) {
        let segment = afloat().find_map(|ship| Some((ship, ship.placement().segment(cell)?)));
        match (mark, segment) {
            (Mark::Miss, None) => GRID.miss(canvas, cell),
            (_, None) => canvas.cross(GRID.cell(cell).inset(5), Color::Red),
            (Mark::Hit, Some((ship, segment))) if ship.is_damaged(segment) => {}
            (_, Some(_)) => draw_badge(canvas, cell, mark),
        }
    }
}

/// The ships that are afloat, with their paths and their damage.
pub(super) fn draw_fleet(
    canvas: &mut Canvas,
    grid: &Grid,
    ships: &[Ship],
    selected: Option<usize>,
) {
    let afloat = || {
        ships
            .iter()
            .enumerate()
            .filter(|(_, ship)| !ship.is_destroyed())
    };
    let paths = || afloat().filter_map(|(_, ship)| ship.path);
    paths().for_each(|path| draw_path(canvas, grid, path));
    for (number, ship) in afloat() {
        if selected == Some(number) {
            grid.ship(canvas, ship.placement(), Paint::SELECTED);
            grid.outline(canvas, ship.placement(), Color::Gold);
        } else {
            grid.ship(canvas, ship.placement(), Paint::STEEL);
        }
    }
    paths().for_each(|path| draw_buoys(canvas, grid, path));
    for (_, ship) in afloat() {
        for (segment, cell) in ship.placement().cells().enumerate() {
            if ship.is_damaged(segment) {
                grid.hit(canvas, cell);
            }
        }
        draw_heading(canvas, grid, ship);
    }
}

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
fn draw_heading(canvas: &mut Canvas, grid: &Grid, ship: &Ship) {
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

/// An opponent's board under a cursor.
pub(super) fn draw_aim(canvas: &mut Canvas, opponent: Option<&Opponent>, moves: &[Move], at: Cell) {
    let Some(opponent) = opponent else {
        return caption(canvas, "That player has left.", "");
    };
    draw_opponent(canvas, opponent, moves);
    caption(canvas, "", &format!("Aim {},{}", at.x, at.y));
    GRID.cursor(canvas, at);
}

/// With those of `moves` that are aimed at it.
pub(super) fn draw_opponent(canvas: &mut Canvas, opponent: &Opponent, moves: &[Move]) {
    caption(canvas, &format!("{}'s board", opponent.name), "");
    draw_sea(canvas);
    for (cell, sight) in opponent.seen.iter() {
        draw_sight(canvas, &GRID, cell, sight);
        match (opponent.shots.get(cell), sight) {
            (Mark::None, _) | (Mark::Hit, Sight::Damaged) => {}
            (Mark::Hit, Sight::Unseen) => GRID.hit(canvas, cell),
            (Mark::Miss, Sight::Unseen | Sight::Water) => GRID.miss(canvas, cell),
            (mark, _) => draw_badge(canvas, cell, mark),
        }
    }
    for next in moves {
        if let Some((_, cell)) = next.aim().filter(|&(target, _)| target == opponent.name) {
            draw_order(canvas, &GRID, cell, next.kind());
        }
    }
    footnote(canvas, &tally(opponent));
}

/// What the player has on an opponent's board.
pub(super) fn tally(opponent: &Opponent) -> String {
    let marks = |mark| opponent.shots.iter().filter(|&(_, m)| m == mark).count() as u32;
    let spies = opponent.seen.iter().filter(|&(_, seen)| seen == Sight::Spy);
    let tally = [
        count(marks(Mark::Hit), "hit", "hits"),
        count(marks(Mark::Miss), "miss", "misses"),
        count(spies.count() as u32, "spy", "spies"),
    ];
    tally.join(", ")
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
fn draw_badge(canvas: &mut Canvas, cell: Cell, mark: Mark) {
    let area = GRID.cell(cell);
    let badge = Rect::new(area.right() - 9, area.y, 9, 9);
    canvas.disc(badge, Color::Night);
    if mark == Mark::Hit {
        canvas.cross(badge.inset(1), Color::Red);
    } else {
        canvas.disc(badge.inset(1), Color::Blue);
        canvas.disc(badge.inset(3), Color::Night);
    }
}
