//! Drawing a board: ships, paths, shots, and what spies see.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use battleship_rules::Cell;
use battleship_rules::armada::wire::{Mark, Opponent, Sight, View};
use battleship_rules::armada::{BOARD, Move, Ship};

use super::marks::{
    PITCH, draw_badge, draw_buoys, draw_heading, draw_order, draw_path, draw_sight,
};
use super::names::ship_name;
use crate::canvas::{Canvas, Font};
use crate::games::words::count;
use crate::theme::{BODY, CENTER, Color, MARGIN};
use crate::widgets::{Grid, Labels, Paint};

pub(super) const GRID: Grid = Grid::new(24, BODY.y + 32, PITCH, BOARD);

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
            (_, Some(_)) => draw_badge(canvas, &GRID, cell, mark),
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
            (mark, _) => draw_badge(canvas, &GRID, cell, mark),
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
    let marks = |mark| opponent.shots.iter().filter(|&(_, m)| m == mark).count();
    let spies = opponent.seen.iter().filter(|&(_, seen)| seen == Sight::Spy);
    let tally = [
        count(marks(Mark::Hit), "hit", "hits"),
        count(marks(Mark::Miss), "miss", "misses"),
        count(spies.count(), "spy", "spies"),
    ];
    tally.join(", ")
}
