//! The BMP180 barometer on I2C, with the calibration of its data sheet's example.
//! A conversion gives the raw value that the data sheet's arithmetic turns into the control's.

use super::calibration::invert;
use crate::circuit::bus::i2c::{I2cTarget, RegisterPointer, Registers};
use crate::circuit::{Control, Part, Pins};
use crate::parts::{Attributes, PartType, Quantity};
use crate::time::Time;

pub const TYPE: PartType = PartType {
    names: &["board-bmp180"],
    pins: &["VCC", "GND", "SCL", "SDA", "3.3V"],
    power_pins: &["VCC", "GND"],
    build,
};

const VCC: usize = 0;
const GND: usize = 1;
const SCL: usize = 2;
const SDA: usize = 3;
const REGULATED: usize = 4;

const QUANTITIES: [Quantity; 2] = [
    Quantity("temperature", 24.0, -40.0..=85.0),
    Quantity("pressure", 101_325.0, 30_000.0..=110_000.0),
];

const ADDRESS: u8 = 0x77;
const CALIB_FIRST: u8 = 0xaa;
const CALIB_LAST: u8 = 0xbf;
const ID: u8 = 0xd0;
const VERSION: u8 = 0xd1;
const SOFT_RESET: u8 = 0xe0;
const CTRL_MEAS: u8 = 0xf4;
const OUT_MSB: u8 = 0xf6;
const OUT_XLSB: u8 = 0xf8;

const CHIP_ID: u8 = 0x55;
const CHIP_VERSION: u8 = 0x02;
const RESET_KEY: u8 = 0xb6;
const SCO: u8 = 0x20;
const OSS_SHIFT: u8 = 6;
const MEASUREMENT: u8 = 0x3f;
const MEASURE_TEMPERATURE: u8 = 0x2e;
const MEASURE_PRESSURE: u8 = 0x34;
const OUT_AT_RESET: u32 = 0x80_0000;
/// The typical times, by oversampling setting.
const CONVERSION_MILLIS: [u64; 4] = [3, 5, 9, 17];

const AC1: i64 = 408;
const AC2: i64 = -72;
const AC3: i64 = -14383;
const AC4: i64 = 32741;
const AC5: i64 = 32757;
const AC6: i64 = 23153;
const B1: i64 = 6190;
const B2: i64 = 4;
const MB: i64 = -32768;
const MC: i64 = -8711;
const MD: i64 = 2868;
const CALIBRATION: [i64; 11] = [AC1, AC2, AC3, AC4, AC5, AC6, B1, B2, MB, MC, MD];
/// Far below -40 °C, and above the pole of the formula.
const LOWEST_UT: i64 = 21_000;
const B5_PER_DEGREE: f64 = 160.0;

fn b5(ut: i64) -> i64 {
    let x1 = ((ut - AC6) * AC5) >> 15;
    x1 + (MC << 11) / (x1 + MD)
}

fn pascals(up: i64, b5: i64, oss: u8) -> i64 {
    let b6 = b5 - 4000;
    let square = (b6 * b6) >> 12;
    let x3 = ((B2 * square) >> 11) + ((AC2 * b6) >> 11);
    let b3 = (((AC1 * 4 + x3) << oss) + 2) / 4;
    let x3 = (((AC3 * b6) >> 13) + ((B1 * square) >> 16) + 2) >> 2;
    let b4 = (AC4 * (x3 + 32768)) >> 15;
    let b7 = (up - b3).max(0) * (50_000 >> oss);
    let p = if b7 < 1 << 31 {
        b7 * 2 / b4
    } else {
        b7 / b4 * 2
    };
    p + (((((p >> 8) * (p >> 8) * 3038) >> 16) + ((-7357 * p) >> 16) + 3791) >> 4)
}

#[derive(Clone)]
struct Sensor {
    values: [f64; 2],
    control: u8,
    out: u32,
    /// When it ends, and its result.
    conversion: Option<(Time, u32)>,
}

impl Sensor {
    fn new(values: [f64; 2]) -> Self {
        Self {
            values,
            control: 0,
            out: OUT_AT_RESET,
            conversion: None,
        }
    }

    fn convert(&self, now: Time) -> Option<(Time, u32)> {
        let [celsius, pressure] = self.values;
        let wanted = (celsius * B5_PER_DEGREE).round();
        let ut = invert(LOWEST_UT, u16::MAX.into(), wanted, |ut| b5(ut) as f64);
        let oss = self.control >> OSS_SHIFT;
        let (raw, oss) = match self.control & MEASUREMENT {
            MEASURE_TEMPERATURE => (ut, 0),
            MEASURE_PRESSURE => {
                let highest = (1 << (16 + oss)) - 1;
                let pascals = |up| pascals(up, b5(ut), oss) as f64;
                (invert(0, highest, pressure.round(), pascals), oss)
            }
            _ => return None,
        };
        let ends = now + Time::millis(CONVERSION_MILLIS[usize::from(oss)]);
        Some((ends, (raw as u32) << (8 - oss)))
    }
}

impl Registers for Sensor {
    fn address(&self, _: &Pins) -> u8 {
        ADDRESS
    }

    fn catch_up(&mut self, now: Time) {
        if let Some((_, result)) = self.conversion.take_if(|(ends, _)| *ends <= now) {
            self.out = result;
            self.control &= !SCO;
        }
    }

    fn load(&mut self, register: u8) -> u8 {
        match register {
            CALIB_FIRST..=CALIB_LAST => {
                let index = usize::from(register - CALIB_FIRST);
                (CALIBRATION[index / 2] as u16).to_be_bytes()[index % 2]
            }
            ID => CHIP_ID,
            VERSION => CHIP_VERSION,
            CTRL_MEAS => self.control,
            OUT_MSB..=OUT_XLSB => (self.out >> (8 * (OUT_XLSB - register))) as u8,
            _ => 0,
        }
    }

    fn store(&mut self, register: u8, value: u8, now: Time) {
        match (register, value) {
            (SOFT_RESET, RESET_KEY) => *self = Self::new(self.values),
            (CTRL_MEAS, _) => {
                self.control = value;
                self.conversion = self.convert(now);
            }
            _ => {}
        }
    }
}

#[derive(Clone)]
struct Bmp180 {
    bus: I2cTarget,
    sensor: RegisterPointer<Sensor>,
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    Ok(Box::new(Bmp180 {
        bus: I2cTarget::new(SCL, SDA),
        sensor: RegisterPointer::new(Sensor::new(attributes.quantities(&QUANTITIES)?)),
    }))
}

impl Part for Bmp180 {
    fn controls(&self) -> Vec<Control> {
        QUANTITIES.iter().map(Quantity::control).collect()
    }

    fn set_control(&mut self, control: usize, value: f64, _: &mut Pins) {
        self.sensor.registers.values[control] = value;
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VCC, GND) || pins.has_power(REGULATED, GND);
        if !powered {
            self.sensor = RegisterPointer::new(Sensor::new(self.sensor.registers.values));
        }
        self.bus.update(powered, &mut self.sensor, pins);
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        Some(&mut self.bus)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_arithmetic_is_that_of_the_data_sheets_example() {
        assert_eq!((b5(27898) + 8) >> 4, 150);
        assert_eq!(pascals(23843, b5(27898), 0), 69964);
    }

    #[test]
    fn raw_values_come_back_as_the_controls_over_the_whole_range() {
        for (tenths, pressure) in (-400..=850).zip((30_000..=110_000).step_by(64)) {
            let mut sensor = Sensor::new([tenths as f64 / 10.0, pressure as f64]);
            let mut raw = |control| {
                sensor.control = control;
                i64::from(sensor.convert(Time::ZERO).unwrap().1)
            };
            let b5 = b5(raw(0x2e) >> 8);
            assert_eq!((b5 + 8) >> 4, tenths);
            // The formula's last term moves in steps, so it skips some pressures.
            assert!(pascals(raw(0xf4) >> 5, b5, 3).abs_diff(pressure) <= 2);
            assert!(pascals(raw(0x34) >> 8, b5, 0).abs_diff(pressure) <= 4);
        }
    }
}
