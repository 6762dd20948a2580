//! The head and the foot of every screen.

use crate::canvas::{Canvas, Font, Rect};
use crate::theme::{BODY, CENTER, Color, FOOT, HEAD, MARGIN};

/// Starts a screen: clears it, and draws the title with an aside, such as a score, to its right.
pub fn page(canvas: &mut Canvas, title: &str, aside: &str, hints: &Hints) {
    canvas.fill(HEAD, Color::Panel);
    canvas.fill(Rect::new(0, HEAD.bottom() - 1, HEAD.width, 1), Color::Gold);
    canvas.text(MARGIN, 4, title, Font::Heading, Color::White);
    canvas.text_right(HEAD.width - MARGIN, 5, aside, Font::Body, Color::Gold);
    canvas.fill(BODY, Color::Night);
    hints.draw(canvas);
}

/// What the keys do on a screen. An empty text leaves its hint out.
#[derive(Clone, Copy, Debug)]
pub struct Hints<'a> {
    /// Keypad keys and their meanings; together at most 38 characters, with the spaces between.
    pub keys: &'a [(&'a str, &'a str)],
    /// A short and a long press of NEXT; at most 13 characters each.
    pub next: (&'a str, &'a str),
    /// A short and a long press of OK; at most 13 characters each.
    pub ok: (&'a str, &'a str),
}

impl Hints<'static> {
    pub const MENU: Self = Self {
        keys: &[("2/8", "move"), ("#", "choose"), ("*", "back")],
        next: ("down", "up"),
        ok: ("choose", "back"),
    };

    /// For a screen that is only read.
    pub const CONTINUE: Self = Self {
        keys: &[("#", "continue"), ("*", "back")],
        next: ("", ""),
        ok: ("continue", "back"),
    };

    /// For a screen that waits.
    pub const BACK: Self = Self {
        keys: &[("*", "back")],
        next: ("", ""),
        ok: ("", "back"),
    };
}

impl Hints<'_> {
    pub fn draw(&self, canvas: &mut Canvas) {
        const LINES: [i32; 3] = [FOOT.y + 3, FOOT.y + 15, FOOT.y + 25];
        canvas.fill(FOOT, Color::Panel);
        canvas.fill(Rect { height: 1, ..FOOT }, Color::Slate);
        let mut x = MARGIN;
        for (key, meaning) in self.keys {
            x = hint(canvas, x, LINES[0], key, meaning) + 2 * Font::Small.width();
        }
        let buttons = [("NEXT", self.next), ("OK", self.ok)];
        let in_use = buttons.into_iter().filter(|(_, does)| *does != ("", ""));
        for (x, (name, (short, long))) in [MARGIN, CENTER + 2].into_iter().zip(in_use) {
            hint(canvas, x, LINES[1], name, short);
            if short.is_empty() {
                hint(canvas, x, LINES[1], &["hold", name].join(" "), long);
            } else {
                hint(canvas, x, LINES[2], "hold", long);
            }
        }
    }
}

fn hint(canvas: &mut Canvas, x: i32, y: i32, key: &str, meaning: &str) -> i32 {
    if meaning.is_empty() {
        return x;
    }
    let x = canvas.text(x, y, key, Font::Small, Color::Gold);
    canvas.text(
        x + Font::Small.width(),
        y,
        meaning,
        Font::Small,
        Color::Mist,
    )
}
