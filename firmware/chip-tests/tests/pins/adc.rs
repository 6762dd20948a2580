#[embedded_test::tests(default_timeout = 3)]
mod tests {
    use esp_hal::peripherals::Peripherals;

    use esp_hal::analog::adc::{Adc, AdcCalLine, AdcConfig, Attenuation};
    use esp_hal::dma::DmaDescriptor;
    use esp_hal::peripherals::{ADC1, APB_SARADC, DMA};
    use esp_hal::tsens::{Config, TemperatureSensor};

    use crate::scope::{assert_near, micros_of, poll};

    /// 3300 mV over 10 kΩ and 2.2 kΩ, on GPIO0.
    const DIVIDED_MILLIVOLTS: u32 = 595;

    /// What the widest range reads of that, and of the knob's 1652 mV. It ends at 3300 mV, or at
    /// about 2820 mV.
    const DIVIDED_COUNT: u32 = if cfg!(chip = "esp32c6") { 738 } else { 829 };
    const KNOB_COUNT: u32 = if cfg!(chip = "esp32c6") { 2053 } else { 2335 };

    #[init]
    fn init() -> Peripherals {
        chip_tests::init()
    }

    #[test]
    fn a_knob_at_its_middle_reads_its_share_of_the_widest_range(p: Peripherals) {
        let mut config = AdcConfig::new();
        let mut pin = config.enable_pin(p.GPIO1, Attenuation::_11dB);
        let mut adc = Adc::new(p.ADC1, config);
        assert_near(poll(|| adc.read_oneshot(&mut pin)).into(), KNOB_COUNT, 2);
    }

    #[test]
    fn calibration_gives_millivolts_at_every_attenuation(mut p: Peripherals) {
        for attenuation in [
            Attenuation::_0dB,
            Attenuation::_2p5dB,
            Attenuation::_6dB,
            Attenuation::_11dB,
        ] {
            let mut config = AdcConfig::new();
            let mut pin =
                config.enable_pin_with_cal::<_, AdcCalLine<ADC1>>(p.GPIO0.reborrow(), attenuation);
            let mut adc = Adc::new(p.ADC1.reborrow(), config);
            assert_near(
                poll(|| adc.read_oneshot(&mut pin)).into(),
                DIVIDED_MILLIVOLTS,
                // The widest range bends, which a line does not follow.
                6,
            );
        }
    }

    #[test]
    #[cfg(chip = "esp32c3")]
    fn the_second_converter_saturates_on_the_supply(p: Peripherals) {
        let mut config = AdcConfig::new();
        let mut pulled_up = config.enable_pin(p.GPIO5, Attenuation::_6dB);
        let mut adc = Adc::new(p.ADC2, config);
        assert_eq!(poll(|| adc.read_oneshot(&mut pulled_up)), 4095);
    }

    /// esp-hal has no driver for this, so the registers are set as ESP-IDF sets them.
    #[test]
    #[expect(unsafe_code)]
    fn a_pattern_of_inputs_is_sampled_into_memory(p: Peripherals) {
        let _clocks = (
            Adc::new(p.ADC1, AdcConfig::new()),
            chip_tests::copier!(p.DMA_CH1),
        );
        let mut samples = [0_u32; 8];
        let mut descriptor = DmaDescriptor::EMPTY;
        descriptor.set_size(size_of_val(&samples));
        descriptor.buffer = samples.as_mut_ptr().cast();
        let (adc, channel) = (APB_SARADC::regs(), DMA::regs().ch(0));
        // SAFETY: the values fit their fields, and the buffer outlives the one descriptor.
        unsafe {
            channel.in_peri_sel().write(|w| w.bits(8));
            channel.in_link().write(|w| {
                w.inlink_addr()
                    .bits(&raw mut descriptor as u32)
                    .inlink_start()
                    .set_bit()
            });
            adc.sar_patt_tab1()
                .write(|w| w.bits(0b000_011 << 18 | 0b000_111 << 12));
            adc.ctrl().modify(|_, w| w.sar_patt_len().bits(1));
            // 5 MHz.
            #[cfg(chip = "esp32c3")]
            adc.clkm_conf().modify(|_, w| w.clkm_div_num().bits(15));
            #[cfg(chip = "esp32c6")]
            esp_hal::peripherals::PCR::regs()
                .saradc_clkm_conf()
                .modify(|_, w| w.saradc_clkm_sel().bits(1).saradc_clkm_div_num().bits(15));
            adc.dma_conf()
                .write(|w| w.adc_eof_num().bits(8).adc_trans().set_bit());
            adc.ctrl2()
                .modify(|_, w| w.timer_target().bits(250).timer_en().set_bit());
        }
        let took = micros_of(|| {
            let flags = cfg_select! {
                chip = "esp32c6" => DMA::regs().in_int_ch(0),
                _ => DMA::regs().int_ch(0),
            };
            while flags.raw().read().in_suc_eof().bit_is_clear() {}
        });
        assert_near(took, 800, 2);
        // SAFETY: DMA has finished with it.
        let samples = unsafe { (&raw const samples).read_volatile() };
        for pair in samples.chunks(2) {
            assert_near(pair[0], DIVIDED_COUNT, 2);
            assert_near(pair[1], 1 << 13 | KNOB_COUNT, 2);
        }
    }

    #[test]
    #[cfg(chip = "esp32c3")]
    #[expect(unsafe_code)]
    fn the_temperature_count_follows_the_range(p: Peripherals) {
        unsafe extern "C" {
            fn rom_i2c_writeReg_Mask(
                block: u32,
                host: u32,
                register: u32,
                high: u32,
                low: u32,
                value: u32,
            );
        }
        let sensor = TemperatureSensor::new(p.TSENS, Config::default()).unwrap();
        for (code, offset) in [(15, 0), (11, 1), (7, -1)] {
            // SAFETY: this is the sensor's range, and nothing else uses the analog bus.
            unsafe { rom_i2c_writeReg_Mask(0x69, 0, 6, 3, 0, code) };
            let count = sensor.get_temperature().raw_value;
            assert_near(
                (esp_hal::tsens::Temperature::new(count, offset).to_celsius() * 10.0) as u32,
                250,
                5,
            );
        }
    }

    #[test]
    fn the_chip_is_at_room_temperature(p: Peripherals) {
        let sensor = TemperatureSensor::new(p.TSENS, Config::default()).unwrap();
        assert_near(
            (sensor.get_temperature().to_celsius() * 10.0) as u32,
            250,
            5,
        );
    }
}
