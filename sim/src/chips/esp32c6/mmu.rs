//! SPI0, which holds the MMU and the way to the flash's cipher. The MMU's pages have one of four
//! sizes: ESP-IDF takes 32 KiB for a flash of 2 MB.

use shakedown_cpu::PAGE_SIZE;

use super::FLASH;
use crate::bits::{Field, bit};
use crate::interconnect::{Context, Peripheral, Reset, SMALL_PAGE_SIZE, SmallPages, Unmodelled};
use crate::peripherals::crypto::FlashCipher;

const AXI_ERR_ADDR: u32 = 0x170;
const XTS_PLAIN_BASE: u32 = 0x300;
const XTS_DATE: u32 = 0x35c;
pub const MMU_ITEM_CONTENT: u32 = 0x37c;
pub const MMU_ITEM_INDEX: u32 = 0x380;
pub const MMU_POWER_CTRL: u32 = 0x384;

const FIFOS_EMPTY: u32 = Field(31, 26).mask();
const PAGE: Field = Field(8, 0);
pub const VALID: u32 = bit(9);
/// How often 64 KiB is halved.
pub const PAGE_MODE: Field = Field(4, 3);

const ENTRIES: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Spi0 {
    entries: [u32; ENTRIES],
    index: u32,
    power: u32,
}

impl Default for Spi0 {
    fn default() -> Self {
        Self {
            entries: [0; _],
            index: 0,
            power: 0x1320_0004,
        }
    }
}

impl Spi0 {
    fn page_size(&self) -> usize {
        PAGE_SIZE >> PAGE_MODE.of(self.power)
    }

    /// Maps the 64 KiB of the window in which this offset lies.
    fn map(&self, offset: usize, cx: &mut Context) {
        let (start, size) = (offset - offset % PAGE_SIZE, self.page_size());
        let pages: SmallPages = std::array::from_fn(|index| {
            let at = start + index * SMALL_PAGE_SIZE;
            let entry = self.entries.get(at / size).filter(|&it| it & VALID != 0)?;
            Some((PAGE.of(*entry) as usize * size + at % size) / SMALL_PAGE_SIZE)
        });
        cx.memory.map_flash(FLASH.start + start as u32, pages);
    }
}

/// Stores any value in a register of the cipher, and reads that register.
fn access_cipher(offset: u32, value: Option<u32>, cx: &mut Context) -> Result<u32, Unmodelled> {
    let (offset, mut result) = (offset - XTS_PLAIN_BASE, Err(Unmodelled));
    cx.with_peer(|cipher: &mut FlashCipher, cx| {
        result = match value {
            Some(value) => cipher.write(offset, value, cx).map(|()| value),
            None => cipher.read(offset, cx),
        }
    });
    result
}

impl Peripheral for Spi0 {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            AXI_ERR_ADDR => FIFOS_EMPTY,
            XTS_PLAIN_BASE..XTS_DATE => access_cipher(offset, None, cx)?,
            MMU_ITEM_CONTENT => self.entries[self.index as usize % ENTRIES],
            MMU_ITEM_INDEX => self.index,
            MMU_POWER_CTRL => self.power,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            XTS_PLAIN_BASE..XTS_DATE => _ = access_cipher(offset, Some(value), cx)?,
            MMU_ITEM_CONTENT => {
                let index = self.index as usize % ENTRIES;
                if std::mem::replace(&mut self.entries[index], value) != value {
                    self.map(index * self.page_size(), cx);
                }
            }
            MMU_ITEM_INDEX => self.index = value,
            MMU_POWER_CTRL => {
                if PAGE_MODE.of(std::mem::replace(&mut self.power, value) ^ value) != 0 {
                    (0..ENTRIES).for_each(|page| self.map(page * PAGE_SIZE, cx));
                }
            }
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }
}
