//! One of a group's 54-bit timers.

use shakedown_cpu::Clock;

use super::divided;
use crate::bits::{Field, bit, join};
use crate::interconnect::{Latch, StoreScope};
use crate::peripherals::common::{Counter, word_index};
use crate::time::Time;

pub const CONFIG: u32 = 0x00;
pub const LO: u32 = 0x04;
const HI: u32 = 0x08;
pub const UPDATE: u32 = 0x0c;
pub const ALARMLO: u32 = 0x10;
const ALARMHI: u32 = 0x14;
pub const LOADLO: u32 = 0x18;
const LOADHI: u32 = 0x1c;
pub const LOAD: u32 = 0x20;
pub const SIZE: u32 = 0x24;

pub const USE_XTAL: u32 = bit(9);
pub const ALARM_EN: u32 = bit(10);
const DIVCNT_RST: u32 = bit(12);
pub const DIVIDER: Field = Field(28, 13);
pub const AUTORELOAD: u32 = bit(29);
pub const INCREASE: u32 = bit(30);
pub const EN: u32 = bit(31);
const HIGH_WORD: Field = Field(21, 0);
const COUNT_MASK: u64 = (1 << 54) - 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Timer {
    config: u32,
    /// This only goes up. A timer that counts down shows its complement.
    counter: Counter,
    latched: u64,
    /// Low word first.
    alarm: [u32; 2],
    load: [u32; 2],
}

fn wide([low, high]: [u32; 2]) -> u64 {
    join(HIGH_WORD.of(high), low)
}

impl Timer {
    pub fn new() -> Self {
        Self {
            config: 0x6000_2000,
            ..Self::default()
        }
    }

    pub fn alarm_at(&self) -> Time {
        match self.config & (ALARM_EN | EN) == ALARM_EN | EN {
            true => self.counter.reaches(self.directed(wide(self.alarm))),
            false => Time::NEVER,
        }
    }

    /// Tells whether the alarm has gone off.
    pub fn advance(&mut self, now: Time) -> bool {
        let is_due = self.alarm_at() <= now;
        if is_due {
            self.config &= !ALARM_EN;
            if self.config & AUTORELOAD != 0 {
                self.reload(now);
            }
        }
        is_due
    }

    pub fn set_clock(&mut self, apb_period: Option<Time>, now: Time) {
        self.configure(self.config, apb_period, now);
    }

    pub fn read(&self, offset: u32) -> u32 {
        match offset {
            CONFIG => self.config,
            LO => self.latched as u32,
            HI => HIGH_WORD.of((self.latched >> 32) as u32),
            ALARMLO | ALARMHI => self.alarm[word_index(offset, ALARMLO)],
            LOADLO | LOADHI => self.load[word_index(offset, LOADLO)],
            _ => 0,
        }
    }

    pub fn write(&mut self, offset: u32, value: u32, apb_period: Option<Time>, now: Time) {
        match offset {
            CONFIG => self.configure(value, apb_period, now),
            UPDATE => self.latched = self.directed(self.counter.count(now)),
            ALARMLO | ALARMHI => self.alarm[word_index(offset, ALARMLO)] = value,
            LOADLO | LOADHI => self.load[word_index(offset, LOADLO)] = value,
            LOAD => self.reload(now),
            _ => {}
        }
    }

    pub fn store_scope(&self, offset: u32, value: u32) -> StoreScope {
        match offset {
            UPDATE => StoreScope::Latch(Time::ZERO),
            LOADLO | LOADHI => StoreScope::Block,
            CONFIG if value == self.config => StoreScope::Block,
            ALARMLO | ALARMHI | LOAD if self.config & ALARM_EN == 0 => StoreScope::Block,
            _ => StoreScope::Status,
        }
    }

    /// Zero while it stands still.
    pub fn tick(&self) -> Time {
        self.counter.tick().unwrap_or_default()
    }

    /// Its registers start at `base`.
    pub fn latch(&self, base: u32, at: Time) -> Latch {
        let clock = self.counter.at(at);
        Latch {
            clock: Clock {
                count: self.directed(clock.count),
                mask: COUNT_MASK,
                counts_down: self.config & INCREASE == 0,
                ..clock
            },
            low: base + LO,
            high: base + HI,
        }
    }

    /// Turns a count of the timer into one of the counter, and back.
    fn directed(&self, count: u64) -> u64 {
        match self.config & INCREASE {
            0 => !count & COUNT_MASK,
            _ => count & COUNT_MASK,
        }
    }

    fn reload(&mut self, now: Time) {
        self.counter.load(self.directed(wide(self.load)), now);
    }

    fn configure(&mut self, config: u32, apb_period: Option<Time>, now: Time) {
        let count = self.directed(self.counter.count(now));
        let before = std::mem::replace(&mut self.config, config & !DIVCNT_RST);
        if (before ^ config) & INCREASE != 0 {
            self.counter.load(self.directed(count), now);
        }
        // The timer's divider cannot pass its clock through: 1, its value at reset, halves it.
        let divider = match DIVIDER.of(config) {
            1 => 2,
            divider => divider,
        };
        let tick = divided(apb_period, config & USE_XTAL != 0, divider);
        (self.counter).set_tick(tick.filter(|_| config & EN != 0), now);
    }
}
