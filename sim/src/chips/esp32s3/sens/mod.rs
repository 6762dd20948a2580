//! SENS: single conversions of the two ADCs, which are done at once; the temperature sensor; and
//! the touch sensor.

mod touch;

use crate::bits::{Field, bit, when};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::adc::{AdcInputs, MAX_COUNT, temperature_count};
use crate::peripherals::common::Registers;
use crate::time::Time;
use touch::Touch;

/// These three are the first converter's. The second's lie so much further on.
const READER_CTRL: u32 = 0x00;
const MEAS_CTRL2: u32 = 0x0c;
const ATTEN: u32 = 0x14;
const UNIT_STRIDE: u32 = 0x24;
const TSENS_CTRL: u32 = 0x50;
const WORDS: usize = 0x54 / 4;

/// The second converter's lies one bit higher.
const SAR1_DATA_INV: u32 = bit(28);
const DATA_SAR: Field = Field(15, 0);
const DONE_SAR: u32 = bit(16);
const START_SAR: u32 = bit(17);
const EN_PAD: Field = Field(30, 19);
const TSENS_OUT: Field = Field(7, 0);
const TSENS_READY: u32 = bit(8);

const RESET_VALUES: &[(u32, u32)] = &[
    (READER_CTRL, 0x2004_0002),
    (READER_CTRL + UNIT_STRIDE, 0x4005_0002),
    (ATTEN, u32::MAX),
    (ATTEN + UNIT_STRIDE, u32::MAX),
    (TSENS_CTRL, 0x1_9000),
];

/// The widest range is the curve that ESP-IDF's calibration takes for granted.
#[rustfmt::skip]
pub const ADC_INPUTS: AdcInputs = AdcInputs {
    pads: [
        &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
        &[11, 12, 13, 14, 15, 16, 17, 18, 19, 20],
    ],
    ranges: [
        &[(0, 0), (4095, 1038)],
        &[(0, 0), (4095, 1362)],
        &[(0, 0), (4095, 1876)],
        &[
            (0, 0), (256, 215), (512, 422), (1024, 824), (1536, 1222), (2048, 1622), (2560, 2021),
            (2816, 2216), (3072, 2406), (3328, 2588), (3584, 2757), (3840, 2909), (4095, 3040),
        ],
    ],
};

#[derive(Clone, Debug)]
pub struct Sens {
    registers: Registers<WORDS>,
    touch: Touch,
}

impl Default for Sens {
    fn default() -> Self {
        Self {
            registers: Registers::new(RESET_VALUES),
            touch: Touch::default(),
        }
    }
}

impl Sens {
    /// For RTC_CNTL, which has some of the registers that control what is here.
    pub fn exchange_rtc_register(
        offset: u32,
        value: Option<u32>,
        cx: &mut Context,
    ) -> Result<u32, Unmodelled> {
        if let Some(value) = value {
            cx.with_peer(|sens: &mut Self, cx| sens.touch.control(offset, value, cx));
        }
        cx.peer::<Self>()
            .ok_or(Unmodelled)?
            .touch
            .read_control(offset)
    }

    fn control(&mut self, unit: u32, value: u32, cx: &Context) {
        let base = unit * UNIT_STRIDE;
        let before = self.registers[base + MEAS_CTRL2];
        let results = DATA_SAR.mask() | DONE_SAR;
        let result = if value & !before & START_SAR != 0 {
            let channel = EN_PAD.of(value).trailing_zeros().min(15);
            let attenuation = self.registers[base + ATTEN] >> (2 * channel) & 3;
            let inverts = self
                .registers
                .has(base + READER_CTRL, SAR1_DATA_INV << unit);
            DONE_SAR | ADC_INPUTS.convert(unit, channel, attenuation, cx) ^ when(inverts, MAX_COUNT)
        } else {
            before & results
        };
        self.registers[base + MEAS_CTRL2] = value & !results | result;
    }
}

impl Peripheral for Sens {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            TSENS_CTRL => {
                let control = self.registers[TSENS_CTRL] & !TSENS_OUT.mask();
                Ok(control | TSENS_READY | temperature_count(cx))
            }
            ..TSENS_CTRL => self.registers.get(offset),
            _ => self.touch.read(offset),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            ..TSENS_CTRL if offset % UNIT_STRIDE == MEAS_CTRL2 => {
                self.control(offset / UNIT_STRIDE, value, cx)
            }
            ..=TSENS_CTRL => self.registers[offset] = value,
            _ => self.touch.write(offset, value)?,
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
        self.touch.wakes()
    }

    fn reset(&mut self, by: Reset, _: &mut Context) {
        if matches!(by, Reset::Chip(cause) if cause.clears_rtc()) {
            *self = Self::default();
        }
    }
}
