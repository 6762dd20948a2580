//! Bits, words and bytes.

use std::ops::{BitAnd, BitOr, BitOrAssign, BitXor, Not};

pub use shakedown_cpu::bits::{Field, bit, ones, sign_extend, when};

/// The 64-bit value of a pair of registers.
pub const fn join(high: u32, low: u32) -> u64 {
    (high as u64) << 32 | low as u64
}

/// A peripheral's buffer registers as the bytes that they hold.
pub fn word_bytes(words: &[u32]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.to_le_bytes())
}

/// Overwrites the first bytes of a peripheral's buffer registers.
pub fn fill_words(words: &mut [u32], bytes: &[u8]) {
    for (word, new) in words.iter_mut().zip(bytes.chunks(4)) {
        let mut merged = word.to_le_bytes();
        merged[..new.len()].copy_from_slice(new);
        *word = u32::from_le_bytes(merged);
    }
}

/// Exactly `N` bytes, of two hexadecimal digits each.
pub fn parse_hex<const N: usize>(text: &str) -> Option<[u8; N]> {
    let digits: Option<Vec<_>> = text.chars().map(|digit| digit.to_digit(16)).collect();
    let digits = digits.filter(|digits| digits.len() == 2 * N)?;
    Some(std::array::from_fn(|at| {
        (digits[2 * at] << 4 | digits[2 * at + 1]) as u8
    }))
}

/// A set of small numbers, such as pads.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct BitSet(pub u64);

impl BitSet {
    pub const CAPACITY: usize = u64::BITS as usize;
    pub const EMPTY: Self = Self(0);

    pub const fn single(number: usize) -> Self {
        Self(1 << number)
    }

    /// `count` is at least 1.
    pub const fn below(count: usize) -> Self {
        Self(u64::MAX >> (Self::CAPACITY - count))
    }

    pub const fn of(numbers: &[usize]) -> Self {
        match numbers {
            [] => Self::EMPTY,
            [first, rest @ ..] => Self(1 << *first | Self::of(rest).0),
        }
    }

    /// Its first 32 numbers, or its second, as a register holds them.
    pub fn word(self, index: u32) -> u32 {
        (self.0 >> (32 * index)) as u32
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn contains(self, number: usize) -> bool {
        self.0 >> number & 1 != 0
    }

    pub fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn insert(&mut self, number: usize) {
        self.0 |= 1 << number;
    }

    pub fn set(&mut self, number: usize, is_member: bool) {
        self.0 = self.0 & !(1 << number) | u64::from(is_member) << number;
    }

    /// Lowest first.
    pub fn iter(self) -> impl Iterator<Item = usize> {
        ones(self.0)
    }
}

impl FromIterator<usize> for BitSet {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        (numbers.into_iter()).fold(Self::EMPTY, |set, number| set | Self::single(number))
    }
}

impl BitOr for BitSet {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for BitSet {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for BitSet {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitXor for BitSet {
    type Output = Self;
    fn bitxor(self, other: Self) -> Self {
        Self(self.0 ^ other.0)
    }
}

impl Not for BitSet {
    type Output = Self;
    fn not(self) -> Self {
        Self(!self.0)
    }
}
