//! What the harness also reads of physical units. It may change in any release.

pub use crate::image::{find_partitions, name_and_version, partitions_at};

/// Six bytes in hexadecimal, with `:` or `-` between them.
pub fn parse_mac(text: &str) -> Option<[u8; 6]> {
    let is_byte = |part: &&str| part.len() <= 2 && !part.starts_with('+');
    let byte = |part| u8::from_str_radix(Some(part).filter(is_byte)?, 16).ok();
    let bytes: Option<Vec<_>> = text.split([':', '-']).map(byte).collect();
    bytes?.try_into().ok()
}
