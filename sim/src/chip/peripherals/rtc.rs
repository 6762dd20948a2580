//! RTC_CNTL: software resets, the reason for the last reset, the slow timer and its watchdog.

use super::watchdog::{Action, WRITE_KEY, Watchdog};
use super::{Context, Flags, Peripheral, RC_SLOW, Unmodelled, word_index};
use crate::bits::{Field, bit};
use crate::chip::ResetCause;
use crate::time::Time;

const OPTIONS0: u32 = 0x00;
const TIME_UPDATE: u32 = 0x0c;
const TIME_LOW0: u32 = 0x10;
const TIME_HIGH0: u32 = 0x14;
const RESET_STATE: u32 = 0x38;
const INT_ENA: u32 = 0x40;
const INT_RAW: u32 = 0x44;
const INT_ST: u32 = 0x48;
const INT_CLR: u32 = 0x4c;
const WDTCONFIG0: u32 = 0x90;
const WDTFEED: u32 = 0xa4;
const WDTWPROTECT: u32 = 0xa8;

const SW_PROCPU_RST: u32 = bit(5);
const SW_SYS_RST: u32 = bit(31);
const TIME_UPDATE_NOW: u32 = bit(31);
const STAT_VECTOR_SEL: u32 = Field(13, 12).mask();
const WDT_INT: u32 = bit(3);
const WDT_STG: [Field; 4] = [Field(30, 28), Field(27, 25), Field(24, 22), Field(21, 19)];
const WDT_EN: u32 = bit(31);
/// With `WDT_DELAY_SEL` unburnt, the first stage lasts twice its count.
const STAGE_SCALE: [u64; 4] = [2, 1, 1, 1];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rtc {
    options: u32,
    reset_cause: u32,
    powered_at: Time,
    latched: u64,
    /// `WDTCONFIG0` to `WDTCONFIG4`.
    watchdog_config: [u32; 5],
    watchdog_key: u32,
    watchdog: Watchdog,
    flags: Flags,
}

impl Rtc {
    pub fn reset(&mut self, cause: ResetCause, now: Time) {
        if cause.clears_rtc() {
            *self = Self {
                options: 0x1c00_a000,
                powered_at: now,
                watchdog_config: [0x1_3214, 200_000, 80_000, 0xfff, 0xfff],
                watchdog_key: WRITE_KEY,
                ..Self::default()
            };
        }
        self.reset_cause = cause as u32;
        self.watchdog.feed(now);
    }

    pub fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    pub fn next_event(&self) -> Time {
        self.watchdog.next_event()
    }

    pub fn advance(&mut self, cx: &mut Context) {
        match self.watchdog.advance(cx.now) {
            Action::Nothing => {}
            Action::Interrupt => self.flags.raw |= WDT_INT,
            Action::ResetCpu => cx.reset = Some(ResetCause::RtcWatchdogCpu),
            Action::ResetSystem => cx.reset = Some(ResetCause::RtcWatchdog),
            Action::ResetAll => cx.reset = Some(ResetCause::RtcWatchdogAll),
        }
    }

    fn configure_watchdog(&mut self, now: Time) {
        let [config, holds @ ..] = self.watchdog_config;
        let stages = std::array::from_fn(|n| {
            (
                Action::from_bits(WDT_STG[n].of(config)),
                u64::from(holds[n]) * STAGE_SCALE[n],
            )
        });
        self.watchdog
            .configure(stages, (config & WDT_EN != 0).then_some(RC_SLOW), now);
    }
}

impl Peripheral for Rtc {
    fn read(&mut self, offset: u32, _: Time) -> Result<u32, Unmodelled> {
        Ok(match offset {
            OPTIONS0 => self.options,
            TIME_UPDATE | INT_CLR | WDTFEED => 0,
            TIME_LOW0 => self.latched as u32,
            TIME_HIGH0 => (self.latched >> 32) as u32,
            RESET_STATE => STAT_VECTOR_SEL | self.reset_cause,
            INT_ENA => self.flags.enabled,
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            WDTCONFIG0..WDTFEED => self.watchdog_config[word_index(offset, WDTCONFIG0)],
            WDTWPROTECT => self.watchdog_key,
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            OPTIONS0 if value & SW_SYS_RST != 0 => cx.reset = Some(ResetCause::Software),
            OPTIONS0 if value & SW_PROCPU_RST != 0 => cx.reset = Some(ResetCause::SoftwareCpu),
            OPTIONS0 => self.options = value,
            TIME_UPDATE if value & TIME_UPDATE_NOW != 0 => {
                self.latched = (cx.now - self.powered_at).ticks(RC_SLOW);
            }
            TIME_UPDATE | RESET_STATE => {}
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            WDTCONFIG0..=WDTFEED if self.watchdog_key != WRITE_KEY => {}
            WDTCONFIG0..WDTFEED => {
                self.watchdog_config[word_index(offset, WDTCONFIG0)] = value;
                self.configure_watchdog(cx.now);
            }
            WDTFEED => self.watchdog.feed(cx.now),
            WDTWPROTECT => self.watchdog_key = value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }
}
