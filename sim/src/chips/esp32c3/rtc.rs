//! The ESP32-C3's layout of RTC_CNTL.

use super::PADS;
use crate::bits::BitSet;
use crate::interconnect::Unmodelled;
use crate::peripherals::common::{RC_FAST, word_index};
use crate::peripherals::rtc::Register::{self, *};
use crate::peripherals::rtc::SleepRegister::*;
use crate::peripherals::rtc::WatchdogRegister::*;
use crate::peripherals::rtc::{BrownOutSpec, RtcLayout, WakeupPads};

pub const LAYOUT: RtcLayout = RtcLayout {
    register,
    other: |_, _, _| Err(Unmodelled),
    // Level 0 stands for the threshold that the chip starts with.
    brown_out: BrownOutSpec::analog([2700, 3300, 3270, 3100, 2920, 2760, 2640, 2510]),
    has_second_core: false,
    has_super_watchdog: true,
    rc_fast: RC_FAST,
    ext1_needs_all_low: false,
    rtc_pads: &[0, 1, 2, 3, 4, 5],
    digital_pads: BitSet((1 << PADS) - (1 << 6)),
    first_digital_hold: 0,
    wakeup_pads: |_| WakeupPads::default(),
};

fn register(offset: u32) -> Option<Register> {
    Some(match offset {
        0x00 => Options0,
        0x04 | 0x08 => SlpTimer(word_index(offset, 0x04)),
        0x0c => TimeUpdate,
        0x10 => TimeLow,
        0x14 => TimeHigh,
        0x18 => Sleep(State0),
        0x1c => Sleep(Timer1),
        0x38 => ResetState,
        0x3c => Sleep(WakeupState),
        0x40 => IntEna,
        0x44 => IntRaw,
        0x48 => IntSt,
        0x4c => IntClr,
        0x50..0x60 => Store(word_index(offset, 0x50)),
        0x68 => Sleep(SlpRejectConf),
        0x70 => ClkConf,
        0x74 => SlowClkConf,
        0x84 => Pwc,
        0x88 => Sleep(DigPwc),
        0x8c => DigIso,
        0x90..0xa4 => Watchdog(WdtConfig(word_index(offset, 0x90))),
        0xa4 => Watchdog(WdtFeed),
        0xa8 => Watchdog(WdtWprotect),
        0xac => Watchdog(SwdConf),
        0xb0 => Watchdog(SwdWprotect),
        0xb8..0xc8 => Store(4 + word_index(offset, 0xb8)),
        0xd0 => PadHold,
        0xd4 => DigPadHold,
        0xd8 => BrownOut,
        0xf0 => Sleep(SlpRejectCause),
        0xf4 => Option1,
        0xf8 => Sleep(SlpWakeupCause),
        0x100 => IntEnaW1ts,
        0x104 => IntEnaW1tc,
        0x110 => Sleep(GpioWakeup),
        _ => return None,
    })
}
