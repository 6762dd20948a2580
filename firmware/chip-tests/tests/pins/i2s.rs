#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    use esp_hal::i2s::master::{Channels, DataFormat, I2s, TdmConfig};
    use esp_hal::time::Rate;

    use crate::scope::{assert_near, input, micros_of};

    fn philips(hertz: u32) -> TdmConfig {
        let config = TdmConfig::new_tdm_philips().with_sample_rate(Rate::from_hz(hertz));
        config
            .with_data_format(DataFormat::Data16Channel16)
            .with_channels(Channels::STEREO)
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn data_lags_word_select_by_one_clock(p: Peripherals) {
        let i2s = I2s::new(p.I2S0, p.DMA_CH0, philips(4_000)).unwrap();
        let sender = i2s
            .i2s_tx
            .with_bclk(p.GPIO6)
            .with_ws(p.GPIO8)
            .with_dout(p.GPIO2)
            .build();
        let (clock, select, data) = (input(p.GPIO7), input(p.GPIO10), input(p.GPIO3));
        let mut samples = esp_hal::dma_tx_buffer!(8).unwrap();
        samples.fill(&[0x23, 0x81, 0x57, 0xc4, 0, 0, 0, 0]);
        let sending = sender.write(samples).unwrap();
        let (mut selects, mut bits) = (0_u64, 0_u64);
        for _ in 0..33 {
            while clock.is_high() {}
            while clock.is_low() {}
            selects = selects << 1 | u64::from(select.is_high());
            bits = bits << 1 | u64::from(data.is_high());
        }
        assert_eq!((selects, bits), (0x0000_ffff << 1, 0x8123_c457));
        sending.wait().0.unwrap();
    }

    #[test]
    fn a_tenth_of_a_second_of_sound_takes_that_long(p: Peripherals) {
        let sender = I2s::new(p.I2S0, p.DMA_CH0, philips(44_100))
            .unwrap()
            .i2s_tx
            .build();
        let samples = esp_hal::dma_tx_buffer!(4 * 4410).unwrap();
        assert_near(
            micros_of(|| sender.write(samples).unwrap().wait().0.unwrap()),
            100_000,
            100,
        );
    }

    #[test]
    fn the_receiver_follows_the_transmitter_as_a_slave(p: Peripherals) {
        let i2s = I2s::new(
            p.I2S0,
            p.DMA_CH0,
            philips(48_000).with_signal_loopback(true),
        )
        .unwrap();
        let (sender, receiver) = (
            i2s.i2s_tx.with_dout(p.GPIO2).build(),
            i2s.i2s_rx.with_din(p.GPIO3).build(),
        );
        let bytes: [u8; 256] = core::array::from_fn(|index| index as u8);
        let mut samples = esp_hal::dma_tx_buffer!(256).unwrap();
        samples.fill(&bytes);
        let receiving = receiver
            .read(esp_hal::dma_rx_buffer!(200).unwrap())
            .unwrap();
        sender.write(samples).unwrap().wait().0.unwrap();
        assert_eq!(receiving.wait().2.as_slice(), &bytes[..200]);
    }
}
