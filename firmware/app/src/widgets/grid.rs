//! A board on the screen, and a cursor that stays on it.

use alloc::string::{String, ToString};

use battleship_rules::{Cell, Placement, Size};

use super::{Paint, draw_ship};
use crate::Key;
use crate::canvas::{Canvas, Font, Rect};
use crate::theme::Color;

/// Moves a cursor, if `key` is one that moves.
///
/// The keypad stops at the edges. NEXT goes right and a held NEXT down, and since there is no way
/// back with the buttons, these start again at the other side.
pub fn steer(cursor: &mut Cell, key: Key, board: Size) -> bool {
    let Cell { x, y } = *cursor;
    let step = |dx, dy| cursor.offset(dx, dy, board).unwrap_or(*cursor);
    *cursor = match key {
        Key::UP => step(0, -1),
        Key::DOWN => step(0, 1),
        Key::LEFT => step(-1, 0),
        Key::RIGHT => step(1, 0),
        Key::Next => Cell::new((x + 1) % board.width, y),
        Key::HoldNext => Cell::new(x, (y + 1) % board.height),
        _ => return false,
    };
    true
}

/// Moves a ship as [`steer`] moves a cursor, keeping all of it on the board.
pub fn steer_ship(ship: &mut Placement, key: Key, board: Size) -> bool {
    steer(&mut ship.origin, key, origins(ship.size, board))
}

/// Gives a ship a quarter turn, and pulls it back where it would stick out.
pub fn turn_ship(ship: &mut Placement, board: Size) {
    let size = ship.size.turned();
    let room = origins(size, board);
    let Cell { x, y } = ship.origin;
    let origin = Cell::new(x.min(room.width - 1), y.min(room.height - 1));
    *ship = Placement::new(origin, size);
}

/// The part of the board where a ship's top-left cell may lie.
fn origins(ship: Size, board: Size) -> Size {
    Size::new(
        board.width.saturating_sub(ship.width) + 1,
        board.height.saturating_sub(ship.height) + 1,
    )
}

/// How the rows or the columns are named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labels {
    FromZero,
    FromOne,
    Letters,
}

impl Labels {
    pub fn name(self, index: u8) -> String {
        match self {
            Self::FromZero => index.to_string(),
            Self::FromOne => (u16::from(index) + 1).to_string(),
            Self::Letters => char::from(b'A'.saturating_add(index)).to_string(),
        }
    }
}

/// Where a board lies on the screen. Each state of a cell has a shape as well as a colour.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    x: i32,
    y: i32,
    pitch: i32,
    board: Size,
}

impl Grid {
    /// `x` and `y` are the top-left corner, and `pitch` is a cell with one of its lines.
    pub const fn new(x: i32, y: i32, pitch: i32, board: Size) -> Self {
        Self { x, y, pitch, board }
    }

    /// The whole board, its outer lines included.
    pub const fn bounds(&self) -> Rect {
        self.area(Placement::new(Cell::new(0, 0), self.board))
            .inset(-1)
    }

    /// The inside of a block of cells.
    pub const fn area(&self, block: Placement) -> Rect {
        Rect::new(
            self.x + 1 + block.origin.x as i32 * self.pitch,
            self.y + 1 + block.origin.y as i32 * self.pitch,
            block.size.width as i32 * self.pitch - 1,
            block.size.height as i32 * self.pitch - 1,
        )
    }

    /// The inside of a cell.
    pub const fn cell(&self, cell: Cell) -> Rect {
        self.area(Placement::new(cell, Size::square(1)))
    }

    /// Draws the empty board.
    pub fn draw(&self, canvas: &mut Canvas, water: Color) {
        let bounds = self.bounds();
        canvas.fill(bounds, water);
        for x in (bounds.x..bounds.right()).step_by(self.pitch as usize) {
            canvas.fill(Rect::new(x, bounds.y, 1, bounds.height), Color::Slate);
        }
        for y in (bounds.y..bounds.bottom()).step_by(self.pitch as usize) {
            canvas.fill(Rect::new(bounds.x, y, bounds.width, 1), Color::Slate);
        }
    }

    /// Names the rows in the 14 pixels to the left, and the columns in the 12 above.
    pub fn labels(&self, canvas: &mut Canvas, rows: Labels, columns: Labels) {
        self.row_labels(canvas, rows);
        for x in 0..self.board.width {
            let cell = self.cell(Cell::new(x, 0));
            let area = Rect::new(cell.x, self.y - 12, cell.width, 10);
            canvas.label(area, &columns.name(x), Font::Small, Color::Mist);
        }
    }

    /// Names only the rows.
    pub fn row_labels(&self, canvas: &mut Canvas, rows: Labels) {
        for y in 0..self.board.height {
            let cell = self.cell(Cell::new(0, y));
            let area = Rect::new(self.x - 14, cell.y, 12, cell.height);
            canvas.label(area, &rows.name(y), Font::Small, Color::Mist);
        }
    }

    pub fn fill(&self, canvas: &mut Canvas, cell: Cell, color: Color) {
        canvas.fill(self.cell(cell), color);
    }

    pub fn ship(&self, canvas: &mut Canvas, ship: Placement, paint: Paint) {
        draw_ship(canvas, self.area(ship).inset(self.pitch / 12), paint);
    }

    /// A cross on a red disc.
    pub fn hit(&self, canvas: &mut Canvas, cell: Cell) {
        let disc = self.cell(cell).inset(self.pitch / 8);
        canvas.disc(disc, Color::Red);
        canvas.cross(disc.inset((disc.width + 2) / 4), Color::White);
    }

    /// A blue ring.
    pub fn miss(&self, canvas: &mut Canvas, cell: Cell) {
        let ring = self.cell(cell).inset(self.pitch / 4);
        canvas.disc(ring, Color::Blue);
        canvas.disc(ring.inset(2), Color::Night);
    }

    /// A letter on a cell filled with `paper`.
    pub fn letter(&self, canvas: &mut Canvas, cell: Cell, letter: char, ink: Color, paper: Color) {
        let font = match self.pitch {
            ..15 => Font::Small,
            15..19 => Font::Bold,
            19.. => Font::Heading,
        };
        self.fill(canvas, cell, paper);
        canvas.label(self.cell(cell), letter.encode_utf8(&mut [0; 4]), font, ink);
    }

    pub fn cursor(&self, canvas: &mut Canvas, cell: Cell) {
        self.outline(canvas, Placement::new(cell, Size::square(1)), Color::Gold);
    }

    /// A frame on the lines around a block of cells.
    pub fn outline(&self, canvas: &mut Canvas, block: Placement, color: Color) {
        canvas.frame(self.area(block).inset(-2), 2, color);
    }
}
