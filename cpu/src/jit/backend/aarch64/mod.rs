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
use crate::memory::{Layout, PAGE_SIZE, PagePlace, RamRegion};

const ZERO: u8 = 31;
const HOMES: &[u8] = &[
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

mod float;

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

    pub fn leave(&mut self, refund: u32, pc: u32, needs_interpreter: bool) {
        self.constant(0, pc);
        if needs_interpreter {
            asm!(self; orr x0, x0, NEEDS_INTERPRETER);
        }
        asm!(self; add w7, w7, refund; ret);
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

    /// This and [`try_region`](Self::try_region) leave their result in `x0`.
    pub fn try_main_region(&mut self, bytes: Footprint, outside: DynamicLabel) {
        let (main, base) = (self.layout.main(), self.read(bytes.base, 0));
        self.sum(0, base, bytes.offset.wrapping_sub(main.address));
        self.constant(1, main.size - bytes.size);
        asm!(self; cmp w0, w1; b.hi =>outside);
    }

    pub fn set_distance(&mut self, distance: i32) {
        self.constant(0, distance as u32);
        asm!(self; sxtw x0, w0);
    }

    pub fn try_region(&mut self, region: &RamRegion, size: u32, inside: DynamicLabel) {
        let (main, outside) = (self.layout.main(), self.asm.new_dynamic_label());
        self.sum(1, 0, main.address.wrapping_sub(region.address));
        self.constant(2, region.size - size);
        asm!(self; cmp w1, w2; b.hi =>outside);
        self.sum(0, 1, region.offset.wrapping_sub(main.offset));
        asm!(self; sxtw x0, w0; b =>inside; =>outside);
    }

    pub fn load_from_page(&mut self, load: Transfer, exit: DynamicLabel) {
        let layout = self.layout;
        self.sum(
            0,
            0,
            layout.main().address.wrapping_sub(layout.first_page()),
        );
        self.constant(2, layout.page_count() as u32);
        asm!(self; lsr w1, w0, PAGE_SIZE.ilog2(); cmp w1, w2; b.hs =>exit);
        self.constant(2, layout.pages_before());
        asm!(self; sub x2, x4, x2; ldr x1, [x2, x1, lsl 3]; cbz x1, =>exit
            ; and w0, w0, PAGE_SIZE as u32 - 1);
        self.constant(2, PAGE_SIZE as u32 - load.width.size());
        asm!(self; cmp w0, w2; b.hi =>exit; add x0, x1, x0);
        self.load_at(load, 0);
    }

    pub fn load_from_known_page(&mut self, load: Transfer, place: PagePlace, exit: DynamicLabel) {
        self.constant(0, place.entry as u32);
        asm!(self; ldr x1, [x4, w0, sxtw]; cbz x1, =>exit);
        self.constant(0, place.offset);
        asm!(self; add x0, x1, x0);
        self.load_at(load, 0);
    }

    pub fn load(&mut self, bytes: Footprint, run: impl IntoIterator<Item = Transfer>) {
        asm!(self; add x0, x4, x0);
        for load in run {
            self.load_at(load, load.offset.wrapping_sub(bytes.offset) as i32);
        }
    }

    /// From the host's address in `x0`.
    fn load_at(&mut self, load: Transfer, at: i32) {
        let to = self.home(load.slot).unwrap_or(1);
        match load.width {
            Width::I8 => asm!(self; ldursb W(to), [x0, at]),
            Width::I16 => asm!(self; ldursh W(to), [x0, at]),
            Width::U8 => asm!(self; ldurb W(to), [x0, at]),
            Width::U16 => asm!(self; ldurh W(to), [x0, at]),
            Width::U32 => asm!(self; ldur W(to), [x0, at]),
        }
        self.put(load.slot, to);
    }

    pub fn store(
        &mut self,
        bytes: Footprint,
        run: impl IntoIterator<Item = Transfer>,
        marked: DynamicLabel,
    ) {
        self.constant(1, self.layout.marks_before());
        asm!(self; sub x1, x4, x1; add x1, x1, x0, asr 2);
        for (offset, size) in bytes.marks() {
            match size {
                1 => asm!(self; ldurb w2, [x1, offset as i32]),
                2 => asm!(self; ldurh w2, [x1, offset as i32]),
                4 => asm!(self; ldur w2, [x1, offset as i32]),
                _ => asm!(self; ldur x2, [x1, offset as i32]),
            }
            asm!(self; cbnz x2, =>marked);
        }
        asm!(self; add x0, x4, x0);
        for store in run {
            let at = store.offset.wrapping_sub(bytes.offset) as i32;
            let from = self.read(store.slot, 1);
            match store.width.size() {
                1 => asm!(self; sturb W(from), [x0, at]),
                2 => asm!(self; sturh W(from), [x0, at]),
                _ => asm!(self; stur W(from), [x0, at]),
            }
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
        self.sum(0, base, index.offset.into());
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

    pub fn alu(&mut self, op: AluOp, slot: Slot, a: Slot, b: Operand, _: Option<&Op>) {
        let (to, a) = (self.home(slot).unwrap_or(0), self.read(a, 0));
        match (op, b) {
            (AluOp::Add, Operand::Constant(value)) => self.sum(to, a, value),
            (AluOp::ShiftLeft, Operand::Constant(by)) => asm!(self; lsl W(to), W(a), by % 32),
            (AluOp::ShiftRight, Operand::Constant(by)) => asm!(self; lsr W(to), W(a), by % 32),
            (AluOp::ShiftRightSigned, Operand::Constant(by)) => {
                asm!(self; asr W(to), W(a), by % 32)
            }
            _ => {
                let b = self.read_operand(b, 1);
                self.combine(op, to, a, b);
            }
        }
        self.put(slot, to);
    }

    fn combine(&mut self, op: AluOp, to: u8, a: u8, b: u8) {
        use AluOp::*;
        match op {
            Add => asm!(self; add W(to), W(a), W(b)),
            AddTimes2 => asm!(self; add W(to), W(b), W(a), lsl 1),
            AddTimes4 => asm!(self; add W(to), W(b), W(a), lsl 2),
            AddTimes8 => asm!(self; add W(to), W(b), W(a), lsl 3),
            Sub => asm!(self; sub W(to), W(a), W(b)),
            And => asm!(self; and W(to), W(a), W(b)),
            Or => asm!(self; orr W(to), W(a), W(b)),
            Xor => asm!(self; eor W(to), W(a), W(b)),
            ShiftLeft => asm!(self; lslv W(to), W(a), W(b)),
            ShiftRight => asm!(self; lsrv W(to), W(a), W(b)),
            ShiftRightSigned => asm!(self; asrv W(to), W(a), W(b)),
            RotateRight => asm!(self; rorv W(to), W(a), W(b)),
            Less => asm!(self; cmp W(a), W(b); cset W(to), lo),
            LessSigned => asm!(self; cmp W(a), W(b); cset W(to), lt),
            Mul => asm!(self; mul W(to), W(a), W(b)),
            MulHigh => asm!(self; umull x2, W(a), W(b); lsr X(to), x2, 32),
            MulHighSigned => asm!(self; smull x2, W(a), W(b); lsr X(to), x2, 32),
            MulHighMixed => asm!(self; sxtw x2, W(a); mul x2, x2, X(b); lsr X(to), x2, 32),
            // The host divides by zero to zero, where the IR has all ones.
            Div => asm!(self; udiv w2, W(a), W(b); cmp W(b), wzr; csinv W(to), w2, wzr, ne),
            DivSigned => asm!(self; sdiv w2, W(a), W(b); cmp W(b), wzr; csinv W(to), w2, wzr, ne),
            Rem => asm!(self; udiv w2, W(a), W(b); msub W(to), w2, W(b), W(a)),
            RemSigned => asm!(self; sdiv w2, W(a), W(b); msub W(to), w2, W(b), W(a)),
            LeadingEqualBits => asm!(self; eor w2, W(a), W(b); clz W(to), w2),
        }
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
