//! The reasons for which a core cannot simply store to a word of RAM: that code was decoded from
//! it, or that a core guards it. Each word has a byte of marks, and a store needs it to be zero.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{GuestMemory, PAGE_SIZE, Span};

const CODE: u8 = 1;
/// Each core has one of the other bits.
const GUARDED_BY_FIRST_CORE: u8 = 2;
pub(super) const MAX_CORES: usize = 7;

/// Stands for the code in one memory at one time. Memories with the same version have the same
/// layout, and the same bytes wherever code was marked while they were one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CodeVersion(u64);

impl CodeVersion {
    const FLASH_IS_HIDDEN: u64 = 1;

    /// It equals no other, and not the default.
    pub(super) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        Self(NEXT.fetch_add(1, Ordering::Relaxed) << 1)
    }

    /// The same code, with that in the flash shown or hidden.
    pub(crate) fn with_flash(self, is_shown: bool) -> Self {
        Self(self.0 & !Self::FLASH_IS_HIDDEN | u64::from(!is_shown))
    }
}

impl GuestMemory {
    /// What a core has decoded holds for one version only.
    #[inline(always)]
    pub(crate) fn code_version(&self) -> CodeVersion {
        self.code_version
    }

    /// Notes that instructions were decoded here, or that a fetch from here has failed.
    pub(crate) fn mark_code(&mut self, span: Span) {
        let span = span.intersection(&self.map.executable);
        let marks = &mut self.block[self.layout.marks_start()..];
        for words in (self.layout.regions()).filter_map(|region| region.words(&span)) {
            mark_as_code(marks, words, &mut self.code_words);
        }
        let first = span.start - span.start % PAGE_SIZE as u64;
        for address in (first..span.end).step_by(PAGE_SIZE) {
            let index = self.page_index(address as u32);
            if let Some(has_code) = self.code_pages.get_mut(index) {
                *has_code = true;
            }
        }
    }

    pub(super) fn mark_words(&mut self, words: Range<usize>) {
        let marks = &mut self.block[self.layout.marks_start()..];
        mark_as_code(marks, words, &mut self.code_words);
    }

    /// The words of the RAM that are marked as code.
    pub(super) fn runs_of_code(&self) -> Vec<Range<usize>> {
        let all = self.code_words.clone().unwrap_or_default();
        let (marks, mut end) = (&self.block[self.layout.marks_start()..], all.start);
        let runs = marks[all].chunk_by(|one, other| (one ^ other) & CODE == 0);
        runs.filter_map(|run| {
            end += run.len();
            (run[0] & CODE != 0).then(|| end - run.len()..end)
        })
        .collect()
    }

    /// Makes every core drop the code that it has decoded.
    pub(crate) fn invalidate_code(&mut self) {
        if let Some(words) = self.code_words.take() {
            self.marks_mut(words).iter_mut().for_each(|it| *it &= !CODE);
        }
        self.code_pages.fill(false);
        self.code_version = CodeVersion::unique().with_flash(self.view.code);
    }

    /// Whether code was decoded from any of these bytes of the RAM.
    pub(super) fn has_code(&self, bytes: &Range<usize>) -> bool {
        let marks = &self.block[self.layout.marks_start()..];
        let marks = &marks[bytes.start / 4..bytes.end.div_ceil(4)];
        marks.iter().any(|marks| marks & CODE != 0)
    }

    /// Whether the word around this byte of the RAM has any mark.
    #[inline(always)]
    pub(crate) fn is_marked(&self, offset: usize) -> bool {
        self.block[self.layout.marks_start() + offset / 4] != 0
    }

    /// Has stores to these addresses go to the chip, in place of those that `core` gave before.
    pub(crate) fn guard_stores(&mut self, core: usize, spans: &[Span]) {
        self.guarded[core].clear();
        self.guarded[core].extend(spans);
        self.mark_guarded(core);
    }

    pub(super) fn mark_guarded(&mut self, core: usize) {
        let mark = GUARDED_BY_FIRST_CORE << core;
        let marks = &mut self.block[self.layout.marks_start()..];
        let marked = &mut self.guarded_words[core];
        for words in marked.drain(..) {
            marks[words].iter_mut().for_each(|it| *it &= !mark);
        }
        // Stores to the other regions go to the chip anyway.
        for region in self.layout.regions().filter(|region| region.is_direct) {
            marked.extend((self.guarded[core].iter()).filter_map(|span| region.words(span)));
        }
        for words in marked {
            marks[words.clone()].iter_mut().for_each(|it| *it |= mark);
        }
    }

    fn marks_mut(&mut self, words: Range<usize>) -> &mut [u8] {
        &mut self.block[self.layout.marks_start()..][words]
    }
}

/// `all` grows to hold the words.
fn mark_as_code(marks: &mut [u8], words: Range<usize>, all: &mut Option<Range<usize>>) {
    marks[words.clone()].iter_mut().for_each(|it| *it |= CODE);
    let known = all.take().unwrap_or(words.clone());
    *all = Some(known.start.min(words.start)..known.end.max(words.end));
}
