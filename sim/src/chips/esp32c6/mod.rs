//! The ESP32-C6, revision v0.1.

mod absent;
mod blocks;
mod cache;
mod interrupts;
mod ledc;
mod lp;
mod mmu;
mod parl_io;
mod pcr;
mod radio;
#[cfg(test)]
mod tests;
mod uart;

use std::ops::Range;

use shakedown_cpu::{MemoryMap, Span, riscv};

use super::regions::{ram, size, span};
use crate::bits::bit;
use crate::circuit::PadSet;
use crate::interconnect::MemorySpec;
use crate::interconnect::pads::{ConsoleSpec, FlashPin, PadSpec, RTC_FUNCTIONS, StrapSpec};
use crate::meter::CurrentSpec;
use crate::peripherals::common::watchdog::WRITE_KEY;
use crate::soc::{BootSpec, ChipSpec, CoreSpec, CsrSpec, RegisterSpec, RomSpec};

const ROM: Range<u32> = 0x4000_0000..0x4005_0000;
const SRAM: Range<u32> = 0x4080_0000..0x4088_0000;
const LP_RAM: Range<u32> = 0x5000_0000..0x5000_4000;
/// For code and for data.
const FLASH: Range<u32> = 0x4200_0000..0x4300_0000;
const REGISTERS: Range<u32> = 0x6000_0000..0x600d_0000;
const CORE_REGISTERS: Range<u32> = 0x2000_0000..0x2000_2000;

pub static SPEC: ChipSpec = ChipSpec {
    name: "esp32c6",
    title: "ESP32-C6",
    devkit: "board-esp32-c6-devkitc-1",
    espflash: espflash::target::Chip::Esp32c6,
    core: CoreSpec::RiscV {
        model: riscv::Model::Rv32imac,
        reset_vector: ROM.start,
        csrs: CSRS,
    },
    memory: MemorySpec {
        map: MEMORY_MAP,
        sram_size: size(SRAM),
        dma_base: SRAM.start,
        psram_page_size: None,
    },
    rom: RomSpec::new((0, 0), ["_data_table_start", "_data_table_end"], 12),
    boot: BootSpec {
        bootloader_offset: 0,
        iram: SRAM,
        flash_code: FLASH,
        flash_data: FLASH,
        uf2_family: 0x540d_df62,
    },
    pads: PAD_SPEC,
    registers: REGISTER_SPEC,
    currents: CurrentSpec {
        // With the peripherals' clocks on.
        cpu: &[(80, 30_000, 25_000), (160, 38_000, 28_000)],
        light_sleep: 180,
        deep_sleep: 7,
        receiving: 78_000,
        sending: 354_000,
    },
    blocks: blocks::BLOCKS,
};

#[rustfmt::skip]
const CSRS: CsrSpec = CsrSpec {
    cycle_counters: &[
        0x7e2, // mpccr
        0x802, // upccr
    ],
    constants: &[
        (0xf11, 0x612),       // mvendorid
        (0xf12, 0x8000_0002), // marchid
        (0xf13, 2),           // mimpid
        (0xf14, 0),           // mhartid
    ],
    stored: &[
        // ustatus, uie, utvec, uscratch, uepc, ucause and uip
        0x000, 0x004, 0x005, 0x040, 0x041, 0x042, 0x044,
        // mideleg, mie, mip, tdata3 and tinfo
        0x303, 0x304, 0x344, 0x7a3, 0x7a4,
        // mpcer, mpcmr, upcer and upcmr
        0x7e0, 0x7e1, 0x800, 0x801,
        // pma_cfg0 to pma_cfg15, and their addresses
        0xbc0, 0xbc1, 0xbc2, 0xbc3, 0xbc4, 0xbc5, 0xbc6, 0xbc7,
        0xbc8, 0xbc9, 0xbca, 0xbcb, 0xbcc, 0xbcd, 0xbce, 0xbcf,
        0xbd0, 0xbd1, 0xbd2, 0xbd3, 0xbd4, 0xbd5, 0xbd6, 0xbd7,
        0xbd8, 0xbd9, 0xbda, 0xbdb, 0xbdc, 0xbdd, 0xbde, 0xbdf,
    ],
};

const MEMORY_MAP: MemoryMap = MemoryMap {
    ram_size: size(SRAM) + size(LP_RAM),
    ram: &[ram(SRAM, 0, true), ram(LP_RAM, size(SRAM), false)],
    rom: &[span(ROM)],
    flash: &[span(FLASH)],
    executable: Span::between(ROM.start as u64, 1 << 32),
};

/// The functions of the low-power IO_MUX: LP_IO's own pin, and that of another block.
const LP_GPIO: u32 = RTC_FUNCTIONS;
const LP_BLOCK: u32 = RTC_FUNCTIONS + 1;

/// The matrix has no numbers for the signals of the low-power blocks, so these are ours.
const LP_IO_SIGNALS: [u32; 8] = [256, 257, 258, 259, 260, 261, 262, 263];
const LP_UART_SIGNALS: [u32; 3] = [264, 265, 266];
const LP_I2C_SIGNALS: [u32; 2] = [267, 268];

#[rustfmt::skip]
const PAD_SPEC: PadSpec = PadSpec {
    count: 31,
    matrix_function: 1,
    matrix_at_reset: PadSet::of(&[0, 1, 2, 3, 8, 9, 10, 11, 12, 13, 14, 15, 27]),
    pulled_up_at_reset: PadSet::of(&[9, 16, 17]),
    direct_inputs: &[
        (17, 0, 6),  // U0RXD
        (2, 2, 64),  // FSPIQ
        (4, 2, 66),  // FSPIHD
        (5, 2, 67),  // FSPIWP
        (6, 2, 63),  // FSPICLK
        (7, 2, 65),  // FSPID
        (16, 2, 68), // FSPICS0
        (0, LP_GPIO, 256), (1, LP_GPIO, 257), (2, LP_GPIO, 258), (3, LP_GPIO, 259),
        (4, LP_GPIO, 260), (5, LP_GPIO, 261), (6, LP_GPIO, 262), (7, LP_GPIO, 263),
        (4, LP_BLOCK, 264), // LP_UART_RXD
        (3, LP_BLOCK, 265), // LP_UART_CTSN
        (1, LP_BLOCK, 266), // LP_UART_DSRN
        (7, LP_BLOCK, 267), // LP_I2C_SCL
        (6, LP_BLOCK, 268), // LP_I2C_SDA
    ],
    direct_outputs: &[
        (16, 0, 6),  // U0TXD
        (2, 2, 64),  // FSPIQ
        (4, 2, 66),  // FSPIHD
        (5, 2, 67),  // FSPIWP
        (6, 2, 63),  // FSPICLK
        (7, 2, 65),  // FSPID
        // FSPICS0 to FSPICS5
        (16, 2, 68), (17, 2, 101), (18, 2, 102), (19, 2, 103), (20, 2, 104), (21, 2, 105),
        (0, LP_GPIO, 256), (1, LP_GPIO, 257), (2, LP_GPIO, 258), (3, LP_GPIO, 259),
        (4, LP_GPIO, 260), (5, LP_GPIO, 261), (6, LP_GPIO, 262), (7, LP_GPIO, 263),
        (5, LP_BLOCK, 264), // LP_UART_TXD
        (2, LP_BLOCK, 265), // LP_UART_RTSN
        (0, LP_BLOCK, 266), // LP_UART_DTRN
        (7, LP_BLOCK, 267), // LP_I2C_SCL
        (6, LP_BLOCK, 268), // LP_I2C_SDA
    ],
    input_signals: 128,
    gpio_signal: 128,
    interrupts: &[30, 31],
    console: ConsoleSpec {
        tx_pad: 16,
        rx_pad: 17,
        uart_signals: &[6, 9],
    },
    straps: StrapSpec {
        pads: &[(8, bit(2)), (9, bit(3))],
        boot_pad: 9,
        boot_mode_mask: 0b1100,
        download_mode: 0b0100,
    },
    flash: FlashPin::all([(24, 115), (29, 114), (30, 122), (25, 121), (26, 124), (28, 123)]),
};

const REGISTER_SPEC: RegisterSpec = RegisterSpec {
    windows: &[REGISTERS, CORE_REGISTERS],
    mirror: None,
    unmodelled_blocks: &[
        ("CLINT", 0x2000_1800..0x2000_2000),
        ("PLIC_UX", 0x2000_1400..0x2000_1800),
        ("SOC_ETM", 0x6001_3000..0x6001_4000),
        ("HINF", 0x6001_6000..0x6001_7000),
        ("SLC", 0x6001_7000..0x6001_8000),
        ("SLCHOST", 0x6001_8000..0x6001_9000),
        ("PAU", 0x6009_3000..0x6009_4000),
        ("HP_SYS", 0x6009_5000..0x6009_6000),
        ("TEE", 0x6009_8000..0x6009_9000),
        ("HP_APM", 0x6009_9000..0x6009_9800),
        ("LP_APM0", 0x6009_9800..0x6009_a000),
        ("IEEE802154", 0x600a_3000..0x600a_4000),
        ("MODEM_SYSCON", 0x600a_9800..0x600a_9c00),
        ("MODEM_LPCON", 0x600a_f000..0x600a_f800),
        ("LP_TEE", 0x600b_3400..0x600b_3800),
        ("LP_APM", 0x600b_3800..0x600b_3c00),
        ("TRACE", 0x600c_0000..0x600c_1000),
    ],
    absent: absent::FEATURES,
    reset_values: &[
        (0x6000_3008, 0x002c_a00c), // SPI1_CTRL
        (0x6000_3014, 0x0003_0103), // SPI1_CLOCK
    ],
    rtc_domain: 0x600b_0000..0x600b_4000,
    // Each is unlocked, stopped and locked again.
    disable_watchdogs: &[
        (0x600b_1c18, WRITE_KEY), // LP_WDT_WPROTECT
        (0x600b_1c00, 0),         // LP_WDT_CONFIG0
        (0x600b_1c18, 0),
        (0x600b_1c20, WRITE_KEY),   // LP_WDT_SWD_WPROTECT
        (0x600b_1c1c, 0x12c4_0000), // LP_WDT_SWD_CONFIG: it feeds itself
        (0x600b_1c20, 0),
        (0x6000_8064, WRITE_KEY), // TIMG0_WDTWPROTECT
        (0x6000_8048, 0),         // TIMG0_WDTCONFIG0
        (0x6000_8064, 0),
        (0x6000_9064, WRITE_KEY), // TIMG1_WDTWPROTECT
        (0x6000_9048, 0),         // TIMG1_WDTCONFIG0
        (0x6000_9064, 0),
    ],
};
