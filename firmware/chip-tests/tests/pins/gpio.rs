#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    use esp_hal::gpio::dedicated::{DedicatedGpio, DedicatedGpioInput, DedicatedGpioOutput};
    use esp_hal::gpio::{DriveMode, Event, Input, InputConfig, Level, Output, OutputConfig, Pull};

    use crate::scope::{input, output};

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn a_pull_holds_a_net_that_nothing_drives(mut p: Peripherals) {
        let far_end = input(p.GPIO3);
        for (pull, level) in [(Pull::Up, Level::High), (Pull::Down, Level::Low)] {
            let _pulling = Input::new(p.GPIO2.reborrow(), InputConfig::default().with_pull(pull));
            assert_eq!(far_end.level(), level);
        }
    }

    #[test]
    fn two_open_drain_outputs_make_a_wired_and(p: Peripherals) {
        let config = OutputConfig::default()
            .with_drive_mode(DriveMode::OpenDrain)
            .with_pull(Pull::Up);
        let mut one = Output::new(p.GPIO2, Level::High, config);
        let mut other = Output::new(p.GPIO3, Level::High, config).into_flex();
        other.set_input_enable(true);
        for (first, second) in [(true, true), (false, true), (true, false), (false, false)] {
            one.set_level(first.into());
            other.set_level(second.into());
            assert_eq!(other.is_high(), first && second);
        }
    }

    #[test]
    fn each_kind_of_edge_sets_its_interrupt(p: Peripherals) {
        let (mut driver, mut pin) = (output(p.GPIO2, false), input(p.GPIO3));
        let kinds = [
            (Event::RisingEdge, [true, false]),
            (Event::FallingEdge, [false, true]),
            (Event::AnyEdge, [true, true]),
        ];
        for (event, expected) in kinds {
            critical_section::with(|_| {
                pin.listen(event);
                let set = [Level::High, Level::Low].map(|level| {
                    pin.clear_interrupt();
                    driver.set_level(level);
                    pin.is_interrupt_set()
                });
                assert_eq!(set, expected);
                pin.unlisten();
            });
        }
    }

    #[test]
    fn the_cpu_drives_and_reads_pins_by_csr(p: Peripherals) {
        let channels = DedicatedGpio::new(p.GPIO_DEDICATED);
        let pin = DedicatedGpioInput::new(channels.channel1.input, input(p.GPIO3));
        let mut driver =
            DedicatedGpioOutput::new(channels.channel5.output).with_pin(output(p.GPIO2, false));
        for level in [Level::High, Level::Low] {
            driver.set_level(level);
            assert_eq!(pin.level(), level);
        }
    }
}
