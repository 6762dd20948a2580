//! The ESP32-C3's blocks, a row each.

use super::{FLASH_CODE, FLASH_DATA, PAD_SPEC, RTC_RAM};
use crate::bits::{Field, bit};
use crate::chips::regions::span;
use crate::chips::stray_writes as stray;
use crate::interconnect::BlockSpec;
use crate::interconnect::ResetDomain::{AlwaysOn, Cpu};
use crate::peripherals::cache::CacheRegister::{self, Command, Enable, Freeze, Setting, Shut};
use crate::peripherals::cache::{CacheBus, CacheLayout};
use crate::peripherals::*;
use crate::strictness::Strictness;

/// The second register of clock enables, and of reset lines, follows the first.
const EN1: usize = 32;

#[rustfmt::skip]
pub const BLOCKS: &[BlockSpec] = &[
    BlockSpec::at("SYSTEM", 0x600c_0000, |_| Box::new(system::System::new(false, RTC_RAM.start)))
        .interrupts(&[50, 51, 52, 53]),
    BlockSpec::at("INTERRUPT_CORE0", 0x600c_2000, |_| Box::<interrupt_priorities::InterruptPriorities>::default())
        .domain(Cpu),
    BlockSpec::at("EXTMEM", 0x600c_4000, |_| Box::new(cache::Cache::new(&CACHE)))
        .interrupts(&[36, 61]).domain(Cpu),
    BlockSpec::at("MMU_TABLE", 0x600c_5000, |_| Box::new(mmu::Mmu::new(MMU)))
        .domain(Cpu),
    BlockSpec::at("ASSIST_DEBUG", 0x600c_e000, |_| Box::new(assist_debug::AssistDebug::new(&ASSIST_DEBUG)))
        .interrupts(&[54]).domain(AlwaysOn),
    // Before the RTC, whose watchdog goes by the fuses as a reset has just loaded them.
    BlockSpec::sized("EFUSE", 0x6000_8800, 0x800, |chip| Box::new(efuse::Efuse::new(chip.mac, &factory_fuses(chip.strictness))))
        .interrupts(&[24]).domain(AlwaysOn),
    BlockSpec::sized("RTC_CNTL", 0x6000_8000, 0x800, |_| Box::new(rtc::Rtc::new(&super::rtc::LAYOUT)))
        .interrupts(&[27]).domain(AlwaysOn).peers(&["EFUSE", "I2C_ANA_MST"]),
    BlockSpec::at("APB_CTRL", 0x6002_6000, |chip| Box::new(rng::Rng::new(0xb0, chip.random.clone())))
        .domain(AlwaysOn),
    BlockSpec::at("SPI1", 0x6000_2000, |_| Box::<flash_spi::FlashSpi>::default())
        .peers(&["XTS_AES"]),

    BlockSpec::at("SYSTIMER", 0x6002_3000, |_| Box::<systimer::Systimer>::default())
        .interrupts(&[37, 38, 39]).clock_and_reset(29),
    BlockSpec::at("TIMG0", 0x6001_f000, |_| Box::new(timer_group::TimerGroup::new(0, 1)))
        .interrupts(&[32, 33]).clock_and_reset(13).stray_writes(stray::TIMER_GROUP),
    BlockSpec::at("TIMG1", 0x6002_0000, |_| Box::new(timer_group::TimerGroup::new(1, 1)))
        .interrupts(&[34, 35]).clock_and_reset(15).stray_writes(stray::TIMER_GROUP),

    BlockSpec::at("FE", 0x6000_6000, |_| Box::<analog::FrontEnd>::default())
        .domain(AlwaysOn),
    BlockSpec::at("I2C_ANA_MST", 0x6000_e000, |_| Box::<analog::Analog>::default())
        .domain(AlwaysOn),
    BlockSpec::at("BT", 0x6003_1000, |_| Box::<bluetooth::Bluetooth>::default())
        .interrupts(&[8]).wakeup(10).domain(Cpu),
    BlockSpec::at("BT_SLEEP", 0x6004_2000, |_| Box::<bluetooth::Sleep>::default())
        .domain(Cpu).peers(&["BT", "SYSTEM", "RTC_CNTL"]),
    // Firmware resets the radios itself before it resets the CPU alone.
    BlockSpec::sized("WIFI", 0x6003_3000, 0x3000, |_| Box::<wifi_mac::WifiMac>::default())
        .interrupts(&[0, 2]).wakeup(5).domain(Cpu).peers(&["I2C_ANA_MST", "BT"]),

    BlockSpec::at("GDMA", 0x6003_f000, |_| Box::new(gdma::Gdma::new(gdma::GdmaLayout::Joint)))
        .interrupts(&[44, 45, 46]).clock_and_reset(EN1 + 6),
    BlockSpec::at("AES", 0x6003_a000, |_| Box::<crypto::Aes>::default())
        .interrupts(&[48]).dma_id(6).clock_and_reset(EN1 + 1),
    BlockSpec::at("SHA", 0x6003_b000, |_| Box::<crypto::Sha>::default())
        .interrupts(&[49]).dma_id(7).clock_and_reset(EN1 + 2),
    BlockSpec::at("RSA", 0x6003_c000, |_| Box::<crypto::Rsa>::default())
        .interrupts(&[47]).clock_and_reset(EN1 + 3).stray_writes(stray::RSA),
    BlockSpec::at("DS", 0x6003_d000, |_| Box::new(crypto::Signature::new(3072)))
        .clock_and_reset(EN1 + 4).peers(&["HMAC"]),
    BlockSpec::at("HMAC", 0x6003_e000, |_| Box::<crypto::Hmac>::default())
        .clock_and_reset(EN1 + 5).peers(&["EFUSE", "DS"]),
    BlockSpec::at("XTS_AES", 0x600c_c000, |_| Box::new(crypto::FlashCipher::new(32)))
        .peers(&["EFUSE"]),

    BlockSpec::sized("GPIO", 0x6000_4000, 0xf00, |_| Box::new(gpio::Gpio::new(&PAD_SPEC, GPIO_FIELDS))),
    BlockSpec::at("IO_MUX", 0x6000_9000, |_| Box::new(io_mux::IoMux::new(&PAD_SPEC))),
    BlockSpec::at("UART0", 0x6000_0000, |_| Box::new(uart::Uart::new(0, UART)))
        .interrupts(&[21]).signals(&[6, 7, 8]).clock_and_reset(2).wakeup(6).peers(&["UHCI0"])
        .stray_writes(stray::UART),
    BlockSpec::at("UART1", 0x6001_0000, |_| Box::new(uart::Uart::new(1, UART)))
        .interrupts(&[22]).signals(&[9, 10, 11]).clock_and_reset(5).wakeup(7).peers(&["UHCI0"])
        .stray_writes(stray::UART),
    BlockSpec::at("UHCI0", 0x6001_4000, |_| Box::new(uhci::Uhci::new(2)))
        .interrupts(&[15]).dma_id(2).clock_and_reset(8).peers(&["UART0", "UART1"]),
    BlockSpec::at("USB_DEVICE", 0x6004_3000, |chip| Box::new(usb_serial::UsbSerial::new(chip)))
        .interrupts(&[26]).clock_and_reset(23),
    BlockSpec::at("I2C0", 0x6001_3000, |_| Box::<i2c::I2c>::default())
        .interrupts(&[29]).signals(&[53, 54]).clock_and_reset(7).stray_writes(stray::I2C),
    BlockSpec::at("SPI2", 0x6002_4000, |_| Box::<spi::Spi>::default())
        .interrupts(&[19]).dma_id(0).clock_and_reset(6)
        .inputs(&[63, 64, 65, 66, 67, 68]).outputs(&[63, 64, 65, 66, 67, 68, 69, 71, 70, 72, 73]),
    BlockSpec::at("LEDC", 0x6001_9000, |_| Box::new(ledc::Ledc::new(ledc::LedcLayout::with_channels(6))))
        .interrupts(&[23]).outputs(&[45, 46, 47, 48, 49, 50]).clock_and_reset(11),
    BlockSpec::sized("GPIO_SD", 0x6000_4f00, 0x100, |_| Box::<sdm::Sdm>::default())
        .outputs(&[55, 56, 57, 58]),
    BlockSpec::in_core("CPU_GPIO", 0, 0x803..0x806, |_| Box::<dedicated_gpio::DedicatedGpio>::default())
        .signals(&[28, 29, 30, 31, 32, 33, 34, 35]),
    BlockSpec::at("RMT", 0x6001_6000, |_| Box::new(rmt::Rmt::new(&rmt::RmtLayout::TWO_EACH)))
        .interrupts(&[28]).signals(&[51, 52]).clock_and_reset(9).stray_writes(stray::ESP32C3_RMT),
    BlockSpec::at("APB_SARADC", 0x6004_0000, |_| Box::new(adc::Adc::new(ADC_INPUTS)))
        .interrupts(&[43]).dma_id(8).clock_and_reset(28).peers(&["I2C_ANA_MST"])
        .stray_writes(stray::ADC),
    BlockSpec::at("I2S0", 0x6002_d000, |_| Box::<i2s::I2s>::default())
        .interrupts(&[20]).signals(&[12, 13, 14, 15, 16, 17]).dma_id(3).clock_and_reset(21),
    BlockSpec::at("TWAI0", 0x6002_b000, |_| Box::<twai::Twai>::default())
        .interrupts(&[25]).inputs(&[74]).outputs(&[74, 75]).clock_and_reset(19),
];

const ASSIST_DEBUG: assist_debug::AssistDebugLayout = assist_debug::AssistDebugLayout {
    buses: [
        span(0x3c00_0000..0x4000_0000),
        span(0x5000_0000..0x6010_0000),
    ],
    debug_mode: 0x98,
};

const CACHE: CacheLayout = CacheLayout {
    registers: CACHE_REGISTERS,
    buses: &[[CacheBus(0x00, bit(0)), CacheBus(0x00, bit(1))]],
    errors: 0x78,
    fault_address: 0xa4,
};

const CACHE_REGISTERS: &[(u32, CacheRegister)] = &[
    (0x00, Enable),          // ICACHE_CTRL
    (0x04, Shut),            // ICACHE_CTRL1
    (0x1c, Command(bit(2))), // ICACHE_LOCK_CTRL
    (0x28, Command(bit(1))), // ICACHE_SYNC_CTRL
    (0x34, Command(bit(1))), // ICACHE_PRELOAD_CTRL
    (0x40, Setting(bit(3))), // ICACHE_AUTOLOAD_CTRL
    (0xb0, Command(1)),      // CACHE_STATE
    (0xcc, Freeze),          // ICACHE_FREEZE
];

const MMU: mmu::MmuLayout = mmu::MmuLayout {
    entries: 128,
    windows: [FLASH_DATA.start, FLASH_CODE.start],
    invalid: bit(8),
};

const UART: uart::UartLayout = uart::UartLayout::new(9);

pub const GPIO_FIELDS: gpio::GpioFields = gpio::GpioFields {
    in_sel: Field(4, 0),
    in_sel_high: 0x1e,
    out_sel: Field(7, 0),
};

/// The widest range is the curve that ESP-IDF's calibration takes for granted.
#[rustfmt::skip]
pub const ADC_INPUTS: adc::AdcInputs = adc::AdcInputs {
    pads: [&[0, 1, 2, 3, 4], &[5]],
    ranges: [
        &[(0, 0), (4095, 819)],
        &[(0, 0), (4095, 1126)],
        &[(0, 0), (4095, 1536)],
        &[
            (0, 0), (256, 187), (512, 370), (1024, 733), (1536, 1094), (2048, 1453), (2560, 1808),
            (2816, 1984), (3072, 2158), (3328, 2330), (3584, 2498), (3840, 2662), (4095, 2821),
        ],
    ],
};

/// With a block version of 0, ESP-IDF would run a calibration of its own. The other calibration
/// values are their fields' zero.
fn factory_fuses(strictness: Strictness) -> [(usize, Field, u32); 5] {
    // What the widest range reads of 1370 mV, less 2000, with a sign bit.
    let adc1_cal_vol_atten3 = match strictness {
        Strictness::Hardware => bit(9) | 74,
        Strictness::Wokwi => bit(9) | 300,
    };
    [
        (9, Field(20, 18), 4), // WAFER_VERSION_MINOR
        (9, Field(26, 24), 3), // BLK_VERSION_MINOR
        (16, Field(1, 0), 1),  // BLK_VERSION_MAJOR
        (18, Field(31, 26), adc1_cal_vol_atten3),
        (19, Field(3, 0), adc1_cal_vol_atten3 >> 6),
    ]
}
