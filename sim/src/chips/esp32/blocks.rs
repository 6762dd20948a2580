//! The ESP32's blocks, a row each.

use super::*;
use crate::chips::stray_writes as stray;
use crate::interconnect::BlockSpec;
use crate::interconnect::ResetDomain::{AlwaysOn, Cpu};
use crate::peripherals::absent::Absent;
use crate::peripherals::{analog, bluetooth, i2c, io_mux, mcpwm, pcnt, rng, sdm, wifi_mac};

/// The accelerators' register of clock enables, and of reset lines, counts as the second.
const PERI: usize = 32;

/// Stands for I2S's master clock, which the GPIO matrix does not have.
pub const NO_SIGNAL: u32 = 255;

/// The pad for each register of IO_MUX.
pub const IO_MUX_ORDER: &[usize] = &[
    36, 37, 38, 39, 34, 35, 32, 33, 25, 26, 27, 14, 12, 13, 15, 2, 0, 4, 16, 17, 9, 10, 11, 6, 7,
    8, 5, 18, 19, 20, 21, 22, 3, 1, 23, 24,
];

#[rustfmt::skip]
pub const BLOCKS: &[BlockSpec] = &[
    BlockSpec::at("APB_CTRL", 0x3ff6_6000, |_| Box::<dport::ApbCtrl>::default())
        .domain(Cpu).peers(&["DPORT"]),
    BlockSpec::at("DPORT", 0x3ff0_0000, |_| Box::<dport::Dport>::default())
        .interrupts(&[24, 25, 26, 27, 68]).domain(Cpu).peers(&["APB_CTRL", "RTC_CNTL"]),
    BlockSpec::sized("MMU_TABLE", 0x3ff1_0000, 0x2000, |_| Box::<mmu::Mmu>::default())
        .domain(Cpu),
    BlockSpec::at("EFUSE", 0x3ff5_a000, |chip| Box::new(efuse::Efuse::new(chip.mac)))
        .interrupts(&[44]).domain(AlwaysOn),
    BlockSpec::sized("RTC_CNTL", 0x3ff4_8000, 0x400, |_| Box::<rtc::Rtc>::default())
        .interrupts(&[46]).domain(AlwaysOn).peers(&["DPORT", "SENS", "RTC_IO"]),
    BlockSpec::sized("RTC_IO", 0x3ff4_8400, 0x400, |_| Box::<rtc_io::RtcIo>::default())
        .domain(AlwaysOn).peers(&["RTC_CNTL"]),
    BlockSpec::sized("SENS", 0x3ff4_8800, 0x400, |_| Box::<sens::Sens>::default())
        .wakeup(8).domain(AlwaysOn).peers(&["RTC_CNTL"]),
    BlockSpec::at("SPI1", 0x3ff4_2000, |chip| Box::new(flash_spi::FlashSpi::new(chip.psram))),

    BlockSpec::at("FRC_TIMER", 0x3ff4_7000, |_| Box::<frc_timer::FrcTimers>::default())
        .interrupts(&[56, 57]).clock_and_reset(0),
    BlockSpec::at("TIMG0", 0x3ff5_f000, |_| Box::new(timer_group::TimerGroup::new(0)))
        .interrupts(&[14, 15, 16, 17, 58, 59, 60, 61]).clock_and_reset(13)
        .stray_writes(stray::TIMER_GROUP),
    BlockSpec::at("TIMG1", 0x3ff6_0000, |_| Box::new(timer_group::TimerGroup::new(1)))
        .interrupts(&[18, 19, 20, 21, 62, 63, 64, 65]).clock_and_reset(15)
        .stray_writes(stray::TIMER_GROUP),

    BlockSpec::at("FE", 0x3ff4_6000, |_| Box::new(analog::FrontEnd::new(&[radio::IQ_ESTIMATE])))
        .domain(AlwaysOn),
    BlockSpec::at("I2C_ANA_MST", 0x3ff4_e000, |_| Box::<radio::Analog>::default())
        .domain(AlwaysOn),
    BlockSpec::sized("BB", 0x3ff5_c000, 0x2000, |_| Box::<radio::Baseband>::default())
        .domain(Cpu),
    BlockSpec::sized("BT", 0x3ff7_1000, 0x200, |_| Box::new(bluetooth::Absent::new(0x0800_0b00)))
        .interrupts(&[6]).domain(AlwaysOn),
    BlockSpec::sized("BLE", 0x3ff7_1200, 0x200, |_| Box::new(bluetooth::Absent::new(0x0800_0900).without_warning()))
        .domain(AlwaysOn),
    // Firmware resets the radios itself before it resets the CPU alone.
    BlockSpec::sized("WIFI", 0x3ff7_3000, 0x2100, |_| Box::new(wifi_mac::WifiMac::new(&radio::WIFI_MAC)))
        .interrupts(&[0]).wakeup(5).domain(Cpu).peers(&["I2C_ANA_MST", "BB"]),
    BlockSpec::sized("RNG", 0x3ff7_5100, 0x100, |chip| Box::new(rng::Rng::new(0x44, chip.random.clone())))
        .domain(AlwaysOn),

    BlockSpec::at("AES", 0x3ff0_1000, |_| Box::<crypto::Aes>::default())
        .clock_and_reset(PERI),
    BlockSpec::at("SHA", 0x3ff0_3000, |_| Box::<crypto::Sha>::default())
        .clock_and_reset(PERI + 1),
    BlockSpec::at("RSA", 0x3ff0_2000, |_| Box::<crypto::Rsa>::default())
        .interrupts(&[51]).clock_and_reset(PERI + 2),

    BlockSpec::sized("GPIO", 0x3ff4_4000, 0xf00, |_| Box::<gpio::Gpio>::default()),
    BlockSpec::at("IO_MUX", 0x3ff4_9000, |_| Box::new(io_mux::IoMux::new(&PAD_SPEC).with_order(IO_MUX_ORDER))),
    BlockSpec::at("UART0", 0x3ff4_0000, |_| Box::new(uart::Uart::new(0)))
        .interrupts(&[34]).signals(&[14, 15, 16]).clock_and_reset(2).wakeup(6)
        .stray_writes(stray::UART),
    BlockSpec::at("UART1", 0x3ff5_0000, |_| Box::new(uart::Uart::new(1)))
        .interrupts(&[35]).signals(&[17, 18]).clock_and_reset(5).wakeup(7)
        .stray_writes(stray::UART),
    BlockSpec::at("UART2", 0x3ff6_e000, |_| Box::new(uart::Uart::new(2)))
        .interrupts(&[36]).signals(&[198, 199]).clock_and_reset(23).stray_writes(stray::UART),
    BlockSpec::at("I2C0", 0x3ff5_3000, |_| Box::new(i2c::I2c::new(&i2c::Layout::FIRST)))
        .interrupts(&[49]).signals(&[29, 30]).clock_and_reset(7),
    BlockSpec::at("I2C1", 0x3ff6_7000, |_| Box::new(i2c::I2c::new(&i2c::Layout::FIRST)))
        .interrupts(&[50]).signals(&[95, 96]).clock_and_reset(18),
    BlockSpec::at("SPI2", 0x3ff6_4000, |_| Box::<spi::Spi>::default())
        .interrupts(&[30, 53]).clock_and_reset(6)
        .inputs(&[8, 9, 10, 12, 13, 11]).outputs(&[8, 9, 10, 12, 13, 11, 61, 62]),
    BlockSpec::at("SPI3", 0x3ff6_5000, |_| Box::<spi::Spi>::default())
        .interrupts(&[31, 54]).clock_and_reset(16)
        .inputs(&[63, 64, 65, 66, 67, 68]).outputs(&[63, 64, 65, 66, 67, 68, 69, 70]),
    BlockSpec::at("LEDC", 0x3ff5_9000, |_| Box::<ledc::Ledc>::default())
        .interrupts(&[43]).clock_and_reset(11)
        .outputs(&[71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82, 83, 84, 85, 86]),
    BlockSpec::sized("GPIO_SD", 0x3ff4_4f00, 0x100, |_| Box::<sdm::Sdm>::default())
        .outputs(&[100, 101, 102, 103, 104, 105, 106, 107]),
    BlockSpec::at("RMT", 0x3ff5_6000, |_| Box::<rmt::Rmt>::default())
        .interrupts(&[47]).clock_and_reset(9)
        .inputs(&[83, 84, 85, 86, 87, 88, 89, 90]).outputs(&[87, 88, 89, 90, 91, 92, 93, 94]),
    BlockSpec::at("I2S0", 0x3ff4_f000, |_| Box::<i2s::I2s>::default())
        .interrupts(&[32]).clock_and_reset(4).peers(&["I2C_ANA_MST"])
        .inputs(&[NO_SIGNAL, 23, 25, 155, 27, 28]).outputs(&[NO_SIGNAL, 23, 25, 163, 27, 28])
        .stray_writes(stray::ESP32_I2S),
    BlockSpec::at("I2S1", 0x3ff6_d000, |_| Box::<i2s::I2s>::default())
        .interrupts(&[33]).clock_and_reset(21).peers(&["I2C_ANA_MST"])
        .inputs(&[NO_SIGNAL, 24, 26, 181, 164, 165]).outputs(&[NO_SIGNAL, 24, 26, 189, 164, 165])
        .stray_writes(stray::ESP32_I2S),
    BlockSpec::at("TWAI0", 0x3ff6_b000, |_| Box::<twai::Twai>::default())
        .interrupts(&[45]).inputs(&[94]).outputs(&[123, 124]).clock_and_reset(19),
    BlockSpec::at("PCNT", 0x3ff5_7000, |_| Box::new(pcnt::Pcnt::new(8)))
        .interrupts(&[48]).clock_and_reset(10)
        .inputs(&[
            39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50, 51, 52, 53, 54,
            55, 56, 57, 58, 71, 72, 73, 74, 75, 76, 77, 78, 79, 80, 81, 82,
        ]),
    BlockSpec::at("MCPWM0", 0x3ff5_e000, |_| Box::<mcpwm::Mcpwm>::default())
        .interrupts(&[39]).clock_and_reset(17)
        .inputs(&[31, 32, 33, 34, 35, 36, 109, 110, 111]).outputs(&[32, 33, 34, 35, 36, 37]),
    BlockSpec::at("MCPWM1", 0x3ff6_c000, |_| Box::<mcpwm::Mcpwm>::default())
        .interrupts(&[40]).clock_and_reset(20)
        .inputs(&[103, 104, 105, 106, 107, 108, 112, 113, 114]).outputs(&[108, 109, 110, 111, 112, 113]),

    BlockSpec::sized("RTC_I2C", 0x3ff4_8c00, 0x400, |_| Box::new(Absent::new("the RTC's I2C"))),
    BlockSpec::at("FLASH_ENCRYPTION", 0x3ff5_b000, |_| Box::new(Absent::new("flash encryption"))),
    BlockSpec::at("UHCI0", 0x3ff5_4000, |_| Box::new(Absent::new("a UART's DMA"))),
    BlockSpec::at("UHCI1", 0x3ff4_c000, |_| Box::new(Absent::new("a UART's DMA"))),
    BlockSpec::at("SLC", 0x3ff5_8000, |_| Box::<sdio_slave::SdioSlave>::default()),
    BlockSpec::at("SDHOST", 0x3ff6_8000, |_| Box::new(Absent::new("the SD/MMC host"))),
    BlockSpec::sized("GMAC_DMA", 0x3ff6_9000, 0x2000, |_| Box::new(Absent::new("the Ethernet MAC"))),
];
