//! What the tests of several modules share.

mod chip;
mod cycles;

pub use chip::TestChip;
pub use cycles::CycleCounter;
use proptest::prelude::Rng;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng};

/// Operands at which arithmetic tends to go wrong.
pub const EDGE_VALUES: [u32; 11] = [0, 1, 2, 8, 31, 32, 0xffff, 0x7fff_ffff, 0x8000_0000, !1, !0];

pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

/// How many seeds to try, unless `PROPTEST_CASES` asks for more or fewer.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("PROPTEST_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

/// Choices that depend only on a seed.
pub struct Random(TestRng);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(TestRng::from_seed(
            RngAlgorithm::ChaCha,
            &seed.to_le_bytes().repeat(4),
        ))
    }

    pub fn bits(&mut self) -> u32 {
        self.0.next_u32()
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        self.bits() % bound
    }

    pub fn among<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as u32) as usize]
    }

    /// One of [`EDGE_VALUES`] as often as not.
    pub fn value(&mut self) -> u32 {
        let choices = [self.among(&EDGE_VALUES), self.bits()];
        self.among(&choices)
    }
}
