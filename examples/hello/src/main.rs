//! Each press of a button switches an LED.
#![no_std]
#![no_main]

use esp_backtrace as _;
use esp_hal::delay::Delay;
use esp_hal::gpio::{Input, InputConfig, Level, Output, OutputConfig, Pull};
use esp_println::println;

esp_bootloader_esp_idf::esp_app_desc!();

/// Outlasts the button's bounce.
const SETTLE_MS: u32 = 20;

#[esp_hal::main]
fn main() -> ! {
    let chip = esp_hal::init(esp_hal::Config::default());
    let button = Input::new(chip.GPIO4, InputConfig::default().with_pull(Pull::Up));
    let mut led = Output::new(chip.GPIO5, Level::Low, OutputConfig::default());
    let delay = Delay::new();
    println!("Hello from the ESP32-C3");

    let mut presses = 0_u32;
    loop {
        while button.is_high() {}
        presses += 1;
        led.toggle();
        println!("Presses: {presses}");
        delay.delay_millis(SETTLE_MS);
        while button.is_low() {}
        delay.delay_millis(SETTLE_MS);
    }
}
