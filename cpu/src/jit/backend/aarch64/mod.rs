//! Code for AArch64.
//!
//! `x0` to `x2` are scratch. `x3` points at the slots, `x4` at the origin of guest memory and `x6`
//! at the dispatch table; `w7` is the budget. Twenty hold pinned slots, and `x18`, which some
//! systems reserve, is left alone. Every write to a slot's register is 32 bits wide, so its upper
//! half is zero.

use std::mem::offset_of;

use dynasmrt::aarch64::Aarch64Relocation;
use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

use super::{Convention, Footprint, NEEDS_INTERPRETER, Target, call_helper};
use crate::jit::ir::{
    AluOp, BankIndex, Call, Condition, Helper, Jump, Op, Operand, Slot, Test, Transfer, Width,
};
use crate::memory::{KnownPage, Layout, PAGE_SIZE, RamRegion};

const ZERO: u8 = 31;
pub const HOMES: &[u8] = &[
    8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28,
];
/// What `add` and `sub` take as a constant.
const SMALL: u32 = 1 << 12;

const COST: u32 = offset_of!(Target, cost) as u32;
const CODE: u32 = offset_of!(Target, code) as u32;
const _: () = assert!(
    size_of::<Target>() == 16,
    "targets are found by a shift of four"
);
const BANK: u32 = offset_of_slot(Slot(Slot::BANK.start));
const ROW_SIZE: u32 = 4 * Slot::ROW_LENGTH as u32;

const fn offset_of_slot(slot: Slot) -> u32 {
    4 * slot.0 as u32
}

macro_rules! asm {
    ($self:ident $($code:tt)*) => { dynasmrt::dynasm!($self.asm; .arch aarch64 $($code)*) };
}

mod alu;
mod float;
mod memory;

pub struct Backend<'a> {
    pub asm: VecAssembler<Aarch64Relocation>,
    layout: &'a Layout,
    homes: [Option<u8>; 256],
    helpers: &'static [Helper],
    /// Tries the spare place for the address in `w0`.
    miss: DynamicLabel,
    /// Gives back the cost in `w2`, and returns.
    unpaid: DynamicLabel,
}

impl<'a> Backend<'a> {
    pub fn new(layout: &'a Layout, convention: &Convention) -> Self {
        let mut asm = VecAssembler::new(0);
        let [miss, unpaid] = [(); 2].map(|()| asm.new_dynamic_label());
        Self {
            asm,
            layout,
            homes: convention.home_table(HOMES),
            helpers: convention.helpers,
            miss,
            unpaid,
        }
    }

    pub fn trampoline(convention: &Convention) -> Option<Vec<u8>> {
        let mut asm = VecAssembler::<Aarch64Relocation>::new(0);
        dynasmrt::dynasm!(asm; .arch aarch64
            ; stp x29, x30, [sp, -96]!; mov x29, sp
            ; stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]; stp x23, x24, [sp, 48]
            ; stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]
            ; mov w7, w4; mov x6, x2; mov x4, x1; mov x1, x3; mov x3, x0);
        for (slot, host) in convention.homes(HOMES) {
            dynasmrt::dynasm!(asm; .arch aarch64; ldr W(host), [x3, offset_of_slot(slot)]);
        }
        dynasmrt::dynasm!(asm; .arch aarch64; blr x1);
        for (slot, host) in convention.homes(HOMES) {
            dynasmrt::dynasm!(asm; .arch aarch64; str W(host), [x3, offset_of_slot(slot)]);
        }
        dynasmrt::dynasm!(asm; .arch aarch64
            ; mov w1, w7
            ; ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]; ldp x23, x24, [sp, 48]
            ; ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]
            ; ldp x29, x30, [sp], 96; ret);
        asm.finalize().ok()
    }

    pub fn finish(mut self) -> Option<Vec<u8>> {
        let (miss, unpaid, out) = (self.miss, self.unpaid, self.asm.new_dynamic_label());
        asm!(self; =>miss);
        self.constant(1, Target::SPARE_HASH);
        asm!(self; mul w1, w0, w1; lsr w1, w1, 32 - Target::SPARE_BITS);
        self.sum(1, 1, Target::FIRST_PLACES);
        self.enter_target(out);
        asm!(self; =>unpaid; add w7, w7, w2; =>out; ret);
        self.asm.finalize().ok()
    }

    pub fn charge(&mut self, cost: u32, unpaid: DynamicLabel) {
        asm!(self; subs w7, w7, cost; b.lo =>unpaid);
    }

    pub fn refund(&mut self, count: u32) {
        if count != 0 {
            asm!(self; add w7, w7, count);
        }
    }

    pub fn leave(&mut self, pc: u32, needs_interpreter: bool) {
        self.constant(0, pc);
        if needs_interpreter {
            asm!(self; orr x0, x0, NEEDS_INTERPRETER);
        }
    }

    pub fn exit_at(&mut self, slot: Slot) {
        let pc = self.read(slot, 0);
        asm!(self; orr x0, X(pc), NEEDS_INTERPRETER; ret);
    }

    pub fn ret(&mut self) {
        asm!(self; ret);
    }

    pub fn exchange_homes(&mut self, one: Slot, other: Slot) {
        self.homes.swap(one.0.into(), other.0.into());
    }

    pub fn save(&mut self, slot: Slot) {
        if let Some(host) = self.home(slot) {
            asm!(self; str W(host), [x3, offset_of_slot(slot)]);
        }
    }

    pub fn restore(&mut self, slot: Slot) {
        if let Some(host) = self.home(slot) {
            asm!(self; ldr W(host), [x3, offset_of_slot(slot)]);
        }
    }

    pub fn forget(&mut self) {}

    pub fn join(&mut self, label: DynamicLabel) {
        self.asm.dynamic_label(label);
    }

    pub fn jump(&mut self, to: DynamicLabel) {
        asm!(self; b =>to);
    }

    pub fn dispatch(&mut self, pc: u32) {
        self.constant(0, pc);
        self.constant(1, Target::first_index(pc));
        self.enter_target(self.miss);
    }

    pub fn dispatch_indirect(&mut self, jump: &Jump) {
        let base = self.read(jump.base, 0);
        self.sum(0, base, jump.offset);
        if let Some((slot, address)) = jump.link {
            self.set(slot, address);
        }
        if jump.clear != 0 {
            self.constant(1, jump.clear.into());
            asm!(self; bic w0, w0, w1);
        }
        asm!(self; ubfx w1, w0, 1, Target::FIRST_PLACES.ilog2());
        self.enter_target(self.miss);
    }

    /// Jumps to the code of target number `w1`, if that is for the address in `w0`.
    fn enter_target(&mut self, miss: DynamicLabel) {
        let unpaid = self.unpaid;
        asm!(self; add x1, x6, x1, lsl 4; ldr w2, [x1]; cmp w0, w2; b.ne =>miss
            ; ldr w2, [x1, COST]; subs w7, w7, w2; b.lo =>unpaid; ldr x1, [x1, CODE]; br x1);
    }

    pub fn branch(&mut self, test: Test, taken: DynamicLabel) {
        self.set_flags(test);
        match test.condition {
            Condition::Equal | Condition::NoBits => asm!(self; b.eq =>taken),
            Condition::NotEqual | Condition::AnyBits => asm!(self; b.ne =>taken),
            Condition::Less => asm!(self; b.lo =>taken),
            Condition::NotLess => asm!(self; b.hs =>taken),
            Condition::LessSigned => asm!(self; b.lt =>taken),
            Condition::NotLessSigned => asm!(self; b.ge =>taken),
        }
    }

    fn set_flags(&mut self, test: Test) {
        let (a, b) = (self.read(test.a, 0), self.read_operand(test.b, 1));
        match test.condition {
            Condition::AnyBits | Condition::NoBits => asm!(self; tst W(a), W(b)),
            _ => asm!(self; cmp W(a), W(b)),
        }
    }

    pub fn read_bank(&mut self, first: Slot, index: BankIndex) {
        self.bank_index(index);
        for (to, at) in first.row().into_iter().zip((BANK..).step_by(4)) {
            let host = self.home(to).unwrap_or(1);
            asm!(self; ldr W(host), [x0, at]);
            self.put(to, host);
        }
    }

    pub fn write_bank(&mut self, index: BankIndex, first: Slot) {
        self.bank_index(index);
        for (from, at) in first.row().into_iter().zip((BANK..).step_by(4)) {
            let from = self.read(from, 1);
            asm!(self; str W(from), [x0, at]);
        }
    }

    /// Points `x0` at [`BANK`] bytes before the row.
    fn bank_index(&mut self, index: BankIndex) {
        let base = self.read(index.base, 0);
        asm!(self; lsr w0, W(base), BankIndex::SHIFT);
        self.sum(0, 0, index.offset.into());
        asm!(self; and w0, w0, BankIndex::MASK; add x0, x3, x0, lsl ROW_SIZE.ilog2());
    }

    pub fn shift_pair(&mut self, to: Slot, high: Slot, low: Slot, by: Slot) {
        let (high, low, by) = (self.read(high, 0), self.read(low, 1), self.read(by, 2));
        asm!(self; orr x0, X(low), X(high), lsl 32; lsrv x0, x0, X(by));
        self.put(to, 0);
    }

    pub fn move_if(&mut self, test: Test, slot: Slot, from: Slot) {
        self.set_flags(test);
        let (to, from) = (self.read(slot, 0), self.read(from, 1));
        match test.condition {
            Condition::Equal | Condition::NoBits => asm!(self; csel W(to), W(from), W(to), eq),
            Condition::NotEqual | Condition::AnyBits => asm!(self; csel W(to), W(from), W(to), ne),
            Condition::Less => asm!(self; csel W(to), W(from), W(to), lo),
            Condition::NotLess => asm!(self; csel W(to), W(from), W(to), hs),
            Condition::LessSigned => asm!(self; csel W(to), W(from), W(to), lt),
            Condition::NotLessSigned => asm!(self; csel W(to), W(from), W(to), ge),
        }
        self.put(slot, to);
    }

    pub fn call(&mut self, call: Call) {
        let helper = self.helpers[usize::from(call.helper)];
        let (a, b) = (self.read(call.a, 2), self.read(call.b, 1));
        asm!(self; stp x3, x4, [sp, -128]!; stp x6, x7, [sp, 16]; stp x8, x9, [sp, 32]
            ; stp x10, x11, [sp, 48]; stp x12, x13, [sp, 64]; stp x14, x15, [sp, 80]
            ; stp x16, x17, [sp, 96]; str x30, [sp, 112]
            ; mov x0, x3; mov w2, W(a); mov w3, W(b));
        self.constant(1, call.constant);
        self.pointer(4, helper as *const ());
        self.pointer(5, call_helper as *const ());
        asm!(self; blr x5
            ; ldp x6, x7, [sp, 16]; ldp x8, x9, [sp, 32]; ldp x10, x11, [sp, 48]
            ; ldp x12, x13, [sp, 64]; ldp x14, x15, [sp, 80]; ldp x16, x17, [sp, 96]
            ; ldr x30, [sp, 112]; ldp x3, x4, [sp], 128);
        self.put(call.to, 0);
    }

    fn pointer(&mut self, to: u8, pointer: *const ()) {
        let address = pointer.expose_provenance() as u64;
        let [upper, top] = [32, 48].map(|shift| (address >> shift) as u32 & 0xffff);
        self.constant(to, address as u32);
        asm!(self; movk X(to), upper, lsl 32; movk X(to), top, lsl 48);
    }

    /// Leaves `w0` alone.
    pub fn set(&mut self, slot: Slot, value: u32) {
        let to = self.home(slot).unwrap_or(1);
        self.constant(to, value);
        self.put(slot, to);
    }

    fn constant(&mut self, to: u8, value: u32) -> u8 {
        match (value >> 16, value & 0xffff) {
            (0xffff, low) => asm!(self; movn W(to), low ^ 0xffff),
            (0, low) => asm!(self; movz W(to), low),
            (high, 0) => asm!(self; movz W(to), high, lsl 16),
            (high, low) => asm!(self; movz W(to), low; movk W(to), high, lsl 16),
        }
        to
    }

    /// May use `w2`.
    fn sum(&mut self, to: u8, from: u8, value: u32) {
        if from == ZERO {
            // With a constant, that number would mean the host's stack pointer.
            self.constant(to, value);
        } else if value < SMALL {
            asm!(self; add WSP(to), WSP(from), value);
        } else if value.wrapping_neg() < SMALL {
            asm!(self; sub WSP(to), WSP(from), value.wrapping_neg());
        } else {
            self.constant(2, value);
            asm!(self; add W(to), W(from), w2);
        }
    }

    fn home(&self, slot: Slot) -> Option<u8> {
        self.homes[usize::from(slot.0)]
    }

    /// The register that holds `slot`, which is `scratch` if it has none.
    fn read(&mut self, slot: Slot, scratch: u8) -> u8 {
        if slot == Slot::ZERO {
            return ZERO;
        }
        self.home(slot).unwrap_or_else(|| {
            asm!(self; ldr W(scratch), [x3, offset_of_slot(slot)]);
            scratch
        })
    }

    fn read_operand(&mut self, operand: Operand, scratch: u8) -> u8 {
        match operand {
            Operand::Slot(slot) => self.read(slot, scratch),
            Operand::Constant(0) => ZERO,
            Operand::Constant(value) => self.constant(scratch, value),
        }
    }

    fn put(&mut self, slot: Slot, from: u8) {
        match self.home(slot) {
            Some(host) if host == from => {}
            Some(host) => asm!(self; mov W(host), W(from)),
            None => asm!(self; str W(from), [x3, offset_of_slot(slot)]),
        }
    }
}
