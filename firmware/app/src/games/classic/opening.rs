//! The title screen and the choice of level.

use alloc::format;

use battleship_rules::classic::{FLEET, Level};

use crate::canvas::{Font, Rect};
use crate::theme::{BODY, CENTER, Color};
use crate::widgets::{Hints, Item, Menu, Outcome, Paint, draw_ship, page, seascape};
use crate::{Canvas, Key};

const TITLE: Hints = Hints {
    keys: &[("#", "start"), ("0", "directions"), ("*", "back")],
    next: ("directions", ""),
    ok: ("start", "back"),
};

const LEVELS: Hints = Hints {
    keys: &[("0/1/2", "level"), ("#", "choose"), ("*", "back")],
    ..Hints::MENU
};

pub fn draw_title(canvas: &mut Canvas) {
    const SEGMENT: i32 = 18;
    page(canvas, "Classic", "solo", &TITLE);
    seascape(canvas);
    canvas.text_centered(CENTER, 106, "BATTLESHIP", Font::Large, Color::Gold);
    for (class, y) in FLEET.iter().zip((136..).step_by(23)) {
        let length = SEGMENT * i32::from(class.length);
        let hull = Rect::new(CENTER - 6 - length, y, length, 17);
        draw_ship(canvas, hull, Paint::STEEL);
        canvas.text(CENTER + 6, y + 2, class.name, Font::Body, Color::Mist);
    }
    canvas.text_centered(CENTER, 260, "Press # to start", Font::Bold, Color::White);
}

/// A level's digit chooses it at once, so here 2 is not "up".
pub fn choose_level(menu: &mut Menu, key: Key) -> Outcome<Level> {
    if let Key::Digit(digit) = key
        && let Some(&level) = Level::ALL.get(usize::from(digit))
    {
        return Outcome::Chosen(level);
    }
    menu.key(key, Level::ALL.len()).map(|row| Level::ALL[row])
}

pub fn draw_levels(canvas: &mut Canvas, menu: &Menu) {
    let items = Level::ALL.map(|level| {
        Item::new(format!("{} {}", level as u8, level.name())).note(match level {
            Level::Easy => "Fires at random.",
            Level::Difficult => "Fires at random until it hits, then finishes the ship.",
            Level::Admiral => "Works out where your ships most probably are.",
        })
    });
    page(canvas, "Choose a level", "", &LEVELS);
    seascape(canvas);
    menu.draw_from(canvas, BODY.y + 88, &items);
}
