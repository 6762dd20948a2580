//! Colour displays on four-wire SPI.

use super::finger::Finger;
use super::ft6206::Ft6206;
use super::model::{Family, MADCTL_MX, MADCTL_MY, Model};
use super::panel::{DC, Panel};
use super::xpt2046::Xpt2046;
use crate::circuit::bus::four_wire::Receiver;
use crate::circuit::bus::i2c::{I2cTarget, RegisterPointer};
use crate::circuit::{Control, Drive, Part, Pins, Role, Screen, SerialPort};
use crate::parts::{Attributes, PartType};
use crate::time::Time;

pub const ILI9341: PartType = PartType {
    names: &["wokwi-ili9341"],
    pins: WITH_TOUCH.pins.split_at(SCL).0,
    build: |attributes| Ok(Box::new(Tft::new(Model::ILI9341, attributes))),
    ..WITH_TOUCH
};

pub const WITH_TOUCH: PartType = PartType {
    names: &["board-ili9341-cap-touch"],
    pins: &[
        "VCC", "GND", "CS", "RST", "D/C", "MOSI", "SCK", "LED", "MISO", "SCL", "SDA",
    ],
    power_pins: &["VCC", "GND"],
    build: |attributes| {
        Ok(Box::new(Tft {
            touch: Some(Touch::Capacitive(
                I2cTarget::new(SCL, SDA),
                Box::new(RegisterPointer::new(Ft6206::default())),
            )),
            ..Tft::new(Model::ILI9341, attributes)
        }))
    },
};

pub const WITH_RESISTIVE_TOUCH: PartType = PartType {
    names: &["board-ili9341-xpt2046"],
    pins: &[
        "VCC", "GND", "CS", "RST", "D/C", "MOSI", "SCK", "LED", "MISO", "T_CLK", "T_CS", "T_DIN",
        "T_DO", "T_IRQ",
    ],
    power_pins: &["VCC", "GND"],
    build: |attributes| {
        let chip = Xpt2046::new(T_CLK, Model::ILI9341.glass, attributes)?;
        Ok(Box::new(Tft {
            touch: Some(Touch::Resistive(chip)),
            ..Tft::new(Model::ILI9341, attributes)
        }))
    },
};

pub const GC9A01: PartType = PartType {
    names: &["board-gc9a01"],
    build: |attributes| Ok(Box::new(Tft::new(Model::GC9A01, attributes))),
    ..ST7789
};

pub const ST7789: PartType = PartType {
    names: &["board-st7789"],
    pins: &["VCC", "GND", "CS", "RST", "DC", "SDA", "SCL", "BL"],
    power_pins: &["VCC", "GND"],
    build: |attributes| Tft::of_size(&Model::ST7789, attributes),
};

pub const ILI9342: PartType = PartType {
    names: &["chip-ili9342c"],
    build: |attributes| Ok(Box::new(Tft::new(Model::ili9342(0), attributes))),
    ..ST7789
};

/// As it is mounted in the ESP32-S3-BOX.
pub const ILI9342_TURNED: PartType = PartType {
    names: &["chip-ili9342c-turned"],
    build: |attributes| {
        Ok(Box::new(Tft::new(
            Model::ili9342(MADCTL_MX | MADCTL_MY),
            attributes,
        )))
    },
    ..ST7789
};

pub const ST7735: PartType = PartType {
    names: &["board-st7735"],
    build: |attributes| Tft::of_size(&Model::ST7735, attributes),
    ..ST7789
};

const MOSI: usize = 5;
const SCK: usize = 6;
const MISO: usize = 8;
const SCL: usize = 9;
const SDA: usize = 10;
const T_CLK: usize = 9;

#[derive(Clone)]
enum Touch {
    Capacitive(I2cTarget, Box<RegisterPointer<Ft6206>>),
    Resistive(Xpt2046),
}

#[derive(Clone)]
struct Tft {
    panel: Panel,
    touch: Option<Touch>,
    receiver: Receiver,
    /// It listens, and `D/C` is low.
    takes_commands: bool,
    /// What it drives onto `MISO`.
    output: Option<bool>,
}

impl Tft {
    fn new(model: Model, attributes: &Attributes) -> Self {
        Self {
            panel: Panel::new(model, attributes),
            touch: None,
            receiver: Receiver::default(),
            takes_commands: false,
            output: None,
        }
    }

    fn of_size(sizes: &[(&str, Model)], attributes: &Attributes) -> Result<Box<dyn Part>, String> {
        Ok(Box::new(Self::new(
            Model::choose(sizes, attributes)?,
            attributes,
        )))
    }

    fn has_miso(&self) -> bool {
        self.panel.controller.model().family == Family::Ili9341
    }

    fn follow_clock(&mut self, pins: &mut Pins) {
        let (edge, listens) = (
            self.receiver.edge(pins.is_high(SCK)),
            self.panel.listens(pins),
        );
        let was_commanded = self.takes_commands;
        self.takes_commands = listens && !pins.is_high(DC);
        if !listens || self.takes_commands && !was_commanded {
            self.panel.controller.stop_answering();
            self.output = None;
        }
        match edge {
            _ if !listens => self.receiver.restart(),
            // What comes in during an answer means nothing.
            Some(true) if self.output.is_none() => {
                if let Some(byte) = self.receiver.take_bit(pins.is_high(MOSI)) {
                    self.panel.controller.receive(&[byte], pins.is_high(DC));
                }
            }
            Some(false) if self.has_miso() => self.output = self.panel.controller.next_bit(),
            _ => {}
        }
        if self.has_miso() {
            pins.drive(MISO, self.output.map_or(Drive::Open, Drive::Push));
        }
    }
}

impl Part for Tft {
    fn role(&self) -> Role {
        self.panel.role()
    }

    fn controls(&self) -> Vec<Control> {
        (self.touch.as_ref()).map_or_else(Vec::new, |_| Finger::controls())
    }

    fn set_control(&mut self, control: usize, value: f64, pins: &mut Pins) {
        let glass = Model::ILI9341.glass;
        match &mut self.touch {
            Some(Touch::Capacitive(_, chip)) => {
                (chip.registers.finger).set_control(control, value, glass, pins.now);
            }
            Some(Touch::Resistive(chip)) => {
                chip.finger.set_control(control, value, glass, pins.now);
                chip.update(self.panel.powered, pins);
            }
            None => {}
        }
    }

    fn update(&mut self, pins: &mut Pins) {
        self.panel.update(pins);
        self.follow_clock(pins);
        match &mut self.touch {
            Some(Touch::Capacitive(bus, chip)) => bus.update(self.panel.powered, &mut **chip, pins),
            Some(Touch::Resistive(chip)) => chip.update(self.panel.powered, pins),
            None => {}
        }
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        match &mut self.touch {
            Some(Touch::Capacitive(bus, _)) => Some(bus),
            _ => None,
        }
    }

    fn next_event(&self) -> Time {
        match &self.touch {
            Some(Touch::Resistive(chip)) => chip.next_event,
            _ => Time::NEVER,
        }
    }

    fn ignores(&self, pin: usize) -> bool {
        matches!(&self.touch, Some(Touch::Resistive(chip)) if chip.ignores(pin))
    }

    /// Pixels come as whole bytes even if `MISO` is wired: only a command can start an answer.
    fn serial_port(&self) -> Option<SerialPort> {
        let may_answer =
            self.takes_commands || self.panel.controller.is_answering() || self.output.is_some();
        Some(SerialPort {
            clock: SCK,
            data: MOSI,
            output: (self.has_miso() && may_answer).then_some(MISO),
        })
    }

    fn shift_in(&mut self, bytes: &[u8], pins: &mut Pins) {
        if !self.panel.listens(pins) {
            return;
        }
        if self.receiver.is_between_bytes() {
            self.panel.controller.receive(bytes, pins.is_high(DC));
        } else {
            for &byte in bytes {
                let byte = self.receiver.take_byte(byte);
                self.panel.controller.receive(&[byte], pins.is_high(DC));
            }
        }
    }

    fn screen(&self) -> Option<Screen> {
        Some(self.panel.screen())
    }

    fn framebuffer(&self) -> Option<Screen> {
        self.panel.controller.upright()
    }

    fn screen_revision(&self) -> Option<u64> {
        Some(self.panel.controller.revision)
    }
}
