//! When a core drops what it has decoded and translated, and when it gets that back.

use std::sync::Arc;

use super::{Cpu, DecodeCache, DirectMapped, Guards, Guest, KnownExit};
use crate::idle::Summaries;
use crate::jit::Translator;
use crate::memory::{CodeImage, CodeVersion, GuestMemory};

/// Host code exits at few instructions. A table this small stays in the host's cache, where the
/// decode cache would not.
pub type Exits<G> = DirectMapped<KnownExit<<G as Guest>::Instruction>, 1024>;

/// A core looks whether its retired code is back each time that it has missed this many blocks.
const MISSES_PER_LOOK: u32 = 256;

/// Those of a core's caches that it does not use at the moment.
#[derive(Clone)]
struct Caches<G: Guest> {
    decoded: DecodeCache<G>,
    translator: Translator,
    exits: Exits<G>,
}

/// The caches from before a restart, and all that their contents depend on.
struct Retired<G: Guest> {
    caches: Caches<G>,
    image: Arc<CodeImage>,
    guards: Guards,
    guest: G,
}

#[derive(Clone)]
pub struct SpareCode<G: Guest> {
    /// For code with the flash hidden, while it is shown, and the reverse.
    other_view: Option<Box<(Caches<G>, Summaries)>>,
    retired: Option<Arc<Retired<G>>>,
    /// `None` while the retired caches are in use again.
    misses: Option<u32>,
}

impl<G: Guest> Default for SpareCode<G> {
    fn default() -> Self {
        Self {
            other_view: None,
            retired: None,
            misses: None,
        }
    }
}

impl<G: Guest> Cpu<G> {
    /// Call this before any use of the caches: code may have been rewritten or remapped.
    #[inline(always)]
    pub(super) fn follow_code_version(&mut self, memory: &GuestMemory) {
        if self.code_version != memory.code_version() {
            self.change_code_version(memory);
        }
    }

    #[cold]
    fn change_code_version(&mut self, memory: &GuestMemory) {
        let version = memory.code_version();
        if self.code_version.with_flash(true) == version.with_flash(true) {
            return self.show(version);
        }
        if let Some(image) = memory.image_of(self.code_version) {
            self.retire_caches(image);
        }
        self.code_version = version;
        self.drop_code();
    }

    /// `version` differs from the core's at most in whether the flash is shown.
    fn show(&mut self, version: CodeVersion) {
        if std::mem::replace(&mut self.code_version, version) != version {
            let mut other = (self.spare.other_view.take())
                .unwrap_or_else(|| Box::new((self.empty_caches(), Summaries::default())));
            self.exchange_caches(&mut other.0);
            std::mem::swap(&mut self.loops, &mut other.1);
            self.spare.other_view = Some(other);
        }
    }

    fn retire_caches(&mut self, image: Arc<CodeImage>) {
        self.show(self.code_version.with_flash(true));
        // A start that does not get far must not displace the application.
        let before = self.spare.retired.as_ref();
        if 2 * self.translator.size() > before.map_or(0, |it| it.caches.translator.size()) {
            let mut caches = self.empty_caches();
            self.exchange_caches(&mut caches);
            self.spare.retired = Some(Arc::new(Retired {
                caches,
                image,
                guards: self.guards.clone(),
                guest: self.guest.clone(),
            }));
        }
    }

    /// The core has found no host code for a block.
    #[inline]
    pub(super) fn note_miss(&mut self, memory: &mut GuestMemory) {
        let (Some(retired), Some(misses)) = (&self.spare.retired, &mut self.spare.misses) else {
            return;
        };
        *misses = (*misses + 1) % MISSES_PER_LOOK;
        if *misses == 0
            && self.guards.decode_as(&retired.guards)
            && self.guest.decodes_as(&retired.guest)
            && memory.reinstate_code(&retired.image)
        {
            let mut caches = retired.caches.clone();
            caches.translator.carry_over(memory);
            self.exchange_caches(&mut caches);
            self.spare.misses = None;
        }
    }

    /// Drops all that this core has decoded or translated since it started.
    #[cold]
    pub(crate) fn drop_code(&mut self) {
        self.decoded.clear();
        self.translator.clear();
        self.loops.clear();
        self.exits.clear();
        (self.spare.other_view, self.spare.misses) = (None, Some(0));
    }

    fn empty_caches(&self) -> Caches<G> {
        Caches {
            decoded: DecodeCache::default(),
            translator: Translator::new(G::code_cache()),
            exits: DirectMapped::new(self.current.into()),
        }
    }

    fn exchange_caches(&mut self, other: &mut Caches<G>) {
        other.translator.threshold = self.translator.threshold;
        self.decoded.swap(&mut other.decoded);
        std::mem::swap(&mut self.translator, &mut other.translator);
        std::mem::swap(&mut self.exits, &mut other.exits);
    }
}
