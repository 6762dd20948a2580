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

/// By offset, registers whose `done` bits always read as set.
pub type DoneBits = &'static [(u32, u32)];

#[derive(Clone, Debug, PartialEq)]
pub struct FrontEnd {
    done: DoneBits,
    written: Vec<u32>,
}

impl Default for FrontEnd {
    fn default() -> Self {
        Self::new(&[IQ_ESTIMATE])
    }
}

impl FrontEnd {
    pub fn new(done: DoneBits) -> Self {
        let written = vec![0; done.len()];
        Self { done, written }
    }

    pub fn register(&self, offset: u32) -> Result<u32, Unmodelled> {
        let index = self.index(offset)?;
        Ok(self.written[index] | self.done[index].1)
    }

    fn index(&self, offset: u32) -> Result<usize, Unmodelled> {
        (self.done.iter().position(|row| row.0 == offset)).ok_or(Unmodelled)
    }
}

impl Peripheral for FrontEnd {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        self.register(offset)
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        let index = self.index(offset)?;
        self.written[index] = value;
        Ok(())
    }

    /// Its driver sets it up before each use.
    fn reset(&mut self, _: Reset, _: &mut Context) {}
}

#[derive(Clone, Debug, PartialEq)]
pub struct Analog {
    ports: [u32; 2],
    temperature_sensor: u32,
    brown_out_detector: u32,
    calibrations: FrontEnd,
    frequency: u32,
}

impl Default for Analog {
    fn default() -> Self {
        Self::new(&[
            (CALIBRATION_0, CALIBRATION_DONE),
            (CALIBRATION_1, CALIBRATION_DONE),
        ])
    }
}

/// The channel whose middle lies so many MHz above 2400.
pub fn channel_at(mhz: u32) -> u8 {
    (mhz.saturating_sub(CHANNEL_0_MHZ) / CHANNEL_SPACING_MHZ) as u8
}

impl Analog {
    pub fn new(calibrations: DoneBits) -> Self {
        Self {
            ports: [0; 2],
            temperature_sensor: 0,
            brown_out_detector: 0,
            calibrations: FrontEnd::new(calibrations),
            frequency: 0,
        }
    }

    /// The code that firmware has sent to the temperature sensor.
    pub fn temperature_range(&self) -> u8 {
        TEMPERATURE_RANGE.of(self.temperature_sensor) as u8
    }

    pub fn brown_out_level(&self) -> u32 {
        BROWN_OUT_LEVEL.of(self.brown_out_detector)
    }

    /// Returns what the port then reads as. Other analog registers read as zero.
    pub fn command(&mut self, command: u32) -> u32 {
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
        channel_at(WANTED_MHZ.of(self.frequency))
    }
}

impl Peripheral for Analog {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            PORT_0 | PORT_1 => self.ports[word_index(offset, PORT_0)],
            FREQUENCY_SET => self.frequency,
            FREQUENCY_STATUS => TUNED_MHZ.with(WANTED_MHZ.of(self.frequency)),
            _ => self.calibrations.register(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            PORT_0 | PORT_1 => self.ports[word_index(offset, PORT_0)] = self.command(value),
            FREQUENCY_SET => self.frequency = value,
            _ => self.calibrations.write(offset, value, cx)?,
        }
        Ok(())
    }

    /// No reset reaches the analog side.
    fn reset(&mut self, _: Reset, _: &mut Context) {}
}
