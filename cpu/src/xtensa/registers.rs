//! Which slot holds which register. One that stands for several has the first of them.
//!
//! `a0` to `a15` have slots of their own, so that host code can keep them in registers. The bank
//! has `ar0` to `ar63`, but is out of date for those in the window.

use crate::bits::{Field, bit};
use crate::jit::ir::Slot;

/// `a0` to `a15`.
#[rustfmt::skip]
pub const WINDOW: [Slot; 16] = [
    a(0), a(1), a(2), a(3), a(4), a(5), a(6), a(7),
    a(8), a(9), a(10), a(11), a(12), a(13), a(14), a(15),
];
pub const STACK_POINTER: Slot = a(1);

#[inline(always)]
pub const fn a(number: u32) -> Slot {
    Slot(1).plus(number)
}

/// Which of the [`needs`] an instruction cannot have now. The top bits have `WINDOWBASE`: every
/// call needs both, and host code has few registers.
pub const UNAVAILABLE: Slot = Slot(17);
/// `WINDOWSTART`, rotated so that bit 0 is for `WINDOWBASE`. It is in both halves, so that it
/// rotates as a word.
pub const FRAMES: Slot = Slot(18);
/// That field of `PS`, in its place. Every call writes it, so it is kept apart from the rest.
pub const CALLINC: Slot = Slot(20);
pub const PS: Slot = Slot(21);
/// Below this interrupt level, the core would take an interrupt, or count instructions.
pub const FAST_PATH_LEVEL: Slot = Slot(22);
pub const SAR: Slot = Slot(23);
pub const LBEG: Slot = Slot(24);
pub const LEND: Slot = Slot(25);
pub const LCOUNT: Slot = Slot(26);
pub const BR: Slot = Slot(28);
pub const SCOMPARE1: Slot = Slot(27);
/// `f0` to `f15`.
pub const FLOATS: Slot = Slot(32);
pub const FCR: Slot = Slot(48);
pub const FSR: Slot = Slot(49);
pub const ACCLO: Slot = Slot(50);
pub const ACCHI: Slot = Slot(51);
/// `m0` to `m3`.
pub const MR: Slot = Slot(52);
/// For levels 1 to 7.
pub const EPC1: Slot = Slot(56);
pub const DEPC: Slot = Slot(63);
/// For levels 2 to 7.
pub const EPS2: Slot = Slot(64);
pub const EXCSAVE1: Slot = Slot(70);
pub const EXCCAUSE: Slot = Slot(77);
pub const EXCVADDR: Slot = Slot(78);
pub const VECBASE: Slot = Slot(79);
pub const INTERRUPT: Slot = Slot(80);
pub const INTENABLE: Slot = Slot(81);
pub const CPENABLE: Slot = Slot(82);
pub const PRID: Slot = Slot(83);
pub const CONFIGID: Slot = Slot(84);
pub const MISC: Slot = Slot(86);
pub const MEMCTL: Slot = Slot(90);
pub const ATOMCTL: Slot = Slot(91);
pub const DDR: Slot = Slot(92);
pub const IBREAKENABLE: Slot = Slot(93);
pub const IBREAKA: Slot = Slot(94);
pub const DBREAKA: Slot = Slot(96);
pub const DBREAKC: Slot = Slot(98);
pub const DEBUGCAUSE: Slot = Slot(100);
pub const ICOUNT: Slot = Slot(101);
pub const ICOUNTLEVEL: Slot = Slot(102);
pub const THREADPTR: Slot = Slot(103);
pub const EXPSTATE: Slot = Slot(104);
/// `F64R_LO`, `F64R_HI` and `F64S`.
pub const F64: Slot = Slot(105);
pub const ERACCESS: Slot = Slot(108);
/// The attributes of the eight regions of memory, four bits each, for fetches and for data.
pub const ITLB: Slot = Slot(109);
pub const DTLB: Slot = Slot(110);
/// The interrupt lines as the chip last set them.
pub const LINES: Slot = Slot(111);
/// `q0` to `q7`, four slots each.
pub const VECTORS: Slot = Slot(192);
/// User registers 0 to 18.
pub const PIE_STATE: Slot = Slot(224);
/// What the core has written to the chip's register, for a debugger. It is user register 12.
pub const GPIO_OUT_COPY: Slot = PIE_STATE.plus(12);

/// A result that nothing reads.
pub const DISCARD: Slot = Slot::TEMPORARIES[3];

/// Compilers use `a8` to `a11` first, and `a2` to `a5` have arguments.
#[rustfmt::skip]
pub const PINNED: &[Slot] = &[
    a(2), a(3), a(4), a(5), a(8), a(9), a(10), a(11), a(1), UNAVAILABLE,
    a(6), a(7), a(12), a(13), a(14), a(15), a(0), LCOUNT, FRAMES, CALLINC,
];

/// What an instruction may need, as flags.
pub mod needs {
    use super::{Field, bit};

    pub const FPU: u32 = bit(0);
    /// That no live frame starts at `a4`, at `a8` and at `a12`. These are bits of `FRAMES`.
    pub const FREE_REGISTERS: u32 = Field(3, 1).mask();
    pub const PIE: u32 = bit(4);
    /// That window exceptions are enabled.
    pub const WINDOWS: u32 = bit(5);
    pub const LOOPS: u32 = bit(6);

    /// To use `a0` up to this one.
    #[inline(always)]
    pub const fn register(number: u32) -> u32 {
        (2 << (number / 4)) - 2
    }
}
