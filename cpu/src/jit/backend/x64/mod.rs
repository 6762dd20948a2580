//! Code for x86-64. It uses FMA and BMI2 if the host has them, and no other extension.
//!
//! `rbx` points at the slots and `rbp` at the origin of guest memory, `r15d` is the budget, and
//! `rax` and `rcx` are scratch. The other ten hold slots, and the stack has the address of the
//! dispatch table. Every write to a slot's register is 32 bits wide, so its upper half is zero.

use std::mem::offset_of;

use dynasmrt::x64::X64Relocation;
use dynasmrt::{AssemblyOffset, DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};

use super::{Convention, Footprint, NEEDS_INTERPRETER, Target, call_helper};
use crate::jit::ir::{
    AluOp, BankIndex, Call, Condition, Helper, Jump, Op, Operand, Slot, Test, Transfer, Width,
};
use crate::memory::{KnownPage, Layout, PAGE_SIZE, RamRegion};

const EAX: u8 = 0;
const ECX: u8 = 1;
const BUDGET: u8 = 15;
pub const HOMES: &[u8] = &[14, 13, 12, 6, 7, 2, 8, 9, 10, 11];

/// On the stack, above the return address.
const TABLE: i8 = 8;
const COST: i8 = offset_of!(Target, cost) as i8;
const CODE: i8 = offset_of!(Target, code) as i8;
const TARGET_SIZE: u32 = size_of::<Target>() as u32;
const BANK: i32 = offset_of_slot(Slot(Slot::BANK.start));
const ROW_SIZE: u32 = 4 * Slot::ROW_LENGTH as u32;

const fn offset_of_slot(slot: Slot) -> i32 {
    4 * slot.0 as i32
}

/// Whether the host has an extension. Hosts without a back end compile this one too.
macro_rules! has {
    ($extension:tt) => {
        cfg_select! {
            target_arch = "x86_64" => is_x86_feature_detected!($extension),
            _ => false,
        }
    };
}

macro_rules! asm {
    ($self:ident $($code:tt)*) => { dynasmrt::dynasm!($self.asm; .arch x64 $($code)*) };
}

/// An instruction that has a slot's word of memory between these two pieces.
macro_rules! in_memory {
    ($self:ident; ($($before:tt)*) $slot:expr; ($($after:tt)*)) => {
        match i8::try_from(offset_of_slot($slot)) {
            Ok(near) => asm!($self; $($before)* DWORD [BYTE rbx + near] $($after)*),
            Err(_) => asm!($self; $($before)* DWORD [rbx + offset_of_slot($slot)] $($after)*),
        }
    };
}

/// An instruction whose last operand is a slot, wherever that is.
macro_rules! with_slot {
    ($self:ident; $slot:expr; $($code:tt)*) => {
        match $self.register_with($slot) {
            Some(from) => asm!($self; $($code)* Rd(from)),
            None => in_memory!($self; ($($code)*) $slot; ()),
        }
    };
}

/// An instruction on a register and a constant, which is a byte if it can be.
macro_rules! with_constant {
    ($self:ident; $instruction:ident $host:expr, $value:expr) => {
        match i8::try_from($value as i32) {
            Ok(byte) => asm!($self; $instruction Rd($host), BYTE byte),
            Err(_) => asm!($self; $instruction Rd($host), DWORD $value as i32),
        }
    };
}

/// An instruction on a register and an [`Operand`].
macro_rules! with_operand {
    ($self:ident; $instruction:ident $host:expr, $operand:expr) => {
        match $operand {
            Operand::Slot(slot) => with_slot!($self; slot; $instruction Rd($host),),
            Operand::Constant(value) => with_constant!($self; $instruction $host, value),
        }
    };
}

mod alu;
mod float;
mod memory;

pub struct Backend<'a> {
    pub asm: VecAssembler<X64Relocation>,
    layout: &'a Layout,
    homes: [Option<u8>; 256],
    /// The slots that are also in the host's registers for floats.
    floats: &'a [Slot],
    helpers: &'static [Helper],
    /// A slot that is also in `eax`, for as long as the code ends at this offset.
    in_eax: Option<(Slot, AssemblyOffset)>,
    /// The same for the offset of a row in the bank.
    row_in_eax: Option<(BankIndex, AssemblyOffset)>,
    /// Tries the spare place for the address in `eax`.
    miss: DynamicLabel,
    /// Gives back the cost of the target at `rcx`, and returns.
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
            floats: &[],
            helpers: convention.helpers,
            in_eax: None,
            row_in_eax: None,
            miss,
            unpaid,
        }
    }

    /// The function through which Rust calls any translation.
    pub fn trampoline(convention: &Convention) -> Option<Vec<u8>> {
        let mut asm = VecAssembler::<X64Relocation>::new(0);
        dynasmrt::dynasm!(asm; .arch x64
            ; push rbx; push rbp; push r12; push r13; push r14; push r15; push rdx
            ; mov rbx, rdi; mov rbp, rsi; mov r15d, r8d);
        for (slot, host) in convention.homes(HOMES) {
            dynasmrt::dynasm!(asm; .arch x64; mov Rd(host), [rbx + offset_of_slot(slot)]);
        }
        dynasmrt::dynasm!(asm; .arch x64; call rcx);
        for (slot, host) in convention.homes(HOMES) {
            dynasmrt::dynasm!(asm; .arch x64; mov [rbx + offset_of_slot(slot)], Rd(host));
        }
        dynasmrt::dynasm!(asm; .arch x64
            ; mov edx, r15d; pop rcx; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret);
        asm.finalize().ok()
    }

    pub fn finish(mut self) -> Option<Vec<u8>> {
        let (miss, unpaid, out) = (self.miss, self.unpaid, self.asm.new_dynamic_label());
        asm!(self; =>miss
            ; imul ecx, eax, Target::SPARE_HASH as i32; shr ecx, (32 - Target::SPARE_BITS) as i8
            ; add ecx, Target::FIRST_PLACES as i32; shl ecx, TARGET_SIZE.ilog2() as i8);
        self.enter_target(out);
        asm!(self; =>unpaid; add r15d, [BYTE rcx + COST]; =>out; ret);
        self.asm.finalize().ok()
    }

    /// Takes `cost` off the budget, and goes to `unpaid` if that was too much.
    pub fn charge(&mut self, cost: u32, unpaid: DynamicLabel) {
        with_constant!(self; sub BUDGET, cost);
        asm!(self; jb =>unpaid);
    }

    pub fn refund(&mut self, count: u32) {
        if count != 0 {
            with_constant!(self; add BUDGET, count);
        }
    }

    /// Sets what [`ret`](Self::ret) gives the trampoline.
    pub fn leave(&mut self, pc: u32, needs_interpreter: bool) {
        match needs_interpreter {
            true => asm!(self; mov rax, QWORD (NEEDS_INTERPRETER | u64::from(pc)) as i64),
            false => asm!(self; mov eax, pc as i32),
        }
    }

    /// Returns, with the instruction at the address in `slot` left to the interpreter.
    pub fn exit_at(&mut self, slot: Slot) {
        self.get(EAX, slot);
        asm!(self; bts rax, BYTE NEEDS_INTERPRETER.ilog2() as i8; ret);
    }

    pub fn ret(&mut self) {
        asm!(self; ret);
    }

    /// For the code to come. It moves no value.
    pub fn exchange_homes(&mut self, one: Slot, other: Slot) {
        self.homes.swap(one.0.into(), other.0.into());
    }

    /// From the slot's register to its memory. This and the next leave the scratch registers alone.
    pub fn save(&mut self, slot: Slot) {
        if let Some(host) = self.home(slot) {
            in_memory!(self; (mov) slot; (, Rd(host)));
        }
    }

    pub fn restore(&mut self, slot: Slot) {
        if let Some(host) = self.home(slot) {
            in_memory!(self; (mov Rd(host),) slot; ());
        }
    }

    /// Drops what is known of the scratch registers, as other code may come here.
    pub fn forget(&mut self) {
        (self.in_eax, self.row_in_eax) = (None, None);
    }

    /// Puts a label here.
    pub fn join(&mut self, label: DynamicLabel) {
        self.forget();
        self.asm.dynamic_label(label);
    }

    pub fn jump(&mut self, to: DynamicLabel) {
        asm!(self; jmp =>to);
    }

    /// Jumps through the dispatch table.
    pub fn dispatch(&mut self, pc: u32) {
        asm!(self; mov eax, pc as i32; mov ecx, (Target::first_index(pc) * TARGET_SIZE) as i32);
        self.enter_target(self.miss);
    }

    pub fn dispatch_indirect(&mut self, jump: &Jump) {
        self.sum(EAX, jump.base, jump.offset);
        if let Some((slot, address)) = jump.link {
            self.set(slot, address);
        }
        if jump.clear != 0 {
            with_constant!(self; and EAX, !u32::from(jump.clear));
        }
        const { assert!(TARGET_SIZE == 2 * 8) };
        asm!(self; lea ecx, [rax * 8]; and ecx, ((Target::FIRST_PLACES - 1) * TARGET_SIZE) as i32);
        self.enter_target(self.miss);
    }

    /// Jumps to the code of the target at offset `ecx`, if that is for the address in `eax`.
    fn enter_target(&mut self, miss: DynamicLabel) {
        let unpaid = self.unpaid;
        asm!(self; add rcx, [BYTE rsp + TABLE]; cmp eax, [rcx]; jne =>miss
            ; sub r15d, [BYTE rcx + COST]; jb =>unpaid; jmp QWORD [BYTE rcx + CODE]);
    }

    pub fn branch(&mut self, test: Test, taken: DynamicLabel) {
        let kept = self.in_eax.filter(|&(_, end)| end == self.asm.offset());
        self.set_flags(test);
        match test.condition {
            Condition::Equal | Condition::NoBits => asm!(self; je =>taken),
            Condition::NotEqual | Condition::AnyBits => asm!(self; jne =>taken),
            Condition::Less => asm!(self; jb =>taken),
            Condition::NotLess => asm!(self; jae =>taken),
            Condition::LessSigned => asm!(self; jl =>taken),
            Condition::NotLessSigned => asm!(self; jge =>taken),
        }
        self.in_eax = kept.map(|(slot, _)| (slot, self.asm.offset()));
    }

    pub fn read_bank(&mut self, first: Slot, index: BankIndex) {
        self.bank_index(index);
        for (to, at) in first.row().into_iter().zip((BANK..).step_by(4)) {
            let host = self.home(to).unwrap_or(ECX);
            asm!(self; mov Rd(host), [rbx + rax + at]);
            self.put(to, host);
        }
        let keeps_base = !first.row().contains(&index.base);
        self.row_in_eax = keeps_base.then_some((index, self.asm.offset()));
    }

    pub fn write_bank(&mut self, index: BankIndex, first: Slot) {
        self.bank_index(index);
        for (from, at) in first.row().into_iter().zip((BANK..).step_by(4)) {
            let from = self.read(from, ECX);
            asm!(self; mov [rbx + rax + at], Rd(from));
        }
        self.row_in_eax = Some((index, self.asm.offset()));
    }

    fn bank_index(&mut self, index: BankIndex) {
        const { assert!((BankIndex::MASK + 1) * ROW_SIZE == 1 << u8::BITS) };
        let rows = match self.row_in_eax {
            Some((last, end)) if last.base == index.base && end == self.asm.offset() => {
                index.offset.wrapping_sub(last.offset)
            }
            _ => {
                self.sum(EAX, index.base, u32::from(index.offset) << BankIndex::SHIFT);
                asm!(self; shr eax, BankIndex::SHIFT as i8; shl eax, ROW_SIZE.ilog2() as i8);
                0
            }
        };
        if rows != 0 {
            asm!(self; add al, rows.wrapping_mul(ROW_SIZE as u8) as i8);
        }
    }

    pub fn shift_pair(&mut self, to: Slot, high: Slot, low: Slot, by: Slot) {
        if high == Slot::ZERO {
            self.get(EAX, low);
        } else {
            self.get(ECX, high);
            self.get(EAX, low);
            asm!(self; shl rcx, 32; or rax, rcx);
        }
        self.get(ECX, by);
        asm!(self; shr rax, cl; mov eax, eax);
        self.put(to, EAX);
    }

    pub fn move_if(&mut self, test: Test, slot: Slot, from: Slot) {
        let to = self.read(slot, EAX);
        self.set_flags(test);
        match test.condition {
            Condition::Equal | Condition::NoBits => with_slot!(self; from; cmove Rd(to),),
            Condition::NotEqual | Condition::AnyBits => with_slot!(self; from; cmovne Rd(to),),
            Condition::Less => with_slot!(self; from; cmovb Rd(to),),
            Condition::NotLess => with_slot!(self; from; cmovae Rd(to),),
            Condition::LessSigned => with_slot!(self; from; cmovl Rd(to),),
            Condition::NotLessSigned => with_slot!(self; from; cmovge Rd(to),),
        }
        self.put(slot, to);
    }

    /// The seven registers that are saved also align the stack.
    pub fn call(&mut self, call: Call) {
        let helper = self.helpers[usize::from(call.helper)];
        self.get(ECX, call.b);
        self.get(EAX, call.a);
        asm!(self; push rsi; push rdi; push rdx; push r8; push r9; push r10; push r11
            ; mov rdi, rbx; mov esi, call.constant as i32; mov edx, eax
            ; mov r8, QWORD helper as *const () as i64
            ; mov rax, QWORD call_helper as *const () as i64; call rax; mov eax, eax
            ; pop r11; pop r10; pop r9; pop r8; pop rdx; pop rdi; pop rsi);
        self.put(call.to, EAX);
        self.restore_floats();
    }

    /// Leaves `eax` alone.
    pub fn set(&mut self, slot: Slot, value: u32) {
        match self.home(slot) {
            Some(host) => asm!(self; mov Rd(host), value as i32),
            None => in_memory!(self; (mov) slot; (, value as i32)),
        }
        self.restore_float(slot);
    }

    /// This and the next leave `eax` alone.
    fn set_flags(&mut self, Test { condition, a, b }: Test) {
        let tests_bits = matches!(condition, Condition::AnyBits | Condition::NoBits);
        match (self.register_with(a), b) {
            (None, Operand::Constant(bits)) if tests_bits => {
                in_memory!(self; (test) a; (, bits as i32));
            }
            (None, Operand::Constant(value)) => in_memory!(self; (cmp) a; (, value as i32)),
            (Some(a), Operand::Constant(bits)) if tests_bits => asm!(self; test Rd(a), bits as i32),
            (_, Operand::Slot(b)) if tests_bits => {
                let a = self.read(a, ECX);
                with_slot!(self; b; test Rd(a),);
            }
            _ => self.compare(a, b),
        }
    }

    fn compare(&mut self, a: Slot, b: Operand) {
        let a = self.read(a, ECX);
        match b {
            Operand::Constant(0) => asm!(self; test Rd(a), Rd(a)),
            Operand::Constant(value) => asm!(self; cmp Rd(a), value as i32),
            Operand::Slot(b) => with_slot!(self; b; cmp Rd(a),),
        }
    }

    fn sum(&mut self, to: u8, slot: Slot, value: u32) {
        match (self.home(slot), i8::try_from(value as i32)) {
            (_, Ok(0)) => self.get(to, slot),
            (Some(from), Ok(byte)) if from != to => asm!(self; lea Rd(to), [BYTE Rq(from) + byte]),
            (Some(from), _) if from != to => asm!(self; lea Rd(to), [Rq(from) + value as i32]),
            _ => {
                self.get(to, slot);
                with_constant!(self; add to, value);
            }
        }
    }

    fn home(&self, slot: Slot) -> Option<u8> {
        self.homes[usize::from(slot.0)]
    }

    /// The register from which the next instruction can read `slot`, if there is one.
    fn register_with(&self, slot: Slot) -> Option<u8> {
        let is_in_eax = self.in_eax == Some((slot, self.asm.offset()));
        self.home(slot).or(is_in_eax.then_some(EAX))
    }

    /// The same, after loading it into `scratch` if there was none.
    fn read(&mut self, slot: Slot, scratch: u8) -> u8 {
        self.register_with(slot).unwrap_or_else(|| {
            self.get(scratch, slot);
            scratch
        })
    }

    fn read_operand(&mut self, operand: Operand, scratch: u8) -> u8 {
        match operand {
            Operand::Slot(slot) => self.read(slot, scratch),
            Operand::Constant(_) => {
                self.get_operand(scratch, operand);
                scratch
            }
        }
    }

    fn get(&mut self, to: u8, slot: Slot) {
        if slot == Slot::ZERO {
            asm!(self; xor Rd(to), Rd(to));
        } else if self.register_with(slot) != Some(to) {
            with_slot!(self; slot; mov Rd(to),);
        }
    }

    fn get_operand(&mut self, to: u8, operand: Operand) {
        match operand {
            Operand::Slot(slot) => self.get(to, slot),
            Operand::Constant(value) => asm!(self; mov Rd(to), value as i32),
        }
    }

    fn put(&mut self, slot: Slot, from: u8) {
        match self.home(slot) {
            Some(host) if host == from => {}
            Some(host) => asm!(self; mov Rd(host), Rd(from)),
            None => in_memory!(self; (mov) slot; (, Rd(from))),
        }
        if let Some(copy) = self.float_home(slot) {
            asm!(self; movd Rx(copy), Rd(from));
        }
        if from == EAX {
            self.in_eax = Some((slot, self.asm.offset()));
        }
    }
}
