//! IO_MUX: each pad's function, pulls and input buffer.

use super::{Context, Peripheral, Unmodelled, word_index};
use crate::bits::{Field, bit, when};
use crate::chip::PADS;
use crate::circuit::Drive;
use crate::time::Time;

const GPIO0: u32 = 0x04;
const GPIO_END: u32 = GPIO0 + 4 * PADS as u32;

const FUN_WPD: u32 = bit(7);
const FUN_WPU: u32 = bit(8);
const FUN_IE: u32 = bit(9);
const FUN_DRV: Field = Field(11, 10);
const MCU_SEL: Field = Field(14, 12);
const PULLED_UP_AT_RESET: [usize; 3] = [9, 20, 21];

/// Signals, as the GPIO matrix numbers them.
pub mod signal {
    pub const U0TXD: u32 = 6;
    pub const U1TXD: u32 = 9;
    pub const LEDC_LS_SIG0: u32 = 45;
    pub const FSPICLK: u32 = 63;
    pub const FSPIQ: u32 = 64;
    pub const FSPID: u32 = 65;
    pub const FSPICS0: u32 = 68;
    /// No peripheral: the pad follows `GPIO_OUT`.
    pub const GPIO: u32 = 128;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Matrix,
    /// Wired straight to a peripheral's signal.
    Direct(u32),
    /// JTAG, the flash's pins, or UART0's input.
    Other,
}

#[derive(Clone, Debug, PartialEq)]
pub struct IoMux {
    pads: [u32; PADS],
}

impl Default for IoMux {
    fn default() -> Self {
        let pulled_up = |pad| PULLED_UP_AT_RESET.contains(&pad);
        Self {
            pads: std::array::from_fn(|pad| {
                FUN_DRV.with(2) | FUN_IE | when(pulled_up(pad), FUN_WPU)
            }),
        }
    }
}

impl IoMux {
    pub fn function(&self, pad: usize) -> Function {
        match (MCU_SEL.of(self.pads[pad]), pad) {
            (1, _) | (0, 0..=3 | 8..=11 | 18 | 19) => Function::Matrix,
            (0, 21) => Function::Direct(signal::U0TXD),
            (2, 2) => Function::Direct(signal::FSPIQ),
            (2, 6) => Function::Direct(signal::FSPICLK),
            (2, 7) => Function::Direct(signal::FSPID),
            (2, 10) => Function::Direct(signal::FSPICS0),
            _ => Function::Other,
        }
    }

    /// What the pad does while nothing drives it.
    pub fn pull(&self, pad: usize) -> Drive {
        match self.pads[pad] & (FUN_WPU | FUN_WPD) {
            FUN_WPU => Drive::Pull(true),
            FUN_WPD => Drive::Pull(false),
            _ => Drive::Open,
        }
    }

    pub fn input_enabled(&self, pad: usize) -> bool {
        self.pads[pad] & FUN_IE != 0
    }
}

impl Peripheral for IoMux {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        match offset {
            GPIO0..GPIO_END => Ok(self.pads[word_index(offset, GPIO0)]),
            _ => Err(Unmodelled),
        }
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            GPIO0..GPIO_END => self.pads[word_index(offset, GPIO0)] = value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }
}
