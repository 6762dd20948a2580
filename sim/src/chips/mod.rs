//! The chips that can be simulated: a table each, and the blocks that it alone has.

#[cfg(test)]
mod checks;
mod esp32;
mod esp32c3;
mod esp32c6;
mod esp32s3;
mod forward;
mod regions;
mod stray_writes;

use std::fmt;
use std::ops::Range;

use crate::soc::{Architecture, ChipSpec, CoreSpec};

/// A model of chip. It is displayed by its product name, such as `ESP32-C3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Chip {
    Esp32,
    Esp32c3,
    Esp32c6,
    Esp32s3,
}

impl Chip {
    pub const ALL: &[Self] = &[Self::Esp32, Self::Esp32c3, Self::Esp32c6, Self::Esp32s3];

    pub(crate) fn spec(self) -> &'static ChipSpec {
        match self {
            Self::Esp32 => &esp32::SPEC,
            Self::Esp32c3 => &esp32c3::SPEC,
            Self::Esp32c6 => &esp32c6::SPEC,
            Self::Esp32s3 => &esp32s3::SPEC,
        }
    }

    /// The first whose table passes this test.
    pub(crate) fn find(is_it: impl Fn(&ChipSpec) -> bool) -> Option<Self> {
        Self::ALL.iter().copied().find(|chip| is_it(chip.spec()))
    }

    /// The one with this [name](Self::name).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::find(|spec| spec.name == name)
    }

    /// The product names of all, for a message.
    pub(crate) fn list() -> String {
        let titles: Vec<_> = Self::ALL.iter().map(|chip| chip.spec().title).collect();
        let (last, others) = titles.split_last().expect("there are chips");
        format!("{} or {last}", others.join(", "))
    }

    /// As Espressif's tools spell it, such as `esp32c3`.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// The type, in a diagram, of Espressif's development board for it.
    pub fn devkit(self) -> &'static str {
        self.spec().devkit
    }

    /// Whether its Bluetooth LE controller is modelled.
    pub fn has_bluetooth(self) -> bool {
        matches!(self, Self::Esp32c3 | Self::Esp32s3)
    }

    pub fn architecture(self) -> Architecture {
        self.spec().core.architecture()
    }

    /// On Xtensa, the registers that follow the program counter in GDB's `g` packet. Each is the
    /// [numbers](crate::Debugger::csr) of its words.
    pub fn gdb_registers(self) -> Vec<Range<u32>> {
        match self.spec().core {
            CoreSpec::Xtensa(model) => model.gdb_registers(),
            CoreSpec::RiscV { .. } => Vec::new(),
        }
    }

    /// The mask ROM as an ELF file, whose symbols name the functions in a backtrace.
    pub fn rom_elf(self) -> &'static [u8] {
        self.spec().rom_elf()
    }

    /// Whether instructions can be fetched from this address.
    pub fn is_code(self, address: u32) -> bool {
        let memory = &self.spec().memory;
        let is_rom = memory.rom_offset(address).is_some();
        memory.map.executable.contains(address)
            && (is_rom || memory.is_ram(address) || memory.is_flash(address))
    }

    /// Whether this address is in RAM, where reading it has no side effect.
    pub fn is_ram(self, address: u32) -> bool {
        self.spec().memory.is_ram(address)
    }
}

impl fmt::Display for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spec().title)
    }
}
