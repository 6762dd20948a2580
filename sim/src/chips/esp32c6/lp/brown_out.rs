//! LP_ANA: the registers of the brown-out detector.

use super::{Timer, slow_period};
use crate::bits::{Field, bit, when};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::{InterruptFlags, word_index};
use crate::peripherals::rtc::brown_out::{self as shared, BrownOut, BrownOutSpec};
use crate::time::Time;

const BOD_MODE0_CNTL: u32 = 0x00;
const BOD_MODE1_CNTL: u32 = 0x04;
const INT_RAW: u32 = 0x10;
const INT_CLR: u32 = 0x1c;

const RESET_WAIT: Field = Field(27, 18);
const INTR_ENA: u32 = bit(29);
/// In both modes. The second resets at once.
const RESET_ENA: u32 = bit(31);

/// Level 0 stands for the threshold that the chip starts with.
static SPEC: BrownOutSpec = BrownOutSpec {
    reset_value: 0,
    interrupt: bit(31),
    ..BrownOutSpec::analog([2700, 3300, 3270, 3100, 2920, 2760, 2640, 2510])
};

#[derive(Clone)]
pub struct BrownOutDetector {
    detector: BrownOut,
    modes: [u32; 2],
    flags: InterruptFlags,
}

impl Default for BrownOutDetector {
    fn default() -> Self {
        Self {
            detector: BrownOut::new(&SPEC),
            modes: [0x0ffc_0100, 0],
            flags: InterruptFlags::default(),
        }
    }
}

impl Peripheral for BrownOutDetector {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            BOD_MODE0_CNTL | BOD_MODE1_CNTL => Ok(self.modes[word_index(offset, BOD_MODE0_CNTL)]),
            INT_RAW..=INT_CLR => Ok(self.flags.read(word_index(offset, INT_RAW))),
            _ => Err(Unmodelled),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            BOD_MODE0_CNTL | BOD_MODE1_CNTL => {
                self.modes[word_index(offset, BOD_MODE0_CNTL)] = value
            }
            INT_RAW..=INT_CLR => self.flags.write(word_index(offset, INT_RAW), value),
            _ => return Err(Unmodelled),
        }
        let [first, second] = self.modes;
        self.detector.config = when(first & INTR_ENA | second & RESET_ENA != 0, shared::ENA)
            | when(first & RESET_ENA != 0, shared::RST_ENA)
            | shared::RST_WAIT.with(RESET_WAIT.of(first))
            | when(second & RESET_ENA != 0, SPEC.analog_reset);
        self.update(cx);
        Ok(())
    }

    fn update(&mut self, cx: &mut Context) {
        self.flags.raw |= self.detector.sense(slow_period(cx), cx);
        cx.with_peer(|timer: &mut Timer, _| timer.is_browning_out = self.flags.any() != 0);
    }

    fn next_event(&self) -> Time {
        self.detector.next_event()
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }
}
