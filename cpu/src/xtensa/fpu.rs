//! The FPU's arithmetic, in single precision.
//!
//! The real one divides and takes roots by a fixed sequence of some thirty instructions, which
//! refine an estimate. Here `mkdadj.s` and `mksadj.s` give the whole result, `addexpm.s` moves it to
//! where the sequence leaves it, and `div0.s`, `sqrt0.s`, `nexp01.s`, `addexp.s` and `divn.s` do
//! nothing. The estimates of `recip0.s` and `rsqrt0.s` are as good as they can be.

use super::booleans;
use super::fields::{OP1, OP2, R, T};
use super::registers::{BR, FCR, FLOATS, FSR};
use super::rounding::{self, DIVIDED_BY_ZERO, INEXACT, INVALID, Mode, Rounded};
use crate::bits::{bit, when};
use crate::jit::ir::{Condition, FloatOp, Operand, Slots, Test};

/// The values of `op2`.
pub const ADD: u32 = 0;
pub const SUB: u32 = 1;
pub const MUL: u32 = 2;
pub const MADD: u32 = 4;
pub const MSUB: u32 = 5;
pub const MADDN: u32 = 6;
pub const DIVN: u32 = 7;
pub const ROUND: u32 = 8;
pub const TRUNC: u32 = 9;
pub const FLOOR: u32 = 10;
pub const CEIL: u32 = 11;
pub const FLOAT: u32 = 12;
pub const UFLOAT: u32 = 13;
pub const UTRUNC: u32 = 14;
pub const UNARY: u32 = 15;
/// The values of `t` for that last.
pub const DIV0: u32 = 7;
pub const RECIP0: u32 = 8;
pub const SQRT0: u32 = 9;
pub const RSQRT0: u32 = 10;
pub const NEXP01: u32 = 11;
pub const MKSADJ: u32 = 12;
pub const MKDADJ: u32 = 13;
pub const ADDEXP: u32 = 14;
pub const ADDEXPM: u32 = 15;
/// The value of `op1` for comparisons.
pub const FP1: u32 = 11;

pub const SIGN: u32 = bit(31);
const QUIET: u32 = bit(22);
const DEFAULT_NAN: u32 = 0x7fc0_0000;

/// The rounding mode is not the nearest, or an inexact result would change `FSR`.
pub const UNUSUAL: [Test; 2] = [
    Test {
        condition: Condition::AnyBits,
        a: FCR,
        b: Operand::Constant(0b11),
    },
    Test {
        condition: Condition::NoBits,
        a: FSR,
        b: Operand::Constant(INEXACT),
    },
];

/// What host code can do in place of [`compute`], or for a comparison in place of [`holds`].
pub fn shortcut(bits: u32) -> Option<FloatOp> {
    let [t, op1, op2] = [T, OP1, OP2].map(|it| it.of(bits));
    Some(match (op2, t) {
        _ if op1 == FP1 => {
            use FloatOp::*;
            [None, Some(Equal), Some(Less), Some(LessOrEqual)][op2 as usize / 2 % 4]?
        }
        (ADD, _) => FloatOp::Add,
        (SUB, _) => FloatOp::Sub,
        (MUL, _) => FloatOp::Mul,
        (MADD | MADDN, _) => FloatOp::MulAdd,
        (MSUB, _) => FloatOp::MulSub,
        (FLOAT, _) => FloatOp::FromInteger(t as u8),
        (TRUNC, 0) => FloatOp::Truncate,
        (UNARY, MKDADJ) => FloatOp::Div,
        _ => return None,
    })
}

/// Makes a comparison, and returns only its bit of `BR`.
pub fn holds(slots: &mut Slots, bits: u32, first: u32, second: u32) -> u32 {
    compute_with_flags(slots, bits, first, second) >> R.of(bits) & 1
}

/// Returns the result, which for a comparison is the new `BR`, and adds its flags to `FSR`.
pub fn compute(slots: &mut Slots, bits: u32, first: u32, second: u32) -> u32 {
    match compute_on_host(slots, bits, first, second) {
        Some(result) => result.to_bits(),
        None => compute_with_flags(slots, bits, first, second),
    }
}

/// Nearly all programs round to nearest and never clear `FSR`. An ordinary result then has no flag
/// to add.
#[inline(always)]
fn compute_on_host(slots: &Slots, bits: u32, first: u32, second: u32) -> Option<f32> {
    let [t, r, op1, op2] = [T, R, OP1, OP2].map(|it| it.of(bits));
    let is_usual = Mode::of(slots[FCR]) == Mode::Nearest && slots[FSR] & INEXACT != 0;
    (is_usual && op1 != FP1).then_some(())?;
    let (x, y) = (f32::from_bits(first), f32::from_bits(second));
    let add_product = |x: f32| {
        let addend = f32::from_bits(slots[FLOATS.plus(r)]);
        rounding::unless_tied(f64::from(x) * f64::from(y) + f64::from(addend))
    };
    let result = match op2 {
        ADD => x + y,
        SUB => x - y,
        MUL => x * y,
        MADD | MADDN => add_product(x)?,
        MSUB => add_product(-x)?,
        FLOAT => first as i32 as f32 / bit(t) as f32,
        _ => return None,
    };
    (!rounding::is_extreme(result)).then_some(result)
}

#[inline(never)]
fn compute_with_flags(slots: &mut Slots, bits: u32, first: u32, second: u32) -> u32 {
    let [t, r, op1, op2] = [T, R, OP1, OP2].map(|it| it.of(bits));
    let (mode, third) = (Mode::of(slots[FCR]), slots[FLOATS.plus(r)]);
    let [x, y, z] = [first, second, third].map(|bits| f64::from(f32::from_bits(bits)));
    let scale = f64::from(bit(t));
    let round = |exact, operands: &[u32]| finish(exact, operands, mode);
    let (result, flags) = match op2 {
        _ if op1 == FP1 => {
            let (holds, flags) = compare(op2, first, second);
            (booleans::assign(slots[BR], r, holds), flags)
        }
        ADD => round(rounding::sum(x, y, mode), &[first, second]),
        SUB => round(rounding::sum(x, -y, mode), &[first, second]),
        MUL => round(x * y, &[first, second]),
        MADD => multiply_add(x * y, z, [first, second, third], mode),
        MSUB => multiply_add(-x * y, z, [first, second, third], mode),
        MADDN => (
            multiply_add(x * y, z, [first, second, third], Mode::Nearest).0,
            0,
        ),
        ROUND => to_integer(x * scale, f64::round_ties_even, i32::MAX as u32),
        TRUNC => to_integer(x * scale, f64::trunc, i32::MAX as u32),
        FLOOR => to_integer(x * scale, f64::floor, i32::MAX as u32),
        CEIL => to_integer(x * scale, f64::ceil, i32::MAX as u32),
        UTRUNC => to_integer(x * scale, f64::trunc, u32::MAX),
        FLOAT => round(f64::from(first as i32) / scale, &[]),
        UFLOAT => round(f64::from(first) / scale, &[]),
        _ => match t {
            MKSADJ => round(x.sqrt(), &[first]),
            MKDADJ => divide(x, y, &[first, second], mode),
            _ => {
                let divisor = if t == RSQRT0 { x.sqrt() } else { x };
                let (estimate, flags) = divide(1.0, divisor, &[first], Mode::Nearest);
                (estimate, flags & (INVALID | DIVIDED_BY_ZERO))
            }
        },
    };
    slots[FSR] |= flags;
    result
}

fn is_nan(bits: u32) -> bool {
    f32::from_bits(bits).is_nan()
}

fn is_signalling(bits: u32) -> bool {
    is_nan(bits) && bits & QUIET == 0
}

#[inline(always)]
fn finish(exact: f64, operands: &[u32], mode: Mode) -> Rounded {
    match exact.is_nan() {
        false => rounding::to_single(exact, mode),
        true => propagate_nan(operands),
    }
}

/// Hosts differ in which NaN they give, so theirs is never used.
#[cold]
fn propagate_nan(operands: &[u32]) -> Rounded {
    let signals = operands.iter().copied().any(is_signalling);
    let last = operands.iter().copied().rfind(|&it| is_nan(it));
    last.map_or((DEFAULT_NAN, INVALID), |nan| {
        (nan | QUIET, when(signals, INVALID))
    })
}

#[inline(always)]
fn multiply_add(product: f64, addend: f64, operands: [u32; 3], mode: Mode) -> Rounded {
    let (result, flags) = finish(rounding::sum(product, addend, mode), &operands, mode);
    let is_zero_times_infinity = product.is_nan() && !is_nan(operands[0]) && !is_nan(operands[1]);
    (result, flags | when(is_zero_times_infinity, INVALID))
}

/// A quotient or a root in double precision is so near that to round it again does no harm.
fn divide(dividend: f64, divisor: f64, operands: &[u32], mode: Mode) -> Rounded {
    let (result, flags) = finish(dividend / divisor, operands, mode);
    (
        result,
        flags | when(divisor == 0.0 && dividend.is_normal(), DIVIDED_BY_ZERO),
    )
}

/// A negative number becomes a signed integer, even where `max` is for an unsigned one.
fn to_integer(value: f64, round: impl Fn(f64) -> f64, max: u32) -> Rounded {
    match round(value) {
        whole if whole < i32::MIN.into() => (i32::MIN as u32, INVALID),
        whole if whole < 0.0 && max == u32::MAX => (whole as i32 as u32, INVALID),
        whole if whole <= max.into() => (whole as i64 as u32, when(whole != value, INEXACT)),
        _ => (max, INVALID),
    }
}

/// An odd `op2` also holds if the two are unordered.
fn compare(op2: u32, first: u32, second: u32) -> (bool, u32) {
    let (x, y) = (f32::from_bits(first), f32::from_bits(second));
    let holds = [false, x == y, x < y, x <= y][op2 as usize / 2 % 4];
    let is_unordered = x.is_nan() || y.is_nan();
    let is_olt_or_ole = matches!(op2, 4 | 6);
    let is_invalid = is_signalling(first) || is_signalling(second) || is_unordered && is_olt_or_ole;
    (
        holds || is_unordered && op2 % 2 == 1,
        when(is_invalid, INVALID),
    )
}
