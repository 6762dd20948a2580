//! The functions of Vol 3, Part H, 2.2, under their names there.

use aes::Aes128;
use cmac::{Cmac, KeyInit, Mac};
use p256::elliptic_curve::sec1::ToSec1Point;
use p256::{PublicKey, SecretKey};

use crate::air::encrypt_block as e;
use crate::bytes::fields;
use crate::names::Address;
use crate::random::Random;

const SALT: u128 = 0x6c88_8391_aaf5_a538_6037_0bdb_5a60_83be;
const UNCOMPRESSED: u8 = 4;
/// The top two bits of a private address that can be resolved.
const RESOLVABLE: u8 = 0b01;

/// Of a point, with the least significant byte first.
pub type Coordinate = [u8; 32];

/// The message is as PDUs have numbers, so its fields are in reverse.
fn cmac(key: u128, mut message: Vec<u8>) -> u128 {
    message.reverse();
    let mac = Cmac::<Aes128>::new(&key.to_be_bytes().into()).chain_update(message);
    u128::from_be_bytes(mac.finalize().into_bytes().into())
}

fn typed(address: Address) -> Vec<u8> {
    fields![address.bytes, address.kind()]
}

fn number(bytes: Vec<u8>) -> u128 {
    bytes
        .iter()
        .rev()
        .fold(0, |sum, it| sum << 8 | u128::from(*it))
}

pub fn c1(
    key: u128,
    random: u128,
    [request, response]: [[u8; 7]; 2],
    [a, b]: [Address; 2],
) -> u128 {
    let p1 = number(fields![a.kind(), b.kind(), request, response]);
    e(key, e(key, random ^ p1) ^ number(fields![b.bytes, a.bytes]))
}

pub fn s1(key: u128, r1: u128, r2: u128) -> u128 {
    e(key, r1 << 64 | u128::from(r2 as u64))
}

pub fn f4(u: &Coordinate, v: &Coordinate, x: u128, z: u8) -> u128 {
    cmac(x, fields![z, v, u])
}

/// The MAC key and the long-term key.
pub fn f5(w: &Coordinate, [n1, n2]: [u128; 2], [a1, a2]: [Address; 2]) -> [u128; 2] {
    let t = cmac(SALT, w.to_vec());
    [0_u8, 1].map(|counter| {
        cmac(
            t,
            fields![256_u16, typed(a2), typed(a1), n2, n1, b"eltb", counter],
        )
    })
}

pub fn f6(w: u128, [n1, n2]: [u128; 2], r: u128, io: &[u8], [a1, a2]: [Address; 2]) -> u128 {
    cmac(w, fields![typed(a2), typed(a1), io, r, n2, n1])
}

pub fn g2(u: &Coordinate, v: &Coordinate, x: u128, y: u128) -> u32 {
    cmac(x, fields![y, v, u]) as u32
}

/// Whether a private address was made from this identity key.
pub fn resolves(irk: u128, address: Address) -> bool {
    let (hash, random) = address.bytes.split_at(3);
    let ah = e(irk, number(random.into())).to_le_bytes();
    address.is_random && address.bytes[5] >> 6 == RESOLVABLE && ah.starts_with(hash)
}

fn reversed(bytes: &[u8]) -> Coordinate {
    std::array::from_fn(|index| bytes[31 - index])
}

#[derive(Clone, Debug)]
pub struct KeyPair(SecretKey);

impl KeyPair {
    pub fn new(random: &mut Random) -> Self {
        loop {
            if let Ok(key) = SecretKey::from_slice(&fields![random.block(), random.block()]) {
                return Self(key);
            }
        }
    }

    pub fn public(&self) -> [Coordinate; 2] {
        let point = self.0.public_key().to_sec1_point(false);
        [1, 33].map(|start| reversed(&point.as_bytes()[start..]))
    }

    /// `None` if the point is not on the curve.
    pub fn agree(&self, [x, y]: &[Coordinate; 2]) -> Option<Coordinate> {
        let peer =
            PublicKey::from_sec1_bytes(&fields![UNCOMPRESSED, reversed(x), reversed(y)]).ok()?;
        let shared = p256::ecdh::diffie_hellman(self.0.to_nonzero_scalar(), peer.as_affine());
        Some(reversed(shared.raw_secret_bytes()))
    }
}

/// The sample data of Vol 3, Part H, 2.2 and appendix D.
#[cfg(test)]
mod tests {
    use super::*;

    const N: [u128; 2] = [
        0xd5cb8454_d177733e_ffffb2ec_712baeab,
        0xa6e8e7cc_25a75f6e_216583f7_ff3dc4cf,
    ];

    fn wide(high: u128, low: u128) -> Coordinate {
        fields![low, high].try_into().unwrap()
    }

    fn address(text: &str, is_random: bool) -> Address {
        Address {
            is_random,
            ..text.parse().unwrap()
        }
    }

    #[test]
    fn legacy_pairing_gives_the_sample_data() {
        let pdus = [[1, 1, 0, 0, 0x10, 7, 7], [2, 3, 0, 0, 8, 0, 5]];
        let addresses = [
            address("a1:a2:a3:a4:a5:a6", true),
            address("b1:b2:b3:b4:b5:b6", false),
        ];
        let confirm = c1(0, 0x5783d521_56ad6f0e_6388274e_c6702ee0, pdus, addresses);
        assert_eq!(confirm, 0x1e1e3fef_878988ea_d2a74dc5_bef13b86);
        let key = s1(
            0,
            0x000f0e0d_0c0b0a09_11223344_55667788,
            0x01020304_05060708_99aabbcc_ddeeff00,
        );
        assert_eq!(key, 0x9a1fe1f0_e8b0f49b_5b4216ae_796da062);
    }

    #[test]
    fn secure_connections_give_the_sample_data() {
        let u = wide(
            0x20b003d2_f297be2c_5e2c83a7_e9f9a5b9,
            0xeff49111_acf4fddb_cc030148_0e359de6,
        );
        let v = wide(
            0x55188b3d_32f6bb9a_900afcfb_eed4e72a,
            0x59cb9ac2_f19d7cfb_6b4fdd49_f47fc5fd,
        );
        assert_eq!(f4(&u, &v, N[0], 0), 0xf2c916f1_07a9bd1c_f1eda1be_a974872d);
        assert_eq!(g2(&u, &v, N[0], N[1]), 0x2f9ed5ba);
        let w = wide(
            0xec0234a3_57c8ad05_341010a6_0a397d9b,
            0x99796b13_b4f866f1_868d34f3_73bfa698,
        );
        let addresses = [
            address("56:12:37:37:bf:ce", false),
            address("a7:13:70:2d:cf:c1", false),
        ];
        let [mac_key, key] = f5(&w, N, addresses);
        assert_eq!(mac_key, 0x2965f176_a1084a02_fd3f6a20_ce636e20);
        assert_eq!(key, 0x69867911_69d7cd23_980522b5_94750a38);
        let check = f6(
            mac_key,
            N,
            0x12a3343b_b453bb54_08da42d2_0c2d0fc8,
            &[2, 1, 1],
            addresses,
        );
        assert_eq!(check, 0xe3c47398_9cd0e8c5_d26c0b09_da958f61);
    }

    #[test]
    fn a_private_address_is_resolved_by_its_key_only() {
        let (irk, private) = (
            0xec0234a3_57c8ad05_341010a6_0a397d9b,
            address("70:81:94:0d:fb:aa", true),
        );
        assert!(resolves(irk, private) && !resolves(irk + 1, private));
    }

    #[test]
    fn a_point_off_the_curve_is_refused() {
        let keys = KeyPair::new(&mut Random::new(1));
        assert!(keys.agree(&keys.public()).is_some());
        assert!(keys.agree(&[keys.public()[0], [0; 32]]).is_none());
    }
}
