#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    use esp_hal::Blocking;
    use esp_hal::gpio::{DriveMode, Level, Output, OutputConfig, Pull};
    use esp_hal::peripherals::{GPIO2, GPIO3, TWAI0};
    use esp_hal::twai::filter::SingleStandardFilter;
    use esp_hal::twai::{
        BaudRate, EspTwaiFrame, ExtendedId, StandardId, TimingConfig, TwaiConfiguration, TwaiMode,
    };

    use crate::scope::{Trace, input, play, poll, wait_micros};

    /// Identifier 0x123 with the byte 0x55, up to the end of its CRC. Stuff bits stand alone.
    const FRAME: &str = "0 00100100011 000 00 1 01 01010101 010001101100011";

    /// A bit takes 50 µs.
    const SLOW: BaudRate = BaudRate::Custom(TimingConfig {
        baud_rate_prescaler: 200,
        sync_jump_width: 3,
        tseg_1: 15,
        tseg_2: 4,
        triple_sample: false,
    });

    /// A node whose bus is the wire between its own two pins.
    fn alone<'d>(
        twai: TWAI0<'d>,
        pins: (GPIO2<'d>, GPIO3<'d>),
        mode: TwaiMode,
    ) -> TwaiConfiguration<'d, Blocking> {
        TwaiConfiguration::new(twai, pins.1, pins.0, BaudRate::B1000K, mode)
    }

    fn standard(id: u16) -> StandardId {
        StandardId::new(id).unwrap()
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn a_frame_is_stuffed_and_has_its_crc(p: Peripherals) {
        let pin = input(p.GPIO3);
        let mut twai = TwaiConfiguration::new(
            p.TWAI0,
            pin.peripheral_input(),
            p.GPIO2,
            SLOW,
            TwaiMode::SelfTest,
        )
        .start();
        let frame = EspTwaiFrame::new(standard(0x123), &[0x55]).unwrap();
        let trace = Trace::record(p.RMT, pin.peripheral_input(), || {
            twai.transmit(&frame).unwrap()
        });
        trace.assert_begins(FRAME.trim_end_matches('1'), 500);
    }

    #[test]
    fn a_frame_played_by_hand_is_acknowledged_unless_it_is_damaged(p: Peripherals) {
        let acknowledge = input(p.GPIO7);
        let mut bus = Output::new(
            p.GPIO2,
            Level::High,
            OutputConfig::default()
                .with_drive_mode(DriveMode::OpenDrain)
                .with_pull(Pull::Up),
        );
        let mut twai =
            TwaiConfiguration::new(p.TWAI0, p.GPIO3, p.GPIO6, SLOW, TwaiMode::Normal).start();
        let (most, last) = FRAME.split_at(FRAME.len() - 1);
        for (last, whole) in [(if last == "1" { "0" } else { "1" }, false), (last, true)] {
            wait_micros(2_000);
            [most, last, "1"]
                .iter()
                .for_each(|bits| play(&mut bus, bits, 50));
            wait_micros(20);
            assert_eq!(acknowledge.is_low(), whole);
            wait_micros(2_000);
            assert_eq!(
                (twai.num_available_messages(), twai.receive_error_count()),
                (whole.into(), (!whole).into())
            );
        }
        let frame = twai.receive().unwrap();
        assert_eq!(
            (frame.identifier(), frame.data()),
            (standard(0x123).into(), &[0x55][..])
        );
    }

    #[test]
    fn an_extended_frame_comes_back_in_a_self_test(p: Peripherals) {
        let mut twai = alone(p.TWAI0, (p.GPIO2, p.GPIO3), TwaiMode::SelfTest).start();
        let id = ExtendedId::new(0x1abc_de01).unwrap();
        twai.transmit(&EspTwaiFrame::new_self_reception(id, b"\0\0\xff\xffabcd").unwrap())
            .unwrap();
        let frame = poll(|| twai.receive());
        assert_eq!(
            (frame.identifier(), frame.data()),
            (id.into(), &b"\0\0\xff\xffabcd"[..])
        );
    }

    #[test]
    fn the_filter_lets_matching_identifiers_in(p: Peripherals) {
        let mut config = alone(p.TWAI0, (p.GPIO2, p.GPIO3), TwaiMode::SelfTest);
        config.set_filter(SingleStandardFilter::new(
            b"000000001x0",
            b"x",
            [b"xxxxxxxx", b"xxxxxxxx"],
        ));
        let mut twai = config.start();
        for id in 0..8 {
            poll(|| twai.transmit(&EspTwaiFrame::new_self_reception(standard(id), &[]).unwrap()));
        }
        wait_micros(200);
        assert_eq!(twai.num_available_messages(), 2);
        for id in [4, 6] {
            assert_eq!(twai.receive().unwrap().identifier(), standard(id).into());
        }
    }

    #[test]
    fn a_node_that_nobody_answers_turns_passive_and_stays_on_the_bus(p: Peripherals) {
        let mut twai = alone(p.TWAI0, (p.GPIO2, p.GPIO3), TwaiMode::Normal).start();
        twai.transmit(&EspTwaiFrame::new(standard(1), &[]).unwrap())
            .unwrap();
        wait_micros(10_000);
        assert_eq!(
            (twai.transmit_error_count(), twai.is_bus_off()),
            (128, false)
        );
    }

    #[test]
    fn a_node_that_cannot_hear_itself_leaves_the_bus_and_recovers(p: Peripherals) {
        let mut twai = TwaiConfiguration::new(
            p.TWAI0,
            Level::High,
            p.GPIO2,
            BaudRate::B1000K,
            TwaiMode::Normal,
        )
        .start();
        twai.transmit(&EspTwaiFrame::new(standard(1), &[]).unwrap())
            .unwrap();
        while !twai.is_bus_off() {}
        twai.initiate_recovery();
        for (micros, is_off) in [(128 * 11 - 20, true), (40, false)] {
            wait_micros(micros);
            assert_eq!(twai.is_bus_off(), is_off);
        }
    }
}
