//! Rotations of the register window.
//!
//! Compilers call with `call8`, so `entry` and `retw` exit for any other increment.

use super::*;
use crate::bits::when;
use crate::core::ANY_STACK;
use crate::exec::{STACK_HIGH, STACK_LOW};
use crate::jit::ir::{BankIndex, Routine};
use crate::xtensa::exceptions::VECTOR_SIZE;
use crate::xtensa::status::{EXCM, OWB};
use crate::xtensa::windows::{GROUPS, OWN_FRAME, row};

/// The increment of `call8`.
const CALL8: u32 = 2;
const ENTRY_LENGTH: u32 = 3;

pub const ROUTINES: [Routine; 2] = [overflow, |ops| underflow(CALL8, ops)];
const OVERFLOW: u8 = 0;
const UNDERFLOW: u8 = 1;

pub fn check_overflow(needs: u32) -> Op {
    Op::TrapIf(Test::new(UNAVAILABLE, AnyBits, needs), OVERFLOW)
}

pub fn enter(pointer: Slot, frame_size: u32, ops: &mut Vec<Op>) {
    ops.extend([
        exit_if(CALLINC, NotEqual, CALL_INCREMENT.with(CALL8)),
        check_overflow(needs::WINDOWS | needs::register(4 * CALL8)),
        Op::WriteBank(row(0), a(0)),
        Op::WriteBank(row(1), a(4)),
    ]);
    let moved = (0..8).filter(|&number| a(number) != pointer);
    ops.push(Op::alu(Sub, pointer, pointer, frame_size));
    ops.extend(moved.map(|number| Op::copy(a(number), a(number + 8))));
    ops.extend([
        Op::ReadBank(a(8), row(4)),
        Op::ReadBank(a(12), row(5)),
        move_base(CALL8),
        forget_frames(),
        Op::alu(RotateRight, T0, FRAMES, CALL8),
        Op::alu(Or, FRAMES, T0, OWN_FRAME),
    ]);
    ops.extend(note_frames());
}

pub fn leave(top_bits: u32, ops: &mut Vec<Op>) {
    let below = GROUPS - CALL8;
    ops.extend([
        Op::alu(Xor, T1, a(0), INCREMENT.with(CALL8)),
        exit_if(T1, AnyBits, INCREMENT.mask()),
        Op::alu(ShiftRight, T0, FRAMES, GROUPS + below),
        Op::TrapIf(Test::new(T0, NotEqual, 1), UNDERFLOW),
        Op::WriteBank(row(2), a(8)),
        Op::WriteBank(row(3), a(12)),
    ]);
    ops.extend((0..8).map(|number| Op::copy(a(number + 8), a(number))));
    ops.extend([
        Op::ReadBank(a(0), row(below)),
        Op::ReadBank(a(4), row(below + 1)),
        Op::copy(CALLINC, CALL_INCREMENT.with(CALL8)),
        move_base(below),
        forget_frames(),
        Op::alu(And, T0, FRAMES, !OWN_FRAME),
        Op::alu(RotateRight, FRAMES, T0, below),
    ]);
    ops.extend(note_frames());
    ops.push(jump(T1, top_bits, None));
}

/// For these slots: an overflow, an underflow, or a rotation by another increment than `call8`'s.
pub fn rare_case(
    this: Instruction,
    pc: u32,
    slot: &mut dyn FnMut(Slot) -> Option<u32>,
    ops: &mut Vec<Op>,
) -> Option<()> {
    let increment = match this.kind {
        Kind::Entry => CALL_INCREMENT.of(slot(CALLINC)?),
        Kind::Retw => Some(INCREMENT.of(slot(a(0))?)).filter(|&it| it != 0)?,
        _ => 0,
    };
    let entered = when(this.kind == Kind::Entry, needs::register(4 * increment));
    let missing = (u32::from(this.needs) | entered) & slot(UNAVAILABLE)?;
    let callers = slot(FRAMES)? & CALLERS;
    let finish = |by: u32, jump: Op, ops: &mut Vec<Op>| {
        rotate(by, ops);
        ops.extend(follow_frames());
        ops.push(jump);
    };
    ops.push(Op::copy(Slot::TRAPPED_AT, pc));
    match this.kind {
        _ if missing & needs::WINDOWS != 0 => return None,
        _ if missing & needs::FREE_REGISTERS != 0 => overflow(ops),
        Kind::Retw if callers == 0 => underflow(increment, ops),
        Kind::Retw if callers.ilog2() == GROUPS - increment => {
            ops.extend([
                Op::alu(And, T1, a(0), !INCREMENT.mask()),
                Op::alu(And, FRAMES, FRAMES, !OWN_FRAME),
                Op::copy(CALLINC, CALL_INCREMENT.with(increment)),
            ]);
            finish(GROUPS - increment, jump(T1, this.extra, None), ops);
        }
        Kind::Entry if this.loop_end == LoopEnd::No => {
            ops.extend([
                Op::alu(Sub, this.s.plus(4 * increment), this.s, this.imm),
                Op::alu(Or, FRAMES, FRAMES, OWN_FRAME << increment),
            ]);
            finish(increment, jump(ZERO, pc + ENTRY_LENGTH, None), ops);
        }
        _ => return None,
    }
    Some(())
}

fn overflow(ops: &mut Vec<Op>) {
    // How far the next frame is, up to three groups, as one of these numbers.
    let measure = |ops: &mut Vec<Op>, [near, middle, far]: [u32; 3]| {
        ops.push(Op::copy(T1, far));
        for (distance, value) in [(2, middle), (1, near)] {
            let is_there = Test::new(FRAMES, AnyBits, bit(distance));
            ops.extend([Op::copy(T0, value), Op::MoveIf(is_there, T1, T0)]);
        }
    };
    ops.push(exit_if(UNAVAILABLE, AnyBits, needs::WINDOWS));
    enter_handler(ops);
    measure(ops, [1, 2, 3]);
    rotate(T1, ops);
    measure(ops, [0, 1, 2].map(|index| 2 * VECTOR_SIZE * index));
    ops.extend([Op::alu(Add, T0, T1, VECBASE), jump(T0, 0, None)]);
}

fn underflow(increment: u32, ops: &mut Vec<Op>) {
    ops.push(exit_if(FRAMES, AnyBits, CALLERS));
    enter_handler(ops);
    rotate(GROUPS - increment, ops);
    ops.push(jump(VECBASE, (2 * increment - 1) * VECTOR_SIZE, None));
}

/// It exits if the stack pointer has bounds, as a rotation changes that.
fn enter_handler(ops: &mut Vec<Op>) {
    ops.extend([
        exit_if(STACK_LOW, NotEqual, ANY_STACK.0),
        exit_if(STACK_HIGH, NotEqual, ANY_STACK.1),
        Op::copy(EPC1, Slot::TRAPPED_AT),
        Op::alu(And, T1, PS, !OWB.mask()),
        read_base(T0),
        Op::alu(ShiftLeft, T0, T0, OWB.mask().trailing_zeros()),
        Op::alu(Or, T0, T0, T1),
        Op::alu(Or, PS, T0, EXCM),
        forget_frames(),
        Op::alu(Or, UNAVAILABLE, UNAVAILABLE, needs::WINDOWS | needs::LOOPS),
    ]);
}

/// By any number of groups, which is not in `T0`. It leaves the needs to the caller.
pub fn rotate(by: impl Into<Operand>, ops: &mut Vec<Op>) {
    let by = by.into();
    ops.extend((0..4).map(|group| Op::WriteBank(row(group), a(4 * group))));
    match by {
        Operand::Constant(by) => ops.push(move_base(by)),
        Operand::Slot(by) => ops.extend([
            Op::alu(ShiftLeft, T0, by, BankIndex::SHIFT),
            Op::alu(Add, UNAVAILABLE, T0, UNAVAILABLE),
        ]),
    }
    ops.extend((0..4).map(|group| Op::ReadBank(a(4 * group), row(group))));
    ops.push(Op::alu(RotateRight, FRAMES, FRAMES, by));
}

/// `WINDOWBASE`.
pub fn read_base(to: Slot) -> Op {
    Op::alu(ShiftRight, to, UNAVAILABLE, BankIndex::SHIFT)
}

fn move_base(by: u32) -> Op {
    Op::alu(Add, UNAVAILABLE, UNAVAILABLE, by << BankIndex::SHIFT)
}

fn forget_frames() -> Op {
    Op::alu(And, UNAVAILABLE, UNAVAILABLE, !needs::FREE_REGISTERS)
}

/// Adds the live frames to the needs, while window exceptions are enabled.
pub fn note_frames() -> [Op; 2] {
    [
        Op::alu(And, T0, FRAMES, needs::FREE_REGISTERS),
        Op::alu(Or, UNAVAILABLE, T0, UNAVAILABLE),
    ]
}

/// Makes the needs follow a change of the frames, whether those exceptions are enabled or not.
pub fn follow_frames() -> [Op; 4] {
    let ([find, add], is_disabled) = (
        note_frames(),
        Test::new(UNAVAILABLE, AnyBits, needs::WINDOWS),
    );
    [
        forget_frames(),
        find,
        Op::MoveIf(is_disabled, T0, ZERO),
        add,
    ]
}
