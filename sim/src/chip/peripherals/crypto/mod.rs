//! The cryptographic accelerators. Each is done as soon as it has its input, but for those that
//! work on big numbers: a loop of their powers would keep the host busy while time stood still.

mod aes;
mod cipher;
mod flash_cipher;
mod hmac;
mod montgomery;
mod rsa;
mod sha;
mod signature;

pub use flash_cipher::FlashCipher;

use super::{Efuse, Gdma, Peripheral};
use crate::bits::word_bytes;
use crate::chip::map::Block;
use crate::chip::memory::Memory;
use crate::time::Time;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crypto {
    aes: aes::Aes,
    hmac: hmac::Hmac,
    rsa: rsa::Rsa,
    sha: sha::Sha,
    signature: signature::Signature,
}

impl Crypto {
    /// The registers of a block, if it is one of these.
    pub fn block(&mut self, block: Block) -> Option<&mut dyn Peripheral> {
        Some(match block {
            Block::Aes => &mut self.aes,
            Block::Hmac => &mut self.hmac,
            Block::Rsa => &mut self.rsa,
            Block::Sha => &mut self.sha,
            Block::Signature => &mut self.signature,
            _ => return None,
        })
    }

    /// Follows up a store to any block.
    pub fn written(&mut self, block: Block, efuse: &Efuse, gdma: &mut Gdma, memory: &mut Memory) {
        match block {
            Block::Aes | Block::Sha | Block::Gdma => {
                self.aes.feed(gdma, memory);
                self.sha.feed(gdma, memory);
            }
            Block::Hmac | Block::Signature => {
                self.hmac.take_key(efuse);
                self.signature.take_key(&self.hmac);
            }
            _ => {}
        }
    }

    pub fn reset_block(&mut self, block: Block) {
        match block {
            Block::Aes => self.aes.reset(),
            Block::Hmac => self.hmac = Default::default(),
            Block::Rsa => self.rsa = Default::default(),
            Block::Sha => self.sha = Default::default(),
            Block::Signature => self.signature = Default::default(),
            _ => {}
        }
    }

    pub fn next_event(&self) -> Time {
        let ends = [self.rsa.busy_until, self.signature.busy_until];
        ends.into_iter().flatten().fold(Time::NEVER, Time::min)
    }

    pub fn advance(&mut self, now: Time) {
        self.rsa.advance(now);
        self.signature.busy_until.take_if(|until| *until <= now);
    }

    /// RSA, AES and SHA, in the order of their sources.
    pub fn interrupts(&self) -> u32 {
        self.rsa.interrupts() | self.aes.interrupts() << 1 | self.sha.interrupts() << 2
    }
}

/// The first bytes of a peripheral's buffer registers.
fn bytes_of<const N: usize>(words: &[u32]) -> [u8; N] {
    let mut bytes = word_bytes(words);
    std::array::from_fn(|_| bytes.next().unwrap_or_default())
}
