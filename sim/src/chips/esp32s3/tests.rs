//! The table against Espressif's own descriptions of the chip: its PAC, and esp-hal's metadata.

use std::collections::BTreeSet;

use esp_metadata_s3 as metadata;
use esp32s3::{self as pac, Interrupt};

use super::blocks::GPIO_FIELDS;
use super::sens::ADC_INPUTS;
use super::*;
use crate::chips::checks::*;
use crate::interconnect::Location;

mod signal {
    esp_metadata_s3::define_io_mux_signals!();
}

#[test]
fn base_addresses() {
    let mut expected = BTreeSet::from(bases!(pac:
        APB_SARADC
        AES DS EFUSE EXTMEM FE GPIO GPIO_SD HMAC I2C0 I2C1 I2S0 I2S1 INTERRUPT_CORE0 IO_MUX LCD_CAM
        LEDC MCPWM0 MCPWM1 MMU_TABLE PCNT RMT RSA RTC_CNTL RTC_I2C RTC_IO SDHOST SENS SHA SPI1 SPI2
        SPI3 SYSTEM SYSTIMER TIMG0 TIMG1 TWAI0 UART0 UART1 UART2 UHCI0 USB_DEVICE USB_FS WCL XTS_AES
    ));
    expected.insert(("GDMA", pac::DMA::PTR.addr() as u32));
    // The PAC starts this block at its first register that is documented.
    expected.insert(("I2C_ANA_MST", pac::I2C_ANA_MST::PTR.addr() as u32 & !0xfff));
    let bases = column(&SPEC, |row| match row.location {
        Location::Bus { base, .. } if !["BT", "BT_SLEEP", "WIFI"].contains(&row.name) => Some(base),
        _ => None,
    });
    assert_eq!(bases, expected);
}

#[test]
fn interrupt_sources() {
    let expected = numbers!(Interrupt:
        AES [AES] EFUSE [EFUSE] I2C0 [I2C_EXT0] I2C1 [I2C_EXT1] I2S0 [I2S0] I2S1 [I2S1] LEDC [LEDC]
        GDMA [DMA_IN_CH0 DMA_IN_CH1 DMA_IN_CH2 DMA_IN_CH3 DMA_IN_CH4
            DMA_OUT_CH0 DMA_OUT_CH1 DMA_OUT_CH2 DMA_OUT_CH3 DMA_OUT_CH4]
        RMT [RMT] RSA [RSA] RTC_CNTL [RTC_CORE] SHA [SHA] SPI2 [SPI2] SPI3 [SPI3]
        EXTMEM [CACHE_IA CACHE_CORE0_ACS CACHE_CORE1_ACS]
        SYSTEM [FROM_CPU_INTR0 FROM_CPU_INTR1 FROM_CPU_INTR2 FROM_CPU_INTR3]
        SYSTIMER [SYSTIMER_TARGET0 SYSTIMER_TARGET1 SYSTIMER_TARGET2]
        TIMG0 [TG0_T0_LEVEL TG0_T1_LEVEL TG0_WDT_LEVEL] TIMG1 [TG1_T0_LEVEL TG1_T1_LEVEL TG1_WDT_LEVEL]
        TWAI0 [TWAI0] UART0 [UART0] UART1 [UART1] UART2 [UART2] UHCI0 [UHCI0]
        APB_SARADC [APB_ADC] LCD_CAM [LCD_CAM] MCPWM0 [MCPWM0] MCPWM1 [MCPWM1] PCNT [PCNT]
        SDHOST [SDIO_HOST] USB_FS [USB] USB_DEVICE [USB_DEVICE] WIFI [WIFI_MAC WIFI_PWR]
        BT [RWBLE]
    );
    assert_eq!(column(&SPEC, |row| list(row.interrupts)), expected);
    let of_pins = [Interrupt::GPIO, Interrupt::GPIO_NMI];
    assert_eq!(SPEC.pads.interrupts, of_pins.map(|it| it as u32));
}

#[test]
fn signals() {
    let inputs = numbers!(signal::InputSignal:
        PCNT [PCNT0_SIG_CH0 PCNT0_SIG_CH1 PCNT0_CTRL_CH0 PCNT0_CTRL_CH1 PCNT1_SIG_CH0 PCNT1_SIG_CH1
            PCNT1_CTRL_CH0 PCNT1_CTRL_CH1 PCNT2_SIG_CH0 PCNT2_SIG_CH1 PCNT2_CTRL_CH0 PCNT2_CTRL_CH1
            PCNT3_SIG_CH0 PCNT3_SIG_CH1 PCNT3_CTRL_CH0 PCNT3_CTRL_CH1]
        MCPWM0 [PWM0_SYNC0 PWM0_SYNC1 PWM0_SYNC2 PWM0_F0 PWM0_F1 PWM0_F2 PWM0_CAP0 PWM0_CAP1
            PWM0_CAP2]
        MCPWM1 [PWM1_SYNC0 PWM1_SYNC1 PWM1_SYNC2 PWM1_F0 PWM1_F1 PWM1_F2 PWM1_CAP0 PWM1_CAP1
            PWM1_CAP2]
        CPU0_GPIO [PRO_ALONEGPIO0 PRO_ALONEGPIO1 PRO_ALONEGPIO2 PRO_ALONEGPIO3 PRO_ALONEGPIO4
            PRO_ALONEGPIO5 PRO_ALONEGPIO6 PRO_ALONEGPIO7]
        CPU1_GPIO [CORE1_GPIO0 CORE1_GPIO1 CORE1_GPIO2 CORE1_GPIO3 CORE1_GPIO4 CORE1_GPIO5
            CORE1_GPIO6 CORE1_GPIO7]
        I2C0 [I2CEXT0_SCL I2CEXT0_SDA] I2C1 [I2CEXT1_SCL I2CEXT1_SDA]
        I2S0 [I2S0_MCLK I2S0O_BCK I2S0O_WS I2S0I_SD I2S0I_BCK I2S0I_WS]
        I2S1 [I2S1_MCLK I2S1O_BCK I2S1O_WS I2S1I_SD I2S1I_BCK I2S1I_WS]
        RMT [RMT_SIG_0 RMT_SIG_1 RMT_SIG_2 RMT_SIG_3]
        SPI2 [FSPICLK FSPIQ FSPID FSPIHD FSPIWP FSPICS0]
        SPI3 [SPI3_CLK SPI3_Q SPI3_D SPI3_HD SPI3_WP SPI3_CS0] TWAI0 [TWAI_RX]
        UART0 [U0RXD U0CTS U0DSR] UART1 [U1RXD U1CTS U1DSR] UART2 [U2RXD U2CTS U2DSR]
    );
    assert_eq!(column(&SPEC, |row| list(row.inputs)), inputs);
    let outputs = numbers!(signal::OutputSignal:
        LCD_CAM [LCD_DATA_0 LCD_DATA_1 LCD_DATA_2 LCD_DATA_3 LCD_DATA_4 LCD_DATA_5 LCD_DATA_6
            LCD_DATA_7 LCD_DATA_8 LCD_DATA_9 LCD_DATA_10 LCD_DATA_11 LCD_DATA_12 LCD_DATA_13
            LCD_DATA_14 LCD_DATA_15 LCD_CS LCD_DC LCD_PCLK]
        MCPWM0 [PWM0_0A PWM0_0B PWM0_1A PWM0_1B PWM0_2A PWM0_2B]
        MCPWM1 [PWM1_0A PWM1_0B PWM1_1A PWM1_1B PWM1_2A PWM1_2B]
        CPU0_GPIO [PRO_ALONEGPIO0 PRO_ALONEGPIO1 PRO_ALONEGPIO2 PRO_ALONEGPIO3 PRO_ALONEGPIO4
            PRO_ALONEGPIO5 PRO_ALONEGPIO6 PRO_ALONEGPIO7]
        CPU1_GPIO [CORE1_GPIO0 CORE1_GPIO1 CORE1_GPIO2 CORE1_GPIO3 CORE1_GPIO4 CORE1_GPIO5
            CORE1_GPIO6 CORE1_GPIO7]
        GPIO_SD [GPIO_SD0 GPIO_SD1 GPIO_SD2 GPIO_SD3 GPIO_SD4 GPIO_SD5 GPIO_SD6 GPIO_SD7]
        I2C0 [I2CEXT0_SCL I2CEXT0_SDA] I2C1 [I2CEXT1_SCL I2CEXT1_SDA]
        I2S0 [I2S0_MCLK I2S0O_BCK I2S0O_WS I2S0O_SD I2S0I_BCK I2S0I_WS]
        I2S1 [I2S1_MCLK I2S1O_BCK I2S1O_WS I2S1O_SD I2S1I_BCK I2S1I_WS]
        LEDC [LEDC_LS_SIG0 LEDC_LS_SIG1 LEDC_LS_SIG2 LEDC_LS_SIG3 LEDC_LS_SIG4 LEDC_LS_SIG5
            LEDC_LS_SIG6 LEDC_LS_SIG7]
        RMT [RMT_SIG_0 RMT_SIG_1 RMT_SIG_2 RMT_SIG_3]
        SPI2 [FSPICLK FSPIQ FSPID FSPIHD FSPIWP FSPICS0 FSPICS1 FSPICS2 FSPICS3 FSPICS4 FSPICS5]
        SPI3 [SPI3_CLK SPI3_Q SPI3_D SPI3_HD SPI3_WP SPI3_CS0 SPI3_CS1 SPI3_CS2] TWAI0 [TWAI_TX]
        UART0 [U0TXD U0RTS U0DTR] UART1 [U1TXD U1RTS U1DTR] UART2 [U2TXD U2RTS U2DTR]
    );
    assert_eq!(column(&SPEC, |row| list(row.outputs)), outputs);

    use signal::OutputSignal::{GPIO, U0TXD, U1TXD, U2TXD};
    assert_eq!(SPEC.pads.gpio_signal, GPIO as u32);
    assert_eq!(
        SPEC.pads.console.uart_signals,
        [U0TXD, U1TXD, U2TXD].map(|it| it as u32)
    );
}

#[test]
#[expect(
    unsafe_code,
    reason = "a PAC names its fields only on a block of registers"
)]
fn clock_and_reset_bits() {
    // SAFETY: the block is all cells of integers, for which zero is a valid value.
    let system: pac::system::RegisterBlock = unsafe { std::mem::zeroed() };
    let (mut clocks, mut resets) = (BTreeSet::new(), BTreeSet::new());
    reset_bits!(system clocks resets 0 perip_clk_en0 perip_rst_en0:
        I2C0 i2c_ext0_clk_en i2c_ext0_rst, I2C1 i2c_ext1_clk_en i2c_ext1_rst,
        I2S0 i2s0_clk_en i2s0_rst, I2S1 i2s1_clk_en i2s1_rst, LEDC ledc_clk_en ledc_rst,
        APB_SARADC apb_saradc_clk_en apb_saradc_rst, PCNT pcnt_clk_en pcnt_rst,
        MCPWM0 pwm0_clk_en pwm0_rst, MCPWM1 pwm1_clk_en pwm1_rst, USB_FS usb_clk_en usb_rst,
        RMT rmt_clk_en rmt_rst, SPI2 spi2_clk_en spi2_rst, SPI3 spi3_clk_en spi3_rst,
        SYSTIMER systimer_clk_en systimer_rst, TIMG0 timergroup_clk_en timergroup_rst,
        TIMG1 timergroup1_clk_en timergroup1_rst, TWAI0 twai_clk_en twai_rst,
        UART0 uart_clk_en uart_rst, UART1 uart1_clk_en uart1_rst, UHCI0 uhci0_clk_en uhci0_rst,
    );
    reset_bits!(system clocks resets 32 perip_clk_en1 perip_rst_en1:
        AES crypto_aes_clk_en crypto_aes_rst, DS crypto_ds_clk_en crypto_ds_rst,
        GDMA dma_clk_en dma_rst, HMAC crypto_hmac_clk_en crypto_hmac_rst,
        RSA crypto_rsa_clk_en crypto_rsa_rst, SHA crypto_sha_clk_en crypto_sha_rst,
        LCD_CAM lcd_cam_clk_en lcd_cam_rst, SDHOST sdio_host_clk_en sdio_host_rst,
        UART2 uart2_clk_en uart2_rst, USB_DEVICE usb_device_clk_en usb_device_rst,
    );
    let bits = column(&SPEC, |row| row.clock_and_reset);
    assert_eq!((&bits, &bits), (&clocks, &resets));
}

#[test]
fn pads() {
    check_pad_functions!(&SPEC, metadata, signal);
    check_gpio_and_adc!(GPIO_FIELDS, ADC_INPUTS, metadata);
}

#[test]
fn memory() {
    assert_eq!(DRAM, metadata::memory_range!("DRAM"));
}
