//! Bits, words and bytes.

pub use shakedown_cpu::bits::{Field, bit, ones, when};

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
