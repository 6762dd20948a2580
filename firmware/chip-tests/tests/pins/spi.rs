#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    use esp_hal::gpio::Input;
    use esp_hal::spi::master::{Address, Command, Config, DataMode, Spi};
    use esp_hal::spi::{BitOrder, Mode, slave};
    use esp_hal::time::Rate;

    use crate::scope::{input, output};

    /// Each mode, the level at which its clock rests, and the one at which it samples.
    const MODES: [(Mode, bool, bool); 4] = [
        (Mode::_0, false, true),
        (Mode::_1, false, false),
        (Mode::_2, true, false),
        (Mode::_3, true, true),
    ];

    fn slow() -> Config {
        Config::default().with_frequency(Rate::from_khz(100))
    }

    /// Samples lines, from the highest bit to the lowest, each time that the clock goes to `edge`.
    fn listen(clock: &Input, edge: bool, lines: &[&Input], clocks: u32) -> u64 {
        (0..clocks).fold(0, |bits, _| {
            while clock.is_high() == edge {}
            while clock.is_high() != edge {}
            lines
                .iter()
                .fold(bits, |bits, line| bits << 1 | u64::from(line.is_high()))
        })
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn each_mode_and_bit_order_is_right_on_the_wire(p: Peripherals) {
        let spi = Spi::new(p.SPI2, slow())
            .unwrap()
            .with_sck(p.GPIO6)
            .with_mosi(p.GPIO2)
            .with_cs(p.GPIO8);
        let (mut spi, mut buffer) = (spi.with_dma(p.DMA_CH0), esp_hal::dma_tx_buffer!(2).unwrap());
        let (clock, data, select) = (input(p.GPIO7), input(p.GPIO3), input(p.GPIO10));
        for (mode, rest, edge) in MODES {
            for (order, expected) in [(BitOrder::MsbFirst, 0xc135), (BitOrder::LsbFirst, 0x83ac)] {
                spi.apply_config(&slow().with_mode(mode).with_write_bit_order(order))
                    .unwrap();
                assert_eq!((clock.is_high(), select.is_high()), (rest, true));
                buffer.fill(&[0xc1, 0x35]);
                let transfer = spi.write_buffer(2, buffer).ok().unwrap();
                assert!(select.is_low());
                assert_eq!(listen(&clock, edge, &[&data], 16), expected, "{mode:?}");
                (spi, buffer) = transfer.wait();
            }
        }
    }

    #[test]
    fn command_address_and_dummy_clocks_lead_data_on_two_lines(p: Peripherals) {
        let spi = Spi::new(p.SPI2, slow())
            .unwrap()
            .with_sck(p.GPIO6)
            .with_sio0(p.GPIO2)
            .with_sio1(p.GPIO8);
        let (clock, low, high) = (input(p.GPIO7), input(p.GPIO3), input(p.GPIO10));
        let mut buffer = esp_hal::dma_tx_buffer!(2).unwrap();
        buffer.fill(&[0x1e, 0xb4]);
        let (command, address) = (
            Command::_8Bit(0xa2, DataMode::Single),
            Address::_24Bit(0x12_3456, DataMode::Dual),
        );
        let spi = spi.with_dma(p.DMA_CH1);
        let transfer = spi
            .half_duplex_write_buffer(DataMode::Dual, command, address, 3, 2, buffer)
            .ok()
            .unwrap();
        assert_eq!(listen(&clock, true, &[&low], 8), 0xa2);
        assert_eq!(listen(&clock, true, &[&high, &low], 12), 0x12_3456);
        listen(&clock, true, &[], 3);
        assert_eq!(listen(&clock, true, &[&high, &low], 8), 0x1eb4);
        transfer.wait();
    }

    #[test]
    fn a_quad_read_has_a_line_for_each_bit_of_a_nibble(p: Peripherals) {
        let spi = Spi::new(p.SPI2, slow()).unwrap();
        let mut spi = spi
            .with_sio0(p.GPIO2)
            .with_sio1(p.GPIO6)
            .with_sio2(p.GPIO8)
            .with_sio3(p.GPIO18);
        let mut byte = [0];
        // The master lets go of the lines only for a read.
        spi.half_duplex_read(DataMode::Quad, Command::None, Address::None, 0, &mut byte)
            .unwrap();
        let mut lines = [
            output(p.GPIO3, false),
            output(p.GPIO7, false),
            output(p.GPIO10, false),
            output(p.GPIO19, false),
        ];
        for (line, expected) in lines.iter_mut().zip([0x11, 0x33, 0x77, 0xff]) {
            line.set_high();
            spi.half_duplex_read(DataMode::Quad, Command::None, Address::None, 0, &mut byte)
                .unwrap();
            assert_eq!(byte, [expected]);
        }
    }

    #[test]
    fn a_wire_brings_back_what_was_sent_at_full_speed(p: Peripherals) {
        let config = Config::default().with_frequency(Rate::from_mhz(80));
        let mut spi = Spi::new(p.SPI2, config)
            .unwrap()
            .with_mosi(p.GPIO2)
            .with_miso(p.GPIO3);
        let sent: [u8; 200] = core::array::from_fn(|index| (index * 7) as u8);
        let mut bytes = sent;
        spi.transfer(&mut bytes).unwrap();
        assert_eq!(bytes, sent);
    }

    #[test]
    fn the_slave_exchanges_bytes_in_each_mode(mut p: Peripherals) {
        let (mut clock, mut data, mut select) = (
            output(p.GPIO6, false),
            output(p.GPIO2, false),
            output(p.GPIO8, true),
        );
        let answer = input(p.GPIO19);
        let mut buffers = (
            esp_hal::dma_rx_buffer!(4).unwrap(),
            esp_hal::dma_tx_buffer!(4).unwrap(),
        );
        for (mode, rest, edge) in MODES {
            clock.set_level(rest.into());
            let spi = slave::Spi::new(p.SPI2.reborrow(), mode)
                .with_sck(p.GPIO7.reborrow())
                .with_mosi(p.GPIO3.reborrow());
            let spi = spi
                .with_miso(p.GPIO18.reborrow())
                .with_cs(p.GPIO10.reborrow())
                .with_dma(p.DMA_CH0.reborrow());
            buffers.1.fill(&[0x9a, 0xbc, 0xde, 0xf1]);
            let transfer = spi.transfer(4, buffers.0, 4, buffers.1).ok().unwrap();
            select.set_low();
            let heard = (0..32).rev().fold(0, |heard, place| {
                clock.set_level((!edge).into());
                data.set_level((0x1234_5678 >> place & 1 != 0).into());
                let bit = answer.is_high();
                clock.set_level(edge.into());
                heard << 1 | u32::from(bit)
            });
            clock.set_level(rest.into());
            select.set_high();
            buffers = transfer.wait().1;
            assert_eq!(
                (heard, buffers.0.as_slice()),
                (0x9abc_def1, &[0x12, 0x34, 0x56, 0x78][..]),
                "{mode:?}"
            );
        }
    }
}
