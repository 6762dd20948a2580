//! Each reason for a reset, and what it spares, as the reference manual's "Reset and Clock" says.

#[embedded_test::tests(default_timeout = 5)]
mod tests {
    use esp_hal::delay::Delay;
    use esp_hal::gpio::{Input, InputConfig, Level, Output, OutputConfig, Pull};
    use esp_hal::peripherals::Peripherals;
    use esp_hal::rtc_cntl::SocResetReason::{self, *};
    use esp_hal::rtc_cntl::{Rtc, RwdtStage, RwdtStageAction};
    use esp_hal::system::{Cpu, software_reset, software_reset_cpu};
    use esp_hal::time::Duration;
    use esp_hal::timer::timg::{MwdtStage, MwdtStageAction, TimerGroup, TimerGroupInstance};
    use portable_atomic::{AtomicU32, Ordering::Relaxed};

    use crate::restarted;

    const MARK: u32 = 0x600d_f00d;
    const TIMEOUT: Duration = Duration::from_millis(20);

    #[esp_hal::ram(unstable(rtc_fast, persistent))]
    static KEPT: AtomicU32 = AtomicU32::new(0);

    /// How far a reset reaches. Each includes the one before.
    #[derive(PartialEq)]
    enum Reach {
        Cpu,
        Peripherals,
        Rtc,
    }

    fn check(reason: SocResetReason, reach: Reach, provoke: impl FnOnce(Peripherals)) {
        let mut chip = chip_tests::init();
        let store = chip_tests::Scratch::regs().store0();
        if restarted().is_none() {
            Output::new(chip.GPIO6.reborrow(), Level::High, OutputConfig::default());
            KEPT.store(MARK, Relaxed);
            // SAFETY: nobody else uses this scratch register.
            store.write(|w| unsafe { w.bits(MARK) });
            provoke(chip);
            Delay::new().delay_millis(25);
            panic!("there was no reset");
        }
        assert_eq!((restarted(), KEPT.load(Relaxed)), (Some(reason), MARK));
        let pin = Input::new(chip.GPIO7, InputConfig::default().with_pull(Pull::Down));
        assert_eq!(pin.is_high(), reach == Reach::Cpu);
        assert_eq!(store.read().bits() == MARK, reach != Reach::Rtc);
    }

    fn starve_timer_watchdog(group: impl TimerGroupInstance, action: MwdtStageAction) {
        let mut watchdog = TimerGroup::new(group).wdt;
        watchdog.enable();
        watchdog.set_timeout(MwdtStage::Stage0, TIMEOUT);
        watchdog.set_stage_action(MwdtStage::Stage0, action);
        watchdog.feed();
    }

    fn starve_rtc_watchdog(chip: Peripherals, action: RwdtStageAction) {
        let mut watchdog = Rtc::new(chip.RTC_TIMER).rwdt;
        watchdog.enable();
        watchdog.set_timeout(RwdtStage::Stage0, TIMEOUT);
        watchdog.set_stage_action(RwdtStage::Stage0, action);
    }

    #[test]
    fn software() {
        check(CoreSw, Reach::Peripherals, |_| software_reset());
    }

    #[test]
    fn software_on_the_cpu() {
        check(Cpu0Sw, Reach::Cpu, |_| software_reset_cpu(Cpu::ProCpu));
    }

    #[test]
    fn timer_watchdog() {
        check(CoreMwdt1, Reach::Peripherals, |chip| {
            starve_timer_watchdog(chip.TIMG1, MwdtStageAction::ResetSystem);
        });
    }

    #[test]
    fn timer_watchdog_on_the_cpu() {
        check(Cpu0Mwdt0, Reach::Cpu, |chip| {
            starve_timer_watchdog(chip.TIMG0, MwdtStageAction::ResetCpu);
        });
    }

    #[test]
    fn rtc_watchdog() {
        check(SysRtcWdt, Reach::Rtc, |chip| {
            starve_rtc_watchdog(chip, RwdtStageAction::ResetSystem);
        });
    }

    #[test]
    fn rtc_watchdog_on_the_digital_blocks() {
        check(CoreRtcWdt, Reach::Peripherals, |chip| {
            starve_rtc_watchdog(chip, RwdtStageAction::ResetCore);
        });
    }

    #[test]
    fn super_watchdog() {
        check(SysSuperWdt, Reach::Rtc, |chip| {
            Rtc::new(chip.RTC_TIMER).swd.enable();
            Delay::new().delay_millis(990);
        });
    }

    #[test]
    fn a_held_pad_outlasts_a_reset_and_ignores_its_driver() {
        let chip = chip_tests::init();
        let pin = Input::new(chip.GPIO7, InputConfig::default().with_pull(Pull::Down));
        if restarted().is_none() {
            let mut output = Output::new(chip.GPIO6, Level::High, OutputConfig::default());
            output.set_pad_hold(true);
            output.set_low();
            assert!(pin.is_high());
            output.set_pad_hold(false);
            assert!(pin.is_low());
            output.set_high();
            output.set_pad_hold(true);
            software_reset();
        }
        assert!(pin.is_high());
    }
}
