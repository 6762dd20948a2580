//! A tally counter: each press adds one and beeps, and an LED is lit while the count is odd.
#![no_std]
#![no_main]

use embedded_graphics::mono_font::{MonoTextStyleBuilder, ascii::FONT_10X20};
use embedded_graphics::pixelcolor::Rgb565;
use embedded_graphics::prelude::*;
use embedded_graphics::text::Text;
use embedded_hal_bus::spi::ExclusiveDevice;
use esp_backtrace as _;
use esp_hal::delay::Delay;
use esp_hal::gpio::{DriveMode, Input, InputConfig, Level, Output, OutputConfig, Pull};
use esp_hal::ledc::channel::{self, ChannelIFace};
use esp_hal::ledc::timer::{self, TimerIFace};
use esp_hal::ledc::{LSGlobalClkSource, Ledc, LowSpeed};
use esp_hal::spi::master::{Config, Spi};
use esp_hal::time::Rate;
use esp_println::println;
use mipidsi::interface::SpiInterface;
use mipidsi::models::ILI9341Rgb565;
use mipidsi::options::{ColorOrder, Orientation};

esp_bootloader_esp_idf::esp_app_desc!();

const BEEP_HZ: u32 = 880;
/// Also outlasts the button's bounce.
const BEEP_MS: u32 = 20;

#[esp_hal::main]
fn main() -> ! {
    let chip = esp_hal::init(esp_hal::Config::default());
    let mut delay = Delay::new();
    let output = OutputConfig::default();
    let button = Input::new(chip.GPIO9, InputConfig::default().with_pull(Pull::Up));
    let mut led = Output::new(chip.GPIO7, Level::Low, output);

    let spi = Config::default().with_frequency(Rate::from_mhz(40));
    let spi = Spi::new(chip.SPI2, spi).unwrap();
    let spi = spi.with_sck(chip.GPIO3).with_mosi(chip.GPIO4);
    let select = Output::new(chip.GPIO5, Level::High, output);
    let spi = ExclusiveDevice::new_no_delay(spi, select).unwrap();
    let data_or_command = Output::new(chip.GPIO6, Level::Low, output);
    let mut buffer = [0; 512];
    let interface = SpiInterface::new(spi, data_or_command, &mut buffer);
    let mut display = mipidsi::Builder::new(ILI9341Rgb565, interface)
        .orientation(Orientation::new().flip_horizontal())
        .color_order(ColorOrder::Bgr)
        .init(&mut delay)
        .unwrap();
    display.clear(Rgb565::CSS_NAVY).unwrap();
    let style = MonoTextStyleBuilder::new()
        .font(&FONT_10X20)
        .text_color(Rgb565::WHITE)
        .background_color(Rgb565::CSS_NAVY)
        .build();

    let mut ledc = Ledc::new(chip.LEDC);
    ledc.set_global_slow_clock(LSGlobalClkSource::APBClk);
    let mut pitch = ledc.timer::<LowSpeed>(timer::Number::Timer0);
    let beep = timer::config::Config {
        duty: timer::config::Duty::Duty10Bit,
        clock_source: timer::LSClockSource::APBClk,
        frequency: Rate::from_hz(BEEP_HZ),
    };
    pitch.configure(beep).unwrap();
    let mut buzzer = ledc.channel(channel::Number::Channel0, chip.GPIO1);
    let silent = channel::config::Config {
        timer: &pitch,
        duty_pct: 0,
        drive_mode: DriveMode::PushPull,
    };
    buzzer.configure(silent).unwrap();

    let mut count = 0_u32;
    loop {
        let label = heapless::format!(20; "Count: {count}").unwrap();
        let text = Text::new(&label, Point::new(70, 160), style);
        text.draw(&mut display).unwrap();
        led.set_level(Level::from(count % 2 == 1));
        println!("{label}");

        while button.is_low() {}
        delay.delay_millis(BEEP_MS);
        while button.is_high() {}
        count += 1;
        buzzer.set_duty(50).unwrap();
        delay.delay_millis(BEEP_MS);
        buzzer.set_duty(0).unwrap();
    }
}
