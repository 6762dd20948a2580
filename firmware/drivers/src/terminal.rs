//! Reads what a person types on the console. Nothing is echoed, so a password stays off the screen.

use core::mem;

/// Room for the longest setting, with a margin, so that its own limit is what refuses it.
const MAX_LINE: usize = 128;
const BACKSPACE: u8 = 0x08;
const DELETE: u8 = 0x7f;
const ESCAPE: u8 = 0x1b;
const CONTROL_C: u8 = 0x03;

#[derive(Debug, PartialEq, Eq)]
pub enum Command<'a> {
    /// `?` at the start of a line, which needs no Enter.
    Report,
    /// `key=value`. Blanks in the value count.
    Set(&'a str, &'a str),
    Unknown,
}

pub struct Terminal {
    line: [u8; MAX_LINE],
    /// How many bytes were typed, which may be more than were kept.
    length: usize,
    follows_escape: bool,
}

impl Default for Terminal {
    fn default() -> Self {
        Self {
            line: [0; MAX_LINE],
            length: 0,
            follows_escape: false,
        }
    }
}

impl Terminal {
    pub fn push(&mut self, byte: u8) -> Option<Command<'_>> {
        let follows_escape = mem::replace(&mut self.follows_escape, byte == ESCAPE);
        match byte {
            // The probe's frames share the port. They end in `ESC \`, and so leave nothing behind.
            ESCAPE | CONTROL_C => self.length = 0,
            b'\\' if follows_escape => {}
            b'?' if self.length == 0 => return Some(Command::Report),
            b'\r' | b'\n' => return self.end_line(),
            BACKSPACE | DELETE => self.erase(),
            _ => {
                if let Some(place) = self.line.get_mut(self.length) {
                    *place = byte;
                }
                self.length = self.length.saturating_add(1);
            }
        }
        None
    }

    /// Takes back a character, all its bytes. A line that was too long stays so.
    fn erase(&mut self) {
        let starts_character = |byte: &u8| byte & 0xc0 != 0x80;
        if let Some(line) = self.line.get(..self.length) {
            self.length = line.iter().rposition(starts_character).unwrap_or(0);
        }
    }

    fn end_line(&mut self) -> Option<Command<'_>> {
        let length = mem::take(&mut self.length);
        let line = self.line.get(..length);
        let setting = line.and_then(|line| str::from_utf8(line).ok()?.split_once('='));
        match setting {
            Some((key, value)) => Some(Command::Set(key.trim(), value)),
            None => (length > 0).then_some(Command::Unknown),
        }
    }
}
