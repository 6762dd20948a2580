//! What Sensirion's humidity sensors share: commands of two bytes, and answers in words that each
//! have a check sum.

use std::collections::VecDeque;

use crc::{CRC_8_NRSC_5, Crc};

use crate::circuit::bus::i2c::{I2cDevice, I2cTarget};
use crate::circuit::{Control, Part, Pins};
use crate::parts::{Attributes, Quantity};
use crate::time::Time;

/// Every module's list of pins begins with these.
const VCC: usize = 0;
const GND: usize = 1;
const SCL: usize = 2;
const SDA: usize = 3;

const QUANTITIES: [Quantity; 2] = [
    Quantity("temperature", 24.0, -40.0..=125.0),
    Quantity("humidity", 40.0, 0.0..=100.0),
];

/// The catalogue's name for Sensirion's check sum: polynomial 0x31, from 0xff.
const CRC: Crc<u8> = Crc::<u8>::new(&CRC_8_NRSC_5);

/// What one model has of its own. Its default is its state at power-on.
pub trait Commands: Clone + Default + Send + Sync + 'static {
    /// The word for the top of a range.
    const FULL_SCALE: f64;

    fn address(pins: &Pins) -> u8;

    /// It acknowledges nothing meanwhile.
    fn is_busy(&self, _now: Time) -> bool {
        false
    }

    /// Returns the words of its answer, or `None` to refuse the command. `air` is the temperature
    /// and the humidity.
    fn execute(&mut self, command: u16, air: [u16; 2], now: Time) -> Option<Vec<u16>>;
}

pub fn build<T: Commands>(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    Ok(Box::new(Sensor::<T> {
        bus: I2cTarget::new(SCL, SDA),
        chip: Device::new(attributes.quantities(&QUANTITIES)?),
    }))
}

#[derive(Clone)]
struct Sensor<T> {
    bus: I2cTarget,
    chip: Device<T>,
}

#[derive(Clone, Default)]
struct Device<T> {
    values: [f64; 2],
    commands: T,
    first_byte: Option<u8>,
    answer: VecDeque<u8>,
}

impl<T: Commands> Device<T> {
    fn new(values: [f64; 2]) -> Self {
        Self {
            values,
            ..Self::default()
        }
    }
}

fn with_checksum(word: u16) -> [u8; 3] {
    let bytes = word.to_be_bytes();
    [bytes[0], bytes[1], CRC.checksum(&bytes)]
}

impl<T: Commands> I2cDevice for Device<T> {
    fn start(&mut self, address: u8, read: bool, pins: &mut Pins) -> bool {
        self.first_byte = None;
        let has_nothing = read && self.answer.is_empty();
        address == T::address(pins) && !has_nothing && !self.commands.is_busy(pins.now)
    }

    fn write(&mut self, byte: u8, pins: &mut Pins) -> bool {
        let Some(first) = self.first_byte.take() else {
            self.first_byte = Some(byte);
            return true;
        };
        let shares = [(self.values[0] + 45.0) / 175.0, self.values[1] / 100.0];
        let air = shares.map(|share| (share * T::FULL_SCALE).round() as u16);
        let command = u16::from_be_bytes([first, byte]);
        let Some(words) = self.commands.execute(command, air, pins.now) else {
            return false;
        };
        self.answer = words.into_iter().flat_map(with_checksum).collect();
        true
    }

    fn read(&mut self, _: &mut Pins) -> u8 {
        self.answer.pop_front().unwrap_or(u8::MAX)
    }
}

impl<T: Commands> Part for Sensor<T> {
    fn controls(&self) -> Vec<Control> {
        QUANTITIES.iter().map(Quantity::control).collect()
    }

    fn set_control(&mut self, control: usize, value: f64, _: &mut Pins) {
        self.chip.values[control] = value;
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VCC, GND);
        if !powered {
            self.chip = Device::new(self.chip.values);
        }
        self.bus.update(powered, &mut self.chip, pins);
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        Some(&mut self.bus)
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_check_sum_is_that_of_the_data_sheets_example() {
        assert_eq!(super::with_checksum(0xbeef), [0xbe, 0xef, 0x92]);
    }
}
