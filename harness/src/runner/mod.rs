//! Runs checked scenarios side by side, and reports what happens as events.

mod allocation;
mod cache;
mod driven;
mod events;
mod failure;
mod jobs;
mod order;
mod outbox;
mod session;
mod trials;
mod variation;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub use allocation::physical_boards;
use cache::Share;
pub use driven::{Driven, Refusal};
pub use events::*;
pub use failure::{Failure, Place};
pub use outbox::Outbox;
pub use session::{Checkpoint, Session};
pub use trials::Repeats;
pub use variation::{Cut, Variation};

use crate::devices::serial::Allocation;
use crate::diagnostics::{Outcome, Stop, shown};
use crate::host::process::command_line;
use crate::host::threads::catch_panic;
use crate::lock;
use crate::scenario::Scenario;
use crate::testbed::snapshot::Mode;
use crate::testbed::{Backend, Setup, Testbed};

/// What all the scenarios of a run share.
#[derive(Clone)]
pub struct Run<'a> {
    pub setup: Setup<'a>,
    pub reporter: &'a Mutex<dyn Reporter + Send>,
    /// Without it, no recording is made.
    pub recordings: Option<&'a dyn Recordings>,
    pub snapshots: Mode,
    pub repeats: Repeats,
    pub variation: Variation,
    /// Whether openings are shared, and times remembered.
    pub uses_cache: bool,
    pub takes_fingerprints: bool,
    pub denies_skips: bool,
    /// The words that follow a scenario's path in the command that repeats it.
    pub rerun_flags: Vec<String>,
    /// A server that cannot start would fail every other scenario in the same way.
    pub is_halted: Arc<AtomicBool>,
}

impl<'a> Run<'a> {
    /// Each scenario once, as written, with no snapshot accepted and nothing cached or recorded.
    pub fn new(setup: Setup<'a>, reporter: &'a Mutex<dyn Reporter + Send>) -> Self {
        Self {
            setup,
            reporter,
            recordings: None,
            snapshots: Mode::default(),
            repeats: Repeats::default(),
            variation: Variation::default(),
            uses_cache: false,
            takes_fingerprints: false,
            denies_skips: false,
            rerun_flags: Vec::new(),
            is_halted: Default::default(),
        }
    }

    fn emit(&self, event: &Event) {
        lock(self.reporter).report(event);
    }

    /// Plays one scenario from power-on, and reports it.
    pub fn alone(&self, scenario: &Scenario) -> Finished {
        self.one(scenario, None, |_| {})
    }

    /// `amend` has the last word before the result is reported.
    fn one(
        &self,
        scenario: &Scenario,
        share: Option<Share>,
        amend: impl FnOnce(&mut Finished),
    ) -> Finished {
        let units = allocation::allocate(self.setup.pool.as_ref(), scenario);
        let (began, identity) = (Instant::now(), &Identity::of(scenario));
        self.emit(&Event::ScenarioStarted(identity));
        let attempt = catch_panic(|| {
            let units = units?;
            let start = || self.start(scenario, units);
            let (session, outcome) = match share {
                Some(share) => share.play(self, scenario, start)?,
                None => {
                    let mut session = start()?;
                    let outcome = session.run_from(0);
                    (session, outcome)
                }
            };
            Ok(session.finish(outcome))
        });
        let mut finished = self.result_of(attempt);
        let words = ["shakedown", "run", &identity.file].map(String::from);
        let target = target_flag(scenario.target.as_deref());
        finished.rerun = command_line(&[&words[..], &target, &self.rerun_flags].concat());
        finished.wall = began.elapsed();
        amend(&mut finished);
        self.conclude(scenario, finished)
    }

    fn result_of(&self, attempt: Outcome<Finished>) -> Finished {
        let mut finished = attempt.unwrap_or_else(|stop| self.never_played(stop));
        if finished.status == Status::Skipped {
            finished.settle_skip(self.denies_skips);
        }
        finished
    }

    /// Records and reports a result.
    fn conclude(&self, scenario: &Scenario, mut finished: Finished) -> Finished {
        let identity = &Identity::of(scenario);
        if let Some(recordings) = self.recordings {
            recordings.add(scenario, identity, &finished);
            finished.timeline = None;
        }
        self.emit(&Event::ScenarioFinished(identity, &finished));
        finished
    }

    /// A session at power-on, with a new server.
    pub fn start<'s>(&'s self, scenario: &'s Scenario, units: Allocation) -> Outcome<Session<'s>> {
        let testbed = (self.setup).start(self.launch(scenario)?, scenario.topology(), units)?;
        let mut session = self.session(scenario, testbed);
        session.vary_network();
        Ok(session)
    }

    /// A session at `checkpoint`, with a new server. `scenario` must have the same boards as the one
    /// that was saved. If the server does not reply as the first did, that is said instead.
    pub fn resume<'s>(
        &'s self,
        scenario: &'s Scenario,
        checkpoint: &Checkpoint,
    ) -> Outcome<Result<Session<'s>, String>> {
        let testbed = (self.setup).resume(
            self.launch(scenario)?,
            scenario.topology(),
            &checkpoint.testbed,
        )?;
        Ok(testbed.map(|testbed| {
            let mut session = self.session(scenario, testbed);
            session.saved.clone_from(&checkpoint.saved);
            session
        }))
    }

    fn session<'s>(&'s self, scenario: &'s Scenario, testbed: Testbed) -> Session<'s> {
        let mut session = Session::new(scenario, testbed, Outbox::new(self.reporter, scenario));
        (session.snapshots, session.variation) = (self.snapshots, self.variation);
        session.takes_fingerprints = self.takes_fingerprints;
        session
    }

    fn launch(&self, scenario: &Scenario) -> Outcome<Backend> {
        (self.setup.launch(scenario.topology()))
            .inspect_err(|_| self.is_halted.store(true, Ordering::Relaxed))
    }

    fn never_played(&self, stop: Stop) -> Finished {
        let (status, problem) = Status::of(stop);
        let mut finished = Finished {
            secrets: self.setup.secrets(),
            status,
            failures: problem.map(Failure::from).into_iter().collect(),
            ..Finished::default()
        };
        finished.hide_secrets();
        finished
    }
}

/// The flag that selects this target again.
pub fn target_flag(target: Option<&str>) -> Vec<String> {
    target.map_or(Vec::new(), |name| vec!["--target".into(), name.into()])
}

impl Identity {
    fn of(scenario: &Scenario) -> Self {
        let name = match &scenario.target {
            Some(target) => format!("{} [{target}]", scenario.name),
            None => scenario.name.clone(),
        };
        Self {
            name,
            file: shown(&scenario.path),
            target: scenario.target.clone(),
        }
    }
}
