//! One core's use of host code: it counts how hot each block is, and gets translations for those
//! that deserve one.

use std::num::NonZeroU16;
use std::sync::Arc;

use super::address_map::AddressMap;
use super::builder::{History, Lower, RegionBuilder};
use super::code_cache::CodeCache;
use super::ir::Slots;
use super::native::{DispatchTable, HostExit, Translation};
use crate::memory::GuestMemory;

/// The interpreter runs a block this often before translating it pays.
const HOT: u16 = 24;
/// These bound the memory that a guest can make one core use.
const MAX_ADDRESSES: usize = 1 << 18;
const MAX_TRANSLATIONS: usize = 1 << 13;

#[derive(Clone, Copy, Debug)]
enum Status {
    /// How often the interpreter has begun a block here.
    Interpreted(u16),
    Translated {
        /// Counted from one, which leaves room for the tag.
        translation: NonZeroU16,
        entry: u16,
    },
}

// A core has one for each instruction that it has translated.
const _: () = assert!(size_of::<Status>() == 4);

#[derive(Clone)]
pub struct Translator {
    cache: &'static CodeCache,
    statuses: AddressMap<Status>,
    translations: Vec<Arc<Translation>>,
    /// The sorted ids of cached translations that were made for other code at this core's
    /// addresses.
    rejected: Vec<u64>,
    table: DispatchTable,
    /// A block is translated when it is begun for this time.
    pub threshold: u16,
    /// How many instructions have run as host code.
    #[cfg(test)]
    pub ran: u64,
}

impl Translator {
    pub fn new(cache: &'static CodeCache) -> Self {
        Self {
            cache,
            statuses: AddressMap::default(),
            translations: Vec::new(),
            rejected: Vec::new(),
            table: DispatchTable::default(),
            threshold: HOT,
            #[cfg(test)]
            ran: 0,
        }
    }

    pub fn clear(&mut self) {
        self.statuses.clear();
        self.translations.clear();
        self.rejected.clear();
        self.table.clear();
    }

    /// How many addresses it knows.
    pub fn size(&self) -> usize {
        self.statuses.len()
    }

    /// `memory` has the code again that all this was made from.
    pub fn carry_over(&mut self, memory: &GuestMemory) {
        self.table.carry_over(memory);
    }

    #[inline(always)]
    pub fn is_ready(&self, pc: u32) -> bool {
        self.table.has(pc)
    }

    /// Runs host code from `pc`, and takes what it ran off `budget`. `None` if `pc` is not ready,
    /// or if the budget does not reach to the end of its block.
    #[inline(always)]
    pub fn run(
        &mut self,
        pc: u32,
        slots: &mut Slots,
        memory: &mut GuestMemory,
        budget: &mut u64,
    ) -> Option<HostExit> {
        let exit = self.table.run(pc, slots, memory, *budget)?;
        *budget -= u64::from(exit.ran);
        #[cfg(test)]
        {
            self.ran += u64::from(exit.ran);
        }
        Some(exit)
    }

    /// Notes that the core is about to run a block at `pc`, and makes that ready if it is
    /// translated, or has become worth it.
    pub fn prepare(&mut self, pc: u32, slots: &Slots, memory: &mut GuestMemory, lower: Lower) {
        if self.statuses.len() > MAX_ADDRESSES || self.translations.len() >= MAX_TRANSLATIONS {
            self.clear();
        }
        if let Status::Interpreted(runs) = self.statuses.entry(pc).or_insert(Status::Interpreted(0))
        {
            *runs = runs.saturating_add(1);
            let is_hot = *runs == self.threshold;
            if *runs > 1 && !is_hot {
                return;
            }
            let mut builder = RegionBuilder { memory, lower };
            let found = match self.find_cached(pc, &mut builder) {
                None if is_hot => self.translate(pc, slots, &mut builder),
                found => found,
            };
            let Some(found) = found else { return };
            self.adopt(found);
        }
        if let Some(&Status::Translated { translation, entry }) = self.statuses.get(&pc) {
            let translation = &self.translations[usize::from(translation.get() - 1)];
            self.table.add(translation, entry.into(), memory);
        }
    }

    fn find_cached(&mut self, pc: u32, builder: &mut RegionBuilder) -> Option<Arc<Translation>> {
        self.cache.candidates(pc).into_iter().find(|candidate| {
            let Err(place) = self.rejected.binary_search(&candidate.id()) else {
                return false;
            };
            let suits =
                candidate.layout() == builder.memory.layout() && builder.accept(candidate.region());
            if !suits {
                self.rejected.insert(place, candidate.id());
            }
            suits
        })
    }

    fn translate(
        &self,
        pc: u32,
        slots: &Slots,
        builder: &mut RegionBuilder,
    ) -> Option<Arc<Translation>> {
        let region = builder.build(pc, slots, |pc| match self.statuses.get(&pc) {
            None => History::NeverEntered,
            Some(Status::Interpreted(_)) => History::Interpreted,
            Some(Status::Translated { .. }) => History::Translated,
        })?;
        self.cache.translate(region, builder.memory.layout())
    }

    fn adopt(&mut self, adopted: Arc<Translation>) {
        let translation = NonZeroU16::MIN.saturating_add(self.translations.len() as u16);
        self.statuses.reserve(adopted.entries().len());
        for (entry, point) in (0..).zip(adopted.entries()) {
            (self.statuses).insert(point.pc, Status::Translated { translation, entry });
        }
        self.translations.push(adopted);
    }
}
