//! Parts that measure something which a scenario sets.

mod bme280;
mod bmp180;
mod calibration;
mod dht22;
mod ds18b20;
mod hx711;
mod icm42670;
mod mpu6050;
mod photoresistor;
mod pir;
mod sensirion;
mod sht31;
mod shtc3;
mod thermistor;
mod ultrasonic;

use super::PartType;

pub const TYPES: &[PartType] = &[
    bme280::TYPE,
    bmp180::TYPE,
    dht22::TYPE,
    ds18b20::TYPE,
    hx711::TYPE,
    icm42670::TYPE,
    mpu6050::TYPE,
    photoresistor::TYPE,
    pir::TYPE,
    sht31::TYPE,
    shtc3::TYPE,
    thermistor::TYPE,
    ultrasonic::TYPE,
];
