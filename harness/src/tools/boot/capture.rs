//! What a board prints during a test, kept for the test's report.

use crate::devices::Entry;
use crate::devices::debug::embedded_test::is_boot_chatter;
use crate::host::files;

/// Of what a test prints, a report keeps at least this much, from the end.
const KEPT_OUTPUT: usize = 1 << 20;

pub struct Capture {
    /// Lines go to standard output, and none is kept.
    streams: bool,
    printed: String,
    /// Whether the console has got past what the ROM and the bootloader say.
    has_booted: bool,
}

impl Capture {
    pub fn new(streams: bool) -> Self {
        Self {
            streams,
            printed: String::new(),
            has_booted: false,
        }
    }

    /// The entry as a line of the report, unless it tells nothing about a test.
    pub fn line_of(&mut self, entry: &Entry) -> Option<String> {
        match entry {
            Entry::Console(line) => {
                self.has_booted = self.has_booted || !is_boot_chatter(line);
                self.has_booted.then(|| line.clone())
            }
            Entry::Part(line) => Some(line.clone()),
            Entry::Warning(text) => Some(format!("warning: {text}")),
            _ => None,
        }
    }

    pub fn add(&mut self, line: String) {
        if self.streams {
            files::print(line + "\n");
            return;
        }
        self.printed += &(line + "\n");
        if self.printed.len() > 2 * KEPT_OUTPUT {
            let cut = self.printed.len() - KEPT_OUTPUT;
            let cut = self.printed.floor_char_boundary(cut);
            self.printed.replace_range(..cut, "[...]");
        }
    }

    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.printed)
    }
}
