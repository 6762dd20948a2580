//! What a board's ELF tells about its logs and its panics.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use memchr::memmem::Finder;
use object::read::elf::{ElfFile32, ElfSymbol32, Sym};
use object::read::{ReadCache, StringTable};
use object::{LittleEndian, Object, ObjectSection, ObjectSymbol};
use shakedown_sim::{DebugProbe, Function};

use super::defmt::Table;
use crate::diagnostics::shown;

/// Every Rust panic goes through one of these, whatever its handler does. They are spelled alike in
/// both of Rust's manglings.
const PANIC_FUNCTIONS: [&str; 2] = [
    "4core9panicking9panic_fmt",
    "4core9panicking18panic_nounwind_fmt",
];
const RTT_CONTROL_BLOCK: &str = "_SEGGER_RTT";

type Cached<'a> = &'a ReadCache<File>;

/// An entry of the symbol table.
pub struct Symbol<'a> {
    pub name: &'a str,
    file: &'a ElfFile32<'a, LittleEndian, Cached<'a>>,
    entry: ElfSymbol32<'a, 'a, LittleEndian, Cached<'a>>,
}

impl<'a> Symbol<'a> {
    /// The names are read in one piece: a read for each would take longer than a short scenario.
    fn all(file: &'a ElfFile32<'a, LittleEndian, Cached<'a>>) -> Vec<Self> {
        let names = file.section_by_index(file.elf_symbol_table().string_section());
        let names = names.and_then(|it| it.data()).unwrap_or_default();
        let names = StringTable::new(names, 0, names.len() as u64);
        let named = file.symbols().filter_map(|entry| {
            let name = entry.elf_symbol().name(LittleEndian, names).ok()?;
            let name = str::from_utf8(name).ok()?;
            Some(Self { name, file, entry })
        });
        named.collect()
    }

    pub fn address(&self) -> u32 {
        self.entry.address() as u32
    }

    pub fn section_name(&self) -> Option<&'a str> {
        let section = self.file.section_by_index(self.entry.section_index()?);
        section.ok()?.name().ok()
    }

    /// The first `size` bytes at its address.
    pub fn bytes(&self, size: u64) -> Option<&'a [u8]> {
        let section = self.file.section_by_index(self.entry.section_index()?);
        section.ok()?.data_range(self.entry.address(), size).ok()?
    }
}

#[derive(Default)]
pub struct DebugInfo {
    pub probe: DebugProbe,
    pub defmt: Option<Arc<Table>>,
    pub warning: Option<String>,
}

impl DebugInfo {
    /// Nothing, if the file is no ELF. Only its symbols are read, which are a small part of it.
    pub fn read(path: &Path) -> Self {
        let cache = File::open(path).map(ReadCache::new);
        let file = (cache.as_ref().ok()).and_then(|cache| ElfFile32::parse(cache).ok());
        let Some(file) = file else {
            return Self::default();
        };
        let mut info = Self::default();
        let symbols = Symbol::all(&file);
        let panics = PANIC_FUNCTIONS.map(Finder::new);
        for symbol in &symbols {
            let (address, size) = (symbol.address(), symbol.entry.size());
            if symbol.name == RTT_CONTROL_BLOCK {
                info.probe.rtt = Some((address, size as u32));
            } else if panics
                .iter()
                .any(|it| it.find(symbol.name.as_bytes()).is_some())
                && let Some(code) = symbol.bytes(size).map(Vec::from)
            {
                info.probe.panic_functions.push(Function { address, code });
            }
        }
        match Table::read(&symbols) {
            Ok(table) => info.defmt = table.map(Arc::new),
            Err(why) => info.warning = Some(format!("{}: {why}", shown(path))),
        }
        if let Some(table) = info.defmt.clone() {
            info.probe.defmt = Some(Arc::new(move |frames| table.decode_frames(frames)));
        }
        info
    }
}
