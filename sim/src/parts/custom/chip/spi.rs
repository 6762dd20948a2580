//! A chip's SPI interfaces. The program selects one itself, by starting a transfer, which exchanges
//! the bytes of a buffer in its memory.

use super::api::VOID;
use super::machine::Arguments;
use super::running::{Callback, Running, add, by_handle};
use super::{Context, Result};
use crate::circuit::{Drive, SerialPort};

#[derive(Clone, Copy)]
struct Transfer {
    buffer: u32,
    length: u32,
    /// Whole bytes so far, and bits of the next.
    bytes: u32,
    bits: u32,
    incoming: u8,
}

#[derive(Clone)]
pub struct Spi {
    sck: usize,
    mosi: Option<usize>,
    miso: Option<usize>,
    /// The clock's level after the edge at which data is valid.
    samples_when_high: bool,
    done: Callback,
    clock: bool,
    transfer: Option<Transfer>,
}

impl Running {
    pub(super) fn update_spi(&mut self, cx: &mut Context) -> Result {
        for index in 0..self.spi.len() {
            let spi = &mut self.spi[index];
            let clock = cx.pins.is_high(spi.sck);
            if std::mem::replace(&mut spi.clock, clock) != clock && clock == spi.samples_when_high {
                let bit = spi.mosi.is_some_and(|pin| cx.pins.is_high(pin));
                self.shift_bit(index, bit, cx)?;
            }
        }
        Ok(())
    }

    fn shift_bit(&mut self, index: usize, bit: bool, cx: &mut Context) -> Result {
        let Some(transfer) = &mut self.spi[index].transfer else {
            return Ok(());
        };
        transfer.incoming = transfer.incoming << 1 | u8::from(bit);
        transfer.bits = (transfer.bits + 1) % u8::BITS;
        if transfer.bits == 0 {
            (self.machine).write(transfer.buffer + transfer.bytes, &[transfer.incoming])?;
            transfer.bytes += 1;
            if transfer.bytes == transfer.length {
                self.end_transfer(index, cx)?;
            }
        }
        Ok(())
    }

    fn end_transfer(&mut self, index: usize, cx: &mut Context) -> Result {
        let spi = &mut self.spi[index];
        if let (Some(transfer), done) = (spi.transfer.take(), spi.done) {
            self.call_back("done", done, [transfer.buffer, transfer.bytes], cx)?;
        }
        Ok(())
    }

    /// A bit stays on `MISO` until the edge after the one that samples it.
    pub(super) fn drive_spi(&mut self, cx: &mut Context) -> Result {
        for spi in &self.spi {
            if let Some(miso) = spi.miso
                && spi.clock != spi.samples_when_high
            {
                let Some(transfer) = spi.transfer else {
                    self.gpio.take_back(miso, cx.pins);
                    continue;
                };
                let byte = self.machine.bytes(transfer.buffer + transfer.bytes, 1)?[0];
                self.gpio.lend(miso);
                (cx.pins).drive(miso, Drive::Push(byte << transfer.bits & 0x80 != 0));
            }
        }
        Ok(())
    }

    /// A chip that has only one SPI interface, and does not watch its lines, takes whole bytes.
    pub(super) fn serial_port(&self) -> Option<SerialPort> {
        let ([spi], [], []) = (&self.spi[..], &self.i2c[..], &self.uarts[..]) else {
            return None;
        };
        let (clock, data) = (spi.sck, spi.mosi?);
        let is_watched = self.gpio.is_watched(clock) || self.gpio.is_watched(data);
        (spi.samples_when_high && !is_watched).then_some(SerialPort {
            clock,
            data,
            output: spi.miso,
        })
    }

    pub(super) fn shift_in(&mut self, bytes: &[u8], cx: &mut Context) -> Result {
        for byte in bytes {
            for bit in (0..u8::BITS).rev() {
                self.shift_bit(0, byte >> bit & 1 != 0, cx)?;
            }
        }
        Ok(())
    }
}

pub fn init(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let [user_data, sck, mosi, miso, mode, function] = chip.machine.words(given.word(0))?;
    let [Some(sck), mosi, miso] = [sck, mosi, miso].map(|pin| chip.gpio.find(pin)) else {
        return Err("gave `spi_init` a clock pin that its .json file lacks".into());
    };
    let spi = Spi {
        sck,
        mosi,
        miso,
        samples_when_high: !matches!(mode, 1 | 2),
        done: Callback {
            function,
            user_data,
        },
        clock: cx.pins.is_high(sck),
        transfer: None,
    };
    add(&mut chip.spi, spi, "SPI interfaces").map(f64::from)
}

pub fn start(chip: &mut Running, given: Arguments, _: &mut Context) -> Result<f64> {
    let (buffer, length) = (given.word(1), given.word(2));
    chip.machine.bytes(buffer, length)?;
    let spi = by_handle(&mut chip.spi, given.word(0), "SPI interface")?;
    spi.transfer = (length > 0).then_some(Transfer {
        buffer,
        length,
        bytes: 0,
        bits: 0,
        incoming: 0,
    });
    VOID
}

pub fn stop(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    if let Some(miso) = by_handle(&mut chip.spi, given.word(0), "SPI interface")?.miso {
        chip.gpio.take_back(miso, cx.pins);
    }
    chip.end_transfer(given.word(0) as usize, cx)?;
    VOID
}
