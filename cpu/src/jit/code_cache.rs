//! The translations that any core of one kind has made in this process, for the others to use.

use std::hash::BuildHasherDefault;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

use super::address_map::AddressMap;
use super::backend::Convention;
use super::native::{Trampoline, Translation};
use super::region::Region;
use crate::memory::Layout;

/// Bootloaders and firmwares put different code at one address; the latest few are kept.
const MAX_PER_ADDRESS: usize = 4;
/// Beyond this the cache starts over. Cores keep the translations that they use.
const MAX_BYTES: usize = 128 << 20;

/// Each guest has one, in a static.
pub struct CodeCache {
    convention: Convention,
    trampoline: OnceLock<Option<Trampoline>>,
    contents: RwLock<Contents>,
}

struct Contents {
    /// By each address at which one of their blocks starts, the latest first.
    translations: AddressMap<Vec<Arc<Translation>>>,
    bytes: usize,
}

impl Contents {
    const EMPTY: Self = Self {
        translations: AddressMap::with_hasher(BuildHasherDefault::new()),
        bytes: 0,
    };
}

impl CodeCache {
    pub const fn new(convention: Convention) -> Self {
        Self {
            convention,
            trampoline: OnceLock::new(),
            contents: RwLock::new(Contents::EMPTY),
        }
    }

    /// `None` where there is no back end, or the system allows no executable memory.
    pub(super) fn translate(&self, region: Region, layout: &Layout) -> Option<Arc<Translation>> {
        let trampoline = (*self
            .trampoline
            .get_or_init(|| Trampoline::new(&self.convention)))?;
        let translation = Translation::new(region, layout, &self.convention, trampoline);
        let translation = Arc::new(translation?);
        let mut contents = self
            .contents
            .write()
            .unwrap_or_else(PoisonError::into_inner);
        if contents.bytes > MAX_BYTES {
            *contents = Contents::EMPTY;
        }
        contents.bytes += translation.size_in_bytes();
        for entry in translation
            .entries()
            .iter()
            .filter(|entry| entry.starts_block)
        {
            // Most addresses never get a second.
            let candidates =
                (contents.translations.entry(entry.pc)).or_insert_with(|| Vec::with_capacity(1));
            candidates.truncate(MAX_PER_ADDRESS - 1);
            candidates.insert(0, translation.clone());
        }
        Some(translation)
    }

    /// The translations in which a block starts at `pc`.
    pub(super) fn candidates(&self, pc: u32) -> Vec<Arc<Translation>> {
        let contents = self.contents.read().unwrap_or_else(PoisonError::into_inner);
        contents.translations.get(&pc).cloned().unwrap_or_default()
    }
}
