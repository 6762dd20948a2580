//! What every test binary links: the application's description, and a panic handler.
//!
//! Panics and [`println!`] go out by semihosting, which leaves every port free to be tested.
#![no_std]

pub use semihosting::{dbg, println};

esp_bootloader_esp_idf::esp_app_desc!();

/// Starts the chip at 160 MHz.
pub fn init() -> esp_hal::peripherals::Peripherals {
    esp_hal::init(esp_hal::Config::default().with_cpu_clock(esp_hal::clock::CpuClock::max()))
}
