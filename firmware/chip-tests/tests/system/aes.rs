//! The examples of FIPS 197, appendix C, and of NIST SP 800-38A, appendix F.

/// The first three blocks of SP 800-38A's plain text.
pub const PLAIN: &str = "6bc1bee22e409f96e93d7e117393172aae2d8a571e03ac9c9eb76fac45af8e5130c81c46a35ce411e5fbc1191a0a52ef";

#[embedded_test::tests(default_timeout = 3, executor = esp_rtos::embassy::Executor::new())]
mod tests {
    use esp_hal::aes::cipher_modes::{Cbc, Cfb8, Cfb128, Ctr, Ecb, Ofb};
    use esp_hal::aes::dma::AesDmaBackend;
    use esp_hal::aes::{Aes, AesContext, CipherState, Key, Operation};
    use esp_hal::timer::timg::TimerGroup;

    use super::PLAIN;
    use crate::hex;

    const KEY: &str = "2b7e151628aed2a6abf7158809cf4f3c";
    const LONG_KEY: &str = "603deb1015ca71be2b73aef0857d77811f352c073b6108d72d9810a30914dff4";

    fn counting<const N: usize>(first: u8) -> [u8; N] {
        core::array::from_fn(|index| first + index as u8)
    }

    /// In two transfers, so that the second goes on from the IV that the first has left.
    fn check<K: Into<Key> + Copy>(mode: impl Into<CipherState> + Clone, key: K, expected: &str) {
        let chip = chip_tests::init();
        let mut backend = AesDmaBackend::new(chip.AES, chip.DMA_CH1);
        let _running = backend.start();
        let mut text: [u8; 48] = hex(PLAIN);
        for (operation, result) in [(Operation::Encrypt, expected), (Operation::Decrypt, PLAIN)] {
            let mut context = AesContext::new(mode.clone(), operation, key);
            for piece in text.chunks_mut(32) {
                context.process_in_place(piece).unwrap().wait_blocking();
            }
            assert_eq!(text, hex(result));
        }
    }

    #[test]
    fn one_block_with_either_length_of_key() {
        let mut aes = Aes::new(chip_tests::init().AES);
        let plain: [u8; 16] = hex("00112233445566778899aabbccddeeff");
        let (mut short, mut long) = (plain, plain);
        aes.encrypt(&mut short, counting::<16>(0));
        aes.encrypt(&mut long, counting::<32>(0));
        assert_eq!(short, hex("69c4e0d86a7b0430d8cdb78070b4c55a"));
        assert_eq!(long, hex("8ea2b7ca516745bfeafc49904b496089"));
        aes.decrypt(&mut short, counting::<16>(0));
        aes.decrypt(&mut long, counting::<32>(0));
        assert_eq!([short, long], [plain; 2]);
    }

    #[test]
    fn ecb_by_dma() {
        let expected = "3ad77bb40d7a3660a89ecaf32466ef97f5d3d58503b9699de785895a96fdbaaf43b1cd7f598ece23881b00e3ed030688";
        check(Ecb, hex::<16>(KEY), expected);
    }

    #[test]
    fn cbc_by_dma_with_a_long_key() {
        let expected = "f58c4c04d6e5f1ba779eabfb5f7bfbd69cfc4e967edb808d679f777bc6702c7d39f23369a9d9bacfa530e26304231461";
        check(Cbc::new(counting(0)), hex::<32>(LONG_KEY), expected);
    }

    #[test]
    fn ofb_by_dma() {
        let expected = "3b3fd92eb72dad20333449f8e83cfb4a7789508d16918f03f53c52dac54ed8259740051e9c5fecf64344f7a82260edcc";
        check(Ofb::new(counting(0)), hex::<16>(KEY), expected);
    }

    #[test]
    fn ctr_by_dma() {
        let expected = "874d6191b620e3261bef6864990db6ce9806f66b7970fdff8617187bb9fffdff5ae4df3edbd5d35e5b4f09020db03eab";
        check(Ctr::new(counting(0xf0)), hex::<16>(KEY), expected);
    }

    /// The standard gives the first 18 bytes, and OpenSSL the rest.
    #[test]
    fn cfb8_by_dma() {
        let expected = "3b79424c9c0dd436bace9e0ed4586a4f32b9ded50ae3ba69d472e88267fb505270cbad1e257691f7c47c5038297edda3";
        check(Cfb8::new(counting(0)), hex::<16>(KEY), expected);
    }

    #[test]
    fn cfb128_by_dma() {
        let expected = "3b3fd92eb72dad20333449f8e83cfb4ac8a64537a0b3a93fcde3cdad9f1ce58b26751f67a3cbb140b1808cf187a4f4df";
        check(Cfb128::new(counting(0)), hex::<16>(KEY), expected);
    }

    #[test]
    async fn an_interrupt_ends_a_transfer() {
        let chip = chip_tests::init();
        esp_rtos::start(TimerGroup::new(chip.TIMG0).timer0, chip.FROM_CPU_INTR0);
        let mut backend = AesDmaBackend::new(chip.AES, chip.DMA_CH0);
        let _running = backend.start();
        let mut blocks = [hex::<16>(&PLAIN[..32]); 200];
        let mut context = AesContext::new(Ecb, Operation::Encrypt, hex::<16>(KEY));
        let text = blocks.as_flattened_mut();
        context.process_in_place(text).unwrap().wait().await;
        assert_eq!(blocks, [hex("3ad77bb40d7a3660a89ecaf32466ef97"); 200]);
    }
}
