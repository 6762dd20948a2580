//! The instructions of critical sections, locks, delays, handlers and context switches. Each exits
//! if it might let a pending interrupt in.

use super::*;
use crate::xtensa::instruction::System;
use crate::xtensa::special::{self, CCOUNT, GPIO_IN};
use crate::xtensa::status::{
    BASE, EXCM, FPU_COPROCESSOR, INTLEVEL, OWB, PIE_COPROCESSOR, STORED, WOE,
};
use crate::xtensa::windows::{GROUPS, OWN_FRAME};

const COPROCESSORS: u32 = needs::FPU | needs::PIE;
/// The bits of `UNAVAILABLE` that do not depend on `PS`.
const APART_FROM_PS: u32 = COPROCESSORS | BASE.mask();

/// `None` if only the interpreter can run it.
pub fn operate(kind: System, this: Instruction, ops: &mut Vec<Op>) -> Option<()> {
    let Instruction { r, s, imm, .. } = this;
    match kind {
        System::Exchange => exchange(this, ops)?,
        System::Rsil => {
            ops.push(exit_if(FAST_PATH_LEVEL, Condition::NotLess, imm + 1));
            ops.extend(read_status(r));
            ops.extend([
                Op::alu(And, PS, PS, !INTLEVEL.mask()),
                Op::alu(Or, PS, PS, imm),
            ]);
        }
        System::Rfi => {
            write_status(EPS2.plus(imm - 2), DISCARD, ops);
            ops.push(jump(EPC1.plus(imm - 1), 0, None));
        }
        System::Rfe | System::Rfwo | System::Rfwu => leave_handler(kind, ops),
        System::Rotw => {
            windows::rotate(imm, ops);
            ops.extend(windows::follow_frames());
        }
        // It stores the old value again if that is not the expected one.
        System::S32c1i => ops.extend([
            Op::Load(word(T1, s, imm)),
            Op::copy(T2, T1),
            Op::MoveIf(Test::new(T1, Equal, SCOMPARE1), T2, r),
            Op::Store(word(T2, s, imm)),
            Op::copy(r, T1),
        ]),
        _ => return None,
    }
    Some(())
}

fn exchange(this: Instruction, ops: &mut Vec<Op>) -> Option<()> {
    let Instruction { r, s, extra, .. } = this;
    let (only_reads, only_writes) = (this.t == ZERO && this.imm == 0, r == DISCARD);
    match extra {
        special::PS if only_reads => ops.extend(read_status(r)),
        special::PS => write_status(s, r, ops),
        special::LEND if only_writes => ops.push(exit_if(s, NotEqual, LEND)),
        special::WINDOWSTART if only_reads => ops.extend([
            windows::read_base(T0),
            Op::alu(Sub, T0, ZERO, T0),
            Op::alu(RotateRight, T0, FRAMES, T0),
            Op::alu(ShiftRight, r, T0, GROUPS),
        ]),
        special::WINDOWSTART if only_writes => {
            ops.extend([
                windows::read_base(T1),
                Op::alu(And, T0, s, bit(GROUPS) - 1),
                Op::alu(Mul, T0, T0, OWN_FRAME),
                Op::alu(RotateRight, FRAMES, T0, T1),
            ]);
            ops.extend(windows::follow_frames());
        }
        special::WINDOWBASE if only_reads => ops.push(windows::read_base(r)),
        special::WINDOWBASE if only_writes => {
            ops.extend([windows::read_base(T0), Op::alu(Sub, T1, s, T0)]);
            windows::rotate(T1, ops);
            ops.extend(windows::follow_frames());
        }
        special::INTENABLE => ops.extend([
            Op::alu(Xor, T0, s, INTENABLE),
            exit_if(T0, AnyBits, INTERRUPT),
            Op::copy(T1, s),
            Op::copy(r, INTENABLE),
            Op::copy(INTENABLE, T1),
        ]),
        special::CPENABLE => enable_coprocessors(s, r, ops),
        CCOUNT | GPIO_IN if only_reads && this.loop_end == LoopEnd::No => {
            ops.push(Op::ReadSystemRegister(r, extra));
        }
        _ => return None,
    }
    Some(())
}

fn read_status(to: Slot) -> Option<Op> {
    (to != DISCARD).then(|| Op::alu(Or, to, PS, CALLINC))
}

fn check_level(status: Slot) -> [Op; 2] {
    [
        Op::alu(And, T0, status, INTLEVEL.mask()),
        exit_if(T0, Condition::Less, FAST_PATH_LEVEL),
    ]
}

fn write_status(new: Slot, old: Slot, ops: &mut Vec<Op>) {
    ops.extend(check_level(new));
    ops.push(Op::copy(T1, new));
    ops.extend(read_status(old));
    ops.extend([
        Op::alu(And, PS, T1, STORED),
        Op::alu(And, CALLINC, T1, CALL_INCREMENT.mask()),
        Op::alu(And, UNAVAILABLE, UNAVAILABLE, APART_FROM_PS),
        Op::alu(And, T0, T1, EXCM),
        Op::alu(ShiftLeft, T0, T0, (needs::LOOPS / EXCM).ilog2()),
        Op::alu(Or, UNAVAILABLE, T0, UNAVAILABLE),
        Op::alu(And, T2, FRAMES, needs::FREE_REGISTERS),
        Op::alu(And, T1, T1, WOE | EXCM),
        Op::copy(T0, needs::WINDOWS),
        Op::MoveIf(Test::new(T1, Equal, WOE), T0, T2),
        Op::alu(Or, UNAVAILABLE, T0, UNAVAILABLE),
    ]);
}

/// `rfe`, `rfwo` or `rfwu`.
fn leave_handler(kind: System, ops: &mut Vec<Op>) {
    ops.extend(check_level(PS));
    ops.push(exit_if(PS, NoBits, WOE));
    if kind != System::Rfe {
        ops.extend([
            match kind {
                System::Rfwu => Op::alu(Or, FRAMES, FRAMES, OWN_FRAME),
                _ => Op::alu(And, FRAMES, FRAMES, !OWN_FRAME),
            },
            Op::alu(ShiftRight, T1, PS, OWB.mask().trailing_zeros()),
            windows::read_base(T0),
            Op::alu(Sub, T1, T1, T0),
        ]);
        windows::rotate(T1, ops);
    }
    ops.extend([
        Op::alu(And, PS, PS, !EXCM),
        Op::alu(And, UNAVAILABLE, UNAVAILABLE, APART_FROM_PS),
    ]);
    ops.extend(windows::note_frames());
    ops.push(jump(EPC1, 0, None));
}

fn enable_coprocessors(new: Slot, old: Slot, ops: &mut Vec<Op>) {
    ops.extend([
        Op::alu(And, T1, new, 0xff),
        Op::copy(old, CPENABLE),
        Op::copy(CPENABLE, T1),
        Op::alu(Or, UNAVAILABLE, UNAVAILABLE, COPROCESSORS),
    ]);
    for (number, flag) in [(FPU_COPROCESSOR, needs::FPU), (PIE_COPROCESSOR, needs::PIE)] {
        ops.extend([
            Op::alu(And, T0, T1, bit(number)),
            Op::alu(ShiftLeft, T0, T0, flag.ilog2() - number),
            Op::alu(Xor, UNAVAILABLE, T0, UNAVAILABLE),
        ]);
    }
}
