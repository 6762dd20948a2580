//! The RTC's watchdog, and the super watchdog in the analog domain.

use super::WatchdogRegister::{self, *};
use crate::bits::{Field, bit, when};
use crate::event::CrashSign;
use crate::interconnect::Context;
use crate::peripherals::common::RC_SLOW;
use crate::peripherals::common::watchdog::{Action, WRITE_KEY, Watchdog};
use crate::reset::ResetCause;
use crate::time::Time;

pub const WDT_PAUSE_IN_SLP: u32 = bit(9);
pub const WDT_FLASHBOOT_MOD_EN: u32 = bit(12);
const WDT_STG: [Field; 4] = [Field(30, 28), Field(27, 25), Field(24, 22), Field(21, 19)];
const WDT_EN: u32 = bit(31);
pub const WDT_INT: u32 = bit(3);

pub const SWD_KEY: u32 = 0x8f1d_312a;
const SWD_SIGNAL_WIDTH: Field = Field(27, 18);
const SWD_BYPASS_RST: u32 = bit(17);
pub const SWD_FEED: u32 = bit(29);
pub const SWD_DISABLE: u32 = bit(30);
pub const SWD_AUTO_FEED_EN: u32 = bit(31);
pub const SWD_INT: u32 = bit(15);
const SWD_TICK: Time = Time::millis(1);
/// The logs of real chips show that after a boot, it bites later than the RTC's watchdog.
const SWD_TICK_AT_BOOT: Time = Time::micros(3500);
/// It asks to be fed a tenth of a second before the manual's second is over.
const SWD_STAGES: [(Action, u64); 4] = [
    (Action::Interrupt, 900),
    (Action::ResetAll, 100),
    (Action::Nothing, 0),
    (Action::Nothing, 0),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Watchdogs {
    /// `WDTCONFIG0` to `WDTCONFIG4`.
    config: [u32; 5],
    key: u32,
    pub first_stage_scale: u64,
    tick: Time,
    is_asleep: bool,
    watchdog: Watchdog,
    guards_boot: bool,
    super_config: u32,
    super_key: u32,
    super_watchdog: Watchdog,
    /// It has run since the boot, and the firmware has neither fed nor stopped it.
    is_super_forgotten: bool,
}

impl Default for Watchdogs {
    fn default() -> Self {
        Self {
            config: [0x1_3214, 200_000, 80_000, 0xfff, 0xfff],
            key: WRITE_KEY,
            first_stage_scale: 1,
            tick: RC_SLOW,
            is_asleep: false,
            watchdog: Watchdog::default(),
            guards_boot: false,
            super_config: SWD_SIGNAL_WIDTH.with(300),
            super_key: SWD_KEY,
            super_watchdog: Watchdog::default(),
            is_super_forgotten: false,
        }
    }
}

fn must_be_fed(super_config: u32) -> bool {
    super_config & (SWD_DISABLE | SWD_AUTO_FEED_EN) == 0
}

impl Watchdogs {
    pub fn set_clock(&mut self, tick: Time, is_asleep: bool, now: Time) {
        (self.tick, self.is_asleep) = (tick, is_asleep);
        self.configure(now);
    }

    pub fn guard_boot(&mut self, guards: bool, has_super_watchdog: bool, now: Time) {
        self.guards_boot = guards;
        self.configure(now);
        self.is_super_forgotten = guards && has_super_watchdog && must_be_fed(self.super_config);
        let tick = Some(SWD_TICK_AT_BOOT);
        (self.super_watchdog).configure(SWD_STAGES, self.is_super_forgotten, tick, now);
        self.super_watchdog.feed(now);
    }

    /// Whether the watchdog runs although it is not enabled.
    fn is_in_flash_boot_mode(&self) -> bool {
        self.guards_boot && self.config[0] & (WDT_EN | WDT_FLASHBOOT_MOD_EN) == WDT_FLASHBOOT_MOD_EN
    }

    pub fn next_event(&self) -> Time {
        (self.watchdog.next_event()).min(self.super_watchdog.next_event())
    }

    /// Returns the interrupts that this raises.
    pub fn advance(&mut self, cx: &mut Context) -> u32 {
        let action = self.watchdog.advance(cx.now);
        let super_action = self.super_watchdog.advance(cx.now);
        let expires = super_action == Action::ResetAll && self.super_config & SWD_BYPASS_RST == 0;
        let cause = match action {
            _ if expires => Some(ResetCause::SuperWatchdog),
            Action::Nothing | Action::Interrupt => None,
            Action::ResetCpu => Some(ResetCause::RtcWatchdogCpu),
            Action::ResetSystem => Some(ResetCause::RtcWatchdog),
            Action::ResetAll => Some(ResetCause::RtcWatchdogAll),
        };
        if let Some(cause) = cause {
            if expires && self.is_super_forgotten || !expires && self.is_in_flash_boot_mode() {
                cx.report_crash(CrashSign::BootWatchdog(cause));
            }
            cx.reset_chip(cause);
        }
        when(action == Action::Interrupt, WDT_INT)
            | when(super_action == Action::Interrupt, SWD_INT)
    }

    fn configure(&mut self, now: Time) {
        let [config, holds @ ..] = self.config;
        let mut stages = std::array::from_fn(|n| {
            let scale = if n == 0 { self.first_stage_scale } else { 1 };
            let action = Action::from_bits(WDT_STG[n].of(config));
            (action, u64::from(holds[n]) * scale)
        });
        if self.is_in_flash_boot_mode() {
            stages[0].0 = Action::ResetAll;
        }
        let is_paused = self.is_asleep && config & WDT_PAUSE_IN_SLP != 0;
        let tick = (!is_paused).then_some(self.tick);
        let runs = config & WDT_EN != 0 || self.is_in_flash_boot_mode();
        self.watchdog.configure(stages, runs, tick, now);
    }

    fn configure_super(&mut self, config: u32, now: Time) {
        let before = std::mem::replace(&mut self.super_config, config & !SWD_FEED);
        if must_be_fed(config) != must_be_fed(before) {
            (self.super_watchdog).configure(SWD_STAGES, must_be_fed(config), Some(SWD_TICK), now);
        }
        self.is_super_forgotten &= must_be_fed(config) && config & SWD_FEED == 0;
        if config & SWD_FEED != 0 {
            self.super_watchdog.feed(now);
        }
    }

    pub fn read(&self, register: WatchdogRegister) -> u32 {
        match register {
            WdtConfig(index) => self.config[index],
            WdtFeed => 0,
            WdtWprotect => self.key,
            SwdConf => self.super_config,
            SwdWprotect => self.super_key,
        }
    }

    pub fn write(&mut self, register: WatchdogRegister, value: u32, cx: &mut Context) {
        match register {
            WdtConfig(_) | WdtFeed if self.key != WRITE_KEY => {}
            WdtConfig(index) => {
                self.config[index] = value;
                self.configure(cx.now);
            }
            WdtFeed => self.watchdog.feed(cx.now),
            WdtWprotect => self.key = value,
            SwdConf if self.super_key != SWD_KEY => {}
            SwdConf => self.configure_super(value, cx.now),
            SwdWprotect => self.super_key = value,
        }
    }
}
