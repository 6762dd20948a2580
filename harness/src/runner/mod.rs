//! Runs checked scenarios side by side, and reports what happens as events.

mod explain;
mod perform;
mod probe_check;
mod referee;
mod seating;
mod session;
mod settings;
mod snapshots;
mod waiting;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

pub use referee::{Played, Referee, refereed};
pub use seating::Physical;
use seating::Seating;
pub use session::Session;
pub use waiting::{Cadence, SCREEN_POLL};

use crate::debug::Recorder;
use crate::device::Rig;
use crate::error::{Outcome, Problem, Stop};
use crate::process::{check_interrupt, lock};
use crate::project::{Images, Project};
use crate::report::{Event, Failure, Finished, Identity, Reporter, Status, Summary};
use crate::scenario::Scenario;
use crate::server::{self, Server};
use crate::source::shown;

/// What all the scenarios of a run share.
pub struct Run<'a> {
    pub project: &'a Project,
    pub images: &'a Images,
    pub seed: u64,
    pub update: bool,
    /// The words that follow a scenario's path in the command that repeats it.
    pub rerun_flags: Vec<String>,
    pub reporter: &'a Mutex<dyn Reporter + Send>,
    pub physical: Physical,
    pub recorder: Arc<Recorder>,
}

impl Run<'_> {
    fn emit(&self, event: &Event) {
        lock(self.reporter).report(event);
    }

    pub fn all(&self, scenarios: &[Scenario], jobs: usize) -> Summary {
        let began = Instant::now();
        self.emit(&Event::RunStarted {
            scenarios: scenarios.len(),
            seed: self.seed,
        });
        let queue = Mutex::new(scenarios.iter());
        let summary = Mutex::new(Summary::new(scenarios.len()));
        let halted = AtomicBool::new(false);
        let next = || {
            let go_on = !halted.load(Ordering::Relaxed) && check_interrupt().is_ok();
            lock(&queue).next().filter(|_| go_on)
        };
        thread::scope(|scope| {
            for _ in 0..jobs.min(scenarios.len()) {
                scope.spawn(|| {
                    while let Some(scenario) = next() {
                        let status = self.one(scenario, &halted);
                        lock(&summary).count(status);
                    }
                });
            }
        });
        let mut summary = lock(&summary).clone();
        summary.wall = began.elapsed();
        self.emit(&Event::RunFinished(&summary));
        summary
    }

    fn one(&self, scenario: &Scenario, halted: &AtomicBool) -> Status {
        let seating = self.physical.seat(scenario);
        let began = Instant::now();
        let identity = &Identity {
            name: scenario.name.clone(),
            file: shown(&scenario.path),
        };
        self.emit(&Event::ScenarioStarted(identity));
        let attempt = catch_unwind(AssertUnwindSafe(|| {
            Ok(self.session(scenario, identity, seating?, halted)?.play())
        }));
        let mut finished = match attempt {
            Ok(Ok(finished)) => finished,
            Ok(Err(stop)) => never_played(stop),
            Err(_) => never_played(Stop::Environment(Problem::new(
                "shakedown itself panicked, as printed above; please report it",
            ))),
        };
        if finished.status == Status::Skipped {
            finished.settle_skip(self.physical.denies_skips);
        }
        if let Some(pool) = &self.physical.pool {
            finished.hide(|text| pool.password.hide(text));
        }
        let words = ["shakedown", "run", &identity.file].map(String::from);
        finished.rerun = crate::process::command_line(&[&words[..], &self.rerun_flags].concat());
        finished.wall = began.elapsed();
        self.emit(&Event::ScenarioFinished(identity, &finished));
        finished.status
    }

    fn session<'a>(
        &'a self,
        scenario: &'a Scenario,
        identity: &'a Identity,
        seating: Seating,
        halted: &AtomicBool,
    ) -> Outcome<Session<'a>> {
        // A server that cannot start would fail every other scenario in the same way.
        let halt = |_: &Stop| halted.store(true, Ordering::Relaxed);
        let server = Server::launch(self.project, self.seed).inspect_err(halt)?;
        let network = server::network(server.as_ref(), &self.project.allow).inspect_err(halt)?;
        let has_units = seating.has_units();
        let bench = seating.into_bench(self, scenario, server.as_ref(), network)?;
        let rig = Rig::new(bench, scenario.boards.len(), self.project.fail_on.clone());
        let mut session = Session::new(self, scenario, identity, rig, server);
        session.has_units = has_units;
        Ok(session)
    }
}

fn never_played(stop: Stop) -> Finished {
    let (status, problem) = explain::classify(stop);
    Finished {
        status,
        time: Duration::ZERO,
        wall: Duration::ZERO,
        paced: false,
        physical: false,
        unmodelled: BTreeMap::new(),
        failures: problem.map(Failure::from).into_iter().collect(),
        reason: None,
        rerun: String::new(),
    }
}
