//! The ICM-42670-P on Espressif's Rust board: acceleration, rotation and temperature. It has no
//! FIFO, interrupts or motion detection here, and a new sample is always ready.

use crate::circuit::bus::i2c::{I2cTarget, RegisterPointer, Registers};
use crate::circuit::{Control, Part, Pins};
use crate::parts::{PartType, Quantity};
use crate::time::Time;

pub const TYPE: PartType = PartType {
    names: &["chip-icm42670p"],
    pins: &["VCC", "GND", "SCL", "SDA"],
    power_pins: &["VCC", "GND"],
    build: |attributes| {
        let chip = Device::new(attributes.quantities(&QUANTITIES)?);
        Ok(Box::new(Imu {
            bus: I2cTarget::new(SCL, SDA),
            chip: RegisterPointer::new(chip),
        }))
    },
};

const VCC: usize = 0;
const GND: usize = 1;
const SCL: usize = 2;
const SDA: usize = 3;

/// In the order of their registers.
const QUANTITIES: [Quantity; 7] = [
    Quantity("temperature", 24.0, -40.0..=85.0),
    Quantity("accelX", 0.0, -16.0..=16.0),
    Quantity("accelY", 0.0, -16.0..=16.0),
    Quantity("accelZ", 1.0, -16.0..=16.0),
    Quantity("rotationX", 0.0, -2000.0..=2000.0),
    Quantity("rotationY", 0.0, -2000.0..=2000.0),
    Quantity("rotationZ", 0.0, -2000.0..=2000.0),
];

const ADDRESS: u8 = 0x68;
const MCLK_RDY: u8 = 0x00;
const SIGNAL_PATH_RESET: u8 = 0x02;
const TEMP_DATA1: u8 = 0x09;
const GYRO_DATA_Z0: u8 = 0x16;
const PWR_MGMT0: u8 = 0x1f;
const GYRO_CONFIG0: u8 = 0x20;
const ACCEL_CONFIG0: u8 = 0x21;
const INT_STATUS_DRDY: u8 = 0x39;
const WHO_AM_I: u8 = 0x75;

const CLOCK_RUNS: u8 = 0x08;
const SOFT_RESET: u8 = 0x10;
const ACCEL_ON: u8 = 0x02;
const GYRO_ON: u8 = 0x0c;
const IDLE: u8 = 0x10;
const WIDEST_RANGE_AT_800_HZ: u8 = 0x06;
const ID: u8 = 0x67;
const NO_SAMPLE: i16 = i16::MIN;

#[derive(Clone)]
struct Imu {
    bus: I2cTarget,
    chip: RegisterPointer<Device>,
}

#[derive(Clone)]
struct Device {
    values: [f64; 7],
    settings: [u8; 256],
}

impl Device {
    fn new(values: [f64; 7]) -> Self {
        let mut settings = [0; 256];
        settings[GYRO_CONFIG0.into()..=ACCEL_CONFIG0.into()].fill(WIDEST_RANGE_AT_800_HZ);
        Self { values, settings }
    }

    fn setting(&self, register: u8) -> u8 {
        self.settings[usize::from(register)]
    }

    fn is_on(&self, sensor: u8) -> bool {
        self.setting(PWR_MGMT0) & sensor == sensor
    }

    fn sample(&self, index: usize) -> i16 {
        let value = self.values[index];
        // Each step of a range's two bits halves it.
        let gain = |config| f64::from(1 << (self.setting(config) >> 5 & 3));
        let counts = match index {
            0 if self.is_on(ACCEL_ON) || self.is_on(GYRO_ON) => (value - 25.0) * 128.0,
            1..=3 if self.is_on(ACCEL_ON) => value * 2048.0 * gain(ACCEL_CONFIG0),
            4.. if self.is_on(GYRO_ON) => value * 16.384 * gain(GYRO_CONFIG0),
            _ => return NO_SAMPLE,
        };
        (counts.round() as i16).max(NO_SAMPLE + 1)
    }
}

impl Registers for Device {
    fn address(&self, _: &Pins) -> u8 {
        ADDRESS
    }

    fn load(&mut self, register: u8) -> u8 {
        let measures = self.is_on(ACCEL_ON) || self.is_on(GYRO_ON);
        match register {
            MCLK_RDY => u8::from(measures || self.is_on(IDLE)) * CLOCK_RUNS,
            TEMP_DATA1..=GYRO_DATA_Z0 => {
                let offset = usize::from(register - TEMP_DATA1);
                self.sample(offset / 2).to_be_bytes()[offset % 2]
            }
            INT_STATUS_DRDY => measures.into(),
            WHO_AM_I => ID,
            _ => self.setting(register),
        }
    }

    fn store(&mut self, register: u8, value: u8, _: Time) {
        match register {
            SIGNAL_PATH_RESET if value & SOFT_RESET != 0 => *self = Self::new(self.values),
            SIGNAL_PATH_RESET => {}
            _ => self.settings[usize::from(register)] = value,
        }
    }
}

impl Part for Imu {
    fn controls(&self) -> Vec<Control> {
        QUANTITIES.iter().map(Quantity::control).collect()
    }

    fn set_control(&mut self, control: usize, value: f64, _: &mut Pins) {
        self.chip.registers.values[control] = value;
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VCC, GND);
        if !powered {
            self.chip.registers = Device::new(self.chip.registers.values);
        }
        self.bus.update(powered, &mut self.chip, pins);
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        Some(&mut self.bus)
    }
}
