//! Seeded random bytes. rustls takes only a static source, so each session lends its own to the
//! thread while it works.

use std::cell::Cell;

use rsa::rand_core::{TryCryptoRng, TryRng};
use rustls::crypto::{GetRandomFailed, SecureRandom};
use sha2::{Digest, Sha256};

thread_local!(static LENT: Cell<Option<Random>> = const { Cell::new(None) });

/// A chain of hashes.
#[derive(Clone, Copy)]
pub struct Random([u8; 32]);

impl Random {
    pub fn new(seed: &[u8]) -> Self {
        Self(Sha256::digest(seed).into())
    }

    pub fn lend<T>(&mut self, work: impl FnOnce() -> T) -> T {
        LENT.set(Some(*self));
        let result = work();
        *self = LENT.take().unwrap_or(*self);
        result
    }

    fn fill(&mut self, bytes: &mut [u8]) {
        for piece in bytes.chunks_mut(self.0.len()) {
            let block = Sha256::new_with_prefix(self.0).chain_update("output");
            piece.copy_from_slice(&block.finalize()[..piece.len()]);
            *self = Self::new(&self.0);
        }
    }
}

/// The source that is lent at the moment.
#[derive(Debug)]
pub struct Lent;

impl Lent {
    pub fn bytes<const N: usize>() -> Result<[u8; N], GetRandomFailed> {
        let mut bytes = [0; N];
        Self.fill(&mut bytes).map(|()| bytes)
    }
}

impl SecureRandom for Lent {
    fn fill(&self, bytes: &mut [u8]) -> Result<(), GetRandomFailed> {
        let mut random = LENT.get().ok_or(GetRandomFailed)?;
        random.fill(bytes);
        LENT.set(Some(random));
        Ok(())
    }
}

impl TryRng for Lent {
    type Error = rustls::Error;

    fn try_next_u32(&mut self) -> Result<u32, Self::Error> {
        Ok(u32::from_le_bytes(Self::bytes()?))
    }

    fn try_next_u64(&mut self) -> Result<u64, Self::Error> {
        Ok(u64::from_le_bytes(Self::bytes()?))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Self::Error> {
        Ok(self.fill(bytes)?)
    }
}

impl TryCryptoRng for Lent {}
