//! SENS: single conversions of the two ADCs, the temperature sensor, and the touch sensor. Each
//! measurement is done at once.

pub mod touch;

use crate::bits::{Field, bit, when};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::adc::{AdcInputs, CELSIUS, MAX_COUNT};
use crate::peripherals::common::Registers;
use crate::time::Time;
use touch::TouchSensor;

/// For each converter.
pub const READ_CTRL: [u32; 2] = [0x00, 0x90];
const ATTEN: [u32; 2] = [0x34, 0x38];
pub const MEAS_START: [u32; 2] = [0x54, 0x94];
const START_FORCE: u32 = 0x2c;
const SLAVE_ADDR3: u32 = 0x44;
const WORDS: usize = 0xa4 / 4;

const SAMPLE_BIT: Field = Field(17, 16);
/// The second converter's lies one bit higher.
pub const SAR1_DATA_INV: u32 = bit(28);
pub const DATA_SAR: Field = Field(15, 0);
const DONE_SAR: u32 = bit(16);
pub const START_SAR: u32 = bit(17);
pub const EN_PAD: Field = Field(30, 19);
/// In degrees Fahrenheit.
const TSENS_OUT: Field = Field(29, 22);
const TSENS_RDY_OUT: u32 = bit(30);

const RESET_VALUES: &[(u32, u32)] = &[
    (READ_CTRL[0], 0x7_0902),
    (READ_CTRL[1], 0x7_0902),
    (START_FORCE, 0xf),
    (ATTEN[0], u32::MAX),
    (ATTEN[1], u32::MAX),
];

/// As ESP-IDF's calibration takes them to be, with a reference of 1100 mV.
#[rustfmt::skip]
pub const ADC_INPUTS: AdcInputs = AdcInputs {
    pads: [
        &[36, 37, 38, 39, 32, 33, 34, 35],
        &[4, 0, 2, 15, 13, 12, 14, 27, 25, 26],
    ],
    ranges: [
        &[(0, 75), (4095, 1039)],
        &[(0, 78), (4095, 1357)],
        &[(0, 107), (4095, 1877)],
        &[
            (0, 142), (2880, 2460), (3072, 2593), (3264, 2719),
            (3456, 2832), (3648, 2932), (3840, 3024), (4095, 3134),
        ],
    ],
};

/// Its peer is RTC_CNTL.
#[derive(Clone, Debug)]
pub struct Sens {
    registers: Registers<WORDS>,
    touch: TouchSensor,
}

impl Default for Sens {
    fn default() -> Self {
        Self {
            registers: Registers::new(RESET_VALUES),
            touch: TouchSensor::default(),
        }
    }
}

impl Sens {
    fn control(&mut self, unit: usize, value: u32, cx: &Context) {
        let (before, settings) = (
            self.registers[MEAS_START[unit]],
            self.registers[READ_CTRL[unit]],
        );
        let results = DATA_SAR.mask() | DONE_SAR;
        let result = if value & !before & START_SAR != 0 {
            let channel = EN_PAD.of(value).trailing_zeros().min(15);
            let attenuation = self.registers[ATTEN[unit]] >> (2 * channel) & 3;
            // The converter itself counts down, so drivers invert it.
            let count = ADC_INPUTS.convert(unit as u32, channel, attenuation, cx)
                ^ when(settings & SAR1_DATA_INV << unit == 0, MAX_COUNT);
            DONE_SAR | count >> SAMPLE_BIT.of(!settings)
        } else {
            before & results
        };
        self.registers[MEAS_START[unit]] = value & !results | result;
    }
}

impl Peripheral for Sens {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            SLAVE_ADDR3 => Ok(self.registers[offset]
                | TSENS_OUT.with((CELSIUS * 1.8 + 32.0) as u32)
                | TSENS_RDY_OUT),
            touch::CTRL1..=touch::ENABLE => Ok(self.touch.read(offset, cx)),
            _ => self.registers.get(offset),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            _ if let Some(unit) = MEAS_START.iter().position(|&it| it == offset) => {
                self.control(unit, value, cx)
            }
            touch::CTRL1..=touch::ENABLE => self.touch.write(offset, value, cx),
            _ => self.registers.set(offset, value)?,
        }
        Ok(())
    }

    fn update(&mut self, cx: &mut Context) {
        self.touch.update(cx);
    }

    fn next_event(&self) -> Time {
        self.touch.next_event()
    }

    fn wakes(&self) -> bool {
        self.touch.is_triggered()
    }

    fn reset(&mut self, by: Reset, _: &mut Context) {
        if matches!(by, Reset::Chip(cause) if cause.clears_rtc()) {
            *self = Self::default();
        }
    }
}
