//! A colour panel's frame memory, and what its glass makes of it.

use super::model::{Family, MADCTL_MY, Model};
use super::registers::{Format, RAMRD, RAMWR, READ_CONTINUE, Registers, WRITE_CONTINUE};
use crate::circuit::Screen;

pub type Pixel = [u8; 3];

#[derive(Clone)]
pub struct Controller {
    registers: Registers,
    /// As seen on the upright glass.
    frame: Vec<Pixel>,
    /// Whether true colours need inversion, once that is known. With some controllers, some
    /// modules need it and some do not, so ours needs what firmware first draws with.
    inverse_glass: Option<bool>,
    backlit: bool,
    /// The bits that are still to go out, and how many.
    answer: (u64, u32),
    pub revision: u64,
}

impl Controller {
    pub fn new(model: Model) -> Self {
        Self {
            registers: Registers::new(model),
            frame: vec![Pixel::default(); model.memory.0 * model.memory.1],
            inverse_glass: match model.family {
                Family::Ili9341 => Some(false),
                Family::Gc9a01 => Some(true),
                _ => None,
            },
            backlit: true,
            answer: (0, 0),
            revision: 0,
        }
    }

    pub fn model(&self) -> Model {
        self.registers.model
    }

    pub fn reset(&mut self) {
        self.watching_view(|registers| *registers = Registers::new(registers.model));
    }

    pub fn lose_power(&mut self) {
        self.reset();
        self.frame.fill(Pixel::default());
    }

    pub fn set_backlight(&mut self, lit: bool) {
        self.revision += u64::from(std::mem::replace(&mut self.backlit, lit) != lit);
    }

    pub fn receive(&mut self, bytes: &[u8], is_data: bool) {
        match (is_data, self.registers.command) {
            (true, RAMWR | WRITE_CONTINUE) => self.write_pixels(bytes),
            (true, _) => self.watching_view(|registers| {
                bytes.iter().for_each(|&byte| registers.take_argument(byte));
            }),
            (false, _) => bytes.iter().for_each(|&command| {
                self.watching_view(|registers| registers.take_command(command));
                // The frame memory's answer begins with a byte that carries nothing.
                let before_pixels = self.reads_pixels().then_some((0, u8::BITS));
                self.answer = (self.registers.answer().or(before_pixels)).unwrap_or_default();
            }),
        }
    }

    pub fn is_answering(&self) -> bool {
        self.answer.1 > 0 || self.reads_pixels()
    }

    pub fn next_bit(&mut self) -> Option<bool> {
        if self.answer.1 == 0 && self.reads_pixels() {
            let pixel = (self.registers.next_place()).map(|index| self.frame[index]);
            let [first, green, last] = self.registers.reordered(pixel.unwrap_or_default());
            self.answer = (u32::from_be_bytes([0, first, green, last]).into(), 24);
        }
        self.answer.1 = self.answer.1.checked_sub(1)?;
        Some(self.answer.0 >> self.answer.1 & 1 != 0)
    }

    pub fn stop_answering(&mut self) {
        self.answer = (0, 0);
        if self.reads_pixels() {
            self.registers.command = 0;
        }
    }

    fn reads_pixels(&self) -> bool {
        matches!(self.registers.command, RAMRD | READ_CONTINUE)
    }

    /// A panel that shows nothing is black.
    pub fn picture(&self) -> Screen {
        let (view, model) = (self.registers.view, self.model());
        let (width, height) = model.memory;
        let bits = match view.format {
            Format::Twelve => [4, 4, 4],
            Format::Sixteen => [5, 6, 5],
            Format::Eighteen => [6, 6, 6],
        };
        let mut pixels = self.frame.clone();
        let mut recolor = |change: fn(u8) -> u8| {
            let part = |pixel: Pixel, at: usize| change(pixel[at]) & u8::MAX << (8 - bits[at]);
            (pixels.iter_mut()).for_each(|pixel| *pixel = [0, 1, 2].map(|at| part(*pixel, at)));
        };
        if view.idle {
            recolor(|part| (part >> 7) * u8::MAX);
        }
        if self.inverse_glass == Some(!view.inverted) {
            recolor(|part| !part);
        }
        // Scrolling and partial mode count the controller's own lines, which may run upwards.
        let is_upside_down = model.upright & MADCTL_MY != 0;
        if is_upside_down {
            pixels.reverse();
        }
        let (top, lines) = view.scroll_area.unwrap_or((0, height));
        let shift = view
            .scroll_start
            .and_then(|start| start.checked_sub(top)?.checked_rem(lines));
        if let (Some(shift), Some(area)) =
            (shift, pixels.get_mut(top * width..(top + lines) * width))
        {
            area.rotate_left(shift * width);
        }
        let shown = |line: usize| match view.partial_area.filter(|_| view.partial) {
            _ if !(view.awake && view.on && self.backlit) => false,
            Some((first, last)) if first <= last => (first..=last).contains(&line),
            Some((first, last)) => line >= first || line <= last,
            None => true,
        };
        for (_, line) in (pixels.chunks_mut(width).enumerate()).filter(|(at, _)| !shown(*at)) {
            line.fill(Pixel::default());
        }
        if is_upside_down {
            pixels.reverse();
        }
        let ((left, top), glass) = (model.origin, model.glass);
        if glass != model.memory {
            let lines = pixels.chunks(width).skip(top).take(glass.1);
            pixels = lines
                .flat_map(|line| &line[left..][..glass.0])
                .copied()
                .collect();
        }
        if model.family == Family::Gc9a01 {
            blacken_corners(&mut pixels, glass.0);
        }
        let screen = Screen {
            width: glass.0 as u32,
            height: glass.1 as u32,
            pixels,
            bits,
        };
        screen.flipped(view.reversed)
    }

    /// The picture as the firmware means it, unless that is mirrored.
    pub fn upright(&self) -> Option<Screen> {
        Some(self.picture().turned(self.registers.turns_to_upright()?))
    }

    fn watching_view(&mut self, change: impl FnOnce(&mut Registers)) {
        let before = self.registers.view;
        change(&mut self.registers);
        self.revision += u64::from(self.registers.view != before);
    }

    fn write_pixels(&mut self, mut bytes: &[u8]) {
        let registers = &mut self.registers;
        if registers.view.on {
            self.inverse_glass.get_or_insert(registers.view.inverted);
        }
        let mut changed = false;
        loop {
            let (taken, differs) = registers.write_in_row(bytes, &mut self.frame);
            changed |= differs;
            let Some((&byte, rest)) = bytes[taken..].split_first() else {
                break;
            };
            bytes = rest;
            let Some(pixel) = registers.assemble_pixel(byte) else {
                continue;
            };
            if let Some(index) = registers.next_place() {
                changed |= std::mem::replace(&mut self.frame[index], pixel) != pixel;
            }
        }
        self.revision += u64::from(changed);
    }
}

/// Leaves the pixels whose centres are on a round glass.
fn blacken_corners(pixels: &mut [Pixel], diameter: usize) {
    let squared = |at: usize| (2 * at + 1).abs_diff(diameter).pow(2);
    for (at, pixel) in pixels.iter_mut().enumerate() {
        if squared(at % diameter) + squared(at / diameter) > diameter.pow(2) {
            *pixel = Pixel::default();
        }
    }
}
