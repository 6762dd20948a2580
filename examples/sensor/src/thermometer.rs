//! The temperature from a BMP180, by the arithmetic of its data sheet.

use embassy_time::Timer;
use esp_hal::Blocking;
use esp_hal::i2c::master::I2c;

use crate::{Result, cannot};

const ADDRESS: u8 = 0x77;
const AC5: u8 = 0xb2;
const AC6: u8 = 0xb4;
const MC: u8 = 0xbc;
const MD: u8 = 0xbe;
const MEASURE_TEMPERATURE: [u8; 2] = [0xf4, 0x2e];
const RESULT: u8 = 0xf6;

pub struct Thermometer(pub I2c<'static, Blocking>);

impl Thermometer {
    pub async fn celsius(&mut self) -> Result<f32> {
        let started = self.0.write(ADDRESS, &MEASURE_TEMPERATURE);
        started.map_err(cannot("read the thermometer"))?;
        Timer::after_millis(5).await;
        let [raw, ac5, ac6] = [self.word(RESULT)?, self.word(AC5)?, self.word(AC6)?].map(i64::from);
        let [mc, md] = [self.word(MC)?, self.word(MD)?].map(|it| i64::from(it.cast_signed()));
        let x1 = ((raw - ac6) * ac5) >> 15;
        let x2 = (mc << 11)
            .checked_div(x1 + md)
            .ok_or("the thermometer is broken")?;
        Ok(((x1 + x2 + 8) >> 4) as f32 / 10.0)
    }

    fn word(&mut self, register: u8) -> Result<u16> {
        let mut bytes = [0; 2];
        let read = self.0.write_read(ADDRESS, &[register], &mut bytes);
        read.map_err(cannot("read the thermometer"))?;
        Ok(u16::from_be_bytes(bytes))
    }
}
