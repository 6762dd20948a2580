//! The MPU-6050 accelerometer and gyroscope on I2C. The auxiliary bus does nothing.

mod sensor;

use crate::circuit::bus::i2c::{I2cTarget, RegisterPointer};
use crate::circuit::{Control, Part, Pins};
use crate::parts::{Attributes, PartType, Quantity};
use crate::time::Time;
use sensor::Sensor;

pub const TYPE: PartType = PartType {
    names: &["wokwi-mpu6050"],
    pins: &["VCC", "GND", "SCL", "SDA", "AD0", "INT", "XDA", "XCL"],
    power_pins: &["VCC", "GND"],
    build,
};

const VCC: usize = 0;
const GND: usize = 1;
const SCL: usize = 2;
const SDA: usize = 3;
const AD0: usize = 4;
const INT: usize = 5;

/// In the order of their registers.
const QUANTITIES: [Quantity; 7] = [
    Quantity("accelX", 0.0, -16.0..=16.0),
    Quantity("accelY", 0.0, -16.0..=16.0),
    Quantity("accelZ", 1.0, -16.0..=16.0),
    Quantity("temperature", 24.0, -40.0..=85.0),
    Quantity("rotationX", 0.0, -2000.0..=2000.0),
    Quantity("rotationY", 0.0, -2000.0..=2000.0),
    Quantity("rotationZ", 0.0, -2000.0..=2000.0),
];

#[derive(Clone)]
struct Mpu6050 {
    bus: I2cTarget,
    chip: RegisterPointer<Sensor>,
    /// When `INT` next changes, if anything is wired to it.
    next_edge: Time,
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    Ok(Box::new(Mpu6050 {
        bus: I2cTarget::new(SCL, SDA),
        chip: RegisterPointer::new(Sensor::new(attributes.quantities(&QUANTITIES)?)),
        next_edge: Time::NEVER,
    }))
}

impl Part for Mpu6050 {
    fn controls(&self) -> Vec<Control> {
        QUANTITIES.iter().map(Quantity::control).collect()
    }

    fn set_control(&mut self, control: usize, value: f64, pins: &mut Pins) {
        self.chip.registers.sample_until(pins.now);
        self.chip.registers.values[control] = value;
    }

    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VCC, GND);
        if !powered {
            self.chip = RegisterPointer::new(Sensor::new(self.chip.registers.values));
        }
        let had_processor = self.chip.registers.uses_motion_processor();
        self.bus.update(powered, &mut self.chip, pins);
        let sensor = &mut self.chip.registers;
        if sensor.uses_motion_processor() && !had_processor {
            pins.warn("its motion processor is not simulated, so no packets will come");
        }
        sensor.sample_until(pins.now);
        let (drive, next_edge) = sensor.interrupt(pins.now);
        pins.drive(INT, drive.when(powered));
        self.next_edge = if pins.is_wired(INT) {
            next_edge
        } else {
            Time::NEVER
        };
    }

    fn i2c_target(&mut self) -> Option<&mut I2cTarget> {
        Some(&mut self.bus)
    }

    fn next_event(&self) -> Time {
        self.next_edge
    }
}
