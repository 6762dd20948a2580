//! What a word may be in any of a loop's coming iterations, and arithmetic on that.

use crate::jit::ir::AluOp::{self, *};

const SIGN: u32 = 1 << 31;

/// The values from `low` to `low + width`, which may wrap around through zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The one in the first iteration.
    pub(super) first: u32,
    low: u32,
    width: u32,
}

/// A comparison that is not the same in all iterations, with a guess at the share of them in which
/// it is.
pub struct Undecided(pub f32);

impl Interval {
    #[inline]
    pub fn exactly(value: u32) -> Self {
        Self::moving(value, 0)
    }

    /// A count that starts at `first`, and goes at most this far.
    #[inline]
    pub fn moving(first: u32, by: i64) -> Self {
        Self::new(
            first,
            first.wrapping_add(by.min(0) as u32),
            by.unsigned_abs(),
        )
    }

    #[inline]
    pub(super) fn new(first: u32, low: u32, width: u64) -> Self {
        let width = width.min(u32::MAX.into()) as u32;
        Self { first, low, width }
    }

    #[inline]
    pub(super) fn any(first: u32) -> Self {
        Self::new(first, 0, u64::MAX)
    }

    /// It takes a reference, because reading two fields as one stalls just after they were written.
    #[inline(always)]
    pub(super) fn plus(&self, addend: u32) -> Self {
        Self {
            first: self.first.wrapping_add(addend),
            low: self.low.wrapping_add(addend),
            width: self.width,
        }
    }

    #[inline]
    pub(super) fn exact(self) -> Option<u32> {
        (self.width == 0).then_some(self.first)
    }

    pub(super) fn contains(self, value: u32) -> bool {
        value.wrapping_sub(self.low) <= self.width
    }

    #[inline(always)]
    fn bounds(self) -> (u32, u32) {
        let high = self.low.checked_add(self.width);
        high.map_or((0, u32::MAX), |high| (self.low, high))
    }

    /// Signed values are put into the order of unsigned ones.
    #[inline(always)]
    pub(super) fn ordered(self, is_signed: bool) -> Self {
        self.plus(if is_signed { SIGN } else { 0 })
    }

    /// The bits from the highest that varies down.
    fn varying(self) -> u32 {
        let (low, high) = self.bounds();
        (u32::MAX.checked_shr((low ^ high).leading_zeros())).unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn calculate(self, op: AluOp, other: Self) -> Self {
        let first = op.apply(self.first, other.first);
        let (low, width) = match self.width | other.width {
            0 => (first, 0),
            _ if op == Sub && other.width == 0 => (self.low.wrapping_sub(other.first), self.width),
            _ => self.reach(op, other, first),
        };
        Self { first, low, width }
    }

    /// Two words come back in registers. Three would go through memory, and stall the reader.
    #[inline(never)]
    fn reach(self, op: AluOp, other: Self, first: u32) -> (u32, u32) {
        let Self { low, width, .. } = self.spread(op, other, first);
        (low, width)
    }

    fn spread(self, op: AluOp, other: Self, first: u32) -> Self {
        let widths = u64::from(self.width) + u64::from(other.width);
        let constant = other.first;
        let rising = |(low, high)| {
            let [low, high] = [low, high].map(|end| op.apply(end, constant));
            Self::new(first, low, high.wrapping_sub(low).into())
        };
        let scaled = |factor: u32| {
            let width = u64::from(self.width) * u64::from(factor);
            Self::new(first, self.low.wrapping_mul(factor), width)
        };
        // A bit that either has is in their sum, unless both have it.
        let either = || {
            let ((low, high), (others_low, others_high)) = (self.bounds(), other.bounds());
            let least = low.max(others_low);
            Self::new(
                first,
                least,
                (high.saturating_add(others_high) - least).into(),
            )
        };
        match op {
            Add => Self::new(first, self.low.wrapping_add(other.low), widths),
            Sub => {
                let most = other.low.wrapping_add(other.width);
                Self::new(first, self.low.wrapping_sub(most), widths)
            }
            AddTimes2 => scaled(2).spread(Add, other, first),
            AddTimes4 => scaled(4).spread(Add, other, first),
            AddTimes8 => scaled(8).spread(Add, other, first),
            And | Or | Xor | Mul | MulHigh if self.width == 0 => other.spread(op, self, first),
            Or if other.width != 0 => either(),
            _ if other.width != 0 => Self::any(first),
            DivSigned | RemSigned if (self.bounds().1 | constant) & SIGN == 0 => {
                self.spread(if op == DivSigned { Div } else { Rem }, other, first)
            }
            Rem if constant != 0 => match self.bounds() {
                (low, high) if low / constant == high / constant => rising((low, high)),
                _ => Self::new(first, 0, u64::from(constant) - 1),
            },
            ShiftLeft => scaled(1_u32.wrapping_shl(constant)),
            Mul => scaled(constant),
            ShiftRight | MulHigh | Div => rising(self.bounds()),
            ShiftRightSigned => {
                let (low, high) = self.ordered(true).bounds();
                rising((low ^ SIGN, high ^ SIGN))
            }
            And | Or | Xor if constant & self.varying() == 0 => rising(self.bounds()),
            And if !constant & self.varying() == 0 => rising(self.bounds()),
            And => Self::new(first, 0, constant.into()),
            Or => either(),
            _ => Self::any(first),
        }
    }

    /// Unsigned.
    #[inline(always)]
    pub(super) fn is_below(self, other: Self) -> Result<bool, Undecided> {
        let ((low, high), (others_low, others_high)) = (self.bounds(), other.bounds());
        if high < others_low || low >= others_high {
            return Ok(high < others_low);
        }
        Err(self.meeting(other))
    }

    #[inline(never)]
    fn meeting(self, other: Self) -> Undecided {
        let wrap = |interval: Self| {
            (interval.low.checked_add(interval.width).is_none())
                .then(|| interval.share_before(0))?
        };
        let meetings = [
            self.share_before(other.first),
            other.share_before(self.first),
            wrap(self),
            wrap(other),
        ];
        let soonest = meetings.into_iter().flatten().reduce(f32::min);
        Undecided(soonest.unwrap_or(0.5))
    }

    /// The same, for two that move together, and of which this is the difference.
    pub(super) fn is_below_by(self, other: Self, difference: Self) -> Option<bool> {
        let ((low, high), (others_low, others_high)) = (self.bounds(), other.bounds());
        let are_near = high.max(others_high) - low.min(others_low) < SIGN;
        let is_negative = difference.ordered(true).is_below(Self::exactly(SIGN));
        is_negative.ok().filter(|_| are_near)
    }

    #[inline(always)]
    pub(super) fn is_zero(self) -> Result<bool, Undecided> {
        match self.share_before(0) {
            Some(share) => Err(Undecided(share)),
            None => Ok(self.first == 0),
        }
    }

    /// How much of its distance it goes before it may be `value`, if it moves and gets there.
    #[inline(always)]
    fn share_before(self, value: u32) -> Option<f32> {
        let [from, to] = [self.first, value].map(|value| value.wrapping_sub(self.low));
        let steps = from.abs_diff(to).saturating_sub(1);
        (self.width != 0 && self.contains(value)).then(|| (steps as f32 + 0.5) / self.width as f32)
    }
}
