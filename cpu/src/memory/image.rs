//! What the marked code was when it was last given up whole. After a restart the same code mostly
//! comes back, and with it all that the cores had made of it.

use std::ops::Range;
use std::sync::Arc;

use super::{CodeVersion, GuestMemory, Layout, Page, host_address};

pub struct CodeImage {
    version: CodeVersion,
    layout: Layout,
    /// By their index.
    pages: Vec<(usize, Option<Page>)>,
    /// Runs of words of the RAM, and the bytes of one after the other.
    words: Vec<Range<usize>>,
    bytes: Vec<u8>,
}

impl GuestMemory {
    /// Makes every core drop its code, but leaves an image of it. Call this as a chip restarts.
    pub fn retire_code(&mut self) {
        let has_code = self.code_pages.iter().zip(&self.pages);
        let pages: Vec<_> = (has_code.enumerate())
            .filter(|(_, (has_code, _))| **has_code)
            .map(|(index, (_, page))| (index, page.clone()))
            .collect();
        let words = self.runs_of_code();
        if !pages.is_empty() || !words.is_empty() {
            let bytes = Vec::from_iter(words.iter().map(|words| self.words(words))).concat();
            self.retired = Some(Arc::new(CodeImage {
                version: self.code_version.with_flash(true),
                layout: self.layout.clone(),
                pages,
                words,
                bytes,
            }));
        }
        self.invalidate_code();
    }

    /// If that version was the last to be retired.
    pub(crate) fn image_of(&self, version: CodeVersion) -> Option<Arc<CodeImage>> {
        (self.retired.clone()).filter(|it| it.version == version.with_flash(true))
    }

    /// If all of that code is here again, marks it, and says so.
    pub(crate) fn reinstate_code(&mut self, image: &CodeImage) -> bool {
        let has_page =
            |(index, page): &(usize, _)| host_address(page) == host_address(&self.pages[*index]);
        let is_back = self.view.code
            && self.layout == image.layout
            && image.pages.iter().all(has_page)
            && (image.words.iter())
                .try_fold(&image.bytes[..], |rest, it| {
                    rest.strip_prefix(self.words(it))
                })
                .is_some();
        if is_back {
            (image.pages.iter()).for_each(|(index, _)| self.code_pages[*index] = true);
            (image.words.iter()).for_each(|words| self.mark_words(words.clone()));
        }
        is_back
    }

    fn words(&self, words: &Range<usize>) -> &[u8] {
        &self.ram()[4 * words.start..4 * words.end]
    }
}
