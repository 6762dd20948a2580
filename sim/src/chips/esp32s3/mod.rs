//! The ESP32-S3, revision v0.2.

mod absent;
mod apb_saradc;
mod blocks;
mod lcd_cam;
mod rtc;

mod sens;
#[cfg(test)]
mod tests;
mod usb_otg;

use std::ops::Range;

use shakedown_cpu::{MemoryMap, PAGE_SIZE, Span, xtensa};

use super::regions::{ram, size, span};
use crate::bits::bit;
use crate::circuit::PadSet;
use crate::interconnect::MemorySpec;
use crate::interconnect::pads::{ConsoleSpec, FlashPin, PadSpec, StrapSpec};
use crate::meter::CurrentSpec;
use crate::peripherals::common::watchdog::WRITE_KEY;
use crate::peripherals::rtc::SWD_KEY;
use crate::soc::{BootSpec, ChipSpec, CoreSpec, RegisterSpec, RomSpec};

/// The numbers from 22 to 25 have no pad.
const PADS: usize = 49;

const ROM: Range<u32> = 0x4000_0000..0x4006_0000;
/// The end of the ROM is also on the data bus.
const DROM: Range<u32> = 0x3ff0_0000..0x3ff2_0000;
/// The SRAM starts with a part that only the instruction bus has, and ends with one that only the
/// data bus has.
const IRAM: Range<u32> = 0x4037_0000..0x403e_0000;
const DRAM: Range<u32> = 0x3fc8_8000..0x3fd0_0000;
const SRAM_SIZE: u32 = 512 << 10;
const RTC_FAST_RAM: Range<u32> = 0x600f_e000..0x6010_0000;
const RTC_SLOW_RAM: Range<u32> = 0x5000_0000..0x5000_2000;
const FLASH_CODE: Range<u32> = 0x4200_0000..0x4400_0000;
const FLASH_DATA: Range<u32> = 0x3c00_0000..0x3e00_0000;
const REGISTERS: Range<u32> = 0x6000_0000..0x600d_1000;

pub static SPEC: ChipSpec = ChipSpec {
    name: "esp32s3",
    title: "ESP32-S3",
    devkit: "board-esp32-s3-devkitc-1",
    espflash: espflash::target::Chip::Esp32s3,
    core: CoreSpec::Xtensa(xtensa::Model::Lx7),
    memory: MemorySpec {
        map: MEMORY_MAP,
        sram_size: SRAM_SIZE,
        dma_base: 0x3fc0_0000,
        psram_page_size: Some(PAGE_SIZE),
    },
    rom: RomSpec::new((0, 2), ["_data_start", "_data_end"], 16),
    boot: BootSpec {
        bootloader_offset: 0,
        iram: IRAM,
        flash_code: FLASH_CODE,
        flash_data: FLASH_DATA,
        uf2_family: 0xc47e_5767,
    },
    pads: PAD_SPEC,
    registers: REGISTER_SPEC,
    currents: CurrentSpec {
        // With the peripherals' clocks on, and one core running.
        cpu: &[
            (40, 21_800, 18_800),
            (80, 42_600, 36_100),
            (160, 54_600, 42_300),
            (240, 65_900, 47_600),
        ],
        light_sleep: 240,
        deep_sleep: 8,
        receiving: 88_000,
        sending: 340_000,
    },
    blocks: blocks::BLOCKS,
};

/// The RAM is the SRAM and then the RTC's.
const MEMORY_MAP: MemoryMap = MemoryMap {
    ram_size: SRAM_SIZE + size(RTC_FAST_RAM) + size(RTC_SLOW_RAM),
    ram: &[
        ram(DRAM, SRAM_SIZE - size(DRAM), true),
        ram(IRAM, 0, false),
        ram(RTC_FAST_RAM, SRAM_SIZE, false),
        ram(RTC_SLOW_RAM, SRAM_SIZE + size(RTC_FAST_RAM), false),
    ],
    rom: &[span(ROM), span(DROM)],
    flash: &[span(FLASH_DATA), span(FLASH_CODE)],
    executable: Span::between(ROM.start as u64, 1 << 32),
};

#[rustfmt::skip]
const PAD_SPEC: PadSpec = PadSpec {
    count: PADS,
    matrix_function: 1,
    matrix_at_reset: PadSet::of(&[
        0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
        33, 34, 35, 36, 37, 38, 45, 46,
    ]),
    pulled_up_at_reset: PadSet::of(&[0, 43, 44]),
    direct_inputs: &[
        // U0RXD, U0CTS, U1RXD, U1CTS
        (44, 0, 12), (16, 2, 13), (18, 2, 15), (20, 2, 16),
        // FSPICLK, FSPIQ, FSPID, FSPIHD, FSPIWP and FSPICS0, in two places
        (12, 4, 101), (13, 4, 102), (11, 4, 103), (9, 4, 104), (14, 4, 105), (10, 4, 110),
        (36, 2, 101), (37, 2, 102), (35, 2, 103), (33, 2, 104), (38, 2, 105), (34, 2, 110),
    ],
    direct_outputs: &[
        // U0TXD, U0RTS, U1TXD, U1RTS
        (43, 0, 12), (15, 2, 13), (17, 2, 15), (19, 2, 16),
        (12, 4, 101), (13, 4, 102), (11, 4, 103), (9, 4, 104), (14, 4, 105), (10, 4, 110),
        (36, 2, 101), (37, 2, 102), (35, 2, 103), (33, 2, 104), (38, 2, 105), (34, 2, 110),
    ],
    input_signals: 256,
    gpio_signal: 256,
    interrupts: &[16, 17],
    console: ConsoleSpec {
        tx_pad: 43,
        rx_pad: 44,
        uart_signals: &[12, 15, 18],
    },
    straps: StrapSpec {
        pads: &[(0, bit(3))],
        boot_pad: 0,
        boot_mode_mask: 0b1100,
        download_mode: 0,
    },
    flash: FlashPin::all([(29, 5), (30, 4), (32, 1), (31, 0), (28, 3), (27, 2)]),
};

const REGISTER_SPEC: RegisterSpec = RegisterSpec {
    windows: &[REGISTERS],
    mirror: None,
    unmodelled_blocks: &[
        ("SPI0", 0x6000_3000..0x6000_4000),
        ("FE2", 0x6000_5000..0x6000_6000),
        ("BB", 0x6001_c000..0x6001_e000),
        ("SENSITIVE", 0x600c_1000..0x600c_2000),
        ("ASSIST_DEBUG", 0x600c_e000..0x600c_f000),
        ("APB_CTRL", 0x6002_6000..0x6002_7000),
        ("USB_WRAP", 0x6003_9000..0x6003_a000),
    ],
    absent: absent::FEATURES,
    reset_values: &[
        (0x6000_2008, 0x002c_a000), // SPI1_CTRL
        (0x6000_2014, 0x0003_0103), // SPI1_CLOCK
        (0x6000_e040, 0x0100_0000), // I2C_MST_ANA_CONF0: the PLL is calibrated
    ],
    rtc_domain: 0x6000_8000..0x6000_9000,
    // Each is unlocked, stopped and locked again.
    disable_watchdogs: &[
        (0x6000_80b0, WRITE_KEY), // RTC_CNTL_WDTWPROTECT
        (0x6000_8098, 0),         // RTC_CNTL_WDTCONFIG0
        (0x6000_80b0, 0),
        (0x6000_80b8, SWD_KEY),     // RTC_CNTL_SWD_WPROTECT
        (0x6000_80b4, 0x84b0_0000), // RTC_CNTL_SWD_CONF: it feeds itself
        (0x6000_80b8, 0),
        (0x6001_f064, WRITE_KEY), // TIMG0_WDTWPROTECT
        (0x6001_f048, 0),         // TIMG0_WDTCONFIG0
        (0x6001_f064, 0),
        (0x6002_0064, WRITE_KEY), // TIMG1_WDTWPROTECT
        (0x6002_0048, 0),         // TIMG1_WDTCONFIG0
        (0x6002_0064, 0),
    ],
};
