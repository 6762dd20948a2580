//! A picture of a display.

use super::{Attributes, Role};

/// A display's pixels as mounted, row by row from the top left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Screen {
    pub width: u32,
    pub height: u32,
    /// Red, green and blue, widened to eight bits by shifting alone, as Wokwi does.
    pub pixels: Vec<[u8; 3]>,
    /// How many bits of each the panel was given.
    pub bits: [u8; 3],
}

/// How a diagram has a display turned, and its glass wired.
#[derive(Clone, Copy)]
pub(super) struct Mounting {
    swapped: bool,
    flipped: [bool; 2],
    quarter_turns: u32,
}

impl Mounting {
    pub fn of(attributes: &Attributes) -> Self {
        Self {
            swapped: attributes.flag("swapXY", false),
            flipped: ["flipHorizontal", "flipVertical"].map(|name| attributes.flag(name, false)),
            quarter_turns: (attributes.degrees / 90.0).round().rem_euclid(4.0) as u32,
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

impl Screen {
    pub(crate) fn flipped(mut self, [across, down]: [bool; 2]) -> Self {
        if down {
            self.pixels.reverse();
        }
        if across != down {
            (self.pixels.chunks_mut(self.width as usize)).for_each(<[_]>::reverse);
        }
        self
    }

    /// Turned clockwise.
    pub(crate) fn turned(self, quarters: u32) -> Self {
        (0..quarters).fold(self, |screen, _| {
            let (width, height) = (screen.width as usize, screen.height as usize);
            let pixels = &screen.pixels;
            let column = |x| (0..height).rev().map(move |y| pixels[y * width + x]);
            Self {
                width: screen.height,
                height: screen.width,
                pixels: (0..width).flat_map(column).collect(),
                bits: screen.bits,
            }
        })
    }
}
