#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    use esp_hal::Blocking;
    use esp_hal::gpio::Level;
    use esp_hal::peripherals::RMT;
    use esp_hal::rmt::{
        LoopMode, PulseCode, Rmt, RxChannelConfig, RxChannelCreator, TxChannelConfig,
        TxChannelCreator,
    };
    use esp_hal::time::Rate;

    use crate::scope::{Trace, assert_near, input, micros_of, output, play};

    fn rmt(rmt: RMT) -> Rmt<Blocking> {
        Rmt::new(rmt, Rate::from_mhz(80)).unwrap()
    }

    /// Both count microseconds.
    fn sending() -> TxChannelConfig {
        TxChannelConfig::default()
            .with_clk_divider(80)
            .with_idle_output(true)
    }

    fn receiving() -> RxChannelConfig {
        RxChannelConfig::default()
            .with_clk_divider(80)
            .with_idle_threshold(5_000)
    }

    fn pulse(high: u16, low: u16) -> PulseCode {
        PulseCode::new(Level::High, high, Level::Low, low)
    }

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn pulses_last_as_long_as_their_codes_say(p: Peripherals) {
        let channel = rmt(p.RMT)
            .channel1
            .configure_tx(&sending())
            .unwrap()
            .with_pin(p.GPIO2);
        let (pin, codes) = (input(p.GPIO3), [pulse(50, 300), pulse(700, 0)]);
        let sending = channel.transmit(&codes).unwrap();
        while pin.is_high() {}
        assert_near(micros_of(|| while pin.is_low() {}), 300, 2);
        assert_near(micros_of(|| while pin.is_high() {}), 700, 2);
        sending.wait().unwrap();
    }

    #[test]
    fn a_pin_toggled_by_hand_is_recorded(p: Peripherals) {
        let mut pin = output(p.GPIO2, false);
        let trace = Trace::record(p.RMT, p.GPIO3, || play(&mut pin, "111 0 11 0", 100));
        assert_eq!(trace.pulses().count(), 3);
        for ((level, length), expected) in
            trace
                .pulses()
                .zip([(true, 3000), (false, 1000), (true, 2000)])
        {
            assert_eq!(level, expected.0);
            assert_near(length, expected.1, 30);
        }
    }

    #[test]
    fn a_long_train_wraps_round_both_memories(p: Peripherals) {
        let rmt = rmt(p.RMT);
        let sender = rmt
            .channel0
            .configure_tx(&sending())
            .unwrap()
            .with_pin(p.GPIO2);
        let receiver = rmt
            .channel3
            .configure_rx(&receiving())
            .unwrap()
            .with_pin(p.GPIO3);
        let mut codes: [_; 200] = core::array::from_fn(|index| pulse(5 + index as u16, 9));
        codes[199] = pulse(7, 0);
        let mut heard = [PulseCode::end_marker(); 200];
        let mut receiving = receiver.receive(&mut heard).unwrap();
        let mut sending = sender.transmit(&codes).unwrap();
        while !(sending.poll() & receiving.poll()) {}
        assert_eq!(receiving.wait().unwrap().0, 200);
        assert_eq!(heard, codes);
    }

    #[test]
    fn a_carrier_is_put_on_and_taken_off(p: Peripherals) {
        let rmt = rmt(p.RMT);
        // 40 kHz: high for 10 µs of every 25.
        let config = sending()
            .with_carrier_modulation(true)
            .with_carrier_high(800)
            .with_carrier_low(1200)
            .with_carrier_level(Level::High);
        let sender = rmt
            .channel0
            .configure_tx(&config)
            .unwrap()
            .with_pin(p.GPIO2);
        let pin = input(p.GPIO3);
        let plain = rmt
            .channel2
            .configure_rx(&receiving())
            .unwrap()
            .with_pin(pin.peripheral_input());
        let config = receiving()
            .with_carrier_modulation(true)
            .with_carrier_low(20)
            .with_carrier_level(Level::High);
        let demodulating = rmt
            .channel3
            .configure_rx(&config)
            .unwrap()
            .with_pin(pin.peripheral_input());
        let (mut raw, mut envelope) =
            ([PulseCode::end_marker(); 20], [PulseCode::end_marker(); 20]);
        let recordings = (
            plain.receive(&mut raw).unwrap(),
            demodulating.receive(&mut envelope).unwrap(),
        );
        sender
            .transmit(&[pulse(110, 200), pulse(60, 0)])
            .unwrap()
            .wait()
            .unwrap();
        assert_eq!(
            (
                recordings.0.wait().unwrap().0,
                recordings.1.wait().unwrap().0
            ),
            (8, 2)
        );
        assert_eq!(raw[..4], [pulse(10, 15); 4]);
        assert_eq!(envelope[..2], [pulse(110, 200), pulse(60, 0)]);
    }

    #[test]
    fn the_filter_swallows_a_spike(p: Peripherals) {
        let rmt = rmt(p.RMT);
        let sender = rmt
            .channel0
            .configure_tx(&sending())
            .unwrap()
            .with_pin(p.GPIO2);
        let config = receiving().with_filter_threshold(200);
        let receiver = rmt
            .channel2
            .configure_rx(&config)
            .unwrap()
            .with_pin(p.GPIO3);
        let mut heard = [PulseCode::end_marker(); 4];
        let receiving = receiver.receive(&mut heard).unwrap();
        sender
            .transmit(&[pulse(30, 2), pulse(30, 3), pulse(30, 0)])
            .unwrap()
            .wait()
            .unwrap();
        receiving.wait().unwrap();
        assert_eq!(heard[..2], [pulse(62, 3), pulse(30, 0)]);
    }

    #[test]
    fn loops_are_counted(p: Peripherals) {
        let channel = rmt(p.RMT)
            .channel0
            .configure_tx(&sending())
            .unwrap()
            .with_pin(p.GPIO2);
        let codes = [pulse(40, 60), PulseCode::end_marker()];
        let looping = channel
            .transmit_continuously(&codes, LoopMode::InfiniteWithInterrupt(7))
            .unwrap();
        assert_near(
            micros_of(|| while !looping.is_loopcount_interrupt_set() {}),
            700,
            3,
        );
        // On the ESP32-C6 the driver takes the interrupt for the end, and does not wait.
        #[cfg(chip = "esp32c3")]
        assert_near(micros_of(|| drop(looping.stop_next().unwrap())), 100, 5);
    }
}
