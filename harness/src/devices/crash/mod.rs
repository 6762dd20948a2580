//! Panics, exceptions, watchdogs and restarts, and the one verdict on them that all commands use.

mod causes;
mod detector;
mod signs;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;
use std::time::Duration;

pub use detector::Detector;
use regex::Regex;
use shakedown_sim::Chip;

use crate::devices::Symbols;
use crate::diagnostics::{Problem, printable};

const MAX_MESSAGE_LINES: usize = 8;

static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"0x([0-9a-fA-F]{8})(?-u:\b)").expect("a valid pattern"));

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CrashKind {
    Panic,
    Exception,
    Watchdog,
    BootLoop,
    BrownOut,
    /// A reset that the firmware asked for, or a wake-up from deep sleep. It is no fault.
    Restart,
}

impl CrashKind {
    /// The value of the `expect-reset` step that allows it.
    pub fn keyword(self) -> &'static str {
        match self {
            Self::Panic => "panic",
            Self::Exception => "exception",
            Self::Watchdog => "watchdog",
            Self::BootLoop => "boot-loop",
            Self::BrownOut => "brown-out",
            Self::Restart => "any",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Crash {
    /// By its first sign.
    pub kind: CrashKind,
    /// What that led to, as when a watchdog's handler aborts.
    also: Vec<CrashKind>,
    pub at: Duration,
    pub headline: String,
    /// What to do about it, if the simulator knows its cause.
    help: Option<&'static str>,
    /// Innermost first.
    backtrace: Vec<u32>,
    /// Those in its message, some of which may be a longer backtrace.
    printed_addresses: Vec<u32>,
    /// Where the console was when it began.
    pub console_offset: usize,
    /// What the firmware printed about it.
    pub message: Vec<String>,
}

impl Crash {
    pub fn is_fault(&self) -> bool {
        self.kind != CrashKind::Restart
    }

    pub fn counts_as(&self, kind: CrashKind) -> bool {
        self.kind == kind || self.also.contains(&kind)
    }

    /// Whether an operating system may have caught it, and ended only the thread at fault.
    pub fn is_trap(&self) -> bool {
        self.kind == CrashKind::Exception || self.headline == signs::ZEPHYR_FATAL_ERROR
    }

    /// Separates the firmware's own account from its list of addresses.
    fn read_output(&mut self, output: &[u8]) {
        let mut printed = Vec::new();
        let mut in_dump = false;
        for line in output.split(|&byte| byte == b'\n').map(printable) {
            // ESP-IDF dumps the registers and the stack, which are mostly not return addresses.
            in_dump |= line.contains(signs::REGISTER_DUMP);
            let addresses = ADDRESS.captures_iter(&line);
            let addresses = addresses.filter(|_| !in_dump || line.starts_with(signs::BACKTRACE));
            printed.extend(addresses.filter_map(|found| u32::from_str_radix(&found[1], 16).ok()));
            // Through defmt, each line has its level in front.
            let text = line
                .rsplit("[ERROR]")
                .next()
                .unwrap_or_default()
                .trim_start();
            let only_address = text.starts_with("0x") || text.starts_with(signs::BACKTRACE);
            let is_shown = !in_dump || signs::FIRST_REGISTERS.iter().any(|it| text.starts_with(it));
            if !text.is_empty() && !only_address && is_shown {
                self.message.push(line);
            }
        }
        // Python puts the cause last, and the others first.
        if self.message.len() > MAX_MESSAGE_LINES {
            (self.message).drain(MAX_MESSAGE_LINES / 2..self.message.len() - MAX_MESSAGE_LINES / 2);
        }
        self.printed_addresses = printed;
    }

    fn backtrace(&self, chip: Chip) -> Vec<u32> {
        let mut printed = self.printed_addresses.clone();
        printed.retain(|&address| chip.is_code(address));
        match self.backtrace.len() < printed.len() && self.kind == CrashKind::Panic {
            true => printed,
            false => self.backtrace.clone(),
        }
    }

    pub fn explain(&self, symbols: &Symbols) -> Problem {
        let culprit = self
            .help
            .and_then(|_| symbols.own_function(&self.backtrace));
        let headline = match culprit {
            Some(name) => (self.headline).replacen(causes::CULPRIT, &format!("`{name}`"), 1),
            None => self.headline.clone(),
        };
        Problem::new(headline)
            .with_lines("it printed", self.message.iter().cloned())
            .with_lines(
                "backtrace",
                symbols.backtrace(&self.backtrace(symbols.chip)),
            )
            .with_lines("to fix it", self.help.map(String::from))
    }
}
