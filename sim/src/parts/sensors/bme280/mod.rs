//! The BME280 on I2C: temperature, pressure and humidity, with no noise.

mod compensation;

use crate::circuit::bus::i2c::{I2cTarget, RegisterPointer, Registers};
use crate::circuit::{Control, Part, Pins};
use crate::parts::{Attributes, PartType, Quantity};
use crate::time::Time;

pub const TYPE: PartType = PartType {
    names: &["board-bme280"],
    pins: &["VCC", "GND", "SCL", "SDA"],
    power_pins: &["VCC", "GND"],
    build,
};

const VCC: usize = 0;
const GND: usize = 1;
const SCL: usize = 2;
const SDA: usize = 3;

const QUANTITIES: [Quantity; 3] = [
    Quantity("temperature", 24.0, -40.0..=85.0),
    Quantity("pressure", 101_325.0, 30_000.0..=110_000.0),
    Quantity("humidity", 40.0, 0.0..=100.0),
];

const DEFAULT_ADDRESS: u8 = 0x76;
const CALIB00: u8 = 0x88;
const CALIB25: u8 = 0xa1;
const ID: u8 = 0xd0;
const RESET: u8 = 0xe0;
const CALIB26: u8 = 0xe1;
const CALIB32: u8 = 0xe7;
const CTRL_HUM: u8 = 0xf2;
const STATUS: u8 = 0xf3;
const CTRL_MEAS: u8 = 0xf4;
const CONFIG: u8 = 0xf5;
const PRESS_MSB: u8 = 0xf7;
const HUM_LSB: u8 = 0xfe;

const CHIP_ID: u8 = 0x60;
const RESET_KEY: u8 = 0xb6;
const MEASURING: u8 = 0x08;
const MODE: u8 = 0x03;
const SLEEP_MODE: u8 = 0;
const NORMAL_MODE: u8 = 3;
const OSRS_T_SHIFT: u8 = 5;
const OSRS_P_SHIFT: u8 = 2;
const T_SB_SHIFT: u8 = 5;
const FILTER_SHIFT: u8 = 2;
/// Each of those fields has three bits.
const FIELD: u8 = 0x07;
const HIGHEST_OVERSAMPLING: u8 = 5;
const STRONGEST_FILTER: u8 = 4;
const STANDBY_MICROS: [u64; 8] = [
    500, 62_500, 125_000, 250_000, 500_000, 1_000_000, 10_000, 20_000,
];
/// What a measurement that is skipped, or not yet made, reads as.
const SKIPPED: [u32; 3] = [0x8_0000, 0x8_0000, 0x8000];
/// By then even the strongest filter has settled to the last bit.
const SAMPLES_TO_SETTLE: u64 = 300;

#[derive(Clone)]
struct Sensor {
    address: u8,
    values: [f64; 3],
    ctrl_hum: u8,
    /// `ctrl_hum` takes effect only when `ctrl_meas` is written.
    osrs_h: u8,
    ctrl_meas: u8,
    config: u8,
    /// The filter's temperature and pressure.
    filtered: Option<[f64; 2]>,
    raw: [u32; 3],
    /// When the next measurement ends.
    due: Time,
    is_measuring: bool,
}

impl Sensor {
    fn new(address: u8, values: [f64; 3]) -> Self {
        Self {
            address,
            values,
            ctrl_hum: 0,
            osrs_h: 0,
            ctrl_meas: 0,
            config: 0,
            filtered: None,
            raw: SKIPPED,
            due: Time::NEVER,
            is_measuring: false,
        }
    }

    /// 0 skips a quantity, and `n` takes 2 to the power of `n - 1` samples of it.
    fn oversampling(&self) -> [u8; 3] {
        let [t, p] = [OSRS_T_SHIFT, OSRS_P_SHIFT].map(|shift| self.ctrl_meas >> shift);
        [t, p, self.osrs_h].map(|field| (field & FIELD).min(HIGHEST_OVERSAMPLING))
    }

    /// The data sheet's typical time.
    fn measurement_time(&self) -> Time {
        let micros = |(setting, extra): (u8, u64)| match setting {
            0 => 0,
            _ => (1000 << setting) + extra,
        };
        let each = self.oversampling().into_iter().zip([0, 500, 500]);
        Time::micros(1000 + each.map(micros).sum::<u64>())
    }

    fn measure(&mut self, samples: u64) {
        let [celsius, pressure, humidity] = self.values;
        let filter = (self.config >> FILTER_SHIFT & FIELD).min(STRONGEST_FILTER);
        let filtered = self.filtered.get_or_insert([celsius, pressure]);
        for _ in 0..samples.min(SAMPLES_TO_SETTLE) {
            for (old, new) in filtered.iter_mut().zip([celsius, pressure]) {
                *old += (new - *old) / f64::from(1 << filter);
            }
        }
        let ([celsius, pressure], settings) = (*filtered, self.oversampling());
        let bits = [0, 1].map(|at| match filter {
            0 => 15 + u32::from(settings[at].max(1)),
            _ => 20,
        });
        let raw = compensation::raw_values([celsius, pressure, humidity], bits);
        self.raw = [0, 1, 2].map(|at| if settings[at] == 0 { SKIPPED } else { raw }[at]);
    }

    fn data(&self) -> [u8; 8] {
        let [t, p, h] = self.raw.map(u64::from);
        (p << 44 | t << 20 | h).to_be_bytes()
    }
}

impl Registers for Sensor {
    const WRITES_IN_PAIRS: bool = true;

    fn address(&self, _: &Pins) -> u8 {
        self.address
    }

    fn catch_up(&mut self, now: Time) {
        let duration = self.measurement_time();
        if self.due <= now && self.ctrl_meas & MODE == NORMAL_MODE {
            let standby = STANDBY_MICROS[usize::from(self.config >> T_SB_SHIFT)];
            let period = duration + Time::micros(standby);
            let samples = (now - self.due).ticks(period) + 1;
            self.measure(samples);
            self.due += period * samples;
        } else if self.due <= now {
            self.measure(1);
            (self.due, self.ctrl_meas) = (Time::NEVER, self.ctrl_meas & !MODE);
        }
        self.is_measuring = self.due <= now + duration;
    }

    fn load(&mut self, register: u8) -> u8 {
        let after = |first: u8| usize::from(register - first);
        match register {
            CALIB00..=CALIB25 => compensation::first_block()[after(CALIB00)],
            CALIB26..=CALIB32 => compensation::second_block()[after(CALIB26)],
            ID => CHIP_ID,
            CTRL_HUM => self.ctrl_hum,
            STATUS if self.is_measuring => MEASURING,
            CTRL_MEAS => self.ctrl_meas,
            CONFIG => self.config,
            PRESS_MSB..=HUM_LSB => self.data()[after(PRESS_MSB)],
            _ => 0,
        }
    }

    fn store(&mut self, register: u8, value: u8, now: Time) {
        match (register, value) {
            (RESET, RESET_KEY) => *self = Self::new(self.address, self.values),
            (CTRL_HUM, _) => self.ctrl_hum = value & FIELD,
            (CONFIG, _) => (self.config, self.filtered) = (value, None),
            (CTRL_MEAS, _) => {
                (self.ctrl_meas, self.osrs_h) = (value, self.ctrl_hum);
                self.due = match value & MODE {
                    SLEEP_MODE => Time::NEVER,
                    _ => now + self.measurement_time(),
                };
            }
            _ => {}
        }
    }
}

#[derive(Clone)]
struct Bme280 {
    bus: I2cTarget,
    sensor: RegisterPointer<Sensor>,
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    let address = attributes.i2c_address(DEFAULT_ADDRESS)?;
    Ok(Box::new(Bme280 {
        bus: I2cTarget::new(SCL, SDA),
        sensor: RegisterPointer::new(Sensor::new(address, attributes.quantities(&QUANTITIES)?)),
    }))
}

impl Part for Bme280 {
    fn controls(&self) -> Vec<Control> {
        QUANTITIES.iter().map(Quantity::control).collect()
    }

    fn set_control(&mut self, control: usize, value: f64, pins: &mut Pins) {
        self.sensor.registers.catch_up(pins.now);
        self.sensor.registers.values[control] = value;
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VCC, GND);
        if !powered {
            let old = &self.sensor.registers;
            self.sensor = RegisterPointer::new(Sensor::new(old.address, old.values));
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

    /// The data sheet's table of how many samples reach 75% of a step.
    #[test]
    fn the_filter_follows_a_step_as_slowly_as_the_data_sheet_says() {
        for (filter, expected) in [(0, 1), (1, 2), (2, 5), (3, 11), (4, 22)] {
            let mut sensor = Sensor::new(DEFAULT_ADDRESS, [0.0, 100_000.0, 40.0]);
            sensor.store(CONFIG, filter << FILTER_SHIFT, Time::ZERO);
            sensor.store(CTRL_MEAS, 1 << OSRS_T_SHIFT | NORMAL_MODE, Time::ZERO);
            sensor.catch_up(sensor.due);
            sensor.values[0] = 40.0;
            let samples = (1..).find(|_| {
                sensor.catch_up(sensor.due);
                sensor.filtered.unwrap()[0] >= 30.0
            });
            assert_eq!(samples, Some(expected));
        }
    }
}
