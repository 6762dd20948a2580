//! What every test binary links: the application's description, and a panic handler.
//!
//! Panics and [`println!`] go out by semihosting, which leaves every port free to be tested.
#![no_std]

pub use semihosting::{dbg, println};

esp_bootloader_esp_idf::esp_app_desc!();

/// The block that has the scratch registers which outlast a sleep.
#[cfg(chip = "esp32c6")]
pub type Scratch = esp_hal::peripherals::LP_AON<'static>;
#[cfg(not(chip = "esp32c6"))]
pub type Scratch = esp_hal::peripherals::LPWR<'static>;

/// Starts the chip at 160 MHz.
pub fn init() -> esp_hal::peripherals::Peripherals {
    esp_hal::init(esp_hal::Config::default().with_cpu_clock(esp_hal::clock::CpuClock::max()))
}
