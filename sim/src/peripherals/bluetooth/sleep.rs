//! The timer that runs from the low-power clock while the core sleeps: modem sleep.

use super::{Bluetooth, interrupts};
use crate::bits::{Field, bit, when};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::rtc::Rtc;
use crate::peripherals::system::System;
use crate::time::Time;

const DEEPSLCNTL: u32 = 0x00;
/// In cycles of the low-power clock: how long to sleep, and how long it has slept.
const DEEPSLWKUP: u32 = 0x04;
const DEEPSLSTAT: u32 = 0x08;
const ENBPRESET: u32 = 0x0c;

/// These clear themselves.
const REQUESTS: Field = Field(4, 0);
const DEEP_SLEEP_ON: u32 = bit(2);
const SOFT_WAKEUP_REQ: u32 = bit(4);
const CLOCK_STOPPED: u32 = bit(7);
const DEEP_SLEEP_STAT: u32 = bit(15);
/// The cycles that it takes to wake when it is asked to.
const TWEXT: Field = Field(31, 21);

#[derive(Clone, Copy, Debug, PartialEq)]
struct Asleep {
    since: Time,
    until: Time,
    cycle: Time,
}

impl Asleep {
    fn cycles(self, now: Time) -> u32 {
        (now.min(self.until) - self.since).ticks(self.cycle) as u32
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sleep {
    control: u32,
    duration: u32,
    slept: u32,
    delays: u32,
    asleep: Option<Asleep>,
}

impl Sleep {
    fn control(&mut self, value: u32, cx: &Context) {
        self.control = value & !(REQUESTS.mask() | CLOCK_STOPPED | DEEP_SLEEP_STAT);
        if let Some(asleep) = &mut self.asleep {
            if value & SOFT_WAKEUP_REQ != 0 {
                let cycles = u64::from(asleep.cycles(cx.now)) + u64::from(TWEXT.of(self.delays));
                asleep.until = asleep.until.min(asleep.since + asleep.cycle * (cycles + 1));
            }
        } else if value & DEEP_SLEEP_ON != 0
            && let (Some(system), Some(rtc)) = (cx.peer::<System>(), cx.peer::<Rtc>())
        {
            let cycle = system.bluetooth_sleep_period(rtc.slow_period());
            self.asleep = Some(Asleep {
                since: cx.now,
                until: cx.now + cycle * self.duration.into(),
                cycle,
            });
        }
    }
}

impl Peripheral for Sleep {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let status = when(self.asleep.is_some(), CLOCK_STOPPED | DEEP_SLEEP_STAT);
        Ok(match offset {
            DEEPSLCNTL => self.control | status,
            DEEPSLWKUP => self.duration,
            DEEPSLSTAT => self.asleep.map_or(self.slept, |it| it.cycles(cx.now)),
            ENBPRESET => self.delays,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            DEEPSLCNTL => self.control(value, cx),
            DEEPSLWKUP => self.duration = value,
            ENBPRESET => self.delays = value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        offset == DEEPSLSTAT
    }

    fn next_event(&self) -> Time {
        self.asleep.map_or(Time::NEVER, |it| it.until)
    }

    fn update(&mut self, cx: &mut Context) {
        if let Some(asleep) = self.asleep.take_if(|it| it.until <= cx.now) {
            self.slept = asleep.cycles(cx.now);
            cx.with_peer(|it: &mut Bluetooth, _| it.core.interrupts.raise(interrupts::SLEEP));
        }
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }
}
