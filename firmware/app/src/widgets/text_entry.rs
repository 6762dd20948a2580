//! Typing, by stepping through an alphabet on the screen.

use alloc::format;
use alloc::string::String;

use super::popup::button;
use super::{Hints, Outcome, page};
use crate::Key;
use crate::canvas::{Canvas, Font, Rect};
use crate::theme::{BODY, CENTER, Color, MARGIN};

/// The letters A to Z make two rows.
const COLUMNS: usize = 13;
const KEY_WIDTH: i32 = 17;
const FIELD: Rect = Rect::new(MARGIN, BODY.y + 24, BODY.width - 2 * MARGIN, 44);

/// The ASCII characters on offer, in their order.
#[derive(Clone, Copy, Debug)]
pub struct Alphabet(&'static str);

impl Alphabet {
    pub const DIGITS: Self = Self("0123456789");
    pub const NAME: Self = Self("abcdefghijklmnopqrstuvwxyz0123456789");
    pub const ADDRESS: Self = Self("abcdefghijklmnopqrstuvwxyz0123456789.:-");
    pub const ASCII: Self = Self(concat!(
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789",
        " -_.,:;!?@#$%&*+=/\\|'\"`^~()[]{}<>"
    ));
}

/// After the alphabet come "Cancel" and "Done", and then it starts again.
#[derive(Clone, Debug)]
pub struct TextEntry {
    text: String,
    alphabet: &'static str,
    limit: usize,
    cursor: usize,
}

impl TextEntry {
    /// Takes up to `limit` characters, of which the field can show 89.
    pub fn new(alphabet: Alphabet, limit: usize, text: &str) -> Self {
        Self {
            text: text.into(),
            alphabet: alphabet.0,
            limit,
            cursor: 0,
        }
    }

    /// Back erases a character, and leaves when there is none.
    pub fn key(&mut self, key: Key) -> Outcome<String> {
        let (cancel, done) = (self.alphabet.len(), self.alphabet.len() + 1);
        let on_letter = self.cursor < cancel;
        match key {
            Key::Digit(0) => return Outcome::Chosen(self.text.clone()),
            Key::Confirm if self.cursor == done => return Outcome::Chosen(self.text.clone()),
            Key::Confirm if self.cursor == cancel => return Outcome::Back,
            Key::Confirm if self.text.len() < self.limit => {
                self.text.push_str(self.letter(self.cursor));
            }
            Key::Back if self.text.is_empty() => return Outcome::Back,
            Key::Back => _ = self.text.pop(),
            Key::RIGHT | Key::Next => self.cursor = (self.cursor + 1) % (done + 1),
            Key::LEFT | Key::HoldNext => self.cursor = self.cursor.checked_sub(1).unwrap_or(done),
            Key::UP if on_letter => self.cursor = self.cursor.checked_sub(COLUMNS).unwrap_or(done),
            Key::UP => self.cursor = cancel - 1,
            Key::DOWN if !on_letter => self.cursor = 0,
            Key::DOWN if self.cursor / COLUMNS == (cancel - 1) / COLUMNS => self.cursor = done,
            Key::DOWN => self.cursor = (self.cursor + COLUMNS).min(cancel - 1),
            _ => {}
        }
        Outcome::Pending
    }

    /// Draws a whole screen, with a prompt of up to 32 characters above the text.
    pub fn draw(&self, canvas: &mut Canvas, title: &str, prompt: &str) {
        self.draw_page(canvas, title);
        canvas.text(MARGIN, BODY.y + 7, prompt, Font::Body, Color::Mist);
        self.draw_field(canvas);
        let y = self.draw_letters(canvas) + 6;
        for (index, (x, label)) in [(CENTER - 110, "Cancel"), (CENTER + 4, "Done")]
            .into_iter()
            .enumerate()
        {
            let selected = self.cursor == self.alphabet.len() + index;
            button(canvas, Rect::new(x, y, 106, 22), label, selected);
        }
    }

    fn draw_page(&self, canvas: &mut Canvas, title: &str) {
        let on_letter = self.cursor < self.alphabet.len();
        let confirm = if on_letter { "add" } else { "pick" };
        let back = if self.text.is_empty() {
            "back"
        } else {
            "erase"
        };
        let hints = Hints {
            keys: &[("2468", "move"), ("#", confirm), ("0", "done"), ("*", back)],
            next: ("forward", "backward"),
            ok: (confirm, back),
        };
        let count = format!("{}/{}", self.text.len(), self.limit);
        page(canvas, title, &count, &hints);
    }

    fn letter(&self, index: usize) -> &'static str {
        &self.alphabet[index..=index]
    }

    fn draw_field(&self, canvas: &mut Canvas) {
        canvas.rounded(FIELD, 5, Color::Slate);
        canvas.rounded(FIELD.inset(1), 4, Color::Sea);
        let (left, width) = (FIELD.x + 7, FIELD.width - 14);
        let (font, mut y) = if self.limit <= Font::Large.columns(width) {
            (Font::Large, FIELD.y + 12)
        } else {
            (Font::Body, FIELD.y + 3)
        };
        let mut x = left;
        for c in self.text.chars() {
            if x + font.width() > left + width {
                (x, y) = (left, y + font.height());
            }
            x = canvas.text(x, y, c.encode_utf8(&mut [0; 4]), font, Color::White);
        }
        canvas.fill(Rect::new(x + 1, y + 1, 2, font.height() - 2), Color::Gold);
    }

    /// Returns the row below them.
    fn draw_letters(&self, canvas: &mut Canvas) -> i32 {
        let rows = self.alphabet.len().div_ceil(COLUMNS) as i32;
        let pitch = if rows > 4 { 18 } else { 28 };
        let (left, top) = (MARGIN + 2, FIELD.bottom() + 6);
        for index in 0..self.alphabet.len() {
            let x = left + (index % COLUMNS) as i32 * KEY_WIDTH;
            let y = top + (index / COLUMNS) as i32 * pitch;
            let key = Rect::new(x, y, KEY_WIDTH - 2, pitch - 2);
            if index == self.cursor {
                canvas.rounded(key.inset(-1), 3, Color::Gold);
                canvas.label(key, self.letter(index), Font::Heading, Color::Night);
            } else {
                canvas.fill(key, Color::Panel);
                canvas.label(key, self.letter(index), Font::Body, Color::White);
            }
        }
        top + rows * pitch
    }
}
