//! A timer group: one or two timers, a watchdog, and the calibration of the slow clock.

pub mod timer;

use super::common::watchdog::{Action, WRITE_KEY, Watchdog};
use super::common::{InterruptFlags, PLL_80M, RC_FAST, RC_SLOW, XTAL, XTAL_32K, word_index};
use crate::bits::{Field, bit, when};
use crate::event::CrashSign;
use crate::interconnect::{
    Context, FunctionClocks, Latch, Peripheral, Reset, StoreScope, Unmodelled,
};
use crate::reset::ResetCause;
use crate::time::Time;
use timer::Timer;

pub const WDTCONFIG0: u32 = 0x48;
pub const WDTCONFIG1: u32 = 0x4c;
const WDTFEED: u32 = 0x60;
pub const WDTWPROTECT: u32 = 0x64;
const RTCCALICFG: u32 = 0x68;
const RTCCALICFG1: u32 = 0x6c;
pub const INT_ENA: u32 = 0x70;
const INT_RAW: u32 = 0x74;
const INT_ST: u32 = 0x78;
pub const INT_CLR: u32 = 0x7c;

const WDT_FLASHBOOT_MOD_EN: u32 = bit(14);
const WDT_USE_XTAL: u32 = bit(21);
const WDT_CONF_UPDATE_EN: u32 = bit(22);
const WDT_STG: [Field; 4] = [Field(30, 29), Field(28, 27), Field(26, 25), Field(24, 23)];
const WDT_EN: u32 = bit(31);
const WDT_CLK_PRESCALE: Field = Field(31, 16);

const RTC_CALI_CLK_SEL: Field = Field(14, 13);
const RTC_CALI_RDY: u32 = bit(15);
const RTC_CALI_MAX: Field = Field(30, 16);
const RTC_CALI_CYCLING_DATA_VLD: u32 = bit(0);
const RTC_CALI_VALUE: Field = Field(31, 7);

/// Among its function clocks.
const TIMER_CLOCK: usize = 0;
const WATCHDOG_CLOCK: usize = 1;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TimerGroup {
    number: usize,
    /// `None` while the chip sleeps, and its clocks with it.
    apb_period: Option<Time>,
    /// If it has them, the timers and the watchdog run on these.
    function_clocks: Option<FunctionClocks>,
    /// Their interrupts come first, and then the watchdog's.
    timers: Vec<Timer>,
    /// `WDTCONFIG0` to `WDTCONFIG5`.
    watchdog_config: [u32; 6],
    watchdog_key: u32,
    watchdog: Watchdog,
    guards_boot: bool,
    calibration: u32,
    /// The period of the fast oscillator, as it is divided for calibration.
    divided_rc_fast: Time,
    flags: InterruptFlags,
}

/// Dividers of 16 bits count zero as 65536.
fn divided(apb_period: Option<Time>, use_xtal: bool, divider: u32) -> Option<Time> {
    let apb_period = apb_period?;
    let divider = if divider == 0 { 1 << 16 } else { divider };
    Some(if use_xtal { XTAL } else { apb_period } * divider.into())
}

impl TimerGroup {
    pub fn new(number: usize, timers: usize) -> Self {
        Self {
            number,
            apb_period: Some(PLL_80M),
            timers: vec![Timer::new(); timers],
            watchdog_config: [
                0x4_c000, 0x1_0000, 26_000_000, 0x7ff_ffff, 0xf_ffff, 0xf_ffff,
            ],
            watchdog_key: WRITE_KEY,
            calibration: 0x0001_3000,
            divided_rc_fast: RC_FAST * 256,
            ..Self::default()
        }
    }

    /// For a chip that has another fast oscillator, or another divider for its calibration.
    pub fn with_divided_rc_fast(self, divided_rc_fast: Time) -> Self {
        Self {
            divided_rc_fast,
            ..self
        }
    }

    /// Its interrupts, whether they are enabled or not.
    pub fn raised(&self) -> u32 {
        self.flags.raw
    }

    fn watchdog_interrupt(&self) -> u32 {
        bit(self.timers.len() as u32)
    }

    /// The index of the timer at an offset, and the offset within it.
    fn timer_at(&self, offset: u32) -> Option<(usize, u32)> {
        let index = (offset / timer::SIZE) as usize;
        (index < self.timers.len()).then_some((index, offset % timer::SIZE))
    }

    fn source(&self, clock: usize) -> Option<Time> {
        let apb_period = self.apb_period?;
        Some(
            self.function_clocks
                .map_or(apb_period, |clocks| clocks[clock]),
        )
    }

    fn follow_clocks(&mut self, now: Time) {
        let source = self.source(TIMER_CLOCK);
        (self.timers.iter_mut()).for_each(|timer| timer.set_clock(source, now));
        self.configure_watchdog(now);
    }

    fn configure_watchdog(&mut self, now: Time) {
        let [config, clock, holds @ ..] = self.watchdog_config;
        let mut stages =
            std::array::from_fn(|n| (Action::from_bits(WDT_STG[n].of(config)), holds[n].into()));
        if self.is_in_flash_boot_mode() {
            stages[0].0 = Action::ResetSystem;
        }
        let tick = divided(
            self.source(WATCHDOG_CLOCK),
            config & WDT_USE_XTAL != 0,
            WDT_CLK_PRESCALE.of(clock),
        );
        let runs = config & WDT_EN != 0 || self.is_in_flash_boot_mode();
        self.watchdog.configure(stages, runs, tick, now);
    }

    /// Whether the watchdog runs although it is not enabled.
    fn is_in_flash_boot_mode(&self) -> bool {
        let mode = self.watchdog_config[0] & (WDT_EN | WDT_FLASHBOOT_MOD_EN);
        self.guards_boot && mode == WDT_FLASHBOOT_MOD_EN
    }

    /// Crystal cycles during the asked number of slow ones.
    fn calibrate(&self) -> u32 {
        let period = match RTC_CALI_CLK_SEL.of(self.calibration) {
            0 => RC_SLOW,
            1 => self.divided_rc_fast,
            _ => XTAL_32K,
        };
        (period * RTC_CALI_MAX.of(self.calibration).into()).ticks(XTAL) as u32
    }
}

impl Peripheral for TimerGroup {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            _ if let Some((index, offset)) = self.timer_at(offset) => {
                self.timers[index].read(offset)
            }
            WDTFEED | INT_CLR => 0,
            WDTCONFIG0 => self.watchdog_config[0] & !WDT_CONF_UPDATE_EN,
            WDTCONFIG1..WDTFEED => self.watchdog_config[word_index(offset, WDTCONFIG0)],
            WDTWPROTECT => self.watchdog_key,
            RTCCALICFG => self.calibration | RTC_CALI_RDY,
            RTCCALICFG1 => RTC_CALI_VALUE.with(self.calibrate()) | RTC_CALI_CYCLING_DATA_VLD,
            INT_ENA => self.flags.enabled,
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            _ if let Some((index, offset)) = self.timer_at(offset) => {
                let source = self.source(TIMER_CLOCK);
                self.timers[index].write(offset, value, source, cx.now)
            }
            WDTCONFIG0..=WDTFEED if self.watchdog_key != WRITE_KEY => {}
            WDTCONFIG0..WDTFEED => {
                self.watchdog_config[word_index(offset, WDTCONFIG0)] = value;
                self.configure_watchdog(cx.now);
            }
            WDTFEED => self.watchdog.feed(cx.now),
            WDTWPROTECT => self.watchdog_key = value,
            RTCCALICFG => self.calibration = value,
            INT_ENA => self.flags.enabled = value % (self.watchdog_interrupt() << 1),
            INT_CLR => self.flags.raw &= !value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn store_scope(&self, offset: u32, value: u32) -> StoreScope {
        match offset {
            _ if let Some((index, offset)) = self.timer_at(offset) => {
                self.timers[index].store_scope(offset, value)
            }
            WDTWPROTECT => StoreScope::Block,
            INT_CLR if value & self.flags.status() == 0 => StoreScope::Block,
            _ => StoreScope::Status,
        }
    }

    fn latch(&self, offset: u32, _: u32, at: Time) -> Option<Latch> {
        let (index, within) = self.timer_at(offset)?;
        Some(self.timers[index].latch(offset - within, at))
    }

    fn update(&mut self, cx: &mut Context) {
        use ResetCause::*;
        if self.function_clocks != cx.function_clocks() {
            self.function_clocks = cx.function_clocks();
            self.follow_clocks(cx.now);
        }
        for (index, timer) in (0..).zip(&mut self.timers) {
            self.flags.raw |= when(timer.advance(cx.now), bit(index));
        }
        let cause = [Timer0Watchdog, Timer1Watchdog][self.number];
        match self.watchdog.advance(cx.now) {
            Action::Nothing => {}
            Action::Interrupt => {
                self.flags.raw |= self.watchdog_interrupt();
                if self.flags.enabled & self.watchdog_interrupt() != 0 {
                    cx.report_crash(CrashSign::WatchdogTimeout(cause));
                }
            }
            Action::ResetCpu => cx.reset_chip([Timer0WatchdogCpu, Timer1WatchdogCpu][self.number]),
            _ => {
                if self.is_in_flash_boot_mode() {
                    cx.report_crash(CrashSign::BootWatchdog(cause));
                }
                cx.reset_chip(cause);
            }
        }
    }

    fn next_event(&self) -> Time {
        let alarms = self.timers.iter().map(Timer::alarm_at);
        alarms.fold(self.watchdog.next_event(), Time::min)
    }

    fn interrupts(&self) -> u32 {
        self.flags.status()
    }

    fn set_clock(&mut self, apb_period: Option<Time>, now: Time) {
        if std::mem::replace(&mut self.apb_period, apb_period) != apb_period {
            self.follow_clocks(now);
        }
    }

    fn has_running_watchdog(&self) -> bool {
        self.watchdog.next_event() != Time::NEVER
    }

    fn guard_boot(&mut self, guards: bool, now: Time) {
        self.guards_boot = guards && self.number == 0;
        self.configure_watchdog(now);
    }

    /// Its own reset line puts the watchdog in flash boot mode again, as ESP-IDF's driver warns.
    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self {
            guards_boot: self.guards_boot,
            divided_rc_fast: self.divided_rc_fast,
            function_clocks: cx.function_clocks(),
            ..Self::new(self.number, self.timers.len())
        };
        self.configure_watchdog(cx.now);
    }
}

#[cfg(test)]
mod tests {
    use super::timer::*;
    use super::*;
    use crate::testing::BlockRig;

    fn run_to_event(rig: &mut BlockRig<TimerGroup>) -> Time {
        rig.now = rig.block.next_event();
        rig.with(TimerGroup::update);
        rig.now
    }

    /// Interrupts after 100 microseconds, and resets the system 50 later.
    fn watching() -> BlockRig<TimerGroup> {
        let mut rig = BlockRig::new(TimerGroup::new(1, 1));
        rig.write(WDTCONFIG0 + 4, WDT_CLK_PRESCALE.with(80));
        rig.write(WDTCONFIG0 + 8, 100);
        rig.write(WDTCONFIG0 + 12, 50);
        rig.write(WDTCONFIG0, WDT_EN | WDT_STG[0].with(1) | WDT_STG[1].with(3));
        rig
    }

    #[test]
    fn alarm_fires_once_and_reloads() {
        let mut rig = BlockRig::new(TimerGroup::new(0, 1));
        rig.write(ALARMLO, 500);
        rig.write(LOADLO, 7);
        rig.write(
            CONFIG,
            EN | INCREASE | ALARM_EN | AUTORELOAD | USE_XTAL | DIVIDER.with(40),
        );
        assert_eq!(run_to_event(&mut rig), Time::micros(500));
        rig.write(UPDATE, 1);
        assert_eq!((rig.read(INT_RAW), rig.read(LO)), (bit(0), 7));
        assert_eq!(rig.block.next_event(), Time::NEVER);
    }

    #[test]
    fn timer_counts_down_and_follows_the_bus_clock() {
        let mut rig = BlockRig::new(TimerGroup::new(0, 1));
        rig.write(LOADLO, 1000);
        rig.write(LOAD, 1);
        rig.write(ALARMLO, 400);
        rig.write(CONFIG, EN | ALARM_EN | DIVIDER.with(80));
        assert_eq!(rig.block.next_event(), Time::micros(600));
        rig.block.set_clock(Some(XTAL), Time::micros(100));
        assert_eq!(run_to_event(&mut rig), Time::micros(1100));
        rig.write(UPDATE, 1);
        assert_eq!(rig.read(LO), 400);
    }

    #[test]
    fn watchdog_goes_through_its_stages() {
        let mut rig = watching();
        assert_eq!(run_to_event(&mut rig), Time::micros(100));
        assert_eq!((rig.read(INT_RAW), rig.reset()), (bit(1), None));
        assert_eq!(run_to_event(&mut rig), Time::micros(150));
        assert_eq!(rig.reset(), Some(ResetCause::Timer1Watchdog));
    }

    #[test]
    fn watchdog_is_fed_only_while_unlocked() {
        let mut rig = watching();
        rig.now = Time::micros(30);
        rig.write(WDTFEED, 1);
        rig.write(WDTWPROTECT, 0);
        rig.now = Time::micros(60);
        rig.write(WDTFEED, 1);
        assert_eq!(rig.block.next_event(), Time::micros(130));
    }

    #[test]
    fn a_second_timer_takes_the_watchdogs_interrupt_bit() {
        let mut rig = BlockRig::new(TimerGroup::new(0, 2));
        rig.write(SIZE + ALARMLO, 30);
        rig.write(SIZE + CONFIG, EN | INCREASE | ALARM_EN | DIVIDER.with(80));
        assert_eq!(run_to_event(&mut rig), Time::micros(30));
        rig.write(SIZE + UPDATE, 1);
        assert_eq!(
            [INT_RAW, LO, SIZE + LO].map(|at| rig.read(at)),
            [bit(1), 0, 30]
        );
    }

    #[test]
    fn calibration_finds_136_kilohertz() {
        let mut rig = BlockRig::new(TimerGroup::new(0, 1));
        rig.write(RTCCALICFG, RTC_CALI_MAX.with(1024));
        assert_eq!(
            RTC_CALI_VALUE.of(rig.read(RTCCALICFG1)),
            1024 * 40_000 / 136
        );
    }
}
