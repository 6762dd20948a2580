//! The list of the hub's peripherals.

use super::adc::Adc;
use super::dedicated::Dedicated;
use super::i2c::I2c;
use super::i2s::I2s;
use super::ledc::Ledc;
use super::rmt::Rmt;
use super::sdm::Sdm;
use super::spi::Spi;
use super::twai::Twai;
use super::uart::Uart;
use super::uhci::Uhci;
use super::usb_serial::UsbSerial;
use super::{Device, Wires};
use crate::bits::{bit, when};
use crate::chip::map::Block;
use crate::time::Time;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Unit {
    Uart0,
    Uart1,
    Uhci,
    Usb,
    I2c,
    Spi,
    Ledc,
    Sdm,
    Dedicated,
    Rmt,
    Adc,
    I2s,
    Twai,
}

/// In the order of their numbers.
pub const UNITS: [Unit; 13] = [
    Unit::Uart0,
    Unit::Uart1,
    Unit::Uhci,
    Unit::Usb,
    Unit::I2c,
    Unit::Spi,
    Unit::Ledc,
    Unit::Sdm,
    Unit::Dedicated,
    Unit::Rmt,
    Unit::Adc,
    Unit::I2s,
    Unit::Twai,
];

impl Unit {
    pub fn of(block: Block) -> Option<Self> {
        Some(match block {
            Block::Uart0 => Self::Uart0,
            Block::Uart1 => Self::Uart1,
            Block::Uhci => Self::Uhci,
            Block::Usb => Self::Usb,
            Block::I2c => Self::I2c,
            Block::Spi2 => Self::Spi,
            Block::Ledc => Self::Ledc,
            Block::Sdm => Self::Sdm,
            Block::Rmt => Self::Rmt,
            Block::Adc => Self::Adc,
            Block::I2s => Self::I2s,
            Block::Twai => Self::Twai,
            _ => return None,
        })
    }

    pub fn bit(self) -> u32 {
        bit(self as u32)
    }

    /// Its interrupt source, as the matrix numbers them.
    pub fn source(self) -> Option<u32> {
        Some(match self {
            Self::Uhci => 15,
            Self::Spi => 19,
            Self::I2s => 20,
            Self::Uart0 => 21,
            Self::Uart1 => 22,
            Self::Ledc => 23,
            Self::Twai => 25,
            Self::Usb => 26,
            Self::Rmt => 28,
            Self::I2c => 29,
            Self::Adc => 43,
            Self::Sdm | Self::Dedicated => return None,
        })
    }
}

#[derive(Clone)]
pub struct Units {
    pub uarts: [Uart; 2],
    pub usb: UsbSerial,
    pub dedicated: Dedicated,
    pub adc: Adc,
    uhci: Uhci,
    i2c: I2c,
    spi: Spi,
    ledc: Ledc,
    sdm: Sdm,
    rmt: Rmt,
    i2s: I2s,
    twai: Twai,
}

impl Units {
    pub fn new(usb_host: bool) -> Self {
        Self {
            uarts: [Uart::new(0), Uart::new(1)],
            usb: UsbSerial::new(usb_host),
            dedicated: Dedicated::default(),
            uhci: Uhci::default(),
            i2c: I2c::default(),
            spi: Spi::default(),
            ledc: Ledc::default(),
            sdm: Sdm::default(),
            rmt: Rmt::default(),
            adc: Adc::default(),
            i2s: I2s::default(),
            twai: Twai::default(),
        }
    }

    pub(super) fn get(&mut self, unit: Unit) -> &mut dyn Device {
        match unit {
            Unit::Uart0 => &mut self.uarts[0],
            Unit::Uart1 => &mut self.uarts[1],
            Unit::Uhci => &mut self.uhci,
            Unit::Usb => &mut self.usb,
            Unit::I2c => &mut self.i2c,
            Unit::Spi => &mut self.spi,
            Unit::Ledc => &mut self.ledc,
            Unit::Sdm => &mut self.sdm,
            Unit::Dedicated => &mut self.dedicated,
            Unit::Rmt => &mut self.rmt,
            Unit::Adc => &mut self.adc,
            Unit::I2s => &mut self.i2s,
            Unit::Twai => &mut self.twai,
        }
    }

    pub fn reset(&mut self, unit: Unit, now: Time) {
        match unit {
            Unit::Uart0 => self.uarts[0].reset(),
            Unit::Uart1 => self.uarts[1].reset(),
            Unit::Uhci => self.uhci = Uhci::default(),
            Unit::Usb => self.usb.reset(now),
            Unit::I2c => self.i2c = I2c::default(),
            Unit::Spi => self.spi = Spi::default(),
            Unit::Ledc => self.ledc = Ledc::default(),
            Unit::Sdm => self.sdm = Sdm::default(),
            Unit::Dedicated => self.dedicated = Dedicated::default(),
            Unit::Rmt => self.rmt = Rmt::default(),
            Unit::Adc => self.adc.reset(),
            Unit::I2s => self.i2s = I2s::default(),
            Unit::Twai => self.twai = Twai::default(),
        }
    }

    /// Lets UHCI serve its UART after either has acted. Returns the units that this stirs.
    pub(super) fn pass_on(&mut self, unit: Unit, wires: &mut Wires) -> u32 {
        let Some(number) = self.uhci.uart() else {
            return 0;
        };
        let pair = Unit::Uhci.bit() | UNITS[number].bit();
        let moved = pair & unit.bit() != 0 && self.uhci.serve(&mut self.uarts[number], wires);
        when(moved, pair)
    }
}
