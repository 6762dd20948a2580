//! Lowers instructions to the IR.

mod system;
mod windows;

pub use windows::ROUTINES;

use super::fields::{OP1, R};
use super::fpu;
use super::instruction::{Instruction, Kind, LoopEnd, Unit};
use super::registers::*;
use super::status::CALL_INCREMENT;
use super::windows::{CALLERS, INCREMENT};
use crate::bits::bit;
use crate::jit::ir::AluOp::*;
use crate::jit::ir::Condition::{self, AnyBits, Equal, NoBits, NotEqual};
use crate::jit::ir::{Call, Jump, Op, Operand, Slot, Test, Transfer, Width};

pub use self::windows::rare_case;

const T0: Slot = Slot::TEMPORARIES[0];
const T1: Slot = Slot::TEMPORARIES[1];
const T2: Slot = Slot::TEMPORARIES[2];
const ZERO: Slot = Slot::ZERO;

pub fn lower(this: Instruction, next: u32, ops: &mut Vec<Op>) {
    let start = ops.len();
    match u32::from(this.needs) {
        0 => {}
        // It makes its own checks.
        _ if this.kind == Kind::Entry => {}
        needs if needs & !needs::FREE_REGISTERS == 0 => ops.push(windows::check_overflow(needs)),
        needs => ops.push(exit_if(UNAVAILABLE, AnyBits, needs)),
    }
    if operate(this, ops).is_none() {
        ops.truncate(start);
        ops.push(Op::Exit);
    } else if this.loop_end != LoopEnd::No && !matches!(ops[start..].last(), Some(Op::Jump(_))) {
        repeat_loop(this.loop_end, next, ops);
    }
}

fn exit_if(a: Slot, condition: Condition, b: impl Into<Operand>) -> Op {
    Op::ExitIf(Test::new(a, condition, b))
}

fn branch(a: Slot, condition: Condition, b: impl Into<Operand>, target: u32) -> Op {
    Op::Branch(Test::new(a, condition, b), target)
}

fn jump(base: Slot, offset: u32, link: Option<(Slot, u32)>) -> Op {
    let clear = 0;
    Op::Jump(Jump {
        base,
        offset,
        clear,
        link,
    })
}

fn word(slot: Slot, base: Slot, offset: u32) -> Transfer {
    let width = Width::U32;
    Transfer {
        slot,
        base,
        offset,
        width,
    }
}

/// `None` if only the interpreter can run it.
fn operate(this: Instruction, ops: &mut Vec<Op>) -> Option<()> {
    let Instruction {
        r,
        s,
        t,
        imm,
        extra,
        ..
    } = this;
    let b: Operand = if t == ZERO { imm.into() } else { t.into() };
    let shift_pair = |high| Op::ShiftPair {
        to: r,
        high,
        low: t,
        by: SAR,
    };
    let compute = |unit: Unit, to| {
        Op::Call(Call {
            helper: unit as u8,
            constant: extra,
            to,
            a: s,
            b: t,
            shortcut: matches!(unit, Unit::Fpu | Unit::Comparison)
                .then(|| fpu::shortcut(extra))
                .flatten(),
        })
    };
    match this.kind {
        Kind::Nop => {}
        Kind::Alu(op) => ops.push(Op::alu(op, r, s, b)),
        Kind::Divide(op) => ops.extend([exit_if(t, Equal, 0), Op::alu(op, r, s, t)]),
        Kind::SubScaled => ops.extend([Op::alu(ShiftLeft, T0, s, imm), Op::alu(Sub, r, T0, t)]),
        Kind::Extract if imm == 0 => ops.push(Op::alu(And, r, s, extra)),
        Kind::Extract if extra >= u32::MAX >> imm => ops.push(Op::alu(ShiftRight, r, s, imm)),
        Kind::Extract => ops.extend([Op::alu(ShiftRight, r, s, imm), Op::alu(And, r, r, extra)]),
        Kind::SignExtend => {
            ops.extend([
                Op::alu(ShiftLeft, r, s, imm),
                Op::alu(ShiftRightSigned, r, r, imm),
            ]);
        }
        Kind::Clamp => ops.extend([
            Op::copy(r, s),
            Op::copy(T0, imm),
            Op::MoveIf(Test::new(T0, Condition::LessSigned, r), r, T0),
            Op::copy(T0, !imm),
            Op::MoveIf(Test::new(r, Condition::LessSigned, T0), r, T0),
        ]),
        Kind::Abs => ops.extend([
            Op::alu(ShiftRightSigned, T0, s, 31),
            Op::alu(Xor, r, s, T0),
            Op::alu(Sub, r, r, T0),
        ]),
        // Where the two are equal it does not matter which is taken, so they may change places.
        Kind::Select(condition) => {
            let (kept, other) = if r == s { (s, t) } else { (t, s) };
            ops.extend([
                Op::copy(r, kept),
                Op::MoveIf(Test::new(other, condition, r), r, other),
            ]);
        }
        Kind::MoveIf(condition) => ops.push(Op::MoveIf(Test::new(t, condition, imm), r, s)),
        Kind::Mul16(extend) => {
            for (to, from) in [(T1, t), (T0, s)] {
                ops.extend([
                    Op::alu(ShiftLeft, to, from, 16),
                    Op::alu(extend, to, to, 16),
                ]);
            }
            ops.push(Op::alu(Mul, r, T0, T1));
        }
        Kind::Nsa => ops.extend([
            Op::alu(ShiftRightSigned, T0, s, 31),
            Op::alu(LeadingEqualBits, r, T0, s),
            Op::alu(Sub, r, r, 1),
        ]),
        Kind::ShiftPair => ops.push(shift_pair(s)),
        Kind::Sra => ops.extend([Op::alu(ShiftRightSigned, T0, t, 31), shift_pair(T0)]),
        Kind::SetShift { is_left } => {
            ops.push(Op::alu(ShiftLeft, T0, s, imm));
            match is_left {
                false => ops.push(Op::alu(And, r, T0, 31)),
                true => ops.extend([
                    Op::alu(And, T0, T0, 31),
                    Op::alu(Xor, T0, T0, 31),
                    Op::alu(Add, r, T0, 1),
                ]),
            }
        }
        Kind::Exchange => {
            ops.extend([Op::copy(T0, s), Op::alu(And, s, r, imm), Op::copy(r, T0)]);
        }
        Kind::Compute(Unit::Fpu) if OP1.of(extra) == fpu::FP1 => ops.extend([
            compute(Unit::Comparison, T0),
            Op::alu(And, BR, BR, !bit(R.of(extra))),
            Op::alu(ShiftLeft, T0, T0, R.of(extra)),
            Op::alu(Or, BR, T0, BR),
        ]),
        Kind::Compute(unit) => ops.push(compute(unit, r)),
        Kind::Load(width) | Kind::Store(width) => {
            let base = if t == ZERO { s } else { T0 };
            ops.extend((t != ZERO).then(|| Op::alu(Add, T0, s, t)));
            let op = if this.kind == Kind::Load(width) {
                Op::Load
            } else {
                Op::Store
            };
            ops.push(op(Transfer {
                width,
                ..word(r, base, imm)
            }));
        }
        Kind::LoadThenAdd => ops.extend([Op::Load(word(r, s, 0)), Op::alu(Add, s, s, b)]),
        Kind::StoreThenAdd => ops.extend([Op::Store(word(r, s, 0)), Op::alu(Add, s, s, b)]),
        Kind::AddThenLoad => {
            ops.push(Op::Load(word(T0, s, imm)));
            ops.extend((extra != 0).then(|| compute(Unit::Mac16, ACCLO)));
            ops.extend([Op::alu(Add, s, s, imm), Op::copy(r, T0)]);
        }
        Kind::Branch(condition) => ops.push(branch(s, condition, b, extra)),
        Kind::BranchOnInverse(condition) => {
            ops.extend([
                Op::alu(Xor, T0, s, u32::MAX),
                branch(T0, condition, t, extra),
            ]);
        }
        Kind::BranchOnBit(condition) => {
            ops.extend([
                Op::alu(ShiftRight, T0, s, t),
                branch(T0, condition, 1, extra),
            ]);
        }
        Kind::Loop(skip) => {
            ops.extend([
                Op::alu(Sub, LCOUNT, s, 1),
                Op::copy(LBEG, imm),
                Op::copy(LEND, extra),
            ]);
            ops.extend(skip.map(|condition| branch(ZERO, condition, s, extra)));
        }
        Kind::Entry => windows::enter(s, imm, ops),
        Kind::Movsp => ops.extend([exit_if(FRAMES, NoBits, CALLERS), Op::copy(r, s)]),
        Kind::Jump => ops.push(jump(s, extra, None)),
        Kind::Call => {
            let increment = CALL_INCREMENT.with(INCREMENT.of(imm));
            ops.extend((r != a(0)).then(|| Op::copy(CALLINC, increment)));
            ops.push(jump(s, extra, Some((r, imm))));
        }
        Kind::Retw => windows::leave(extra, ops),
        Kind::System(kind) => system::operate(kind, this, ops)?,
        Kind::Guarded => return None,
    }
    Some(())
}

fn repeat_loop(end: LoopEnd, next: u32, ops: &mut Vec<Op>) {
    ops.extend([
        branch(LCOUNT, Equal, 0, next),
        branch(LEND, NotEqual, next, next),
        branch(UNAVAILABLE, AnyBits, needs::LOOPS, next),
        Op::alu(Sub, LCOUNT, LCOUNT, 1),
    ]);
    if let LoopEnd::Near(offset) = end {
        let start = next.wrapping_sub(u32::from(offset) + 1);
        ops.push(branch(LBEG, Equal, start, start));
    }
    ops.push(jump(LBEG, 0, None));
}
