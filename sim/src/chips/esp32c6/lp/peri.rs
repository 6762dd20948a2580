//! LP_PERI: the reset lines of the low-power system's serial blocks, and the random source.

use super::super::uart::Uart;
use crate::bits::bit;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::i2c::I2c;
use crate::peripherals::rng::Rng;
use crate::random::Random;

const RESET_EN: u32 = 0x04;
const RNG_DATA: u32 = 0x08;
/// The low-power core's own interrupts, which only it reads.
pub const INTERRUPT_SOURCE: u32 = 0x20;

const LP_UART_RESET_EN: u32 = bit(26);
const LP_EXT_I2C_RESET_EN: u32 = bit(28);

#[derive(Clone, Debug, PartialEq)]
pub struct Peri {
    rng: Rng,
    resets: u32,
}

impl Peri {
    pub fn new(random: Random) -> Self {
        Self {
            rng: Rng::new(RNG_DATA, random),
            resets: 0,
        }
    }
}

impl Peripheral for Peri {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            RESET_EN => Ok(self.resets),
            _ => self.rng.read(offset, cx),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        self.resets = (offset == RESET_EN).then_some(value).ok_or(Unmodelled)?;
        if value & LP_UART_RESET_EN != 0 {
            cx.with_peer(|uart: &mut Uart, cx| uart.reset(Reset::Line, cx));
            cx.request_peer_update(0);
        }
        if value & LP_EXT_I2C_RESET_EN != 0 {
            cx.with_peer(|i2c: &mut I2c, cx| i2c.reset(Reset::Line, cx));
            cx.request_peer_update(1);
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        self.rng.is_volatile(offset)
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        self.resets = 0;
    }
}
