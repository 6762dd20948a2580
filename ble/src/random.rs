//! Seeded randomness: AES in counter mode.

use crate::air::encrypt_block;

#[derive(Clone, Debug)]
pub struct Random {
    key: u128,
    counter: u128,
}

impl Random {
    pub fn new(seed: u64) -> Self {
        Self {
            key: seed.into(),
            counter: 0,
        }
    }

    /// A generator of its own, so that one user's draws do not shift another's.
    pub fn fork(&mut self) -> Self {
        Self {
            key: self.block(),
            counter: 0,
        }
    }

    pub fn block(&mut self) -> u128 {
        self.counter += 1;
        encrypt_block(self.key, self.counter)
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (self.block() % u128::from(limit)) as u32
    }

    /// At most 16.
    pub fn bytes<const N: usize>(&mut self) -> [u8; N] {
        let block = self.block().to_le_bytes();
        std::array::from_fn(|index| block[index])
    }
}
