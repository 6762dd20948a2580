//! The CPU and its traps. Expected values are those of the RISC-V specification.
#![no_std]
#![no_main]
#![expect(unsafe_code)]

#[macro_use]
mod trap;
mod watch;

#[embedded_test::tests(default_timeout = 3, executor = esp_rtos::embassy::Executor::new())]
mod tests {
    use core::arch::asm;

    use embassy_time::{Instant, Timer};
    use esp_hal::assist_debug::DebugAssist;
    use esp_hal::peripherals::Peripherals;
    use esp_hal::timer::timg::TimerGroup;

    use crate::trap::Trap;
    use crate::watch;

    const NOWHERE: u32 = 0x10;
    const ROM: u32 = 0x4000_0000;

    fn trap(cause: u32, offset: u32, value: u32) -> Option<Trap> {
        Some(Trap {
            cause,
            offset,
            value,
        })
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn division_never_traps() {
        let divide = |dividend: i32, divisor: i32| {
            let (quotient, remainder): (i32, i32);
            // SAFETY: only arithmetic.
            unsafe {
                asm!("div {0}, {2}, {3}", "rem {1}, {2}, {3}",
                    out(reg) quotient, out(reg) remainder, in(reg) dividend, in(reg) divisor);
            }
            (quotient, remainder)
        };
        assert_eq!(divide(-7, 2), (-3, -1));
        assert_eq!(divide(7, 0), (-1, 7));
        assert_eq!(divide(i32::MIN, -1), (i32::MIN, 0));
    }

    #[test]
    fn an_illegal_instruction_traps_with_its_bits() {
        const FLW: u32 = 0x0005_2587;
        let found = trap_of!(0, "c.nop", ".word 0x00052587");
        assert_eq!(found, trap(2, 2, FLW), "neither chip has floats");
    }

    #[test]
    fn only_the_c6_has_atomics() {
        const AMOADD: u32 = 0x00b5_25af;
        let mut word = 40_u32;
        let found = trap_of!(&raw mut word, "c.li a1, 2", ".word 0x00b525af");
        // SAFETY: a local variable.
        let word = unsafe { (&raw const word).read_volatile() };
        match cfg!(chip = "esp32c6") {
            true => assert_eq!((found, word), (None, 42)),
            false => assert_eq!((found, word), (trap(2, 2, AMOADD), 40)),
        }
    }

    #[test]
    fn an_access_to_nothing_traps_with_its_address() {
        assert_eq!(trap_of!(NOWHERE, "lw a1, 4(a0)"), trap(5, 0, NOWHERE + 4));
        assert_eq!(trap_of!(NOWHERE, "sw a1, 8(a0)"), trap(7, 0, NOWHERE + 8));
        let jump = trap_of!(NOWHERE, "jr a0").unwrap();
        assert_eq!((jump.cause, jump.value), (1, NOWHERE));
    }

    #[test]
    fn the_rom_can_be_read_and_not_written() {
        assert_eq!(trap_of!(ROM, "lw a1, 0(a0)"), None);
        assert_eq!(trap_of!(ROM, "sw a1, 0(a0)"), trap(7, 0, ROM));
    }

    #[test]
    fn ecall_traps_from_machine_mode() {
        assert_eq!(trap_of!(0, "ecall"), trap(11, 0, 0));
    }

    #[test]
    #[should_panic]
    fn esp_hal_turns_an_exception_into_a_panic() {
        // SAFETY: nothing lies at this address; the store traps, which is its purpose.
        unsafe { (NOWHERE as *mut u32).write_volatile(1) };
    }

    #[test]
    fn a_read_only_csr_cannot_be_written() {
        assert_eq!(trap_of!(0, "csrr a1, mhartid"), None);
        assert_eq!(trap_of!(0, "csrw mhartid, a0"), trap(2, 0, 0xf145_1073));
    }

    #[test]
    fn user_mode_can_call_the_machine_and_cannot_read_its_registers() {
        const MPP: u32 = 0x1800;
        macro_rules! in_user_mode {
            ($line:literal) => {
                trap_of!(
                    MPP,
                    "csrc mstatus, a0",
                    "la a1, 5f",
                    "csrw mepc, a1",
                    "mret",
                    "5:",
                    $line
                )
            };
        }
        assert_eq!(in_user_mode!("ecall"), trap(8, 20, 0));
        assert_eq!(in_user_mode!("csrr a1, mepc"), trap(2, 20, 0x3410_25f3));
    }

    /// The bootloader locks the PMP so.
    #[test]
    #[cfg(chip = "esp32c3")]
    fn the_pmp_keeps_flash_from_being_written_and_the_gaps_from_being_read() {
        const FLASH: u32 = 0x4200_0020;
        const GAP: u32 = 0x4800_0000;
        let config: u32;
        // SAFETY: the entries are locked, so the write does nothing.
        unsafe { asm!("csrw pmpcfg0, zero", "csrr {}, pmpcfg0", out(reg) config) };
        assert_eq!(config, 0x8988_8f88);
        assert_eq!(trap_of!(FLASH, "sw a1, 0(a0)"), trap(7, 0, FLASH));
        assert_eq!(trap_of!(GAP, "lw a1, 0(a0)"), trap(5, 0, GAP));
    }

    #[test]
    fn a_trigger_traps_before_a_store_to_the_watched_word_only() {
        let mut words = [1_u32; 3];
        let address = words.as_mut_ptr() as u32 + 4;
        // SAFETY: the address is that of a word, and only the stores below touch it.
        unsafe { esp_hal::debugger::set_stack_watchpoint(address as usize) };
        assert_eq!(trap_of!(address, "sw zero, -4(a0)", "sw zero, 4(a0)"), None);
        assert_eq!(
            trap_of!(address, "lw a1, 0(a0)", "sb zero, 3(a0)").map(|t| t.value),
            Some(address + 3)
        );
        assert_eq!(core::hint::black_box(&words), &[0, 1, 0]);
    }

    #[test]
    #[should_panic]
    fn esp_hal_guards_the_end_of_the_stack() {
        unsafe extern "C" {
            static mut __stack_chk_guard: u32;
        }
        // SAFETY: the store traps, which is its purpose.
        unsafe { (&raw mut __stack_chk_guard).write_volatile(0) };
    }

    #[test]
    fn the_stack_monitor_interrupts_and_names_the_instruction(chip: Peripherals) {
        let mut assist = DebugAssist::new(chip.ASSIST_DEBUG);
        assist.set_interrupt_handler(watch::note_interrupt);
        let sp = watch::stack_pointer();
        assist.enable_sp_monitor(sp - 1024, sp + 1024);
        watch::dip_stack(1024);
        assert_eq!(watch::events(), 0);
        let dipped_at = watch::dip_stack(1040);
        assert_eq!(watch::events(), watch::SP_SPILL_MIN);
        assert_eq!(assist.sp_monitor_pc(), dipped_at);
    }

    #[test]
    fn an_area_monitor_interrupts_after_the_kind_of_access_it_watches(chip: Peripherals) {
        let mut assist = DebugAssist::new(chip.ASSIST_DEBUG);
        assist.set_interrupt_handler(watch::note_interrupt);
        let mut word = 0_u32;
        let address = &raw mut word as u32;
        assist.enable_region0_monitor(address, address + 3, false, true);
        assert_eq!(
            (trap_of!(address, "lw a1, 0(a0)"), watch::events()),
            (None, 0)
        );
        trap_of!(address, "sw a0, 0(a0)");
        assert_eq!(watch::events(), watch::AREA_0_WRITE);
        assist.enable_region1_monitor(address, address + 3, true, false);
        // SAFETY: a local variable.
        assert_eq!(unsafe { (&raw const word).read_volatile() }, address);
        assert_eq!(watch::events(), watch::AREA_1_READ);
    }

    #[test]
    async fn an_interrupt_ends_a_wait(chip: Peripherals) {
        esp_rtos::start(TimerGroup::new(chip.TIMG0).timer0, chip.FROM_CPU_INTR0);
        let began = Instant::now();
        Timer::after_millis(1500).await;
        assert_eq!(began.elapsed().as_millis(), 1500);
    }
}
