//! A row for each block of the ESP32-S3 that has a model, or that is known to have none.

use shakedown_cpu::xtensa::{GPIO_IN, GPIO_OUT};

use super::{FLASH_CODE, FLASH_DATA, PAD_SPEC, RTC_FAST_RAM, apb_saradc, lcd_cam, sens, usb_otg};
use crate::bits::{Field, bit};
use crate::chips::stray_writes as stray;
use crate::interconnect::BlockSpec;
use crate::interconnect::ResetDomain::{AlwaysOn, Cpu};
use crate::peripherals::absent::Absent;
use crate::peripherals::cache::CacheRegister::{self, Command, Enable, Freeze, Setting, Shut};
use crate::peripherals::cache::{CacheBus, CacheLayout};
use crate::peripherals::*;

/// The bits of `PERIP_CLK_EN1` follow those of `PERIP_CLK_EN0`.
const EN1: usize = 32;
/// These cores lack the register that enables the lines, which would come first.
const CPU_GPIO: std::ops::Range<u32> = GPIO_IN - 1..GPIO_OUT + 1;

#[rustfmt::skip]
pub const BLOCKS: &[BlockSpec] = &[
    BlockSpec::at("SYSTEM", 0x600c_0000, |_| Box::new(system::System::new(true, RTC_FAST_RAM.start)))
        .interrupts(&[79, 80, 81, 82]),
    BlockSpec::at("INTERRUPT_CORE0", 0x600c_2000, |_| Box::new(interrupt_matrix::InterruptMatrix::new(MATRIX)))
        .domain(Cpu),
    BlockSpec::at("EXTMEM", 0x600c_4000, |_| Box::new(cache::Cache::new(&CACHE)))
        .interrupts(&[56, 94, 95]).domain(Cpu),
    BlockSpec::at("MMU_TABLE", 0x600c_5000, |_| Box::new(mmu::Mmu::new(MMU)))
        .domain(Cpu),
    // Before the RTC, whose watchdog goes by the fuses as a reset has just loaded them.
    BlockSpec::at("EFUSE", 0x6000_7000, |chip| Box::new(efuse::Efuse::new(chip.mac, FACTORY_FUSES)))
        .interrupts(&[36]).domain(AlwaysOn),
    BlockSpec::sized("RTC_CNTL", 0x6000_8000, 0x400, |_| Box::new(rtc::Rtc::new(&super::rtc::LAYOUT)))
        .interrupts(&[39]).domain(AlwaysOn).peers(&["EFUSE", "RTC_IO", "SENS", "I2C_ANA_MST"]),
    BlockSpec::sized("RTC_IO", 0x6000_8400, 0x400, |_| Box::new(rtc_io::RtcIo::new(&super::rtc::IO_LAYOUT)))
        .domain(AlwaysOn),
    BlockSpec::sized("SENS", 0x6000_8800, 0x400, |_| Box::<sens::Sens>::default())
        .wakeup(8).domain(AlwaysOn).peers(&["I2C_ANA_MST", "RTC_CNTL"]),
    BlockSpec::at("SPI1", 0x6000_2000, |chip| Box::new(flash_spi::FlashSpi::new(chip.psram)))
        .peers(&["XTS_AES"]),

    BlockSpec::at("SYSTIMER", 0x6002_3000, |_| Box::<systimer::Systimer>::default())
        .interrupts(&[57, 58, 59]).clock_and_reset(29),
    BlockSpec::at("TIMG0", 0x6001_f000, |_| Box::new(timer_group::TimerGroup::new(0, 2)))
        .interrupts(&[50, 51, 52]).clock_and_reset(13).stray_writes(stray::TIMER_GROUP),
    BlockSpec::at("TIMG1", 0x6002_0000, |_| Box::new(timer_group::TimerGroup::new(1, 2)))
        .interrupts(&[53, 54, 55]).clock_and_reset(15).stray_writes(stray::TIMER_GROUP),

    BlockSpec::at("FE", 0x6000_6000, |_| Box::<analog::FrontEnd>::default())
        .domain(AlwaysOn),
    BlockSpec::at("I2C_ANA_MST", 0x6000_e000, |_| Box::<analog::Analog>::default())
        .domain(AlwaysOn),
    BlockSpec::at("BT", 0x6003_1000, |_| Box::<bluetooth::Bluetooth>::default())
        .interrupts(&[8]).wakeup(10).domain(Cpu),
    BlockSpec::at("BT_SLEEP", 0x6004_2000, |_| Box::<bluetooth::Sleep>::default())
        .domain(Cpu).peers(&["BT", "SYSTEM", "RTC_CNTL"]),
    // Firmware resets the radios itself before it resets the CPU alone.
    BlockSpec::sized("WIFI", 0x6003_3000, 0x3000, |chip| Box::new(wifi_mac::WifiMac::with_rng(chip.random.clone())))
        .interrupts(&[0, 2]).wakeup(5).domain(Cpu).peers(&["I2C_ANA_MST", "BT"]),

    BlockSpec::at("GDMA", 0x6003_f000, |_| Box::new(gdma::Gdma::new(gdma::GdmaLayout::Split)))
        .interrupts(&[66, 67, 68, 69, 70, 71, 72, 73, 74, 75]).clock_and_reset(EN1 + 6),
    BlockSpec::at("AES", 0x6003_a000, |_| Box::<crypto::Aes>::default())
        .interrupts(&[77]).dma_id(6).clock_and_reset(EN1 + 1),
    BlockSpec::at("SHA", 0x6003_b000, |_| Box::new(crypto::Sha::with_sha512()))
        .interrupts(&[78]).dma_id(7).clock_and_reset(EN1 + 2),
    BlockSpec::at("RSA", 0x6003_c000, |_| Box::<crypto::Rsa>::default())
        .interrupts(&[76]).clock_and_reset(EN1 + 3).stray_writes(stray::RSA),
    BlockSpec::at("DS", 0x6003_d000, |_| Box::new(crypto::Signature::new(4096)))
        .clock_and_reset(EN1 + 4).peers(&["HMAC"]),
    BlockSpec::at("HMAC", 0x6003_e000, |_| Box::<crypto::Hmac>::default())
        .clock_and_reset(EN1 + 5).peers(&["EFUSE", "DS"]),
    BlockSpec::at("XTS_AES", 0x600c_c000, |_| Box::new(crypto::FlashCipher::new(64)))
        .peers(&["EFUSE"]),

    BlockSpec::sized("GPIO", 0x6000_4000, 0xf00, |_| Box::new(gpio::Gpio::new(&PAD_SPEC, GPIO_FIELDS))),
    BlockSpec::at("IO_MUX", 0x6000_9000, |_| Box::new(io_mux::IoMux::new(&PAD_SPEC))),
    BlockSpec::at("UART0", 0x6000_0000, |_| Box::new(uart::Uart::new(0, UART)))
        .interrupts(&[27]).signals(&[12, 13, 14]).clock_and_reset(2).wakeup(6).peers(&["UHCI0"])
        .stray_writes(stray::UART),
    BlockSpec::at("UART1", 0x6001_0000, |_| Box::new(uart::Uart::new(1, UART)))
        .interrupts(&[28]).signals(&[15, 16, 17]).clock_and_reset(5).wakeup(7).peers(&["UHCI0"])
        .stray_writes(stray::UART),
    BlockSpec::at("UART2", 0x6002_e000, |_| Box::new(uart::Uart::new(2, UART)))
        .interrupts(&[29]).signals(&[18, 19, 20]).clock_and_reset(EN1 + 9).peers(&["UHCI0"])
        .stray_writes(stray::UART),
    BlockSpec::at("UHCI0", 0x6001_4000, |_| Box::new(uhci::Uhci::new(3)))
        .interrupts(&[14]).dma_id(2).clock_and_reset(8).peers(&["UART0", "UART1", "UART2"]),
    BlockSpec::at("USB_DEVICE", 0x6003_8000, |chip| Box::new(usb_serial::UsbSerial::new(chip)))
        .interrupts(&[96]).clock_and_reset(EN1 + 10),
    BlockSpec::at("I2C0", 0x6001_3000, |_| Box::<i2c::I2c>::default())
        .interrupts(&[42]).signals(&[89, 90]).clock_and_reset(7).stray_writes(stray::I2C),
    BlockSpec::at("I2C1", 0x6002_7000, |_| Box::<i2c::I2c>::default())
        .interrupts(&[43]).signals(&[91, 92]).clock_and_reset(18).stray_writes(stray::I2C),
    BlockSpec::at("SPI2", 0x6002_4000, |_| Box::new(spi::Spi::octal()))
        .interrupts(&[21]).dma_id(0).clock_and_reset(6)
        .inputs(&[101, 102, 103, 104, 105, 110]).outputs(&[101, 102, 103, 104, 105, 110, 111, 112, 113, 114, 115]),
    BlockSpec::at("SPI3", 0x6002_5000, |_| Box::new(spi::Spi::octal()))
        .interrupts(&[22]).dma_id(1).clock_and_reset(16)
        .inputs(&[66, 67, 68, 69, 70, 71]).outputs(&[66, 67, 68, 69, 70, 71, 72, 127]),
    BlockSpec::at("LEDC", 0x6001_9000, |_| Box::new(ledc::Ledc::new(ledc::LedcLayout::with_channels(8))))
        .interrupts(&[35]).outputs(&[73, 74, 75, 76, 77, 78, 79, 80]).clock_and_reset(11),
    BlockSpec::sized("GPIO_SD", 0x6000_4f00, 0x100, |_| Box::<sdm::Sdm>::default())
        .outputs(&[93, 94, 95, 96, 97, 98, 99, 100]),
    BlockSpec::in_core("CPU0_GPIO", 0, CPU_GPIO, |_| Box::new(dedicated_gpio::DedicatedGpio::always_enabled()))
        .signals(&[221, 222, 223, 224, 225, 226, 227, 228]),
    BlockSpec::in_core("CPU1_GPIO", 1, CPU_GPIO, |_| Box::new(dedicated_gpio::DedicatedGpio::always_enabled()))
        .signals(&[129, 130, 131, 252, 253, 254, 255, 54]),
    BlockSpec::at("RMT", 0x6001_6000, |_| Box::new(rmt::Rmt::new(&rmt::RmtLayout::FOUR_EACH)))
        .interrupts(&[40]).signals(&[81, 82, 83, 84]).dma_id(9).clock_and_reset(9)
        .stray_writes(stray::ESP32S3_RMT),
    BlockSpec::at("I2S0", 0x6000_f000, |_| Box::<i2s::I2s>::default())
        .interrupts(&[25]).signals(&[23, 22, 24, 25, 26, 27]).dma_id(3).clock_and_reset(4),
    BlockSpec::at("I2S1", 0x6002_d000, |_| Box::<i2s::I2s>::default())
        .interrupts(&[26]).signals(&[21, 28, 29, 30, 31, 32]).dma_id(4).clock_and_reset(21),
    BlockSpec::at("TWAI0", 0x6002_b000, |_| Box::<twai::Twai>::default())
        .interrupts(&[37]).signals(&[116]).clock_and_reset(19),
    BlockSpec::at("APB_SARADC", 0x6004_0000, |_| Box::<apb_saradc::ApbSaradc>::default())
        .interrupts(&[65]).dma_id(8).clock_and_reset(28).stray_writes(stray::ADC),
    BlockSpec::at("PCNT", 0x6001_7000, |_| Box::new(pcnt::Pcnt::new(4)))
        .interrupts(&[41]).clock_and_reset(10)
        .inputs(&[33, 34, 35, 36, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48]),
    BlockSpec::at("MCPWM0", 0x6001_e000, |_| Box::<mcpwm::Mcpwm>::default())
        .interrupts(&[31]).clock_and_reset(17)
        .inputs(&[160, 161, 162, 163, 164, 165, 166, 167, 168]).outputs(&[160, 161, 162, 163, 164, 165]),
    BlockSpec::at("MCPWM1", 0x6002_c000, |_| Box::<mcpwm::Mcpwm>::default())
        .interrupts(&[32]).clock_and_reset(20)
        .inputs(&[169, 170, 171, 172, 173, 174, 175, 176, 177]).outputs(&[166, 167, 168, 169, 170, 171]),
    BlockSpec::at("LCD_CAM", 0x6004_1000, |_| Box::<lcd_cam::LcdCam>::default())
        .interrupts(&[24]).dma_id(5).clock_and_reset(EN1 + 8)
        .outputs(&[133, 134, 135, 136, 137, 138, 139, 140, 141, 142, 143, 144, 145, 146, 147, 148, 132, 153, 154]),
    BlockSpec::sized("USB_FS", 0x6008_0000, 0x8000, |chip| Box::new(usb_otg::UsbOtg::new(chip.has_usb_host)))
        .interrupts(&[38]).clock_and_reset(23),
    BlockSpec::at("SDHOST", 0x6002_8000, |_| Box::<sd_host::SdHost>::default())
        .interrupts(&[30]).clock_and_reset(EN1 + 7),

    BlockSpec::sized("RTC_I2C", 0x6000_8c00, 0x400, |_| Box::new(Absent::new("the RTC's I2C"))),
    BlockSpec::at("WCL", 0x600d_0000, |_| Box::new(Absent::new("the world controller"))),
];

const MATRIX: interrupt_matrix::MatrixLayout = interrupt_matrix::MatrixLayout {
    sources: 99,
    maps: [0x000, 0x800],
    statuses: [0x18c, 0x98c],
    second_core_sources: &[],
};

const CACHE: CacheLayout = CacheLayout {
    registers: CACHE_REGISTERS,
    buses: &[
        [CacheBus(0x060, bit(0)), CacheBus(0x000, bit(0))],
        [CacheBus(0x060, bit(1)), CacheBus(0x000, bit(1))],
    ],
    errors: 0x0dc,
    fault_address: 0x124,
};

const CACHE_REGISTERS: &[(u32, CacheRegister)] = &[
    (0x000, Enable),          // DCACHE_CTRL
    (0x004, Shut),            // DCACHE_CTRL1
    (0x01c, Command(bit(2))), // DCACHE_LOCK_CTRL
    (0x028, Command(bit(3))), // DCACHE_SYNC_CTRL
    (0x034, Command(bit(1))), // DCACHE_OCCUPY_CTRL
    (0x040, Command(bit(1))), // DCACHE_PRELOAD_CTRL
    (0x04c, Setting(bit(3))), // DCACHE_AUTOLOAD_CTRL
    (0x060, Enable),          // ICACHE_CTRL
    (0x064, Shut),            // ICACHE_CTRL1
    (0x07c, Command(bit(2))), // ICACHE_LOCK_CTRL
    (0x088, Command(bit(1))), // ICACHE_SYNC_CTRL
    (0x094, Command(bit(1))), // ICACHE_PRELOAD_CTRL
    (0x0a0, Setting(bit(3))), // ICACHE_AUTOLOAD_CTRL
    (0x130, Command(0x1001)), // CACHE_STATE
    (0x150, Freeze),          // DCACHE_FREEZE
    (0x154, Freeze),          // ICACHE_FREEZE
];

const MMU: mmu::MmuLayout = mmu::MmuLayout {
    entries: 512,
    windows: [FLASH_DATA.start, FLASH_CODE.start],
    invalid: bit(14),
};

const UART: uart::UartLayout = uart::UartLayout::new(10);

pub const GPIO_FIELDS: gpio::GpioFields = gpio::GpioFields {
    in_sel: Field(5, 0),
    in_sel_high: 0x38,
    out_sel: Field(8, 0),
};

/// The values that are not here are their fields' zero.
const FACTORY_FUSES: &[(usize, Field, u32)] = &[
    (9, Field(20, 18), 2), // WAFER_VERSION_MINOR_LO
    (9, Field(26, 24), 3), // BLK_VERSION_MINOR
    (16, Field(1, 0), 1),  // BLK_VERSION_MAJOR
    // What the ADCs read of 850 mV, as differences from typical values.
    (19, Field(8, 1), 155),  // ADC1_CAL_VOL_ATTEN3
    (19, Field(16, 9), 40),  // ADC2_CAL_VOL_ATTEN0
    (19, Field(23, 17), 10), // ADC2_CAL_VOL_ATTEN1
    (19, Field(30, 24), 20), // ADC2_CAL_VOL_ATTEN2
    (11, Field(31, 26), 15), // ADC2_CAL_VOL_ATTEN3
];
