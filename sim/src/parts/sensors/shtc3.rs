//! The SHTC3 on Espressif's Rust board: temperature and humidity. It measures in no time.

use super::sensirion::{self, Commands};
use crate::circuit::Pins;
use crate::parts::PartType;
use crate::time::Time;

pub const TYPE: PartType = PartType {
    names: &["chip-shtc3"],
    pins: &["VCC", "GND", "SCL", "SDA"],
    power_pins: &["VCC", "GND"],
    build: sensirion::build::<Shtc3>,
};

const ADDRESS: u8 = 0x70;
const SLEEP: u16 = 0xb098;
const WAKEUP: u16 = 0x3517;
const SOFTWARE_RESET: u16 = 0x805d;
const READ_ID: u16 = 0xefc8;
/// With and without clock stretching, in normal and in low-power mode.
const TEMPERATURE_FIRST: [u16; 4] = [0x7ca2, 0x7866, 0x6458, 0x609c];
const HUMIDITY_FIRST: [u16; 4] = [0x5c24, 0x58e0, 0x44de, 0x401a];
const ID: u16 = 0x0887;

#[derive(Clone, Default)]
struct Shtc3 {
    asleep: bool,
}

impl Commands for Shtc3 {
    const FULL_SCALE: f64 = 65536.0;

    fn address(_: &Pins) -> u8 {
        ADDRESS
    }

    fn execute(&mut self, command: u16, air: [u16; 2], _: Time) -> Option<Vec<u16>> {
        let [temperature, humidity] = air;
        let words = match command {
            WAKEUP => vec![],
            _ if self.asleep => return None,
            SLEEP | SOFTWARE_RESET => vec![],
            READ_ID => vec![ID],
            _ if TEMPERATURE_FIRST.contains(&command) => vec![temperature, humidity],
            _ if HUMIDITY_FIRST.contains(&command) => vec![humidity, temperature],
            _ => return None,
        };
        self.asleep = command == SLEEP;
        Some(words)
    }
}
