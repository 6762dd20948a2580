//! The cryptographic accelerators. Each is done as soon as it has its input, but for those that
//! work on big numbers: a loop of their powers would keep the host busy while time stood still.

mod aes;
pub mod cipher;
pub mod digest;
mod ecc;
mod flash_cipher;
mod hmac;
pub mod montgomery;
mod rsa;
mod sha;
mod signature;

use crate::bits::word_bytes;
pub use aes::Aes;
pub use ecc::Ecc;
pub use flash_cipher::FlashCipher;
pub use hmac::Hmac;
pub use rsa::Rsa;
pub use sha::Sha;
pub use signature::Signature;

/// The first bytes of a peripheral's buffer registers.
pub fn bytes_of<const N: usize>(words: &[u32]) -> [u8; N] {
    let mut bytes = word_bytes(words);
    std::array::from_fn(|_| bytes.next().unwrap_or_default())
}
