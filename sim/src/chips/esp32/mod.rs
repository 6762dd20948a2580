//! The ESP32, revision v3.0.

mod absent;
mod blocks;
mod cache;
mod crypto;
mod dport;
mod efuse;
mod flash_spi;
mod frc_timer;
mod gpio;
mod i2s;
mod ledc;
mod mmu;
mod radio;
mod rmt;
mod rtc;
mod rtc_io;
mod sdio_slave;
mod sens;
mod spi;
#[cfg(test)]
mod tests;
mod timer_group;
mod twai;
mod uart;

use std::ops::Range;

use shakedown_cpu::{MemoryMap, Span, xtensa};

use super::regions::{ram, size, span};
use crate::bits::bit;
use crate::circuit::PadSet;
use crate::interconnect::MemorySpec;
use crate::interconnect::pads::{ConsoleSpec, FlashPin, PadSpec, StrapSpec};
use crate::meter::CurrentSpec;
use crate::peripherals::common::watchdog::WRITE_KEY;
use crate::soc::{BootSpec, ChipSpec, CoreSpec, RegisterSpec, RomSpec};
use crate::time::Time;

/// The numbers 24, and 28 to 31, have no pad.
const PADS: usize = 40;
const RC_FAST: Time = Time::hertz(8_500_000);

const ROM: Range<u32> = 0x4000_0000..0x4007_0000;
/// The end of the ROM is also on the data bus.
const DROM: Range<u32> = 0x3ff9_0000..0x3ffa_0000;
const DRAM: Range<u32> = 0x3ffa_e000..0x4000_0000;
/// On the chip, its last 128 KB are those of the DRAM, with their words in reverse. Firmware uses
/// each part through one bus only, so here they are a memory of their own.
const IRAM: Range<u32> = 0x4007_0000..0x400c_0000;
const RTC_FAST_RAM: Range<u32> = 0x3ff8_0000..0x3ff8_2000;
const RTC_FAST_IRAM: Range<u32> = 0x400c_0000..0x400c_2000;
const RTC_SLOW_RAM: Range<u32> = 0x5000_0000..0x5000_2000;
const FLASH_CODE: Range<u32> = 0x400d_0000..0x40c0_0000;
const FLASH_DATA: Range<u32> = 0x3f40_0000..0x3f80_0000;
const PSRAM: Range<u32> = 0x3f80_0000..0x3fc0_0000;
const PSRAM_PAGE_SIZE: usize = 32 << 10;
const REGISTERS: Range<u32> = 0x3ff0_0000..0x3ff8_0000;
const DMA_BASE: u32 = 0x3ff0_0000;

pub static SPEC: ChipSpec = ChipSpec {
    name: "esp32",
    title: "ESP32",
    devkit: "board-esp32-devkit-c-v4",
    espflash: espflash::target::Chip::Esp32,
    core: CoreSpec::Xtensa(xtensa::Model::Lx6),
    memory: MemorySpec {
        map: MEMORY_MAP,
        sram_size: SRAM_SIZE,
        dma_base: DMA_BASE,
        psram_page_size: Some(PSRAM_PAGE_SIZE),
    },
    rom: RomSpec::new((3, 0), ["_data_start", "_data_end"], 16),
    boot: BootSpec {
        bootloader_offset: 0x1000,
        iram: IRAM,
        flash_code: FLASH_CODE,
        flash_data: FLASH_DATA,
        uf2_family: 0x1c5f_21b0,
    },
    pads: PAD_SPEC,
    registers: REGISTER_SPEC,
    currents: CurrentSpec {
        // The two ends of the data sheet's range for each clock.
        cpu: &[
            (80, 31_000, 20_000),
            (160, 44_000, 27_000),
            (240, 68_000, 30_000),
        ],
        light_sleep: 800,
        deep_sleep: 10,
        receiving: 100_000,
        sending: 240_000,
    },
    blocks: blocks::BLOCKS,
};

const SRAM_SIZE: u32 = size(DRAM) + size(IRAM);

/// The RAM is the SRAM and then the RTC's.
const MEMORY_MAP: MemoryMap = MemoryMap {
    ram_size: SRAM_SIZE + size(RTC_FAST_RAM) + size(RTC_SLOW_RAM),
    ram: &[
        ram(DRAM, 0, true),
        ram(IRAM, size(DRAM), false),
        ram(RTC_FAST_RAM, SRAM_SIZE, false),
        ram(RTC_FAST_IRAM, SRAM_SIZE, false),
        ram(RTC_SLOW_RAM, SRAM_SIZE + size(RTC_FAST_RAM), false),
    ],
    rom: &[span(ROM), span(DROM)],
    flash: &[span(FLASH_DATA), span(FLASH_CODE)],
    executable: Span::between(ROM.start as u64, RTC_SLOW_RAM.end as u64),
};

#[rustfmt::skip]
const PAD_SPEC: PadSpec = PadSpec {
    count: PADS,
    matrix_function: 2,
    matrix_at_reset: PadSet::of(&[
        0, 2, 4, 5, 16, 17, 18, 19, 21, 22, 23, 25, 26, 27, 32, 33, 34, 35, 36, 37, 38, 39,
    ]),
    // The pulls of the RTC's pads are in RTC_IO.
    pulled_up_at_reset: PadSet::of(&[1, 3, 5, 6, 7, 8, 9, 10, 11]),
    direct_inputs: &[
        // U0RXD, U0CTS, U1RXD, U1CTS, U2RXD, U2CTS
        (3, 0, 14), (19, 3, 15), (9, 4, 17), (6, 4, 18), (16, 4, 198), (8, 4, 199),
        // CLK, Q, D, CS0, HD and WP of SPI2, and of SPI3
        (14, 1, 8), (12, 1, 9), (13, 1, 10), (15, 1, 11), (4, 1, 12), (2, 1, 13),
        (18, 1, 63), (19, 1, 64), (23, 1, 65), (5, 1, 68), (21, 1, 66), (22, 1, 67),
    ],
    direct_outputs: &[
        // U0TXD, U0RTS, U1TXD, U1RTS, U2TXD, U2RTS
        (1, 0, 14), (22, 3, 15), (10, 4, 17), (11, 4, 18), (17, 4, 198), (7, 4, 199),
        (14, 1, 8), (12, 1, 9), (13, 1, 10), (15, 1, 11), (4, 1, 12), (2, 1, 13),
        (18, 1, 63), (19, 1, 64), (23, 1, 65), (5, 1, 68), (21, 1, 66), (22, 1, 67),
    ],
    input_signals: 256,
    gpio_signal: 256,
    // The second core's two come first; see the interrupt matrix in DPORT.
    interrupts: &[69, 70, 22, 23],
    console: ConsoleSpec {
        tx_pad: 1,
        rx_pad: 3,
        uart_signals: &[14, 17, 198],
    },
    // GPIO2, GPIO4 and GPIO12 count as low, which is how their pulls leave them.
    straps: StrapSpec {
        pads: &[(5, bit(0)), (15, bit(1)), (0, bit(4))],
        boot_pad: 0,
        boot_mode_mask: 0b1_1000,
        download_mode: 0,
    },
    flash: FlashPin::all([(11, 5), (6, 0), (8, 2), (7, 1), (10, 4), (9, 3)]),
};

const REGISTER_SPEC: RegisterSpec = RegisterSpec {
    windows: &[REGISTERS],
    mirror: Some((0x6000_0000..0x6004_0000, 0x3ff4_0000)),
    unmodelled_blocks: &[
        ("APP_MMU_TABLE", 0x3ff1_2000..0x3ff1_4000),
        ("SPI0", 0x3ff4_3000..0x3ff4_4000),
        ("FE2", 0x3ff4_5000..0x3ff4_6000),
    ],
    absent: absent::FEATURES,
    reset_values: &[
        (0x3ff0_00cc, 0xfffc_e030), // DPORT_WIFI_CLK_EN
        (0x3ff4_0078, 0x1512_2500), // UART0_DATE
        (0x3ff4_2008, 0x0020_a400), // SPI1_CTRL
        (0x3ff4_2018, 0x8000_3043), // SPI1_CLOCK
        (0x3ff4_3008, 0x0020_a400), // SPI0_CTRL
        (0x3ff4_3018, 0x8000_3043), // SPI0_CLOCK
        (0x3ff6_607c, 0x9604_2000), // APB_CTRL_DATE, whose top bit is a part of the revision
    ],
    rtc_domain: 0x3ff4_8000..0x3ff4_9000,
    // Each is unlocked, stopped and locked again.
    disable_watchdogs: &[
        (0x3ff4_80a4, WRITE_KEY), // RTC_CNTL_WDTWPROTECT
        (0x3ff4_808c, 0),         // RTC_CNTL_WDTCONFIG0
        (0x3ff4_80a4, 0),
        (0x3ff5_f064, WRITE_KEY), // TIMG0_WDTWPROTECT
        (0x3ff5_f048, 0),         // TIMG0_WDTCONFIG0
        (0x3ff5_f064, 0),
        (0x3ff6_0064, WRITE_KEY), // TIMG1_WDTWPROTECT
        (0x3ff6_0048, 0),         // TIMG1_WDTCONFIG0
        (0x3ff6_0064, 0),
    ],
};
