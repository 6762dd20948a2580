//! The table against Espressif's own descriptions of the chip: its PAC, and esp-hal's metadata.

use std::collections::BTreeSet;

use esp_metadata_c6 as metadata;
use esp32c6::{self as pac, Interrupt};

use super::super::blocks::{ADC_INPUTS, GPIO_FIELDS};
use super::super::pcr::{Pcr, gate};
use super::super::*;
use crate::chips::checks::*;
use crate::interconnect::Location;
use crate::testing::BlockRig;

mod signal {
    esp_metadata_c6::define_io_mux_signals!();
}

#[test]
fn base_addresses() {
    let mut expected = BTreeSet::from(bases!(pac:
        AES APB_SARADC ASSIST_DEBUG DS ECC EFUSE EXTMEM GPIO GPIO_SD HMAC I2C0 I2C_ANA_MST I2S0
        INTERRUPT_CORE0 INTPRI IO_MUX LEDC LP_ANA LP_AON LP_CLKRST LP_I2C0 LP_I2C_ANA_MST LP_IO
        LP_PERI LP_TIMER LP_UART LP_WDT MCPWM0 PARL_IO PCNT PCR PLIC_MX PMU RMT RSA SHA SPI0 SPI1
        SPI2 SYSTIMER TIMG0 TIMG1 TWAI0 TWAI1 UART0 UART1 UHCI0 USB_DEVICE
    ));
    expected.insert(("GDMA", pac::DMA::PTR.addr() as u32));
    let is_documented = |name| !["BT", "FE", "WIFI"].contains(&name);
    let bases = column(&SPEC, |row| match row.location {
        Location::Bus { base, size } if size > 0 && is_documented(row.name) => Some(base),
        _ => None,
    });
    assert_eq!(bases, expected);

    let unmodelled = SPEC.registers.unmodelled_blocks.iter().skip(1);
    let expected = bases!(pac:
        PLIC_UX SOC_ETM HINF SLC SLCHOST PAU HP_SYS TEE HP_APM LP_APM0 IEEE802154 MODEM_SYSCON
        MODEM_LPCON LP_TEE LP_APM TRACE
    );
    let starts = unmodelled.map(|(name, addresses)| (*name, addresses.start));
    assert_eq!(Vec::from_iter(starts), expected);
}

#[test]
fn interrupt_sources() {
    let expected = numbers!(Interrupt:
        AES [AES] APB_SARADC [APB_SARADC] ASSIST_DEBUG [ASSIST_DEBUG] ECC [ECC] EFUSE [EFUSE] EXTMEM
        [CACHE] GDMA [DMA_IN_CH0 DMA_IN_CH1 DMA_IN_CH2 DMA_OUT_CH0 DMA_OUT_CH1 DMA_OUT_CH2] I2C0
        [I2C_EXT0] I2S0 [I2S0] INTPRI [FROM_CPU_INTR0 FROM_CPU_INTR1 FROM_CPU_INTR2 FROM_CPU_INTR3]
        LEDC [LEDC] LP_I2C0 [LP_I2C] LP_TIMER [LP_RTC_TIMER] LP_UART [LP_UART] LP_WDT [LP_WDT]
        MCPWM0 [MCPWM0] PARL_IO [PARL_IO] PCNT [PCNT] PMU [PMU] RMT [RMT] RSA [RSA] SHA [SHA] SPI2
        [SPI2] SYSTIMER [SYSTIMER_TARGET0 SYSTIMER_TARGET1 SYSTIMER_TARGET2] TIMG0 [TG0_T0_LEVEL
        TG0_WDT_LEVEL] TIMG1 [TG1_T0_LEVEL TG1_WDT_LEVEL] TWAI0 [TWAI0] TWAI1 [TWAI1] UART0 [UART0]
        UART1 [UART1] UHCI0 [UHCI0] USB_DEVICE [USB_DEVICE] WIFI [WIFI_MAC WIFI_PWR]
    );
    assert_eq!(column(&SPEC, |row| list(row.interrupts)), expected);
    let of_pins = [Interrupt::GPIO, Interrupt::GPIO_NMI];
    assert_eq!(SPEC.pads.interrupts, of_pins.map(|it| it as u32));
}

#[test]
fn signals() {
    let of_matrix = |name: &str, signals| list(signals).filter(|_| !name.starts_with("LP_"));
    let inputs = numbers!(signal::InputSignal:
        CPU_GPIO [CPU_GPIO_IN0 CPU_GPIO_IN1 CPU_GPIO_IN2 CPU_GPIO_IN3 CPU_GPIO_IN4 CPU_GPIO_IN5
        CPU_GPIO_IN6 CPU_GPIO_IN7] I2C0 [I2CEXT0_SCL I2CEXT0_SDA] I2S0 [I2S_MCLK I2SO_BCK I2SO_WS
        I2SI_SD I2SI_BCK I2SI_WS] MCPWM0 [PWM0_SYNC0 PWM0_SYNC1 PWM0_SYNC2 PWM0_F0 PWM0_F1 PWM0_F2
        PWM0_CAP0 PWM0_CAP1 PWM0_CAP2] PARL_IO [PARL_RX_DATA0 PARL_RX_DATA1 PARL_RX_DATA2
        PARL_RX_DATA3 PARL_RX_DATA4 PARL_RX_DATA5 PARL_RX_DATA6 PARL_RX_DATA7 PARL_RX_DATA8
        PARL_RX_DATA9 PARL_RX_DATA10 PARL_RX_DATA11 PARL_RX_DATA12 PARL_RX_DATA13 PARL_RX_DATA14
        PARL_RX_DATA15 PARL_TX_CLK PARL_RX_CLK] PCNT [PCNT0_SIG_CH0 PCNT0_SIG_CH1 PCNT0_CTRL_CH0
        PCNT0_CTRL_CH1 PCNT1_SIG_CH0 PCNT1_SIG_CH1 PCNT1_CTRL_CH0 PCNT1_CTRL_CH1 PCNT2_SIG_CH0
        PCNT2_SIG_CH1 PCNT2_CTRL_CH0 PCNT2_CTRL_CH1 PCNT3_SIG_CH0 PCNT3_SIG_CH1 PCNT3_CTRL_CH0
        PCNT3_CTRL_CH1] RMT [RMT_SIG_0 RMT_SIG_1] SPI2 [FSPICLK FSPIQ FSPID FSPIHD FSPIWP FSPICS0]
        TWAI0 [TWAI0_RX] TWAI1 [TWAI1_RX] UART0 [U0RXD U0CTS U0DSR] UART1 [U1RXD U1CTS U1DSR]
    );
    assert_eq!(column(&SPEC, |row| of_matrix(row.name, row.inputs)), inputs);
    let outputs = numbers!(signal::OutputSignal:
        CPU_GPIO [CPU_GPIO_OUT0 CPU_GPIO_OUT1 CPU_GPIO_OUT2 CPU_GPIO_OUT3 CPU_GPIO_OUT4
        CPU_GPIO_OUT5 CPU_GPIO_OUT6 CPU_GPIO_OUT7] GPIO_SD [GPIO_SD0 GPIO_SD1 GPIO_SD2 GPIO_SD3]
        I2C0 [I2CEXT0_SCL I2CEXT0_SDA] I2S0 [I2S_MCLK I2SO_BCK I2SO_WS I2SO_SD I2SI_BCK I2SI_WS]
        LEDC [LEDC_LS_SIG0 LEDC_LS_SIG1 LEDC_LS_SIG2 LEDC_LS_SIG3 LEDC_LS_SIG4 LEDC_LS_SIG5] MCPWM0
        [PWM0_0A PWM0_0B PWM0_1A PWM0_1B PWM0_2A PWM0_2B] PARL_IO [PARL_TX_DATA0 PARL_TX_DATA1
        PARL_TX_DATA2 PARL_TX_DATA3 PARL_TX_DATA4 PARL_TX_DATA5 PARL_TX_DATA6 PARL_TX_DATA7
        PARL_TX_DATA8 PARL_TX_DATA9 PARL_TX_DATA10 PARL_TX_DATA11 PARL_TX_DATA12 PARL_TX_DATA13
        PARL_TX_DATA14 PARL_TX_DATA15 PARL_TX_CLK] RMT [RMT_SIG_0 RMT_SIG_1] SPI2 [FSPICLK FSPIQ
        FSPID FSPIHD FSPIWP FSPICS0 FSPICS1 FSPICS2 FSPICS3 FSPICS4 FSPICS5] TWAI0 [TWAI0_TX
        TWAI0_BUS_OFF_ON] TWAI1 [TWAI1_TX TWAI1_BUS_OFF_ON] UART0 [U0TXD U0RTS U0DTR] UART1 [U1TXD
        U1RTS U1DTR]
    );
    assert_eq!(
        column(&SPEC, |row| of_matrix(row.name, row.outputs)),
        outputs
    );

    use signal::OutputSignal::*;
    assert_eq!(SPEC.pads.gpio_signal, GPIO as u32);
    assert_eq!(SPEC.pads.console.uart_signals, [U0TXD as u32, U1TXD as u32]);
    let of_flash = [
        SPICS0 as u32,
        SPID as u32,
        SPIQ as u32,
        SPIWP as u32,
        SPIHD as u32,
    ];
    assert_eq!(
        [0, 2, 3, 4, 5].map(|it| SPEC.pads.flash[it].signal),
        of_flash
    );
}

#[test]
#[expect(
    unsafe_code,
    reason = "a PAC names its registers only on a block of them"
)]
fn gates_and_the_reset_values_of_the_clocks() {
    // SAFETY: the block is all cells of integers, for which zero is a valid value.
    let pcr: pac::pcr::RegisterBlock = unsafe { std::mem::zeroed() };
    let mut rig = BlockRig::new(Pcr::default());
    macro_rules! offset {
        ($($path:tt)*) => {{
            let register = pcr.$($path)*;
            let offset = (register.as_ptr().addr() - (&raw const pcr).addr()) as u32;
            register.reset();
            assert_eq!(rig.read(offset), register.read().bits(), "at {offset:#x}");
            offset
        }};
    }
    macro_rules! gates {
        ($($block:ident [$($path:tt)*])*) => {
            BTreeSet::from([$((stringify!($block), gate(offset!($($path)*)))),*])
        };
    }
    let expected = gates!(
        AES [aes_conf()] APB_SARADC [saradc_conf()] DS [ds_conf()] ECC [ecc_conf()] GDMA
        [gdma_conf()] HMAC [hmac_conf()] I2C0 [i2c0_conf()] I2S0 [i2s_conf()] LEDC [ledc_conf()]
        MCPWM0 [pwm_conf()] PARL_IO [parl_io_conf()] PCNT [pcnt_conf()] RMT [rmt_conf()] RSA
        [rsa_conf()] SHA [sha_conf()] SPI2 [spi2_conf()] SYSTIMER [systimer_conf()] TIMG0
        [timergroup(0).conf()] TIMG1 [timergroup(1).conf()] TWAI0 [twai0_conf()] TWAI1
        [twai1_conf()] UART0 [uart(0).conf()] UART1 [uart(1).conf()] UHCI0 [uhci_conf()] USB_DEVICE
        [usb_device_conf()]
    );
    assert_eq!(column(&SPEC, |row| row.clock_and_reset), expected);
    offset!(sysclk_conf());
    offset!(ahb_freq_conf());
    offset!(uart(1).clk_conf());
    offset!(rmt_sclk_conf());
    offset!(i2s_rx_clkm_conf());
    offset!(saradc_clkm_conf());
    offset!(pwm_clk_conf());
}

#[test]
fn pads() {
    check_pad_functions!(&SPEC, metadata, signal);
    check_gpio_and_adc!(GPIO_FIELDS, ADC_INPUTS, metadata);
}

#[test]
fn memory() {
    assert_eq!(SRAM, metadata::memory_range!("DRAM"));
}
