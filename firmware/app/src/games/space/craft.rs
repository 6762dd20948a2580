//! Spaceships, seen from above.

use battleship_rules::space::Class;

use crate::Canvas;
use crate::canvas::Rect;
use crate::theme::Color;
use crate::widgets::Paint;

pub const WRECK: Paint = Paint::new(Color::Iron, Color::Slate);

const SPRITE_SIZE: i32 = 12;

const TIE_FIGHTER: [u16; 12] = [
    0b000000000000,
    0b010000000010,
    0b010000000010,
    0b010001100010,
    0b010011110010,
    0b011110011110,
    0b011110011110,
    0b010011110010,
    0b010001100010,
    0b010000000010,
    0b010000000010,
    0b000000000000,
];

const TIE_ADVANCED: [u16; 12] = [
    0b000000000000,
    0b000100001000,
    0b001000000100,
    0b010001100010,
    0b010011110010,
    0b011110011110,
    0b011110011110,
    0b010011110010,
    0b010001100010,
    0b001000000100,
    0b000100001000,
    0b000000000000,
];

/// A row's lowest bit is its leftmost pixel, so this one flies to the right.
const X_WING: [u16; 12] = [
    0b000000000000,
    0b000011111100,
    0b000000011000,
    0b000000011100,
    0b000000111110,
    0b111111111100,
    0b111111111100,
    0b000000111110,
    0b000000011100,
    0b000000011000,
    0b000011111100,
    0b000000000000,
];

const FALCON: [u16; 12] = [
    0b000000000000,
    0b000001111000,
    0b000011111100,
    0b011111111110,
    0b111111111110,
    0b000011001110,
    0b000011001110,
    0b111111111110,
    0b011111111110,
    0b000011111100,
    0b001111111000,
    0b000000000000,
];

/// A hull's width in eighths of the whole, at even steps from the stern to the bow.
type Outline = [i32; 9];

enum Look {
    Sprite(&'static [u16; 12]),
    Hull(Outline),
}

fn look(class: Class) -> Look {
    match class {
        Class::TieFighter => Look::Sprite(&TIE_FIGHTER),
        Class::TieAdvanced => Look::Sprite(&TIE_ADVANCED),
        Class::XWing => Look::Sprite(&X_WING),
        Class::MillenniumFalcon => Look::Sprite(&FALCON),
        Class::StarDestroyer => Look::Hull([7, 8, 7, 6, 5, 4, 3, 2, 0]),
        Class::Interdictor => Look::Hull([8, 8, 7, 7, 6, 4, 3, 2, 0]),
        Class::Broadside => Look::Hull([5, 8, 8, 8, 5, 7, 7, 4, 3]),
        Class::Dreadnought => Look::Hull([6, 8, 8, 6, 6, 8, 8, 6, 2]),
        Class::TartanCruiser => Look::Hull([8, 8, 6, 5, 5, 6, 6, 4, 1]),
        Class::MonCalamari => Look::Hull([4, 7, 8, 8, 7, 6, 5, 4, 1]),
        Class::Marauder => Look::Hull([3, 8, 8, 6, 3, 3, 3, 2, 1]),
        Class::NebulonB => Look::Hull([7, 8, 7, 3, 3, 3, 8, 8, 3]),
        Class::CorellianCorvette => Look::Hull([8, 8, 4, 6, 6, 4, 4, 8, 6]),
    }
}

/// Draws a ship in `area`, flying to the right or downward.
pub fn draw(canvas: &mut Canvas, area: Rect, class: Class, paint: Paint) {
    match look(class) {
        Look::Sprite(rows) => draw_sprite(canvas, area, rows, paint),
        Look::Hull(outline) => draw_hull(canvas, area, &outline, paint),
    }
}

fn draw_sprite(canvas: &mut Canvas, area: Rect, rows: &[u16], paint: Paint) {
    let scale = ((area.width + 1) / SPRITE_SIZE).max(1);
    let margin = (area.width - scale * SPRITE_SIZE) / 2;
    for (y, row) in (0..).zip(rows) {
        for x in (0..SPRITE_SIZE).filter(|x| row >> x & 1 == 1) {
            let (left, top) = (area.x + margin + x * scale, area.y + margin + y * scale);
            canvas.fill(Rect::new(left, top, scale, scale), paint.deck);
        }
    }
}

fn draw_hull(canvas: &mut Canvas, area: Rect, outline: &Outline, paint: Paint) {
    const EXHAUST: i32 = 2;
    let down = area.height > area.width;
    let beam = area.width.min(area.height);
    let length = area.width.max(area.height) - EXHAUST;
    // A piece that is centred on the keel, measured from the stern.
    let mut piece = |from: i32, length: i32, width: i32, color: Color| {
        let side = (beam - width) / 2;
        let (along, across) = (from + EXHAUST, beam - 2 * side);
        let piece = match down {
            true => Rect::new(area.x + side, area.y + along, across, length),
            false => Rect::new(area.x + along, area.y + side, length, across),
        };
        canvas.fill(piece, color);
    };
    for step in 0..length {
        let (index, part) = ((step * 8 / length) as usize, step * 8 % length);
        let eighths = outline[index] * (length - part) + outline[index + 1] * part;
        let width = (beam * eighths / (8 * length)).max(1);
        piece(step, 1, width, paint.trim);
        if width > 3 && (1..length - 1).contains(&step) {
            piece(step, 1, width - 2, paint.deck);
        }
        // Rows of guns along both sides of a wide hull.
        if width > 18 && step % 8 > 5 {
            piece(step, 1, width - 8, paint.trim);
            piece(step, 1, width - 12, paint.deck);
        }
    }
    piece(length / 6, length / 2, beam / 12, paint.trim);
    piece(length / 6, length / 8, beam / 3, paint.trim);
    if paint != WRECK {
        piece(-EXHAUST, EXHAUST, beam / 3, Color::Foam);
    }
}
