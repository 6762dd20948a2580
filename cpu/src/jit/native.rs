//! Executable memory, and the call into it: all of this crate's `unsafe`.
//!
//! What makes that call sound is how [`emit`] writes code, whatever the IR. It touches the slots,
//! and guest memory behind a check of each address against a valid layout. A version may make that
//! check ahead, of a slot to which it then only adds constants. It calls only safe functions. It
//! jumps only within its translation, and to where the [`DispatchTable`] points, which holds on to
//! every translation that it points into.
#![expect(unsafe_code, reason = "running generated code")]

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dynasmrt::cache_control::{prepare_for_execution, synchronize_icache};
use dynasmrt::mmap::{ExecutableBuffer, MutableBuffer};
use rustc_hash::FxHashMap;

use super::backend::{Backend, Convention, HAS_BACKEND, NEEDS_INTERPRETER, Returned, Target};
use super::emit::{self, Entry};
use super::ir::Slots;
use super::region::Region;
use crate::memory::{CodeVersion, GuestMemory, Layout};

/// Takes the slots, the origin of guest memory, the dispatch table, the code and the budget.
#[cfg(target_arch = "x86_64")]
type Function =
    unsafe extern "sysv64" fn(*mut Slots, *mut u8, *const Target, usize, u32) -> Returned;
#[cfg(not(target_arch = "x86_64"))]
type Function = unsafe extern "C" fn(*mut Slots, *mut u8, *const Target, usize, u32) -> Returned;

/// The function through which Rust calls the host code of one convention.
#[derive(Clone, Copy)]
pub struct Trampoline(Function);

impl Trampoline {
    /// Its page is never unmapped.
    pub fn new(convention: &Convention) -> Option<Self> {
        let code = Backend::trampoline(convention).filter(|_| HAS_BACKEND)?;
        let pages = Box::leak(Box::new(executable(&code, 0)?));
        // SAFETY: the back end wrote a function of this type.
        Some(Self(unsafe {
            std::mem::transmute::<*const u8, Function>(pages.as_ptr())
        }))
    }
}

fn executable(code: &[u8], offset: usize) -> Option<ExecutableBuffer> {
    let mut pages = MutableBuffer::new(offset + code.len()).ok()?;
    pages.set_len(offset + code.len());
    pages[offset..].copy_from_slice(code);
    let pages = pages.make_exec().ok()?;
    synchronize_icache(&pages);
    Some(pages)
}

/// A region, and the host's code for it.
pub struct Translation {
    id: u64,
    region: Region,
    layout: Layout,
    trampoline: Trampoline,
    entries: Vec<Entry>,
    pages: ExecutableBuffer,
    start: usize,
}

impl Translation {
    pub fn new(
        region: Region,
        layout: &Layout,
        convention: &Convention,
        trampoline: Trampoline,
    ) -> Option<Self> {
        const HOST_PAGE: usize = 4096;
        const CACHE_LINE: usize = 64;
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let (code, entries) = emit::region(&region, layout, convention)?;
        // Translations that all began with a page would compete for a few lines of the cache.
        let spare_lines = (code.len().next_multiple_of(HOST_PAGE) - code.len()) / CACHE_LINE;
        let start = CACHE_LINE * (id as usize * 29 % (spare_lines + 1));
        Some(Self {
            id,
            region,
            layout: layout.clone(),
            trampoline,
            entries,
            pages: executable(&code, start)?,
            start,
        })
    }

    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn region(&self) -> &Region {
        &self.region
    }

    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn size_in_bytes(&self) -> usize {
        self.pages.len() + self.region.size_in_bytes() + size_of_val(&*self.entries)
    }
}

/// How a run of host code ended.
#[derive(Clone, Copy, Debug)]
pub struct HostExit {
    /// The address of the next instruction.
    pub pc: u32,
    /// Whether that has exited. If not, host code found no translation for it, or no budget.
    pub needs_interpreter: bool,
    pub ran: u32,
}

/// Where the host code for an address is, as far as it was needed lately.
#[derive(Clone, Default)]
pub struct DispatchTable {
    /// Empty until it is first needed.
    targets: Vec<Target>,
    translations: FxHashMap<u64, Arc<Translation>>,
    /// The memory that all the translations suit, if there are any, and their trampoline.
    made_for: Option<(CodeVersion, Trampoline)>,
    /// Two tables with the same revision have the same translations.
    revision: u64,
}

impl DispatchTable {
    pub fn clear(&mut self) {
        self.targets.clear();
        self.translations.clear();
        self.made_for = None;
    }

    /// Lets its translations run on this memory, whose layout they must have been made for.
    pub fn carry_over(&mut self, memory: &GuestMemory) {
        assert!((self.translations.values()).all(|it| it.layout == *memory.layout()));
        if let Some((version, _)) = &mut self.made_for {
            *version = memory.code_version();
        }
    }

    /// Adds one entry of a translation, which must have been made for the layout of `memory`.
    pub fn add(&mut self, translation: &Arc<Translation>, entry: usize, memory: &GuestMemory) {
        if self
            .made_for
            .is_none_or(|(version, _)| version != memory.code_version())
        {
            self.clear();
            self.targets.resize(Target::TABLE_SIZE, Target::VACANT);
            self.made_for = Some((memory.code_version(), translation.trampoline));
        }
        self.translations.entry(translation.id).or_insert_with(|| {
            static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);
            assert!(translation.layout == *memory.layout());
            self.revision = NEXT_REVISION.fetch_add(1, Ordering::Relaxed);
            translation.clone()
        });
        let Entry {
            pc, cost, offset, ..
        } = translation.entries[entry];
        let code = translation.pages[translation.start + offset as usize..].as_ptr();
        let target = Target {
            pc,
            cost,
            code: code.expose_provenance(),
        };
        let displaced =
            std::mem::replace(&mut self.targets[Target::first_index(pc) as usize], target);
        if displaced.code != Target::VACANT.code {
            self.targets[Target::spare_index(displaced.pc) as usize] = displaced;
        }
    }

    #[inline(always)]
    fn find(&self, pc: u32) -> Option<&Target> {
        let at = |index: u32| self.targets.get(index as usize).filter(|it| it.pc == pc);
        at(Target::first_index(pc)).or_else(|| at(Target::spare_index(pc)))
    }

    #[inline(always)]
    pub fn has(&self, pc: u32) -> bool {
        self.find(pc).is_some()
    }

    /// Whether the calling thread last ran other translations than these.
    #[inline(always)]
    fn is_new_to_thread(&self) -> bool {
        thread_local!(static LAST_RUN: Cell<u64> = const { Cell::new(0) });
        LAST_RUN.replace(self.revision) != self.revision
    }

    /// Runs from `pc`, unless there is no code for it, or no budget for its block.
    #[inline(always)]
    pub fn run(
        &self,
        pc: u32,
        slots: &mut Slots,
        memory: &mut GuestMemory,
        budget: u64,
    ) -> Option<HostExit> {
        let (target, (version, Trampoline(call))) = (self.find(pc)?, self.made_for?);
        if version != memory.code_version() {
            return None;
        }
        let budget = budget.min(u64::from(Target::UNPAYABLE - 1)) as u32;
        let rest = budget.checked_sub(target.cost)?;
        // AArch64 needs an instruction barrier on the thread that runs new code, and cores move
        // between threads. The barrier covers all code, so it takes no range.
        if cfg!(target_arch = "aarch64") && self.is_new_to_thread() {
            prepare_for_execution(&[]);
        }
        // SAFETY: see above. A memory of this version has the layout that all the code was made
        // for, and no budget pays for a vacant target.
        let returned = unsafe {
            call(
                slots,
                memory.origin(),
                self.targets.as_ptr(),
                target.code,
                rest,
            )
        };
        Some(HostExit {
            pc: returned.pc as u32,
            needs_interpreter: returned.pc & NEEDS_INTERPRETER != 0,
            ran: budget - returned.budget as u32,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_table_is_new_to_each_thread_and_after_another_table() {
        let [first, second] = [1, 2].map(|revision| DispatchTable {
            revision,
            ..DispatchTable::default()
        });
        let asked = || [&first, &first, &second, &first].map(DispatchTable::is_new_to_thread);
        assert_eq!(asked(), [true, false, true, true]);
        let elsewhere = std::thread::scope(|scope| scope.spawn(asked).join().unwrap());
        assert_eq!(elsewhere, [true, false, true, true]);
    }
}
