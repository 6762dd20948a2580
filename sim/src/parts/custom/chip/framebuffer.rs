//! A chip's display: red, green, blue and alpha for each pixel, shown on black.

use std::ops::Range;

use super::api::VOID;
use super::machine::Arguments;
use super::running::Running;
use super::{Context, Result};
use crate::circuit::{Role, Screen};
use crate::parts::Attributes;
use crate::parts::displays::Mounting;

const PIXEL: usize = 4;
/// So many bytes are copied for the price of an instruction.
const BYTES_PER_INSTRUCTION: u32 = 16;

#[derive(Clone)]
pub struct Framebuffer {
    size: Option<[u32; 2]>,
    mounting: Mounting,
    /// Empty while it is black.
    bytes: Vec<u8>,
    revision: u64,
}

impl Framebuffer {
    pub fn new(size: Option<[u32; 2]>, attributes: &Attributes) -> Self {
        // Any attribute means what the chip makes of it.
        let turned = Attributes {
            values: &Default::default(),
            degrees: attributes.degrees,
        };
        Self {
            size,
            mounting: Mounting::of(&turned),
            bytes: Vec::new(),
            revision: 0,
        }
    }

    pub fn role(&self) -> Role {
        let display = |[width, height]: [u32; 2]| self.mounting.display(width as _, height as _);
        self.size.map_or(Role::Other, display)
    }

    pub fn clear(&mut self) {
        self.bytes = Vec::new();
        self.revision += 1;
    }

    pub fn revision(&self) -> Option<u64> {
        self.size.map(|_| self.revision)
    }

    pub fn upright(&self) -> Option<Screen> {
        let [width, height] = self.size?;
        let on_black = |&[red, green, blue, alpha]: &[u8; PIXEL]| {
            [red, green, blue].map(|it| (u16::from(it) * u16::from(alpha) / 255) as u8)
        };
        let mut pixels = Vec::from_iter(self.bytes.as_chunks().0.iter().map(on_black));
        pixels.resize((width * height) as usize, [0; 3]);
        Some(Screen {
            width,
            height,
            pixels,
            bits: [8; 3],
        })
    }

    pub fn as_mounted(&self) -> Option<Screen> {
        Some(self.mounting.show(self.upright()?))
    }
}

pub fn init(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let size = cx.package.framebuffer.size;
    let size = size.ok_or("asked for a framebuffer, but its .json file has no `display`")?;
    for (index, side) in size.into_iter().enumerate() {
        chip.machine.write(given.word(index), &side.to_le_bytes())?;
    }
    Ok(0.0)
}

/// As much of what a call names as there is.
fn span(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<Range<usize>> {
    let framebuffer = &mut cx.package.framebuffer;
    let [width, height] = framebuffer.size.unwrap_or_default();
    let size = (width * height) as usize * PIXEL;
    framebuffer.bytes.resize(size, 0);
    let (start, length) = (given.word(1) as usize, given.word(3));
    let end = start.saturating_add(length as usize);
    if end > size {
        let text = format!("its program goes past the {size} bytes of its framebuffer");
        chip.warn("framebuffer", &text, cx);
    }
    let span = start.min(size)..end.min(size);
    (chip.machine).charge((span.len() as u32 / BYTES_PER_INSTRUCTION).into())?;
    Ok(span)
}

pub fn read(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let span = span(chip, given, cx)?;
    (chip.machine).write(given.word(2), &cx.package.framebuffer.bytes[span])?;
    VOID
}

pub fn write(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let span = span(chip, given, cx)?;
    let new = chip.machine.bytes(given.word(2), span.len() as u32)?;
    let framebuffer = &mut cx.package.framebuffer;
    if framebuffer.bytes[span.clone()] != *new {
        framebuffer.bytes[span].copy_from_slice(new);
        framebuffer.revision += 1;
    }
    VOID
}
