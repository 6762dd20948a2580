//! Seeded randomness.

/// The generator from which a [`World`](crate::World) draws, and from which a test can draw its own
/// choices. It is SplitMix64. Snapshots depend on its stream, so no release changes that.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// A generator of its own, so that one user's draws do not shift another's.
    pub fn fork(&mut self) -> Self {
        Self(self.next_u64())
    }

    /// As [`fork`](Self::fork), but without a draw from this one. Each `key` gives another.
    pub(crate) fn branch(&self, key: u64) -> Self {
        Self(self.0 ^ Self(key).next_u64()).fork()
    }

    pub fn next_u64(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// From `low` to `high`, which is included.
    pub fn between(&mut self, low: u64, high: u64) -> u64 {
        low + self.next_u64() % (high - low + 1)
    }

    /// True with this probability, from 0 to 1.
    pub fn chance(&mut self, share: f64) -> bool {
        ((self.next_u64() >> 11) as f64) < share * (1_u64 << 53) as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stream_is_splitmix64() {
        let mut random = Random::new(0);
        assert_eq!(random.next_u64(), 0xe220_a839_7b1d_cdaf);
        assert_eq!(random.next_u64(), 0x6e78_9e6a_a1b9_65f4);
    }
}
