//! The arithmetic in single precision on which all FPUs agree.

/// Of a [`Call`](super::Call)'s `a` and `b`, rounded to nearest. It has no result where an FPU
/// might raise any flag but that for an inexact result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// These two add the product to what `to` holds, or subtract it, and round once.
    MulAdd,
    MulSub,
    /// From a signed integer, divided by two to this power, which is below 32.
    FromInteger(u8),
    /// To a signed integer, toward zero.
    Truncate,
    /// These three give 1 or 0.
    Equal,
    Less,
    LessOrEqual,
}

impl FloatOp {
    /// The magnitudes of ordinary results, as bits: no underflow or overflow can have given one.
    pub const LEAST: u32 = f32::MIN_POSITIVE.to_bits() + 1;
    pub const MOST: u32 = f32::MAX.to_bits() - 1;

    /// What [`FromInteger`](Self::FromInteger) multiplies by.
    pub fn scale(power: u8) -> f32 {
        1.0 / (1_u32 << power) as f32
    }

    /// This defines them. A small sum is exact, and so is a product of zero.
    #[cfg(test)]
    pub fn apply(self, a: u32, b: u32, to: u32) -> Option<u32> {
        let [x, y, z] = [a, b, to].map(f32::from_bits);
        let within = |result: f32, is_exact_if_small: bool| {
            let least = if is_exact_if_small { 0 } else { Self::LEAST };
            let is_ordinary = (least..=Self::MOST).contains(&result.abs().to_bits());
            is_ordinary.then_some(result.to_bits())
        };
        let has_zero = x == 0.0 || y == 0.0;
        match self {
            Self::Add => within(x + y, true),
            Self::Sub => within(x - y, true),
            Self::Mul => within(x * y, has_zero),
            Self::Div => within(x / y, false),
            Self::MulAdd => within(x.mul_add(y, z), has_zero),
            Self::MulSub => within((-x).mul_add(y, z), has_zero),
            Self::FromInteger(power) => Some((a as i32 as f32 * Self::scale(power)).to_bits()),
            Self::Truncate => (x.abs() < -(i32::MIN as f32)).then_some(x as i32 as u32),
            Self::Equal => x.partial_cmp(&y).map(|order| order.is_eq().into()),
            Self::Less => x.partial_cmp(&y).map(|order| order.is_lt().into()),
            Self::LessOrEqual => x.partial_cmp(&y).map(|order| order.is_le().into()),
        }
    }
}
