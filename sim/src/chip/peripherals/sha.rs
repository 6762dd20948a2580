//! The SHA accelerator, fed block by block. The bootloader checks the application with it.

use super::{Context, Peripheral, Unmodelled, word_index};
use crate::bits::word_bytes;
use crate::time::Time;

const MODE: u32 = 0x00;
const START: u32 = 0x10;
const CONTINUE: u32 = 0x14;
const BUSY: u32 = 0x18;
const H_MEM: u32 = 0x40;
const H_MEM_END: u32 = 0x60;
const M_MEM: u32 = 0x80;
const M_MEM_END: u32 = 0xc0;

const MODE_SHA256: u32 = 2;
#[rustfmt::skip]
const SHA256_START: [u32; 8] = [
    0x6a09_e667, 0xbb67_ae85, 0x3c6e_f372, 0xa54f_f53a,
    0x510e_527f, 0x9b05_688c, 0x1f83_d9ab, 0x5be0_cd19,
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sha {
    mode: u32,
    state: [u32; 8],
    block: [u32; 16],
}

impl Sha {
    fn compress(&mut self) {
        let mut bytes = word_bytes(&self.block);
        let block = std::array::from_fn(|_| bytes.next().unwrap_or_default());
        sha2::block_api::compress256(&mut self.state, &[block]);
    }
}

impl Peripheral for Sha {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            MODE => self.mode,
            BUSY => 0,
            // The digest's bytes lie in memory order.
            H_MEM..H_MEM_END => self.state[word_index(offset, H_MEM)].swap_bytes(),
            M_MEM..M_MEM_END => self.block[word_index(offset, M_MEM)],
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            MODE => self.mode = value,
            START if self.mode == MODE_SHA256 => {
                self.state = SHA256_START;
                self.compress();
            }
            CONTINUE if self.mode == MODE_SHA256 => self.compress(),
            H_MEM..H_MEM_END => self.state[word_index(offset, H_MEM)] = value.swap_bytes(),
            M_MEM..M_MEM_END => self.block[word_index(offset, M_MEM)] = value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }
}
