//! Light and deep sleep. What needs a finger or a key to end it is in the simulator's own tests.

#[embedded_test::tests(default_timeout = 100)]
mod tests {
    use esp_hal::gpio::{
        Event, Input, InputConfig, Level, Output, OutputConfig, Pull, WakeupConfig,
    };
    use esp_hal::peripherals::{LPWR, Peripherals};
    use esp_hal::rtc_cntl::sleep::{LowPower, RtcSleepConfig};
    use esp_hal::rtc_cntl::{Rtc, RwdtStage, SocResetReason, WakeupSource, wakeup_cause};
    use esp_hal::time::{Duration, Instant};
    use esp_hal::timer::Timer;
    use esp_hal::timer::timg::TimerGroup;
    use portable_atomic::{AtomicU32, Ordering::Relaxed};

    use crate::{assert_lasted, restarted};

    #[esp_hal::ram(unstable(rtc_fast, persistent))]
    static KEPT: AtomicU32 = AtomicU32::new(0);
    #[esp_hal::ram(reclaimed)]
    static mut LOST: core::mem::MaybeUninit<u32> = core::mem::MaybeUninit::uninit();

    fn with_alarm(lpwr: LPWR<'static>, millis: u64) -> LowPower<'static> {
        let mut power = LowPower::new(lpwr);
        power.set_wakeup_deadline(Instant::now() + Duration::from_millis(millis));
        power
    }

    fn woke_by(source: WakeupSource) -> bool {
        wakeup_cause().iter().eq([source])
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn light_sleep_stops_all_but_the_rtc_timer(chip: Peripherals) {
        let (mut rtc, timer) = (Rtc::new(chip.RTC_TIMER), TimerGroup::new(chip.TIMG0).timer0);
        rtc.rwdt.enable();
        rtc.rwdt
            .set_timeout(RwdtStage::Stage0, Duration::from_millis(100));
        timer.start();
        let start = rtc.time_since_power_up();
        with_alarm(chip.LPWR, 500).sleep_light(RtcSleepConfig::default());
        assert!(woke_by(WakeupSource::Timer));
        assert_lasted(rtc.time_since_power_up() - start, 500..503);
        assert_lasted(timer.now().duration_since_epoch(), 0..1);
    }

    #[test]
    fn a_pin_at_its_waking_level_refuses_a_light_sleep(chip: Peripherals) {
        let _low = Output::new(chip.GPIO6, Level::Low, OutputConfig::default());
        let mut pin = Input::new(chip.GPIO7, InputConfig::default());
        let start = Instant::now();
        critical_section::with(|_| {
            pin.listen(Event::LowLevel);
            with_alarm(chip.LPWR, 500).sleep_light(RtcSleepConfig::default());
            pin.unlisten();
        });
        assert!(wakeup_cause().is_empty());
        assert_lasted(start.elapsed(), 0..1);
    }

    #[test]
    fn deep_sleep_keeps_the_rtc_and_its_memory_alone(chip: Peripherals) {
        let lost = (&raw mut LOST).cast::<u32>();
        if restarted().is_none() {
            KEPT.store(42, Relaxed);
            // SAFETY: only this test uses it.
            unsafe { lost.write_volatile(42) };
            with_alarm(chip.LPWR, 60_000).sleep_deep(RtcSleepConfig::deep());
        }
        assert_eq!(restarted(), Some(SocResetReason::CoreDeepSleep));
        assert!(woke_by(WakeupSource::Timer));
        // SAFETY: as above; the memory holds some number.
        assert_ne!(unsafe { lost.read_volatile() }, 42);
        assert_eq!(KEPT.load(Relaxed), 42);
        assert_lasted(
            Rtc::new(chip.RTC_TIMER).time_since_power_up(),
            60_000..60_300,
        );
        assert_lasted(Instant::now().duration_since_epoch(), 0..150);
    }

    #[test]
    fn a_held_pad_ends_a_deep_sleep_through_a_wire(chip: Peripherals) {
        let mut pin = Input::new(chip.GPIO4, InputConfig::default().with_pull(Pull::Down));
        if restarted().is_none() {
            let mut output = Output::new(chip.GPIO3, Level::High, OutputConfig::default());
            output.set_pad_hold(true);
            let config = WakeupConfig::default().with_low_power_path(true);
            pin.apply_wakeup_config(&config).unwrap();
            critical_section::with(|_| {
                pin.listen(Event::HighLevel);
                with_alarm(chip.LPWR, 1000).sleep_deep(RtcSleepConfig::deep())
            });
        }
        let source = cfg_select! {
            chip = "esp32c6" => WakeupSource::Ext1,
            _ => WakeupSource::Gpio,
        };
        assert!(woke_by(source) && pin.caused_wakeup() && pin.is_high());
    }

    /// The ROM calls it before it touches the flash, if the RTC's memory has its check sum.
    #[test]
    fn a_wake_stub_runs_first(chip: Peripherals) {
        #[esp_hal::ram(unstable(rtc_fast))]
        extern "C" fn stub() {
            KEPT.store(7, Relaxed);
        }
        // SAFETY: each only sums up the RTC's memory, and writes scratch registers.
        unsafe extern "C" {
            #[cfg(chip = "esp32c3")]
            safe fn set_rtc_memory_crc();
            #[cfg(chip = "esp32c6")]
            safe fn esp_rom_set_rtc_wake_addr(entry: u32, length: u32);
        }
        if restarted().is_none() {
            let entry = stub as *const () as u32;
            #[cfg(chip = "esp32c3")]
            {
                // SAFETY: this is where the ROM looks for the stub.
                LPWR::regs().store6().write(|w| unsafe { w.bits(entry) });
                set_rtc_memory_crc();
            }
            #[cfg(chip = "esp32c6")]
            esp_rom_set_rtc_wake_addr(entry, 8);
            with_alarm(chip.LPWR, 10).sleep_deep(RtcSleepConfig::deep());
        }
        assert_eq!(KEPT.load(Relaxed), 7);
    }
}
