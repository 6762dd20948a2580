//! A chip's timers, in virtual time.

use std::time::Duration;

use super::api::VOID;
use super::machine::Arguments;
use super::running::{Callback, Running, add, by_handle};
use super::{Context, Result};
use crate::circuit::timing::seconds;
use crate::time::Time;

/// In instructions, so that a timer with next to no period counts as a loop.
const FIRING_COST: u64 = 1000;

#[derive(Clone)]
pub struct Timer {
    callback: Callback,
    pub due: Time,
    /// `NEVER`, if it fires once.
    period: Time,
}

impl Running {
    pub(super) fn fire_timers(&mut self, cx: &mut Context) -> Result {
        while let Some(timer) = self.timers.iter_mut().min_by_key(|timer| timer.due)
            && timer.due <= cx.pins.now
        {
            timer.due += timer.period;
            let callback = timer.callback;
            let charged = self.machine.charge(FIRING_COST);
            charged.map_err(|reason| format!("{reason}, in its timers"))?;
            self.call_back("callback", callback, [], cx)?;
        }
        Ok(())
    }

    fn start_timer(&mut self, given: Arguments, time: Time, now: Time) -> Result<f64> {
        let timer = by_handle(&mut self.timers, given.word(0), "timer")?;
        let repeats = given.word(2) != 0;
        (timer.due, timer.period) = (now + time, if repeats { time } else { Time::NEVER });
        VOID
    }
}

pub fn init(chip: &mut Running, given: Arguments, _: &mut Context) -> Result<f64> {
    let [user_data, function] = chip.machine.words(given.word(0))?;
    let timer = Timer {
        callback: Callback {
            function,
            user_data,
        },
        due: Time::NEVER,
        period: Time::NEVER,
    };
    add(&mut chip.timers, timer, "timers").map(f64::from)
}

pub fn start_micros(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    chip.start_timer(given, Time::micros(given.word(1).into()), cx.pins.now)
}

pub fn start_nanos(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    chip.start_timer(given, seconds(given.number(1) / 1e9), cx.pins.now)
}

pub fn stop(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    chip.start_timer(given, Time::NEVER, cx.pins.now)
}

pub fn now(_: &mut Running, _: Arguments, cx: &mut Context) -> Result<f64> {
    Ok(Duration::from(cx.pins.now).as_nanos() as f64)
}
