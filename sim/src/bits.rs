//! Bit fields, written as data sheets write them.

/// Bits `high` down to `low` of a word.
#[derive(Clone, Copy, Debug)]
pub struct Field(pub u32, pub u32);

impl Field {
    pub const fn of(self, word: u32) -> u32 {
        (word & self.mask()) >> self.1
    }

    /// A word that holds `value` in this field.
    pub const fn with(self, value: u32) -> u32 {
        (value << self.1) & self.mask()
    }

    pub const fn mask(self) -> u32 {
        (u32::MAX >> (31 - self.0)) & (u32::MAX << self.1)
    }
}

pub const fn bit(number: u32) -> u32 {
    1 << number
}

/// `flags` if the condition holds, else none.
pub const fn when(condition: bool, flags: u32) -> u32 {
    if condition { flags } else { 0 }
}

pub const fn sign_extend(value: u32, width: u32) -> u32 {
    (((value << (32 - width)) as i32) >> (32 - width)) as u32
}

/// The numbers of the bits that are set, lowest first.
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}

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
