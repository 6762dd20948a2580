//! The table against Espressif's own descriptions of the chip: its PAC, and esp-hal's metadata.

use std::collections::BTreeSet;

use ::esp32::{self as pac, Interrupt};
use esp_metadata_32 as metadata;

use crate::chips::checks::*;
use crate::chips::esp32::blocks::{IO_MUX_ORDER, NO_SIGNAL};
use crate::chips::esp32::sens::ADC_INPUTS;
use crate::chips::esp32::*;
use crate::interconnect::Location;

mod signal {
    esp_metadata_32::define_io_mux_signals!();
}

#[test]
fn base_addresses() {
    let expected = BTreeSet::from(bases!(pac:
        AES APB_CTRL DPORT EFUSE FRC_TIMER GMAC_DMA GPIO GPIO_SD I2C0 I2C1 I2S0 I2S1 IO_MUX LEDC
        MCPWM0 MCPWM1 MMU_TABLE PCNT RMT RSA RTC_CNTL RTC_I2C RTC_IO SDHOST SENS SHA SLC SPI1 SPI2
        SPI3 TIMG0 TIMG1 TWAI0 UART0 UART1 UART2 UHCI0 UHCI1 WIFI
    ));
    // The PAC lacks these, or starts them elsewhere.
    let others = [
        "BB",
        "BLE",
        "BT",
        "FE",
        "FLASH_ENCRYPTION",
        "I2C_ANA_MST",
        "RNG",
    ];
    let bases = column(&SPEC, |row| match row.location {
        Location::Bus { base, .. } if !others.contains(&row.name) => Some(base),
        _ => None,
    });
    assert_eq!(bases, expected);
}

#[test]
fn interrupt_sources() {
    let expected = numbers!(Interrupt:
        DPORT [FROM_CPU_INTR0 FROM_CPU_INTR1 FROM_CPU_INTR2 FROM_CPU_INTR3 CACHE_IA] EFUSE [EFUSE]
        FRC_TIMER [TIMER1 TIMER2] I2C0 [I2C_EXT0] I2C1 [I2C_EXT1] I2S0 [I2S0] I2S1 [I2S1]
        LEDC [LEDC] MCPWM0 [MCPWM0] MCPWM1 [MCPWM1] PCNT [PCNT] RMT [RMT] RSA [RSA]
        RTC_CNTL [RTC_CORE] SPI2 [SPI2 SPI2_DMA] SPI3 [SPI3 SPI3_DMA]
        TIMG0 [TG0_T0_LEVEL TG0_T1_LEVEL TG0_WDT_LEVEL TG0_LACT_LEVEL
            TG0_T0_EDGE TG0_T1_EDGE TG0_WDT_EDGE TG0_LACT_EDGE]
        TIMG1 [TG1_T0_LEVEL TG1_T1_LEVEL TG1_WDT_LEVEL TG1_LACT_LEVEL
            TG1_T0_EDGE TG1_T1_EDGE TG1_WDT_EDGE TG1_LACT_EDGE]
        TWAI0 [TWAI0] UART0 [UART0] UART1 [UART1] UART2 [UART2] WIFI [WIFI_MAC] BT [RWBT]
    );
    assert_eq!(column(&SPEC, |row| list(row.interrupts)), expected);
    let of_pins = [Interrupt::GPIO, Interrupt::GPIO_NMI];
    assert_eq!(SPEC.pads.interrupts[2..], of_pins.map(|it| it as u32));
}

#[test]
fn signals() {
    let routed = |signals: &[u32]| list(signals.strip_prefix(&[NO_SIGNAL]).unwrap_or(signals));
    let inputs = numbers!(signal::InputSignal:
        I2C0 [I2CEXT0_SCL I2CEXT0_SDA] I2C1 [I2CEXT1_SCL I2CEXT1_SDA]
        I2S0 [I2S0O_BCK I2S0O_WS I2S0I_DATA_15 I2S0I_BCK I2S0I_WS]
        I2S1 [I2S1O_BCK I2S1O_WS I2S1I_DATA_15 I2S1I_BCK I2S1I_WS]
        MCPWM0 [PWM0_SYNC0 PWM0_SYNC1 PWM0_SYNC2 PWM0_F0 PWM0_F1 PWM0_F2 PWM0_CAP0 PWM0_CAP1 PWM0_CAP2]
        MCPWM1 [PWM1_SYNC0 PWM1_SYNC1 PWM1_SYNC2 PWM1_F0 PWM1_F1 PWM1_F2 PWM1_CAP0 PWM1_CAP1 PWM1_CAP2]
        PCNT [
            PCNT0_SIG_CH0 PCNT0_SIG_CH1 PCNT0_CTRL_CH0 PCNT0_CTRL_CH1
            PCNT1_SIG_CH0 PCNT1_SIG_CH1 PCNT1_CTRL_CH0 PCNT1_CTRL_CH1
            PCNT2_SIG_CH0 PCNT2_SIG_CH1 PCNT2_CTRL_CH0 PCNT2_CTRL_CH1
            PCNT3_SIG_CH0 PCNT3_SIG_CH1 PCNT3_CTRL_CH0 PCNT3_CTRL_CH1
            PCNT4_SIG_CH0 PCNT4_SIG_CH1 PCNT4_CTRL_CH0 PCNT4_CTRL_CH1
            PCNT5_SIG_CH0 PCNT5_SIG_CH1 PCNT5_CTRL_CH0 PCNT5_CTRL_CH1
            PCNT6_SIG_CH0 PCNT6_SIG_CH1 PCNT6_CTRL_CH0 PCNT6_CTRL_CH1
            PCNT7_SIG_CH0 PCNT7_SIG_CH1 PCNT7_CTRL_CH0 PCNT7_CTRL_CH1
        ]
        RMT [RMT_SIG_0 RMT_SIG_1 RMT_SIG_2 RMT_SIG_3 RMT_SIG_4 RMT_SIG_5 RMT_SIG_6 RMT_SIG_7]
        SPI2 [HSPICLK HSPIQ HSPID HSPIHD HSPIWP HSPICS0]
        SPI3 [VSPICLK VSPIQ VSPID VSPIHD VSPIWP VSPICS0]
        TWAI0 [TWAI_RX] UART0 [U0RXD U0CTS U0DSR] UART1 [U1RXD U1CTS] UART2 [U2RXD U2CTS]
    );
    assert_eq!(column(&SPEC, |row| routed(row.inputs)), inputs);
    let outputs = numbers!(signal::OutputSignal:
        GPIO_SD [GPIO_SD0 GPIO_SD1 GPIO_SD2 GPIO_SD3 GPIO_SD4 GPIO_SD5 GPIO_SD6 GPIO_SD7]
        I2C0 [I2CEXT0_SCL I2CEXT0_SDA] I2C1 [I2CEXT1_SCL I2CEXT1_SDA]
        I2S0 [I2S0O_BCK I2S0O_WS I2S0O_DATA_23 I2S0I_BCK I2S0I_WS]
        I2S1 [I2S1O_BCK I2S1O_WS I2S1O_DATA_23 I2S1I_BCK I2S1I_WS]
        LEDC [
            LEDC_HS_SIG0 LEDC_HS_SIG1 LEDC_HS_SIG2 LEDC_HS_SIG3
            LEDC_HS_SIG4 LEDC_HS_SIG5 LEDC_HS_SIG6 LEDC_HS_SIG7
            LEDC_LS_SIG0 LEDC_LS_SIG1 LEDC_LS_SIG2 LEDC_LS_SIG3
            LEDC_LS_SIG4 LEDC_LS_SIG5 LEDC_LS_SIG6 LEDC_LS_SIG7
        ]
        MCPWM0 [PWM0_0A PWM0_0B PWM0_1A PWM0_1B PWM0_2A PWM0_2B]
        MCPWM1 [PWM1_0A PWM1_0B PWM1_1A PWM1_1B PWM1_2A PWM1_2B]
        RMT [RMT_SIG_0 RMT_SIG_1 RMT_SIG_2 RMT_SIG_3 RMT_SIG_4 RMT_SIG_5 RMT_SIG_6 RMT_SIG_7]
        SPI2 [HSPICLK HSPIQ HSPID HSPIHD HSPIWP HSPICS0 HSPICS1 HSPICS2]
        SPI3 [VSPICLK VSPIQ VSPID VSPIHD VSPIWP VSPICS0 VSPICS1 VSPICS2]
        TWAI0 [TWAI_TX TWAI_BUS_OFF_ON]
        UART0 [U0TXD U0RTS U0DTR] UART1 [U1TXD U1RTS] UART2 [U2TXD U2RTS]
    );
    assert_eq!(column(&SPEC, |row| routed(row.outputs)), outputs);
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
    let dport: pac::dport::RegisterBlock = unsafe { std::mem::zeroed() };
    let (mut clocks, mut resets) = (BTreeSet::new(), BTreeSet::new());
    reset_bits!(dport clocks resets 0 perip_clk_en perip_rst_en:
        FRC_TIMER timers_clk_en timers_rst, I2C0 i2c_ext0_clk_en i2c_ext0_rst,
        I2C1 i2c_ext1_clk_en i2c_ext1_rst, I2S0 i2s0_clk_en i2s0_rst, I2S1 i2s1_clk_en i2s1_rst,
        LEDC ledc_clk_en ledc_rst, MCPWM0 pwm0_clk_en pwm0_rst, MCPWM1 pwm1_clk_en pwm1_rst,
        PCNT pcnt_clk_en pcnt_rst, RMT rmt_clk_en rmt_rst, SPI2 spi2_clk_en spi2_rst,
        SPI3 spi3_clk_en spi3_rst, TIMG0 timergroup_clk_en timergroup_rst,
        TIMG1 timergroup1_clk_en timergroup1_rst, TWAI0 twai_clk_en twai_rst,
        UART0 uart_clk_en uart_rst, UART1 uart1_clk_en uart1_rst, UART2 uart2_clk_en uart2_rst,
    );
    reset_bits!(dport clocks resets 32 peri_clk_en peri_rst_en:
        AES crypto_aes_clk_en crypto_aes_rst, RSA crypto_rsa_clk_en crypto_rsa_rst,
        SHA crypto_sha_clk_en crypto_sha_rst,
    );
    let bits = column(&SPEC, |row| row.clock_and_reset);
    assert_eq!((&bits, &bits), (&clocks, &resets));
}

#[test]
#[expect(
    unsafe_code,
    reason = "a PAC names its registers only on a block of them"
)]
fn order_of_io_mux() {
    // SAFETY: the block is all cells of integers, for which zero is a valid value.
    let io_mux: pac::io_mux::RegisterBlock = unsafe { std::mem::zeroed() };
    macro_rules! check {
        ($($register:ident)*) => {$(
            let index = (io_mux.$register().as_ptr().addr() - (&raw const io_mux).addr()) / 4 - 1;
            assert_eq!(IO_MUX_ORDER[index], number_in(stringify!($register)) as usize);
        )*};
    }
    check!(
        gpio0 gpio1 gpio2 gpio3 gpio4 gpio5 gpio6 gpio7 gpio8 gpio9 gpio10 gpio11 gpio12 gpio13 gpio14
        gpio15 gpio16 gpio17 gpio18 gpio19 gpio20 gpio21 gpio22 gpio23 gpio25 gpio26 gpio27 gpio32
        gpio33 gpio34 gpio35 gpio36 gpio37 gpio38 gpio39
    );
}

#[test]
fn pads() {
    check_pad_functions!(&SPEC, metadata, signal);
    assert_eq!(
        gpio::FIELDS.in_sel_high,
        metadata::property!("gpio.constant_1_input")
    );
    metadata::for_each_analog_function! {
        (($name:ident, ADCn_CHm, $unit:literal, $channel:literal), $pad:ident) => {
            assert_eq!(ADC_INPUTS.pads[$unit - 1][$channel], number_in(stringify!($pad)) as usize);
        };
    }
    metadata::for_each_lp_function! {
        (($name:ident, RTC_GPIOn, $number:literal), $pad:ident) => {
            assert_eq!(rtc_io::PADS[$number], number_in(stringify!($pad)) as usize);
        };
    }
}

#[test]
fn memory() {
    assert_eq!(DRAM, metadata::memory_range!("DRAM"));
}
