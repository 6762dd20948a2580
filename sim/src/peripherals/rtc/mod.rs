//! RTC_CNTL: what stays on through most resets and in sleep. This file has the resets, the slow
//! clock and its timer, and the holding of pads.

pub mod brown_out;
mod layout;
pub mod sleep;
pub mod watchdogs;

use crate::bits::{BitSet, Field, bit, join, when};
use crate::circuit::PadSet;
use crate::event::CrashSign;
use crate::interconnect::{
    Context, Interface, Peripheral, PowerController, Reset, SleepMode, Transition, Unmodelled,
};
use crate::peripherals::common::{Counter, InterruptFlags, RC_SLOW, XTAL_32K};
use crate::peripherals::efuse::Efuse;
use crate::reset::ResetCause;
use crate::time::Time;
pub use brown_out::BrownOutSpec;
use layout::Register::*;
pub use layout::{Register, RtcLayout, SleepRegister, WakeupPads, WatchdogRegister};
use sleep::trigger;
pub use watchdogs::SWD_KEY;
use watchdogs::{WDT_INT, Watchdogs};

/// For each core, the two halves of the code that stalls it, and their values.
const SW_STALL_C0: [Field; 2] = [Field(3, 2), Field(1, 0)];
const SW_STALL_C1: [Field; 2] = [Field(31, 26), Field(25, 20)];
const STALL_CODE: (u32, u32) = (2, 0x21);
const SW_APPCPU_RST: u32 = bit(4);
const SW_PROCPU_RST: u32 = bit(5);
const SW_SYS_RST: u32 = bit(31);
const HIGH_WORD: Field = Field(15, 0);
pub const MAIN_TIMER_ALARM_EN: u32 = bit(16);
const TIME_UPDATE_NOW: u32 = bit(31);
const RESET_CAUSE: [Field; 2] = [Field(5, 0), Field(11, 6)];
const STAT_VECTOR_SEL: u32 = Field(13, 12).mask();
pub const MAIN_TIMER_INT: u32 = bit(10);
const ANA_CLK_RTC_SEL: Field = Field(31, 30);
const SLOW_CLK_NEXT_EDGE: u32 = bit(31);
const PAD_FORCE_HOLD: u32 = bit(21);
const DG_PAD_AUTOHOLD: u32 = bit(9);
const CLR_DG_PAD_AUTOHOLD: u32 = bit(10);
const DG_PAD_AUTOHOLD_EN: u32 = bit(11);
const DG_PAD_FORCE_UNHOLD: u32 = bit(14);
const DG_PAD_FORCE_HOLD: u32 = bit(15);
const FORCE_DOWNLOAD_BOOT: u32 = bit(0);

#[derive(Clone)]
pub struct Rtc {
    layout: &'static RtcLayout,
    stall: u32,
    options: [u32; 2],
    reset_causes: u32,
    store: [u32; 8],
    clock_conf: u32,
    slow_clock_conf: u32,
    timer: Counter,
    latched: u64,
    /// Low word first.
    alarm: [u32; 2],
    is_armed: bool,
    power: u32,
    isolation: u32,
    pad_holds: [u32; 2],
    /// Deep sleep has taken hold of the digital pads, and nobody has let go yet.
    holds_automatically: bool,
    sleep: sleep::Sleep,
    /// When a floating pad that may end the sleep next drifts.
    next_drift: Time,
    watchdogs: Watchdogs,
    brown_out: brown_out::BrownOut,
    flags: InterruptFlags,
}

/// What ESP-IDF leaves in `STORE6` for `esp_reset_reason`: the reason in both halves, and the top
/// bit.
pub fn reset_hint(value: u32) -> Option<CrashSign> {
    const ESP_RST_PANIC: u32 = 0x8004_0004;
    const ESP_RST_INT_WDT: u32 = 0x8005_0005;
    const ESP_RST_TASK_WDT: u32 = 0x8006_0006;
    const ESP_RST_BROWNOUT: u32 = 0x8009_0009;
    Some(match value {
        ESP_RST_PANIC => CrashSign::PanicResetHint { is_watchdog: false },
        ESP_RST_INT_WDT | ESP_RST_TASK_WDT => CrashSign::PanicResetHint { is_watchdog: true },
        ESP_RST_BROWNOUT => CrashSign::BrownOutResetHint,
        _ => return None,
    })
}

impl Rtc {
    pub fn new(layout: &'static RtcLayout) -> Self {
        Self {
            layout,
            stall: 0,
            options: [0x1c00_a000, 0],
            reset_causes: 0,
            store: [0; 8],
            clock_conf: 0x1158_3218,
            slow_clock_conf: 0x0040_0000,
            timer: Counter::default(),
            latched: 0,
            alarm: [0; 2],
            is_armed: false,
            power: 0,
            isolation: 0xaa80_5080,
            pad_holds: [0; 2],
            holds_automatically: false,
            sleep: sleep::Sleep::default(),
            next_drift: Time::NEVER,
            watchdogs: Watchdogs::default(),
            brown_out: brown_out::BrownOut::new(&layout.brown_out),
            flags: InterruptFlags::default(),
        }
    }

    /// For the other blocks of its domain, which have their interrupts here.
    pub fn raise(&mut self, interrupts: u32) {
        self.flags.raw |= interrupts;
    }

    fn has_second_core(&self) -> bool {
        self.layout.has_second_core
    }

    fn stall_cores(&self, cx: &mut Context) {
        for core in (0..2).filter(|_| self.has_second_core()) {
            let code = (
                SW_STALL_C0[core].of(self.options[0]),
                SW_STALL_C1[core].of(self.stall),
            );
            cx.hold_core(core, code == STALL_CODE);
        }
    }

    /// From the request to sleep until the CPU runs again.
    fn is_asleep(&self) -> bool {
        !self.sleep.is_awake()
    }

    /// The pads that keep their state, whatever drives them.
    fn held_pads(&self) -> PadSet {
        let [of_rtc, digital] = self.pad_holds;
        let of_rtc = of_rtc | when(self.power & PAD_FORCE_HOLD != 0, u32::MAX);
        let rtc_pads = (0..).zip(self.layout.rtc_pads);
        let of_rtc: PadSet = (rtc_pads
            .filter_map(|(index, &pad)| (of_rtc & bit(index) != 0).then_some(pad)))
        .collect();
        let all = self.holds_automatically || self.isolation & DG_PAD_FORCE_HOLD != 0;
        // The digital pads' own latches have no power in deep sleep.
        let digital = when(!self.sleep.is_deep(), digital) | when(all, u32::MAX);
        let digital = when(self.isolation & DG_PAD_FORCE_UNHOLD == 0, digital);
        let digital = BitSet(u64::from(digital) << self.layout.first_digital_hold);
        of_rtc | digital & self.layout.digital_pads
    }

    pub fn slow_period(&self) -> Time {
        match ANA_CLK_RTC_SEL.of(self.clock_conf) {
            1 => XTAL_32K,
            2 => self.layout.rc_fast * 256,
            _ => RC_SLOW,
        }
    }

    fn follow_clock(&mut self, now: Time) {
        let period = self.slow_period();
        self.timer.set_tick(Some(period), now);
        self.watchdogs.set_clock(period, self.is_asleep(), now);
    }

    fn sense_supply(&mut self, cx: &mut Context) {
        self.flags.raw |= self.brown_out.sense(self.slow_period(), cx);
    }

    fn alarm_at(&self) -> Time {
        match self.is_armed {
            true => self.timer.reaches(join(self.alarm[1], self.alarm[0])),
            false => Time::NEVER,
        }
    }

    fn plain(&mut self, register: Register) -> Result<&mut u32, Unmodelled> {
        Ok(match register {
            Options0 => &mut self.options[0],
            Option1 => &mut self.options[1],
            SlpTimer(index) => &mut self.alarm[index],
            SwCpuStall => &mut self.stall,
            IntEna => &mut self.flags.enabled,
            Store(index) => &mut self.store[index],
            ClkConf => &mut self.clock_conf,
            SlowClkConf => &mut self.slow_clock_conf,
            Pwc => &mut self.power,
            BrownOut => &mut self.brown_out.config,
            PadHold => &mut self.pad_holds[0],
            DigPadHold => &mut self.pad_holds[1],
            _ => return Err(Unmodelled),
        })
    }

    pub fn read_register(&mut self, register: Register) -> Result<u32, Unmodelled> {
        Ok(match register {
            TimeUpdate | IntClr | IntEnaW1ts | IntEnaW1tc => 0,
            TimeLow => self.latched as u32,
            TimeHigh => HIGH_WORD.of((self.latched >> 32) as u32),
            ResetState => STAT_VECTOR_SEL | self.reset_causes,
            IntRaw => self.flags.raw,
            IntSt => self.flags.status(),
            DigIso => self.isolation | when(self.holds_automatically, DG_PAD_AUTOHOLD),
            BrownOut => self.brown_out.read(),
            Sleep(register) => self.sleep.read(register),
            Watchdog(register) => self.watchdogs.read(register),
            register => *self.plain(register)?,
        })
    }

    pub fn write_register(
        &mut self,
        register: Register,
        value: u32,
        cx: &mut Context,
    ) -> Result<(), Unmodelled> {
        if let Some(sign) = reset_hint(value).filter(|_| register == Store(6)) {
            cx.report_crash(sign);
        }
        match register {
            Options0 if value & SW_SYS_RST != 0 => cx.reset_chip(ResetCause::Software),
            Options0 if value & SW_PROCPU_RST != 0 => cx.reset_chip(ResetCause::SoftwareCpu),
            Options0 if value & SW_APPCPU_RST != 0 && self.has_second_core() => {
                self.options[0] = value & !SW_APPCPU_RST;
                self.reset_causes &= !RESET_CAUSE[1].mask();
                self.reset_causes |= RESET_CAUSE[1].with(ResetCause::SoftwareCpu as u32);
                cx.reset_core(1);
            }
            SlpTimer(1) => {
                self.alarm[1] = HIGH_WORD.of(value);
                self.is_armed = value & MAIN_TIMER_ALARM_EN != 0;
                self.flags.raw &= !when(self.is_armed, MAIN_TIMER_INT);
            }
            TimeUpdate if value & TIME_UPDATE_NOW != 0 => self.latched = self.timer.count(cx.now),
            TimeUpdate | ResetState => {}
            IntClr => self.flags.raw &= !value,
            IntEnaW1ts => self.flags.enabled |= value,
            IntEnaW1tc => self.flags.enabled &= !value,
            ClkConf => {
                self.clock_conf = value;
                self.follow_clock(cx.now);
            }
            SlowClkConf => self.slow_clock_conf = value & !SLOW_CLK_NEXT_EDGE,
            DigIso => {
                self.isolation = value & !(DG_PAD_AUTOHOLD | CLR_DG_PAD_AUTOHOLD);
                self.holds_automatically &= value & CLR_DG_PAD_AUTOHOLD == 0;
            }
            Sleep(register) => self.sleep.write(register, value)?,
            Watchdog(register) => self.watchdogs.write(register, value, cx),
            _ => *self.plain(register)? = value,
        }
        if matches!(register, BrownOut | IntClr) {
            self.sense_supply(cx);
        }
        self.stall_cores(cx);
        cx.pads_mut().hold(self.held_pads());
        Ok(())
    }
}

impl Peripheral for Rtc {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        match (self.layout.register)(offset) {
            Some(register) => self.read_register(register),
            None => (self.layout.other)(offset, None, cx),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match (self.layout.register)(offset) {
            Some(register) => self.write_register(register, value, cx),
            None => (self.layout.other)(offset, Some(value), cx).map(drop),
        }
    }

    fn update(&mut self, cx: &mut Context) {
        self.sleep.advance(cx.now);
        if self.next_drift <= cx.now {
            self.next_drift = Time::NEVER;
        }
        self.sense_supply(cx);
        if self.alarm_at() <= cx.now {
            self.is_armed = false;
            self.flags.raw |= MAIN_TIMER_INT;
        }
        let raised = self.watchdogs.advance(cx);
        self.flags.raw |= raised;
        if raised & self.flags.enabled & WDT_INT != 0 {
            cx.report_crash(CrashSign::WatchdogTimeout(ResetCause::RtcWatchdog));
        }
    }

    fn next_event(&self) -> Time {
        let own = self
            .alarm_at()
            .min(self.sleep.next_event())
            .min(self.next_drift);
        (own.min(self.watchdogs.next_event())).min(self.brown_out.next_event())
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn has_running_watchdog(&self) -> bool {
        self.watchdogs.next_event() != Time::NEVER
    }

    fn guard_boot(&mut self, guards: bool, now: Time) {
        (self.watchdogs).guard_boot(guards, self.layout.has_super_watchdog, now);
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        let Reset::Chip(cause) = by else {
            return;
        };
        if cause.clears_rtc() {
            *self = Self::new(self.layout);
        }
        let cores = RESET_CAUSE
            .iter()
            .take(1 + usize::from(self.has_second_core()));
        self.reset_causes = cores.map(|field| field.with(cause as u32)).sum();
        // Both cores start over, so neither is left to let the other go.
        self.stall = 0;
        self.stall_cores(cx);
        self.sleep.cancel();
        self.watchdogs.first_stage_scale = cx.peer().map_or(1, Efuse::watchdog_scale);
        self.follow_clock(cx.now);
        cx.pads_mut().hold(self.held_pads());
    }

    fn interface(&mut self) -> Option<Interface<'_>> {
        Some(Interface::Power(self))
    }
}

impl PowerController for Rtc {
    fn sleep_mode(&self) -> Option<SleepMode> {
        self.sleep.mode()
    }

    fn next_transition(&mut self, triggers: u32, cx: &mut Context) -> Option<Transition> {
        let pads = (self.layout.wakeup_pads)(cx);
        let watched = BitSet(self.sleep.watched_pads().into()).iter();
        let watched = watched.filter_map(|place| self.layout.rtc_pads.get(place).copied());
        let watched = watched.chain(pads.ext0).collect::<PadSet>() | pads.high | pads.low;
        let levels;
        (levels, self.next_drift) = cx.read_rtc_pads(watched);
        let is_at_level = levels.intersects(pads.high) || (!levels).intersects(pads.low);
        let rtc_pads = (0..).zip(self.layout.rtc_pads);
        let rtc_levels = rtc_pads
            .map(|(index, &pad)| when(levels.contains(pad), bit(index)))
            .sum();
        let triggers = triggers
            | when(cx.pads().pins.wake_chip() || is_at_level, trigger::GPIO)
            | self.sleep.external_triggers(
                pads.ext0.map(|pad| levels.contains(pad)),
                rtc_levels,
                self.layout.ext1_needs_all_low,
            )
            | when(self.flags.raw & MAIN_TIMER_INT != 0, trigger::TIMER);
        let transition = self
            .sleep
            .watch(triggers, rtc_levels, self.slow_period(), cx.now)?;
        self.flags.raw |= sleep::interrupt_of(transition);
        if transition == Transition::SleptDeeply {
            self.holds_automatically = self.isolation & DG_PAD_AUTOHOLD_EN != 0;
            cx.pads_mut().hold(self.held_pads());
        }
        self.follow_clock(cx.now);
        Some(transition)
    }

    fn forces_download(&self) -> bool {
        self.options[1] & FORCE_DOWNLOAD_BOOT != 0
    }
}
