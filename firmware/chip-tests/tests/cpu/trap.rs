//! Catches the trap that a few instructions cause.

/// What the trap handler found in `mcause`, `mepc` and `mtval`.
#[derive(Debug, PartialEq)]
pub struct Trap {
    pub cause: u32,
    /// From the first of the instructions.
    pub offset: u32,
    pub value: u32,
}

/// Runs instructions that may read `a0` and change `a1`, under a handler of its own.
macro_rules! trap_of {
    ($a0:expr, $($line:literal),+) => {{
        let (cause, offset, value): (u32, u32, u32);
        // SAFETY: interrupts are off while the handler is swapped, and `mret` restores the rest.
        unsafe {
            core::arch::asm!(
                "csrrci {status}, mstatus, 8",
                "la {vector}, 3f",
                "csrrw {vector}, mtvec, {vector}",
                "li {cause}, 0",
                "2:",
                $($line,)+
                "j 4f",
                ".balign 256",
                "3:",
                "csrr {cause}, mcause",
                "csrr {value}, mtval",
                "csrr {offset}, mepc",
                "la a1, 2b",
                "sub {offset}, {offset}, a1",
                "li a1, 0x1800",
                "csrs mstatus, a1",
                "la a1, 4f",
                "csrw mepc, a1",
                "mret",
                "4:",
                "csrw mtvec, {vector}",
                "csrw mstatus, {status}",
                status = out(reg) _,
                vector = out(reg) _,
                cause = out(reg) cause,
                offset = out(reg) offset,
                value = out(reg) value,
                in("a0") $a0,
                out("a1") _,
            );
        }
        (cause != 0).then_some($crate::trap::Trap { cause, offset, value })
    }};
}
