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

/// A copier from memory to memory. On the ESP32-C3 it takes a peripheral's place, and so SPI2.
#[macro_export]
macro_rules! copier {
    ($chip:ident.$channel:ident) => {
        cfg_select! {
            chip = "esp32c3" => esp_hal::dma::Mem2Mem::new($chip.$channel, $chip.SPI2),
            _ => esp_hal::dma::Mem2Mem::new($chip.$channel),
        }
    };
}

/// Starts the chip at 160 MHz.
pub fn init() -> esp_hal::peripherals::Peripherals {
    esp_hal::init(esp_hal::Config::default().with_cpu_clock(esp_hal::clock::CpuClock::max()))
}
