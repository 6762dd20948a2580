//! A screen to draw on.

use std::convert::Infallible;
use std::sync::LazyLock;

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle};
use embedded_graphics::pixelcolor::Rgb888;
use embedded_graphics::prelude::*;
use embedded_graphics::text::{Baseline, Text};

use crate::canvas::Rgb;
use crate::face::Drawing;
use crate::{Alphabet, BuiltIn, Canvas, Face, Faces, Reading};

pub const WHITE: Rgb = [255; 3];
static BUILT_IN: LazyLock<BuiltIn> = LazyLock::new(|| BuiltIn::new(Alphabet::Latin1, &[]));

pub struct Picture {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<Rgb>,
}

impl OriginDimensions for Picture {
    fn size(&self) -> Size {
        Size::new(self.width, self.height)
    }
}

impl DrawTarget for Picture {
    type Color = Rgb888;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<Rgb888>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        for Pixel(at, color) in pixels {
            if self.bounding_box().contains(at) {
                self.pixels[at.y as usize * self.width as usize + at.x as usize] =
                    [color.r(), color.g(), color.b()];
            }
        }
        Ok(())
    }
}

fn mix(from: Rgb, to: Rgb, share: u32, whole: u32) -> Rgb {
    std::array::from_fn(|at| {
        ((u32::from(from[at]) * (whole - share) + u32::from(to[at]) * share) / whole) as u8
    })
}

impl Picture {
    pub fn blank(width: u32, height: u32) -> Self {
        let pixels = vec![[0, 0, 80]; (width * height) as usize];
        Self {
            width,
            height,
            pixels,
        }
    }

    pub fn with(mut self, drawing: impl Drawable<Color = Rgb888>) -> Self {
        let Ok(_) = drawing.draw(&mut self);
        self
    }

    pub fn styled(self, text: &str, (x, y): (i32, i32), style: MonoTextStyle<Rgb888>) -> Self {
        self.with(Text::with_baseline(
            text,
            Point::new(x, y),
            style,
            Baseline::Top,
        ))
    }

    pub fn text(self, text: &str, at: (i32, i32), font: &MonoFont) -> Self {
        self.styled(text, at, MonoTextStyle::new(font, Rgb888::WHITE))
    }

    pub fn turned(&self) -> Self {
        let (width, height) = (self.height, self.width);
        let pixels = (0..width * height).map(|i| self.at(i / width, width - 1 - i % width));
        Self {
            width,
            height,
            pixels: pixels.collect(),
        }
    }

    pub fn gradient((width, height): (u32, u32), from: Rgb, to: Rgb, is_across: bool) -> Self {
        let pixel = |index: u32| match is_across {
            true => mix(from, to, index % width, width),
            false => mix(from, to, index / width, height),
        };
        Self {
            width,
            height,
            pixels: (0..width * height).map(pixel).collect(),
        }
    }

    /// `#` is white, and there is a margin.
    pub fn of_art(rows: &[&str]) -> Self {
        let mut picture = Self::blank(rows[0].len() as u32 + 8, rows.len() as u32 + 8);
        for (y, row) in (4..).zip(rows) {
            for (x, _) in row.match_indices('#') {
                picture.pixels[y * picture.width as usize + 4 + x] = WHITE;
            }
        }
        picture
    }

    /// From a pen on the baseline.
    pub fn write(mut self, text: &str, mut pen: (i32, i32), font: &[Drawing], ink: Rgb) -> Self {
        for c in text.chars() {
            let drawing = font.iter().find(|it| it.code == c.into()).unwrap();
            for ((x, y), alpha) in drawing.bitmap.ink() {
                let index = (pen.1 + y) * self.width as i32 + pen.0 + x;
                if let Some(pixel) = self.pixels.get_mut(index as usize) {
                    *pixel = mix(*pixel, ink, alpha.into(), 255);
                }
            }
            pen.0 += drawing.advance;
        }
        self
    }

    pub fn in_16_bits(mut self) -> Self {
        let cut = |value: u8, bits: u8| value & !(u8::MAX >> bits) | value >> bits;
        for [red, green, blue] in &mut self.pixels {
            [*red, *green, *blue] = [cut(*red, 5), cut(*green, 6), cut(*blue, 5)];
        }
        self
    }

    pub fn at(&self, x: u32, y: u32) -> Rgb {
        self.pixels[(y * self.width + x) as usize]
    }

    /// Each pixel becomes a square, and the whole is moved off the grid.
    pub fn enlarged(&self, factor: u32) -> Self {
        let mut large = Self::blank(self.width * factor + 1, self.height * factor + 1);
        for index in 0..large.pixels.len() as u32 {
            let [x, y] = [index % large.width, index / large.width].map(|at| at.saturating_sub(1));
            large.pixels[index as usize] = self.at(x / factor, y / factor);
        }
        large
    }

    pub fn canvas(&self) -> Canvas<'_> {
        Canvas::new(self.width, &self.pixels)
    }

    pub fn read_among(&self, faces: &Faces) -> Reading {
        crate::read(&self.canvas(), faces, &BUILT_IN)
    }

    pub fn read_with(&self, faces: Vec<Face>) -> Reading {
        self.read_among(&Faces::new(faces))
    }

    pub fn read(&self) -> Reading {
        self.read_with(Vec::new())
    }

    pub fn lines(&self) -> Vec<String> {
        self.read().lines().collect()
    }
}
