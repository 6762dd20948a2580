//! The screen of Classic and RiddleShip: a 10x10 grid, a line of news, and the fleet.

use battleship_rules::waters::{BOARD, Class, Outcome, Waters};
use battleship_rules::{Cell, Direction, Placement};

use crate::Canvas;
use crate::canvas::{Font, Rect};
use crate::theme::{CENTER, Color};
use crate::tunes::{self, Tune};
use crate::widgets::{Grid, Paint, draw_ship};

pub const GRID: Grid = Grid::new(24, 39, 20, BOARD);
const NEWS_Y: i32 = 246;
const ROSTER_Y: i32 = 266;

/// A plain hull, on which letters can be read.
const SUNK: Paint = Paint::new(Color::Iron, Color::Iron);

/// Draws the sunk ships, and with `reveal` the others too.
pub fn ships(canvas: &mut Canvas, grid: &Grid, waters: &Waters, reveal: bool) {
    for &ship in waters.ships() {
        if waters.is_sunk(ship) {
            grid.ship(canvas, ship, SUNK);
        } else if reveal {
            grid.ship(canvas, ship, Paint::STEEL);
        }
    }
}

/// Every cell that has been shot at, with its mark.
pub fn marks(waters: &Waters) -> impl Iterator<Item = (Cell, Outcome)> {
    BOARD
        .cells()
        .filter_map(|cell| Some((cell, waters.mark(cell)?)))
}

/// Writes a letter over whatever the cell shows.
pub fn letter(canvas: &mut Canvas, cell: Cell, letter: char, color: Color) {
    let mut bytes = [0; 4];
    let text = letter.encode_utf8(&mut bytes);
    canvas.label(GRID.cell(cell), text, Font::Heading, color);
}

/// Lightens the water of a row or a column.
pub fn highlight(canvas: &mut Canvas, through: Cell, direction: Direction) {
    let start = match direction {
        Direction::Across => Cell::new(0, through.y),
        Direction::Down => Cell::new(through.x, 0),
    };
    for cell in Placement::straight(start, BOARD.width, direction).cells() {
        GRID.fill(canvas, cell, Color::Shallows);
    }
}

pub fn news(canvas: &mut Canvas, text: &str, color: Color) {
    canvas.text_centered(CENTER, NEWS_Y, text, Font::Bold, color);
}

/// The colour in which a shot's outcome is told, and its sound.
pub fn style(outcome: Outcome) -> (Color, Tune) {
    match outcome {
        Outcome::Miss => (Color::Foam, tunes::MISS),
        Outcome::Hit => (Color::Orange, tunes::HIT),
        Outcome::Sunk(_) => (Color::Gold, tunes::SUNK),
    }
}

/// The fleet in a row, each ship small and after its letter. A wreck is struck through.
pub fn roster(canvas: &mut Canvas, fleet: &[Class], paint: impl Fn(usize) -> Paint) {
    const SEGMENT: i32 = 8;
    const LETTER: i32 = 9;
    const GAP: i32 = 8;
    let length = |class: &Class| SEGMENT * i32::from(class.length);
    let width: i32 = fleet.iter().map(|class| LETTER + length(class) + GAP).sum();
    let mut x = CENTER - (width - GAP) / 2;
    for (index, class) in fleet.iter().enumerate() {
        let hull = Rect::new(x + LETTER, ROSTER_Y + 1, length(class), 9);
        let mut bytes = [0; 4];
        let text = class.letter.encode_utf8(&mut bytes);
        canvas.text(x, ROSTER_Y + 1, text, Font::Small, Color::Mist);
        draw_ship(canvas, hull, paint(index));
        if paint(index) == Paint::WRECK {
            let stroke = Rect::new(hull.x - 1, hull.center().1 - 1, hull.width + 2, 3);
            canvas.fill(stroke, Color::Red);
        }
        x = hull.right() + GAP;
    }
}

/// The roster of a fleet under fire.
pub fn casualties(canvas: &mut Canvas, fleet: &[Class], waters: &Waters) {
    roster(canvas, fleet, |index| match waters.ships().get(index) {
        Some(&ship) if !waters.is_sunk(ship) => Paint::STEEL,
        _ => Paint::WRECK,
    });
}
