//! WPA2's keys, from the password down.

use aes_kw::KwAes128;
use hmac::{Hmac, KeyInit, Mac as _};
use sha1::Sha1;

use super::ccmp::Key;
use super::frame::Mac;
use crate::bits::parse_hex;
use crate::random::Random;

pub type MasterKey = [u8; 32];
pub type Nonce = [u8; 32];

const PASSWORD_ROUNDS: u32 = 4096;
const WRAP_BLOCK: usize = 8;
const WRAP_PADDING: u8 = 0xdd;

/// A password of 64 hexadecimal digits is the key itself.
pub fn master_key(password: &str, ssid: &str) -> MasterKey {
    parse_hex(password).unwrap_or_else(|| {
        pbkdf2::pbkdf2_hmac_array::<Sha1, 32>(password.as_bytes(), ssid.as_bytes(), PASSWORD_ROUNDS)
    })
}

/// A new key or nonce.
pub fn draw<const N: usize>(random: &mut Random) -> [u8; N] {
    std::array::from_fn(|_| random.next_u64() as u8)
}

/// What one station and its access point share.
#[derive(Clone, Debug, PartialEq)]
pub struct PairwiseKeys {
    confirmation: Key,
    encryption: Key,
    pub temporal: Key,
}

impl PairwiseKeys {
    pub fn derive(master: &MasterKey, mut addresses: [Mac; 2], mut nonces: [Nonce; 2]) -> Self {
        addresses.sort_unstable();
        nonces.sort_unstable();
        let seed = [addresses.as_flattened(), nonces.as_flattened()].concat();
        let mut stream = expand(master, b"Pairwise key expansion", &seed);
        let mut next_key = || std::array::from_fn(|_| stream.next().unwrap_or_default());
        Self {
            confirmation: next_key(),
            encryption: next_key(),
            temporal: next_key(),
        }
    }

    /// The integrity code of a handshake message.
    pub fn sign(&self, message: &[u8]) -> [u8; 16] {
        let digest = hmac_sha1(&self.confirmation, message);
        std::array::from_fn(|index| digest[index])
    }

    /// Pads and encrypts the data of a handshake message, which is at least a group key.
    pub fn wrap(&self, mut data: Vec<u8>) -> Vec<u8> {
        if !data.len().is_multiple_of(WRAP_BLOCK) {
            data.push(WRAP_PADDING);
            data.resize(data.len().next_multiple_of(WRAP_BLOCK), 0);
        }
        let mut wrapped = vec![0; data.len() + WRAP_BLOCK];
        KwAes128::new((&self.encryption).into())
            .wrap_key(&data, &mut wrapped)
            .expect("the data is whole blocks, and there is room for one more");
        wrapped
    }

    /// The data with its padding, if it was wrapped with these keys.
    pub fn unwrap(&self, wrapped: &[u8]) -> Option<Vec<u8>> {
        let mut data = vec![0; wrapped.len().checked_sub(WRAP_BLOCK)?];
        let cipher = KwAes128::new((&self.encryption).into());
        cipher.unwrap_key(wrapped, &mut data).ok()?;
        Some(data)
    }
}

fn hmac_sha1(key: &[u8], message: &[u8]) -> [u8; 20] {
    let hmac = Hmac::<Sha1>::new_from_slice(key).expect("HMAC takes a key of any size");
    hmac.chain_update(message).finalize().into_bytes().into()
}

/// The standard's pseudo-random function.
fn expand(key: &[u8], label: &[u8], seed: &[u8]) -> impl Iterator<Item = u8> {
    (0..=u8::MAX).flat_map(move |round| hmac_sha1(key, &[label, &[0], seed, &[round]].concat()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::radio::wifi::hex;

    #[test]
    fn passwords_become_the_keys_of_the_standards_examples() {
        let first = "f42c6fc52df0ebef9ebb4b90b38a5f902e83fe1b135a70e23aed762e9710a12e";
        let second = "0dc0d6eb90555ed6419756b9a15ec3e3209b63df707dd508d14581f8982721af";
        assert_eq!(master_key("password", "IEEE")[..], hex(first));
        assert_eq!(
            master_key("ThisIsAPassword", "ThisIsASSID")[..],
            hex(second)
        );
        assert_eq!(master_key(first, "any")[..], hex(first));
    }

    #[test]
    fn expansion_gives_the_standards_example() {
        let stream = expand(&[0x0b; 20], b"prefix", b"Hi There");
        let expected = "bcd4c650b30b9684951829e0d75f9d54b862175ed9f00606e17d8da35402ffee
                        75df78c3d31e0f889f012120c0862beb67753e7439ae242edb8373698356cf5a";
        assert_eq!(stream.take(64).collect::<Vec<_>>(), hex(expected));
    }

    #[test]
    fn wrapping_gives_the_example_of_rfc_3394() {
        let key = std::array::from_fn(|index| index as u8);
        let keys = PairwiseKeys {
            confirmation: key,
            encryption: key,
            temporal: key,
        };
        assert_eq!(
            keys.wrap(hex("00112233445566778899aabbccddeeff")),
            hex("1fa68b0a8112b447 aef34bd8fb5a7b82 9d3e862371d2cfe5")
        );
    }
}
