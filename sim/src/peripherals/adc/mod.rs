//! The two ADCs and the temperature sensor.

pub mod continuous;
mod inputs;

use super::analog::Analog;
use super::common::{InterruptFlags, Registers};
use crate::bits::{Field, bit, when};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::time::Time;
use continuous::{Continuous, Settings};
pub use inputs::AdcInputs;

const CTRL: u32 = 0x00;
const CTRL2: u32 = 0x04;
const SAR_PATT_TAB1: u32 = 0x18;
const ONETIME_SAMPLE: u32 = 0x20;
const SAR1_DATA_STATUS: u32 = 0x2c;
const THRES0_CTRL: u32 = 0x34;
const THRES_CTRL: u32 = 0x3c;
const INT_ENA: u32 = 0x40;
const INT_RAW: u32 = 0x44;
const INT_ST: u32 = 0x48;
const INT_CLR: u32 = 0x4c;
const DMA_CONF: u32 = 0x50;
const CLKM_CONF: u32 = 0x54;
const TSENS_CTRL: u32 = 0x58;
const TSENS_CTRL2: u32 = 0x5c;
const WORDS: usize = 0x64 / 4;

const SAR_PATT_LEN: Field = Field(17, 15);
const ONETIME_ATTEN: Field = Field(24, 23);
const ONETIME_CHANNEL: Field = Field(27, 25);
const ONETIME_START: u32 = bit(29);
/// Of these two, the second unit's lies one bit lower.
const ONETIME_SAMPLE_ADC1: u32 = bit(31);
const ADC1_DONE_INT: u32 = bit(31);
const TSENS_OUT: Field = Field(7, 0);
const TSENS_PU: u32 = bit(22);

const RESET_VALUES: &[(u32, u32)] = &[
    (CTRL, 0x4003_8240),
    (CTRL2, 0xa1fe),
    (ONETIME_SAMPLE, 0x1a00_0000),
    (THRES0_CTRL, 0x3_ffed),
    (THRES0_CTRL + 4, 0x3_ffed),
    (DMA_CONF, 0xff),
    (CLKM_CONF, 4),
    (TSENS_CTRL, 0x1_8000),
    (TSENS_CTRL2, 0x4002),
];

pub const MAX_COUNT: u32 = 4095;
/// An input is a converter's number times this, plus a channel.
const CHANNELS: u32 = 8;
const CONVERSION: Time = Time::micros(5);

pub const CELSIUS: f64 = 25.0;
/// The sensor's ranges: each one's code on the analog bus, and its offset.
const TSENS_RANGES: [(u8, f64); 5] = [(5, -2.0), (7, -1.0), (15, 0.0), (11, 1.0), (10, 2.0)];
/// What esp-hal, which chooses no range, takes for granted.
const TSENS_DEFAULT_OFFSET: f64 = -1.0;

#[derive(Clone, Debug, PartialEq)]
pub struct Adc {
    inputs: AdcInputs,
    registers: Registers<WORDS>,
    flags: InterruptFlags,
    was_started: bool,
    converted_at: Time,
    continuous: Continuous,
}

impl Adc {
    pub fn new(inputs: AdcInputs) -> Self {
        Self {
            inputs,
            registers: Registers::new(RESET_VALUES),
            flags: InterruptFlags::default(),
            was_started: false,
            converted_at: Time::NEVER,
            continuous: Continuous::default(),
        }
    }

    fn convert_once(&mut self, cx: &Context) {
        let conf = self.registers[ONETIME_SAMPLE];
        for unit in (0..2).filter(|unit| conf & ONETIME_SAMPLE_ADC1 >> unit != 0) {
            self.registers[SAR1_DATA_STATUS + 4 * unit] =
                self.inputs
                    .convert(unit, ONETIME_CHANNEL.of(conf), ONETIME_ATTEN.of(conf), cx);
            self.flags.raw |= ADC1_DONE_INT >> unit;
        }
    }
}

/// The inverse of the formula in the reference manual.
pub fn temperature_count(cx: &Context) -> u32 {
    let code = cx.peer().map_or(0, Analog::temperature_range);
    let range = TSENS_RANGES.iter().find(|range| range.0 == code);
    let offset = range.map_or(TSENS_DEFAULT_OFFSET, |range| range.1);
    (((CELSIUS + 27.88 * offset + 20.52) / 0.4386).round() as u8).into()
}

impl Peripheral for Adc {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            INT_ENA => self.flags.enabled,
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            TSENS_CTRL => {
                let count = when(
                    self.registers.has(TSENS_CTRL, TSENS_PU),
                    temperature_count(cx),
                );
                self.registers[TSENS_CTRL] & !TSENS_OUT.mask() | count
            }
            _ => self.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            _ => self.registers.set(offset, value)?,
        }
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::new(self.inputs);
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        let started = self.registers.has(ONETIME_SAMPLE, ONETIME_START);
        if !std::mem::replace(&mut self.was_started, started) && started {
            self.converted_at = cx.instant() + CONVERSION;
        }
        if self.converted_at <= cx.instant() {
            self.converted_at = Time::NEVER;
            self.convert_once(cx);
        }
        let (registers, inputs) = (&self.registers, self.inputs);
        let settings = Settings {
            ctrl: registers[CTRL],
            ctrl2: registers[CTRL2],
            thres_ctrl: registers[THRES_CTRL],
            thresholds: [0, 4].map(|at| registers[THRES0_CTRL + at]),
            dma_conf: registers[DMA_CONF],
            clkm_conf: registers[CLKM_CONF],
            pattern: &[0, 4].map(|at| registers[SAR_PATT_TAB1 + at]),
            pattern_length: registers.field(CTRL, SAR_PATT_LEN) + 1,
        };
        let convert = |input, attenuation, cx: &Context| {
            (
                input,
                inputs.convert(input / CHANNELS, input % CHANNELS, attenuation, cx),
            )
        };
        self.flags.raw |= self.continuous.update(&settings, convert, cx);
    }

    fn next_event(&self) -> Time {
        self.converted_at.min(self.continuous.next_event())
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }
}
