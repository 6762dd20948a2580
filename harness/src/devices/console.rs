//! A board's console output.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use miniz_oxide::{deflate, inflate};
use regex::bytes::{Captures, Regex};

use crate::devices::probe::last_rom_greeting;
use crate::diagnostics::tail;
use crate::input::limits;
use crate::screen::text::words;

/// Output is compressed once this much has followed it, so that a flood needs bounded memory.
const KEPT_BYTES: usize = 8 << 20;
/// How far back into text already searched a regular expression's match may begin.
const REGEX_LOOKBACK: usize = 4096;

const BOOTLOADER_DONE: &str = "boot: Loaded app from partition";
const BOOT_SUMMARY: &str = "[the ROM and the bootloader start the application]";
/// A boot takes fewer lines than this.
const MAX_BOOT_LINES: usize = 100;

/// Offsets count from the first byte ever printed.
#[derive(Clone, Default)]
pub struct Console {
    kept: Vec<u8>,
    forgotten: usize,
    /// What is no longer kept, in pieces that overlap, until they pass their limit.
    archive: Vec<Arc<[u8]>>,
    has_lost_output: bool,
}

impl Console {
    pub fn push(&mut self, bytes: &[u8]) {
        if self.kept.len() > 2 * KEPT_BYTES {
            self.archive_old_output();
        }
        self.kept.extend_from_slice(bytes);
    }

    fn archive_old_output(&mut self) {
        // Pieces are whole lines where they can be, since `^` and `$` match at their ends.
        let end_of_line = |at: usize| {
            let length = memchr::memchr(b'\n', &self.kept[at..at + REGEX_LOOKBACK]);
            length.map_or(at, |length| at + length + 1)
        };
        let surplus = end_of_line(self.kept.len() - KEPT_BYTES);
        let size = self.archive.iter().map(|piece| piece.len()).sum();
        self.has_lost_output = limits::CONSOLE_ARCHIVE.check(size).is_err();
        if !self.has_lost_output {
            let piece = &self.kept[..end_of_line(surplus + REGEX_LOOKBACK)];
            self.archive.push(deflate::compress_to_vec(piece, 1).into());
        }
        self.kept.drain(..surplus);
        self.forgotten += surplus;
    }

    /// All that was ever printed, unless [some is lost](Self::has_lost_output).
    pub fn pieces(&self) -> impl Iterator<Item = Cow<'_, [u8]>> {
        let unpack = |piece| inflate::decompress_to_vec(piece).expect("it was compressed here");
        let old = self.archive.iter().map(move |piece| unpack(piece).into());
        old.chain([self.kept.as_slice().into()])
    }

    pub fn has_lost_output(&self) -> bool {
        self.has_lost_output
    }

    pub fn end(&self) -> usize {
        self.forgotten + self.kept.len()
    }

    /// As much of the range as is still kept.
    pub fn slice(&self, range: Range<usize>) -> &[u8] {
        let kept = |offset: usize| offset.saturating_sub(self.forgotten);
        &self.kept[kept(range.start.min(range.end))..kept(range.end)]
    }

    pub fn since(&self, start: usize) -> &[u8] {
        self.slice(start..self.end())
    }

    /// The last lines before `end`. A boot that went well is one line, so that it hides nothing.
    pub fn last_lines(&self, end: usize, count: usize) -> Vec<String> {
        let (mut lines, mut boot_start) = (Vec::new(), None);
        for line in tail(self.slice(0..end), count * MAX_BOOT_LINES) {
            if last_rom_greeting(line.as_bytes()).is_some() {
                boot_start = Some(lines.len());
            }
            match boot_start.take_if(|_| line.contains(BOOTLOADER_DONE)) {
                Some(start) => drop(lines.splice(start.., [BOOT_SUMMARY.to_owned()])),
                None => lines.push(line),
            }
        }
        lines.split_off(lines.len().saturating_sub(count))
    }

    /// Where the first `text` after `start` ends. Output up to `searched` is known not to have it.
    pub fn find(&self, text: &[u8], start: usize, searched: usize) -> Option<usize> {
        let rest = self.since(start.max(searched.saturating_sub(text.len())));
        let at = memchr::memmem::find(rest, text)?;
        Some(self.end() - rest.len() + at + text.len())
    }

    /// As [`Self::find`], for a text that must stand [as itself](words::find).
    pub fn find_whole(
        &self,
        text: &str,
        start: usize,
        searched: usize,
        is_complete: bool,
    ) -> Option<usize> {
        const POINT_AND_DIGIT: usize = 2;
        let rest = self.since(start);
        let offset = self.end() - rest.len();
        let from = searched.saturating_sub(offset + text.len() + POINT_AND_DIGIT);
        // A reset can cut a line short.
        if last_rom_greeting(text.as_bytes()) == Some(0) {
            return self.find(text.as_bytes(), start, searched);
        }
        Some(offset + words::find(rest, text, from, is_complete)?)
    }

    /// The first match within `range` and where it ends, with `searched` as for [`Self::find`].
    pub fn find_regex(
        &self,
        regex: &Regex,
        range: Range<usize>,
        searched: usize,
    ) -> Option<(Captures<'_>, usize)> {
        let start = range.start.max(searched.saturating_sub(REGEX_LOOKBACK));
        let all = self.slice(0..range.end);
        let found = regex.captures_at(all, start.saturating_sub(self.forgotten).min(all.len()))?;
        let end = self.forgotten + found.get_match().end();
        Some((found, end))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_found_across_two_arrivals_and_not_before_the_start() {
        let mut console = Console::default();
        console.push(b"ready, rea");
        assert_eq!(console.find(b"ready", 1, 0), None);
        console.push(b"dy!");
        assert_eq!(console.find(b"ready", 1, 10), Some(12));
    }

    #[test]
    fn only_a_boot_that_went_well_is_summed_up() {
        let mut console = Console::default();
        console.push(b"old\nbye\nESP-ROM:\nload\nI (9) boot: Loaded app from partition\nhi\n");
        console.push(b"ESP-ROM:\ninvalid header");
        let lines = ["bye", BOOT_SUMMARY, "hi", "ESP-ROM:", "invalid header"];
        assert_eq!(console.last_lines(console.end(), 5), lines);
    }

    #[test]
    fn a_flood_is_put_away_and_offsets_stay_true() {
        let mut console = Console::default();
        console.push(&vec![b'x'; KEPT_BYTES - 2]);
        console.push(b"ERROR");
        console.push(&vec![b'x'; KEPT_BYTES - 3]);
        for _ in 0..3 {
            console.push(&vec![b'x'; KEPT_BYTES]);
        }
        console.push(b"done");
        assert!(console.kept.len() <= 3 * KEPT_BYTES);
        assert_eq!(console.find(b"do", 0, 0), Some(5 * KEPT_BYTES + 2));
        assert_eq!(console.find(b"ERROR", 0, 0), None);
        let has_error = |piece: Cow<[u8]>| memchr::memmem::find(&piece, b"ERROR").is_some();
        assert!(console.pieces().any(has_error));
    }
}
