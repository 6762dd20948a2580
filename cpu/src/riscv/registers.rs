//! Which slot holds which register. `x0` to `x31` are in the slots of those numbers.

use crate::jit::ir::{Slot, Slots};
use crate::jit::{CodeCache, Convention};

pub const COUNT: usize = 32;
pub const RETURN_ADDRESS: Slot = Slot(1);
pub const STACK_POINTER: Slot = Slot(2);
pub const FRAME_POINTER: Slot = Slot(8);

pub const MSTATUS: Slot = Slot(32);
pub const MISA: Slot = Slot(33);
pub const MTVEC: Slot = Slot(34);
pub const MSCRATCH: Slot = Slot(35);
pub const MEPC: Slot = Slot(36);
pub const MCAUSE: Slot = Slot(37);
pub const MTVAL: Slot = Slot(38);
pub const TCONTROL: Slot = Slot(39);
/// 1 in user mode, and 0 in machine mode.
pub const USER_MODE: Slot = Slot(40);
/// One more than the address that `lr.w` has reserved, or zero.
pub const RESERVATION: Slot = Slot(41);
/// A program can observe the slots below this.
const OBSERVABLE: usize = 42;
/// The bits of `mstatus` that would let a pending interrupt in.
pub const AWAITED: Slot = Slot(42);
/// The result of an atomic instruction, while the chip makes its store.
pub const LOADED: Slot = Slot(43);

/// Writes to `x0` are decoded as writes to this, which nothing reads.
pub const DISCARD: Slot = Slot::TEMPORARIES[3];

pub static CODE_CACHE: CodeCache = CodeCache::new(Convention {
    pinned: PINNED,
    stack_pointer: STACK_POINTER,
    modes: &[],
    routines: &[],
    helpers: &[],
    unusual_floats: &[],
});

/// ra, sp, s0, s1 and a0 to a5; then a6, t0 to t2, a7, and s2 to s6.
#[rustfmt::skip]
const PINNED: &[Slot] = &[
    Slot(1), Slot(2), Slot(8), Slot(9), Slot(10), Slot(11), Slot(12), Slot(13), Slot(14), Slot(15),
    Slot(16), Slot(5), Slot(6), Slot(7), Slot(17), Slot(18), Slot(19), Slot(20), Slot(21), Slot(22),
];

/// All that a program can observe of a hart.
#[derive(Clone, Debug, PartialEq)]
pub struct Registers {
    pub(super) pc: u32,
    slots: [u32; OBSERVABLE],
}

impl Default for Registers {
    fn default() -> Self {
        Self::new(0, &Slots::default())
    }
}

impl Registers {
    #[inline]
    pub(super) fn new(pc: u32, slots: &Slots) -> Self {
        let slots = std::array::from_fn(|index| slots.0[index]);
        Self { pc, slots }
    }

    pub(super) fn get(&self, slot: Slot) -> u32 {
        self.slots[usize::from(slot.0)]
    }
}
