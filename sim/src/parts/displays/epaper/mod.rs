//! Waveshare's 2.9-inch e-paper module, on four-wire SPI. It keeps its picture without power.

mod controller;
#[cfg(test)]
mod tests;

use super::mounting::Mounting;
use crate::circuit::bus::four_wire::Receiver;
use crate::circuit::{Drive, Part, Pins, Rgb, Role, Screen, SerialPort};
use crate::parts::{Attributes, PartType};
use crate::time::Time;
use controller::{Controller, HEIGHT, WIDTH};

pub const TYPE: PartType = PartType {
    names: &["board-epaper-2in9"],
    pins: &["VCC", "GND", "CLK", "DIN", "CS", "DC", "RST", "BUSY"],
    power_pins: &["VCC", "GND"],
    build,
};

const VCC: usize = 0;
const GND: usize = 1;
const CLK: usize = 2;
const DIN: usize = 3;
const CS: usize = 4;
const DC: usize = 5;
const RST: usize = 6;
const BUSY: usize = 7;

const THIRD_COLORS: [(&str, Option<Rgb>); 3] = [
    ("none", None),
    ("red", Some([255, 0, 0])),
    ("yellow", Some([255, 255, 0])),
];
/// The glass lies on its left side in the module.
const QUARTER_TURNS: u32 = 3;

#[derive(Clone)]
struct Epaper {
    controller: Controller,
    receiver: Receiver,
    mounting: Mounting,
    powered: bool,
    has_warned: bool,
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    Ok(Box::new(Epaper {
        controller: Controller::new(attributes.choice("color", &THIRD_COLORS)?),
        receiver: Receiver::default(),
        mounting: Mounting::of(attributes),
        powered: false,
        has_warned: false,
    }))
}

impl Epaper {
    fn listens(&self, pins: &Pins) -> bool {
        self.powered && pins.is_low(CS) && !pins.is_low(RST)
    }

    fn receive(&mut self, byte: u8, pins: &mut Pins) {
        if let Err(reason) = self.controller.receive(byte, pins.is_high(DC), pins.now)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            pins.warn(reason);
        }
    }

    fn drive_busy(&self, pins: &mut Pins) {
        let busy = Drive::Push(self.controller.is_busy());
        pins.drive(BUSY, busy.when(self.powered));
    }
}

impl Part for Epaper {
    fn role(&self) -> Role {
        self.mounting.display(HEIGHT, WIDTH)
    }

    fn update(&mut self, pins: &mut Pins) {
        self.controller.advance(pins.now);
        let powered = pins.has_power(VCC, GND);
        if std::mem::replace(&mut self.powered, powered) && !powered {
            self.controller.lose_power();
        }
        if pins.is_low(RST) {
            self.controller.reset();
        }
        let rose = self.receiver.edge(pins.is_high(CLK)) == Some(true);
        if !self.listens(pins) {
            self.receiver.restart();
        } else if rose && let Some(byte) = self.receiver.take_bit(pins.is_high(DIN)) {
            self.receive(byte, pins);
        }
        self.drive_busy(pins);
    }

    fn next_event(&self) -> Time {
        self.controller.next_event()
    }

    fn serial_port(&self) -> Option<SerialPort> {
        Some(SerialPort {
            clock: CLK,
            data: DIN,
            output: None,
        })
    }

    fn shift_in(&mut self, bytes: &[u8], pins: &mut Pins) {
        self.controller.advance(pins.now);
        if self.listens(pins) {
            for &byte in bytes {
                let byte = self.receiver.take_byte(byte);
                self.receive(byte, pins);
            }
        }
        self.drive_busy(pins);
    }

    fn screen(&self) -> Option<Screen> {
        let glass = self.controller.picture();
        Some(self.mounting.show(glass.turned(QUARTER_TURNS)))
    }

    fn screen_revision(&self) -> Option<u64> {
        Some(self.controller.revision)
    }
}
