//! The table against Espressif's own descriptions of the chip: its PAC, and esp-hal's metadata.

use std::collections::BTreeSet;

use esp_metadata_generated as metadata;
use esp32c3::{self as pac, Interrupt};

use super::blocks::{ADC_INPUTS, GPIO_FIELDS};
use super::*;
use crate::chips::checks::*;
use crate::interconnect::Location;

mod signal {
    esp_metadata_generated::define_io_mux_signals!();
}

#[test]
fn base_addresses() {
    let mut expected = BTreeSet::from(bases!(pac:
        AES APB_CTRL APB_SARADC ASSIST_DEBUG DS EFUSE EXTMEM FE GPIO GPIO_SD HMAC I2C0 I2S0
        INTERRUPT_CORE0 IO_MUX LEDC MMU_TABLE RMT RSA RTC_CNTL SHA SPI1 SPI2 SYSTEM SYSTIMER TIMG0
        TIMG1 TWAI0 UART0 UART1 UHCI0 USB_DEVICE WIFI XTS_AES
    ));
    expected.insert(("GDMA", pac::DMA::PTR.addr() as u32));
    // The PAC starts this block at its first register that is documented.
    expected.insert(("I2C_ANA_MST", pac::I2C_ANA_MST::PTR.addr() as u32 & !0xfff));
    let bases = column(&SPEC, |row| match row.location {
        Location::Bus { base, .. } if !row.name.starts_with("BT") => Some(base),
        _ => None,
    });
    assert_eq!(bases, expected);

    let unmodelled = SPEC.registers.unmodelled_blocks.iter();
    for ((name, addresses), expected) in unmodelled.zip(bases!(pac: SPI0 FE2 BB SENSITIVE)) {
        assert!(
            *name == expected.0 && addresses.contains(&expected.1),
            "{name}"
        );
    }
}

#[test]
fn interrupt_sources() {
    let expected = numbers!(Interrupt:
        AES [AES] APB_SARADC [APB_ADC] ASSIST_DEBUG [ASSIST_DEBUG] EFUSE [EFUSE]
        GDMA [DMA_CH0 DMA_CH1 DMA_CH2] I2C0 [I2C_EXT0] I2S0 [I2S0] LEDC [LEDC] RMT [RMT] RSA [RSA]
        RTC_CNTL [RTC_CORE] SHA [SHA] SPI2 [SPI2]
        EXTMEM [CACHE_IA CACHE_CORE0_ACS]
        SYSTEM [FROM_CPU_INTR0 FROM_CPU_INTR1 FROM_CPU_INTR2 FROM_CPU_INTR3]
        SYSTIMER [SYSTIMER_TARGET0 SYSTIMER_TARGET1 SYSTIMER_TARGET2]
        TIMG0 [TG0_T0_LEVEL TG0_WDT_LEVEL] TIMG1 [TG1_T0_LEVEL TG1_WDT_LEVEL] TWAI0 [TWAI0]
        UART0 [UART0] UART1 [UART1] UHCI0 [UHCI0] USB_DEVICE [USB_DEVICE] WIFI [WIFI_MAC WIFI_PWR]
        BT [RWBLE]
    );
    assert_eq!(column(&SPEC, |row| list(row.interrupts)), expected);
    let of_pins = [Interrupt::GPIO, Interrupt::GPIO_NMI];
    assert_eq!(SPEC.pads.interrupts, of_pins.map(|it| it as u32));
}

#[test]
fn signals() {
    let inputs = numbers!(signal::InputSignal:
        CPU_GPIO [CPU_GPIO_0 CPU_GPIO_1 CPU_GPIO_2 CPU_GPIO_3 CPU_GPIO_4 CPU_GPIO_5 CPU_GPIO_6 CPU_GPIO_7]
        I2C0 [I2CEXT0_SCL I2CEXT0_SDA] I2S0 [I2S_MCLK I2SO_BCK I2SO_WS I2SI_SD I2SI_BCK I2SI_WS]
        RMT [RMT_SIG_0 RMT_SIG_1] SPI2 [FSPICLK FSPIQ FSPID FSPIHD FSPIWP FSPICS0] TWAI0 [TWAI_RX]
        UART0 [U0RXD U0CTS U0DSR] UART1 [U1RXD U1CTS U1DSR]
    );
    assert_eq!(column(&SPEC, |row| list(row.inputs)), inputs);
    let outputs = numbers!(signal::OutputSignal:
        CPU_GPIO [CPU_GPIO_0 CPU_GPIO_1 CPU_GPIO_2 CPU_GPIO_3 CPU_GPIO_4 CPU_GPIO_5 CPU_GPIO_6 CPU_GPIO_7]
        GPIO_SD [GPIO_SD0 GPIO_SD1 GPIO_SD2 GPIO_SD3] I2C0 [I2CEXT0_SCL I2CEXT0_SDA]
        I2S0 [I2S_MCLK I2SO_BCK I2SO_WS I2SO_SD I2SI_BCK I2SI_WS]
        LEDC [LEDC_LS_SIG0 LEDC_LS_SIG1 LEDC_LS_SIG2 LEDC_LS_SIG3 LEDC_LS_SIG4 LEDC_LS_SIG5]
        RMT [RMT_SIG_0 RMT_SIG_1]
        SPI2 [FSPICLK FSPIQ FSPID FSPIHD FSPIWP FSPICS0 FSPICS1 FSPICS2 FSPICS3 FSPICS4 FSPICS5]
        TWAI0 [TWAI_TX TWAI_BUS_OFF_ON] UART0 [U0TXD U0RTS U0DTR] UART1 [U1TXD U1RTS U1DTR]
    );
    assert_eq!(column(&SPEC, |row| list(row.outputs)), outputs);

    use signal::OutputSignal::{GPIO, U0TXD, U1TXD};
    assert_eq!(SPEC.pads.gpio_signal, GPIO as u32);
    assert_eq!(SPEC.pads.console.uart_signals, [U0TXD as u32, U1TXD as u32]);
}

#[test]
fn dma_ids_and_wakeup_bits() {
    let (mut ids, mut wakeups) = (BTreeSet::new(), BTreeSet::new());
    metadata::for_each_peripheral! {
        (dma_eligible $(($block:ident, $variant:ident, $id:literal, $channel:ident)),*) => {
            ids.extend([$((stringify!($block), $id)),*]);
        };
    }
    assert_eq!(column(&SPEC, |row| row.dma_id), ids);

    metadata::for_each_wakeup_source! {
        (Wifi, $bit:literal) => { wakeups.insert(("WIFI", $bit)); };
        (Bt, $bit:literal) => { wakeups.insert(("BT", $bit)); };
        (Uart0, $bit:literal) => { wakeups.insert(("UART0", $bit)); };
        (Uart1, $bit:literal) => { wakeups.insert(("UART1", $bit)); };
    }
    assert_eq!(column(&SPEC, |row| row.wakeup), wakeups);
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
        APB_SARADC apb_saradc_clk_en apb_saradc_rst, I2C0 i2c_ext0_clk_en i2c_ext0_rst,
        I2S0 i2s0_clk_en i2s0_rst, LEDC ledc_clk_en ledc_rst, RMT rmt_clk_en rmt_rst,
        SPI2 spi2_clk_en spi2_rst, SYSTIMER systimer_clk_en systimer_rst,
        TIMG0 timergroup_clk_en timergroup_rst, TIMG1 timergroup1_clk_en timergroup1_rst,
        TWAI0 twai_clk_en twai_rst, UART0 uart_clk_en uart_rst, UART1 uart1_clk_en uart1_rst,
        UHCI0 uhci0_clk_en uhci0_rst, USB_DEVICE usb_device_clk_en usb_device_rst,
    );
    reset_bits!(system clocks resets 32 perip_clk_en1 perip_rst_en1:
        AES crypto_aes_clk_en crypto_aes_rst, DS crypto_ds_clk_en crypto_ds_rst,
        GDMA dma_clk_en dma_rst, HMAC crypto_hmac_clk_en crypto_hmac_rst,
        RSA crypto_rsa_clk_en crypto_rsa_rst, SHA crypto_sha_clk_en crypto_sha_rst,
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
    assert_eq!(FLASH_CODE, metadata::memory_range!("IROM"));
    assert_eq!(FLASH_DATA, metadata::memory_range!("DROM"));
}
