//! The eFuses of a v0.4 chip: blank, but for its address and its revision.

use super::{Context, Peripheral, Unmodelled};
use crate::bits::Field;
use crate::time::Time;

const RD_WR_DIS: u32 = 0x2c;
const RD_MAC_SPI_SYS_0: u32 = 0x44;
const RD_MAC_SPI_SYS_1: u32 = 0x48;
const RD_MAC_SPI_SYS_3: u32 = 0x50;
const RD_SYS_PART1_DATA4: u32 = 0x6c;
const RD_RS_ERR1: u32 = 0x1c4;
const STATUS: u32 = 0x1d0;
const CMD: u32 = 0x1d4;

const WAFER_VERSION_MINOR: Field = Field(20, 18);
const BLK_VERSION_MINOR: Field = Field(26, 24);
const BLK_VERSION_MAJOR: Field = Field(1, 0);
const STATE_IDLE: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Efuse {
    mac: [u8; 6],
}

impl Efuse {
    pub fn new(mac: [u8; 6]) -> Self {
        Self { mac }
    }
}

impl Peripheral for Efuse {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        let [a, b, c, d, e, f] = self.mac;
        Ok(match offset {
            RD_MAC_SPI_SYS_0 => u32::from_be_bytes([c, d, e, f]),
            RD_MAC_SPI_SYS_1 => u32::from_be_bytes([0, 0, a, b]),
            // With a block version of 0, ESP-IDF would run a calibration of its own.
            RD_MAC_SPI_SYS_3 => WAFER_VERSION_MINOR.with(4) | BLK_VERSION_MINOR.with(3),
            RD_SYS_PART1_DATA4 => BLK_VERSION_MAJOR.with(1),
            STATUS => STATE_IDLE,
            RD_WR_DIS..=RD_RS_ERR1 | CMD => 0,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, _: u32, _: u32, _: &mut Context) -> Result<(), Unmodelled> {
        Err(Unmodelled)
    }
}
