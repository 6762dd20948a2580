//! Turns rows of pixels into decisions that are easy to guess, and back.
//!
//! This is part of the protocol: any change to it needs a new kind of message.

use super::Row;
use super::coder::{Coder, Odds};

const RECENT_COLORS: usize = 8;
/// The combinations of the six comparisons that describe a pixel's neighbourhood.
const NEIGHBOURHOODS: usize = 1 << 6;

/// Starts afresh in every frame, so that each can be read on its own.
pub struct Model {
    tile_is_sent: [Odds; 2],
    last_tile_was_sent: bool,
    row_repeats: [Odds; 4],
    /// A bit for each of the last two rows that repeated the one before it.
    repeats: usize,
    is_as_left: [Odds; NEIGHBOURHOODS],
    is_as_above: [Odds; NEIGHBOURHOODS],
    is_recent: [Odds; RECENT_COLORS],
    bit_is_set: [Odds; u16::BITS as usize],
    /// Most recent first.
    recent: [u16; RECENT_COLORS],
    /// The two rows that were coded last, whichever tile they were in.
    above: Row,
    two_above: Row,
}

impl Model {
    pub fn new() -> Self {
        Self {
            tile_is_sent: [Odds::EVEN; _],
            last_tile_was_sent: false,
            row_repeats: [Odds::EVEN; _],
            repeats: 0,
            is_as_left: [Odds::EVEN; _],
            is_as_above: [Odds::EVEN; _],
            is_recent: [Odds::EVEN; _],
            bit_is_set: [Odds::EVEN; _],
            recent: [0; _],
            above: Row::default(),
            two_above: Row::default(),
        }
    }

    pub fn tile(&mut self, coder: &mut impl Coder, is_sent: bool) -> bool {
        let odds = &mut self.tile_is_sent[usize::from(self.last_tile_was_sent)];
        self.last_tile_was_sent = coder.decide(odds, is_sent);
        self.last_tile_was_sent
    }

    /// A writer leaves the row as it is, and a reader fills it in.
    pub fn row(&mut self, coder: &mut impl Coder, row: &mut [u16]) {
        let above = &self.above[..row.len()];
        let repeats = coder.decide(&mut self.row_repeats[self.repeats], row == above);
        self.repeats = (self.repeats << 1 | usize::from(repeats)) % self.row_repeats.len();
        if repeats {
            row.copy_from_slice(above);
        } else {
            for x in 0..row.len() {
                row[x] = self.pixel(coder, row, x);
            }
        }
        self.two_above = self.above;
        self.above[..row.len()].copy_from_slice(row);
    }

    fn pixel(&mut self, coder: &mut impl Coder, row: &[u16], x: usize) -> u16 {
        let above = self.above[x];
        let before = |row: &[u16], steps| x.checked_sub(steps).map_or(above, |x| row[x]);
        let left = before(row, 1);
        let neighbourhood = [
            x == 0,
            above == left,
            before(&self.above, 1) == left,
            self.above.get(x + 1) == Some(&left),
            before(row, 2) == left,
            self.two_above[x] == above,
        ];
        let context = (neighbourhood.into_iter()).fold(0, |bits, bit| bits << 1 | usize::from(bit));
        if coder.decide(&mut self.is_as_left[context], row[x] == left) {
            return left;
        }
        let color =
            if above != left && coder.decide(&mut self.is_as_above[context], row[x] == above) {
                above
            } else {
                self.other_color(coder, row[x], [left, above])
            };
        let place = self.recent.iter().position(|&recent| recent == color);
        self.recent[..=place.unwrap_or(RECENT_COLORS - 1)].rotate_right(1);
        self.recent[0] = color;
        color
    }

    fn other_color(&mut self, coder: &mut impl Coder, color: u16, ruled_out: [u16; 2]) -> u16 {
        let candidates = self.recent.iter().filter(|it| !ruled_out.contains(it));
        for (&candidate, odds) in candidates.zip(&mut self.is_recent) {
            if coder.decide(odds, color == candidate) {
                return candidate;
            }
        }
        let bits = self.bit_is_set.iter_mut().zip(0..);
        bits.map(|(odds, bit)| u16::from(coder.decide(odds, color >> bit & 1 == 1)) << bit)
            .sum()
    }
}
