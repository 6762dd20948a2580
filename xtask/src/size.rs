//! How much of the chip's flash and RAM a firmware takes.

use std::fmt;
use std::path::Path;

use anyhow::{Context, Result};
use object::{Object, ObjectSection};

use crate::chip::Chip;

const STACK: &str = ".stack";
/// Code and data share their memory, and sections with this ending skip what the other has taken.
const PADDING: &str = "_dummy";

/// In bytes.
#[derive(Debug, Default, PartialEq)]
pub struct Sizes {
    flash: u64,
    code: u64,
    data: u64,
    stack: u64,
}

impl Sizes {
    pub fn of(elf: &Path, chip: Chip) -> Result<Self> {
        let unreadable = || format!("cannot read {}", elf.display());
        let bytes = std::fs::read(elf).with_context(unreadable)?;
        let file = object::File::parse(&*bytes).with_context(unreadable)?;
        let mut sizes = Self::default();
        for section in file.sections() {
            let is_stored = section.file_range().is_some();
            sizes.add(
                chip,
                section.name()?,
                section.address(),
                section.size(),
                is_stored,
            );
        }
        Ok(sizes)
    }

    fn add(&mut self, chip: Chip, name: &str, address: u64, size: u64, is_stored: bool) {
        let [for_code, for_data] = chip.ram();
        let is_code = name.contains("text") || name == ".trap";
        if is_stored && address != 0 {
            self.flash += size;
        }
        match name {
            STACK => self.stack += size,
            _ if name.ends_with(PADDING) => {}
            // On a chip with one bus for both, only the name tells them apart.
            _ if for_code == for_data && for_data.contains(&address) && !is_code => {
                self.data += size
            }
            _ if for_code.contains(&address) => self.code += size,
            _ if for_data.contains(&address) => self.data += size,
            _ => {}
        }
    }
}

impl fmt::Display for Sizes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [flash, code, data] =
            [self.flash, self.code, self.data].map(|size| size.div_ceil(1024));
        let stack = self.stack / 1024;
        write!(
            f,
            "flash {flash} KB; RAM {code} KB of code, {data} KB of data and heap, {stack} KB left for the stack"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_copied_to_ram_takes_flash_too_and_padding_takes_neither() {
        let mut sizes = Sizes::default();
        sizes.add(Chip::Esp32c3, ".rwtext", 0x4038_0000, 1, true);
        sizes.add(Chip::Esp32c3, ".rwdata_dummy", 0x3fc8_0000, 2, false);
        sizes.add(Chip::Esp32c3, ".data", 0x3fc8_0010, 4, true);
        sizes.add(Chip::Esp32c3, ".bss", 0x3fc8_0020, 8, false);
        sizes.add(Chip::Esp32c3, ".stack", 0x3fc8_0030, 16, false);
        sizes.add(Chip::Esp32c3, ".text", 0x4200_0000, 32, true);
        sizes.add(Chip::Esp32c3, ".debug_info", 0, 64, true);
        assert_eq!(
            sizes,
            Sizes {
                flash: 37,
                code: 1,
                data: 12,
                stack: 16
            }
        );
    }
}
