//! An ILI9341 module on four-wire SPI. It is only written to: `MISO` stays open.
//! `RST` and `LED` may be left open, and then do not get in the way.

mod controller;

use super::{Attributes, Part, PartType, Role, Screen, SerialPort};
use crate::circuit::{Level, Pins};
use controller::{Controller, HEIGHT, WIDTH};

pub const TYPE: PartType = PartType {
    names: &["wokwi-ili9341"],
    pins: &[
        "VCC", "GND", "CS", "RST", "D/C", "MOSI", "SCK", "LED", "MISO",
    ],
    power_pins: &["VCC", "GND"],
    build,
};

const VCC: usize = 0;
const GND: usize = 1;
const CS: usize = 2;
const RST: usize = 3;
const DC: usize = 4;
const MOSI: usize = 5;
const SCK: usize = 6;
const LED: usize = 7;

#[derive(Clone, Default)]
struct Ili9341 {
    controller: Controller,
    quarter_turns: u32,
    powered: bool,
    clock: bool,
    byte: u8,
    bits: u32,
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    let quarter_turns = (attributes.degrees / 90.0).round().rem_euclid(4.0) as u32;
    Ok(Box::new(Ili9341 {
        quarter_turns,
        ..Ili9341::default()
    }))
}

impl Ili9341 {
    fn listens(&self, pins: &Pins) -> bool {
        self.powered && pins.is_low(CS) && !pins.is_low(RST)
    }

    fn take_bit(&mut self, high: bool, pins: &Pins) {
        self.byte = self.byte << 1 | u8::from(high);
        self.bits = (self.bits + 1) % 8;
        if self.bits == 0 {
            self.controller.receive(&[self.byte], pins.is_high(DC));
        }
    }
}

impl Part for Ili9341 {
    fn role(&self) -> Role {
        let upright = self.quarter_turns.is_multiple_of(2);
        let (width, height) = if upright {
            (WIDTH, HEIGHT)
        } else {
            (HEIGHT, WIDTH)
        };
        Role::Display {
            width: width as u32,
            height: height as u32,
        }
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VCC, GND);
        if std::mem::replace(&mut self.powered, powered) && !powered {
            self.controller.lose_power();
        }
        if pins.is_low(RST) {
            self.controller.reset();
        }
        self.controller.set_backlight(pins.level(LED) != Level::Low);
        let clock = pins.is_high(SCK);
        let rising = !std::mem::replace(&mut self.clock, clock) && clock;
        if !self.listens(pins) {
            self.bits = 0;
        } else if rising {
            self.take_bit(pins.is_high(MOSI), pins);
        }
    }

    fn serial_port(&self) -> Option<SerialPort> {
        Some(SerialPort {
            clock: SCK,
            data: MOSI,
            output: None,
        })
    }

    fn shift_in(&mut self, bytes: &[u8], pins: &mut Pins) {
        if !self.listens(pins) {
            return;
        }
        if self.bits == 0 {
            return self.controller.receive(bytes, pins.is_high(DC));
        }
        for byte in bytes {
            (0..8)
                .rev()
                .for_each(|bit| self.take_bit(byte >> bit & 1 != 0, pins));
        }
    }

    fn screen(&self) -> Option<Screen> {
        Some(self.controller.picture().turned(self.quarter_turns))
    }

    fn screen_revision(&self) -> Option<u64> {
        Some(self.controller.revision)
    }
}
