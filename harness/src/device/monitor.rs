//! What has been heard from one board.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use super::console::Console;
use super::{Crash, CrashKind, Event, EventKind};
use crate::error::printable;
use crate::probe::Overheard;

/// How esp-backtrace and ESP-IDF announce a panic.
pub const DEFAULT_FAIL_ON: [&str; 2] = ["== PANIC ==", "Guru Meditation"];
/// A crash report is complete when the console has been quiet for this long.
const REPORT_PAUSE: Duration = Duration::from_millis(30);
const MAX_REPORT_TIME: Duration = Duration::from_millis(500);
/// Output without line breaks is cut into lines of this length.
const MAX_LINE: usize = 4096;
const KEPT_REQUESTS: usize = 5;
const KEPT_WARNINGS: usize = 10;
const KEPT_TONES: usize = 10_000;

/// A line in the account of a run.
#[derive(Clone)]
pub enum Entry {
    Console(String),
    Request(String),
    Reset(String),
    Warning(String),
    Fingerprint(String),
}

#[derive(Clone, Default)]
pub struct Monitor {
    pub console: Console,
    pub probe: Overheard,
    /// Where the console's unfinished line begins.
    pub line_start: usize,
    pub last_output: Duration,
    /// The end of the last match of `wait-serial`.
    pub matched: usize,
    pub resets: usize,
    /// Tones that began and that no step has claimed: the part, and hertz.
    pub tones: VecDeque<(String, f64)>,
    pub requests: VecDeque<String>,
    pub warnings: VecDeque<String>,
    pub log: Vec<(Duration, Entry)>,
    /// Each display's revision and fingerprint, as last taken.
    pub fingerprints: HashMap<String, (u64, u64)>,
    /// Tones and requests, for a recording to take.
    pub overheard: Option<Vec<Event>>,
    /// A crash whose report is still being printed.
    unfolding: Option<Crash>,
    crashes: Vec<Crash>,
}

impl Monitor {
    pub(super) fn hear(&mut self, Event { at, kind }: Event, fail_on: &[String]) {
        if let Some(overheard) = &mut self.overheard
            && matches!(kind, EventKind::Tone { .. } | EventKind::Request { .. })
        {
            let kind = kind.clone();
            overheard.push(Event { at, kind });
        }
        match kind {
            EventKind::Console(bytes) => self.print(at, &bytes, fail_on),
            EventKind::Reset { cause, backtrace } => {
                self.log.push((at, Entry::Reset(cause.to_string())));
                self.resets += 1;
                let ends_a_crash = self.is_crashing();
                let kind = if cause.is_watchdog() {
                    CrashKind::Watchdog
                } else {
                    CrashKind::Restart
                };
                if !ends_a_crash {
                    self.begin_crash(at, kind, format!("the board was reset: {cause}"), backtrace);
                }
                self.end_crash();
            }
            EventKind::Exception {
                cause,
                address,
                backtrace,
            } => {
                let headline = format!("CPU exception: {cause} (mtval {address:#010x})");
                self.begin_crash(at, CrashKind::Exception, headline, backtrace);
            }
            EventKind::Tone {
                part,
                hertz: Some(hertz),
            } => keep(&mut self.tones, (part, hertz), KEPT_TONES),
            EventKind::Request {
                method,
                path,
                status,
            } => {
                let reply = status.map_or("no reply".to_owned(), |status| status.to_string());
                let line = printable(format!("{method} {path} -> {reply}").as_bytes());
                self.log.push((at, Entry::Request(line.clone())));
                keep(&mut self.requests, line, KEPT_REQUESTS);
            }
            EventKind::Warning(text) if !self.warnings.contains(&text) => {
                self.log.push((at, Entry::Warning(text.clone())));
                keep(&mut self.warnings, text, KEPT_WARNINGS);
            }
            _ => {}
        }
    }

    fn print(&mut self, at: Duration, bytes: &[u8], fail_on: &[String]) {
        self.last_output = at;
        for piece in self
            .probe
            .filter(bytes)
            .split_inclusive(|&byte| byte == b'\n')
        {
            let searched = self.console.end();
            self.console.push(piece);
            let is_new = |text: &&String| {
                let start = (searched + 1).saturating_sub(text.len());
                self.console.find(text.as_bytes(), start, 0).is_some()
            };
            if let Some(text) = fail_on.iter().find(is_new) {
                let headline = if DEFAULT_FAIL_ON.contains(&text.as_str()) {
                    "the firmware panicked".to_owned()
                } else {
                    format!("the firmware printed `{text}`, which is in `fail-on`")
                };
                self.begin_crash(at, CrashKind::Panic, headline, Vec::new());
            }
            if piece.ends_with(b"\n") || self.console.end() - self.line_start >= MAX_LINE {
                self.end_line(at);
            }
        }
    }

    pub fn end_line(&mut self, at: Duration) {
        let line = self.console.since(self.line_start);
        if !line.is_empty() {
            let text = String::from_utf8_lossy(line);
            self.log.push((
                at,
                Entry::Console(text.trim_end_matches(['\r', '\n']).to_owned()),
            ));
        }
        self.line_start = self.console.end();
    }

    /// An exception's handler panics, and a panic resets: the first sign names the crash.
    fn begin_crash(
        &mut self,
        at: Duration,
        kind: CrashKind,
        headline: String,
        backtrace: Vec<u32>,
    ) {
        let console_offset = if kind == CrashKind::Panic {
            self.line_start
        } else {
            self.console.end()
        };
        self.unfolding.get_or_insert(Crash {
            kind,
            at,
            headline,
            backtrace,
            console_offset,
            message: Vec::new(),
        });
    }

    fn end_crash(&mut self) {
        if let Some(mut crash) = self.unfolding.take() {
            crash.read_output(self.console.since(crash.console_offset));
            self.crashes.push(crash);
        }
    }

    pub(super) fn is_crashing(&self) -> bool {
        self.unfolding.is_some()
    }

    /// The crashes whose reports are complete.
    pub(super) fn take_crashes(&mut self, now: Duration) -> Vec<Crash> {
        if let Some(Crash { at: began, .. }) = self.unfolding {
            let quiet = now >= began.max(self.last_output) + REPORT_PAUSE;
            if quiet || now >= began + MAX_REPORT_TIME {
                self.end_crash();
            }
        }
        std::mem::take(&mut self.crashes)
    }
}

fn keep<T>(latest: &mut VecDeque<T>, item: T, limit: usize) {
    if latest.len() == limit {
        latest.pop_front();
    }
    latest.push_back(item);
}
