//! How a diagram has a display turned, and its glass wired.

use crate::circuit::{Role, Screen};
use crate::parts::Attributes;

#[derive(Clone, Copy)]
pub struct Mounting {
    swapped: bool,
    flipped: [bool; 2],
    quarter_turns: u32,
}

impl Mounting {
    pub fn of(attributes: &Attributes) -> Self {
        Self {
            swapped: attributes.flag("swapXY", false),
            flipped: ["flipHorizontal", "flipVertical"].map(|name| attributes.flag(name, false)),
            quarter_turns: attributes.quarter_turns(),
        }
    }

    pub fn display(self, width: usize, height: usize) -> Role {
        let (width, height) = match self.quarter_turns.is_multiple_of(2) != self.swapped {
            true => (width as u32, height as u32),
            false => (height as u32, width as u32),
        };
        Role::Display { width, height }
    }

    pub fn show(self, glass: Screen) -> Screen {
        let glass = glass
            .turned(self.swapped.into())
            .flipped([self.swapped, false]);
        glass.flipped(self.flipped).turned(self.quarter_turns)
    }
}
