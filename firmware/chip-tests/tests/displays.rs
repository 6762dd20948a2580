//! What firmware can read back from displays, and from the sensors on Espressif's Rust board.
//! Expected values are those of the data sheets.
#![no_std]
#![no_main]

use esp_hal::Blocking;
use esp_hal::gpio::Output;
use esp_hal::i2c::master::I2c;
use esp_hal::spi::master::Spi;

const LCD: u8 = 0x27;
const OLED: u8 = 0x3d;

struct Bench {
    i2c: I2c<'static, Blocking>,
    spi: Spi<'static, Blocking>,
    select: Output<'static>,
    is_data: Output<'static>,
}

impl Bench {
    /// One command to the ILI9341. `bytes` are replaced by what it answers meanwhile.
    fn tft<const N: usize>(&mut self, command: u8, mut bytes: [u8; N]) -> [u8; N] {
        self.select.set_low();
        self.is_data.set_low();
        self.spi.write(&[command]).unwrap();
        self.is_data.set_high();
        if N > 0 {
            self.spi.transfer(&mut bytes).unwrap();
        }
        self.select.set_high();
        bytes
    }

    /// One pulse of the LCD's `E`, and what is on its upper data lines meanwhile.
    fn strobe(&mut self, port: u8) -> u8 {
        const E: u8 = 0x04;
        let mut lines = [0];
        self.i2c
            .write_read(LCD, &[port, port | E], &mut lines)
            .unwrap();
        self.i2c.write(LCD, &[port]).unwrap();
        lines[0] & 0xf0
    }

    fn lcd(&mut self, control: u8, byte: u8) -> u8 {
        self.strobe(byte & 0xf0 | control) | self.strobe(byte << 4 | control) >> 4
    }
}

#[embedded_test::tests(default_timeout = 3, executor = esp_rtos::embassy::Executor::new())]
mod tests {
    use embedded_hal::delay::DelayNs;
    use esp_hal::delay::Delay;
    use esp_hal::gpio::{Level, OutputConfig};
    use esp_hal::spi::Mode;
    use esp_hal::time::Rate;
    use ft6x36::{Dimension, Ft6x36};
    use icm42670::accelerometer::RawAccelerometer;
    use icm42670::{AccelRange, Address, Icm42670, PowerMode};
    use shtcx::LowPower;
    use ssd1306::prelude::*;
    use ssd1306::{I2CDisplayInterface, Ssd1306};

    use super::*;

    #[init]
    fn init() -> Bench {
        let chip = chip_tests::init();
        let fast = esp_hal::i2c::master::Config::default().with_frequency(Rate::from_khz(400));
        let i2c = I2c::new(chip.I2C0, fast).unwrap();
        let spi = Spi::new(chip.SPI2, Default::default()).unwrap();
        Bench {
            i2c: i2c.with_sda(chip.GPIO10).with_scl(chip.GPIO8),
            spi: (spi.with_miso(chip.GPIO0).with_sck(chip.GPIO3)).with_mosi(chip.GPIO4),
            select: Output::new(chip.GPIO5, Level::High, OutputConfig::default()),
            is_data: Output::new(chip.GPIO6, Level::High, OutputConfig::default()),
        }
    }

    #[test]
    fn a_scan_finds_each_part_at_its_address(mut bench: Bench) {
        let found = (0x08..0x78_u8).filter(|&address| bench.i2c.write(address, &[]).is_ok());
        assert!(found.eq([LCD, 0x38, OLED, 0x68, 0x70]));
    }

    #[test]
    fn the_ili9341_reports_its_modes(mut bench: Bench) {
        assert_eq!(bench.tft(0x0a, [0]), [0x08], "power mode after a reset");
        assert_eq!(bench.tft(0x0c, [0]), [0x06], "pixel format after a reset");
        bench.tft(0x11, []);
        bench.tft(0x29, []);
        bench.tft(0x36, [0x48]);
        bench.tft(0x3a, [0x55]);
        let modes = [0x0a, 0x0b, 0x0c, 0x0f].map(|command| bench.tft(command, [0xff])[0]);
        assert_eq!(modes, [0x9c, 0x48, 0x05, 0xc0]);
        let [a, b, c, d, e] = bench.tft(0x09, [0; 5]);
        let after_one_clock = u64::from_be_bytes([0, 0, 0, a, b, c, d, e]) >> 7;
        assert_eq!(after_one_clock, 0xa453_0400);
    }

    #[test]
    fn the_ili9341_spells_its_name_in_both_spi_modes(mut bench: Bench) {
        for mode in [Mode::_0, Mode::_3] {
            let config = esp_hal::spi::master::Config::default().with_mode(mode);
            bench.spi.apply_config(&config).unwrap();
            let id = [1, 2, 3].map(|index| {
                bench.tft(0xd9, [0x10 + index]);
                bench.tft(0xd3, [0])[0]
            });
            assert_eq!(id, [0x00, 0x93, 0x41]);
        }
    }

    #[test]
    fn the_ili9341_gives_its_pixels_back_with_six_bits_a_colour(mut bench: Bench) {
        bench.tft(0x3a, [0x55]);
        bench.tft(0x2a, [0, 7, 0, 8]);
        bench.tft(0x2c, [0x80, 0x00, 0x07, 0xe8]);
        assert_eq!(bench.tft(0x2e, [0; 7])[1..], [0x80, 0, 0, 0, 0xfc, 0x40]);
    }

    #[test]
    fn the_ft6206_names_itself_keeps_a_setting_and_feels_nothing(mut bench: Bench) {
        let mut screen = Ft6x36::new(&mut bench.i2c, Dimension(240, 320));
        screen.init().unwrap();
        screen.set_touch_threshold(40).unwrap();
        assert!(screen.get_touch_event().unwrap().p1.is_none());
        let registers = [0xa3, 0xa8, 0x80].map(|register| {
            let mut value = [0];
            bench.i2c.write_read(0x38, &[register], &mut value).unwrap();
            value[0]
        });
        assert_eq!(registers, [0x06, 0x11, 40]);
    }

    #[test]
    fn the_ssd1306_is_off_until_its_driver_starts_it(mut bench: Bench) {
        let mut status = [[0xff]; 2];
        bench.i2c.read(OLED, &mut status[0]).unwrap();
        let interface = I2CDisplayInterface::new_alternate_address(&mut bench.i2c);
        let mut oled = Ssd1306::new(interface, DisplaySize128x64, DisplayRotation::Rotate0);
        oled.init().unwrap();
        bench.i2c.read(OLED, &mut status[1]).unwrap();
        assert_eq!(status, [[0x40], [0x00]]);
    }

    #[test]
    fn the_hd44780_is_busy_while_it_clears_and_gives_back_its_address_and_text(mut bench: Bench) {
        const DATA: u8 = 0x01;
        const READ: u8 = 0x02;
        let mut delay = Delay::new();
        let lcd = lcd_lcm1602_i2c::sync_lcd::Lcd::new(&mut bench.i2c, &mut delay);
        let mut lcd = lcd.with_address(LCD).with_rows(2).init().unwrap();
        lcd.set_cursor(1, 3).unwrap();
        lcd.write_str("Hi").unwrap();
        assert_eq!(bench.lcd(READ, 0xff), 0x45);
        bench.lcd(0, 0x80 | 0x43);
        assert_eq!([0; 2].map(|_| bench.lcd(DATA | READ, 0xff)), *b"Hi");
        bench.lcd(0, 0x01);
        assert_eq!(bench.lcd(READ, 0xff), 0x80);
        delay.delay_ms(2);
        assert_eq!(bench.lcd(READ, 0xff), 0x00);
    }

    #[test]
    fn the_shtc3_measures_unless_it_sleeps(bench: Bench) {
        let (mut sensor, delay) = (shtcx::shtc3(bench.i2c), &mut Delay::new());
        assert_eq!(sensor.device_identifier().unwrap(), 0x47);
        sensor.sleep().unwrap();
        assert!(sensor.measure(shtcx::PowerMode::NormalMode, delay).is_err());
        sensor.wakeup(delay).unwrap();
        let air = sensor.measure(shtcx::PowerMode::LowPower, delay).unwrap();
        assert!(air.temperature.as_millidegrees_celsius().abs_diff(24_000) < 5);
        assert!(air.humidity.as_millipercent().abs_diff(40_000) < 5);
    }

    #[test]
    fn the_icm42670_feels_gravity_in_each_range_while_it_is_on(bench: Bench) {
        let mut imu = Icm42670::new(bench.i2c, Address::Primary).unwrap();
        assert_eq!(imu.temperature().unwrap(), 24.0);
        for (range, one_g) in [(AccelRange::G2, 16384), (AccelRange::G16, 2048)] {
            imu.set_accel_range(range).unwrap();
            let raw = imu.accel_raw().unwrap();
            assert_eq!((raw.x, raw.y, raw.z), (0, 0, one_g));
        }
        imu.set_power_mode(PowerMode::Sleep).unwrap();
        assert_eq!(imu.gyro_raw().unwrap().x, i16::MIN);
    }
}
