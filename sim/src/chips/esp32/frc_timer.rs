//! The two legacy timers. FRC1 counts down to zero; FRC2 counts up, has an alarm, and is the clock of
//! ESP-IDF up to version 4.1.

use shakedown_cpu::Clock;

use crate::bits::{Field, bit, when};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::Counter;
use crate::time::Time;

pub const LOAD: u32 = 0x00;
pub const COUNT: u32 = 0x04;
pub const CTRL: u32 = 0x08;
pub const INT: u32 = 0x0c;
pub const ALARM: u32 = 0x10;
pub const STRIDE: u32 = 0x20;

const FRC1_COUNT: Field = Field(22, 0);
const PRESCALER: Field = Field(3, 2);
const AUTOLOAD: u32 = bit(6);
pub const ENABLE: u32 = bit(7);
pub const INT_STATUS: u32 = bit(8);
const INT_CLR: u32 = bit(0);

#[derive(Clone, Debug, Default, PartialEq)]
struct Timer {
    counts_up: bool,
    load: u32,
    control: u32,
    alarm: u32,
    /// The ticks since it was loaded, and what they will be at its next interrupt.
    counter: Counter,
    due: u64,
    interrupt: bool,
}

impl Timer {
    fn count(&self, now: Time) -> u32 {
        let ticks = self.counter.count(now) as u32;
        match self.counts_up {
            true => self.load.wrapping_add(ticks),
            false => FRC1_COUNT.of(self.load.wrapping_sub(ticks)),
        }
    }

    fn plan(&mut self, now: Time) {
        let ahead = match self.counts_up {
            true => self.alarm.wrapping_sub(self.count(now)).wrapping_sub(1),
            false => FRC1_COUNT.of(self.count(now).wrapping_sub(1)),
        };
        self.due = self.counter.count(now) + u64::from(ahead) + 1;
    }

    fn set_clock(&mut self, apb_period: Option<Time>, now: Time) {
        let divider = [1, 16, 256, 256][PRESCALER.of(self.control) as usize];
        let period = apb_period.filter(|_| self.control & ENABLE != 0);
        self.counter.set_tick(period.map(|it| it * divider), now);
    }

    fn next_event(&self) -> Time {
        self.counter
            .tick()
            .map_or(Time::NEVER, |_| self.counter.reaches(self.due))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct FrcTimers {
    timers: [Timer; 2],
    apb_period: Option<Time>,
}

impl Default for FrcTimers {
    fn default() -> Self {
        Self {
            timers: [false, true].map(|counts_up| Timer {
                counts_up,
                ..Timer::default()
            }),
            apb_period: None,
        }
    }
}

impl Peripheral for FrcTimers {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let timer = self
            .timers
            .get((offset / STRIDE) as usize)
            .ok_or(Unmodelled)?;
        Ok(match offset % STRIDE {
            LOAD => timer.load,
            COUNT => timer.count(cx.now),
            CTRL => timer.control | when(timer.interrupt, INT_STATUS),
            INT => 0,
            ALARM => timer.alarm,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let timer = self
            .timers
            .get_mut((offset / STRIDE) as usize)
            .ok_or(Unmodelled)?;
        match offset % STRIDE {
            LOAD => {
                timer.load = value;
                timer.counter.load(0, cx.now);
            }
            CTRL => timer.control = value & !INT_STATUS,
            INT => timer.interrupt &= value & INT_CLR == 0,
            ALARM => timer.alarm = value,
            _ => return Err(Unmodelled),
        }
        timer.set_clock(self.apb_period, cx.now);
        timer.plan(cx.now);
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        offset % STRIDE == COUNT
    }

    fn running_count(&self, offset: u32, at: Time) -> Option<Clock> {
        let timer = self.timers.get((offset / STRIDE) as usize)?;
        (offset % STRIDE == COUNT && timer.counts_up).then(|| Clock {
            count: timer.count(at).into(),
            ..timer.counter.at(at)
        })
    }

    fn update(&mut self, cx: &mut Context) {
        for timer in (self.timers.iter_mut()).filter(|timer| timer.next_event() <= cx.now) {
            timer.interrupt = true;
            if !timer.counts_up && timer.control & AUTOLOAD != 0 {
                timer.counter.load(0, cx.instant());
            }
            timer.plan(cx.now);
        }
    }

    fn next_event(&self) -> Time {
        self.timers[0].next_event().min(self.timers[1].next_event())
    }

    fn interrupts(&self) -> u32 {
        u32::from(self.timers[0].interrupt) | u32::from(self.timers[1].interrupt) << 1
    }

    fn set_clock(&mut self, apb_period: Option<Time>, now: Time) {
        self.apb_period = apb_period;
        (self.timers.iter_mut()).for_each(|timer| timer.set_clock(apb_period, now));
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }
}
