//! The timers, each against another, at the rates of the reference manual.

#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;
    use esp_hal::rtc_cntl::{Rtc, RwdtStage};
    use esp_hal::time::{Duration, Instant};
    use esp_hal::timer::systimer::SystemTimer;
    use esp_hal::timer::timg::TimerGroup;
    use esp_hal::timer::{OneShotTimer, PeriodicTimer};

    use crate::assert_lasted;

    fn time(act: impl FnOnce()) -> Duration {
        let start = Instant::now();
        act();
        start.elapsed()
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn periodic_timers_do_not_drift(chip: Peripherals) {
        let timers = [
            PeriodicTimer::new(TimerGroup::new(chip.TIMG1).timer0),
            PeriodicTimer::new(SystemTimer::new(chip.SYSTIMER).alarm2),
        ];
        for mut timer in timers {
            let took = time(|| {
                timer.start(Duration::from_micros(500)).unwrap();
                (0..100).for_each(|_| timer.wait());
            });
            assert!((50_000..50_050).contains(&took.as_micros()), "{took}");
        }
    }

    #[test]
    fn a_one_shot_timer_waits_its_time(chip: Peripherals) {
        let mut timer = OneShotTimer::new(TimerGroup::new(chip.TIMG0).timer0);
        assert_lasted(time(|| timer.delay_millis(12)), 12..13);
    }

    #[test]
    #[cfg(chip = "esp32c3")]
    fn the_rtc_timer_counts_the_slow_clock_that_is_chosen() {
        let rtc = esp_hal::peripherals::LPWR::regs();
        let count = || {
            rtc.time_update().write(|w| w.time_update().set_bit());
            rtc.time_low0().read().bits()
        };
        // The slow oscillator, a watch crystal, and the fast oscillator over 256.
        for (source, hertz) in [(0, 136_000), (1, 32_768), (2, 17_500_000 / 256)] {
            // SAFETY: the field takes each of these.
            rtc.clk_conf()
                .modify(|_, w| unsafe { w.ana_clk_rtc_sel().bits(source) });
            let start = count();
            esp_hal::delay::Delay::new().delay_millis(20);
            assert!((count() - start).abs_diff(hertz / 50) <= 2, "{hertz}");
        }
    }

    #[test]
    fn the_rtc_watchdog_may_interrupt_first(chip: Peripherals) {
        let mut watchdog = Rtc::new(chip.RTC_TIMER).rwdt;
        watchdog.enable();
        watchdog.set_timeout(RwdtStage::Stage0, Duration::from_micros(10_500));
        watchdog.listen();
        assert_lasted(time(|| while !watchdog.is_interrupt_set() {}), 10..11);
    }
}
