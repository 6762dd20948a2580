//! The interpreter's common instructions: arithmetic, jumps and memory.

use super::atomic;
use super::instruction::Instruction;
use super::instruction::Kind::*;
use crate::bits::sign_extend;
use crate::core::Access;
use crate::exec::{Step, is_within_stack};
use crate::jit::ir::{AluOp, Condition, Slots};
use crate::memory::GuestMemory;

/// Each kind has an arm of its own, so that the hot loop makes one indirect jump for it.
#[inline(always)]
pub fn execute(
    this: &Instruction,
    next: impl FnOnce() -> u32,
    x: &mut Slots,
    memory: &mut GuestMemory,
) -> Step {
    macro_rules! immediate {
        ($op:ident) => {
            AluOp::$op.apply(x[this.rs1], this.imm)
        };
    }
    macro_rules! register {
        ($op:ident) => {
            AluOp::$op.apply(x[this.rs1], x[this.rs2])
        };
    }
    macro_rules! within_stack {
        ($pointer:expr) => {
            match $pointer {
                moved if is_within_stack(x, moved) => moved,
                _ => return Step::Guarded,
            }
        };
    }
    macro_rules! load {
        ($size:literal) => {
            match memory.load(immediate!(Add), $size) {
                Some(value) => value,
                None => return Step::Stop,
            }
        };
    }
    macro_rules! store {
        ($size:literal) => {
            match memory.store(immediate!(Add), $size, x[this.rs2]) {
                true => return Step::Next,
                false => return Step::Stop,
            }
        };
    }
    macro_rules! branch {
        ($condition:ident) => {
            match Condition::$condition.holds(x[this.rs1], x[this.rs2]) {
                true => return Step::Jump(this.imm),
                false => return Step::Next,
            }
        };
    }
    macro_rules! jump {
        ($target:expr) => {{
            let target = $target;
            x[this.rd] = next();
            return Step::Jump(target);
        }};
    }
    x[this.rd] = match this.kind {
        Addi => immediate!(Add),
        Slti => immediate!(LessSigned),
        Sltiu => immediate!(Less),
        Xori => immediate!(Xor),
        Ori => immediate!(Or),
        Andi => immediate!(And),
        Slli => immediate!(ShiftLeft),
        Srli => immediate!(ShiftRight),
        Srai => immediate!(ShiftRightSigned),
        Add => register!(Add),
        Sub => register!(Sub),
        Sll => register!(ShiftLeft),
        Slt => register!(LessSigned),
        Sltu => register!(Less),
        Xor => register!(Xor),
        Srl => register!(ShiftRight),
        Sra => register!(ShiftRightSigned),
        Or => register!(Or),
        And => register!(And),
        Mul => register!(Mul),
        Mulh => register!(MulHighSigned),
        Mulhsu => register!(MulHighMixed),
        Mulhu => register!(MulHigh),
        Div => register!(DivSigned),
        Divu => register!(Div),
        Rem => register!(RemSigned),
        Remu => register!(Rem),
        MoveStack => within_stack!(immediate!(Add)),
        AddToStack => within_stack!(register!(Add)),
        SubFromStack => within_stack!(register!(Sub)),
        LoadStack => match memory.load(immediate!(Add), 4) {
            Some(pointer) => within_stack!(pointer),
            None => return Step::Guarded,
        },
        Lb => sign_extend(load!(1), 8),
        Lh => sign_extend(load!(2), 16),
        Lw => load!(4),
        Lbu => load!(1),
        Lhu => load!(2),
        Sb => store!(1),
        Sh => store!(2),
        Sw => store!(4),
        Beq => branch!(Equal),
        Bne => branch!(NotEqual),
        Blt => branch!(LessSigned),
        Bge => branch!(NotLessSigned),
        Bltu => branch!(Less),
        Bgeu => branch!(NotLess),
        Jal => jump!(this.imm),
        Jalr => jump!(immediate!(Add) & !1),
        JumpToSelf | Atomic | Csrrw | Csrrs | Csrrc | Csrrwi | Csrrsi | Csrrci | Ecall | Ebreak
        | Mret | Wfi | Illegal | FetchFault => return Step::Stop,
        Guarded => return Step::Guarded,
    };
    Step::Next
}

#[inline(always)]
pub fn data_access(this: &Instruction, x: &Slots) -> Option<Access> {
    let (address, size) = (x[this.rs1].wrapping_add(this.imm), this.width()?.size());
    Some(match this.is_store() {
        false => Access::Load { address, size },
        true => Access::Store {
            address,
            size,
            value: x[this.rs2],
        },
    })
}

#[inline(always)]
pub fn complete(this: &Instruction, value: u32, x: &mut Slots) {
    x[this.rd] = match this.kind {
        Lb => sign_extend(value, 8),
        Lh => sign_extend(value, 16),
        Atomic => atomic::complete(this, value, x),
        _ => value,
    };
}
