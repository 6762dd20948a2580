//! NIST's examples for FIPS 180: a message of one block, and one of two.

#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::{DMA, INTERRUPT_CORE0, Interrupt, SHA};
    use esp_hal::sha::{Sha, Sha1, Sha224, Sha256, ShaAlgorithm};

    use crate::hex;

    const LONG: &[u8] = b"abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq";
    const LONG_SHA1: &str = "84983e441c3bd26ebaae4aa1f95129e5e54670f1";

    fn check<A: ShaAlgorithm, const N: usize>(digests: [&str; 2]) {
        let mut sha = Sha::new(chip_tests::init().SHA);
        for (mut message, expected) in [&b"abc"[..], LONG].into_iter().zip(digests) {
            let (mut hasher, mut digest) = (sha.start::<A>(), [0; N]);
            while !message.is_empty() {
                message = hasher.update(message).unwrap();
            }
            hasher.finish(&mut digest).unwrap();
            assert_eq!(digest, hex(expected));
        }
    }

    #[test]
    fn sha1() {
        check::<Sha1, 20>(["a9993e364706816aba3e25717850c26c9cd0d89d", LONG_SHA1]);
    }

    #[test]
    fn sha224() {
        check::<Sha224, 28>([
            "23097d223405d8228642a477bda255b32aadbce4bda0b3f7e36c9da7",
            "75388b16512776cc5dba5da1fd890150b0c6455cb4f58b1952522525",
        ]);
    }

    #[test]
    fn sha256() {
        check::<Sha256, 32>([
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1",
        ]);
    }

    /// As ESP-IDF does it; esp-hal has no driver for this.
    #[test]
    fn by_dma_which_it_waits_for() {
        const SHA_ON_GDMA: u32 = 7;
        const SHA_SOURCE: usize = Interrupt::SHA as usize;
        const LINK_START: u32 = 1 << 21;
        const OWNED_AND_LAST: u32 = 0b11 << 30;
        let chip = chip_tests::init();
        let _clocks = (
            Sha::new(chip.SHA),
            esp_hal::aes::Aes::new(chip.AES).with_dma(chip.DMA_CH0),
        );
        let mut padded = [0_u8; 128];
        padded[..LONG.len()].copy_from_slice(LONG);
        padded[LONG.len()] = 0x80;
        padded[120..].copy_from_slice(&(8 * LONG.len() as u64).to_be_bytes());
        let descriptor = [OWNED_AND_LAST | 128 << 12 | 128, padded.as_ptr() as u32, 0];
        let link = core::hint::black_box((&descriptor, &padded)).0.as_ptr() as u32 & 0xf_ffff;
        let (sha, channel) = (SHA::regs(), DMA::regs().ch(0));
        // SAFETY: the values are the reference manual's, and the buffers outlive the transfer.
        unsafe {
            sha.mode().write(|w| w.bits(0));
            sha.irq_ena().write(|w| w.bits(1));
            sha.dma_block_num().write(|w| w.bits(2));
            sha.dma_start().write(|w| w.bits(1));
            assert_eq!(sha.busy().read().bits(), 1);
            channel.out_peri_sel().write(|w| w.bits(SHA_ON_GDMA));
            channel.out_link().write(|w| w.bits(link | LINK_START));
        }
        while sha.busy().read().bits() != 0 {}
        let digest: [_; 5] = core::array::from_fn(|n| sha.h_mem(n).read().bits().to_le_bytes());
        assert_eq!(digest.as_flattened(), hex::<20>(LONG_SHA1));
        let sources = INTERRUPT_CORE0::regs().core_0_intr_status(SHA_SOURCE / 32);
        assert_ne!(sources.read().bits() & 1 << (SHA_SOURCE % 32), 0);
    }
}
