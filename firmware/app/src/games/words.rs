//! Wording that the games share.

use alloc::format;
use alloc::string::String;
use core::fmt::Display;

/// A number with its noun, such as "1 spy" or "3 spies".
pub fn count<N: Display + PartialEq + From<u8>>(number: N, one: &str, many: &str) -> String {
    let noun = if number == N::from(1) { one } else { many };
    format!("{number} {noun}")
}
