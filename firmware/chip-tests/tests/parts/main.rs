//! Sensors, a clock and a card, each behind its usual driver. The diagram sets what they sense,
//! and the expected values follow from their data sheets.
#![no_std]
#![no_main]

mod bench;

#[embedded_test::tests(default_timeout = 5, executor = esp_rtos::embassy::Executor::new())]
mod tests {
    use bme280::i2c::BME280;
    use bmp180_embedded_hal::blocking::UninitBMP180;
    use ds1307::{DateTimeAccess, Ds1307, NaiveDate, Rtcc, SqwOutRate};
    use embassy_time::Timer;
    use embedded_dht_rs::dht22::Dht22;
    use embedded_sdmmc::{Block, BlockDevice, BlockIdx, Mode, VolumeIdx, VolumeManager};
    use esp_hal::delay::Delay;
    use esp_hal::gpio::{Level, Output};
    use esp_hal::spi::master::{Config, Spi};
    use esp_hal::time::Instant;
    use mpu6050_dmp::accel::{Accel, AccelFullScale};
    use mpu6050_dmp::address::Address;
    use mpu6050_dmp::config::DigitalLowPassFilter;
    use mpu6050_dmp::fifo::Fifo;
    use mpu6050_dmp::gyro::{Gyro, GyroFullScale};
    use mpu6050_dmp::sensor::Mpu6050;
    use onewire::{DS18B20, Device, DeviceSearch};
    use sht31::prelude::*;

    use crate::bench::{Bench, Epoch, pulse};

    const AIR: u8 = 0x45;
    const WEATHER: u8 = 0x76;
    const BAROMETER: u8 = 0x77;
    const MOTION: u8 = 0x69;
    /// Each ends in its CRC.
    const WARM: Device = Device {
        address: [0x28, 1, 2, 3, 4, 5, 6, 0x9e],
    };
    const COLD: Device = Device {
        address: [0x28, 0x1c, 0xb8, 1, 0, 0, 0, 0xc6],
    };

    #[init]
    fn init() -> Bench {
        Bench::new(chip_tests::init())
    }

    #[test]
    fn a_scan_finds_the_i2c_parts(mut bench: Bench) {
        let found = (0x08..0x78_u8).filter(|&address| bench.i2c.write(address, &[]).is_ok());
        assert!(found.eq([AIR, 0x68, MOTION, WEATHER, BAROMETER]));
    }

    #[test]
    fn bme280_gives_temperature_pressure_and_humidity(bench: Bench) {
        let (mut sensor, delay) = (BME280::new_primary(bench.i2c), &mut Delay::new());
        sensor.init(delay).unwrap();
        let air = sensor.measure(delay).unwrap();
        assert!((air.temperature + 12.5).abs() < 0.01);
        assert!((air.pressure - 87_000.0).abs() < 0.5);
        assert!((air.humidity - 71.5).abs() < 0.01);
    }

    #[test]
    async fn bme280_is_busy_while_it_measures_and_skips_what_is_off(mut bench: Bench) {
        // The humidity's setting comes too late, after `ctrl_meas`.
        bench.i2c.write(WEATHER, &[0xf4, 0x25, 0xf2, 1]).unwrap();
        assert_eq!(bench.read(WEATHER, 0xf2), [1, 0x08, 0x25]);
        assert_eq!(bench.read(WEATHER, 0xfa), [0x80, 0, 0]);
        Timer::after_millis(6).await;
        assert_eq!(bench.read(WEATHER, 0xf3), [0, 0x24]);
        assert_ne!(bench.read(WEATHER, 0xfa), [0x80, 0, 0]);
        assert_eq!(bench.read(WEATHER, 0xfd), [0x80, 0]);
    }

    #[test]
    async fn sht31_answers_only_once_it_has_measured(bench: Bench) {
        let sensor = SHT31::single_shot(bench.i2c, SingleShot::new());
        let sensor = sensor.with_address(DeviceAddr::AD1);
        let mut sensor = sensor.with_unit(TemperatureUnit::Celsius);
        sensor.measure().unwrap();
        assert!(sensor.read().is_err());
        Timer::after_millis(15).await;
        let air = sensor.read().unwrap();
        assert!((air.temperature - 31.25).abs() < 0.01 && (air.humidity - 18.5).abs() < 0.01);

        let mut sensor = sensor.with_mode(Periodic::new().with_mps(MPS::X10));
        sensor.measure().unwrap();
        for _ in 0..2 {
            assert!(sensor.read().is_err());
            Timer::after_millis(100).await;
            assert_eq!(sensor.read().unwrap().humidity, air.humidity);
        }
    }

    #[test]
    fn sht31_reports_its_reset_and_its_heater(bench: Bench) {
        let mut sensor = SHT31::new(bench.i2c, Delay::new()).with_address(DeviceAddr::AD1);
        assert!(sensor.status().unwrap().system_reset);
        sensor.set_heating(true).unwrap();
        sensor.clear_status().unwrap();
        let status = sensor.status().unwrap();
        assert!(status.heater_on && !status.system_reset);
        assert!((sensor.read().unwrap().humidity - 18.5).abs() < 0.01);
    }

    #[test]
    fn bmp180_gives_temperature_and_pressure(mut bench: Bench) {
        use bmp180_embedded_hal::Mode::{UltraHighResolution, UltraLowPower};
        for (mode, tolerance) in [(UltraLowPower, 3), (UltraHighResolution, 0)] {
            let builder = UninitBMP180::builder(&mut bench.i2c, Delay::new());
            let mut sensor = builder.mode(mode).build().initialize().unwrap();
            sensor.update().unwrap();
            assert_eq!(sensor.temperature(), 305);
            assert!(sensor.pressure().abs_diff(99_000) <= tolerance);
        }
    }

    #[test]
    async fn bmp180_is_busy_while_it_converts(mut bench: Bench) {
        bench.i2c.write(BAROMETER, &[0xf4, 0x2e]).unwrap();
        assert_eq!(bench.read(BAROMETER, 0xf4), [0x2e, 0, 0x80, 0]);
        Timer::after_millis(5).await;
        assert_eq!(bench.read(BAROMETER, 0xf4), [0x0e]);
        assert_ne!(bench.read(BAROMETER, 0xf6), [0x80, 0]);
    }

    #[test]
    async fn mpu6050_sleeps_after_a_reset(mut bench: Bench) {
        bench.i2c.write(MOTION, &[0x6b, 0x80]).unwrap();
        Timer::after_millis(5).await;
        assert_eq!(
            [0x6b, 0x75].map(|register| bench.read(MOTION, register)),
            [[0x40], [0x68]]
        );
        assert_eq!(bench.read(MOTION, 0x3b), [0; 14]);
    }

    #[test]
    fn mpu6050_scales_saturates_and_offsets(bench: Bench) {
        let mut sensor = Mpu6050::new(bench.i2c, Address(MOTION)).unwrap();
        assert_eq!(sensor.accel().unwrap(), Accel::new(8192, i16::MIN, 16384));
        assert_eq!(sensor.gyro().unwrap(), Gyro::new(13100, 0, i16::MIN));
        assert_eq!(sensor.temperature().unwrap().raw(), 0);
        sensor.set_accel_full_scale(AccelFullScale::G8).unwrap();
        sensor.set_gyro_full_scale(GyroFullScale::Deg500).unwrap();
        assert_eq!(sensor.accel().unwrap(), Accel::new(2048, -12288, 4096));
        assert_eq!(sensor.gyro().unwrap(), Gyro::new(6550, 0, -19650));
        sensor
            .set_gyro_calibration(&Gyro::new(-3280, 0, 0))
            .unwrap();
        assert_eq!(sensor.gyro().unwrap().x(), 0);
    }

    #[test]
    fn mpu6050_fills_its_fifo_and_interrupts_at_the_sample_rate(mut bench: Bench) {
        // DATA_RDY_EN, for which the driver sets the wrong bit.
        bench.i2c.write(MOTION, &[0x38, 0x01]).unwrap();
        let mut sensor = Mpu6050::new(bench.i2c, Address(MOTION)).unwrap();
        sensor
            .set_digital_lowpass_filter(DigitalLowPassFilter::Filter1)
            .unwrap();
        sensor.set_sample_rate_divider(9).unwrap();
        sensor
            .set_fifo_enabled(Fifo {
                accel: true,
                ..Fifo::all_disabled()
            })
            .unwrap();
        pulse(&bench.interrupt, Level::High);
        assert!(pulse(&bench.interrupt, Level::High).abs_diff(50) <= 2);
        let began = Instant::now();
        sensor.enable_fifo().unwrap();
        for _ in 0..5 {
            pulse(&bench.interrupt, Level::High);
        }
        assert!(began.elapsed().as_micros().abs_diff(50_000) <= 5);
        let mut samples = [0; 64];
        let samples = sensor.read_fifo(&mut samples).unwrap();
        assert_eq!(samples, [[0x20, 0, 0x80, 0, 0x40, 0]; 5].as_flattened());
    }

    #[test]
    async fn ds1307_starts_as_told_and_counts_into_a_new_year(bench: Bench) {
        let at = |(year, month, day), (hour, minute, second)| {
            NaiveDate::from_ymd_opt(year, month, day)?.and_hms_opt(hour, minute, second)
        };
        let mut clock = Ds1307::new(bench.i2c);
        assert_eq!(clock.datetime().ok(), at((2024, 2, 29), (13, 30, 0)));
        assert_eq!(clock.weekday().unwrap(), 5);
        clock
            .set_datetime(&at((2031, 12, 31), (23, 59, 59)).unwrap())
            .unwrap();
        Timer::after_millis(990).await;
        assert_eq!(clock.seconds().unwrap(), 59);
        Timer::after_millis(20).await;
        assert_eq!(clock.datetime().ok(), at((2032, 1, 1), (0, 0, 0)));
        clock.halt().unwrap();
        Timer::after_millis(1100).await;
        assert_eq!(clock.seconds().unwrap(), 0);
    }

    #[test]
    fn ds1307_has_ram_and_a_square_wave(bench: Bench) {
        let mut clock = Ds1307::new(bench.i2c);
        let (written, mut read) = (*b"kept", [0; 4]);
        clock.write_ram(52, &written).unwrap();
        clock.read_ram(52, &mut read).unwrap();
        assert_eq!(read, written);
        assert!(bench.square_wave.is_low());
        clock
            .set_square_wave_output_rate(SqwOutRate::Khz4_096)
            .unwrap();
        clock.enable_square_wave_output().unwrap();
        assert!(pulse(&bench.square_wave, Level::High).abs_diff(122) <= 2);
    }

    #[test]
    fn dht22_gives_the_data_sheets_examples(bench: Bench) {
        let mut sensor = Dht22::new(bench.dht, Delay::new());
        for _ in 0..2 {
            let reading = sensor.read().unwrap();
            assert_eq!((reading.humidity, reading.temperature), (65.2, -10.1));
        }
    }

    #[test]
    async fn ds18b20s_are_found_by_a_search_and_convert_one_by_one(mut bench: Bench) {
        let (wire, delay) = (&mut bench.one_wire, &mut Delay::new());
        assert!(
            DeviceSearch::new()
                .into_iter(wire, delay)
                .flatten()
                .eq([COLD, WARM])
        );
        for (device, expected) in [(WARM, 0x0191), (COLD, 0xff5e)] {
            let sensor = DS18B20::new(device).unwrap();
            let resolution = sensor.measure_temperature(wire, delay).unwrap();
            assert_eq!(sensor.read_temperature(wire, delay).unwrap(), 0x0550);
            Timer::after_millis(resolution.time_ms().into()).await;
            assert_eq!(sensor.read_temperature(wire, delay).unwrap(), expected);
        }
    }

    #[test]
    async fn ds18b20_is_quicker_at_nine_bits_and_answers_an_alarm_search(mut bench: Bench) {
        let (wire, delay) = (&mut bench.one_wire, &mut Delay::new());
        wire.reset_select_write_only(delay, &COLD, &[0x4e, 30, 0, 0x1f])
            .unwrap();
        let mut ready = [0xff];
        wire.reset_select_write_read(delay, &COLD, &[0x44], &mut ready)
            .unwrap();
        assert_eq!(ready, [0]);
        Timer::after_millis(94).await;
        wire.read_bytes(delay, &mut ready).unwrap();
        assert_eq!(ready, [0xff]);
        let reading = DS18B20::new(COLD).unwrap().read_temperature(wire, delay);
        assert_eq!(reading.unwrap(), 0xff58);
        let mut search = DeviceSearch::new();
        assert_eq!(
            wire.search_next_alarmed(&mut search, delay).unwrap(),
            Some(COLD)
        );
        assert_eq!(wire.search_next_alarmed(&mut search, delay).unwrap(), None);
    }

    #[test]
    fn hc_sr04_echoes_for_58_microseconds_a_centimetre(mut bench: Bench) {
        bench.trigger.set_high();
        Delay::new().delay_micros(10);
        bench.trigger.set_low();
        assert!(pulse(&bench.echo, Level::High).abs_diff(123 * 58) <= 2);
    }

    #[test]
    fn chained_74hc165s_shift_out_what_they_loaded(bench: Bench) {
        let wires = bench.spi;
        let mut load = Output::new(wires.load, Level::Low, Default::default());
        let spi = Spi::new(wires.peripheral, Config::default()).unwrap();
        let mut spi = spi.with_sck(wires.clock).with_miso(wires.from_register);
        load.set_high();
        let mut bytes = [0xff; 3];
        spi.transfer(&mut bytes).unwrap();
        assert_eq!(bytes, [0b1000_0100, 0b0100_0001, 0]);
    }

    #[test]
    fn sd_card_reads_and_writes_several_blocks_up_to_its_end(bench: Bench) {
        let card = bench.spi.card();
        assert_eq!(card.num_bytes().unwrap(), 8 << 20);
        let written = [1, 2, 3].map(|step| Block {
            contents: core::array::from_fn(|index| (index * step) as u8),
        });
        let mut read = [(); 3].map(|()| Block::new());
        card.write(&written, BlockIdx(16381)).unwrap();
        card.read(&mut read, BlockIdx(16381)).unwrap();
        assert!(
            read.iter()
                .zip(&written)
                .all(|(a, b)| a.contents == b.contents)
        );
        assert!(card.read(&mut read[..1], BlockIdx(16384)).is_err());
    }

    #[test]
    fn sd_card_mounts_and_keeps_a_file(bench: Bench) {
        let volumes = VolumeManager::new(bench.spi.card(), Epoch);
        let written: [u8; 1300] = core::array::from_fn(|index| (index % 251) as u8);
        let mut read = [0; 1400];
        for mode in [Mode::ReadWriteCreate, Mode::ReadOnly] {
            let volume = volumes.open_volume(VolumeIdx(0)).unwrap();
            let root = volume.open_root_dir().unwrap();
            let file = root.open_file_in_dir("LOG.BIN", mode).unwrap();
            match mode {
                Mode::ReadOnly => assert_eq!(file.read(&mut read).unwrap(), written.len()),
                _ => file.write(&written).unwrap(),
            }
        }
        assert_eq!(read[..written.len()], written);
    }
}
