//! What a run tells its reporters.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};

use super::Failure;
use crate::devices::Entry;
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Exit, Problem, Stop, counted};
use crate::scenario::Scenario;
use crate::testbed::trace::Timeline;

const MOST_SHOWN: usize = 8;
/// Before the command that repeats a failure.
pub const AGAIN: &str = "to run it again: ";

pub trait Reporter {
    fn report(&mut self, event: &Event);

    /// Whether it has a use for steps, console lines and requests as they happen.
    fn shows_happenings(&self) -> bool {
        false
    }

    /// Before the run: the scenarios' files in their own order, which need not be that of starting.
    fn expect(&mut self, _files: &[String]) {}
}

pub struct Silent;

impl Reporter for Silent {
    fn report(&mut self, _: &Event) {}
}

/// Takes each scenario's recording, on that scenario's own thread.
pub trait Recordings: Sync {
    fn add(&self, scenario: &Scenario, identity: &Identity, finished: &Finished);
}

impl<A: Reporter, B: Reporter> Reporter for (A, B) {
    fn report(&mut self, event: &Event) {
        self.0.report(event);
        self.1.report(event);
    }

    fn shows_happenings(&self) -> bool {
        self.0.shows_happenings() || self.1.shows_happenings()
    }

    fn expect(&mut self, files: &[String]) {
        self.0.expect(files);
        self.1.expect(files);
    }
}

impl<R: Reporter> Reporter for Option<R> {
    fn report(&mut self, event: &Event) {
        self.iter_mut().for_each(|reporter| reporter.report(event));
    }
}

impl Reporter for Box<dyn Reporter + Send> {
    fn report(&mut self, event: &Event) {
        self.as_mut().report(event);
    }

    fn shows_happenings(&self) -> bool {
        self.as_ref().shows_happenings()
    }

    fn expect(&mut self, files: &[String]) {
        self.as_mut().expect(files);
    }
}

/// Those of one scenario come in order; those of scenarios that run side by side are mixed.
pub enum Event<'a> {
    RunStarted {
        scenarios: usize,
        seed: u64,
    },
    SweepPlanned(&'a Identity, SweepPlan),
    ScenarioStarted(&'a Identity),
    During {
        scenario: &'a Identity,
        board: &'a str,
        time: Duration,
        what: ScenarioEvent,
    },
    ScenarioFinished(&'a Identity, &'a Finished),
    RunFinished(&'a Summary),
}

#[derive(Clone, Copy, Serialize)]
pub struct SweepPlan {
    pub cuts: usize,
    /// More than `cuts` if those are a sample.
    pub possible_cuts: usize,
    pub expected_wall_ms: u64,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Identity {
    pub name: String,
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "kebab-case")]
pub enum ScenarioEvent {
    StepStarted {
        text: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        step: Option<String>,
        at: String,
    },
    Console {
        text: String,
    },
    Part {
        text: String,
    },
    Request {
        text: String,
    },
    Reset {
        text: String,
    },
    Warning {
        text: String,
    },
    Fingerprint {
        text: String,
    },
    SnapshotUpdated {
        text: String,
    },
    ProbeChecked {
        text: String,
        transfer_ms: u64,
    },
}

impl From<Entry> for ScenarioEvent {
    fn from(entry: Entry) -> Self {
        match entry {
            Entry::Console(text) => Self::Console { text },
            Entry::Part(text) => Self::Part { text },
            Entry::Request(text) => Self::Request { text },
            Entry::Reset(text) => Self::Reset { text },
            Entry::Warning(text) => Self::Warning { text },
            Entry::Fingerprint(text) => Self::Fingerprint { text },
            Entry::SnapshotUpdated(text) => Self::SnapshotUpdated { text },
            Entry::ProbeChecked(time) => {
                let transfer_ms = time.as_millis() as u64;
                let text = format!("the probe sends the same screen, in {transfer_ms} ms");
                Self::ProbeChecked { text, transfer_ms }
            }
        }
    }
}

impl ScenarioEvent {
    fn text(&mut self) -> &mut String {
        match self {
            Self::StepStarted { text, .. }
            | Self::Console { text }
            | Self::Part { text }
            | Self::Request { text }
            | Self::Reset { text }
            | Self::Warning { text }
            | Self::Fingerprint { text }
            | Self::SnapshotUpdated { text }
            | Self::ProbeChecked { text, .. } => text,
        }
    }

    pub fn hide(&mut self, secrets: &Secrets) {
        secrets.hide(self.text());
    }
}

/// From best to worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    #[default]
    Passed,
    /// A device could not do what the scenario asks.
    Skipped,
    Failed,
    /// The environment failed.
    Error,
    Interrupted,
}

impl Status {
    pub(super) fn of(stop: Stop) -> (Self, Option<Problem>) {
        match stop {
            Stop::Unmet(problem) | Stop::Failed(problem) => (Self::Failed, Some(problem)),
            Stop::Skipped(problem) => (Self::Skipped, Some(problem)),
            Stop::Environment(problem) => (Self::Error, Some(problem)),
            Stop::BadInput(all) => (
                Self::Error,
                all.first().map(|it| Problem::new(it.message())),
            ),
            Stop::Interrupted => (Self::Interrupted, None),
        }
    }
}

#[derive(Default, Serialize)]
pub struct Finished {
    pub status: Status,
    #[serde(rename = "virtual_ms", serialize_with = "millis")]
    pub time: Duration,
    #[serde(rename = "wall_ms", serialize_with = "millis")]
    pub wall: Duration,
    pub paced: bool,
    /// Whether any of its boards was a physical unit.
    pub physical: bool,
    /// Accesses to each register that is not modelled.
    pub unmodelled: BTreeMap<String, u64>,
    pub failures: Vec<Failure>,
    /// Why it was skipped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Of a scenario that `--seeds` or `--sweep` has repeated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<Trials>,
    pub rerun: String,
    /// Its recording, until that is archived.
    #[serde(skip)]
    pub timeline: Option<Timeline>,
    /// The flash operations of each marked step of a sweep.
    #[serde(skip)]
    pub marks: Vec<u64>,
    /// To hide in what quotes the scenario's files.
    #[serde(skip)]
    pub secrets: Secrets,
}

impl Finished {
    /// Turns what stopped a skipped scenario into its reason, or else into its failure.
    pub fn settle_skip(&mut self, is_denied: bool) {
        let Some(mut cause) = self.failures.pop() else {
            return;
        };
        if is_denied {
            cause.message = denied_skip(&cause.message);
            self.failures.push(cause);
            self.status = Status::Failed;
        } else {
            let place = cause.place.iter().map(|place| format!(" ({})", place.span));
            let help = cause
                .details
                .iter()
                .map(|detail| format!("; {}", detail.text));
            self.reason = Some(cause.message + &place.chain(help).collect::<String>());
        }
    }

    /// In every text that may quote a firmware or a server.
    pub fn hide_secrets(&mut self) {
        for failure in &mut self.failures {
            failure.hide(&self.secrets);
        }
        self.timeline
            .iter_mut()
            .for_each(|timeline| timeline.hide(&self.secrets));
    }

    pub fn explanation(&self, color: bool) -> String {
        let failures = self
            .failures
            .iter()
            .map(|failure| failure.render(color) + "\n\n");
        format!("{}{AGAIN}{}", failures.collect::<String>(), self.rerun)
    }
}

pub(super) fn denied_skip(why: &str) -> String {
    format!("--deny-skips forbids skipping this scenario: {why}")
}

#[derive(Clone, Default, Serialize)]
pub struct Summary {
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub errors: usize,
    /// Never started, or cut short by Ctrl-C.
    pub not_run: usize,
    /// How many went on from the cache. It is no part of the result.
    #[serde(skip)]
    pub resumed: usize,
    #[serde(skip)]
    pub not_resumed_because: Option<String>,
    #[serde(rename = "wall_ms", serialize_with = "millis")]
    pub wall: Duration,
}

impl Summary {
    pub fn new(scenarios: usize) -> Self {
        Self {
            not_run: scenarios,
            ..Self::default()
        }
    }

    pub fn count(&mut self, status: Status) {
        match status {
            Status::Passed => self.passed += 1,
            Status::Failed => self.failed += 1,
            Status::Skipped => self.skipped += 1,
            Status::Error => self.errors += 1,
            Status::Interrupted => return,
        }
        self.not_run -= 1;
    }

    pub fn counts(&self) -> String {
        let mut counts = format!("{} passed, {} failed", self.passed, self.failed);
        if self.skipped > 0 {
            counts += &format!(", {} skipped", self.skipped);
        }
        if self.errors > 0 {
            counts += &format!(", {}", counted(self.errors, "error"));
        }
        if self.not_run > 0 {
            counts += &format!(", {} not run", self.not_run);
        }
        counts
    }

    /// Whether there were scenarios, and each was skipped.
    pub fn is_all_skipped(&self) -> bool {
        self.skipped > 0 && self.passed + self.failed + self.errors + self.not_run == 0
    }

    pub fn exit(&self) -> Exit {
        match (self.errors, self.failed) {
            (1.., _) => Exit::Environment,
            (0, 1..) => Exit::Failed,
            (0, 0) if self.is_all_skipped() => Exit::Failed,
            (0, 0) => Exit::Passed,
        }
    }
}

pub(super) fn millis<S: Serializer>(time: &Duration, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_u64(time.as_millis() as u64)
}

/// What came of a scenario that was played many times.
#[derive(Clone, Serialize)]
pub struct Trials {
    /// Such as "12 power cuts".
    pub what: String,
    pub count: usize,
    /// Some seeds pass, and others fail.
    pub depends_on_luck: bool,
    /// For each trial that failed, the flags that repeat it.
    pub failed: Vec<String>,
}

impl fmt::Display for Trials {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { what, failed, .. } = self;
        if failed.is_empty() {
            return write!(f, "tried with {what}");
        }
        write!(f, "tried with {what}, and {} failed", failed.len())?;
        if self.depends_on_luck {
            write!(f, ", so it depends on luck")?;
        }
        write!(f, ": {}", failed[..failed.len().min(MOST_SHOWN)].join(", "))?;
        match failed.len().saturating_sub(MOST_SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}
