//! The parts that a diagram can hold. They know their pins, and nothing of the chip.
//!
//! A new part is a file here, and a line in [`TYPES`].

mod button;
mod buzzer;
mod contact;
mod ili9341;
mod keypad;
mod led;
mod resistor;
mod screen;
mod shift_register;

use serde_json::{Map, Value};

use crate::circuit::{Link, Pins};
use crate::time::Time;
pub use screen::Screen;

pub const TYPES: &[PartType] = &[
    button::TYPE,
    buzzer::TYPE,
    ili9341::TYPE,
    keypad::TYPE,
    led::TYPE,
    resistor::TYPE,
    shift_register::TYPE,
];

pub struct PartType {
    /// As diagrams spell the type.
    pub names: &'static [&'static str],
    /// Pins that differ only after a dot are legs of one signal, and count as one.
    pub pins: &'static [&'static str],
    /// The pins without which the part does nothing.
    pub power_pins: &'static [&'static str],
    /// Fails with the reason if an attribute is wrong.
    pub build: fn(&Attributes) -> Result<Box<dyn Part>, String>,
}

/// What a part is to a scenario.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Role {
    Board,
    Button,
    Keypad {
        keys: Vec<String>,
    },
    /// The size is that of its pictures, as mounted.
    Display {
        width: u32,
        height: u32,
    },
    Led,
    Buzzer,
    Other,
    /// In the diagram, but not simulated.
    Unsupported,
}

/// The pins of a part that takes a bit at each rising edge of a clock.
pub struct SerialPort {
    pub clock: usize,
    pub data: usize,
    /// A pin that changes as bits go in.
    pub output: Option<usize>,
}

pub trait Part: dyn_clone::DynClone + Send + Sync {
    fn role(&self) -> Role {
        Role::Other
    }

    /// The resistors and switches inside it.
    fn links(&self) -> Vec<Link> {
        Vec::new()
    }

    fn controls(&self) -> Vec<String> {
        Vec::new()
    }

    fn set_control(&mut self, _control: usize, _value: f64, _pins: &mut Pins) {}

    /// A pin has changed, or [`Part::next_event`] has come.
    fn update(&mut self, _pins: &mut Pins) {}

    fn next_event(&self) -> Time {
        Time::NEVER
    }

    fn serial_port(&self) -> Option<SerialPort> {
        None
    }

    /// Does what `update` would if these bytes came edge by edge over the serial port.
    fn shift_in(&mut self, _bytes: &[u8], _pins: &mut Pins) {}

    fn is_lit(&self) -> Option<bool> {
        None
    }

    fn tone(&self) -> Option<Option<f64>> {
        None
    }

    fn screen(&self) -> Option<Screen> {
        None
    }

    /// Stays the same for as long as the screen does.
    fn screen_revision(&self) -> Option<u64> {
        None
    }
}

dyn_clone::clone_trait_object!(Part);

pub struct Attributes<'a> {
    pub values: &'a Map<String, Value>,
    /// Clockwise.
    pub degrees: f64,
}

impl Attributes<'_> {
    /// Wokwi writes strings, and people write numbers too.
    pub fn text(&self, name: &str) -> Option<String> {
        self.values.get(name).map(text_of)
    }

    fn list(&self, name: &str) -> Option<Vec<String>> {
        Some(
            self.values
                .get(name)?
                .as_array()?
                .iter()
                .map(text_of)
                .collect(),
        )
    }

    fn bounces(&self) -> bool {
        !matches!(self.text("bounce").as_deref(), Some("0" | "false"))
    }
}

fn text_of(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
