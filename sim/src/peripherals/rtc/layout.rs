//! Where a chip has the registers of RTC_CNTL, and which pads it reaches.

use super::BrownOutSpec;
use crate::circuit::PadSet;
use crate::interconnect::{Context, Unmodelled};
use crate::time::Time;

pub struct RtcLayout {
    /// What lies at an offset.
    pub register: fn(u32) -> Option<Register>,
    /// For the other offsets, which may control a peer: stores any value, and reads the register.
    pub other: fn(u32, Option<u32>, &mut Context) -> Result<u32, Unmodelled>,
    pub brown_out: BrownOutSpec,
    pub has_second_core: bool,
    pub has_super_watchdog: bool,
    /// The period of the fast oscillator.
    pub rc_fast: Time,
    /// Whether `EXT_WAKEUP1` waits for all of its pads to be low, and not for any.
    pub ext1_needs_all_low: bool,
    /// The pad for each bit of `PAD_HOLD` and of `EXT_WAKEUP1`.
    pub rtc_pads: &'static [usize],
    /// The others, and the pad for bit 0 of `DIG_PAD_HOLD`.
    pub digital_pads: PadSet,
    pub first_digital_hold: usize,
    /// Asks the block that configures the RTC's pads, if that is not this one.
    pub wakeup_pads: fn(&Context) -> WakeupPads,
}

/// The pads that can end a sleep.
#[derive(Clone, Copy, Debug, Default)]
pub struct WakeupPads {
    pub ext0: Option<usize>,
    /// Those that do so by their level, for the GPIO trigger.
    pub low: PadSet,
    pub high: PadSet,
}

/// Some come with their index among several.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Register {
    Options0,
    Option1,
    SwCpuStall,
    SlpTimer(usize),
    TimeUpdate,
    TimeLow,
    TimeHigh,
    ResetState,
    IntEna,
    IntEnaW1ts,
    IntEnaW1tc,
    IntRaw,
    IntSt,
    IntClr,
    Store(usize),
    ClkConf,
    SlowClkConf,
    Pwc,
    DigIso,
    PadHold,
    DigPadHold,
    BrownOut,
    Sleep(SleepRegister),
    Watchdog(WatchdogRegister),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SleepRegister {
    State0,
    Timer1,
    WakeupState,
    SlpRejectConf,
    DigPwc,
    SlpRejectCause,
    SlpWakeupCause,
    GpioWakeup,
    ExtWakeupConf,
    ExtWakeup1,
    ExtWakeup1Status,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum WatchdogRegister {
    WdtConfig(usize),
    WdtFeed,
    WdtWprotect,
    SwdConf,
    SwdWprotect,
}
