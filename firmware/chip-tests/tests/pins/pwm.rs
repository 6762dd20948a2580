#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    use esp_hal::gpio::DriveMode;
    use esp_hal::ledc::channel::{self, Channel, ChannelIFace};
    use esp_hal::ledc::timer::{self, TimerIFace};
    use esp_hal::ledc::{LSGlobalClkSource, Ledc, LowSpeed};
    use esp_hal::sdm;
    use esp_hal::time::Rate;

    use crate::scope::{Trace, assert_near, input, micros_of, wait_micros};
    use esp_hal::gpio::Input;

    /// Runs a test on 1 kHz, high for a quarter of the time.
    fn with_wave(p: Peripherals, test: impl FnOnce(&Channel<LowSpeed>, &Input)) {
        let mut ledc = Ledc::new(p.LEDC);
        ledc.set_global_slow_clock(LSGlobalClkSource::APBClk);
        // There esp-hal selects 80 MHz and reckons with 40.
        #[cfg(chip = "esp32c6")]
        {
            use esp_hal::clock::ll::{ClockTree, LedcSclkConfig, configure_ledc_sclk};
            ClockTree::with(|clocks| configure_ledc_sclk(clocks, LedcSclkConfig::XtalClk));
        }
        let mut timer = ledc.timer::<LowSpeed>(timer::Number::Timer2);
        timer
            .configure(timer::config::Config {
                duty: timer::config::Duty::Duty10Bit,
                clock_source: timer::LSClockSource::APBClk,
                frequency: Rate::from_khz(1),
            })
            .unwrap();
        let mut channel = ledc.channel(channel::Number::Channel3, p.GPIO2);
        channel
            .configure(channel::config::Config {
                timer: &timer,
                duty_pct: 25,
                drive_mode: DriveMode::PushPull,
            })
            .unwrap();
        test(&channel, &input(p.GPIO3));
    }

    /// The microseconds for which the next period is high, and low.
    fn period(pin: &Input) -> [u32; 2] {
        while pin.is_high() {}
        while pin.is_low() {}
        [
            micros_of(|| while pin.is_high() {}),
            micros_of(|| while pin.is_low() {}),
        ]
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn another_pin_sees_the_wave(p: Peripherals) {
        with_wave(p, |_, pin| {
            let [high, low] = period(pin);
            assert_near(high, 250, 2);
            assert_near(low, 750, 2);
        });
    }

    #[test]
    fn a_fade_takes_its_time(p: Peripherals) {
        with_wave(p, |channel, pin| {
            let took = micros_of(|| {
                channel.start_duty_fade(25, 75, 512).unwrap();
                wait_micros(255_000);
                assert_near(period(pin)[0], 500, 4);
                while channel.is_duty_fade_running() {}
            });
            assert_near(took, 512_000, 1_000);
            assert_near(period(pin)[0], 750, 2);
        });
    }

    #[test]
    fn sigma_delta_has_the_density_that_was_set(p: Peripherals) {
        let config = sdm::ChannelConfig::new()
            .with_frequency(Rate::from_khz(500))
            .unwrap()
            .with_duty(64);
        let mut channel = sdm::Channel::new(p.SDM_CH0, p.GPIO2, config);
        let trace = Trace::record(p.RMT, p.GPIO3, || {
            wait_micros(300);
            channel.set_duty(0);
        });
        let time = |level| {
            trace
                .pulses()
                .take(60)
                .filter(|pulse| pulse.0 == level)
                .map(|pulse| pulse.1)
                .sum::<u32>()
        };
        assert_near(256 * time(true) / (time(true) + time(false)), 64, 2);
    }
}
