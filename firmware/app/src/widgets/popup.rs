//! A message over the screen, with one or two options.

use alloc::string::String;

use super::{Hints, Outcome};
use crate::Key;
use crate::canvas::{Canvas, Font, Rect, wrap};
use crate::theme::{BANNER, BODY, CENTER, Color};

const WIDTH: i32 = 216;
const PADDING: i32 = 10;
const TITLE_HEIGHT: i32 = 24;
const BUTTON_HEIGHT: i32 = 22;
/// Longer text is cut off, since it would push the options off the screen.
const MAX_LINES: usize = 11;

#[derive(Clone, Debug)]
pub struct Popup {
    title: String,
    text: String,
    first: &'static str,
    second: Option<&'static str>,
    selected: usize,
    accent: Color,
}

impl Popup {
    /// With one option, "OK".
    pub fn notice(title: impl Into<String>, text: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            text: text.into(),
            first: "OK",
            second: None,
            selected: 0,
            accent: Color::Foam,
        }
    }

    /// With two options of up to 11 characters. The first is selected.
    pub fn choice(
        title: impl Into<String>,
        text: impl Into<String>,
        [first, second]: [&'static str; 2],
    ) -> Self {
        Self {
            first,
            second: Some(second),
            ..Self::notice(title, text)
        }
    }

    /// Colours the border and the title.
    pub fn accent(self, accent: Color) -> Self {
        Self { accent, ..self }
    }

    /// A choice is 0 for the first option and 1 for the second.
    pub fn key(&mut self, key: Key) -> Outcome<usize> {
        match key {
            Key::Confirm => return Outcome::Chosen(self.selected),
            Key::Back => return Outcome::Back,
            _ if self.second.is_none() => {}
            Key::LEFT | Key::UP => self.selected = 0,
            Key::RIGHT | Key::DOWN => self.selected = 1,
            Key::Next | Key::HoldNext => self.selected ^= 1,
            Key::Digit(_) => {}
        }
        Outcome::Pending
    }

    /// Draws over a finished screen, dimming its body and replacing its foot.
    pub fn draw(&self, canvas: &mut Canvas) {
        let width = WIDTH - 2 * PADDING;
        let lines = wrap(&self.text, Font::Body.columns(width)).take(MAX_LINES);
        let text_height = lines.count() as i32 * Font::Body.pitch();
        let height = TITLE_HEIGHT + text_height + BUTTON_HEIGHT + 3 * PADDING;
        let top = (BODY.y + BANNER.y - height) / 2;
        let card = Rect::new(CENTER - WIDTH / 2, top, WIDTH, height);
        let (head, face) = split(card);

        canvas.dim(BODY.y, BODY.bottom());
        canvas.rounded(card.inset(-2), 8, Color::Night);
        canvas.rounded(card, 6, self.accent);
        canvas.rounded(face, 4, Color::Panel);
        canvas.label(head, &self.title, Font::Heading, Color::Night);
        let text = Rect::new(card.x + PADDING, face.y + PADDING, width, text_height);
        canvas.paragraph(text, &self.text, Font::Body, Color::White);
        self.draw_options(canvas, card.bottom() - PADDING - BUTTON_HEIGHT);
    }

    fn draw_options(&self, canvas: &mut Canvas, y: i32) {
        const OPTION_WIDTH: i32 = 94;
        let at = |x| Rect::new(x, y, OPTION_WIDTH, BUTTON_HEIGHT);
        let Some(second) = self.second else {
            button(canvas, at(CENTER - OPTION_WIDTH / 2), self.first, true);
            return ONE_OPTION.draw(canvas);
        };
        let left = at(CENTER - 4 - OPTION_WIDTH);
        button(canvas, left, self.first, self.selected == 0);
        button(canvas, at(CENTER + 4), second, self.selected == 1);
        TWO_OPTIONS.draw(canvas);
    }
}

const ONE_OPTION: Hints = Hints {
    keys: &[("#", "continue")],
    next: ("", ""),
    ok: ("continue", ""),
};

const TWO_OPTIONS: Hints = Hints {
    keys: &[("4/6", "move"), ("#", "choose"), ("*", "back")],
    next: ("other option", ""),
    ok: ("choose", "back"),
};

/// A card's title bar, and what lies inside its border below that.
fn split(card: Rect) -> (Rect, Rect) {
    let head = Rect::new(card.x, card.y, card.width, TITLE_HEIGHT);
    let height = card.height - TITLE_HEIGHT - 2;
    let face = Rect::new(card.x + 2, head.bottom(), card.width - 4, height);
    (head, face)
}

/// The selected button is filled, and the others are outlines.
pub(super) fn button(canvas: &mut Canvas, area: Rect, label: &str, selected: bool) {
    if selected {
        canvas.rounded(area, 4, Color::Gold);
        canvas.label(area, label, Font::Bold, Color::Night);
    } else {
        canvas.rounded(area, 4, Color::Slate);
        canvas.rounded(area.inset(1), 3, Color::Panel);
        canvas.label(area, label, Font::Body, Color::White);
    }
}
