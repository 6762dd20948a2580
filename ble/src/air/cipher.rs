//! AES-CCM, as a link uses it. Keys and blocks are numbers here, as the specification writes them;
//! packets and HCI carry them with the least significant byte first.

use aes::Aes128;
use aes::cipher::BlockCipherEncrypt;
use ccm::consts::{U4, U13};
use ccm::{AeadInOut, Ccm, KeyInit};

use super::Role;

pub const MIC_SIZE: usize = 4;
/// NESN, SN and MD may change when a packet is sent again, so they are not authenticated.
const AUTHENTICATED: u8 = 0xe3;
const FROM_CENTRAL: u8 = 0x80;

/// The security function `e`. It makes a session key from the long-term key and `SKD_P << 64 | SKD_C`.
pub fn encrypt_block(key: u128, plain: u128) -> u128 {
    let mut block = plain.to_be_bytes().into();
    Aes128::new(&key.to_be_bytes().into()).encrypt_block(&mut block);
    u128::from_be_bytes(block.into())
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cipher {
    pub session_key: u128,
    /// `IV_C` and then `IV_P`, as they were sent.
    pub iv: [u8; 8],
}

impl Cipher {
    /// The payload encrypted, with its MIC. `header` is the PDU's first byte, and `counter` counts
    /// the sender's packets that were not empty.
    pub fn encrypt(&self, sender: Role, counter: u64, header: u8, payload: &[u8]) -> Vec<u8> {
        let mut data = payload.to_vec();
        let mic = self.ccm().encrypt_inout_detached(
            &self.nonce(sender, counter).into(),
            &[header & AUTHENTICATED],
            data.as_mut_slice().into(),
        );
        // Only a payload of 64 KiB is refused, and no packet can hold one.
        data.extend(mic.unwrap_or_default());
        data
    }

    /// The payload in the clear and without its MIC, if that is right.
    pub fn decrypt(
        &self,
        sender: Role,
        counter: u64,
        header: u8,
        payload: &[u8],
    ) -> Option<Vec<u8>> {
        let (data, mic) = payload.split_last_chunk::<MIC_SIZE>()?;
        let mut data = data.to_vec();
        let checked = self.ccm().decrypt_inout_detached(
            &self.nonce(sender, counter).into(),
            &[header & AUTHENTICATED],
            data.as_mut_slice().into(),
            mic.into(),
        );
        checked.ok().map(|()| data)
    }

    fn ccm(&self) -> Ccm<Aes128, U4, U13> {
        Ccm::new(&self.session_key.to_be_bytes().into())
    }

    fn nonce(&self, sender: Role, counter: u64) -> [u8; 13] {
        let mut nonce = [0; 13];
        nonce[..5].copy_from_slice(&counter.to_le_bytes()[..5]);
        nonce[4] &= !FROM_CENTRAL;
        if sender == Role::Central {
            nonce[4] |= FROM_CENTRAL;
        }
        nonce[5..].copy_from_slice(&self.iv);
        nonce
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Vol 6, Part C, 1.
    #[test]
    fn the_sample_data_is_encrypted_and_decrypted() {
        let session_key = encrypt_block(
            0x4c68_3841_39f5_74d8_36bc_f34e_9dfb_01bf,
            0x0213_2435_4657_6879_acbd_cedf_e0f1_0213,
        );
        assert_eq!(session_key, 0x99ad_1b52_26a3_7e3e_058e_3b8e_27c2_c666);
        let cipher = Cipher {
            session_key,
            iv: 0xdeaf_babe_badc_ab24_u64.to_le_bytes(),
        };
        for (sender, header, sent) in [
            (Role::Central, 0x0f, [0x9f, 0xcd, 0xa7, 0xf4, 0x48]),
            (Role::Peripheral, 0x07, [0xa3, 0x4c, 0x13, 0xa4, 0x15]),
        ] {
            assert_eq!(cipher.encrypt(sender, 0, header, &[6]), sent);
            assert_eq!(cipher.decrypt(sender, 0, header, &sent), Some(vec![6]));
            assert_eq!(cipher.decrypt(sender, 1, header, &sent), None);
            assert_eq!(cipher.decrypt(sender, 0, header, &sent[..3]), None);
        }
    }
}
