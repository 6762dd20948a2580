//! Rotations of the register window.
//!
//! Compilers call with `call8`, so `entry` and `retw` exit for any other increment.

use super::*;
use crate::xtensa::windows::{GROUPS, OWN_FRAME, row};

/// The increment of `call8`.
pub const CALL8: u32 = 2;

/// It has been checked that no live frame starts at `a4` or at `a8`.
pub fn enter(pointer: Slot, frame_size: u32, ops: &mut Vec<Op>) {
    ops.extend([
        exit_if(CALLINC, NotEqual, CALL_INCREMENT.with(CALL8)),
        Op::WriteBank(row(0), a(0)),
        Op::WriteBank(row(1), a(4)),
    ]);
    let moved = (0..8).filter(|&number| a(number) != pointer);
    ops.push(Op::alu(Sub, pointer, pointer, frame_size));
    ops.extend(moved.map(|number| Op::copy(a(number), a(number + 8))));
    ops.extend([
        Op::ReadBank(a(8), row(4)),
        Op::ReadBank(a(12), row(5)),
        Op::alu(RotateRight, T0, FRAMES, CALL8),
        Op::alu(Or, FRAMES, T0, OWN_FRAME),
    ]);
    move_base(CALL8, ops);
    note_frames(ops);
}

pub fn leave(top_bits: u32, ops: &mut Vec<Op>) {
    let below = GROUPS - CALL8;
    ops.extend([
        Op::alu(Xor, T1, a(0), INCREMENT.with(CALL8)),
        exit_if(T1, AnyBits, INCREMENT.mask()),
        Op::alu(ShiftRight, T0, FRAMES, GROUPS + below),
        exit_if(T0, NotEqual, 1),
        Op::WriteBank(row(2), a(8)),
        Op::WriteBank(row(3), a(12)),
    ]);
    ops.extend((0..8).map(|number| Op::copy(a(number + 8), a(number))));
    ops.extend([
        Op::ReadBank(a(0), row(below)),
        Op::ReadBank(a(4), row(below + 1)),
        Op::copy(CALLINC, CALL_INCREMENT.with(CALL8)),
        Op::alu(And, T0, FRAMES, !OWN_FRAME),
        Op::alu(RotateRight, FRAMES, T0, below),
    ]);
    move_base(below, ops);
    note_frames(ops);
    ops.push(jump(T1, top_bits, None));
}

/// By any number of groups, which is not in `T0`. It leaves `UNAVAILABLE` to the caller.
pub fn rotate(by: impl Into<Operand> + Copy, ops: &mut Vec<Op>) {
    ops.extend((0..4).map(|group| Op::WriteBank(row(group), a(4 * group))));
    move_base(by, ops);
    ops.extend((0..4).map(|group| Op::ReadBank(a(4 * group), row(group))));
    ops.push(Op::alu(RotateRight, FRAMES, FRAMES, by));
}

fn move_base(by: impl Into<Operand>, ops: &mut Vec<Op>) {
    ops.extend([
        Op::alu(Add, T0, WINDOWBASE, by),
        Op::alu(And, WINDOWBASE, T0, GROUPS - 1),
    ]);
}

/// Makes `UNAVAILABLE` follow `FRAMES`, while window exceptions are enabled.
pub fn note_frames(ops: &mut Vec<Op>) {
    ops.extend([
        Op::alu(And, UNAVAILABLE, UNAVAILABLE, !needs::FREE_REGISTERS),
        Op::alu(And, T0, FRAMES, needs::FREE_REGISTERS),
        Op::alu(Or, UNAVAILABLE, T0, UNAVAILABLE),
    ]);
}

/// The same, whether they are or not.
pub fn note_frames_if_enabled(ops: &mut Vec<Op>) {
    ops.extend([
        Op::alu(And, UNAVAILABLE, UNAVAILABLE, !needs::FREE_REGISTERS),
        Op::alu(And, T0, FRAMES, needs::FREE_REGISTERS),
        Op::MoveIf(Test::new(UNAVAILABLE, AnyBits, needs::WINDOWS), T0, ZERO),
        Op::alu(Or, UNAVAILABLE, T0, UNAVAILABLE),
    ]);
}
