//! What a firmware has at which address, and the bits and bytes that fonts are made of.

use std::cell::Cell;

use crate::face::{Bitmap, OPAQUE};

/// No font packs more pixels than this into a byte, on average over a firmware.
const PIXELS_PER_BYTE: usize = 64;
/// What looking at a glyph costs, in pixels.
pub const GLYPH_COST: usize = 16;

pub struct Memory {
    /// By address.
    pub segments: Vec<(u32, Vec<u8>)>,
    /// Keeps the work in proportion, however many tables point to the same glyphs.
    budget: Cell<usize>,
}

impl Memory {
    pub fn new(mut pieces: Vec<(u32, Vec<u8>)>) -> Self {
        pieces.sort_by_key(|piece| piece.0);
        let size: usize = pieces.iter().map(|piece| piece.1.len()).sum();
        let mut segments = Vec::<(u32, Vec<u8>)>::new();
        for (address, bytes) in pieces {
            match segments.last_mut() {
                Some((start, last)) if *start as usize + last.len() == address as usize => {
                    last.extend(bytes)
                }
                _ => segments.push((address, bytes)),
            }
        }
        let budget = Cell::new((size + 4096) * PIXELS_PER_BYTE);
        Self { segments, budget }
    }

    /// From the address to the end of its segment.
    pub fn at(&self, address: u32) -> Option<&[u8]> {
        self.segments.iter().find_map(|(start, bytes)| {
            let rest = bytes.get(address.checked_sub(*start)? as usize..)?;
            (address != 0 && !rest.is_empty()).then_some(rest)
        })
    }

    /// What the pointer at this offset points to.
    pub fn follow(&self, bytes: &[u8], offset: usize) -> Option<&[u8]> {
        self.at(u32_at(bytes, offset)?)
    }

    pub fn spend(&self, pixels: usize) -> Option<()> {
        self.budget.set(self.budget.get().checked_sub(pixels)?);
        Some(())
    }

    /// Takes its pixels row by row.
    pub fn bitmap(
        &self,
        (left, top): (i32, i32),
        (width, height): (usize, usize),
        mut pixel: impl FnMut(usize, usize) -> Option<u8>,
    ) -> Option<Bitmap> {
        (width.max(height) <= u8::MAX.into()).then_some(())?;
        self.spend(width * height + GLYPH_COST)?;
        let mut alpha = Vec::with_capacity(width * height);
        for y in 0..height {
            for x in 0..width {
                alpha.push(pixel(x, y)?);
            }
        }
        let (width, height) = (width as i32, height as i32);
        Some(Bitmap {
            left,
            top,
            width,
            height,
            alpha,
        })
    }
}

pub fn u16_at(bytes: &[u8], offset: usize) -> Option<u16> {
    Some(u16::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

pub fn u32_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// Up to eight bits, where each byte begins with its highest.
pub fn bits_at(bytes: &[u8], position: usize, count: usize) -> Option<u8> {
    let last = (position + count - 1) / 8;
    let pair = u16::from_be_bytes([*bytes.get(position / 8)?, *bytes.get(last)?]);
    Some((pair << (position % 8) >> (16 - count)) as u8)
}

/// The coverage of a pixel of one bit.
pub fn dot_at(bytes: &[u8], position: usize) -> Option<u8> {
    Some(bits_at(bytes, position, 1)? * OPAQUE)
}

pub fn signed(byte: u8) -> i32 {
    byte.cast_signed().into()
}
