//! The reasons for which the chip starts over.

use std::fmt;

/// The values are those that the firmware reads as its reset reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResetCause {
    PowerOn = 1,
    Software = 3,
    DeepSleep = 5,
    Timer0Watchdog = 7,
    Timer1Watchdog = 8,
    RtcWatchdog = 9,
    Timer0WatchdogCpu = 11,
    SoftwareCpu = 12,
    RtcWatchdogCpu = 13,
    BrownOut = 15,
    RtcWatchdogAll = 16,
    Timer1WatchdogCpu = 17,
    SuperWatchdog = 18,
    Usb = 21,
}

impl ResetCause {
    pub fn is_watchdog(self) -> bool {
        use ResetCause::*;
        !matches!(
            self,
            PowerOn | Software | SoftwareCpu | DeepSleep | BrownOut | Usb
        )
    }

    pub(crate) fn clears_rtc(self) -> bool {
        matches!(
            self,
            Self::PowerOn | Self::BrownOut | Self::RtcWatchdogAll | Self::SuperWatchdog
        )
    }

    /// Whether the peripherals carry on, and the pads with them.
    pub(crate) fn is_of_the_cpu_alone(self) -> bool {
        use ResetCause::*;
        matches!(
            self,
            SoftwareCpu | Timer0WatchdogCpu | Timer1WatchdogCpu | RtcWatchdogCpu
        )
    }
}

impl fmt::Display for ResetCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PowerOn => "power-on",
            Self::Software | Self::SoftwareCpu => "software reset",
            Self::DeepSleep => "wake-up from deep sleep",
            Self::Usb => "reset through the USB port",
            Self::BrownOut => "brown-out",
            Self::SuperWatchdog => "super watchdog",
            Self::Timer0Watchdog | Self::Timer0WatchdogCpu => "TIMG0 watchdog",
            Self::Timer1Watchdog | Self::Timer1WatchdogCpu => "TIMG1 watchdog",
            Self::RtcWatchdog | Self::RtcWatchdogCpu | Self::RtcWatchdogAll => "RTC watchdog",
        })
    }
}
