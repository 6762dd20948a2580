//! The registers of the ESP32's SPI1, which are those of its other SPI controllers.

use super::spi::{ADDR, CMD, MISO_DLEN, MOSI_DLEN, PIN, USER, USER2, USR, W_END, W0};
use crate::chips::forward::forward;
use crate::interconnect::{Context, Peripheral, PsramSpec, Reset, Unmodelled};
use crate::peripherals::flash_spi as shared;
use crate::peripherals::spi::registers::{USR_COMMAND, USR_COMMAND_BITLEN};

const RD_STATUS: u32 = 0x10;

#[derive(Clone)]
pub struct FlashSpi {
    spi: shared::FlashSpi,
    address: u32,
    command: u32,
}

impl FlashSpi {
    pub fn new(psram: Option<PsramSpec>) -> Self {
        Self {
            spi: shared::FlashSpi::new(psram),
            address: 0,
            command: 0,
        }
    }

    fn start(&mut self, commands: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let has_opcode = self.spi.read(shared::USER, cx)? & USR_COMMAND != 0
            && USR_COMMAND_BITLEN.of(self.command) >= 7;
        // A user's command sends its address from the top of the register. Drivers of the PSRAM put
        // their opcode before it, and use the command's phase for a delay.
        let (opcode, address) = match commands & USR {
            0 => (self.command, self.address),
            _ if has_opcode => (self.command, self.address >> 8),
            _ => (self.address >> 24, self.address % (1 << 24)),
        };
        self.spi.write(shared::USER2, opcode, cx)?;
        self.spi.write(shared::ADDR, address, cx)?;
        self.spi.write(shared::CMD, commands, cx)
    }
}

fn shared_offset(offset: u32) -> Result<u32, Unmodelled> {
    Ok(match offset {
        CMD => shared::CMD,
        RD_STATUS => shared::RD_STATUS,
        USER => shared::USER,
        MOSI_DLEN => shared::MOSI_DLEN,
        MISO_DLEN => shared::MISO_DLEN,
        PIN => shared::MISC,
        W0..W_END => offset - W0 + shared::W0,
        _ => return Err(Unmodelled),
    })
}

impl Peripheral for FlashSpi {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            ADDR => Ok(self.address),
            USER2 => Ok(self.command),
            _ => self.spi.read(shared_offset(offset)?, cx),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            CMD => self.start(value, cx)?,
            ADDR => self.address = value,
            USER2 => self.command = value,
            _ => self.spi.write(shared_offset(offset)?, value, cx)?,
        }
        Ok(())
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        self.spi.reset(by, cx);
        (self.address, self.command) = (0, USR_COMMAND_BITLEN.with(7));
        self.write(USER, USR_COMMAND, cx)
            .expect("the shared SPI1 has this register");
    }

    forward!(spi: update, next_event);
}
