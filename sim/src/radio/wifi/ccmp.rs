//! CCMP, the cipher of WPA2 and of ESP-NOW.
//!
//! A protected frame's body is an 8-byte header, the data, and an 8-byte integrity code. Drivers
//! lay frames out in that way and leave the cipher to the hardware, so the two are apart here too.

use aes::Aes128;
use ccm::consts::{U8, U13};
use ccm::{AeadInOut, Ccm, KeyInit};

use super::frame::{Frame, ORDER, PROTECTED};

pub type Key = [u8; 16];
type Cipher = Ccm<Aes128, U8, U13>;

const HEADER_SIZE: usize = 8;
const CODE_SIZE: usize = 8;
const EXTENDED_IV: u8 = 0x20;
const KEY_ID_SHIFT: u8 = 6;
const NONCE_FOR_MANAGEMENT: u8 = 0x10;
/// What may change when a frame is sent again is not authenticated.
const DATA_SUBTYPE: u8 = 0x70;
const RETRY_AND_POWER_FLAGS: u8 = 0x38;

/// Marks a frame as protected and makes room in it, for [`encrypt`].
pub fn wrap(frame: Frame, key_id: u8, packet_number: u64) -> Vec<u8> {
    let [n0, n1, n2, n3, n4, n5, ..] = packet_number.to_le_bytes();
    let header = [
        n0,
        n1,
        0,
        EXTENDED_IV | key_id << KEY_ID_SHIFT,
        n2,
        n3,
        n4,
        n5,
    ];
    let mut bytes = [frame.header(), &header, frame.body(), &[0; CODE_SIZE]].concat();
    bytes[1] |= PROTECTED;
    bytes
}

/// What lies between a protected frame's CCMP header and its code.
pub fn data(frame: Frame<'_>) -> Option<&[u8]> {
    let body = frame.body();
    body.get(HEADER_SIZE..body.len().checked_sub(CODE_SIZE)?)
}

/// Encrypts the data and fills in the code.
pub fn encrypt(frame: Frame, key: &Key) -> Option<Vec<u8>> {
    let mut data = data(frame)?.to_vec();
    let buffer = data.as_mut_slice().into();
    let code = Cipher::new(key.into())
        .encrypt_inout_detached(&nonce(frame)?.into(), &authenticated(frame), buffer)
        .ok()?;
    Some([frame.header(), &frame.body()[..HEADER_SIZE], &data, &code].concat())
}

/// The same frame with its data in the clear, if the key is the right one and nothing was changed.
pub fn decrypt(frame: Frame, key: &Key) -> Option<Vec<u8>> {
    let mut data = data(frame)?.to_vec();
    let code: &[u8; CODE_SIZE] = frame.body().last_chunk()?;
    let buffer = data.as_mut_slice().into();
    Cipher::new(key.into())
        .decrypt_inout_detached(
            &nonce(frame)?.into(),
            &authenticated(frame),
            buffer,
            code.into(),
        )
        .ok()?;
    Some([frame.header(), &frame.body()[..HEADER_SIZE], &data, code].concat())
}

/// Both steps at once, for a sender that is no chip.
pub fn protect(plain: &[u8], key: &Key, key_id: u8, packet_number: u64) -> Option<Vec<u8>> {
    let wrapped = wrap(Frame::parse(plain)?, key_id, packet_number);
    encrypt(Frame::parse(&wrapped)?, key)
}

/// The data of a protected frame, in the clear.
pub fn open(frame: Frame, key: &Key) -> Option<Vec<u8>> {
    Some(data(Frame::parse(&decrypt(frame, key)?)?)?.to_vec())
}

fn nonce(frame: Frame) -> Option<[u8; 13]> {
    let &[n0, n1, _, _, n2, n3, n4, n5] = frame.body().first_chunk()?;
    let flags = match frame.is_data() {
        true => frame.traffic_id().unwrap_or(0),
        false => NONCE_FOR_MANAGEMENT,
    };
    let number = [n5, n4, n3, n2, n1, n0];
    let nonce = [&[flags][..], &frame.transmitter(), &number].concat();
    nonce.try_into().ok()
}

fn authenticated(frame: Frame) -> Vec<u8> {
    let subtype = if frame.is_data() { DATA_SUBTYPE } else { 0 };
    let order = frame.traffic_id().map_or(0, |_| ORDER);
    let flags = frame.flags() & !(RETRY_AND_POWER_FLAGS | order) | PROTECTED;
    let mut bytes = vec![frame.kind() & !subtype, flags];
    bytes.extend([frame.receiver(), frame.transmitter(), frame.third_address()].as_flattened());
    bytes.extend([frame.fragment_number(), 0]);
    bytes.extend(frame.fourth_address().into_iter().flatten());
    bytes.extend(frame.traffic_id().into_iter().flat_map(|id| [id, 0]));
    bytes
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;
    use crate::radio::wifi::frame::{self, DATA, Mac};
    use crate::radio::wifi::hex;

    fn protect(plain: &[u8], key: &[u8], number: u64) -> Vec<u8> {
        super::protect(plain, key.try_into().unwrap(), 0, number).unwrap()
    }

    #[test]
    fn data_is_protected_as_in_the_standards_example() {
        let header = "0848 c32c 0fd2e128a57c 5030f1844408 abaea5b8fcba 8033";
        let plain = hex(&format!(
            "{header} f8ba1a55d02f85ae967bb62fb6cda8eb7e78a050"
        ));
        let key = hex("c97c1f67ce371185514a8a19f2bdd52f");
        let body = "0ce70020769703b5 f3d0a2fe9a3dbf2342a643e43246e80c3c04d019 7845ce0b16f97623";
        assert_eq!(
            protect(&plain, &key, 0xb503_9776_e70c),
            hex(&format!("{header} {body}"))
        );
    }

    #[test]
    fn a_deauthentication_is_protected_as_in_the_standards_example() {
        let rest = "0000 020000000100 020000000000 020000000000 6000";
        let key = hex("66ed21042f9f26d7115706e40414cf2e");
        assert_eq!(
            protect(&hex(&format!("c000 {rest} 0200")), &key, 1),
            hex(&format!(
                "c040 {rest} 0100002000000000 1d07 cafd0409bb8bafef"
            ))
        );
    }

    proptest! {
        #![proptest_config(crate::testing::seeded(128))]

        #[test]
        fn only_the_unchanged_frame_opens_and_only_with_its_key(
            key in any::<Key>(), addresses in any::<[Mac; 3]>(), body in vec(any::<u8>(), 0..70),
            number in any::<u32>(), place in any::<prop::sample::Index>(),
        ) {
            let mut sealed = protect(&frame::build(DATA, 0, addresses, 1, &body), &key, number.into());
            let open = |bytes: &[u8], key: Key| open(Frame::parse(bytes)?, &key);
            prop_assert_eq!(open(&sealed, key), Some(body));
            prop_assert_eq!(open(&sealed, key.map(|byte| !byte)), None);
            prop_assert_eq!(open(&sealed[..place.index(sealed.len())], key), None);
            let covered: Vec<_> = (4..22).chain(28..sealed.len()).collect();
            sealed[*place.get(&covered)] ^= 1;
            prop_assert_eq!(open(&sealed, key), None);
        }
    }
}
