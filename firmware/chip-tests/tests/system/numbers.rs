//! Numbers of many words, least significant first, for the RSA and signature blocks.

/// The order of the curve P-256, from FIPS 186-4. It is prime.
pub fn prime() -> [u32; 8] {
    number("ffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551")
}

/// The inverse of 2 modulo [`prime`]: one more than it, halved.
pub fn half() -> [u32; 8] {
    number("7fffffff800000007fffffffffffffffde737d56d38bcf4279dce5617e3192a9")
}

/// By Fermat's little theorem, this power of a number is its inverse modulo [`prime`].
pub fn inverting_exponent() -> [u32; 8] {
    let mut exponent = prime();
    exponent[0] -= 2;
    exponent
}

/// -1 / [`prime`] mod 2³².
pub const M_PRIME: u32 = 0xee00_bc4f;

/// 2⁵¹² mod [`prime`].
pub fn r_squared() -> [u32; 8] {
    number("66e12d94f3d956202845b2392b6bec594699799c49bd6fa683244c95be79eea2")
}

pub fn small<const N: usize>(value: u32) -> [u32; N] {
    core::array::from_fn(|index| if index == 0 { value } else { 0 })
}

fn number(text: &str) -> [u32; 8] {
    let bytes: [u8; 32] = crate::hex(text);
    core::array::from_fn(|index| u32::from_be_bytes(bytes.as_chunks().0[7 - index]))
}
