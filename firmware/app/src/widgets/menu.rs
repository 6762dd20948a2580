//! A list of options that scrolls.

use alloc::string::String;

use super::{Hints, Outcome, page};
use crate::Key;
use crate::canvas::{Canvas, Font, Rect};
use crate::theme::{BANNER, BODY, Color, MARGIN};

const ROW_HEIGHT: i32 = 24;
/// Two lines of small type.
const NOTE_HEIGHT: i32 = 28;

/// One option of a menu.
#[derive(Clone, Debug, Default)]
pub struct Item {
    label: String,
    value: String,
    note: String,
}

impl Item {
    pub fn new(label: impl Into<String>) -> Self {
        Self {
            label: label.into(),
            ..Self::default()
        }
    }

    /// Shown at the row's right end.
    pub fn value(mut self, value: impl Into<String>) -> Self {
        self.value = value.into();
        self
    }

    /// Shown under the list while this option is selected.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.note = note.into();
        self
    }

    fn draw(&self, canvas: &mut Canvas, row: Rect, selected: bool) {
        let (fill, font, ink, value_ink) = if selected {
            (Color::Gold, Font::Bold, Color::Night, Color::Night)
        } else {
            (Color::Panel, Font::Body, Color::White, Color::Mist)
        };
        canvas.rounded(row, 4, fill);
        if selected {
            const POINTER: [u16; 7] = [0b1, 0b11, 0b111, 0b1111, 0b111, 0b11, 0b1];
            canvas.stencil(row.x + 6, row.center().1 - 4, &POINTER, ink);
        }
        let y = row.y + 4;
        let end = canvas.text(row.x + 16, y, &self.label, font, ink);
        let right = row.right() - 6;
        let room = Font::Body.columns(right - end - Font::Body.width());
        canvas.text_right(right, y, &shorten(&self.value, room), Font::Body, value_ink);
    }
}

fn shorten(text: &str, columns: usize) -> String {
    if text.chars().count() <= columns {
        return text.into();
    }
    let kept = text.chars().take(columns.saturating_sub(2));
    kept.chain("..".chars()).collect()
}

/// Knows only which option is selected, so the options may change under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Menu {
    selected: usize,
}

impl Menu {
    pub const fn new() -> Self {
        Self::at(0)
    }

    pub const fn at(selected: usize) -> Self {
        Self { selected }
    }

    /// The selected one of `count` options.
    pub fn selected(&self, count: usize) -> usize {
        self.selected.min(count.saturating_sub(1))
    }

    /// The selection wraps round at both ends.
    pub fn key(&mut self, key: Key, count: usize) -> Outcome<usize> {
        let selected = self.selected(count);
        match key {
            Key::Back => return Outcome::Back,
            _ if count == 0 => {}
            Key::Confirm => return Outcome::Chosen(selected),
            Key::DOWN | Key::Next => self.selected = (selected + 1) % count,
            Key::UP | Key::HoldNext => self.selected = (selected + count - 1) % count,
            _ => {}
        }
        Outcome::Pending
    }

    /// Draws a whole screen.
    pub fn draw(&self, canvas: &mut Canvas, title: &str, aside: &str, items: &[Item]) {
        page(canvas, title, aside, &Hints::MENU);
        self.draw_from(canvas, BODY.y + MARGIN, items);
    }

    /// Draws only the options and the note, in the body from row `top` down.
    pub fn draw_from(&self, canvas: &mut Canvas, top: i32, items: &[Item]) {
        let has_notes = items.iter().any(|item| !item.note.is_empty());
        let bottom = BANNER.y - if has_notes { NOTE_HEIGHT } else { 0 };
        let rows = ((bottom - top) / ROW_HEIGHT).max(1) as usize;
        let selected = self.selected(items.len());
        let hidden = items.len().saturating_sub(rows);
        let first = selected.saturating_sub(rows / 2).min(hidden);
        let width = BODY.width - 2 * MARGIN;
        for (row, item) in items.iter().skip(first).take(rows).enumerate() {
            let y = top + row as i32 * ROW_HEIGHT;
            let area = Rect::new(MARGIN, y, width, ROW_HEIGHT - 3);
            item.draw(canvas, area, first + row == selected);
        }
        if hidden > 0 {
            let track = Rect::new(BODY.width - 5, top, 3, rows as i32 * ROW_HEIGHT - 3);
            let along = |row: usize| track.height * row as i32 / items.len() as i32;
            let (y, height) = (top + along(first), along(first + rows) - along(first));
            canvas.fill(track, Color::Panel);
            canvas.fill(Rect { y, height, ..track }, Color::Mist);
        }
        if let Some(item) = items.get(selected) {
            let area = Rect::new(MARGIN + 2, bottom + 4, width - 2, NOTE_HEIGHT - 4);
            canvas.paragraph(area, &item.note, Font::Small, Color::Mist);
        }
    }
}
