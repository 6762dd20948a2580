//! Function names and source lines for addresses, from the firmware's ELF and the ROM's.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use addr2line::gimli::{self, EndianSlice, LittleEndian};
use object::{Object, ObjectSection, ObjectSymbol, SectionKind, SymbolKind};
use shakedown_sim::Chip;

use crate::diagnostics::shown;

const MAX_LINES: usize = 24;

pub type DwarfBytes<'a> = EndianSlice<'a, LittleEndian>;
type Debug<'a> = addr2line::Context<DwarfBytes<'a>>;

/// Where the names of a board's functions are: in its ELF, and in its chip's ROM.
#[derive(Clone, PartialEq)]
pub struct Symbols {
    /// The image, where there is no ELF.
    pub elf: PathBuf,
    pub chip: Chip,
}

impl Symbols {
    /// The innermost that is the firmware's, and not the ROM's.
    pub fn own_function(&self, backtrace: &[u32]) -> Option<String> {
        let bytes = fs::read(&self.elf).ok()?;
        let own = Elf::parse(&bytes)?;
        backtrace.iter().find_map(|&address| own.symbol(address))
    }

    /// A line for each function, innermost first.
    pub fn backtrace(&self, addresses: &[u32]) -> Vec<String> {
        if addresses.is_empty() {
            return Vec::new();
        }
        let bytes = fs::read(&self.elf).unwrap_or_default();
        let (own, rom) = (Elf::parse(&bytes), Elf::parse(self.chip.rom_elf()));
        let mut lines = Vec::new();
        let mut named = 0;
        for &address in addresses {
            let in_rom = || Some(vec![format!("{} (ROM)", rom.as_ref()?.symbol(address)?)]);
            match in_rom().or_else(|| own.as_ref()?.functions(address)) {
                Some(names) => {
                    lines.extend(names.iter().map(|name| format!("{address:#010x} {name}")));
                    named = lines.len();
                }
                None => lines.push(format!("{address:#010x} ?")),
            }
        }
        // A chain of frames runs out in start-up code that has no name.
        if own.is_some() && named > 0 {
            lines.truncate(named);
        }
        lines.truncate(MAX_LINES);
        if own.is_none() {
            lines.push("(for function names, give `elf` in the project file)".to_owned());
        }
        lines
    }
}

pub struct Frame<'a> {
    pub function: String,
    /// A file and a line.
    pub place: Option<(&'a str, u32)>,
    /// Tells the compiled copies of one function apart.
    pub instance: Option<usize>,
}

pub struct Elf<'a> {
    file: object::File<'a>,
    debug: Option<Debug<'a>>,
}

impl<'a> Elf<'a> {
    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let file = object::File::parse(bytes).ok()?;
        let debug = dwarf(&file).and_then(Debug::from_dwarf).ok();
        Some(Self { file, debug })
    }

    pub fn symbol(&self, address: u32) -> Option<String> {
        let holds = |symbol: &object::Symbol| {
            let offset = u64::from(address).wrapping_sub(symbol.address());
            symbol.kind() == SymbolKind::Text && offset < symbol.size()
        };
        let name = self.file.symbols().find(holds)?.name().ok()?;
        Some(demangled(name))
    }

    pub fn has_lines(&self) -> bool {
        self.pieces_of_lines().next().is_some()
    }

    /// The runs of instructions that each come from one place in the source.
    pub fn pieces_of_lines(&self) -> impl Iterator<Item = Range<u32>> {
        let code = self
            .file
            .sections()
            .filter(|section| section.kind() == SectionKind::Text);
        let pieces = code.filter_map(|section| {
            let (start, debug) = (section.address(), self.debug.as_ref()?);
            debug
                .find_location_range(start, start.saturating_add(section.size()))
                .ok()
        });
        pieces.flatten().filter_map(|(start, size, _)| {
            Some(start.try_into().ok()?..start.checked_add(size)?.try_into().ok()?)
        })
    }

    /// The function at `address`, after those that were inlined into it there.
    pub fn frames(&self, address: u32) -> Vec<Frame<'_>> {
        let bare = || {
            Some(vec![Frame {
                function: self.symbol(address)?,
                place: None,
                instance: None,
            }])
        };
        let inlined = self.inlined(address).filter(|frames| !frames.is_empty());
        inlined.or_else(bare).unwrap_or_default()
    }

    fn inlined(&self, address: u32) -> Option<Vec<Frame<'_>>> {
        let lookup = self.debug.as_ref()?.find_frames(address.into());
        let mut found = lookup.skip_all_loads().ok()?;
        let mut frames = Vec::new();
        while let Some(frame) = found.next().ok()? {
            let name = frame
                .function
                .as_ref()
                .and_then(|name| name.raw_name().ok());
            frames.push(Frame {
                function: name
                    .map(|name| demangled(&name))
                    .or_else(|| self.symbol(address))?,
                place: frame.location.and_then(|place| place.file.zip(place.line)),
                instance: frame.dw_die_offset.map(|offset| offset.0),
            });
        }
        Some(frames)
    }

    fn functions(&self, address: u32) -> Option<Vec<String>> {
        let mut frames = self.frames(address);
        // What was inlined from the core library, such as a volatile read, tells nothing.
        let real = frames.pop()?;
        // Its file gives it away: under Rust's newer mangling, its name may begin with a type.
        frames.retain(|frame| {
            !frame
                .place
                .is_some_and(|(file, _)| short_path(file).starts_with("core/"))
        });
        let lines = frames
            .into_iter()
            .chain([real])
            .map(|frame| match frame.place {
                Some((file, line)) => format!("{} at {}:{line}", frame.function, short_path(file)),
                None => frame.function,
            });
        Some(lines.collect())
    }
}

pub fn dwarf<'a>(file: &object::File<'a>) -> gimli::Result<gimli::Dwarf<DwarfBytes<'a>>> {
    gimli::Dwarf::load(|id| {
        let section = file.section_by_name(id.name());
        let data = section.and_then(|section| section.data().ok());
        Ok(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
    })
}

fn demangled(name: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(name))
}

/// Leaves out where Cargo keeps dependencies and where Rust keeps its library.
fn short_path(file: &str) -> String {
    let in_registry = file
        .split_once("/registry/src/")
        .and_then(|(_, rest)| rest.split_once('/'));
    match in_registry.or_else(|| file.rsplit_once("/library/")) {
        Some((_, rest)) => rest.to_owned(),
        None => shown(Path::new(file)),
    }
}
