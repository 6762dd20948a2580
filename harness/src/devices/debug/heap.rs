//! Reads the counters of ESP-IDF's allocator from a board's memory, with no help from the firmware.
//!
//! The structures change with the release and with `sdkconfig`, so the ELF is asked for their layout.

use std::fs;
use std::path::Path;

use object::{Object, ObjectSection, ObjectSymbol};
use shakedown_sim::Debugger;

use super::layout::member_offsets;
use crate::diagnostics::{Diagnostic, Result, cause, shown};

const LIST: &str = "registered_heaps";
/// Where the flash shows this function as the ELF has it, the ELF's application has been started.
const LANDMARK: &str = "heap_caps_init";
/// A region with this capability serves `malloc`.
const MALLOC_CAP_DEFAULT: u32 = 1 << 12;
/// A region of this size that has no allocator is still the stack of start-up. A smaller one may be
/// too small ever to get one.
const LEAST_STACK: u32 = 8 << 10;
/// A longer list is a cycle.
const MAX_REGIONS: usize = 64;

/// In bytes, as `esp_get_free_heap_size` and `esp_get_minimum_free_heap_size` give them.
#[derive(Clone, Copy, Default)]
pub struct HeapUsage {
    pub free: u64,
    pub min_free: u64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unreadable {
    /// The chip is off, in a bootloader or in another application, or has only part of its heap yet.
    NotStarted,
    /// The region that is described at this address makes no sense.
    Damaged(u32),
}

struct Region {
    serves_malloc: bool,
    size: u32,
    allocator: u32,
    next: u32,
}

pub struct IdfHeap {
    list: u32,
    landmark: (u32, Vec<u8>),
    /// The offsets of `caps`, `start`, `end`, `heap` and `next` in a region's description.
    region: [u32; 5],
    /// Those of `free_bytes` and `minimum_free_bytes` in its allocator.
    counters: [u32; 2],
}

impl IdfHeap {
    pub fn find(elf: &Path) -> Result<Self> {
        let refusal =
            |why: &str| Diagnostic::new(format!("cannot read the heap: {} {why}", shown(elf)));
        let bytes =
            fs::read(elf).map_err(|it| refusal(&format!("is unreadable: {}", cause(&it))))?;
        let file = object::File::parse(&*bytes).map_err(|_| {
            refusal("is not an ELF").help("give `elf` in the project file, or --elf")
        })?;
        let landmark = file.symbol_by_name(LANDMARK).and_then(|it| {
            let section = file.section_by_index(it.section_index()?).ok()?;
            let code = section.data_range(it.address(), it.size()).ok()??;
            Some((it.address() as u32, code.to_vec()))
        });
        let (list, landmark) = (file.symbol_by_name(LIST).zip(landmark)).ok_or_else(|| {
            refusal("does not have ESP-IDF's allocator")
                .note(format!("its symbols `{LIST}` and `{LANDMARK}` are needed"))
        })?;
        let region = member_offsets(&file, "heap_t_", ["caps", "start", "end", "heap", "next"]);
        let counters = member_offsets(
            &file,
            "multi_heap_info",
            ["free_bytes", "minimum_free_bytes"],
        );
        let (region, counters) = region.zip(counters).ok_or_else(|| {
            refusal("does not describe the allocator's structures")
                .help("build it with debug information, and do not strip it")
        })?;
        Ok(Self {
            list: list.address() as u32,
            landmark,
            region,
            counters,
        })
    }

    pub fn read(&self, board: &mut Debugger) -> std::result::Result<HeapUsage, Unreadable> {
        let (address, code) = &self.landmark;
        let mut shown = vec![0; code.len()];
        if board.read(*address, &mut shown).is_none() || shown != *code {
            return Err(Unreadable::NotStarted);
        }
        let first = word(board, self.list, 0).filter(|&it| it != 0);
        let (mut address, mut total) = (first.ok_or(Unreadable::NotStarted)?, HeapUsage::default());
        for _ in 0..MAX_REGIONS {
            let damaged = Unreadable::Damaged(address);
            let region = self.region_at(board, address).ok_or(damaged)?;
            match (region.serves_malloc, region.allocator) {
                (true, 0) if region.size >= LEAST_STACK => return Err(Unreadable::NotStarted),
                (false, _) | (_, 0) => {}
                _ => {
                    let usage = self.usage_of(board, &region).ok_or(damaged)?;
                    total.free += usage.free;
                    total.min_free += usage.min_free;
                }
            }
            if region.next == 0 {
                return Ok(total);
            }
            address = region.next;
        }
        Err(Unreadable::Damaged(address))
    }

    fn region_at(&self, board: &mut Debugger, address: u32) -> Option<Region> {
        let [caps, rest @ ..] = self.region;
        // There is a word of capabilities for each of three priorities.
        let caps = [0, 4, 8].map(|offset| word(board, address, caps.saturating_add(offset)));
        let [start, end, allocator, next] = rest.map(|offset| word(board, address, offset));
        let (start, end) = (start?, end?);
        Some(Region {
            serves_malloc: caps.iter().flatten().any(|it| it & MALLOC_CAP_DEFAULT != 0),
            size: end.checked_sub(start).filter(|&size| size > 0)?,
            allocator: allocator.filter(|it| *it == 0 || (start..end).contains(it))?,
            next: next?,
        })
    }

    fn usage_of(&self, board: &mut Debugger, region: &Region) -> Option<HeapUsage> {
        // This may be in PSRAM.
        let [free, min_free] = self.counters.map(|offset| {
            let [count] = board.read_words(region.allocator.checked_add(offset)?)?;
            (count <= region.size).then_some(u64::from(count))
        });
        let (free, min_free) = (free?, min_free?);
        Some(HeapUsage { free, min_free })
    }
}

/// Only from RAM, since a wild pointer may lead to a register that acts when it is read.
fn word(board: &mut Debugger, base: u32, offset: u32) -> Option<u32> {
    let address = base
        .checked_add(offset)
        .filter(|&it| board.chip().is_ram(it))?;
    board.read_words(address).map(|[word]| word)
}
