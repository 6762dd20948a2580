//! The ECC accelerator: checks and multiplies points of the curves P-192 and P-256.

use crypto_bigint::{NonZero, U256};

use super::bytes_of;
use crate::bits::{Field, bit, fill_words, when};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::{InterruptFlags, word_index};
use crate::time::Time;

const INT_RAW: u32 = 0x0c;
const INT_CLR: u32 = 0x18;
const CONF: u32 = 0x1c;
/// `K_MEM`, `PX_MEM` and `PY_MEM`, in this order.
const MEMORIES: u32 = 0x100;
const MEMORIES_END: u32 = 0x160;

const START: u32 = bit(0);
const RESET: u32 = bit(1);
const KEY_LENGTH_256: u32 = bit(2);
const WORK_MODE: Field = Field(7, 5);
/// The bits of a mode. In Jacobian coordinates, `K_MEM` holds Z.
const ALSO_MULTIPLIES: u32 = bit(0);
const VERIFIES: u32 = bit(1);
const JACOBIAN: u32 = bit(2);
const VERIFICATION_RESULT: u32 = bit(8);
const CALC_DONE_INT: u32 = bit(0);

const VERIFYING: Time = Time::micros(10);
const MULTIPLYING: Time = Time::millis(5);

/// y² = x³ - 3x + b, modulo p.
struct Curve {
    p: NonZero<U256>,
    b: U256,
    bytes: usize,
}

const fn curve(p: &str, b: &str, bytes: usize) -> Curve {
    Curve {
        p: NonZero::<U256>::new_unwrap(U256::from_be_hex(p)),
        b: U256::from_be_hex(b),
        bytes,
    }
}

const P192: Curve = curve(
    "0000000000000000fffffffffffffffffffffffffffffffeffffffffffffffff",
    "000000000000000064210519e59c80e70fa7e9ab72243049feb8deecc146b9b1",
    24,
);
const P256: Curve = curve(
    "ffffffff00000001000000000000000000000000ffffffffffffffffffffffff",
    "5ac635d8aa3a93e7b3ebbd55769886bc651d06b0cc53b0f63bce3c3e27d2604b",
    32,
);

/// `None` is the point at infinity.
type Point = Option<[U256; 2]>;

impl Curve {
    fn times(&self, a: U256, b: U256) -> U256 {
        a.mul_mod_vartime(&b, &self.p)
    }

    fn plus(&self, a: U256, b: U256) -> U256 {
        a.add_mod(&b, &self.p)
    }

    fn minus(&self, a: U256, b: U256) -> U256 {
        a.sub_mod(&b, &self.p)
    }

    fn over(&self, a: U256, b: U256) -> Option<U256> {
        Some(self.times(a, b.invert_mod(&self.p).into_option()?))
    }

    /// The coordinates may be as large as they like.
    fn affine(&self, [x, y]: [U256; 2], z: U256) -> Point {
        let square = self.times(z, z);
        Some([self.over(x, square)?, self.over(y, self.times(square, z))?])
    }

    fn holds(&self, [x, y]: [U256; 2]) -> bool {
        let factor = self.minus(self.times(x, x), U256::from_u8(3));
        self.times(y, y) == self.plus(self.times(factor, x), self.b)
    }

    fn add(&self, first: Point, second: Point) -> Point {
        let (Some([x1, y1]), Some([x2, y2])) = (first, second) else {
            return first.or(second);
        };
        let slope = if first == second {
            let rise = self.minus(self.times(x1, x1), U256::ONE);
            self.over(self.times(rise, U256::from_u8(3)), self.plus(y1, y1))?
        } else {
            self.over(self.minus(y2, y1), self.minus(x2, x1))?
        };
        let x = self.minus(self.times(slope, slope), self.plus(x1, x2));
        Some([x, self.minus(self.times(slope, self.minus(x1, x)), y1)])
    }

    fn multiply(&self, point: Point, k: U256) -> Point {
        (0..k.bit_width_vartime()).rev().fold(None, |sum, bit| {
            self.add(self.add(sum, sum), point.filter(|_| k.bit_vartime(bit)))
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ecc {
    memories: [[u32; 8]; 3],
    conf: u32,
    flags: InterruptFlags,
    busy_until: Option<Time>,
}

impl Ecc {
    /// Returns how long it takes.
    fn calculate(&mut self) -> Time {
        let curve = if self.conf & KEY_LENGTH_256 != 0 {
            &P256
        } else {
            &P192
        };
        let [k, x, y] = (self.memories.each_ref())
            .map(|words| U256::from_le_slice(&bytes_of::<32>(&words[..curve.bytes / 4])));
        let mode = WORK_MODE.of(self.conf);
        let z = if mode == VERIFIES | JACOBIAN {
            k
        } else {
            U256::ONE
        };
        let point = curve.affine([x, y], z);
        let is_valid = mode & VERIFIES == 0 || point.is_some_and(|point| curve.holds(point));
        self.conf |= when(mode & VERIFIES != 0 && is_valid, VERIFICATION_RESULT);
        if !is_valid || mode & (VERIFIES | ALSO_MULTIPLIES) == VERIFIES {
            return VERIFYING;
        }
        let product = curve.multiply(point, k);
        let [x, y] = product.unwrap_or_default();
        let z = U256::from_u8(product.is_some().into());
        let results = [if mode & JACOBIAN != 0 { z } else { k }, x, y];
        for (memory, result) in self.memories.iter_mut().zip(results) {
            fill_words(memory, result.to_le_bytes().as_ref());
        }
        MULTIPLYING
    }
}

impl Peripheral for Ecc {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            INT_RAW..=INT_CLR => self.flags.read(word_index(offset, INT_RAW)),
            CONF => self.conf | when(self.busy_until.is_some(), START),
            MEMORIES..MEMORIES_END => self.memories.as_flattened()[word_index(offset, MEMORIES)],
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            INT_RAW..=INT_CLR => self.flags.write(word_index(offset, INT_RAW), value),
            CONF if self.busy_until.is_some() => {}
            CONF => {
                let result = when(value & START == 0, self.conf & VERIFICATION_RESULT);
                self.conf = value & !(START | RESET | VERIFICATION_RESULT) | result;
                self.busy_until = (value & START != 0).then(|| cx.now + self.calculate());
            }
            MEMORIES..MEMORIES_END => {
                self.memories.as_flattened_mut()[word_index(offset, MEMORIES)] = value;
            }
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn update(&mut self, cx: &mut Context) {
        let is_done = self.busy_until.take_if(|until| *until <= cx.now).is_some();
        self.flags.raw |= when(is_done, CALC_DONE_INT);
    }

    fn next_event(&self) -> Time {
        self.busy_until.unwrap_or(Time::NEVER)
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_generator_of_p256_has_the_order_that_the_standard_gives() {
        let [x, y, order] = [
            "6b17d1f2e12c4247f8bce6e563a440f277037d812deb33a0f4a13945d898c296",
            "4fe342e2fe1a7f9b8ee7eb4a7c0f9e162bce33576b315ececbb6406837bf51f5",
            "ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551",
        ]
        .map(U256::from_be_hex);
        assert!(P256.holds([x, y]) && !P256.holds([y, x]));
        let last = P256.multiply(Some([x, y]), order.wrapping_sub(&U256::ONE));
        assert_eq!(last, Some([x, P256.minus(U256::ZERO, y)]));
        assert_eq!(P256.multiply(Some([x, y]), order), None);
    }
}
