//! The CPU and its traps. Expected values are those of the RISC-V specification.
#![no_std]
#![no_main]
#![expect(unsafe_code)]

#[macro_use]
mod trap;

#[embedded_test::tests(default_timeout = 3, executor = esp_rtos::embassy::Executor::new())]
mod tests {
    use core::arch::asm;

    use embassy_time::{Instant, Timer};
    use esp_hal::peripherals::Peripherals;
    use esp_hal::timer::timg::TimerGroup;

    use crate::trap::Trap;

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
        const AMOADD: u32 = 0x0005_25af;
        let found = trap_of!(0, "c.nop", ".word 0x000525af");
        assert_eq!(found, trap(2, 2, AMOADD), "the C3 has no atomics");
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
    async fn an_interrupt_ends_a_wait(chip: Peripherals) {
        esp_rtos::start(TimerGroup::new(chip.TIMG0).timer0, chip.FROM_CPU_INTR0);
        let began = Instant::now();
        Timer::after_millis(1500).await;
        assert_eq!(began.elapsed().as_millis(), 1500);
    }
}
