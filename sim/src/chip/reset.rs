//! The reasons for which the chip starts over.

use std::fmt;

/// The values are those that the firmware reads as its reset reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResetCause {
    PowerOn = 1,
    Software = 3,
    Timer0Watchdog = 7,
    Timer1Watchdog = 8,
    RtcWatchdog = 9,
    Timer0WatchdogCpu = 11,
    SoftwareCpu = 12,
    RtcWatchdogCpu = 13,
    RtcWatchdogAll = 16,
    Timer1WatchdogCpu = 17,
}

impl ResetCause {
    pub fn is_watchdog(self) -> bool {
        !matches!(self, Self::PowerOn | Self::Software | Self::SoftwareCpu)
    }

    pub(crate) fn clears_rtc(self) -> bool {
        matches!(self, Self::PowerOn | Self::RtcWatchdogAll)
    }
}

impl fmt::Display for ResetCause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::PowerOn => "power-on",
            Self::Software | Self::SoftwareCpu => "software reset",
            Self::Timer0Watchdog | Self::Timer0WatchdogCpu => "TIMG0 watchdog",
            Self::Timer1Watchdog | Self::Timer1WatchdogCpu => "TIMG1 watchdog",
            Self::RtcWatchdog | Self::RtcWatchdogCpu | Self::RtcWatchdogAll => "RTC watchdog",
        })
    }
}
