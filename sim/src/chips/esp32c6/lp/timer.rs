//! LP_TIMER: counts the slow clock, and has an alarm for each core.

use super::{alert_core, slow_period};
use crate::bits::{Field, bit, join, when};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::{Counter, InterruptFlags, word_index};
use crate::time::Time;

const TAR0_LOW: u32 = 0x00;
const UPDATE: u32 = 0x10;
const MAIN_BUF0_LOW: u32 = 0x14;
const MAIN_OVERFLOW: u32 = 0x24;
/// The main core's four registers, and then the low-power core's.
const INT_RAW: u32 = 0x28;
const END: u32 = 0x48;

const HIGH_WORD: Field = Field(15, 0);
const TAR_EN: u32 = bit(31);
const MAIN_TIMER_UPDATE: u32 = bit(28);
const ALARM_INT: u32 = bit(31);

#[derive(Clone, Debug, Default, PartialEq)]
struct Alarm {
    /// Low word first.
    target: [u32; 2],
    is_armed: bool,
    flags: InterruptFlags,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timer {
    counter: Counter,
    /// The last two counts that were asked for, the later first.
    latched: [u64; 2],
    alarms: [Alarm; 2],
    /// The brown-out detector has the same source for its interrupt.
    pub(super) is_browning_out: bool,
}

impl Timer {
    pub(super) fn low_power_flags(&self) -> &InterruptFlags {
        &self.alarms[1].flags
    }

    fn alarm_at(&self, alarm: &Alarm) -> Time {
        match alarm.is_armed {
            true => self.counter.reaches(join(alarm.target[1], alarm.target[0])),
            false => Time::NEVER,
        }
    }
}

impl Peripheral for Timer {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            TAR0_LOW..UPDATE => {
                let index = word_index(offset, TAR0_LOW);
                self.alarms[index / 2].target[index % 2]
            }
            UPDATE | MAIN_OVERFLOW => 0,
            MAIN_BUF0_LOW..MAIN_OVERFLOW => {
                let index = word_index(offset, MAIN_BUF0_LOW);
                let count = self.latched[index / 2];
                [count as u32, HIGH_WORD.of((count >> 32) as u32)][index % 2]
            }
            INT_RAW..END => {
                let index = word_index(offset, INT_RAW);
                self.alarms[index / 4].flags.read(index % 4)
            }
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            TAR0_LOW..UPDATE => {
                let index = word_index(offset, TAR0_LOW);
                let alarm = &mut self.alarms[index / 2];
                match index % 2 {
                    0 => alarm.target[0] = value,
                    _ => {
                        (alarm.target[1], alarm.is_armed) =
                            (HIGH_WORD.of(value), value & TAR_EN != 0)
                    }
                }
            }
            UPDATE if value & MAIN_TIMER_UPDATE != 0 => {
                self.latched = [self.counter.count(cx.now), self.latched[0]];
            }
            UPDATE..INT_RAW => {}
            INT_RAW..END => {
                let index = word_index(offset, INT_RAW);
                self.alarms[index / 4].flags.write(index % 4, value);
            }
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn update(&mut self, cx: &mut Context) {
        self.counter.set_tick(Some(slow_period(cx)), cx.now);
        for index in 0..self.alarms.len() {
            if self.alarm_at(&self.alarms[index]) <= cx.now {
                let alarm = &mut self.alarms[index];
                alarm.is_armed = false;
                alarm.flags.raw |= ALARM_INT;
                alert_core(cx);
            }
        }
    }

    fn next_event(&self) -> Time {
        self.alarm_at(&self.alarms[0])
            .min(self.alarm_at(&self.alarms[1]))
    }

    fn interrupts(&self) -> u32 {
        self.alarms[0].flags.any() | when(self.is_browning_out, 1)
    }

    fn wakes(&self) -> bool {
        self.alarms[0].flags.raw & ALARM_INT != 0
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }
}
