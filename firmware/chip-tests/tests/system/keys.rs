//! The eFuses, and the blocks that take their keys from them. Each test has a fresh chip.

#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::analog::adc::Attenuation;
    use esp_hal::efuse;
    use esp_hal::hmac::{Hmac, HmacPurpose, KeyId};
    use esp_hal::peripherals::{EFUSE, HMAC, Peripherals};
    use esp_hal::sha::{Sha, Sha256};

    use crate::numbers::{M_PRIME, half, inverting_exponent, prime, r_squared, small};
    use crate::rom::{self, KEY0, USER_BLOCK};
    use crate::{hex, restarted};

    const WR_DIS_USER_BLOCK: u32 = 1 << 22;
    const WR_DIS_KEY_PURPOSE_0: u32 = 1 << 8;
    const RD_DIS_KEY0: u32 = 1 << 0;
    const DS_INVALID_KEY: i32 = 2;
    const DS_INVALID_DIGEST: i32 = 4;

    fn burn(block: u32, words: [u32; 4]) {
        for (index, word) in words.into_iter().enumerate() {
            let first = EFUSE::regs().pgm_data0().as_ptr();
            // SAFETY: there are eight such registers in a row.
            unsafe { first.add(index).write_volatile(word) };
        }
        assert_eq!(
            (rom::ets_efuse_program(block), rom::ets_efuse_read()),
            (0, 0)
        );
    }

    fn user_word() -> u32 {
        EFUSE::regs().rd_usr_data0().read().bits()
    }

    fn hmac(hmac: HMAC, key: KeyId, mut text: &[u8]) -> Option<[u8; 32]> {
        let (mut hmac, mut code) = (Hmac::new(hmac), [0; 32]);
        hmac.init();
        hmac.configure(HmacPurpose::ToUser, key).ok()?;
        while !text.is_empty() {
            text = hmac.update(text).unwrap();
        }
        hmac.finalize(&mut code).unwrap();
        Some(code)
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn the_factory_has_burnt_address_revision_and_calibration() {
        assert_eq!(
            efuse::base_mac_address().as_bytes(),
            hex::<6>("240ac4000110")
        );
        let (revision, calibration) = cfg_select! {
            chip = "esp32c6" => (1, 1700),
            _ => (4, 1926),
        };
        assert_eq!(efuse::chip_revision().combined(), revision);
        let counts = efuse::rtc_calib_cal_code(efuse::AdcCalibUnit::ADC1, Attenuation::_11dB);
        assert_eq!(counts, Some(calibration), "what 1370 mV read as");
        let unique: [u8; 16] = efuse::read_field_le(efuse::OPTIONAL_UNIQUE_ID);
        assert_ne!(unique, [0; 16]);
    }

    #[test]
    fn bits_are_only_ever_set_and_outlast_a_reset() {
        if restarted().is_none() {
            burn(0, [0, 0, 0, 0x1]);
            burn(0, [0, 0, 0, 0x4]);
            burn(USER_BLOCK, [0xc0ff_ee00, 0, 0, 0]);
            esp_hal::system::software_reset();
        }
        assert_eq!(efuse::read_field_le::<u8>(efuse::KEY_PURPOSE_2), 0x5);
        assert_eq!(user_word(), 0xc0ff_ee00);
    }

    #[test]
    fn a_lock_keeps_its_block_or_field_blank() {
        burn(0, [WR_DIS_USER_BLOCK | WR_DIS_KEY_PURPOSE_0, 0, 0, 0]);
        burn(USER_BLOCK, [1, 0, 0, 0]);
        burn(0, [0, 0, 0x8800_0000, 0]);
        let purposes = [efuse::KEY_PURPOSE_0, efuse::KEY_PURPOSE_1];
        assert_eq!(purposes.map(efuse::read_field_le::<u8>), [0, 8]);
        assert_eq!(user_word(), 0);
    }

    /// RFC 4231, test cases 2 and 3.
    #[test]
    fn hmac_uses_a_key_that_firmware_cannot_read(mut chip: Peripherals) {
        rom::burn_key(KEY0, rom::FOR_HMAC, b"Jefe");
        rom::burn_key(KEY0 + 5, rom::FOR_HMAC, &[0xaa; 20]);
        burn(0, [0, RD_DIS_KEY0, 0, 0]);
        assert_eq!(efuse::read_field_le::<[u8; 32]>(efuse::BLOCK_KEY0), [0; 32]);
        assert_eq!(
            hmac(
                chip.HMAC.reborrow(),
                KeyId::Key0,
                b"what do ya want for nothing?"
            ),
            Some(hex(
                "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
            ))
        );
        assert_eq!(
            hmac(chip.HMAC, KeyId::Key5, &[0xdd; 50]),
            Some(hex(
                "773ea91e36800e46854db8ebd09181a72959098b3ef8c122d9635514ced565fe"
            ))
        );
    }

    #[test]
    fn hmac_refuses_a_key_with_another_purpose(mut chip: Peripherals) {
        rom::burn_key(KEY0, rom::FOR_SIGNATURES, b"Jefe");
        assert_eq!(hmac(chip.HMAC.reborrow(), KeyId::Key0, b""), None);
        assert_eq!(hmac(chip.HMAC, KeyId::Key1, b""), None);
    }

    /// The ROM ends a message in a different way for each of these lengths.
    #[test]
    fn hmac_follows_rfc_2104_at_every_edge_of_a_block(chip: Peripherals) {
        let (key, text) = ([0x5a; 32], [0x33; 200]);
        rom::burn_key(KEY0, rom::FOR_HMAC, &key);
        let mut sha = Sha::new(chip.SHA);
        let mut keyed_hash = |pad: u8, text: &[u8]| {
            let (mut hasher, mut digest) = (sha.start::<Sha256>(), [0; 32]);
            for mut piece in [&key.map(|byte| byte ^ pad)[..], &[pad; 32], text] {
                while !piece.is_empty() {
                    piece = hasher.update(piece).unwrap();
                }
            }
            hasher.finish(&mut digest).unwrap();
            digest
        };
        for length in [0, 55, 56, 63, 64, 65, 120, 128, 200] {
            let inner = keyed_hash(0x36, &text[..length]);
            let expected = keyed_hash(0x5c, &inner);
            assert_eq!(rom::hmac(KEY0, &text[..length]), Some(expected), "{length}");
        }
    }

    #[test]
    fn a_signature_needs_the_key_that_sealed_the_private_one() {
        let widen = |words: [u32; 8]| core::array::from_fn(|n| *words.get(n).unwrap_or(&0));
        let private = rom::PrivateKey {
            exponent: widen(inverting_exponent()),
            modulus: widen(prime()),
            r_squared: widen(r_squared()),
            m_prime: M_PRIME,
            last_word: 7,
        };
        let mut sealed = rom::SealedKey {
            last_word: 0,
            iv: [0; 16],
            sealed: [0; 1200],
        };
        rom::ets_aes_enable();
        rom::ets_sha_enable();
        assert_eq!(
            rom::ets_ds_encrypt_params(&mut sealed, &[9; 16], &private, &[1; 32], 0),
            0
        );
        rom::burn_key(KEY0, rom::FOR_SIGNATURES, &[1; 32]);
        rom::burn_key(KEY0 + 1, rom::FOR_SIGNATURES, &[2; 32]);
        rom::ets_hmac_enable();
        rom::ets_ds_enable();
        assert_eq!(rom::ets_ds_start_sign(&small(2), &sealed), DS_INVALID_KEY);
        let sign = |block| {
            let mut signature = [0; 96];
            assert_eq!(
                rom::ets_hmac_calculate_downstream(block, rom::FOR_SIGNATURES),
                0
            );
            assert_eq!(rom::ets_ds_start_sign(&small(2), &sealed), 0);
            (rom::ets_ds_finish_sign(&mut signature, &sealed), signature)
        };
        assert_eq!(sign(KEY0 + 1), (DS_INVALID_DIGEST, [0; 96]));
        assert_eq!(sign(KEY0), (0, widen(half())));
    }
}
