//! The ESP32-C6's LEDC. Its timers are wider, and each channel has a table of fades, which it runs
//! one after another.

use crate::bits::{Field, bit, when};
use crate::chips::forward::forward;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::word_index;
use crate::peripherals::ledc::{self as shared, CH_CONF1, CH_PARA_UP, CHANNEL_STRIDE, LedcLayout};

const CHANNELS: usize = 6;
const CHANNELS_END: u32 = CHANNELS as u32 * CHANNEL_STRIDE;
/// Each channel has these four in a row.
pub const GAMMA: u32 = 0x100;
const GAMMA_END: u32 = GAMMA + 16 * CHANNELS as u32;
const WR: usize = 0;
const WR_ADDR: usize = 1;
const RD_ADDR: usize = 2;
const RD_DATA: usize = 3;
pub const GAMMA_CONF: u32 = 0x180;
const GAMMA_CONF_END: u32 = GAMMA_CONF + 4 * CHANNELS as u32;

const GAMMA_DUTY_INC: u32 = bit(0);
const GAMMA_DUTY_CYCLE: Field = Field(10, 1);
const GAMMA_SCALE: Field = Field(20, 11);
const GAMMA_DUTY_NUM: Field = Field(30, 21);
const GAMMA_ENTRY_NUM: Field = Field(4, 0);
const ENTRIES: usize = 16;

const LAYOUT: LedcLayout = LedcLayout {
    channels: CHANNELS,
    channel_flags: 8,
    resolution_bits: 5,
    duty: Field(24, 4),
    clock: |_, _, function_clock| Some(function_clock),
};

#[derive(Clone, Copy, Default)]
struct Gamma {
    registers: [u32; 4],
    conf: u32,
    entries: [u32; ENTRIES],
}

#[derive(Clone)]
pub struct Ledc {
    ledc: shared::Ledc,
    gammas: [Gamma; CHANNELS],
}

impl Default for Ledc {
    fn default() -> Self {
        Self {
            ledc: shared::Ledc::new(LAYOUT),
            gammas: Default::default(),
        }
    }
}

/// An entry, as the shared block's `CH_CONF1`.
fn fade(entry: u32) -> u32 {
    when(entry & GAMMA_DUTY_INC != 0, shared::DUTY_INC)
        | shared::DUTY_CYCLE.with(GAMMA_DUTY_CYCLE.of(entry))
        | shared::DUTY_SCALE.with(GAMMA_SCALE.of(entry))
        | shared::DUTY_NUM.with(GAMMA_DUTY_NUM.of(entry))
}

impl Ledc {
    /// Hands over a channel's fades, if it is about to start them.
    fn prepare(&mut self, channel: usize, cx: &mut Context) -> Result<(), Unmodelled> {
        let conf1 = channel as u32 * CHANNEL_STRIDE + CH_CONF1;
        if self.ledc.read(conf1, cx)? & shared::DUTY_START == 0 {
            return Ok(());
        }
        let Gamma { conf, entries, .. } = self.gammas[channel];
        let mut fades = (entries.into_iter().take(GAMMA_ENTRY_NUM.of(conf) as usize)).map(fade);
        (self.ledc).write(conf1, shared::DUTY_START | fades.next().unwrap_or(0), cx)?;
        self.ledc.chain_fades(channel, fades);
        Ok(())
    }
}

impl Peripheral for Ledc {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            GAMMA..GAMMA_END => {
                let index = word_index(offset, GAMMA);
                let Gamma {
                    registers, entries, ..
                } = &self.gammas[index / 4];
                match index % 4 {
                    RD_DATA => entries[registers[RD_ADDR] as usize % ENTRIES],
                    register => registers[register],
                }
            }
            GAMMA_CONF..GAMMA_CONF_END => self.gammas[word_index(offset, GAMMA_CONF)].conf,
            _ => self.ledc.read(offset, cx)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            GAMMA..GAMMA_END => {
                let index = word_index(offset, GAMMA);
                let Gamma {
                    registers, entries, ..
                } = &mut self.gammas[index / 4];
                registers[index % 4] = value;
                if index % 4 == WR_ADDR {
                    entries[value as usize % ENTRIES] = registers[WR];
                }
            }
            GAMMA_CONF..GAMMA_CONF_END => {
                self.gammas[word_index(offset, GAMMA_CONF)].conf = value & GAMMA_ENTRY_NUM.mask();
            }
            ..CHANNELS_END if offset.is_multiple_of(CHANNEL_STRIDE) && value & CH_PARA_UP != 0 => {
                self.prepare((offset / CHANNEL_STRIDE) as usize, cx)?;
                self.ledc.write(offset, value, cx)?;
            }
            _ => self.ledc.write(offset, value, cx)?,
        }
        Ok(())
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }

    forward!(ledc: update, updates_after_access, next_event, interrupts, output, is_volatile);
}
