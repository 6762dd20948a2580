//! Turns a changed area of a 4-bit canvas into the panel's bytes, a strip at a time: a whole
//! screen in full colour would take 150 KB.

/// The canvas keeps this many pixels in a word, the leftmost in the lowest four bits.
const PIXELS_PER_WORD: usize = 8;
/// Sixteen whole rows, which keep the bus from the keypad for 1.5 ms.
const CAPACITY: usize = 240 * 16;

/// A rectangle of pixels. `x` and `width` are multiples of eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub x: u16,
    pub y: u16,
    pub width: u16,
    pub height: u16,
}

impl Area {
    /// Cuts the area into bands that each fit a [`Strip`], from the top down.
    pub fn bands(self) -> impl Iterator<Item = Self> {
        let rows = CAPACITY as u16 / self.width.max(1);
        let bottom = self.y + if self.width == 0 { 0 } else { self.height };
        (self.y..bottom).step_by(rows.into()).map(move |y| Self {
            y,
            height: rows.min(bottom - y),
            ..self
        })
    }
}

/// A palette, as the four bytes to send for each possible pair of pixels.
pub struct Colours([u32; 256]);

impl Colours {
    pub const fn new(rgb565: &[u16; 16]) -> Self {
        let mut pairs = [0; 256];
        let mut pair = 0;
        while pair < pairs.len() {
            let [a, b] = rgb565[pair % 16].to_be_bytes();
            let [c, d] = rgb565[pair / 16].to_be_bytes();
            pairs[pair] = u32::from_ne_bytes([a, b, c, d]);
            pair += 1;
        }
        Self(pairs)
    }
}

/// Pixels that are ready for the wire, and where they go.
pub struct Strip {
    area: Area,
    pairs: [u32; CAPACITY / 2],
}

impl Strip {
    pub const EMPTY: Self = Self {
        area: Area {
            x: 0,
            y: 0,
            width: 0,
            height: 0,
        },
        pairs: [0; CAPACITY / 2],
    };

    /// Takes one of [`Area::bands`] from a canvas whose row `y` is `row(y)`.
    pub fn fill<'a>(&mut self, band: Area, colours: &Colours, row: impl Fn(usize) -> &'a [u32]) {
        self.area = band;
        let first = usize::from(band.x) / PIXELS_PER_WORD;
        let words = usize::from(band.width) / PIXELS_PER_WORD;
        let lines = self.pairs.as_chunks_mut::<4>().0.chunks_exact_mut(words);
        for (y, line) in (band.y..band.y + band.height).zip(lines) {
            for (pairs, word) in line.iter_mut().zip(&row(y.into())[first..]) {
                let pair = |shift: u32| colours.0[usize::from((word >> shift) as u8)];
                *pairs = [pair(0), pair(8), pair(16), pair(24)];
            }
        }
    }

    pub fn area(&self) -> Area {
        self.area
    }

    /// RGB565, high byte first, row by row.
    pub fn bytes(&self) -> &[u8] {
        let pixels = usize::from(self.area.width) * usize::from(self.area.height);
        bytemuck::cast_slice(&self.pairs[..pixels / 2])
    }
}
