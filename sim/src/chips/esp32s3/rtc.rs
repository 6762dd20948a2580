//! The ESP32-S3's layouts of RTC_CNTL and RTC_IO.

use super::PADS;
use super::sens::Sens;
use crate::bits::{BitSet, bit};
use crate::peripherals::common::{RC_FAST, word_index};
use crate::peripherals::rtc::Register::{self, *};
use crate::peripherals::rtc::SleepRegister::*;
use crate::peripherals::rtc::WatchdogRegister::*;
use crate::peripherals::rtc::{BrownOutSpec, RtcLayout};
use crate::peripherals::rtc_io::{PadBits, RtcIo, RtcIoLayout};

pub const LAYOUT: RtcLayout = RtcLayout {
    register,
    other: Sens::exchange_rtc_register,
    // Level 0 stands for the threshold that the chip starts with.
    brown_out: BrownOutSpec::analog([2700, 3300, 3190, 2980, 2840, 2670, 2560, 2440]),
    has_second_core: true,
    has_super_watchdog: true,
    rc_fast: RC_FAST,
    ext1_needs_all_low: false,
    rtc_pads: &[
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
    ],
    digital_pads: BitSet((1 << PADS) - (1 << 22)),
    first_digital_hold: 21,
    wakeup_pads: |cx| cx.peer().map(RtcIo::wakeup_pads).unwrap_or_default(),
};

pub const IO_LAYOUT: RtcIoLayout = RtcIoLayout {
    pads: LAYOUT.rtc_pads,
    pad_bits: |index| PadBits {
        register: 0x84 + 4 * index,
        mux_sel: bit(19),
        rue: bit(27),
        reset_value: 0x5000_0000,
    },
    keeps_pulls: false,
    analog_drive: |_, _| None,
    ext_wakeup0: 0xdc,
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
        0x64 => Sleep(ExtWakeupConf),
        0x68 => Sleep(SlpRejectConf),
        0x74 => ClkConf,
        0x78 => SlowClkConf,
        0x88 => Pwc,
        0x90 => Sleep(DigPwc),
        0x94 => DigIso,
        0x98..0xac => Watchdog(WdtConfig(word_index(offset, 0x98))),
        0xac => Watchdog(WdtFeed),
        0xb0 => Watchdog(WdtWprotect),
        0xb4 => Watchdog(SwdConf),
        0xb8 => Watchdog(SwdWprotect),
        0xbc => SwCpuStall,
        0xc0..0xd0 => Store(4 + word_index(offset, 0xc0)),
        0xd8 => PadHold,
        0xdc => DigPadHold,
        0xe0 => Sleep(ExtWakeup1),
        0xe4 => Sleep(ExtWakeup1Status),
        0xe8 => BrownOut,
        0x128 => Sleep(SlpRejectCause),
        0x12c => Option1,
        0x130 => Sleep(SlpWakeupCause),
        0x138 => IntEnaW1ts,
        0x13c => IntEnaW1tc,
        _ => return None,
    })
}
