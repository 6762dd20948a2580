//! What has been heard from one board.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::ops::Range;
use std::time::Duration;

use shakedown_sim::{Chip, Consumption, MessageFault};

use super::console::Console;
use super::crash::Detector;
use super::debug_info::DebugInfo;
use super::defmt::SharedConsole;
use super::port::Port;
use super::{Crash, Event, EventKind};
use crate::devices::probe::PassiveProbe;
use crate::diagnostics::printable;

/// Output without line breaks is cut into lines of this length.
pub(super) const MAX_LINE: usize = 4096;
const KEPT_REQUESTS: usize = 5;
const KEPT_PART_LINES: usize = 5;
const KEPT_WARNINGS: usize = 10;
const KEPT_TONES: usize = 10_000;
const KEPT_TOPICS: usize = 1000;

/// A line in the account of a run.
#[derive(Clone)]
pub enum Entry {
    Console(String),
    /// What a part has printed, after its id.
    Part(String),
    Request(String),
    Reset(String),
    Warning(String),
    Fingerprint(String),
    /// Its file.
    SnapshotUpdated(String),
    /// The probe sends the screen that the panel shows, in this time.
    ProbeChecked(Duration),
}

#[derive(Clone, Default)]
pub struct Monitor {
    pub console: Console,
    pub probe: PassiveProbe,
    /// Where the console's unfinished line begins.
    pub line_start: usize,
    pub last_output: Duration,
    /// The end of the last match of `wait-serial`.
    pub matched: usize,
    /// What `wait-serial` no longer looks at, because a power cut or a reset came after it.
    pub outdated: Range<usize>,
    /// By part.
    pub ports: BTreeMap<String, Port>,
    pub resets: usize,
    /// Tones that began and that no step has claimed: the part, and hertz.
    pub tones: VecDeque<(String, f64)>,
    pub requests: VecDeque<String>,
    /// The topics on which its MQTT messages have left at once.
    pub published: BTreeSet<String>,
    pub warnings: VecDeque<String>,
    pub log: Vec<(Duration, Entry)>,
    /// Each display's revision and fingerprint, as last taken.
    pub fingerprints: HashMap<String, (u64, u64)>,
    /// Tones, requests and messages, for a recording to take.
    pub passive: Option<Vec<Event>>,
    pub detector: Detector,
    /// What the chip had drawn when its meter was last reset.
    pub meter_zero: Consumption,
    defmt: Option<SharedConsole>,
}

impl Monitor {
    /// After this long without output, an unfinished line such as a prompt counts as complete.
    pub const PAUSE: Duration = Duration::from_millis(10);

    pub fn has_paused(&self, now: Duration) -> bool {
        now >= self.last_output + Self::PAUSE
    }

    pub(super) fn new(info: &DebugInfo, chip: Chip, fail_on: &[String]) -> Self {
        let warning = (info.warning.clone()).map(|text| (Duration::ZERO, Entry::Warning(text)));
        Self {
            log: warning.into_iter().collect(),
            detector: Detector::new(chip, fail_on),
            defmt: info.defmt.clone().map(SharedConsole::new),
            ..Self::default()
        }
    }

    pub(super) fn hear(&mut self, Event { at, kind }: Event) {
        if let Some(passive) = &mut self.passive
            && matches!(
                kind,
                EventKind::Tone { .. } | EventKind::Request { .. } | EventKind::MqttMessage(_)
            )
        {
            let kind = kind.clone();
            passive.push(Event { at, kind });
        }
        self.detector.hear(at, &kind, &self.console);
        match kind {
            EventKind::Console(bytes) => self.print(at, &bytes),
            EventKind::Reset { cause, .. } => {
                self.log.push((at, Entry::Reset(cause.to_string())));
                self.resets += 1;
            }
            EventKind::Power { on: false } => {
                self.defmt.iter_mut().for_each(SharedConsole::forget);
                self.outdate(self.console.end());
                (self.ports.values_mut()).for_each(|port| port.matched = port.output.end());
            }
            EventKind::ChipOutput { part, line } => {
                self.show(at, &part, &line)
                    .push(at, (line + "\n").as_bytes());
            }
            EventKind::PeerTraffic { part, text } => _ = self.show(at, &part, &text),
            EventKind::PeerByte { part, byte } => {
                self.ports.entry(part).or_default().push(at, &[byte])
            }
            EventKind::PeerBadFrame { part } => {
                self.ports.entry(part).or_default().has_bad_frames = true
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
            EventKind::MqttMessage(message)
                if message.is_from_board
                    && matches!(message.fault, None | Some(MessageFault::Repeated))
                    && self.published.len() < KEPT_TOPICS =>
            {
                self.published.insert(message.topic);
            }
            EventKind::Warning(text) if !self.warnings.contains(&text) => {
                self.log.push((at, Entry::Warning(text.clone())));
                keep(&mut self.warnings, text, KEPT_WARNINGS);
            }
            _ => {}
        }
    }

    fn show(&mut self, at: Duration, part: &str, line: &str) -> &mut Port {
        let line = printable(line.as_bytes());
        self.log.push((at, Entry::Part(format!("[{part}] {line}"))));
        let port = self.ports.entry(part.to_owned()).or_default();
        keep(&mut port.lines, line, KEPT_PART_LINES);
        port
    }

    /// Keeps `wait-serial` from matching anything before `offset`.
    pub fn outdate(&mut self, offset: usize) {
        if offset > self.matched {
            self.outdated = std::mem::replace(&mut self.matched, offset)..offset;
        }
    }

    fn print(&mut self, at: Duration, bytes: &[u8]) {
        self.last_output = at;
        let mut text = self.probe.filter(bytes);
        if let Some(defmt) = &mut self.defmt {
            text = defmt.decode(&text);
        }
        for piece in text.split_inclusive(|&byte| byte == b'\n') {
            self.console.push(piece);
            (self.detector).read_output(at, self.line_start, piece.len(), &self.console);
            if piece.ends_with(b"\n") || self.console.end() - self.line_start >= MAX_LINE {
                self.end_line(at);
            }
        }
    }

    pub fn end_line(&mut self, at: Duration) {
        let line = self.line_start..self.console.end();
        self.line_start = line.end;
        if !line.is_empty() {
            let text = String::from_utf8_lossy(self.console.slice(line.clone()));
            let text = text.trim_end_matches(['\r', '\n']).to_owned();
            self.log.push((at, Entry::Console(text)));
            self.detector.read_line(at, line, &self.console);
        }
    }

    /// The crashes whose reports are complete.
    pub(super) fn take_crashes(&mut self, now: Duration) -> Vec<Crash> {
        self.detector.take(now, self.last_output, &self.console)
    }
}

fn keep<T>(latest: &mut VecDeque<T>, item: T, limit: usize) {
    if latest.len() == limit {
        latest.pop_front();
    }
    latest.push_back(item);
}
