//! The games' only source of chance.
//!
//! This is SplitMix64, written out so that no upgrade of a library can change its stream: saved
//! games and accepted snapshots depend on every number that it gives.

use serde::{Deserialize, Serialize};

const GOLDEN_GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;

/// A seeded generator whose whole state is one number. Not for secrets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rng(u64);

impl Rng {
    pub const fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A generator that depends on this one's state and on `label`, such as a player's name.
    pub fn keyed(&self, label: &[u8]) -> Self {
        let absorb = |rng: Self, word: u64| Self(Self(rng.0 ^ word).next_u64());
        let start = absorb(self.clone(), label.len() as u64);
        label
            .iter()
            .fold(start, |rng, &byte| absorb(rng, byte.into()))
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(GOLDEN_GAMMA);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// A number in `0..bound`, the same on 32-bit and 64-bit machines; 0 if `bound` is 0.
    pub fn below(&mut self, bound: usize) -> usize {
        ((u128::from(self.next_u64()) * bound as u128) >> 64) as usize
    }

    /// One of `items`, each as likely as the next. Walks them twice rather than allocating.
    pub fn choose<I>(&mut self, items: I) -> Option<I::Item>
    where
        I: IntoIterator<IntoIter: Clone>,
    {
        let mut items = items.into_iter();
        let index = self.below(items.clone().count());
        items.nth(index)
    }
}
