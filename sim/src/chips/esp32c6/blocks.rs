//! The ESP32-C6's blocks, a row each.

use super::pcr::{self, gate};
use super::{LP_I2C_SIGNALS, LP_IO_SIGNALS, LP_UART_SIGNALS, PAD_SPEC, SRAM};
use super::{cache, interrupts, ledc, lp, mmu, parl_io, radio, uart};
use crate::bits::Field;
use crate::chips::regions::span;
use crate::chips::stray_writes as stray;
use crate::interconnect::BlockSpec;
use crate::interconnect::ResetDomain::{AlwaysOn, Cpu, Rtc};
use crate::peripherals::common::RC_FAST;
use crate::peripherals::*;

/// The size of each block of the low-power system.
const LP: u32 = 0x400;

#[rustfmt::skip]
pub const BLOCKS: &[BlockSpec] = &[
    BlockSpec::at("PCR", 0x6009_6000, |_| Box::<pcr::Pcr>::default()),
    BlockSpec::sized("PLIC_MX", 0x2000_1000, 0x400, |_| Box::new(interrupt_priorities::InterruptPriorities::new(interrupts::plic)))
        .domain(Cpu),
    BlockSpec::at("INTERRUPT_CORE0", 0x6001_0000, |_| Box::new(interrupts::Matrix))
        .domain(Cpu).peers(&["PLIC_MX"]),
    BlockSpec::at("INTPRI", 0x600c_5000, |_| Box::<interrupts::Intpri>::default())
        .interrupts(&[22, 23, 24, 25]).domain(Cpu),
    BlockSpec::at("EXTMEM", 0x600c_8000, |_| Box::<cache::Cache>::default())
        .interrupts(&[28]).domain(Cpu),
    BlockSpec::at("SPI0", 0x6000_2000, |_| Box::<mmu::Spi0>::default())
        .domain(Cpu).peers(&["XTS_AES"]),
    BlockSpec::at("SPI1", 0x6000_3000, |_| Box::<flash_spi::FlashSpi>::default())
        .peers(&["XTS_AES"]),
    BlockSpec::at("ASSIST_DEBUG", 0x600c_2000, |_| Box::new(assist_debug::AssistDebug::new(&ASSIST_DEBUG)))
        .interrupts(&[26]).domain(AlwaysOn),

    // These two come before the watchdog, which goes by them as a reset has just left them.
    BlockSpec::sized("EFUSE", 0x600b_0800, LP, |chip| Box::new(efuse::Efuse::new(chip.mac, FACTORY_FUSES)))
        .interrupts(&[14]).domain(AlwaysOn),
    BlockSpec::sized("LP_CLKRST", 0x600b_0400, LP, |_| Box::<lp::Clocks>::default())
        .domain(AlwaysOn),
    BlockSpec::sized("LP_WDT", 0x600b_1c00, LP, |_| Box::<lp::Watchdog>::default())
        .interrupts(&[18]).domain(AlwaysOn).peers(&["EFUSE"]),
    BlockSpec::sized("PMU", 0x600b_0000, LP, |_| Box::<lp::Pmu>::default())
        .interrupts(&[13]).domain(AlwaysOn).peers(&["LP_CORE", "LP_ANA", "LP_AON", "LP_IO"]),
    BlockSpec::sized("LP_TIMER", 0x600b_0c00, LP, |_| Box::<lp::Timer>::default())
        .interrupts(&[15]).wakeup(4).domain(Rtc).peers(&["LP_CORE"]),
    BlockSpec::sized("LP_AON", 0x600b_1000, LP, |_| Box::<lp::AlwaysOn>::default())
        .domain(AlwaysOn).peers(&["LP_IO"]),
    BlockSpec::sized("LP_ANA", 0x600b_2c00, LP, |_| Box::<lp::BrownOutDetector>::default())
        .domain(Rtc).peers(&["I2C_ANA_MST", "LP_TIMER"]),
    BlockSpec::sized("LP_PERI", 0x600b_2800, LP, |chip| Box::new(lp::Peri::new(chip.random.clone())))
        .domain(Rtc).peers(&["LP_UART", "LP_I2C0"]),
    BlockSpec::sized("LP_IO", 0x600b_2000, LP, |_| Box::<lp::Io>::default())
        .signals(&LP_IO_SIGNALS).domain(Rtc).peers(&["LP_CORE"]),
    BlockSpec::sized("LP_UART", 0x600b_1400, LP, |_| Box::new(uart::Uart::low_power()))
        .interrupts(&[16]).signals(&LP_UART_SIGNALS).domain(Rtc).peers(&["LP_CORE"]),
    BlockSpec::sized("LP_I2C0", 0x600b_1800, LP, |_| Box::new(i2c::I2c::new(&i2c::Layout::LOW_POWER)))
        .interrupts(&[17]).signals(&LP_I2C_SIGNALS).domain(Rtc),
    // It has no registers. Its peers are the blocks whose registers it reaches.
    BlockSpec::sized("LP_CORE", 0x600b_0000, 0, |_| Box::<lp::LpCore>::default())
        .domain(Rtc)
        .peers(&["PMU", "LP_CLKRST", "EFUSE", "LP_TIMER", "LP_AON", "LP_UART", "LP_I2C0", "LP_WDT", "LP_IO", "LP_PERI", "LP_ANA"]),

    BlockSpec::at("SYSTIMER", 0x6000_a000, |_| Box::<systimer::Systimer>::default())
        .interrupts(&[57, 58, 59]).clock_and_reset(gate(0x54)),
    BlockSpec::at("TIMG0", 0x6000_8000, |_| Box::new(timer_group::TimerGroup::new(0, 1).with_divided_rc_fast(RC_FAST * 32)))
        .interrupts(&[51, 53]).clock_and_reset(gate(0x3c)).stray_writes(stray::TIMER_GROUP),
    BlockSpec::at("TIMG1", 0x6000_9000, |_| Box::new(timer_group::TimerGroup::new(1, 1).with_divided_rc_fast(RC_FAST * 32)))
        .interrupts(&[54, 56]).clock_and_reset(gate(0x48)).stray_writes(stray::TIMER_GROUP),

    BlockSpec::at("FE", 0x600a_0000, |_| Box::new(analog::FrontEnd::new(radio::FRONT_END)))
        .domain(AlwaysOn),
    BlockSpec::sized("I2C_ANA_MST", 0x600a_f800, 0x800, |_| Box::new(analog::Analog::new(radio::PLL_CALIBRATION)))
        .domain(AlwaysOn),
    BlockSpec::sized("LP_I2C_ANA_MST", 0x600b_2400, LP, |_| Box::<radio::LowPowerPort>::default())
        .domain(Rtc).peers(&["I2C_ANA_MST"]),
    // Firmware resets the radios itself before it resets the CPU alone.
    BlockSpec::sized("WIFI", 0x600a_4000, 0xa000, |_| Box::new(wifi_mac::WifiMac::new(&radio::WIFI_MAC)))
        .interrupts(&[0, 2]).wakeup(5).domain(Cpu).peers(&["FE", "BT"]),
    BlockSpec::at("BT", 0x600a_1000, |_| Box::<radio::AbsentBluetooth>::default())
        .domain(AlwaysOn),

    BlockSpec::at("GDMA", 0x6008_0000, |_| Box::new(gdma::Gdma::new(gdma::GdmaLayout::JointWithSplitInterrupts)))
        .interrupts(&[66, 67, 68, 69, 70, 71]).clock_and_reset(gate(0xbc)),
    BlockSpec::at("AES", 0x6008_8000, |_| Box::<crypto::Aes>::default())
        .interrupts(&[73]).dma_id(6).clock_and_reset(gate(0xc8)),
    BlockSpec::at("SHA", 0x6008_9000, |_| Box::<crypto::Sha>::default())
        .interrupts(&[74]).dma_id(7).clock_and_reset(gate(0xcc)),
    BlockSpec::at("RSA", 0x6008_a000, |_| Box::<crypto::Rsa>::default())
        .interrupts(&[75]).clock_and_reset(gate(0xd0)).stray_writes(stray::RSA),
    BlockSpec::at("ECC", 0x6008_b000, |_| Box::<crypto::Ecc>::default())
        .interrupts(&[76]).clock_and_reset(gate(0xd8)),
    BlockSpec::at("DS", 0x6008_c000, |_| Box::new(crypto::Signature::new(3072)))
        .clock_and_reset(gate(0xe0)).peers(&["HMAC"]),
    BlockSpec::at("HMAC", 0x6008_d000, |_| Box::<crypto::Hmac>::default())
        .clock_and_reset(gate(0xe4)).peers(&["EFUSE", "DS"]),
    // Its registers are among SPI0's.
    BlockSpec::sized("XTS_AES", 0x6000_2300, 0, |_| Box::new(crypto::FlashCipher::new(64)))
        .peers(&["EFUSE"]),

    BlockSpec::sized("GPIO", 0x6009_1000, 0xf00, |_| Box::new(gpio::Gpio::new(&PAD_SPEC, GPIO_FIELDS))),
    BlockSpec::at("IO_MUX", 0x6009_0000, |_| Box::new(io_mux::IoMux::new(&PAD_SPEC))),
    BlockSpec::at("UART0", 0x6000_0000, |_| Box::new(uart::Uart::new(0)))
        .interrupts(&[43]).signals(&[6, 7, 8]).clock_and_reset(gate(0x00)).wakeup(6).peers(&["UHCI0"])
        .stray_writes(stray::ESP32C6_UART),
    BlockSpec::at("UART1", 0x6000_1000, |_| Box::new(uart::Uart::new(1)))
        .interrupts(&[44]).signals(&[9, 10, 11]).clock_and_reset(gate(0x0c)).wakeup(7).peers(&["UHCI0"])
        .stray_writes(stray::ESP32C6_UART),
    BlockSpec::at("UHCI0", 0x6000_5000, |_| Box::new(uhci::Uhci::new(2)))
        .interrupts(&[42]).dma_id(2).clock_and_reset(gate(0x28)).peers(&["UART0", "UART1"]),
    BlockSpec::at("USB_DEVICE", 0x6000_f000, |chip| Box::new(usb_serial::UsbSerial::new(chip)))
        .interrupts(&[48]).clock_and_reset(gate(0x8c)),
    BlockSpec::at("I2C0", 0x6000_4000, |_| Box::<i2c::I2c>::default())
        .interrupts(&[50]).signals(&[45, 46]).clock_and_reset(gate(0x20)).stray_writes(stray::I2C),
    BlockSpec::at("SPI2", 0x6008_1000, |_| Box::new(spi::Spi::octal()))
        .interrupts(&[72]).dma_id(0).clock_and_reset(gate(0xc0))
        .inputs(&[63, 64, 65, 66, 67, 68]).outputs(&[63, 64, 65, 66, 67, 68, 101, 102, 103, 104, 105]),
    BlockSpec::at("LEDC", 0x6000_7000, |_| Box::<ledc::Ledc>::default())
        .interrupts(&[45]).outputs(&[0, 1, 2, 3, 4, 5]).clock_and_reset(gate(0x34)),
    BlockSpec::sized("GPIO_SD", 0x6009_1f00, 0x100, |_| Box::<sdm::Sdm>::default())
        .outputs(&[83, 84, 85, 86]),
    BlockSpec::in_core("CPU_GPIO", 0, 0x803..0x806, |_| Box::<dedicated_gpio::DedicatedGpio>::default())
        .signals(&[28, 29, 30, 31, 32, 33, 34, 35]),
    BlockSpec::at("RMT", 0x6000_6000, |_| Box::new(rmt::Rmt::new(&rmt::RmtLayout::TWO_THAT_END_LOOPS)))
        .interrupts(&[49]).signals(&[71, 72]).clock_and_reset(gate(0x2c)).stray_writes(stray::ESP32C3_RMT),
    BlockSpec::at("APB_SARADC", 0x6000_e000, |_| Box::new(adc::Adc::new(ADC_INPUTS)))
        .interrupts(&[60]).dma_id(8).clock_and_reset(gate(pcr::SARADC_CONF)).peers(&["I2C_ANA_MST"])
        .stray_writes(stray::ADC),
    BlockSpec::at("I2S0", 0x6000_c000, |_| Box::<i2s::I2s>::default())
        .interrupts(&[41]).signals(&[12, 13, 14, 15, 16, 17]).dma_id(3).clock_and_reset(gate(0x6c)),
    BlockSpec::at("TWAI0", 0x6000_b000, |_| Box::<twai::Twai>::default())
        .interrupts(&[46]).inputs(&[73]).outputs(&[73, 74]).clock_and_reset(gate(0x5c)),
    BlockSpec::at("TWAI1", 0x6000_d000, |_| Box::<twai::Twai>::default())
        .interrupts(&[47]).inputs(&[77]).outputs(&[77, 78]).clock_and_reset(gate(0x64)),
    BlockSpec::at("PCNT", 0x6001_2000, |_| Box::new(pcnt::Pcnt::new(4)))
        .interrupts(&[62]).clock_and_reset(gate(0x94))
        .inputs(&[101, 102, 103, 104, 105, 106, 107, 108, 109, 110, 111, 112, 113, 114, 115, 116]),
    BlockSpec::at("MCPWM0", 0x6001_4000, |_| Box::<mcpwm::Mcpwm>::default())
        .interrupts(&[61]).clock_and_reset(gate(0x9c))
        .inputs(&[87, 88, 89, 90, 91, 92, 93, 94, 95]).outputs(&[87, 88, 89, 90, 91, 92]),
    BlockSpec::at("PARL_IO", 0x6001_5000, |_| Box::<parl_io::ParlIo>::default())
        .interrupts(&[63]).dma_id(9).clock_and_reset(gate(0xa4)).peers(&["PCR"])
        .inputs(&[47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 70, 69])
        .outputs(&[47, 48, 49, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 70]),
];

const ASSIST_DEBUG: assist_debug::AssistDebugLayout = assist_debug::AssistDebugLayout {
    buses: [span(SRAM), span(0x5000_0000..0x6010_0000)],
    debug_mode: 0x74,
};

pub const GPIO_FIELDS: gpio::GpioFields = gpio::GpioFields {
    in_sel: Field(5, 0),
    in_sel_high: 0x38,
    out_sel: Field(7, 0),
};

/// The ranges are those that the calibration in the fuses describes.
pub const ADC_INPUTS: adc::AdcInputs = adc::AdcInputs {
    pads: [&[0, 1, 2, 3, 4, 5, 6], &[]],
    ranges: [
        &[(0, 0), (4095, 1088)],
        &[(0, 0), (4095, 1497)],
        &[(0, 0), (4095, 2042)],
        &[
            (0, 0),
            (1024, 825),
            (2048, 1648),
            (3072, 2470),
            (4095, 3289),
        ],
    ],
};

/// With a block version of 0, ESP-IDF would run a calibration of its own. The other calibration
/// values are their fields' zero.
const FACTORY_FUSES: &[(usize, Field, u32)] = &[
    (7, Field(31, 16), 0xfffe), // MAC_EXT
    (9, Field(21, 18), 1),      // WAFER_VERSION_MINOR
    (9, Field(29, 27), 1),      // BLK_VERSION_MINOR
    // What the widest range reads of 1370 mV, less 1500.
    (18, Field(31, 23), 200), // ADC1_CAL_VOL_ATTEN3
];
