//! UF2: a file of 512-byte blocks, each with the address of its data.

use super::layout::{self, ERASED};
use super::{Problem, REBUILD, esp, other_chip, problem};
use crate::chips::Chip;

const BLOCK_SIZE: usize = 512;
const MAGIC_START: &[u8; 8] = b"UF2\nWQ\x5d\x9e";
const MAGIC_END: [u8; 4] = 0x0ab1_6f30_u32.to_le_bytes();
/// The words of a block's header.
const FLAGS: usize = 2;
const TARGET_ADDRESS: usize = 3;
const PAYLOAD_SIZE: usize = 4;
const FAMILY_ID: usize = 7;
const PAYLOAD: std::ops::Range<usize> = 32..508;

const NOT_MAIN_FLASH: u32 = 0x1;
const FAMILY_ID_PRESENT: u32 = 0x2000;
const OTHER_FAMILIES: [(u32, &str); 3] = [
    (0xbfdd_4eee, "the ESP32-S2"),
    (0x3327_26f6, "the ESP32-H2"),
    (0xe48b_ff56, "the RP2040"),
];

pub fn is_uf2(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC_START)
}

/// A merged image, or an application's if the file holds no more.
pub fn unpack(bytes: &[u8]) -> Result<Vec<u8>, Problem> {
    let (mut pieces, mut other_family) = (Vec::new(), None);
    for (index, block) in bytes.chunks(BLOCK_SIZE).enumerate() {
        let damaged = || {
            let offset = index * BLOCK_SIZE;
            let message = format!("the UF2 block at byte {offset} is cut short or damaged");
            problem(message, REBUILD)
        };
        if block.len() < BLOCK_SIZE || !is_uf2(block) || !block.ends_with(&MAGIC_END) {
            return Err(damaged());
        }
        let word = |index: usize| u32::from_le_bytes(block.as_chunks().0[index]);
        let data = block[PAYLOAD].get(..word(PAYLOAD_SIZE) as usize);
        let data = data.ok_or_else(damaged)?;
        let is_simulated = Chip::find(|spec| spec.boot.uf2_family == word(FAMILY_ID)).is_some();
        if word(FLAGS) & FAMILY_ID_PRESENT != 0 && !is_simulated {
            other_family = Some(word(FAMILY_ID));
        } else if word(FLAGS) & NOT_MAIN_FLASH == 0 {
            pieces.push((word(TARGET_ADDRESS) as usize, data.to_vec()));
        }
    }
    // One file may serve several chips.
    if let Some(family) = other_family.filter(|_| pieces.is_empty()) {
        let known = OTHER_FAMILIES.iter().find(|(id, _)| *id == family);
        let chip = known.map_or(format!("family {family:#010x}"), |row| row.1.to_owned());
        let message = format!("this UF2 file is built for {chip}");
        return Err(other_chip(message));
    }
    let mut merged = layout::merge(&pieces)?;
    let start = merged.iter().take_while(|&&byte| byte == ERASED).count();
    if esp::is_application(&merged[start..]) {
        merged.drain(..start);
    }
    Ok(merged)
}
