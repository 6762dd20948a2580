//! Conversions that a timer starts, in a pattern. They go to DMA, and past two monitors.

use super::{CONVERSION, MAX_COUNT};
use crate::bits::{Field, bit, when};
use crate::interconnect::Context;
use crate::time::Time;

const SAR_PATT_P_CLEAR: u32 = bit(23);
const SAR1_INV: u32 = bit(9);
const TIMER_TARGET: Field = Field(23, 12);
const TIMER_EN: u32 = bit(24);
const PATTERN_ATTEN: Field = Field(1, 0);
const PATTERN_INPUT: Field = Field(5, 2);
/// Of these three, the second monitor's lies one bit lower.
const THRES0_HIGH_INT: u32 = bit(29);
const THRES0_LOW_INT: u32 = bit(27);
const THRES0_EN: u32 = bit(31);
const THRES_CHANNEL: Field = Field(3, 0);
const THRES_HIGH: Field = Field(17, 5);
const THRES_LOW: Field = Field(30, 18);
const ADC_EOF_NUM: Field = Field(15, 0);
const ADC_RESET_FSM: u32 = bit(30);
const ADC_TRANS: u32 = bit(31);
const CLKM_DIV_NUM: Field = Field(7, 0);
/// Where a sample that goes by DMA names its input.
const SAMPLE_INPUT: Field = Field(17, 13);

/// The values of the registers that control it, wherever a chip has them.
pub struct Settings<'a> {
    pub ctrl: u32,
    pub ctrl2: u32,
    pub thres_ctrl: u32,
    pub thresholds: [u32; 2],
    pub dma_conf: u32,
    pub clkm_conf: u32,
    /// Each of its words has four entries, from the top of its 24 bits.
    pub pattern: &'a [u32],
    pub pattern_length: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Continuous {
    /// The next sample's time, and its place in the pattern and in the frame.
    due: Option<Time>,
    step: u32,
    in_frame: u32,
}

impl Continuous {
    pub fn next_event(&self) -> Time {
        self.due.unwrap_or(Time::NEVER)
    }

    /// `convert` takes a pattern's input and attenuation, and gives the number of that input in a
    /// sample, and the count. Returns the interrupts to raise.
    pub fn update(
        &mut self,
        settings: &Settings,
        convert: impl Fn(u32, u32, &Context) -> (u32, u32),
        cx: &mut Context,
    ) -> u32 {
        if settings.ctrl & SAR_PATT_P_CLEAR != 0 || settings.dma_conf & ADC_RESET_FSM != 0 {
            (self.step, self.in_frame) = (0, 0);
        }
        // The bootloader runs the timer only as a source of entropy; nobody wants those samples.
        let wanted = cx.dma_has_room() || settings.thres_ctrl & (THRES0_EN | THRES0_EN >> 1) != 0;
        let divider = CLKM_DIV_NUM.of(settings.clkm_conf) + 1;
        let clock = cx.function_clock_or(cx.apb_period() * divider.into());
        let period = (clock * (2 * TIMER_TARGET.of(settings.ctrl2)).into()).max(CONVERSION);
        let due = self.next_event();
        if !wanted || settings.ctrl2 & TIMER_EN == 0 {
            self.due = None;
        } else if due <= cx.instant() {
            self.due = Some(due + period);
            let entry = settings.pattern[self.step as usize / 4] >> (18 - 6 * (self.step % 4));
            self.step = (self.step + 1) % settings.pattern_length;
            let (input, count) = convert(PATTERN_INPUT.of(entry), PATTERN_ATTEN.of(entry), cx);
            return self.deliver(
                input,
                count ^ when(settings.ctrl2 & SAR1_INV != 0, MAX_COUNT),
                settings,
                cx,
            );
        } else {
            self.due = Some(due.min(cx.instant() + period));
        }
        0
    }

    fn deliver(&mut self, input: u32, count: u32, settings: &Settings, cx: &mut Context) -> u32 {
        if settings.dma_conf & ADC_TRANS != 0 {
            self.in_frame = (self.in_frame + 1) % ADC_EOF_NUM.of(settings.dma_conf).max(1);
            cx.dma_append(
                &(count | SAMPLE_INPUT.with(input)).to_le_bytes(),
                self.in_frame == 0,
            );
        }
        let crossed = |(monitor, limits)| {
            let watches = settings.thres_ctrl & THRES0_EN >> monitor != 0
                && THRES_CHANNEL.of(limits) == input;
            let crossed = when(count > THRES_HIGH.of(limits), THRES0_HIGH_INT)
                | when(count < THRES_LOW.of(limits), THRES0_LOW_INT);
            when(watches, crossed >> monitor)
        };
        settings
            .thresholds
            .into_iter()
            .enumerate()
            .map(crossed)
            .sum()
    }
}
