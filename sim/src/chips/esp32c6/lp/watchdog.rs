//! LP_WDT: the other chips' RTC watchdog and super watchdog, in a block of their own.

use super::slow_period;
use crate::bits::{bit, when};
use crate::event::CrashSign;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::watchdog::WRITE_KEY;
use crate::peripherals::common::{InterruptFlags, RC_SLOW, word_index};
use crate::peripherals::efuse::Efuse;
use crate::peripherals::rtc::WatchdogRegister::{self, *};
use crate::peripherals::rtc::watchdogs::{self as shared, Watchdogs};
use crate::reset::ResetCause;
use crate::time::Time;

const INT_RAW: u32 = 0x24;
const INT_CLR: u32 = 0x30;

const SWD_AUTO_FEED_EN: u32 = bit(18);
const SWD_DISABLE: u32 = bit(30);
const SWD_FEED: u32 = bit(31);
const SUPER_WDT_INT: u32 = bit(30);
const WDT_INT: u32 = bit(31);

#[derive(Clone, Debug, PartialEq)]
pub struct Watchdog {
    watchdogs: Watchdogs,
    super_config: u32,
    super_key: u32,
    tick: Time,
    is_asleep: bool,
    flags: InterruptFlags,
}

impl Default for Watchdog {
    fn default() -> Self {
        Self {
            watchdogs: Watchdogs::default(),
            super_config: 0x12c0_0000,
            super_key: WRITE_KEY,
            tick: RC_SLOW,
            is_asleep: false,
            flags: InterruptFlags::default(),
        }
    }
}

fn register(offset: u32) -> Result<WatchdogRegister, Unmodelled> {
    Ok(match offset {
        0x00..0x14 => WdtConfig(word_index(offset, 0x00)),
        0x14 => WdtFeed,
        0x18 => WdtWprotect,
        0x1c => SwdConf,
        0x20 => SwdWprotect,
        _ => return Err(Unmodelled),
    })
}

impl Peripheral for Watchdog {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        if let INT_RAW..=INT_CLR = offset {
            return Ok(self.flags.read(word_index(offset, INT_RAW)));
        }
        Ok(match register(offset)? {
            SwdConf => self.super_config,
            SwdWprotect => self.super_key,
            register => self.watchdogs.read(register),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        if let INT_RAW..=INT_CLR = offset {
            self.flags.write(word_index(offset, INT_RAW), value);
            return Ok(());
        }
        match register(offset)? {
            SwdConf if self.super_key != WRITE_KEY => {}
            SwdConf => {
                self.super_config = value & !SWD_FEED;
                let config = when(value & SWD_AUTO_FEED_EN != 0, shared::SWD_AUTO_FEED_EN)
                    | when(value & SWD_DISABLE != 0, shared::SWD_DISABLE)
                    | when(value & SWD_FEED != 0, shared::SWD_FEED);
                self.watchdogs.write(SwdConf, config, cx);
            }
            SwdWprotect => self.super_key = value,
            register => self.watchdogs.write(register, value, cx),
        }
        Ok(())
    }

    fn update(&mut self, cx: &mut Context) {
        self.tick = slow_period(cx);
        self.watchdogs.set_clock(self.tick, self.is_asleep, cx.now);
        let raised = self.watchdogs.advance(cx);
        let raised = when(raised & shared::WDT_INT != 0, WDT_INT)
            | when(raised & shared::SWD_INT != 0, SUPER_WDT_INT);
        self.flags.raw |= raised;
        if raised & self.flags.enabled & WDT_INT != 0 {
            cx.report_crash(CrashSign::WatchdogTimeout(ResetCause::RtcWatchdog));
        }
    }

    fn set_clock(&mut self, apb_period: Option<Time>, now: Time) {
        self.is_asleep = apb_period.is_none();
        self.watchdogs.set_clock(self.tick, self.is_asleep, now);
    }

    fn next_event(&self) -> Time {
        self.watchdogs.next_event()
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn has_running_watchdog(&self) -> bool {
        self.watchdogs.next_event() != Time::NEVER
    }

    fn guard_boot(&mut self, guards: bool, now: Time) {
        self.watchdogs.guard_boot(guards, true, now);
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        if matches!(by, Reset::Chip(cause) if cause.clears_rtc()) {
            *self = Self::default();
        }
        self.watchdogs.first_stage_scale = cx.peer().map_or(1, Efuse::watchdog_scale);
    }
}
