//! The two boards, and the column of news beside them (D3, D4).

use alloc::format;
use alloc::string::String;

use battleship_rules::duel::wire::{LastShot, Phase, Square, State};
use battleship_rules::duel::{BOARD, FLEET};
use battleship_rules::{Cell, Placement};

use crate::canvas::{Canvas, Font, Rect};
use crate::theme::Color;
use crate::widgets::{Grid, Labels, Paint, draw_ship};

const PITCH: i32 = 14;
const TARGET: Grid = Grid::new(18, 38, PITCH, BOARD);
const OWN: Grid = Grid::new(18, 157, PITCH, BOARD);
const SUNK: Paint = Paint::new(Color::Red, Color::Red);

const COLUMN: i32 = 140;
const COLUMN_WIDTH: i32 = 94;
const THEIR_FLEET_TOP: i32 = 38;
const CARD: Rect = Rect::new(COLUMN, 104, COLUMN_WIDTH, 100);
const OWN_FLEET_TOP: i32 = 224;

pub fn draw(canvas: &mut Canvas, state: &State, cursor: Option<Cell>) {
    draw_target(canvas, state);
    draw_own(canvas, state);
    if let Some(cell) = cursor {
        TARGET.cursor(canvas, cell);
    }
    let sunk = state.sunk.iter().map(|ship| ship.length());
    draw_fleet(canvas, THEIR_FLEET_TOP, "Their fleet", sunk, Paint::STEEL);
    let lost = |ship: &&Placement| ship.cells().all(|cell| state.own.get(cell) == Square::Hit);
    let lost = state.ships.iter().filter(lost).map(|ship| ship.length());
    draw_fleet(canvas, OWN_FLEET_TOP, "Your fleet", lost, Paint::GREEN);
}

fn draw_target(canvas: &mut Canvas, state: &State) {
    TARGET.draw(canvas, Color::Panel);
    TARGET.labels(canvas, Labels::Letters, Labels::FromOne);
    for &ship in &state.sunk {
        canvas.fill(TARGET.area(ship), Color::Blue);
        TARGET.ship(canvas, ship, SUNK);
    }
    for (cell, square) in state.target.iter() {
        match square {
            Square::Unmarked => {}
            Square::Water => draw_water(canvas, TARGET, cell),
            Square::Hit if state.sunk.iter().any(|ship| ship.contains(cell)) => {
                canvas.cross(TARGET.cell(cell).inset(4), Color::White);
            }
            Square::Hit => TARGET.hit(canvas, cell),
        }
    }
}

fn draw_own(canvas: &mut Canvas, state: &State) {
    OWN.draw(canvas, Color::White);
    OWN.row_labels(canvas, Labels::Letters);
    for &ship in &state.ships {
        OWN.ship(canvas, ship, Paint::GREEN);
    }
    for (cell, square) in state.own.iter() {
        match square {
            Square::Unmarked => {}
            Square::Water => draw_water(canvas, OWN, cell),
            Square::Hit => OWN.hit(canvas, cell),
        }
    }
}

/// Blue, with a dot for those who cannot tell it by its colour.
fn draw_water(canvas: &mut Canvas, grid: Grid, cell: Cell) {
    grid.fill(canvas, cell, Color::Blue);
    canvas.disc(grid.cell(cell).inset(5), Color::Night);
}

/// The six ships in two rows, those that have sunk as outlines.
fn draw_fleet(
    canvas: &mut Canvas,
    top: i32,
    title: &str,
    sunk: impl Iterator<Item = u8> + Clone,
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
    for (index, &length) in FLEET.iter().enumerate() {
        let row = index / PER_ROW;
        let left: i32 = FLEET[row * PER_ROW..index]
            .iter()
            .map(|&n| i32::from(n) * SEGMENT + GAP)
            .sum();
        let y = top + 14 + row as i32 * (SEGMENT + GAP);
        let area = Rect::new(COLUMN + left, y, i32::from(length) * SEGMENT, SEGMENT - 1);
        let alike_before = FLEET[..index].iter().filter(|&&n| n == length).count();
        let gone = alike_before < sunk.clone().filter(|&n| n == length).count();
        draw_ship(canvas, area, if gone { Paint::WRECK } else { paint });
    }
}

/// Whose turn it is and what has just happened (D1), or why a key was refused (D5).
pub fn draw_news(canvas: &mut Canvas, state: &State, busy: Option<&str>, refusal: Option<&str>) {
    let (title, color) = match (busy, state.phase) {
        (Some(doing), _) => (doing, Color::Foam),
        (_, Phase::Waiting) => ("Waiting", Color::Mist),
        (_, Phase::YourTurn) => ("Your turn", Color::Gold),
        (_, Phase::TheirTurn) => ("Their turn", Color::Mist),
        (_, Phase::Won) => ("You won!", Color::Green),
        (_, Phase::Lost) => ("You lost", Color::Red),
    };
    let head = Rect { height: 20, ..CARD };
    canvas.rounded(CARD, 4, Color::Panel);
    canvas.rounded(head, 4, color);
    canvas.label(head, title, Font::Bold, Color::Night);
    let area = Rect::new(
        CARD.x + 5,
        head.bottom() + 6,
        CARD.width - 8,
        CARD.height - head.height - 8,
    );
    match refusal {
        Some(why) => canvas.paragraph(area, why, Font::Body, Color::Orange),
        None => canvas.paragraph(area, &news(state), Font::Body, Color::White),
    };
}

fn news(state: &State) -> String {
    let Some(LastShot {
        at,
        yours,
        hit,
        sunk,
    }) = state.last
    else {
        return match (state.phase, state.game) {
            (Phase::Waiting, _) => "No other player has joined yet.".into(),
            (_, 1) => "Both players have joined.".into(),
            (_, game) => format!("Game {game} has begun."),
        };
    };
    let who = if yours { "You" } else { "They" };
    let what = match (sunk, hit) {
        (true, _) => "sank a ship at",
        (_, true) => "hit a ship at",
        _ => "missed at",
    };
    format!(
        "{who} {what} {}{}.",
        Labels::Letters.name(at.y),
        Labels::FromOne.name(at.x)
    )
}
