//! The interpreter's common instructions: arithmetic, jumps and memory.

use super::instruction::Kind::*;
use super::instruction::{Instruction, LoopEnd, System, Unit};
use super::registers::{
    ACCLO, CALLINC, FRAMES, LBEG, LCOUNT, LEND, SAR, SCOMPARE1, UNAVAILABLE, a,
};
use super::status::CALL_INCREMENT;
use super::windows::{self, CALLERS, INCREMENT};
use super::{booleans, fpu, loops, mac16};
use crate::bits::sign_extend;
use crate::core::Access;
use crate::exec::Step;
use crate::jit::ir::{AluOp, Condition, Helper, Slots, Width, shift_pair};
use crate::memory::GuestMemory;

/// By [`Unit`].
pub const HELPERS: [Helper; 4] = [fpu::compute, mac16::compute, booleans::compute, fpu::holds];

#[inline(always)]
fn is_available(this: &Instruction, x: &Slots) -> bool {
    u32::from(this.needs) & x[UNAVAILABLE] == 0
}

#[inline(always)]
pub fn execute(
    this: &Instruction,
    next: impl FnOnce() -> u32,
    x: &mut Slots,
    memory: &mut GuestMemory,
) -> Step {
    match operate(this, x, memory) {
        Some(Step::Next) if this.loop_end != LoopEnd::No => {
            loops::repeat(x, next()).map_or(Step::Next, Step::Jump)
        }
        step => step.unwrap_or(Step::Stop),
    }
}

#[inline(always)]
fn operate(this: &Instruction, x: &mut Slots, memory: &mut GuestMemory) -> Option<Step> {
    is_available(this, x).then_some(())?;
    let (s, t, b, imm) = (x[this.s], x[this.t], this.b(x), this.imm);
    let branch = |condition: Condition, a, b| match condition.holds(a, b) {
        true => Some(Step::Jump(this.extra)),
        false => Some(Step::Next),
    };
    x[this.r] = match this.kind {
        Nop => return Some(Step::Next),
        Alu(op) => op.apply(s, b),
        Divide(op) => (t != 0).then(|| op.apply(s, t))?,
        SubScaled => (s << imm).wrapping_sub(t),
        Extract => s >> imm & this.extra,
        SignExtend => sign_extend(s, u32::BITS - imm),
        Clamp => (s as i32).max(!imm as i32).min(imm as i32) as u32,
        Abs => (s as i32).unsigned_abs(),
        Select(condition) if condition.holds(s, t) => s,
        Select(_) => t,
        MoveIf(condition) if condition.holds(t, imm) => s,
        MoveIf(_) => return Some(Step::Next),
        Mul16(extend) => (extend.apply(s << 16, 16)).wrapping_mul(extend.apply(t << 16, 16)),
        Nsa => (s ^ sign_of(s)).leading_zeros() - 1,
        ShiftPair => shift_pair(s, t, x[SAR]),
        Sra => shift_pair(sign_of(t), t, x[SAR]),
        SetShift { is_left: false } => s << imm & 31,
        SetShift { is_left: true } => 32 - (s << imm & 31),
        Exchange => {
            x[this.s] = x[this.r] & imm;
            s
        }
        Compute(unit) => HELPERS[unit as usize](x, this.extra, s, t),
        Load(width) => extend(width, memory.load(s.wrapping_add(b), width.size())?),
        Store(width) => {
            let is_done = memory.store(s.wrapping_add(b), width.size(), x[this.r]);
            return is_done.then_some(Step::Next);
        }
        LoadThenAdd | StoreThenAdd | AddThenLoad => return transfer_and_add(this, x, memory),
        Branch(condition) => return branch(condition, s, b),
        BranchOnInverse(condition) => return branch(condition, !s, t),
        BranchOnBit(condition) => return branch(condition, s, 1_u32.wrapping_shl(t)),
        Loop(skip) => {
            (x[LCOUNT], x[LBEG], x[LEND]) = (s.wrapping_sub(1), imm, this.extra);
            return skip.map_or(Some(Step::Next), |condition| branch(condition, 0, s));
        }
        Entry => return windows::enter(x, this.s, imm).map(|()| Step::Next),
        Movsp => (x[FRAMES] & CALLERS != 0).then_some(s)?,
        Jump => return Some(Step::Jump(s.wrapping_add(this.extra))),
        Call => {
            x[this.r] = imm;
            if this.r != a(0) {
                x[CALLINC] = CALL_INCREMENT.with(INCREMENT.of(imm));
            }
            return Some(Step::Jump(s.wrapping_add(this.extra)));
        }
        Retw => return Some(Step::Jump(windows::leave(x)? | this.extra)),
        System(_) => return None,
        Guarded => return Some(Step::Guarded),
    };
    Some(Step::Next)
}

#[inline(always)]
fn sign_of(value: u32) -> u32 {
    AluOp::ShiftRightSigned.apply(value, 31)
}

#[inline(always)]
fn extend(width: Width, value: u32) -> u32 {
    match width {
        Width::I16 => sign_extend(value, 16),
        _ => value,
    }
}

#[inline(never)]
fn transfer_and_add(this: &Instruction, x: &mut Slots, memory: &mut GuestMemory) -> Option<Step> {
    let value = match data_access(this, x)? {
        Access::Load { address, size } => memory.load(address, size)?,
        Access::Store {
            address,
            size,
            value,
        } => memory.store(address, size, value).then_some(0)?,
        Access::SystemRegister { .. } => return None,
    };
    complete(this, value, x);
    Some(Step::Next)
}

#[inline(always)]
pub fn data_access(this: &Instruction, x: &Slots) -> Option<Access> {
    is_available(this, x).then_some(())?;
    let (offset, size) = match this.kind {
        Load(width) | Store(width) => (this.b(x), width.size()),
        LoadThenAdd | StoreThenAdd => (0, 4),
        AddThenLoad => (this.imm, 4),
        _ => return None,
    };
    let (address, value) = (x[this.s].wrapping_add(offset), x[this.r]);
    Some(match this.kind {
        Store(_) | StoreThenAdd => Access::Store {
            address,
            size,
            value,
        },
        _ => Access::Load { address, size },
    })
}

#[inline(always)]
pub fn complete(this: &Instruction, value: u32, x: &mut Slots) {
    let s = x[this.s];
    match this.kind {
        Load(width) => x[this.r] = extend(width, value),
        Store(_) => {}
        LoadThenAdd => (x[this.s], x[this.r]) = (s.wrapping_add(this.b(x)), value),
        StoreThenAdd => x[this.s] = s.wrapping_add(this.b(x)),
        AddThenLoad => {
            if this.extra != 0 {
                x[ACCLO] = HELPERS[Unit::Mac16 as usize](x, this.extra, s, x[this.t]);
            }
            (x[this.s], x[this.r]) = (s.wrapping_add(this.imm), value);
        }
        // It comes to the chip only to store.
        System(System::S32c1i) => x[this.r] = x[SCOMPARE1],
        _ => x[this.r] = value,
    }
}
