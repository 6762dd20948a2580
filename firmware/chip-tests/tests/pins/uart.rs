#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    use esp_hal::Blocking;
    use esp_hal::peripherals::UART1;
    use esp_hal::uart::uhci::{self, Uhci};
    use esp_hal::uart::{
        AtCmdConfig, Config, CtsConfig, DataBits, HwFlowControl, Parity, RtsConfig, RxConfig,
        RxError, StopBits, Uart, UartInterrupt,
    };

    use crate::scope::{Trace, assert_near, input, micros_of, output, play, wait_micros};

    /// A bit takes 10 µs.
    fn config() -> Config {
        Config::default().with_baudrate(100_000)
    }

    fn uart(uart: UART1, config: Config) -> Uart<Blocking> {
        Uart::new(uart, config).unwrap()
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn a_frame_is_start_data_parity_and_stop(p: Peripherals) {
        let config = config()
            .with_data_bits(DataBits::_7)
            .with_parity(Parity::Odd)
            .with_stop_bits(StopBits::_2);
        let mut uart = uart(p.UART1, config).with_tx(p.GPIO2);
        let trace = Trace::record(p.RMT, p.GPIO3, || assert_eq!(uart.write(b"AC\0"), Ok(3)));
        trace.assert_begins("0 1000001 1 11  0 1100001 0 11  0 0000000", 100);
    }

    #[test]
    fn frames_played_by_hand_are_read_or_refused(p: Peripherals) {
        let mut line = output(p.GPIO2, true);
        let mut uart = uart(p.UART1, config().with_parity(Parity::Even)).with_rx(p.GPIO3);
        let frames = [
            ("0 10101100 0 1", Ok(0x35)),
            ("0 10101100 1 1", Err(RxError::ParityMismatch)),
            ("0 10101100 0 0 1", Err(RxError::FrameFormatViolated)),
        ];
        for (bits, expected) in frames {
            let mut byte = [0];
            play(&mut line, bits, 10);
            assert_eq!(uart.read(&mut byte).map(|_| byte[0]), expected);
        }
        assert!(!uart.is_break_detected());
        play(&mut line, "0 00000000 0 0 0 1", 10);
        assert!(uart.is_break_detected());
    }

    #[test]
    fn the_wrong_baud_rate_garbles_a_byte(p: Peripherals) {
        let mut slow = Uart::new(p.UART0, config().with_baudrate(50_000))
            .unwrap()
            .with_tx(p.GPIO2);
        let (mut uart, mut byte) = (uart(p.UART1, config()).with_rx(p.GPIO3), [0]);
        slow.write(&[0xfe]).unwrap();
        uart.read(&mut byte).unwrap();
        assert_eq!(byte, [0xf8]);
    }

    #[test]
    fn the_threshold_and_the_time_out_come_on_time(p: Peripherals) {
        let receiving = RxConfig::default()
            .with_fifo_full_threshold(4)
            .with_timeout(3);
        let mut uart = uart(p.UART1, config().with_rx(receiving))
            .with_tx(p.GPIO2)
            .with_rx(p.GPIO3);
        uart.write(b"123456").unwrap();
        let mut until = |flag| micros_of(|| while !uart.interrupts().contains(flag) {});
        // A byte is there from the middle of its stop bit.
        assert_near(until(UartInterrupt::RxFifoFull), 395, 5);
        assert_near(until(UartInterrupt::RxTimeout), 200 + 300, 5);
    }

    #[test]
    fn cts_holds_the_sender_and_rts_shows_a_full_fifo(p: Peripherals) {
        let flow = HwFlowControl {
            cts: CtsConfig::Enabled,
            rts: RtsConfig::Enabled(8),
        };
        let (mut clear_to_send, request) = (output(p.GPIO6, true), input(p.GPIO10));
        let uart = uart(p.UART1, config().with_hw_flow_ctrl(flow));
        let mut uart = uart
            .with_tx(p.GPIO2)
            .with_rx(p.GPIO3)
            .with_cts(p.GPIO7)
            .with_rts(p.GPIO8);
        uart.write(b"0123456789").unwrap();
        wait_micros(2_000);
        assert!(!uart.read_ready() && request.is_low());
        clear_to_send.set_low();
        uart.flush().unwrap();
        assert!(request.is_high());
        assert_eq!(uart.read(&mut [0; 16]), Ok(10));
        assert!(request.is_low());
    }

    #[test]
    fn three_pluses_between_silences_are_a_command(p: Peripherals) {
        let mut uart = uart(p.UART1, config()).with_tx(p.GPIO2).with_rx(p.GPIO3);
        uart.set_at_cmd(
            AtCmdConfig::default()
                .with_char_num(3)
                .with_pre_idle_count(50)
                .with_post_idle_count(50),
        );
        for (text, detected) in [
            ("a+++", false),
            ("++", false),
            ("+++a", false),
            ("+++", true),
        ] {
            uart.write(text.as_bytes()).unwrap();
            wait_micros(2_000);
            assert_eq!(
                uart.interrupts().contains(UartInterrupt::AtCmd),
                detected,
                "{text}"
            );
        }
    }

    #[test]
    fn uhci_moves_more_than_a_fifo_holds(p: Peripherals) {
        let uart = uart(p.UART1, Config::default().with_baudrate(1_000_000))
            .with_tx(p.GPIO2)
            .with_rx(p.GPIO3);
        let mut uhci = Uhci::new(uart, p.UHCI0, p.DMA_CH0);
        uhci.apply_rx_config(&uhci::RxConfig::default().with_chunk_limit(1000))
            .unwrap();
        uhci.apply_tx_config(&uhci::TxConfig::default()).unwrap();
        let (receiver, sender) = uhci.split();
        let bytes: [u8; 300] = core::array::from_fn(|index| index as u8);
        let mut outgoing = esp_hal::dma_tx_buffer!(300).unwrap();
        outgoing.fill(&bytes);
        let receiving = receiver
            .read(esp_hal::dma_rx_buffer!(1000).unwrap())
            .ok()
            .unwrap();
        sender.write(outgoing).ok().unwrap().wait().0.unwrap();
        let (_, _, received) = receiving.wait();
        assert_eq!(
            received.as_slice()[..received.number_of_received_bytes()],
            bytes
        );
    }
}
