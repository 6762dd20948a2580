//! Helps to provoke ASSIST_DEBUG, and to see what it reported.

use core::arch::asm;
use core::sync::atomic::{AtomicU32, Ordering};

use esp_hal::peripherals::ASSIST_DEBUG;

pub const AREA_0_WRITE: u32 = 1 << 1;
pub const AREA_1_READ: u32 = 1 << 2;
pub const SP_SPILL_MIN: u32 = 1 << 8;

static EVENTS: AtomicU32 = AtomicU32::new(0);

/// What the last interrupt was for.
pub fn events() -> u32 {
    EVENTS.load(Ordering::SeqCst)
}

#[esp_hal::handler]
pub fn note_interrupt() {
    let registers = ASSIST_DEBUG::regs().cpu(0);
    let events = registers.intr_raw().read().bits();
    EVENTS.store(events, Ordering::SeqCst);
    registers.montr_ena().reset();
    // SAFETY: these bits were read from the register's twin.
    registers
        .intr_clr()
        .write(|clear| unsafe { clear.bits(events) });
}

#[inline(always)]
pub fn stack_pointer() -> u32 {
    let sp;
    // SAFETY: only reads a register.
    unsafe { asm!("mv {}, sp", out(reg) sp) };
    sp
}

/// Lowers the stack pointer for a moment, and returns the address of the instruction that did so.
#[inline(always)]
pub fn dip_stack(bytes: u32) -> u32 {
    let address;
    // SAFETY: the stack has this much room, and its pointer is restored.
    unsafe {
        asm!("la {0}, 2f", "2:", "sub sp, sp, {1}", "add sp, sp, {1}",
            out(reg) address, in(reg) bytes);
    }
    address
}
