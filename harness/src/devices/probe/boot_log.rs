//! Reads from the ROM's messages that a chip was reset, and why.

use std::sync::LazyLock;

use regex::bytes::Regex;
use shakedown_sim::ResetCause;

/// A ROM's first words. The ESP32's are the date of its revision.
const ROM_GREETINGS: [&str; 3] = ["ESP-ROM:", "ets Jun  8 2016", "ets Jul 29 2019"];
/// The line that is looked for is far shorter.
const MAX_LINE: usize = 200;

static RESET_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^rst:0x([0-9a-f]{1,2}) \(([0-9A-Z_]+)\),boot:0x(.*)").expect("a valid pattern")
});

/// Where the last greeting of a ROM begins.
pub fn last_rom_greeting(text: &[u8]) -> Option<usize> {
    let last = |greeting: &&str| memchr::memmem::rfind(text, greeting.as_bytes());
    ROM_GREETINGS.iter().filter_map(last).max()
}

#[derive(Clone, Debug, PartialEq)]
pub struct Boot {
    code: u8,
    /// The ROM's name for the cause.
    pub cause: String,
    /// The ROM waits for a flasher, and starts no firmware.
    pub is_download: bool,
}

impl Boot {
    /// The cause, if it lies with the firmware and not with the supply, a button or the host.
    pub fn by_firmware(&self) -> Option<ResetCause> {
        let mut causes = [
            ResetCause::Software,
            ResetCause::SoftwareCpu,
            ResetCause::Timer0Watchdog,
            ResetCause::Timer0WatchdogCpu,
            ResetCause::Timer1Watchdog,
            ResetCause::Timer1WatchdogCpu,
            ResetCause::RtcWatchdog,
            ResetCause::RtcWatchdogCpu,
            ResetCause::RtcWatchdogAll,
            ResetCause::SuperWatchdog,
            ResetCause::DeepSleep,
            ResetCause::BrownOut,
        ]
        .into_iter();
        causes.find(|&cause| cause as u8 == self.code)
    }
}

#[derive(Default)]
pub struct BootLog {
    line: Vec<u8>,
}

impl BootLog {
    pub fn push(&mut self, byte: u8) -> Option<Boot> {
        if byte != b'\n' {
            if self.line.len() < MAX_LINE {
                self.line.push(byte);
            }
            return None;
        }
        let line = std::mem::take(&mut self.line);
        let (_, [code, cause, mode]) = RESET_LINE.captures(&line)?.extract();
        Some(Boot {
            code: u8::from_str_radix(str::from_utf8(code).ok()?, 16).ok()?,
            cause: String::from_utf8_lossy(cause).into_owned(),
            is_download: memchr::memmem::find(mode, b"DOWNLOAD").is_some(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_is_the_firmwares_doing_or_the_benchs() {
        let text = "rst:0x8 (TG1WDT_SYS_RST),boot:0xc (SPI_FAST_FLASH_BOOT)\r\n\
            it said rst:0x3 (RTC_SW_SYS_RST),boot:0xc\r\n\
            rst:0xf (BROWNOUT_RST),boot:0xc (SPI_FAST_FLASH_BOOT)\r\n\
            rst:0x15 (USB_UART_CHIP_RESET),boot:0xc (SPI_FAST_FLASH_BOOT)\r\n";
        let mut log = BootLog::default();
        let boots = text.bytes().filter_map(|byte| log.push(byte));
        let causes: Vec<_> = boots.map(|boot| boot.by_firmware()).collect();
        assert_eq!(
            causes,
            [
                Some(ResetCause::Timer1Watchdog),
                Some(ResetCause::BrownOut),
                None
            ]
        );
    }
}
