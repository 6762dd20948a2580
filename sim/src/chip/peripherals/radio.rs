//! The radio's analog side: its calibrations succeed at once, and it knows its channel.
//! Espressif does not document these registers, so the names are ours.

use super::{Context, Peripheral, Unmodelled};
use crate::bits::{Field, bit};
use crate::time::Time;

const IQ_ESTIMATE: u32 = 0x174;
const IQ_ESTIMATE_DONE: u32 = bit(16);

const CALIBRATION_0: u32 = 0x04c;
const CALIBRATION_1: u32 = 0x050;
const CALIBRATION_DONE: u32 = Field(26, 24).mask();
const FREQUENCY_SET: u32 = 0x150;
const FREQUENCY_STATUS: u32 = 0x170;
/// Both in MHz above 2400.
const WANTED_MHZ: Field = Field(26, 20);
const TUNED_MHZ: Field = Field(23, 17);
const CHANNEL_0_MHZ: u32 = 7;
const CHANNEL_SPACING_MHZ: u32 = 5;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct FrontEnd {
    iq_estimate: u32,
}

impl Peripheral for FrontEnd {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        match offset {
            IQ_ESTIMATE => Ok(self.iq_estimate | IQ_ESTIMATE_DONE),
            _ => Err(Unmodelled),
        }
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            IQ_ESTIMATE => self.iq_estimate = value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analog {
    calibration: [u32; 2],
    frequency: u32,
}

impl Analog {
    pub fn channel(&self) -> u8 {
        (WANTED_MHZ.of(self.frequency).saturating_sub(CHANNEL_0_MHZ) / CHANNEL_SPACING_MHZ) as u8
    }
}

impl Peripheral for Analog {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            CALIBRATION_0 => self.calibration[0] | CALIBRATION_DONE,
            CALIBRATION_1 => self.calibration[1] | CALIBRATION_DONE,
            FREQUENCY_SET => self.frequency,
            FREQUENCY_STATUS => TUNED_MHZ.with(WANTED_MHZ.of(self.frequency)),
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            CALIBRATION_0 => self.calibration[0] = value,
            CALIBRATION_1 => self.calibration[1] = value,
            FREQUENCY_SET => self.frequency = value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }
}
