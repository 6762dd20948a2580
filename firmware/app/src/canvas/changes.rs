//! Finds what changed by keeping a checksum of each 16x16 tile.
//!
//! A second copy of the picture would be exact, but there is no room for one beside Wi-Fi. A change
//! within one word always shows in the checksum; any other is missed once in 2^32.

use super::{HEIGHT, PIXELS_PER_WORD, Row, WIDTH};

const SIDE: usize = 16;
const COLUMNS: usize = WIDTH / SIDE;
const BANDS: usize = HEIGHT / SIDE;
const WORDS_PER_TILE: usize = SIDE / PIXELS_PER_WORD;

/// A part of the canvas to send to the panel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub x: u16,
    pub y: u16,
    pub width: u16,
    pub height: u16,
}

pub(super) struct Tiles {
    sums: [[u32; COLUMNS]; BANDS],
    /// For each band of tiles, a bit for each tile that is still to be reported.
    changed: [u16; BANDS],
    /// Whether `sums` describe the picture as it is now.
    current: bool,
    /// Whether the panel has been given a whole picture.
    shown: bool,
}

impl Tiles {
    pub const fn new() -> Self {
        Self {
            sums: [[0; COLUMNS]; BANDS],
            changed: [0; BANDS],
            current: false,
            shown: false,
        }
    }

    pub fn touch(&mut self) {
        self.current = false;
    }

    pub fn invalidate(&mut self) {
        self.current = false;
        self.shown = false;
    }

    /// The first run of changed tiles, and as many bands below as changed there too.
    pub fn next_change(&mut self, rows: &[Row; HEIGHT]) -> Option<Region> {
        if !self.current {
            self.compare(rows);
        }
        let top = self.changed.iter().position(|&band| band != 0)?;
        let left = self.changed[top].trailing_zeros() as usize;
        let width = (self.changed[top] >> left).trailing_ones() as usize;
        let run = ((1 << width) - 1) << left;
        let mut height = 0;
        for band in &mut self.changed[top..] {
            if *band & run != run {
                break;
            }
            *band &= !run;
            height += 1;
        }
        let [x, y, width, height] = [left, top, width, height].map(|tiles| (tiles * SIDE) as u16);
        Some(Region {
            x,
            y,
            width,
            height,
        })
    }

    fn compare(&mut self, rows: &[Row; HEIGHT]) {
        for (band, rows) in rows.as_chunks::<SIDE>().0.iter().enumerate() {
            for column in 0..COLUMNS {
                let sum = checksum(rows, column * WORDS_PER_TILE);
                if sum != self.sums[band][column] || !self.shown {
                    self.sums[band][column] = sum;
                    self.changed[band] |= 1 << column;
                }
            }
        }
        self.current = true;
        self.shown = true;
    }
}

fn checksum(rows: &[Row; SIDE], word: usize) -> u32 {
    /// Odd, so that multiplying by it loses nothing, and with its bits well spread.
    const MULTIPLIER: u32 = 0x9e37_79b1;
    let mix = |sum: u32, word: u32| {
        let sum = (sum ^ word).wrapping_mul(MULTIPLIER);
        (sum ^ (sum >> 15)).wrapping_mul(MULTIPLIER)
    };
    rows.iter()
        .fold(0, |sum, row| mix(mix(sum, row[word]), row[word + 1]))
}
