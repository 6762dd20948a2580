//! A chip as a table.

use std::ops::Range;

use shakedown_cpu::{riscv, xtensa};

use super::rom::RomSpec;
use super::system_registers::CsrSpec;
use crate::interconnect::pads::PadSpec;
use crate::interconnect::{BlockSpec, MemorySpec};
use crate::meter::CurrentSpec;

pub struct ChipSpec {
    /// As Espressif's tools spell it, such as `esp32c3`.
    pub name: &'static str,
    /// Such as `ESP32-C3`.
    pub title: &'static str,
    /// The type of its usual board in a diagram.
    pub devkit: &'static str,
    /// For its id in images, its ROM and its default bootloader.
    pub espflash: espflash::target::Chip,
    pub core: CoreSpec,
    pub memory: MemorySpec,
    pub rom: RomSpec,
    pub boot: BootSpec,
    pub pads: PadSpec,
    pub registers: RegisterSpec,
    pub currents: CurrentSpec,
    /// Blocks that are due together are updated in this order, and they are reset in it.
    pub blocks: &'static [BlockSpec],
}

/// The instruction set of a chip's cores. It decides what the numbers of a
/// [`Debugger`](crate::Debugger)'s registers mean, and how calls use the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Architecture {
    RiscV,
    Xtensa,
}

pub enum CoreSpec {
    /// One hart.
    RiscV {
        model: riscv::Model,
        reset_vector: u32,
        csrs: CsrSpec,
    },
    /// Two processors.
    Xtensa(xtensa::Model),
}

impl CoreSpec {
    pub fn architecture(&self) -> Architecture {
        match self {
            Self::RiscV { .. } => Architecture::RiscV,
            Self::Xtensa(_) => Architecture::Xtensa,
        }
    }

    pub fn reset_vector(&self) -> u32 {
        match self {
            Self::RiscV { reset_vector, .. } => *reset_vector,
            Self::Xtensa(_) => xtensa::RESET_VECTOR,
        }
    }
}

/// What the ROM and the bootloader expect of an image.
pub struct BootSpec {
    /// In the flash.
    pub bootloader_offset: usize,
    /// Where a program can run from RAM.
    pub iram: Range<u32>,
    /// Where the MMU shows the flash, as code and as data.
    pub flash_code: Range<u32>,
    pub flash_data: Range<u32>,
    pub uf2_family: u32,
}

impl BootSpec {
    pub fn is_mapped(&self, address: u32) -> bool {
        self.flash_data.contains(&address) || self.flash_code.contains(&address)
    }
}

/// The registers beyond those that blocks model. They read back what was written.
pub struct RegisterSpec {
    /// All the addresses at which there are registers. The first range is the quickest to reach.
    pub windows: &'static [Range<u32>],
    /// Further addresses, and the first of those whose registers they show again.
    pub mirror: Option<(Range<u32>, u32)>,
    /// The blocks that have no model, by name.
    pub unmodelled_blocks: &'static [(&'static str, Range<u32>)],
    /// What has no model, though its block or its registers are there.
    pub absent: &'static [AbsentFeature],
    /// By address, those that drivers read before they write. The others start as zero.
    pub reset_values: &'static [(u32, u32)],
    /// The RTC's, which most resets leave alone.
    pub rtc_domain: Range<u32>,
    /// The addresses and values of the stores that stop every watchdog.
    pub disable_watchdogs: &'static [(u32, u32)],
}

/// Firmware that stores a value which `asks_for_it` at one of the addresses gets a warning.
pub struct AbsentFeature {
    /// Such as "the Hall sensor".
    pub name: &'static str,
    pub addresses: &'static [u32],
    pub asks_for_it: fn(u32) -> bool,
}

impl RegisterSpec {
    /// Where a register lies that an address may only mirror.
    pub fn unmirrored(&self, address: u32) -> u32 {
        match &self.mirror {
            Some((mirror, first)) if mirror.contains(&address) => address - mirror.start + first,
            _ => address,
        }
    }
}
