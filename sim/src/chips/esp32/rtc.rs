//! The registers of the ESP32's RTC_CNTL, which also chooses the CPU's clock.

use super::rtc_io::{self, RtcIo};
use super::{RC_FAST, RTC_FAST_RAM};
use crate::bits::{Field, bit, when};
use crate::chips::forward::forward;
use crate::circuit::PadSet;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::{InterruptFlags, RtcMemoryCheck, word_index};
use crate::peripherals::rtc::Register::{self, *};
use crate::peripherals::rtc::SleepRegister::*;
use crate::peripherals::rtc::WatchdogRegister::*;
use crate::peripherals::rtc::{self as shared, BrownOutSpec, RtcLayout, sleep, watchdogs};
use crate::reset::ResetCause;
use crate::time::Time;

/// The places of two of its peers, which go by its settings.
const DPORT: usize = 0;
const TOUCH: usize = 1;

const TIME_UPDATE: u32 = 0x0c;
pub const STATE0: u32 = 0x18;
pub const WAKEUP_STATE: u32 = 0x38;
const INT_ENA: u32 = 0x3c;
pub const INT_RAW: u32 = 0x40;
const INT_ST: u32 = 0x44;
const INT_CLR: u32 = 0x48;
const SLP_REJECT_CONF: u32 = 0x64;
pub const CLK_CONF: u32 = 0x70;
const WDTCONFIG0: u32 = 0x8c;
const HOLD_FORCE: u32 = 0xc8;
pub const EXT_WAKEUP1: u32 = 0xcc;
const MEM_CONF: u32 = 0x100;
const MEM_CRC_RES: u32 = 0x104;

const TIME_VALID: u32 = bit(30);
pub const TOUCH_SLP_TIMER_EN: u32 = bit(23);
const STATE0_SETTINGS: u32 = Field(24, 20).mask();
pub const WAKEUP_CAUSE: Field = Field(10, 0);
pub const WAKEUP_ENA: Field = Field(21, 11);
pub const TOUCH_INT: u32 = bit(6);
const BROWN_OUT_INT: u32 = bit(7);
const DBROWN_OUT_THRES: Field = Field(29, 27);
const MAIN_TIMER_INT: u32 = bit(8);
const GPIO_REJECT_EN: u32 = bit(24);
const LIGHT_SLP_REJECT_EN: u32 = bit(26);
const DEEP_SLP_REJECT_EN: u32 = bit(27);
pub const SOC_CLK_SEL: Field = Field(28, 27);
const WDT_PAUSE_IN_SLP: u32 = bit(7);
const WDT_FLASHBOOT_MOD_EN: u32 = bit(10);
const EXT_WAKEUP1_SEL: Field = Field(17, 0);
const EXT_WAKEUP1_STATUS_CLR: u32 = bit(18);

/// The pad for each bit of `HOLD_FORCE`.
const FORCED_PADS: [usize; 18] = [
    34, 35, 25, 26, 36, 37, 38, 39, 4, 0, 2, 15, 13, 12, 14, 27, 32, 33,
];

const RESET_VALUES: [(Register, u32); 4] = [
    (Options0, 0x1c49_2000),
    (ClkConf, 0x2210),
    (DigIso, 0xaaaa_5000),
    (Sleep(DigPwc), 0x15_5550),
];

const LAYOUT: RtcLayout = RtcLayout {
    register,
    brown_out: BrownOutSpec {
        reset_value: 0x13ff_0000,
        interrupt: BROWN_OUT_INT,
        analog_reset: 0,
        level: |config, _| DBROWN_OUT_THRES.of(config),
        thresholds: [2430, 2480, 2580, 2620, 2670, 2700, 2770, 2800],
    },
    has_second_core: true,
    has_super_watchdog: false,
    rc_fast: RC_FAST,
    ext1_needs_all_low: true,
    rtc_pads: rtc_io::PADS,
    digital_pads: PadSet::of(rtc_io::DIGITAL_PADS),
    first_digital_hold: 0,
    other: |_, _, _| Err(Unmodelled),
    wakeup_pads: |cx| cx.peer().map(RtcIo::wakeup_pads).unwrap_or_default(),
};

/// Those that are as on later chips, but for their place.
fn register(offset: u32) -> Option<Register> {
    Some(match offset {
        0x00 => Options0,
        0x04 | 0x08 => SlpTimer(word_index(offset, 0x04)),
        TIME_UPDATE => TimeUpdate,
        0x10 => TimeLow,
        0x14 => TimeHigh,
        0x1c => Sleep(Timer1),
        0x34 => ResetState,
        0x4c..0x5c => Store(word_index(offset, 0x4c)),
        0x60 => Sleep(ExtWakeupConf),
        CLK_CONF => ClkConf,
        0x84 => Sleep(DigPwc),
        0x88 => DigIso,
        WDTCONFIG0..0xa0 => Watchdog(WdtConfig(word_index(offset, WDTCONFIG0))),
        0xa0 => Watchdog(WdtFeed),
        0xa4 => Watchdog(WdtWprotect),
        0xac => SwCpuStall,
        0xb0..0xc0 => Store(4 + word_index(offset, 0xb0)),
        EXT_WAKEUP1 => Sleep(ExtWakeup1),
        0xd0 => Sleep(ExtWakeup1Status),
        0xd4 => BrownOut,
        _ => return None,
    })
}

/// Exchanges two bits.
fn swapped(word: u32, one: u32, other: u32) -> u32 {
    word & !(one | other) | when(word & one != 0, other) | when(word & other != 0, one)
}

/// Between its interrupt flags and the shared block's, either way.
fn swapped_flags(flags: u32) -> u32 {
    swapped(flags, MAIN_TIMER_INT, shared::MAIN_TIMER_INT)
}

/// Likewise, for `WDTCONFIG0`.
fn swapped_modes(config: u32) -> u32 {
    let config = swapped(config, WDT_PAUSE_IN_SLP, watchdogs::WDT_PAUSE_IN_SLP);
    swapped(
        config,
        WDT_FLASHBOOT_MOD_EN,
        watchdogs::WDT_FLASHBOOT_MOD_EN,
    )
}

#[derive(Clone)]
pub struct Rtc {
    rtc: shared::Rtc,
    state: u32,
    soc_clock: u32,
    reject_conf: u32,
    forced_holds: u32,
    touch: InterruptFlags,
    memory_check: RtcMemoryCheck,
}

impl Default for Rtc {
    fn default() -> Self {
        Self {
            rtc: shared::Rtc::new(&LAYOUT),
            state: 0x30_0000,
            soc_clock: 0,
            reject_conf: 0,
            forced_holds: 0,
            touch: InterruptFlags::default(),
            memory_check: RtcMemoryCheck::default(),
        }
    }
}

impl Rtc {
    /// What `SOC_CLK_SEL` says.
    pub fn soc_clock(&self) -> u32 {
        self.soc_clock
    }

    /// The period of the clock by which the touch sensor is started, while it is.
    pub fn touch_timer(&self) -> Option<Time> {
        (self.state & TOUCH_SLP_TIMER_EN != 0).then(|| self.rtc.slow_period())
    }

    pub fn raise_touch(&mut self) {
        self.touch.raw = TOUCH_INT;
    }

    /// The pads' own holds are in RTC_IO.
    pub fn hold_pads(&mut self, io: Option<[u32; 2]>, cx: &mut Context) -> Result<(), Unmodelled> {
        let [of_rtc, digital] = io.unwrap_or_default();
        let is_forced = |pad: &usize| {
            FORCED_PADS
                .iter()
                .position(|it| it == pad)
                .is_some_and(|place| self.forced_holds >> place & 1 != 0)
        };
        let forced: u32 = (rtc_io::PADS.iter().zip(0..))
            .map(|(pad, index)| when(is_forced(pad), bit(index)))
            .sum();
        self.rtc.write_register(PadHold, of_rtc | forced, cx)?;
        self.rtc.write_register(DigPadHold, digital, cx)
    }

    /// The timer ends a sleep whether its alarm is enabled or not.
    fn arm_sleep_timer(&mut self, cx: &mut Context) -> Result<(), Unmodelled> {
        let triggers = sleep::WAKEUP_ENA.of(self.rtc.read_register(Sleep(WakeupState))?);
        if triggers & sleep::trigger::TIMER == 0 {
            return Ok(());
        }
        let high = self.rtc.read_register(SlpTimer(1))?;
        (self.rtc).write_register(SlpTimer(1), high | shared::MAIN_TIMER_ALARM_EN, cx)
    }

    fn set_rejects(&mut self, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        self.reject_conf = value;
        let rejects = when(
            value & GPIO_REJECT_EN != 0,
            sleep::SLEEP_REJECT_ENA.with(sleep::trigger::GPIO),
        ) | when(value & LIGHT_SLP_REJECT_EN != 0, sleep::LIGHT_SLP_REJECT_EN)
            | when(value & DEEP_SLP_REJECT_EN != 0, sleep::DEEP_SLP_REJECT_EN);
        self.rtc.write_register(Sleep(SlpRejectConf), rejects, cx)
    }

    fn start_over(&mut self, cause: ResetCause, cx: &mut Context) -> Result<(), Unmodelled> {
        if cause.clears_rtc() {
            *self = Self::default();
        }
        // One reason stands for both groups' watchdogs.
        let shown = match cause {
            ResetCause::Timer1WatchdogCpu => ResetCause::Timer0WatchdogCpu,
            cause => cause,
        };
        self.rtc.reset(Reset::Chip(shown), cx);
        for (register, value) in RESET_VALUES.into_iter().filter(|_| cause.clears_rtc()) {
            self.rtc.write_register(register, value, cx)?;
        }
        self.soc_clock = when(cause.is_of_the_cpu_alone(), self.soc_clock);
        Ok(())
    }
}

impl Peripheral for Rtc {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let rtc = &mut self.rtc;
        let mut get = |register| rtc.read_register(register);
        Ok(match offset {
            TIME_UPDATE => TIME_VALID,
            STATE0 => self.state,
            WAKEUP_STATE => {
                WAKEUP_ENA.with(sleep::WAKEUP_ENA.of(get(Sleep(WakeupState))?))
                    | WAKEUP_CAUSE.with(get(Sleep(SlpWakeupCause))?)
            }
            INT_ENA => swapped_flags(get(IntEna)?),
            INT_RAW => swapped_flags(get(IntRaw)?) | self.touch.raw,
            INT_ST => swapped_flags(get(IntSt)?) | self.touch.status(),
            INT_CLR => 0,
            SLP_REJECT_CONF => self.reject_conf,
            CLK_CONF => get(ClkConf)? & !SOC_CLK_SEL.mask() | SOC_CLK_SEL.with(self.soc_clock),
            WDTCONFIG0 => swapped_modes(self.rtc.read(offset, cx)?),
            HOLD_FORCE => self.forced_holds,
            MEM_CONF => self.memory_check.config,
            MEM_CRC_RES => self.memory_check.sum,
            _ => self.rtc.read(offset, cx)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let (register, value) = match offset {
            STATE0 => {
                self.state = value & STATE0_SETTINGS;
                cx.request_peer_update(TOUCH);
                if value & sleep::SLEEP_EN != 0 {
                    self.arm_sleep_timer(cx)?;
                }
                (Sleep(State0), value & sleep::SLEEP_EN)
            }
            WAKEUP_STATE => (
                Sleep(WakeupState),
                sleep::WAKEUP_ENA.with(WAKEUP_ENA.of(value)),
            ),
            INT_ENA => {
                self.touch.enabled = value;
                (IntEna, swapped_flags(value))
            }
            INT_CLR => {
                self.touch.raw &= !value;
                (IntClr, swapped_flags(value))
            }
            SLP_REJECT_CONF => return self.set_rejects(value, cx),
            CLK_CONF => {
                self.soc_clock = SOC_CLK_SEL.of(value);
                cx.request_peer_update(DPORT);
                (ClkConf, value)
            }
            WDTCONFIG0 => (Watchdog(WdtConfig(0)), swapped_modes(value)),
            HOLD_FORCE => {
                self.forced_holds = value;
                return self.hold_pads(cx.peer().map(RtcIo::holds), cx);
            }
            EXT_WAKEUP1 => {
                let clears = when(
                    value & EXT_WAKEUP1_STATUS_CLR != 0,
                    sleep::EXT_WAKEUP1_STATUS_CLR,
                );
                (Sleep(ExtWakeup1), EXT_WAKEUP1_SEL.of(value) | clears)
            }
            MEM_CONF => {
                (self.memory_check).configure(value, RTC_FAST_RAM.start, cx.memory);
                return Ok(());
            }
            _ => return self.rtc.write(offset, value, cx),
        };
        self.rtc.write_register(register, value, cx)
    }

    fn interrupts(&self) -> u32 {
        self.rtc.interrupts() | self.touch.any()
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        if let Reset::Chip(cause) = by {
            (self.start_over(cause, cx)).expect("the shared RTC has these registers");
        }
    }

    forward!(rtc: update, next_event, has_running_watchdog, guard_boot, interface);
}
