//! The accelerators, eFuses, flash, timers, resets and sleep. GPIO3 is wired to 4, and 6 to 7.
//!
//! A test that resets the chip starts over afterwards, and tells by the reset's reason.
#![no_std]
#![no_main]
#![expect(unsafe_code)]

mod aes;
mod flash;
mod keys;
#[cfg(chip = "esp32c6")]
mod low_power_core;
mod numbers;
mod resets;
mod rom;
mod rsa;
mod sha;
mod sleep;
mod timers;

use esp_hal::rtc_cntl::SocResetReason;
use esp_hal::time::Duration;

fn hex<const N: usize>(text: &str) -> [u8; N] {
    assert_eq!(text.len(), 2 * N);
    core::array::from_fn(|index| u8::from_str_radix(&text[2 * index..][..2], 16).unwrap())
}

/// Why the chip has started, unless it has just been switched on.
fn restarted() -> Option<SocResetReason> {
    esp_hal::system::reset_reason().filter(|reason| *reason != SocResetReason::ChipPowerOn)
}

#[track_caller]
fn assert_lasted(duration: Duration, millis: core::ops::Range<u64>) {
    assert!(millis.contains(&duration.as_millis()), "{duration}");
}
