//! Text, in embedded-graphics' mono fonts. Anything but printable ASCII shows as `?`.

use core::iter;

use super::{Canvas, Rect};
use crate::theme::Color;

struct Face {
    width: u8,
    height: u8,
    /// Each glyph's rows, from the space to the tilde.
    rows: &'static [u16],
}

include!(concat!(env!("OUT_DIR"), "/faces.rs"));

/// The space between the lines of a paragraph.
const LEADING: i32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    /// 6x10
    Small,
    /// 7x13
    Body,
    /// 7x13, bold
    Bold,
    /// 9x15, bold
    Heading,
    /// 10x20
    Large,
}

impl Font {
    fn face(self) -> &'static Face {
        match self {
            Self::Small => &SMALL,
            Self::Body => &BODY,
            Self::Bold => &BOLD,
            Self::Heading => &HEADING,
            Self::Large => &LARGE,
        }
    }

    pub fn width(self) -> i32 {
        self.face().width.into()
    }

    pub fn height(self) -> i32 {
        self.face().height.into()
    }

    /// From one line of a paragraph to the next.
    pub fn pitch(self) -> i32 {
        self.height() + LEADING
    }

    pub fn measure(self, text: &str) -> i32 {
        text.chars().count() as i32 * self.width()
    }

    /// How many characters fit in `pixels`.
    pub fn columns(self, pixels: i32) -> usize {
        (pixels / self.width()).max(0) as usize
    }

    fn glyph(self, c: char) -> &'static [u16] {
        let c = if (' '..='~').contains(&c) { c } else { '?' };
        let height = usize::from(self.face().height);
        &self.face().rows[(c as usize - ' ' as usize) * height..][..height]
    }
}

impl Canvas {
    /// Draws a line from its top-left corner, and returns where it ends.
    pub fn text(&mut self, mut x: i32, y: i32, text: &str, font: Font, color: Color) -> i32 {
        for c in text.chars() {
            if c != ' ' {
                self.stencil(x, y, font.glyph(c), color);
            }
            x += font.width();
        }
        x
    }

    /// Draws a line whose middle is at `x`.
    pub fn text_centered(&mut self, x: i32, y: i32, text: &str, font: Font, color: Color) {
        self.text(x - font.measure(text) / 2, y, text, font, color);
    }

    /// Draws a line that ends at `x`.
    pub fn text_right(&mut self, x: i32, y: i32, text: &str, font: Font, color: Color) {
        self.text(x - font.measure(text), y, text, font, color);
    }

    /// Draws a line in the middle of `area`.
    pub fn label(&mut self, area: Rect, text: &str, font: Font, color: Color) {
        let x = area.x + (area.width - font.measure(text) + 1) / 2;
        let y = area.y + (area.height - font.height() + 1) / 2;
        self.text(x, y, text, font, color);
    }

    /// Draws as many wrapped lines as fit in `area`, and returns the top of the line after them.
    pub fn paragraph(&mut self, area: Rect, text: &str, font: Font, color: Color) -> i32 {
        let room = ((area.height + LEADING) / font.pitch()).max(0) as usize;
        let mut y = area.y;
        for line in wrap(text, font.columns(area.width)).take(room) {
            self.text(area.x, y, line, font, color);
            y += font.pitch();
        }
        y
    }
}

/// Breaks text into lines at line feeds and between words. Only a word too long for a line is cut.
pub fn wrap(text: &str, columns: usize) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(move |paragraph| {
        let mut rest = Some(paragraph);
        iter::from_fn(move || {
            let (line, after) = first_line(rest?, columns.max(1));
            rest = Some(after.trim_start_matches(' ')).filter(|after| !after.is_empty());
            Some(line.trim_end_matches(' '))
        })
    })
}

fn first_line(text: &str, columns: usize) -> (&str, &str) {
    match text.char_indices().nth(columns) {
        None => (text, ""),
        Some((end, ' ')) => text.split_at(end),
        Some((end, _)) => text.split_at(text[..end].rfind(' ').unwrap_or(end)),
    }
}
