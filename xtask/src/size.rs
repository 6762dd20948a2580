//! How much of the chip's flash and RAM a firmware takes.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use object::{Object, ObjectSection};

const RAM_FOR_CODE: Range<u64> = 0x4037_c000..0x403e_0000;
const RAM_FOR_DATA: Range<u64> = 0x3fc8_0000..0x3fce_0000;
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
    pub fn of(elf: &Path) -> Result<Self> {
        let unreadable = || format!("cannot read {}", elf.display());
        let bytes = std::fs::read(elf).with_context(unreadable)?;
        let file = object::File::parse(&*bytes).with_context(unreadable)?;
        let mut sizes = Self::default();
        for section in file.sections() {
            let is_stored = section.file_range().is_some();
            sizes.add(
                section.name()?,
                section.address(),
                section.size(),
                is_stored,
            );
        }
        Ok(sizes)
    }

    fn add(&mut self, name: &str, address: u64, size: u64, is_stored: bool) {
        if is_stored && address != 0 {
            self.flash += size;
        }
        match name {
            STACK => self.stack += size,
            _ if name.ends_with(PADDING) => {}
            _ if RAM_FOR_CODE.contains(&address) => self.code += size,
            _ if RAM_FOR_DATA.contains(&address) => self.data += size,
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
        sizes.add(".rwtext", 0x4038_0000, 1, true);
        sizes.add(".rwdata_dummy", 0x3fc8_0000, 2, false);
        sizes.add(".data", 0x3fc8_0010, 4, true);
        sizes.add(".bss", 0x3fc8_0020, 8, false);
        sizes.add(".stack", 0x3fc8_0030, 16, false);
        sizes.add(".text", 0x4200_0000, 32, true);
        sizes.add(".debug_info", 0, 64, true);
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
