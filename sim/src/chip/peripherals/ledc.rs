//! LEDC. A channel drives its pad with a wave, not with each edge. A fade ends as soon as it starts.

use super::io_mux::signal;
use super::{Context, Flags, Peripheral, RC_FAST, Unmodelled, XTAL};
use crate::bits::{Field, bit};
use crate::circuit::{Drive, Wave};
use crate::time::Time;

const CHANNEL_STRIDE: u32 = 0x14;
const CHANNELS_END: u32 = 6 * CHANNEL_STRIDE;
const CH_CONF0: u32 = 0x00;
const CH_HPOINT: u32 = 0x04;
const CH_DUTY: u32 = 0x08;
const CH_CONF1: u32 = 0x0c;
const TIMER0_CONF: u32 = 0xa0;
const TIMER_STRIDE: u32 = 8;
const INT_RAW: u32 = 0xc0;
const INT_ST: u32 = 0xc4;
const INT_ENA: u32 = 0xc8;
const INT_CLR: u32 = 0xcc;
const CONF: u32 = 0xd0;

const TIMER_SEL: Field = Field(1, 0);
const SIG_OUT_EN: u32 = bit(2);
const IDLE_LV: u32 = bit(3);
const CH_PARA_UP: u32 = bit(4);
/// Below it are four bits of fraction.
const DUTY: Field = Field(18, 4);
const DUTY_SCALE: Field = Field(9, 0);
const DUTY_NUM: Field = Field(29, 20);
const DUTY_INC: u32 = bit(30);
const DUTY_START: u32 = bit(31);
const DUTY_RES: Field = Field(3, 0);
/// In 256ths.
const CLK_DIV: Field = Field(21, 4);
const PAUSE: u32 = bit(22);
const RST: u32 = bit(23);
const TIMER_PARA_UP: u32 = bit(25);
const APB_CLK_SEL: Field = Field(1, 0);
const DUTY_CHNG_END_CH0: u32 = 4;

#[derive(Clone, Debug, Default, PartialEq)]
struct Channel {
    conf0: u32,
    high_point: u32,
    duty: u32,
    conf1: u32,
    /// The timer counts for which the output is high, since the last `PARA_UP`.
    active_duty: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ledc {
    channels: [Channel; 6],
    timers: [u32; 4],
    conf: u32,
    /// `None` until a clock is selected.
    source: Option<Time>,
    flags: Flags,
}

impl Channel {
    /// Puts the new duty in force, and tells whether a change was started.
    fn update(&mut self) -> bool {
        let start = DUTY.of(self.duty);
        let fade = DUTY_NUM.of(self.conf1) * DUTY_SCALE.of(self.conf1);
        let started = self.conf1 & DUTY_START != 0;
        if started {
            let rises = self.conf1 & DUTY_INC != 0;
            self.active_duty = if rises {
                start + fade
            } else {
                start.saturating_sub(fade)
            };
            self.conf1 &= !DUTY_START;
        }
        started
    }
}

impl Ledc {
    pub fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    pub fn output(&self, signal: u32) -> Option<Drive> {
        let channel = self
            .channels
            .get(signal.wrapping_sub(signal::LEDC_LS_SIG0) as usize)?;
        if channel.conf0 & SIG_OUT_EN == 0 {
            return Some(Drive::Push(channel.conf0 & IDLE_LV != 0));
        }
        let timer = self.timers[TIMER_SEL.of(channel.conf0) as usize];
        let counts = bit(DUTY_RES.of(timer));
        let source = self.source.filter(|_| timer & (PAUSE | RST) == 0);
        let span = |counts: u32| {
            Time((source.unwrap_or_default() * CLK_DIV.of(timer).into() * counts.into()).0 / 256)
        };
        let (period, high) = (span(counts), span(channel.active_duty));
        Some(match channel.active_duty {
            duty if duty >= counts => Drive::Push(true),
            _ if high == Time::ZERO => Drive::Push(false),
            _ => Drive::Wave(Wave { period, high }),
        })
    }

    fn write_channel(&mut self, index: u32, offset: u32, value: u32) {
        let channel = &mut self.channels[index as usize];
        match offset {
            CH_CONF0 => channel.conf0 = value & !CH_PARA_UP,
            CH_HPOINT => channel.high_point = value,
            CH_DUTY => channel.duty = value,
            CH_CONF1 => channel.conf1 = value,
            _ => {}
        }
        if offset == CH_CONF0 && value & CH_PARA_UP != 0 && channel.update() {
            self.flags.raw |= bit(DUTY_CHNG_END_CH0 + index);
        }
    }
}

fn timer_index(offset: u32) -> Option<usize> {
    let is_conf = (TIMER0_CONF..INT_RAW).contains(&offset) && offset.is_multiple_of(TIMER_STRIDE);
    is_conf.then(|| ((offset - TIMER0_CONF) / TIMER_STRIDE) as usize)
}

impl Peripheral for Ledc {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            0..CHANNELS_END => {
                let channel = &self.channels[(offset / CHANNEL_STRIDE) as usize];
                match offset % CHANNEL_STRIDE {
                    CH_CONF0 => channel.conf0,
                    CH_HPOINT => channel.high_point,
                    CH_DUTY => channel.duty,
                    CH_CONF1 => channel.conf1,
                    _ => DUTY.with(channel.active_duty),
                }
            }
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            INT_ENA => self.flags.enabled,
            INT_CLR => 0,
            CONF => self.conf,
            _ => self.timers[timer_index(offset).ok_or(Unmodelled)?],
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            0..CHANNELS_END => {
                self.write_channel(offset / CHANNEL_STRIDE, offset % CHANNEL_STRIDE, value);
            }
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            CONF => {
                self.conf = value;
                let sources = [None, Some(cx.apb_period), Some(RC_FAST), Some(XTAL)];
                self.source = sources[APB_CLK_SEL.of(value) as usize];
            }
            _ => self.timers[timer_index(offset).ok_or(Unmodelled)?] = value & !TIMER_PARA_UP,
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::rig::Rig;
    use super::*;

    #[test]
    fn duty_takes_effect_at_para_up() {
        let mut rig = Rig::new(Ledc::default());
        rig.write(CONF, APB_CLK_SEL.with(1));
        // 80 MHz / 78.125 / 1024 is 1 kHz.
        rig.write(TIMER0_CONF, CLK_DIV.with(20_000) | DUTY_RES.with(10));
        rig.write(CH_CONF0, SIG_OUT_EN);
        rig.write(CH_DUTY, DUTY.with(256));
        rig.write(CH_CONF1, DUTY_START);
        assert_eq!(
            rig.block.output(signal::LEDC_LS_SIG0),
            Some(Drive::Push(false))
        );
        rig.write(CH_CONF0, SIG_OUT_EN | CH_PARA_UP);
        let (period, high) = (Time::millis(1), Time::micros(250));
        assert_eq!(
            rig.block.output(signal::LEDC_LS_SIG0),
            Some(Drive::Wave(Wave { period, high }))
        );
    }
}
