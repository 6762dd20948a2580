//! LEDC. A channel drives its pad with a wave, not with each edge.
//!
//! A new duty holds at once, not from the next period, and all waves start their periods together.

use std::collections::VecDeque;

use super::common::{InterruptFlags, RC_FAST, Registers, XTAL};
use crate::bits::{Field, bit};
use crate::circuit::{Drive, Wave};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::time::Time;

pub const CHANNEL_STRIDE: u32 = 0x14;
pub const CH_CONF0: u32 = 0x00;
const CH_DUTY: u32 = 0x08;
pub const CH_CONF1: u32 = 0x0c;
const CH_DUTY_R: u32 = 0x10;
const TIMERS: u32 = 4;
pub const TIMER0_CONF: u32 = 0xa0;
const TIMER_VALUE: u32 = 4;
const TIMER_STRIDE: u32 = 8;
pub const INT_RAW: u32 = 0xc0;
const INT_ST: u32 = 0xc4;
const INT_ENA: u32 = 0xc8;
pub const INT_CLR: u32 = 0xcc;
pub const CONF: u32 = 0xd0;
const WORDS: usize = 0xd4 / 4;

const TIMER_SEL: Field = Field(1, 0);
const SIG_OUT_EN: u32 = bit(2);
const IDLE_LV: u32 = bit(3);
pub const CH_PARA_UP: u32 = bit(4);
const OVF_NUM: Field = Field(14, 5);
const OVF_CNT_EN: u32 = bit(15);
const OVF_CNT_RESET: u32 = bit(16);

pub const DUTY_SCALE: Field = Field(9, 0);
pub const DUTY_CYCLE: Field = Field(19, 10);
pub const DUTY_NUM: Field = Field(29, 20);
pub const DUTY_INC: u32 = bit(30);
pub const DUTY_START: u32 = bit(31);
/// These are counted from the bit above `DUTY_RES`. The divider is in 256ths.
const CLK_DIV: Field = Field(17, 0);
const PAUSE: u32 = bit(18);
const RST: u32 = bit(19);
const TIMER_PARA_UP: u32 = bit(21);
const APB_CLK_SEL: Field = Field(1, 0);
/// A bit for each channel, and then those of `OVF_CNT`.
const DUTY_CHNG_END_CH0: u32 = 4;

#[derive(Clone, Copy, Debug)]
pub struct LedcLayout {
    pub channels: usize,
    /// How far `OVF_CNT` lies above `DUTY_CHNG_END`, among the interrupts.
    pub channel_flags: u32,
    /// The width of `DUTY_RES`.
    pub resolution_bits: u32,
    /// Below it are four bits of fraction.
    pub duty: Field,
    /// The period of a timer's clock, from that timer's `CONF`, the block's, and the bus's period.
    pub clock: fn(u32, u32, Time) -> Option<Time>,
}

impl LedcLayout {
    /// Of the chips after the ESP32.
    pub const fn with_channels(channels: usize) -> Self {
        Self {
            channels,
            channel_flags: channels as u32,
            resolution_bits: 4,
            duty: Field(18, 4),
            clock: |_, conf, apb_period| {
                [None, Some(apb_period), Some(RC_FAST), Some(XTAL)][APB_CLK_SEL.of(conf) as usize]
            },
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Channel {
    /// The timer counts for which the output is high.
    duty: u32,
    /// `CH_CONF1` of the fade under way, with the steps that are left in `DUTY_NUM`.
    fade: u32,
    /// Likewise, of those that follow it.
    further_fades: VecDeque<u32>,
    next_step: Option<Time>,
    counted_at: Option<Time>,
}

#[derive(Clone, Debug)]
pub struct Ledc {
    layout: LedcLayout,
    registers: Registers<WORDS>,
    channels: Vec<Channel>,
    /// Only for a timer whose flag is clear.
    overflows: [Option<Time>; TIMERS as usize],
    /// For each timer; `None` until a clock is selected.
    sources: [Option<Time>; TIMERS as usize],
    flags: InterruptFlags,
}

fn timer_conf(timer: u32) -> u32 {
    TIMER0_CONF + TIMER_STRIDE * timer
}

/// Keeps `at` set while there is a `span`, and tells whether it has come.
fn is_due(at: &mut Option<Time>, span: Option<Time>, now: Time) -> bool {
    let due = span.is_some() && at.take_if(|at| *at <= now).is_some();
    *at = span.map(|span| at.unwrap_or(now + span));
    due
}

impl Ledc {
    pub fn new(layout: LedcLayout) -> Self {
        Self {
            layout,
            registers: Registers::new(
                &[0, 1, 2, 3].map(|timer| (timer_conf(timer), RST << layout.resolution_bits)),
            ),
            channels: vec![Channel::default(); layout.channels],
            overflows: Default::default(),
            sources: Default::default(),
            flags: InterruptFlags::default(),
        }
    }

    /// For a chip that chains fades: these follow the one that is about to start.
    pub fn chain_fades(&mut self, channel: usize, fades: impl Iterator<Item = u32>) {
        self.channels[channel].further_fades = fades.collect();
    }

    /// How long a timer takes for some counts; `None` while it stands.
    fn span(&self, timer: u32, counts: u32) -> Option<Time> {
        let conf = self.registers[timer_conf(timer)] >> self.layout.resolution_bits;
        let runs = conf & (PAUSE | RST) == 0 && CLK_DIV.of(conf) >= 256;
        let source = self.sources[timer as usize].filter(|_| runs)?;
        Some(Time(
            (source * CLK_DIV.of(conf).into() * counts.into()).0 / 256,
        ))
    }

    fn counts(&self, timer: u32) -> u32 {
        bit(self.registers[timer_conf(timer)] % bit(self.layout.resolution_bits))
    }

    fn period(&self, timer: u32) -> Option<Time> {
        self.span(timer, self.counts(timer))
    }

    fn update_channel(&mut self, index: u32, now: Time) {
        let base = index * CHANNEL_STRIDE;
        let conf = self.registers[base + CH_CONF0];
        let period = self.period(TIMER_SEL.of(conf));
        let channel = &mut self.channels[index as usize];
        let mut changed = false;
        if self.registers.take(base + CH_CONF0, CH_PARA_UP)
            && self.registers.take(base + CH_CONF1, DUTY_START)
        {
            channel.duty = self.registers.field(base + CH_DUTY, self.layout.duty);
            channel.fade = self.registers[base + CH_CONF1];
            if DUTY_SCALE.of(channel.fade) == 0 {
                channel.fade = 0;
            }
            (channel.next_step, changed) = (None, true);
        }
        let step = period.filter(|_| DUTY_NUM.of(channel.fade) > 0);
        let step = step.map(|period| period * DUTY_CYCLE.of(channel.fade).max(1).into());
        if is_due(&mut channel.next_step, step, now) {
            channel.duty = match channel.fade & DUTY_INC {
                0 => channel.duty.saturating_sub(DUTY_SCALE.of(channel.fade)),
                _ => channel.duty + DUTY_SCALE.of(channel.fade),
            };
            channel.fade -= DUTY_NUM.with(1);
            changed = true;
        }
        while changed
            && DUTY_NUM.of(channel.fade) == 0
            && let Some(fade) = channel.further_fades.pop_front()
        {
            channel.fade = fade;
            channel.next_step = period.map(|it| now + it * DUTY_CYCLE.of(fade).max(1).into());
        }
        if changed && DUTY_NUM.of(channel.fade) == 0 {
            channel.next_step = None;
            self.flags.raw |= bit(DUTY_CHNG_END_CH0 + index);
        }

        if self.registers.take(base + CH_CONF0, OVF_CNT_RESET) {
            channel.counted_at = None;
        }
        let count = period.filter(|_| conf & OVF_CNT_EN != 0);
        let count = count.map(|period| period * (OVF_NUM.of(conf) + 1).into());
        if is_due(&mut channel.counted_at, count, now) {
            self.flags.raw |= bit(DUTY_CHNG_END_CH0 + self.layout.channel_flags + index);
        }
    }
}

impl Peripheral for Ledc {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            _ if offset % CHANNEL_STRIDE == CH_DUTY_R
                && let Some(channel) = self.channels.get((offset / CHANNEL_STRIDE) as usize) =>
            {
                self.layout.duty.with(channel.duty)
            }
            _ if self.is_volatile(offset) => {
                let timer = (offset - TIMER0_CONF) / TIMER_STRIDE;
                let count = |period: Time| {
                    u128::from(cx.now.0 % period.0) * u128::from(self.counts(timer))
                        / u128::from(period.0)
                };
                self.period(timer).map_or(0, count) as u32
            }
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            INT_ENA => self.flags.enabled,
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

    fn is_volatile(&self, offset: u32) -> bool {
        (TIMER0_CONF..INT_RAW).contains(&offset) && offset % TIMER_STRIDE == TIMER_VALUE
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::new(self.layout);
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        let now = cx.instant();
        self.sources = [0, 1, 2, 3].map(|timer| {
            let conf = self.registers[timer_conf(timer)];
            (self.layout.clock)(
                conf,
                self.registers[CONF],
                cx.function_clock_or(cx.apb_period()),
            )
        });
        (0..self.channels.len() as u32).for_each(|index| self.update_channel(index, now));
        for timer in 0..TIMERS {
            self.registers.take(
                timer_conf(timer),
                TIMER_PARA_UP << self.layout.resolution_bits,
            );
            if self.overflows[timer as usize].is_some_and(|at| at <= now) {
                self.flags.raw |= bit(timer);
            }
            let period = self
                .period(timer)
                .filter(|_| self.flags.raw & bit(timer) == 0);
            self.overflows[timer as usize] = period.map(|period| period * (now.ticks(period) + 1));
        }
    }

    fn next_event(&self) -> Time {
        let channels = self.channels.iter();
        let events = channels.flat_map(|channel| [channel.next_step, channel.counted_at]);
        events
            .chain(self.overflows)
            .flatten()
            .fold(Time::NEVER, Time::min)
    }

    /// Its lines are the channels.
    fn output(&self, index: u32) -> Option<Drive> {
        let conf = self.registers[index * CHANNEL_STRIDE + CH_CONF0];
        let (timer, duty) = (TIMER_SEL.of(conf), self.channels[index as usize].duty);
        Some(match (self.period(timer), self.span(timer, duty)) {
            _ if conf & SIG_OUT_EN == 0 => Drive::Push(conf & IDLE_LV != 0),
            _ if duty >= self.counts(timer) => Drive::Push(true),
            (Some(period), Some(high)) if duty > 0 => Drive::Wave(Wave { period, high }),
            _ => Drive::Push(false),
        })
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::BusRig;

    const LAYOUT: LedcLayout = LedcLayout::with_channels(6);

    /// Channel 0 on GPIO3, at 80 MHz / 78.125 / 1024, which is 1 kHz.
    fn kilohertz(duty: u32, conf1: u32) -> BusRig {
        let mut rig = BusRig::new("LEDC");
        rig.connect_output(0, 3);
        rig.write(CONF, APB_CLK_SEL.with(1));
        rig.write(
            TIMER0_CONF,
            CLK_DIV.with(20_000) << LAYOUT.resolution_bits | 10,
        );
        rig.write(CH_CONF0, SIG_OUT_EN);
        rig.write(CH_DUTY, LAYOUT.duty.with(duty));
        rig.write(CH_CONF1, DUTY_START | conf1);
        rig
    }

    #[test]
    fn duty_takes_effect_at_para_up() {
        let mut rig = kilohertz(256, 0);
        assert_eq!(rig.drive(3), Drive::Push(false));
        rig.write(CH_CONF0, SIG_OUT_EN | CH_PARA_UP);
        let (period, high) = (Time::millis(1), Time::micros(250));
        assert_eq!(rig.drive(3), Drive::Wave(Wave { period, high }));
    }

    #[test]
    fn a_fade_takes_a_step_every_few_periods() {
        let fade = DUTY_INC | DUTY_NUM.with(10) | DUTY_CYCLE.with(2) | DUTY_SCALE.with(5);
        let mut rig = kilohertz(100, fade);
        rig.write(CH_CONF0, SIG_OUT_EN | CH_PARA_UP);
        for (millis, duty, ended) in [(9, 120, 0), (10, 145, 0), (1, 150, 1), (10, 150, 1)] {
            rig.wait(Time::millis(millis));
            assert_eq!(LAYOUT.duty.of(rig.read(CH_DUTY_R)), duty);
            assert_eq!(rig.read(INT_RAW) >> DUTY_CHNG_END_CH0 & 1, ended);
        }
    }
}
