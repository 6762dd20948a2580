//! The ESP32-C3, revision v0.4.

mod absent;
mod blocks;
mod rtc;
#[cfg(test)]
mod tests;

use std::ops::Range;

use shakedown_cpu::{MemoryMap, Span, riscv};

use super::regions::{ram, size, span};
use crate::bits::bit;
use crate::circuit::PadSet;
use crate::interconnect::MemorySpec;
use crate::interconnect::pads::{ConsoleSpec, FlashPin, PadSpec, StrapSpec};
use crate::meter::CurrentSpec;
use crate::peripherals::common::watchdog::WRITE_KEY;
use crate::peripherals::rtc::SWD_KEY;
use crate::soc::{BootSpec, ChipSpec, CoreSpec, CsrSpec, RegisterSpec, RomSpec};

const PADS: usize = 22;

const ROM: Range<u32> = 0x4000_0000..0x4006_0000;
const IRAM: Range<u32> = 0x4037_c000..0x403e_0000;
/// The ends of those two are also on the data bus.
const DROM: Range<u32> = 0x3ff0_0000..0x3ff2_0000;
const DRAM: Range<u32> = 0x3fc8_0000..0x3fce_0000;
const RTC_RAM: Range<u32> = 0x5000_0000..0x5000_2000;
const FLASH_CODE: Range<u32> = 0x4200_0000..0x4280_0000;
const FLASH_DATA: Range<u32> = 0x3c00_0000..0x3c80_0000;
const REGISTERS: Range<u32> = 0x6000_0000..0x600d_1000;

pub static SPEC: ChipSpec = ChipSpec {
    name: "esp32c3",
    title: "ESP32-C3",
    devkit: "board-esp32-c3-devkitm-1",
    espflash: espflash::target::Chip::Esp32c3,
    core: CoreSpec::RiscV {
        model: riscv::Model::Rv32imc,
        reset_vector: ROM.start,
        csrs: CSRS,
    },
    memory: MemorySpec {
        map: MEMORY_MAP,
        sram_size: size(IRAM),
        dma_base: 0x3fc0_0000,
        psram_page_size: None,
    },
    // espflash files the ECO3 ROM, which chips from v0.3 on have, under revision 3.0.
    rom: RomSpec::new((3, 0), ["_data_start", "_data_end"], 16),
    boot: BootSpec {
        bootloader_offset: 0,
        iram: IRAM,
        flash_code: FLASH_CODE,
        flash_data: FLASH_DATA,
        uf2_family: 0xd42b_a06c,
    },
    pads: PAD_SPEC,
    registers: REGISTER_SPEC,
    currents: CurrentSpec {
        // With the peripherals' clocks on.
        cpu: &[(80, 22_000, 18_000), (160, 28_000, 21_000)],
        light_sleep: 130,
        deep_sleep: 5,
        receiving: 84_000,
        sending: 335_000,
    },
    blocks: blocks::BLOCKS,
};

const CSRS: CsrSpec = CsrSpec {
    cycle_counters: &[
        0x7e2, // mpccr
        0x802, // upccr
    ],
    constants: &[
        (0xf11, 0x612),       // mvendorid
        (0xf12, 0x8000_0001), // marchid
        (0xf13, 1),           // mimpid
        (0xf14, 0),           // mhartid
    ],
    stored: &[
        0x000, // ustatus
        0x304, // mie
        0x344, // mip
        0x7a3, // tdata3
        0x7a4, // tinfo
        0x7e0, // mpcer
        0x7e1, // mpcmr
        0x800, // upcer
        0x801, // upcmr
    ],
};

/// The RAM is the SRAM and then the RTC's.
const MEMORY_MAP: MemoryMap = MemoryMap {
    ram_size: size(IRAM) + size(RTC_RAM),
    ram: &[
        ram(DRAM, size(IRAM) - size(DRAM), true),
        ram(IRAM, 0, false),
        ram(RTC_RAM, size(IRAM), false),
    ],
    rom: &[span(ROM), span(DROM)],
    flash: &[span(FLASH_DATA), span(FLASH_CODE)],
    executable: Span::between(ROM.start as u64, 1 << 32),
};

const PAD_SPEC: PadSpec = PadSpec {
    count: PADS,
    matrix_function: 1,
    matrix_at_reset: PadSet::of(&[0, 1, 2, 3, 8, 9, 10, 11, 18, 19]),
    pulled_up_at_reset: PadSet::of(&[9, 20, 21]),
    direct_inputs: &[
        (20, 0, 6),  // U0RXD
        (2, 2, 64),  // FSPIQ
        (4, 2, 66),  // FSPIHD
        (5, 2, 67),  // FSPIWP
        (6, 2, 63),  // FSPICLK
        (7, 2, 65),  // FSPID
        (10, 2, 68), // FSPICS0
    ],
    direct_outputs: &[
        (21, 0, 6),  // U0TXD
        (2, 2, 64),  // FSPIQ
        (4, 2, 66),  // FSPIHD
        (5, 2, 67),  // FSPIWP
        (6, 2, 63),  // FSPICLK
        (7, 2, 65),  // FSPID
        (10, 2, 68), // FSPICS0
    ],
    input_signals: 128,
    gpio_signal: 128,
    interrupts: &[16, 17],
    console: ConsoleSpec {
        tx_pad: 21,
        rx_pad: 20,
        uart_signals: &[6, 9],
    },
    straps: StrapSpec {
        pads: &[(2, bit(0)), (8, bit(2)), (9, bit(3))],
        boot_pad: 9,
        boot_mode_mask: 0b1100,
        download_mode: 0b0100,
    },
    flash: FlashPin::all([(14, 5), (15, 4), (16, 1), (17, 0), (13, 3), (12, 2)]),
};

const REGISTER_SPEC: RegisterSpec = RegisterSpec {
    windows: &[REGISTERS],
    mirror: None,
    unmodelled_blocks: &[
        ("SPI0", 0x6000_3000..0x6000_4000),
        ("FE2", 0x6000_5000..0x6000_6000),
        ("BB", 0x6001_c000..0x6001_e000),
        ("SENSITIVE", 0x600c_1000..0x600c_2000),
    ],
    absent: absent::FEATURES,
    reset_values: &[
        (0x6000_2008, 0x002c_a000), // SPI1_CTRL
        (0x6000_2014, 0x0003_0103), // SPI1_CLOCK
    ],
    rtc_domain: 0x6000_8000..0x6000_8800,
    // Each is unlocked, stopped and locked again.
    disable_watchdogs: &[
        (0x6000_80a8, WRITE_KEY), // RTC_CNTL_WDTWPROTECT
        (0x6000_8090, 0),         // RTC_CNTL_WDTCONFIG0
        (0x6000_80a8, 0),
        (0x6000_80b0, SWD_KEY),     // RTC_CNTL_SWD_WPROTECT
        (0x6000_80ac, 0x84b0_0000), // RTC_CNTL_SWD_CONF: it feeds itself
        (0x6000_80b0, 0),
        (0x6001_f064, WRITE_KEY), // TIMG0_WDTWPROTECT
        (0x6001_f048, 0),         // TIMG0_WDTCONFIG0
        (0x6001_f064, 0),
        (0x6002_0064, WRITE_KEY), // TIMG1_WDTWPROTECT
        (0x6002_0048, 0),         // TIMG1_WDTCONFIG0
        (0x6002_0064, 0),
    ],
};
