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
pub struct SleepTimer {
    control: u32,
    duration: u32,
    slept: u32,
    delays: u32,
    asleep: Option<Asleep>,
}

impl SleepTimer {
    pub fn read(&self, offset: u32, now: Time) -> Result<u32, Unmodelled> {
        let status = when(self.asleep.is_some(), CLOCK_STOPPED | DEEP_SLEEP_STAT);
        Ok(match offset {
            DEEPSLCNTL => self.control | status,
            DEEPSLWKUP => self.duration,
            DEEPSLSTAT => self.asleep.map_or(self.slept, |it| it.cycles(now)),
            ENBPRESET => self.delays,
            _ => return Err(Unmodelled),
        })
    }

    /// `cycle` is that of the low-power clock.
    pub fn write(
        &mut self,
        offset: u32,
        value: u32,
        cycle: Time,
        now: Time,
    ) -> Result<(), Unmodelled> {
        match offset {
            DEEPSLCNTL => self.control(value, cycle, now),
            DEEPSLWKUP => self.duration = value,
            ENBPRESET => self.delays = value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn control(&mut self, value: u32, cycle: Time, now: Time) {
        self.control = value & !(REQUESTS.mask() | CLOCK_STOPPED | DEEP_SLEEP_STAT);
        if let Some(asleep) = &mut self.asleep {
            if value & SOFT_WAKEUP_REQ != 0 {
                let cycles = u64::from(asleep.cycles(now)) + u64::from(TWEXT.of(self.delays));
                asleep.until = asleep.until.min(asleep.since + asleep.cycle * (cycles + 1));
            }
        } else if value & DEEP_SLEEP_ON != 0 {
            self.asleep = Some(Asleep {
                since: now,
                until: now + cycle * self.duration.into(),
                cycle,
            });
        }
    }

    pub fn is_volatile(offset: u32) -> bool {
        offset == DEEPSLSTAT
    }

    pub fn next_event(&self) -> Time {
        self.asleep.map_or(Time::NEVER, |it| it.until)
    }

    /// Tells whether a sleep has just ended.
    pub fn update(&mut self, now: Time) -> bool {
        let ended = self.asleep.take_if(|it| it.until <= now);
        ended.inspect(|it| self.slept = it.cycles(now)).is_some()
    }
}

/// On the ESP32-C3 and S3, the timer is a block of its own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sleep(SleepTimer);

impl Peripheral for Sleep {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        self.0.read(offset, cx.now)
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let (system, rtc) = (cx.peer::<System>().zip(cx.peer::<Rtc>())).ok_or(Unmodelled)?;
        let cycle = system.bluetooth_sleep_period(rtc.slow_period());
        self.0.write(offset, value, cycle, cx.now)
    }

    fn is_volatile(&self, offset: u32) -> bool {
        SleepTimer::is_volatile(offset)
    }

    fn next_event(&self) -> Time {
        self.0.next_event()
    }

    fn update(&mut self, cx: &mut Context) {
        if self.0.update(cx.now) {
            cx.with_peer(|it: &mut Bluetooth, _| it.core.interrupts.raise(interrupts::SLEEP));
        }
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sleep_ends_at_its_time_or_soon_after_a_request() {
        let (cycle, mut timer) = (Time::micros(2), SleepTimer::default());
        let write = |timer: &mut SleepTimer, offset, value, micros| {
            (timer.write(offset, value, cycle, Time::micros(micros))).unwrap();
        };
        write(&mut timer, ENBPRESET, TWEXT.with(9), 0);
        write(&mut timer, DEEPSLWKUP, 1000, 0);
        write(&mut timer, DEEPSLCNTL, DEEP_SLEEP_ON, 100);
        assert_eq!(timer.next_event(), Time::micros(2100));
        write(&mut timer, DEEPSLCNTL, SOFT_WAKEUP_REQ, 500);
        for (micros, has_ended, status) in [(519, false, 0x8080), (520, true, 0)] {
            assert_eq!(timer.update(Time::micros(micros)), has_ended);
            assert_eq!(timer.read(DEEPSLCNTL, Time::micros(micros)), Ok(status));
        }
        assert_eq!(timer.read(DEEPSLSTAT, Time::millis(9)), Ok(210));
    }
}
