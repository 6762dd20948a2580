//! A map by the address of an instruction, in which neighbours lie together.
//!
//! Code is looked up and added in runs. With an ordinary hash, each instruction of a large firmware
//! would miss the host's cache.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

pub type AddressMap<T> = HashMap<u32, T, BuildHasherDefault<AddressHasher>>;
pub type AddressSet = HashSet<u32, BuildHasherDefault<AddressHasher>>;

/// So many bytes of code stay together.
const RUN: u32 = 64;
const MIXER: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Default)]
pub struct AddressHasher(u32);

impl Hasher for AddressHasher {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = (bytes.iter()).fold(self.0, |all, &byte| all.rotate_left(8) ^ u32::from(byte));
    }

    #[inline]
    fn write_u32(&mut self, address: u32) {
        self.0 = address;
    }

    /// The map finds a place by the low bits, and tells the entries there apart by the top ones.
    #[inline]
    fn finish(&self) -> u64 {
        let mix = |value: u32| (u64::from(value).wrapping_mul(MIXER) >> u32::BITS) as u32;
        let place = mix(self.0 / RUN).wrapping_add(self.0 % RUN);
        u64::from(mix(self.0)) << u32::BITS | u64::from(place)
    }
}
