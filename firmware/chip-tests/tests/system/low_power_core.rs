//! The ESP32-C6's low-power core, with a program that is copied to where it starts.

/// It counts its starts in a word of its RAM. Each time it turns its pin 3 over, and sleeps for
/// 1360 slow cycles, which is 10 ms. At the fifth it also wakes the main core.
macro_rules! program {
    () => {
        "li s0, 0x50001000; lw s1, 0(s0); addi s1, s1, 1; sw s1, 0(s0)
        li s0, 0x600b2000; lw t0, 0x00(s0); xori t0, t0, 8; sw t0, 0x00(s0)
        li s0, 0x600b0c00; li t2, 1 << 31; sw t2, 0x44(s0)
        li t0, 1 << 28; sw t0, 0x10(s0); lw t0, 0x14(s0); addi t0, t0, 1360
        sw t0, 0x08(s0); sw t2, 0x0c(s0)
        li s0, 0x600b0000; li t0, 5; bne s1, t0, 2f; li t0, 1 << 30; sw t0, 0x184(s0)
        2: li t0, 1 << 31 | 1 << 4; sw t0, 0x180(s0)
        3: j 3b"
    };
}

core::arch::global_asm!(
    ".pushsection .rodata; .global LOW_POWER_PROGRAM; LOW_POWER_PROGRAM:",
    program!(),
    ".skip 128; .popsection"
);

#[embedded_test::tests(default_timeout = 5)]
mod tests {
    use esp_hal::delay::Delay;
    use esp_hal::gpio::lp_io::LowPowerOutput;
    use esp_hal::gpio::{Input, InputConfig};
    use esp_hal::lp_core::{LpCore, LpCoreWakeupSource};
    use esp_hal::peripherals::{LP_CORE, Peripherals};
    use esp_hal::rtc_cntl::sleep::{LowPower, RtcSleepConfig};
    use esp_hal::rtc_cntl::{WakeupSource, wakeup_cause};

    use crate::restarted;

    const ENTRY: *mut [u8; 160] = 0x5000_0080 as _;
    const STARTS: *const u32 = 0x5000_1000 as _;

    fn start(core: LP_CORE<'static>) -> LpCore<'static> {
        // SAFETY: so many bytes follow the label.
        unsafe extern "C" {
            safe static LOW_POWER_PROGRAM: [u8; 160];
        }
        let mut core = LpCore::new(core);
        // SAFETY: the core's RAM is its own, and it does not run yet.
        unsafe { ENTRY.write_volatile(LOW_POWER_PROGRAM) };
        core.run(LpCoreWakeupSource::HpCpu);
        core
    }

    fn starts() -> u32 {
        // SAFETY: it is a word of RAM.
        unsafe { STARTS.read_volatile() }
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn it_drives_its_pin_and_its_timer_wakes_it(chip: Peripherals) {
        let _pin = LowPowerOutput::<3>::new(chip.GPIO3);
        let wired = Input::new(chip.GPIO4, InputConfig::default());
        let mut core = start(chip.LP_CORE);
        Delay::new().delay_millis(5);
        for count in 1..=3 {
            assert_eq!((starts(), wired.is_high()), (count, count % 2 == 1));
            Delay::new().delay_millis(10);
        }
        core.stop();
        Delay::new().delay_millis(30);
        assert_eq!(starts(), 4);
    }

    #[test]
    fn it_runs_on_in_deep_sleep_and_ends_that(chip: Peripherals) {
        if restarted().is_none() {
            start(chip.LP_CORE).enable_wakeup();
            LowPower::new(chip.LPWR).sleep_deep(RtcSleepConfig::deep());
        }
        assert!(wakeup_cause().iter().eq([WakeupSource::LpCore]));
        assert!(starts() > 5);
    }
}
