//! The SHT31: temperature and humidity, once or periodically. It has no alerts.

use super::sensirion::{self, Commands};
use crate::circuit::Pins;
use crate::parts::PartType;
use crate::time::Time;

pub const TYPE: PartType = PartType {
    names: &["board-sht31"],
    pins: &["VCC", "GND", "SCL", "SDA", "ADR"],
    power_pins: &["VCC", "GND"],
    build: sensirion::build::<Sht31>,
};

const ADR: usize = 4;

const ADDRESS: u8 = 0x44;
const FETCH_DATA: u16 = 0xe000;
const BREAK: u16 = 0x3093;
const SOFT_RESET: u16 = 0x30a2;
const HEATER_ON: u16 = 0x306d;
const HEATER_OFF: u16 = 0x3066;
const READ_STATUS: u16 = 0xf32d;
const CLEAR_STATUS: u16 = 0x3041;
const READ_SERIAL_NUMBER: [u16; 2] = [0x3780, 0x3682];
/// Each row of commands is for high, medium and low repeatability.
const SINGLE_SHOT: [u16; 3] = [0x2400, 0x240b, 0x2416];
const SINGLE_SHOT_STRETCHED: [u16; 3] = [0x2c06, 0x2c0d, 0x2c10];
/// With the period in milliseconds. The last is the mode for an accelerated response.
const PERIODIC: [(&[u16], u64); 6] = [
    (&[0x2032, 0x2024, 0x202f], 2000),
    (&[0x2130, 0x2126, 0x212d], 1000),
    (&[0x2236, 0x2220, 0x222b], 500),
    (&[0x2334, 0x2322, 0x2329], 250),
    (&[0x2737, 0x2721, 0x272a], 100),
    (&[0x2b32], 250),
];
/// The typical times.
const MEASUREMENT_MICROS: [u64; 3] = [12_500, 4500, 2500];

const ALERT_PENDING: u16 = 0x8000;
const HEATER: u16 = 0x2000;
const RESET_DETECTED: u16 = 0x0010;
const COMMAND_FAILED: u16 = 0x0002;
const SERIAL_NUMBER: [u16; 2] = [0x0102, 0x0304];

#[derive(Clone)]
struct Sht31 {
    status: u16,
    busy_until: Time,
    /// When the next result is there, and the period.
    periodic: Option<(Time, Time)>,
}

impl Default for Sht31 {
    fn default() -> Self {
        Self {
            status: ALERT_PENDING | RESET_DETECTED,
            busy_until: Time::ZERO,
            periodic: None,
        }
    }
}

/// If the command is in this row.
fn measurement_time(row: &[u16], command: u16) -> Option<Time> {
    let repeatability = row.iter().position(|&known| known == command)?;
    Some(Time::micros(MEASUREMENT_MICROS[repeatability]))
}

impl Commands for Sht31 {
    const FULL_SCALE: f64 = 65535.0;

    fn address(pins: &Pins) -> u8 {
        ADDRESS + u8::from(pins.is_high(ADR))
    }

    fn is_busy(&self, now: Time) -> bool {
        now < self.busy_until
    }

    fn execute(&mut self, command: u16, air: [u16; 2], now: Time) -> Option<Vec<u16>> {
        let status = self.status;
        self.status &= !COMMAND_FAILED;
        let periodic = PERIODIC.iter().find_map(|&(row, millis)| {
            Some((now + measurement_time(row, command)?, Time::millis(millis)))
        });
        match command {
            READ_STATUS => return Some(vec![status]),
            _ if READ_SERIAL_NUMBER.contains(&command) => return Some(SERIAL_NUMBER.into()),
            // The bus cannot stretch the clock, so the answer is there at once.
            _ if SINGLE_SHOT_STRETCHED.contains(&command) => return Some(air.into()),
            _ if let Some(time) = measurement_time(&SINGLE_SHOT, command) => {
                self.busy_until = now + time;
                return Some(air.into());
            }
            _ if periodic.is_some() => self.periodic = periodic,
            FETCH_DATA => {
                if let Some((due, period)) = self.periodic.as_mut().filter(|it| it.0 <= now) {
                    *due += *period * ((now - *due).ticks(*period) + 1);
                    return Some(air.into());
                }
            }
            BREAK => self.periodic = None,
            SOFT_RESET => *self = Self::default(),
            HEATER_ON => self.status |= HEATER,
            HEATER_OFF => self.status &= !HEATER,
            CLEAR_STATUS => self.status &= HEATER,
            _ => {
                self.status |= COMMAND_FAILED;
                return None;
            }
        }
        Some(Vec::new())
    }
}
