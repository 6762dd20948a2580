//! A board's console output.

use std::ops::Range;

use regex::bytes::Regex;

use crate::error::tail;
use crate::probe::ROM_GREETING;

/// Output is forgotten once this much has followed it, so that a flood needs bounded memory.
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
}

impl Console {
    pub fn push(&mut self, bytes: &[u8]) {
        if self.kept.len() > 2 * KEPT_BYTES {
            let surplus = self.kept.len() - KEPT_BYTES;
            self.kept.drain(..surplus);
            self.forgotten += surplus;
        }
        self.kept.extend_from_slice(bytes);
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
            if line.contains(ROM_GREETING) {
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

    /// Where the first match within `range` ends, with `searched` as for [`Self::find`].
    pub fn find_regex(&self, regex: &Regex, range: Range<usize>, searched: usize) -> Option<usize> {
        let start = range.start.max(searched.saturating_sub(REGEX_LOOKBACK));
        let all = self.slice(0..range.end);
        let found = regex.find_at(all, start.saturating_sub(self.forgotten).min(all.len()))?;
        Some(self.forgotten + found.end())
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
    fn a_flood_is_forgotten_and_offsets_stay_true() {
        let mut console = Console::default();
        for _ in 0..5 {
            console.push(&vec![b'x'; KEPT_BYTES]);
        }
        console.push(b"done");
        assert!(console.kept.len() <= 3 * KEPT_BYTES);
        assert_eq!(console.find(b"do", 0, 0), Some(5 * KEPT_BYTES + 2));
    }
}
