//! Panics, exceptions and resets.

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use crate::error::{Problem, printable};
use crate::symbols;

const MAX_MESSAGE_LINES: usize = 8;

static CODE_ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"0x(4[0-9a-fA-F]{7})(?-u:\b)").expect("a valid pattern"));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrashKind {
    Panic,
    Exception,
    Watchdog,
    /// A reset that the firmware asked for, which is no fault.
    Restart,
}

#[derive(Clone, Debug)]
pub struct Crash {
    pub kind: CrashKind,
    pub at: Duration,
    pub headline: String,
    /// Innermost first.
    pub backtrace: Vec<u32>,
    /// Where the console was when it began.
    pub console_offset: usize,
    /// What the firmware printed about it.
    pub message: Vec<String>,
}

impl Crash {
    /// Separates the firmware's own account from its list of addresses.
    pub(super) fn read_output(&mut self, output: &[u8]) {
        let mut printed = Vec::new();
        let mut in_dump = false;
        for line in output.split(|&byte| byte == b'\n').map(printable) {
            // ESP-IDF dumps the stack, whose words are mostly not return addresses.
            in_dump |= line.starts_with("Stack memory");
            let addresses = CODE_ADDRESS.captures_iter(&line).filter(|_| !in_dump);
            printed.extend(addresses.filter_map(|found| u32::from_str_radix(&found[1], 16).ok()));
            // Through defmt, each line has its level in front.
            let text = line
                .rsplit("[ERROR]")
                .next()
                .unwrap_or_default()
                .trim_start();
            let only_address = text.starts_with("0x") || text == "Backtrace:";
            if !text.is_empty() && !only_address && !in_dump {
                self.message.push(line);
            }
        }
        self.message.truncate(MAX_MESSAGE_LINES);
        if self.kind == CrashKind::Panic && !printed.is_empty() {
            self.backtrace = printed;
        }
    }

    pub fn explain(&self, elf: &Path) -> Problem {
        Problem::new(&self.headline)
            .with_lines("it printed", self.message.iter().cloned())
            .with_lines("backtrace", symbols::backtrace(elf, &self.backtrace))
    }
}
