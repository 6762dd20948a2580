//! A screen for firmware that draws straight to its panel.

use embedded_graphics_core::pixelcolor::{IntoStorage, Rgb565};
use embedded_graphics_core::prelude::{Dimensions, DrawTarget, Pixel, Point, PointsIter};
use embedded_graphics_core::primitives::Rectangle;

use crate::Screen;

const MAX_COLORS: usize = 256;

/// Passes all drawing on to a display, and keeps a copy for the probe.
///
/// The copy takes 1, 2, 4, 8 or 16 bits a pixel, the most that its buffer has room for. Below 16,
/// the screen can show 2, 4, 16 or 256 colours at a time. With more, the probe reports that rather
/// than a wrong picture, until the whole screen is next filled with one colour.
pub struct Mirror<'a, D> {
    /// What is drawn on it directly is missed.
    pub display: D,
    copy: Shadow<'a>,
}

impl<'a, D: DrawTarget> Mirror<'a, D> {
    /// The display is taken to be black.
    ///
    /// # Panics
    /// If the buffer has less than a bit for each pixel.
    pub fn new(display: D, buffer: &'a mut [u8]) -> Self {
        let area = display.bounding_box();
        let pixels = area.size.width as usize * area.size.height as usize;
        let mut depths = [16, 8, 4, 2, 1].into_iter();
        let bits = depths.find(|bits| pixels * bits <= 8 * buffer.len());
        buffer.fill(0);
        let copy = Shadow {
            area,
            buffer,
            bits: bits.expect("a mirror's buffer needs at least a bit for each pixel"),
            palette: [0; MAX_COLORS],
            uses: core::array::from_fn(|index| if index == 0 { pixels as u32 } else { 0 }),
            revision: 0,
            has_overflowed: false,
        };
        Self { display, copy }
    }
}

struct Shadow<'a> {
    area: Rectangle,
    buffer: &'a mut [u8],
    bits: usize,
    palette: [u16; MAX_COLORS],
    /// How many pixels have each colour of the palette; one that none has can be replaced.
    uses: [u32; MAX_COLORS],
    revision: u32,
    has_overflowed: bool,
}

impl Shadow<'_> {
    fn has_palette(&self) -> bool {
        self.bits <= 8
    }

    /// The byte of a pixel's index into the palette, and its shift and mask there.
    fn place(&self, pixel: usize) -> (usize, usize, u8) {
        let bit = pixel * self.bits;
        (bit / 8, bit % 8, u8::MAX >> (8 - self.bits))
    }

    fn index(&self, pixel: usize) -> usize {
        let (byte, shift, mask) = self.place(pixel);
        usize::from(self.buffer[byte] >> shift & mask)
    }

    fn get(&self, pixel: usize) -> u16 {
        match self.has_palette() {
            true => self.palette[self.index(pixel)],
            false => u16::from_le_bytes(self.buffer.as_chunks().0[pixel]),
        }
    }

    fn set(&mut self, point: Point, color: impl Into<Rgb565>) {
        if !self.area.contains(point) {
            return;
        }
        let Point { x, y } = point - self.area.top_left;
        let pixel = y as usize * self.area.size.width as usize + x as usize;
        let color = color.into().into_storage();
        self.revision = self.revision.wrapping_add(1);
        if !self.has_palette() {
            self.buffer.as_chunks_mut().0[pixel] = color.to_le_bytes();
            return;
        }
        let old = self.index(pixel);
        self.uses[old] -= 1;
        let mut indices = 0..1 << self.bits;
        let known = indices.clone().find(|&index| self.palette[index] == color);
        let found = known.or_else(|| indices.find(|&index| self.uses[index] == 0));
        match found {
            Some(index) => self.palette[index] = color,
            None => self.has_overflowed = true,
        }
        let (index, (byte, shift, mask)) = (found.unwrap_or(old), self.place(pixel));
        self.uses[index] += 1;
        self.buffer[byte] = self.buffer[byte] & !(mask << shift) | (index as u8) << shift;
    }

    fn fill(&mut self, area: &Rectangle, color: Rgb565) {
        let area = area.intersection(&self.area);
        if area == self.area && self.has_palette() {
            self.buffer.fill(0);
            self.uses = [0; MAX_COLORS];
            self.uses[0] = area.size.width * area.size.height;
            self.palette[0] = color.into_storage();
            (self.revision, self.has_overflowed) = (self.revision.wrapping_add(1), false);
        } else {
            area.points().for_each(|point| self.set(point, color));
        }
    }
}

impl<D> Dimensions for Mirror<'_, D> {
    fn bounding_box(&self) -> Rectangle {
        self.copy.area
    }
}

impl<D: DrawTarget<Color: Into<Rgb565>>> DrawTarget for Mirror<'_, D> {
    type Color = D::Color;
    type Error = D::Error;

    fn draw_iter<I>(&mut self, pixels: I) -> Result<(), D::Error>
    where
        I: IntoIterator<Item = Pixel<D::Color>>,
    {
        let note = |&Pixel(point, color): &Pixel<D::Color>| self.copy.set(point, color);
        self.display.draw_iter(pixels.into_iter().inspect(note))
    }

    fn fill_contiguous<I>(&mut self, area: &Rectangle, colors: I) -> Result<(), D::Error>
    where
        I: IntoIterator<Item = D::Color>,
    {
        let noted = area.points().zip(colors).map(|(point, color)| {
            self.copy.set(point, color);
            color
        });
        self.display.fill_contiguous(area, noted)
    }

    fn fill_solid(&mut self, area: &Rectangle, color: D::Color) -> Result<(), D::Error> {
        self.copy.fill(area, color.into());
        self.display.fill_solid(area, color)
    }

    fn clear(&mut self, color: D::Color) -> Result<(), D::Error> {
        self.copy.fill(&self.bounding_box(), color.into());
        self.display.clear(color)
    }
}

impl<D> Screen for Mirror<'_, D> {
    fn size(&self) -> (u16, u16) {
        let size = self.copy.area.size;
        (size.width as u16, size.height as u16)
    }

    fn read(&self, x: usize, y: usize, pixels: &mut [u16]) {
        let first = y * self.copy.area.size.width as usize + x;
        for (place, pixel) in pixels.iter_mut().zip(first..) {
            *place = self.copy.get(pixel);
        }
    }

    fn revision(&self) -> Option<u32> {
        Some(self.copy.revision)
    }

    fn flaw(&self) -> Option<&str> {
        let flaw = "the screen has more colours than the mirror's buffer can tell apart";
        self.copy.has_overflowed.then_some(flaw)
    }
}
