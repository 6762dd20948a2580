//! Lowers instructions to the IR, for a hart in machine mode.

use super::atomic;
use super::csr::{Action, Csr, CsrAccess, MIE, MPIE, MPP, MPP_LOW, MPTE, MTE, TW};
use super::instruction::Instruction;
use super::instruction::Kind::*;
use super::registers::{AWAITED, DISCARD, MEPC, MSTATUS, TCONTROL};
use crate::exec::{STACK_HIGH, STACK_LOW};
use crate::jit::ir::{AluOp, Condition, Jump, Op, Operand, Slot, Test, Transfer, Width};

const T0: Slot = Slot::TEMPORARIES[0];
const T1: Slot = Slot::TEMPORARIES[1];

#[inline]
pub fn lower(this: Instruction, next: u32, ops: &mut Vec<Op>) {
    let Instruction {
        rd, rs1, rs2, imm, ..
    } = this;
    let alu = |op, b: Operand| (rd != DISCARD).then(|| Op::alu(op, rd, rs1, b));
    let immediate = |op| alu(op, imm.into());
    let register = |op| alu(op, rs2.into());
    let transfer = |slot| {
        this.width().map(|width| Transfer {
            slot,
            base: rs1,
            offset: imm,
            width,
        })
    };
    let branch = |condition| Some(Op::Branch(Test::new(rs1, condition, rs2), imm));
    let last = match this.kind {
        Addi => immediate(AluOp::Add),
        Slti => immediate(AluOp::LessSigned),
        Sltiu => immediate(AluOp::Less),
        Xori => immediate(AluOp::Xor),
        Ori => immediate(AluOp::Or),
        Andi => immediate(AluOp::And),
        Slli => immediate(AluOp::ShiftLeft),
        Srli => immediate(AluOp::ShiftRight),
        Srai => immediate(AluOp::ShiftRightSigned),
        Add => register(AluOp::Add),
        Sub => register(AluOp::Sub),
        Sll => register(AluOp::ShiftLeft),
        Slt => register(AluOp::LessSigned),
        Sltu => register(AluOp::Less),
        Xor => register(AluOp::Xor),
        Srl => register(AluOp::ShiftRight),
        Sra => register(AluOp::ShiftRightSigned),
        Or => register(AluOp::Or),
        And => register(AluOp::And),
        Mul => register(AluOp::Mul),
        Mulh => register(AluOp::MulHighSigned),
        Mulhsu => register(AluOp::MulHighMixed),
        Mulhu => register(AluOp::MulHigh),
        Div => register(AluOp::DivSigned),
        Divu => register(AluOp::Div),
        Rem => register(AluOp::RemSigned),
        Remu => register(AluOp::Rem),
        MoveStack | AddToStack | SubFromStack | LoadStack => {
            ops.extend([
                match this.kind {
                    MoveStack => Op::alu(AluOp::Add, T0, rs1, imm),
                    AddToStack => Op::alu(AluOp::Add, T0, rs1, rs2),
                    SubFromStack => Op::alu(AluOp::Sub, T0, rs1, rs2),
                    _ => Op::Load(Transfer {
                        slot: T0,
                        base: rs1,
                        offset: imm,
                        width: Width::U32,
                    }),
                },
                Op::ExitIf(Test::new(T0, Condition::Less, STACK_LOW)),
                Op::ExitIf(Test::new(STACK_HIGH, Condition::Less, T0)),
            ]);
            Some(Op::copy(rd, T0))
        }
        Lb | Lh | Lw | Lbu | Lhu => transfer(rd).map(Op::Load),
        Sb | Sh | Sw => transfer(rs2).map(Op::Store),
        Beq => branch(Condition::Equal),
        Bne => branch(Condition::NotEqual),
        Blt => branch(Condition::LessSigned),
        Bge => branch(Condition::NotLessSigned),
        Bltu => branch(Condition::Less),
        Bgeu => branch(Condition::NotLess),
        Jal | Jalr => Some(Op::Jump(Jump {
            base: rs1,
            offset: imm,
            clear: 1,
            link: (rd != DISCARD).then_some((rd, next)),
        })),
        Atomic => return atomic::lower(this, ops),
        Mret => return leave_handler(ops),
        _ => match CsrAccess::of(this) {
            Some(access) => return lower_csr_access(access, rd, ops),
            None => Some(Op::Exit),
        },
    };
    if let Some(op) = last {
        ops.push(op);
    }
}

/// `mret` exits if it goes to user mode, or lets a pending interrupt in.
#[inline(never)]
fn leave_handler(ops: &mut Vec<Op>) {
    ops.extend([
        Op::ExitIf(Test::new(MSTATUS, Condition::NoBits, MPP)),
        Op::alu(AluOp::And, T0, MSTATUS, MPIE),
        Op::alu(AluOp::ShiftRight, T0, T0, (MPIE / MIE).ilog2()),
        Op::ExitIf(Test::new(T0, Condition::AnyBits, AWAITED)),
        Op::alu(AluOp::And, T1, MSTATUS, TW),
        Op::alu(AluOp::Or, T1, T1, MPIE),
        Op::alu(AluOp::Or, MSTATUS, T1, T0),
        Op::alu(AluOp::And, T0, TCONTROL, MPTE),
        Op::alu(AluOp::ShiftRight, TCONTROL, T0, (MPTE / MTE).ilog2()),
        Op::Jump(Jump {
            base: MEPC,
            offset: 0,
            clear: 0,
            link: None,
        }),
    ]);
}

#[inline(never)]
fn lower_csr_access(access: CsrAccess, rd: Slot, ops: &mut Vec<Op>) {
    let Some(Csr {
        slot,
        writable,
        fixed,
    }) = Csr::find(access.number)
    else {
        return ops.push(match access.action {
            None => Op::ReadSystemRegister(rd, access.number),
            Some(_) => Op::Exit,
        });
    };
    // The slot has none of the fixed bits, so adding them sets them.
    let read = (rd != DISCARD).then_some(Op::alu(AluOp::Add, rd, slot, fixed));
    let Some(action) = access.action.filter(|_| writable != 0) else {
        return ops.extend(read);
    };
    match (action, access.operand) {
        (Action::Write, operand) => ops.push(Op::copy(T0, operand)),
        (Action::Set, operand) => ops.push(Op::alu(AluOp::Or, T0, slot, operand)),
        (Action::Clear, Operand::Constant(bits)) => ops.push(Op::alu(AluOp::And, T0, slot, !bits)),
        (Action::Clear, Operand::Slot(bits)) => ops.extend([
            Op::alu(AluOp::Xor, T0, bits, u32::MAX),
            Op::alu(AluOp::And, T0, T0, slot),
        ]),
    }
    if slot == MSTATUS && action != Action::Clear {
        ops.extend([
            Op::alu(AluOp::And, T1, T0, AWAITED),
            Op::ExitIf(Test::new(T1, Condition::NotEqual, 0)),
        ]);
    }
    ops.extend(read);
    match access.operand {
        _ if slot != MSTATUS => ops.push(Op::alu(AluOp::And, slot, T0, writable)),
        // A literal has five bits, so it leaves both bits of `MPP` or clears both.
        Operand::Constant(_) => ops.push(Op::alu(AluOp::And, slot, T0, writable | MPP_LOW << 1)),
        Operand::Slot(_) => ops.extend([
            Op::alu(AluOp::And, slot, T0, writable),
            Op::alu(AluOp::And, T0, T0, MPP_LOW),
            Op::alu(AluOp::ShiftLeft, T0, T0, 1),
            Op::alu(AluOp::Or, slot, T0, slot),
        ]),
    }
}
