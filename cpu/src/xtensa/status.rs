//! `PS`, the processor's state, and what it leaves available to instructions.

use super::registers::{CALLINC, CPENABLE, FRAMES, PS, UNAVAILABLE, needs};
use crate::bits::{Field, bit, when};
use crate::jit::ir::{BankIndex, Slots};

/// In [`UNAVAILABLE`]: `WINDOWBASE`.
pub const BASE: Field = Field(31, BankIndex::SHIFT);

pub const INTLEVEL: Field = Field(3, 0);
pub const EXCM: u32 = bit(4);
pub const UM: u32 = bit(5);
pub const OWB: Field = Field(11, 8);
pub const CALL_INCREMENT: Field = Field(17, 16);
pub const WOE: u32 = bit(18);
/// The fields that are in the slot [`PS`].
pub const STORED: u32 = INTLEVEL.mask() | EXCM | UM | OWB.mask() | WOE;
pub const AT_RESET: u32 = INTLEVEL.mask() | EXCM;

/// `EXCM` masks interrupts up to this level.
const EXCM_LEVEL: u32 = 3;
pub const FPU_COPROCESSOR: u32 = 0;
pub const PIE_COPROCESSOR: u32 = 3;

#[inline]
pub fn read(slots: &Slots) -> u32 {
    slots[PS] | slots[CALLINC]
}

#[inline]
pub fn write(slots: &mut Slots, value: u32) {
    (slots[PS], slots[CALLINC]) = (value & STORED, value & CALL_INCREMENT.mask());
    update_availability(slots);
}

#[inline]
pub fn write_field(slots: &mut Slots, field: Field, value: u32) {
    write(slots, read(slots) & !field.mask() | field.with(value));
}

/// `CINTLEVEL`: interrupts up to this level are masked.
#[inline(always)]
pub fn level(slots: &Slots) -> u32 {
    (INTLEVEL.of(slots[PS])).max(when(slots[PS] & EXCM != 0, EXCM_LEVEL))
}

/// Call this after a change to `PS`, `CPENABLE` or the windows.
#[inline]
pub fn update_availability(slots: &mut Slots) {
    let is_disabled = |coprocessor| slots[CPENABLE] & bit(coprocessor) == 0;
    let windows = match slots[PS] & (WOE | EXCM) {
        WOE => slots[FRAMES] & needs::FREE_REGISTERS,
        _ => needs::WINDOWS,
    };
    slots[UNAVAILABLE] = slots[UNAVAILABLE] & BASE.mask()
        | windows
        | when(slots[PS] & EXCM != 0, needs::LOOPS)
        | when(is_disabled(FPU_COPROCESSOR), needs::FPU)
        | when(is_disabled(PIE_COPROCESSOR), needs::PIE);
}
