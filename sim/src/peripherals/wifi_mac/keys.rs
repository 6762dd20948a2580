//! The MAC's table of keys. Only CCMP is worked out: under any other cipher, frames travel as the
//! driver laid them out, in the clear.

use crate::bits::{Field, ones, word_bytes};
use crate::peripherals::common::word_index;
use crate::radio::wifi::ccmp::{self, Key};
use crate::radio::wifi::frame::{Frame, is_group};

pub const VALID: u32 = 0x0814;

const SLOTS: usize = 25;
/// The peer's address and the settings take two, and the key follows.
const SLOT_WORDS: usize = 10;
const CIPHER: Field = Field(20, 18);
const CIPHER_CCMP: u32 = 3;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Keys {
    valid: u32,
    slots: [[u32; SLOT_WORDS]; SLOTS],
}

impl Keys {
    /// The slots start at the offset `table`.
    pub fn register(&mut self, offset: u32, table: u32) -> Option<&mut u32> {
        match offset {
            VALID => Some(&mut self.valid),
            _ => (self.slots.as_flattened_mut()).get_mut(word_index(offset.checked_sub(table)?, 0)),
        }
    }

    pub fn encrypt(&self, frame: Frame, slot: usize) -> Option<Vec<u8>> {
        ccmp::encrypt(frame, &self.ccmp_key(slot)?)
    }

    /// Tries the sender's keys, or for a group's frame all of them.
    pub fn decrypt(&self, frame: Frame) -> Option<Vec<u8>> {
        let is_senders = |slot: usize| {
            word_bytes(&self.slots[slot])
                .take(6)
                .eq(frame.transmitter())
        };
        let candidates = || {
            let valid = ones(self.valid.into()).filter(|&slot| slot < SLOTS);
            valid.filter(|&slot| is_group(frame.receiver()) || is_senders(slot))
        };
        let has_other_cipher = || candidates().any(|slot| self.ccmp_key(slot).is_none());
        let clear = candidates().find_map(|slot| ccmp::decrypt(frame, &self.ccmp_key(slot)?));
        clear.or_else(|| has_other_cipher().then(|| frame.bytes().to_vec()))
    }

    fn ccmp_key(&self, slot: usize) -> Option<Key> {
        let [_, settings, key @ ..] = self.slots.get(slot)?;
        let mut bytes = word_bytes(key);
        (CIPHER.of(*settings) == CIPHER_CCMP)
            .then(|| std::array::from_fn(|_| bytes.next().unwrap_or(0)))
    }
}
