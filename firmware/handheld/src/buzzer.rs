//! A square wave on the buzzer, from the LED PWM controller.

use esp_hal::gpio::{AnyPin, DriveMode};
use esp_hal::ledc::channel::{self, ChannelIFace};
use esp_hal::ledc::timer::{self, TimerIFace};
use esp_hal::ledc::{LSGlobalClkSource, Ledc, LowSpeed};
use esp_hal::peripherals::LEDC;
use esp_hal::time::Rate;

/// With so many bits of duty, the timer's divider reaches from the lowest to the highest pitch.
/// The ESP32-C6 counts at 40 MHz and the others at 80.
const RESOLUTION: timer::config::Duty = match cfg!(chip = "esp32c6") {
    true => timer::config::Duty::Duty11Bit,
    false => timer::config::Duty::Duty12Bit,
};
const LOWEST_HZ: u16 = 20;
const HIGHEST_HZ: u16 = 19_000;
const SQUARE_PERCENT: u8 = 50;

pub struct Buzzer {
    ledc: Ledc<'static>,
    pin: AnyPin<'static>,
}

impl Buzzer {
    pub fn new(ledc: LEDC<'static>, pin: AnyPin<'static>) -> Self {
        let mut ledc = Ledc::new(ledc);
        ledc.set_global_slow_clock(LSGlobalClkSource::APBClk);
        // There esp-hal selects 80 MHz and reckons with 40, so that every tone is an octave high.
        #[cfg(chip = "esp32c6")]
        {
            use esp_hal::clock::ll::{ClockTree, LedcSclkConfig, configure_ledc_sclk};
            ClockTree::with(|clocks| configure_ledc_sclk(clocks, LedcSclkConfig::XtalClk));
        }
        let mut buzzer = Self { ledc, pin };
        buzzer.play(None);
        buzzer
    }

    /// Sounds until the next call. In silence the pin is low, so no current flows.
    pub fn play(&mut self, hertz: Option<u16>) {
        crate::probed::play(hertz);
        // A new duty takes effect when a period ends, so silence has the shortest period.
        let pitch = hertz.unwrap_or(HIGHEST_HZ).clamp(LOWEST_HZ, HIGHEST_HZ);
        let mut timer = self.ledc.timer::<LowSpeed>(timer::Number::Timer0);
        let configured = timer.configure(timer::config::Config {
            duty: RESOLUTION,
            clock_source: timer::LSClockSource::APBClk,
            frequency: Rate::from_hz(pitch.into()),
        });
        configured.expect("the pitch is within the divider's reach");
        let mut channel = channel::Channel::new(channel::Number::Channel0, self.pin.reborrow());
        let configured = channel.configure(channel::config::Config {
            timer: &timer,
            duty_pct: hertz.map_or(0, |_| SQUARE_PERCENT),
            drive_mode: DriveMode::PushPull,
        });
        configured.expect("the timer is running");
    }
}
