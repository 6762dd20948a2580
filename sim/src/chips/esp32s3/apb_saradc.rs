//! APB_SARADC: continuous conversion, by one converter at a time.

use super::sens::ADC_INPUTS;
use crate::bits::{Field, bit};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::absent::Absent;
use crate::peripherals::adc::continuous::{Continuous, Settings};
use crate::peripherals::common::{InterruptFlags, Registers};
use crate::time::Time;

const CTRL: u32 = 0x00;
const CTRL2: u32 = 0x04;
/// For each converter, the first of four.
const PATT_TAB: [u32; 2] = [0x18, 0x28];
const THRES0_CTRL: u32 = 0x44;
const THRES_CTRL: u32 = 0x58;
const INT_ENA: u32 = 0x5c;
const INT_RAW: u32 = 0x60;
const INT_ST: u32 = 0x64;
const INT_CLR: u32 = 0x68;
const DMA_CONF: u32 = 0x6c;
const CLKM_CONF: u32 = 0x70;
const WORDS: usize = 0x74 / 4;

const SAR_SEL: u32 = bit(5);
const WORK_MODE: Field = Field(4, 3);
const PATT_LEN: [Field; 2] = [Field(18, 15), Field(22, 19)];
/// A sample's input is its converter's number times this, plus its channel.
const CHANNELS: u32 = 16;

const RESET_VALUES: &[(u32, u32)] = &[
    (CTRL, 0x407f_8240),
    (CTRL2, 0xa1fe),
    (THRES0_CTRL, 0x3_ffed),
    (THRES0_CTRL + 4, 0x3_ffed),
    (DMA_CONF, 0xff),
    (CLKM_CONF, 4),
];

#[derive(Clone, Debug)]
pub struct ApbSaradc {
    registers: Registers<WORDS>,
    flags: InterruptFlags,
    continuous: Continuous,
    both_converters: Absent,
}

impl Default for ApbSaradc {
    fn default() -> Self {
        Self {
            registers: Registers::new(RESET_VALUES),
            flags: InterruptFlags::default(),
            continuous: Continuous::default(),
            both_converters: Absent::new("continuous conversion on both ADCs"),
        }
    }
}

impl Peripheral for ApbSaradc {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            INT_ENA => self.flags.enabled,
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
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
        *self = Self::default();
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        let registers = &self.registers;
        // The bootloader runs both without DMA, only to stir the random source.
        if registers.field(CTRL, WORK_MODE) != 0 && cx.dma_has_room() {
            self.both_converters.warn(cx);
        }
        let unit = u32::from(registers.has(CTRL, SAR_SEL));
        let settings = Settings {
            ctrl: registers[CTRL],
            ctrl2: registers[CTRL2],
            thres_ctrl: registers[THRES_CTRL],
            thresholds: [0, 4].map(|at| registers[THRES0_CTRL + at]),
            dma_conf: registers[DMA_CONF],
            clkm_conf: registers[CLKM_CONF],
            pattern: &[0, 4, 8, 12].map(|at| registers[PATT_TAB[unit as usize] + at]),
            pattern_length: registers.field(CTRL, PATT_LEN[unit as usize]) + 1,
        };
        let convert = |channel, attenuation, cx: &Context| {
            (
                unit * CHANNELS + channel,
                ADC_INPUTS.convert(unit, channel, attenuation, cx),
            )
        };
        self.flags.raw |= self.continuous.update(&settings, convert, cx);
    }

    fn next_event(&self) -> Time {
        self.continuous.next_event()
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }
}
