//! Character LCDs with an HD44780: on their own 16 pins, or behind a PCF8574 on I2C.

mod controller;
mod glass;
mod rom;

use super::mounting::Mounting;
use crate::circuit::bus::i2c::{I2cDevice, I2cTarget};
use crate::circuit::{Drive, Level, Part, Pins, Role, Screen};
use crate::parts::{Attributes, PartType};
use crate::time::Time;
use controller::{Controller, Lines};
use glass::Glass;
pub use rom::dot_font;
use rom::{Dots, Rom};

pub const TYPE: PartType = parallel(&["wokwi-lcd1602"], |attributes| build(attributes, 16, 2));
pub const LARGE: PartType = parallel(&["wokwi-lcd2004"], |attributes| build(attributes, 20, 4));

/// What either type is with `"pins": "i2c"`.
pub fn on_i2c(known: &PartType, attributes: &Attributes) -> Option<PartType> {
    let is_on_i2c = known.pins == TYPE.pins && attributes.choice("pins", &BUSES) == Ok(true);
    is_on_i2c.then_some(PartType {
        pins: &["VCC", "GND", "SCL", "SDA"],
        power_pins: &["VCC", "GND"],
        ..*known
    })
}

type Build = fn(&Attributes) -> Result<Box<dyn Part>, String>;

const fn parallel(names: &'static [&'static str], build: Build) -> PartType {
    PartType {
        names,
        pins: &[
            "VDD", "VSS", "V0", "RS", "RW", "E", "D0", "D1", "D2", "D3", "D4", "D5", "D6", "D7",
            "A", "K",
        ],
        power_pins: &["VDD", "VSS"],
        build,
    }
}

const SUPPLY: usize = 0;
const GROUND: usize = 1;
const SCL: usize = 2;
const SDA: usize = 3;
const RS: usize = 3;
const RW: usize = 4;
const E: usize = 5;
const D0: usize = 6;
const ANODE: usize = 14;
const CATHODE: usize = 15;

const BUSES: [(&str, bool); 2] = [("full", false), ("i2c", true)];
const ROMS: [(&str, Rom); 2] = [("A00", Rom::Japanese), ("A02", Rom::European)];
const DEFAULT_ADDRESS: u8 = 0x27;
/// The PCF8574's port; its upper half is D4 to D7.
const PORT_RS: u8 = 0x01;
const PORT_RW: u8 = 0x02;
const PORT_E: u8 = 0x04;
const PORT_BACKLIGHT: u8 = 0x08;
const PORT_DATA: u8 = 0xf0;
const BLINK: Time = Time::micros(409_600);

#[derive(Clone)]
struct Lcd {
    module: Module,
    /// `None` on its own pins.
    bus: Option<I2cTarget>,
    glass: Glass,
    rom: Rom,
    mounting: Mounting,
    powered: bool,
    /// What is on the glass, row by row.
    cells: Vec<(char, Dots)>,
    backlit: bool,
    revision: u64,
    next_blink: Time,
}

#[derive(Clone)]
struct Module {
    controller: Controller,
    /// It has done something since the glass was last brought up to date.
    dirty: bool,
    address: u8,
    port: u8,
}

fn build(attributes: &Attributes, columns: usize, rows: usize) -> Result<Box<dyn Part>, String> {
    // Wokwi takes any colour of the web's, and none is worth refusing a diagram for.
    let color = |name, default| {
        let chosen = attributes.given(name).and_then(|text| glass::color(&text));
        chosen.or(glass::color(default)).unwrap_or_default()
    };
    Ok(Box::new(Lcd {
        module: Module::new(attributes.i2c_address(DEFAULT_ADDRESS)?),
        bus: (attributes.choice("pins", &BUSES)?).then_some(I2cTarget::new(SCL, SDA)),
        glass: Glass {
            columns,
            rows,
            ink: color("color", "black"),
            paper: color("background", "green"),
        },
        rom: attributes.choice("variant", &ROMS)?,
        mounting: Mounting::of(attributes),
        powered: false,
        cells: vec![(' ', rom::BLANK); columns * rows],
        backlit: false,
        revision: 0,
        next_blink: Time::NEVER,
    }))
}

impl Module {
    fn new(address: u8) -> Self {
        Self {
            controller: Controller::default(),
            dirty: true,
            address,
            port: u8::MAX,
        }
    }

    fn follow_pins(&mut self, pins: &mut Pins) {
        let lines = Lines {
            is_data: pins.is_high(RS),
            reads: pins.is_high(RW),
            enable: pins.is_high(E),
            data: (0..8).fold(0, |data, bit| {
                data | u8::from(pins.is_high(D0 + bit)) << bit
            }),
        };
        self.dirty |= self.controller.sense(lines, pins.now);
        let output = self.controller.output(pins.now);
        for bit in 0..8 {
            let output = output.filter(|_| bit >= 4 || self.controller.is_wide());
            let drive = output.map_or(Drive::Open, |byte| Drive::Push(byte >> bit & 1 != 0));
            pins.drive(D0 + bit, drive);
        }
    }
}

impl I2cDevice for Module {
    fn start(&mut self, address: u8, _: bool, _: &mut Pins) -> bool {
        address == self.address
    }

    fn write(&mut self, port: u8, pins: &mut Pins) -> bool {
        self.port = port;
        let lines = Lines {
            is_data: port & PORT_RS != 0,
            reads: port & PORT_RW != 0,
            enable: port & PORT_E != 0,
            data: port & PORT_DATA,
        };
        self.dirty |= self.controller.sense(lines, pins.now);
        true
    }

    /// A pin of the port that is written high is only pulled up, and so can be read.
    fn read(&mut self, pins: &mut Pins) -> u8 {
        let output = self.controller.output(pins.now);
        self.port & (output.unwrap_or(PORT_DATA) | !PORT_DATA)
    }
}

impl Lcd {
    fn refresh(&mut self, now: Time) {
        let (controller, Glass { columns, rows, .. }) = (&self.module.controller, self.glass);
        let blinks = now.ticks(BLINK);
        // The third and fourth row go on where the first and second end.
        let glyph = |cell: usize| {
            let (row, column) = (cell / columns, cell % columns);
            controller.glyph(
                self.rom,
                row % 2,
                row / 2 * columns + column,
                blinks % 2 == 1,
            )
        };
        let cells: Vec<_> = (0..columns * rows).map(glyph).collect();
        self.revision += u64::from(cells != self.cells);
        self.cells = cells;
        self.next_blink = match controller.blinks() {
            true => BLINK * (blinks + 1),
            false => Time::NEVER,
        };
    }
}

impl Part for Lcd {
    fn role(&self) -> Role {
        let [width, height] = self.glass.size();
        self.mounting.display(width, height)
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(SUPPLY, GROUND);
        if std::mem::replace(&mut self.powered, powered) != powered {
            self.module = Module::new(self.module.address);
        }
        let backlit = if let Some(bus) = &mut self.bus {
            bus.update(powered, &mut self.module, pins);
            self.module.port & PORT_BACKLIGHT != 0
        } else if powered {
            self.module.follow_pins(pins);
            pins.level(ANODE) != Level::Low && pins.level(CATHODE) != Level::High
        } else {
            (0..8).for_each(|bit| pins.drive(D0 + bit, Drive::Open));
            false
        };
        let backlit = backlit && powered;
        self.revision += u64::from(std::mem::replace(&mut self.backlit, backlit) != backlit);
        if std::mem::take(&mut self.module.dirty) || self.next_blink <= pins.now {
            self.refresh(pins.now);
        }
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        self.bus.as_mut()
    }

    fn next_event(&self) -> Time {
        self.next_blink
    }

    fn screen(&self) -> Option<Screen> {
        Some(self.mounting.show(self.framebuffer()?))
    }

    fn framebuffer(&self) -> Option<Screen> {
        let cells = self.cells.iter().map(|&(_, dots)| dots);
        Some(self.glass.picture(cells, self.backlit))
    }

    fn screen_revision(&self) -> Option<u64> {
        Some(self.revision)
    }

    fn text(&self) -> Option<Vec<String>> {
        let line = |row: &[(char, Dots)]| row.iter().map(|(name, _)| name).collect();
        Some(self.cells.chunks(self.glass.columns).map(line).collect())
    }
}
