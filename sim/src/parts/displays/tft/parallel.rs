//! A colour display on the 8-bit bus of Intel's 8080. It is only written to.

use super::cst816::Cst816;
use super::finger::Finger;
use super::model::Model;
use super::panel::{DC, Panel};
use crate::circuit::bus::i2c::{I2cTarget, RegisterPointer};
use crate::circuit::{Control, Drive, Part, Pins, Role, Screen};
use crate::parts::{Attributes, PartType};
use crate::time::Time;

pub const ST7789: PartType = PartType {
    names: &["board-st7789-parallel"],
    pins: WITH_TOUCH.pins.split_at(SCL).0,
    build: |attributes| Ok(Box::new(ParallelTft::new(attributes)?)),
    ..WITH_TOUCH
};

pub const WITH_TOUCH: PartType = PartType {
    names: &["board-st7789-parallel-cap-touch"],
    pins: &[
        "VCC", "GND", "CS", "RST", "DC", "WR", "RD", "BL", "D0", "D1", "D2", "D3", "D4", "D5",
        "D6", "D7", "SCL", "SDA", "INT",
    ],
    power_pins: &["VCC", "GND"],
    build: |attributes| {
        Ok(Box::new(ParallelTft {
            touch: Some((
                I2cTarget::new(SCL, SDA),
                RegisterPointer::new(Cst816::default()),
            )),
            ..ParallelTft::new(attributes)?
        }))
    },
};

const WR: usize = 5;
const RD: usize = 6;
const D0: usize = 8;
const SCL: usize = 16;
const SDA: usize = 17;
const INT: usize = 18;

#[derive(Clone)]
struct ParallelTft {
    panel: Panel,
    /// It has seen `WR` low while it listened.
    is_writing: bool,
    touch: Option<(I2cTarget, RegisterPointer<Cst816>)>,
    /// Of the touch controller's interrupt.
    next_edge: Time,
}

impl ParallelTft {
    fn new(attributes: &Attributes) -> Result<Self, String> {
        Ok(Self {
            panel: Panel::new(Model::choose(&Model::ST7789, attributes)?, attributes),
            is_writing: false,
            touch: None,
            next_edge: Time::NEVER,
        })
    }
}

impl Part for ParallelTft {
    fn role(&self) -> Role {
        self.panel.role()
    }

    fn controls(&self) -> Vec<Control> {
        (self.touch.as_ref()).map_or_else(Vec::new, |_| Finger::controls())
    }

    fn set_control(&mut self, control: usize, value: f64, pins: &mut Pins) {
        if let Some((_, chip)) = &mut self.touch {
            let glass = self.panel.controller.model().glass;
            chip.registers.set_control(control, value, glass, pins.now);
        }
    }

    fn next_event(&self) -> Time {
        self.next_edge
    }

    fn update(&mut self, pins: &mut Pins) {
        self.panel.update(pins);
        let listens = self.panel.listens(pins) && !pins.is_low(RD);
        let was_writing = std::mem::replace(&mut self.is_writing, listens && pins.is_low(WR));
        if was_writing && pins.is_high(WR) {
            let bits = (0..8).map(|bit| u8::from(pins.is_high(D0 + bit)) << bit);
            (self.panel.controller).receive(&[bits.sum()], pins.is_high(DC));
        }
        if let Some((bus, chip)) = &mut self.touch {
            bus.update(self.panel.powered, chip, pins);
            let level;
            (level, self.next_edge) = chip.registers.interrupt(pins.now);
            pins.drive(INT, Drive::open_drain(level).when(self.panel.powered));
        }
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        self.touch.as_mut().map(|(bus, _)| bus)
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
