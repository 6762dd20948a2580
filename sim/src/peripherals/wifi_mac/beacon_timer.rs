//! The timer that wakes a dozing station ahead of each beacon (TBTT).
//!
//! It runs only once Bluetooth has been started, because the driver then shares the radio in
//! slices that begin with it. Without it, Wi-Fi alone stays awake, which is faster to simulate.

use super::BeaconLayout;
use crate::bits::{Field, bit, sign_extend};
use crate::time::Time;

/// The low bits of the station's timer at some beacon.
const START_TIME: Field = Field(25, 0);
const ENABLE: u32 = bit(26);
const INTERVAL: Field = Field(15, 0);
const MICROS_PER_UNIT: i64 = 1024;
/// In microseconds.
const AHEAD: Field = Field(31, 16);

#[derive(Clone, Debug)]
pub struct BeaconTimer {
    pub layout: &'static BeaconLayout,
    start: u32,
    control: u32,
    period: u32,
    enabled: u32,
    raw: u32,
    /// The station's timer at a beacon.
    beacon: i64,
    is_running: bool,
    due: Option<Time>,
}

impl BeaconTimer {
    pub fn new(layout: &'static BeaconLayout) -> Self {
        Self {
            layout,
            start: 0,
            control: 0,
            period: 0,
            enabled: 0,
            raw: 0,
            beacon: 0,
            is_running: false,
            due: None,
        }
    }

    /// `None` if the register is not its own.
    pub fn read(&self, offset: u32) -> Option<u32> {
        Some(match offset {
            _ if offset == self.layout.start => self.start,
            _ if offset == self.layout.control => self.control,
            _ if offset == self.layout.period => self.period,
            _ if offset == self.layout.int_ena => self.enabled,
            _ if offset == self.layout.int_st => self.raw & self.enabled,
            _ if offset == self.layout.int_clr => 0,
            _ => return None,
        })
    }

    /// `tsf` is the station's timer.
    pub fn write(&mut self, offset: u32, value: u32, tsf: u64, now: Time) {
        match offset {
            _ if offset == self.layout.start => {
                let ahead = sign_extend(value.wrapping_sub(tsf as u32), START_TIME.0 + 1);
                self.start = value;
                self.beacon = (tsf as i64).wrapping_add((ahead as i32).into());
            }
            _ if offset == self.layout.control => self.control = value,
            _ if offset == self.layout.period => self.period = value,
            _ if offset == self.layout.int_ena => return self.enabled = value,
            _ if offset == self.layout.int_clr => return self.raw &= !value,
            _ => return,
        }
        self.due = self.wait(tsf, 0).map(|wait| now + wait);
    }

    /// The time to the next interrupt that is more than so many halves of the interval away.
    fn wait(&self, tsf: u64, halves: i64) -> Option<Time> {
        let interval = i64::from(INTERVAL.of(self.period)) * MICROS_PER_UNIT;
        (self.is_running && self.control & ENABLE != 0 && interval > 0).then_some(())?;
        let least = interval * halves / 2 + 1;
        let lead = i64::from(AHEAD.of(self.period)) + least;
        let beyond = self.beacon.wrapping_sub(tsf as i64).wrapping_sub(lead);
        Some(Time::micros((least + beyond.rem_euclid(interval)) as u64))
    }

    pub fn start(&mut self, tsf: u64, now: Time) {
        if !std::mem::replace(&mut self.is_running, true) {
            self.due = self.wait(tsf, 0).map(|wait| now + wait);
        }
    }

    pub fn next_event(&self) -> Time {
        self.due.unwrap_or(Time::NEVER)
    }

    /// Each beacon sets the station's timer, which may thus seem to be short of this interrupt.
    pub fn update(&mut self, tsf: u64, now: Time) {
        if self.next_event() <= now {
            self.raw |= self.layout.event;
            self.due = self.wait(tsf, 1).map(|wait| now + wait);
        }
    }

    pub fn interrupts(&self) -> bool {
        self.raw & self.enabled != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_interrupts_ahead_of_each_beacon_once_it_is_started() {
        // The station's timer is about to carry out of the bits that the register has.
        let tsf = |now: Time| now.as_micros() + (5 << 26) - 1000;
        let layout = super::super::ESP32_C3.beacon_timer.as_ref().unwrap();
        let mut timer = BeaconTimer::new(layout);
        for (offset, value) in [
            (layout.start, 9000),
            (layout.period, AHEAD.with(3000) | 100),
            (layout.control, ENABLE),
            (layout.int_ena, layout.event),
        ] {
            timer.write(offset, value, tsf(Time::ZERO), Time::ZERO);
        }
        assert_eq!(timer.next_event(), Time::NEVER);
        timer.start(tsf(Time::ZERO), Time::ZERO);
        for beacon in 0..2 {
            let due = timer.next_event();
            assert_eq!(due, Time::micros(7000 + beacon * 102_400));
            timer.update(tsf(due), due);
            assert!(timer.interrupts());
            timer.write(layout.int_clr, layout.event, tsf(due), due);
            assert!(!timer.interrupts());
        }
        // A beacon has set the timer back a little.
        let due = timer.next_event();
        timer.update(tsf(due) - 50, due);
        assert_eq!(timer.next_event(), due + Time::micros(102_450));
    }
}
