//! A 128x64 OLED module with an SSD1306 or an SH1106. Wokwi's with `CS` and `DC` pins is on I2C,
//! and turns to SPI once `CS` has fallen.

mod controller;
#[cfg(test)]
mod tests;

use super::mounting::Mounting;
use crate::circuit::bus::four_wire::Receiver;
use crate::circuit::bus::i2c::{I2cDevice, I2cTarget};
use crate::circuit::{Level, Part, Pins, Role, Screen, SerialPort};
use crate::parts::{Attributes, PartType};
use crate::time::Time;
use controller::{Chip, Controller, HEIGHT, WIDTH};

pub const TYPE: PartType = PartType {
    names: &["board-ssd1306"],
    pins: &["VCC", "GND", "SCL", "SDA"],
    power_pins: &["VCC", "GND"],
    build: |attributes| build(Chip::Ssd1306, attributes, None),
};

pub const WITH_SPI_PINS: PartType = PartType {
    names: &["wokwi-ssd1306"],
    pins: &["VIN", "GND", "CLK", "DATA", "DC", "RST", "CS", "3V3"],
    power_pins: &["VIN", "GND"],
    build: |attributes| build(Chip::Ssd1306, attributes, Some(Spi::default())),
};

pub const SH1106: PartType = PartType {
    names: &["board-sh1106"],
    build: |attributes| build(Chip::Sh1106, attributes, None),
    ..TYPE
};

pub const SH1106_ON_SPI: PartType = PartType {
    names: &["board-sh1106-spi"],
    pins: &["VCC", "GND", "CLK", "MOSI", "DC", "RES", "CS"],
    power_pins: &["VCC", "GND"],
    build: |attributes| {
        let spi = Spi {
            in_use: true,
            ..Spi::default()
        };
        build(Chip::Sh1106, attributes, Some(spi))
    },
};

const VCC: usize = 0;
const GND: usize = 1;
const CLOCK: usize = 2;
const DATA: usize = 3;
const DC: usize = 4;
const RST: usize = 5;
const CS: usize = 6;

const DEFAULT_ADDRESS: u8 = 0x3c;
/// In an I2C control byte: only one byte follows before the next control byte.
const CONTINUATION: u8 = 0x80;
const IS_DATA: u8 = 0x40;

#[derive(Clone)]
struct Ssd1306 {
    chip: Device,
    bus: I2cTarget,
    spi: Option<Spi>,
    mounting: Mounting,
    powered: bool,
    running: bool,
}

#[derive(Clone)]
struct Device {
    controller: Controller,
    address: u8,
    /// `None` while one is due.
    control: Option<u8>,
}

#[derive(Clone, Default)]
struct Spi {
    receiver: Receiver,
    was_deselected: bool,
    in_use: bool,
}

fn build(chip: Chip, attributes: &Attributes, spi: Option<Spi>) -> Result<Box<dyn Part>, String> {
    Ok(Box::new(Ssd1306 {
        chip: Device {
            controller: Controller::new(chip),
            address: attributes.i2c_address(DEFAULT_ADDRESS)?,
            control: None,
        },
        bus: I2cTarget::new(CLOCK, DATA),
        spi,
        mounting: Mounting::of(attributes),
        powered: false,
        running: false,
    }))
}

impl I2cDevice for Device {
    fn start(&mut self, address: u8, _: bool, _: &mut Pins) -> bool {
        self.control = None;
        address == self.address
    }

    fn write(&mut self, byte: u8, pins: &mut Pins) -> bool {
        self.control = match self.control {
            None => Some(byte),
            Some(control) => {
                (self.controller).receive(byte, control & IS_DATA != 0, pins.now);
                Some(control).filter(|control| control & CONTINUATION == 0)
            }
        };
        true
    }

    fn read(&mut self, _: &mut Pins) -> u8 {
        self.controller.status()
    }
}

impl Part for Ssd1306 {
    fn role(&self) -> Role {
        self.mounting.display(WIDTH, HEIGHT)
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VCC, GND);
        let running = powered && !(self.spi.is_some() && pins.is_low(RST));
        let controller = &mut self.chip.controller;
        if self.running && !running || self.powered && !powered {
            controller.reset(powered);
        }
        (self.powered, self.running) = (powered, running);
        controller.advance(pins.now);
        if let Some(spi) = &mut self.spi {
            let selected = running && pins.is_low(CS);
            spi.was_deselected |= pins.powered_level(CS) == Level::High;
            spi.in_use |= spi.was_deselected && selected;
            let rose = spi.receiver.edge(pins.is_high(CLOCK)) == Some(true);
            if !(spi.in_use && selected) {
                spi.receiver.restart();
            } else if rose && let Some(byte) = spi.receiver.take_bit(pins.is_high(DATA)) {
                controller.receive(byte, pins.is_high(DC), pins.now);
            }
        }
        let on_i2c = running && self.serial_port().is_none();
        self.bus.update(on_i2c, &mut self.chip, pins);
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        self.spi.is_none().then_some(&mut self.bus)
    }

    fn next_event(&self) -> Time {
        self.chip.controller.next_scroll
    }

    fn serial_port(&self) -> Option<SerialPort> {
        self.spi.as_ref()?.in_use.then_some(SerialPort {
            clock: CLOCK,
            data: DATA,
            output: None,
        })
    }

    fn shift_in(&mut self, bytes: &[u8], pins: &mut Pins) {
        if let (Some(spi), true) = (&mut self.spi, self.running && pins.is_low(CS)) {
            for &byte in bytes {
                let byte = spi.receiver.take_byte(byte);
                (self.chip.controller).receive(byte, pins.is_high(DC), pins.now);
            }
        }
    }

    fn screen(&self) -> Option<Screen> {
        Some(self.mounting.show(self.framebuffer()?))
    }

    fn framebuffer(&self) -> Option<Screen> {
        Some(self.chip.controller.picture())
    }

    fn screen_revision(&self) -> Option<u64> {
        Some(self.chip.controller.revision)
    }
}
