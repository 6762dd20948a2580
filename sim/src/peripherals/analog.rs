//! The radio's analog side: its calibrations succeed at once, and it knows its channel.
//! Espressif does not document these registers, so the names are ours.

use super::common::word_index;
use crate::bits::{Field, bit};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};

/// Of the front end: the register of its IQ estimate, and the bit that says that this is done.
const IQ_ESTIMATE: (u32, u32) = (0x174, bit(16));

/// Two ports of the bus to the analog blocks.
const PORT_0: u32 = 0x000;
const PORT_1: u32 = 0x004;
/// A register, and below it its block.
pub const PORT_ADDRESS: Field = Field(15, 0);
pub const PORT_DATA: Field = Field(23, 16);
pub const PORT_WRITES: u32 = bit(24);
const TEMPERATURE_SENSOR: u32 = 0x0669;
const TEMPERATURE_RANGE: Field = Field(3, 0);
const BROWN_OUT_DETECTOR: u32 = 0x0561;
const BROWN_OUT_LEVEL: Field = Field(2, 0);
const PLL_STATUS: u32 = 0x0762;
const PLL_CALIBRATED: u32 = bit(1);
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

#[derive(Clone, Debug, PartialEq)]
pub struct FrontEnd {
    offset: u32,
    done: u32,
    iq_estimate: u32,
}

impl Default for FrontEnd {
    fn default() -> Self {
        Self::new(IQ_ESTIMATE)
    }
}

impl FrontEnd {
    pub fn new((offset, done): (u32, u32)) -> Self {
        Self {
            offset,
            done,
            iq_estimate: 0,
        }
    }
}

impl Peripheral for FrontEnd {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        (offset == self.offset)
            .then_some(self.iq_estimate | self.done)
            .ok_or(Unmodelled)
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        self.iq_estimate = (offset == self.offset).then_some(value).ok_or(Unmodelled)?;
        Ok(())
    }

    /// Its driver sets it up before each use.
    fn reset(&mut self, _: Reset, _: &mut Context) {}
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Analog {
    ports: [u32; 2],
    temperature_sensor: u32,
    brown_out_detector: u32,
    calibration: [u32; 2],
    frequency: u32,
}

impl Analog {
    /// The code that firmware has sent to the temperature sensor.
    pub fn temperature_range(&self) -> u8 {
        TEMPERATURE_RANGE.of(self.temperature_sensor) as u8
    }

    pub fn brown_out_level(&self) -> u32 {
        BROWN_OUT_LEVEL.of(self.brown_out_detector)
    }

    /// Returns what the port then reads as. Other analog registers read as zero.
    fn command(&mut self, command: u32) -> u32 {
        let register = match PORT_ADDRESS.of(command) {
            TEMPERATURE_SENSOR => &mut self.temperature_sensor,
            BROWN_OUT_DETECTOR => &mut self.brown_out_detector,
            PLL_STATUS => &mut { PLL_CALIBRATED },
            _ => &mut 0,
        };
        if command & PORT_WRITES != 0 {
            *register = PORT_DATA.of(command);
            return command;
        }
        command | PORT_DATA.with(*register)
    }

    pub fn channel(&self) -> u8 {
        (WANTED_MHZ.of(self.frequency).saturating_sub(CHANNEL_0_MHZ) / CHANNEL_SPACING_MHZ) as u8
    }
}

impl Peripheral for Analog {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            PORT_0 | PORT_1 => self.ports[word_index(offset, PORT_0)],
            CALIBRATION_0 => self.calibration[0] | CALIBRATION_DONE,
            CALIBRATION_1 => self.calibration[1] | CALIBRATION_DONE,
            FREQUENCY_SET => self.frequency,
            FREQUENCY_STATUS => TUNED_MHZ.with(WANTED_MHZ.of(self.frequency)),
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            PORT_0 | PORT_1 => self.ports[word_index(offset, PORT_0)] = self.command(value),
            CALIBRATION_0 => self.calibration[0] = value,
            CALIBRATION_1 => self.calibration[1] = value,
            FREQUENCY_SET => self.frequency = value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    /// No reset reaches the analog side.
    fn reset(&mut self, _: Reset, _: &mut Context) {}
}
