//! The registers of the ESP32's LEDC, which is two of the later chips': one for the channels of high
//! speed, and one for those of low speed.

use super::RC_FAST;
use crate::bits::{Field, bit, when};
use crate::circuit::Drive;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::{InterruptFlags, REF_TICK};
use crate::peripherals::ledc::{self as shared, LedcLayout};
use crate::time::Time;

const CHANNELS: u32 = 8;
pub const LSCH0_CONF0: u32 = 0x0a0;
pub const HSTIMER0_CONF: u32 = 0x140;
const TIMERS_SIZE: u32 = 0x20;
pub const INT_RAW: u32 = 0x180;
const INT_ST: u32 = 0x184;
const INT_ENA: u32 = 0x188;
const INT_CLR: u32 = 0x18c;
const CONF: u32 = 0x190;

const CH_CONF0_BITS: u32 = Field(4, 0).mask();
/// The group's clock, and not `REF_TICK`.
pub const TICK_SEL: u32 = bit(25);
/// The clock of the slow group is the bus's, and not the fast oscillator.
const APB_CLK_SEL: u32 = bit(0);

/// For each group, where it has the flags of its timers and of its channels; and where the shared
/// block has them.
const FLAGS: [[Field; 2]; 2] = [[Field(3, 0), Field(15, 8)], [Field(7, 4), Field(23, 16)]];
const SHARED_FLAGS: [Field; 2] = [Field(3, 0), Field(11, 4)];

const LAYOUT: LedcLayout = LedcLayout {
    channels: CHANNELS as usize,
    channel_flags: 8,
    resolution_bits: 5,
    duty: Field(24, 4),
    clock: |timer, conf, apb_period| {
        Some(match (timer & TICK_SEL, conf & APB_CLK_SEL) {
            (0, _) => REF_TICK,
            (_, 0) => RC_FAST,
            _ => apb_period,
        })
    },
};

#[derive(Clone)]
pub struct Ledc {
    groups: [shared::Ledc; 2],
    /// As of the last update.
    flags: InterruptFlags,
}

impl Default for Ledc {
    fn default() -> Self {
        Self {
            groups: [(); 2].map(|()| shared::Ledc::new(LAYOUT)),
            flags: InterruptFlags::default(),
        }
    }
}

/// The group that has a register, and its offset there.
fn locate(offset: u32) -> Result<(usize, u32), Unmodelled> {
    let (group, offset) = match offset {
        ..HSTIMER0_CONF => (offset / LSCH0_CONF0, offset % LSCH0_CONF0),
        HSTIMER0_CONF..INT_RAW => (
            (offset - HSTIMER0_CONF) / TIMERS_SIZE,
            shared::TIMER0_CONF + offset % TIMERS_SIZE,
        ),
        CONF => (1, shared::CONF),
        _ => return Err(Unmodelled),
    };
    Ok((group as usize, offset))
}

/// Moves each of two fields to another place.
fn moved(word: u32, from: [Field; 2], to: [Field; 2]) -> u32 {
    to[0].with(from[0].of(word)) | to[1].with(from[1].of(word))
}

impl Peripheral for Ledc {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            INT_RAW => Ok(self.flags.raw),
            INT_ST => Ok(self.flags.status()),
            INT_ENA => Ok(self.flags.enabled),
            INT_CLR => Ok(0),
            _ => locate(offset).and_then(|(group, offset)| self.groups[group].read(offset, cx)),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            INT_ENA => self.flags.enabled = value,
            INT_CLR => {
                for (group, flags) in self.groups.iter_mut().zip(FLAGS) {
                    group.write(shared::INT_CLR, moved(value, flags, SHARED_FLAGS), cx)?;
                }
            }
            _ => {
                let (group, offset) = locate(offset)?;
                let group = &mut self.groups[group];
                let of_channel =
                    (offset < shared::TIMER0_CONF).then_some(offset % shared::CHANNEL_STRIDE);
                let unused = when(of_channel == Some(shared::CH_CONF0), !CH_CONF0_BITS);
                group.write(offset, value & !unused, cx)?;
                // A new duty needs no further word.
                if of_channel == Some(shared::CH_CONF1) {
                    let conf0 = offset - shared::CH_CONF1;
                    let value = group.read(conf0, cx)?;
                    group.write(conf0, value | shared::CH_PARA_UP, cx)?;
                }
            }
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        locate(offset).is_ok_and(|(group, offset)| self.groups[group].is_volatile(offset))
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        self.flags.raw = 0;
        for (group, flags) in self.groups.iter_mut().zip(FLAGS) {
            group.update(cx);
            let raw = group.read(shared::INT_RAW, cx).unwrap_or_default();
            self.flags.raw |= moved(raw, SHARED_FLAGS, flags);
        }
    }

    fn next_event(&self) -> Time {
        self.groups[0].next_event().min(self.groups[1].next_event())
    }

    fn output(&self, line: u32) -> Option<Drive> {
        self.groups[(line / CHANNELS) as usize].output(line % CHANNELS)
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::default();
        (self.groups[0].write(shared::CONF, APB_CLK_SEL, cx))
            .expect("the shared LEDC has this register");
    }
}
