#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    use esp_hal::gpio::{DriveMode, Level, Output, OutputConfig, Pull};
    use esp_hal::i2c::master::{BusTimeout, Config, Error, I2c};
    use esp_hal::time::Rate;

    use crate::scope::{Trace, assert_near, micros_of};

    const BMP180: u8 = 0x77;
    const CHIP_ID: u8 = 0xd0;

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn a_register_is_read_at_either_speed(p: Peripherals) {
        let mut i2c = I2c::new(p.I2C0, Config::default())
            .unwrap()
            .with_sda(p.GPIO4)
            .with_scl(p.GPIO5);
        for kilohertz in [100, 400] {
            i2c.apply_config(&Config::default().with_frequency(Rate::from_khz(kilohertz)))
                .unwrap();
            let mut id = [0];
            i2c.write_read(BMP180, &[CHIP_ID], &mut id).unwrap();
            assert_eq!(id, [0x55]);
        }
    }

    #[test]
    fn a_read_longer_than_the_fifo_takes_nine_clocks_a_byte(p: Peripherals) {
        let mut i2c = I2c::new(p.I2C0, Config::default())
            .unwrap()
            .with_sda(p.GPIO4)
            .with_scl(p.GPIO5);
        let mut registers = [0; 100];
        let took = micros_of(|| {
            i2c.write_read(BMP180, &[CHIP_ID - 99], &mut registers)
                .unwrap()
        });
        assert_eq!(registers[99], 0x55);
        assert_near(took, 103 * 90, 150);
    }

    #[test]
    fn a_scan_finds_only_the_sensor(p: Peripherals) {
        let mut i2c = I2c::new(p.I2C0, Config::default())
            .unwrap()
            .with_sda(p.GPIO4)
            .with_scl(p.GPIO5);
        for address in 0x08..0x78 {
            match i2c.write(address, &[]) {
                Err(Error::AcknowledgeCheckFailed(_)) => assert_ne!(address, BMP180),
                result => assert_eq!((address, result), (BMP180, Ok(()))),
            }
        }
    }

    #[test]
    fn swapped_wires_find_nobody(p: Peripherals) {
        let mut i2c = I2c::new(p.I2C0, Config::default())
            .unwrap()
            .with_sda(p.GPIO5)
            .with_scl(p.GPIO4);
        assert!(matches!(
            i2c.write(BMP180, &[]),
            Err(Error::AcknowledgeCheckFailed(_))
        ));
    }

    #[test]
    fn the_clock_has_nine_even_pulses_for_an_address(p: Peripherals) {
        let mut i2c = I2c::new(p.I2C0, Config::default())
            .unwrap()
            .with_sda(p.GPIO6)
            .with_scl(p.GPIO2);
        let trace = Trace::record(p.RMT, p.GPIO3, || assert!(i2c.write(0x10, &[]).is_err()));
        trace.assert_begins("01 01 01 01 01 01 01 01 01 0", 50);
    }

    #[test]
    fn a_clock_that_is_held_low_times_out_and_the_bus_recovers(p: Peripherals) {
        let config = Config::default().with_timeout(BusTimeout::BusCycles(100));
        let mut i2c = I2c::new(p.I2C0, config)
            .unwrap()
            .with_sda(p.GPIO6)
            .with_scl(p.GPIO2);
        let open_drain = OutputConfig::default()
            .with_drive_mode(DriveMode::OpenDrain)
            .with_pull(Pull::Up);
        let mut stretcher = Output::new(p.GPIO3, Level::Low, open_drain);
        assert_eq!(i2c.write(0x10, &[]), Err(Error::Timeout));
        stretcher.set_high();
        assert!(matches!(
            i2c.write(0x10, &[]),
            Err(Error::AcknowledgeCheckFailed(_))
        ));
    }
}
