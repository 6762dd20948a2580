//! A scenario whose steps come one at a time, from a test in another language. That test may catch
//! a check that was not met, but no other failure.

use std::mem;
use std::time::Instant;

use typed_arena::Arena;

use super::{Failure, Finished, Place, Run, Session, Status, allocation, denied_skip};
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Outcome, Problem, Reason, Stop, render_details};
use crate::host::threads::catch_panic;
use crate::input::yaml::{Node, Saved};
use crate::scenario::{Scenario, Sequel, Step};
use crate::testbed::{Board, Client, Kind, Testbed};

pub struct Driven<'a> {
    session: Session<'a>,
    sequel: Sequel<'a>,
    performed: &'a Arena<Step>,
    /// Those that were only announced, so that their board may crash.
    foreseen: &'a Arena<Step>,
    denies_skips: bool,
    /// For each of the session's failures.
    fates: Vec<Fate>,
    /// Why the test was skipped.
    reason: Option<String>,
    outcome: Outcome,
}

struct Fate {
    status: Status,
    /// Otherwise it counts only if the test ends with it.
    counts: bool,
    is_reported: bool,
}

/// Why a call did not succeed.
pub enum Refusal {
    /// The failure of this number, which the test may catch.
    Unmet(usize),
    Failed(usize),
    /// No failure of the scenario, unless the test makes it one.
    Other(Stop),
}

impl Run<'_> {
    /// Switches the boards of `scenario` on, and lets `drive` give it its steps.
    pub fn driven(
        &self,
        scenario: &mut Scenario,
        rerun: String,
        drive: impl FnOnce(&mut Driven),
    ) -> Finished {
        let units = allocation::allocate(self.setup.pool.as_ref(), scenario);
        let (began, performed, foreseen) = (Instant::now(), Arena::new(), Arena::new());
        let attempt = catch_panic(|| {
            let mut session = self.start(scenario, units?)?;
            session.testbed.client = Client::Pytest;
            if let Err(stop) = session.run_stage(0) {
                return Ok(session.finish(Err(stop)));
            }
            let mut driven = Driven {
                sequel: Sequel::new(scenario, self.setup.project),
                session,
                performed: &performed,
                foreseen: &foreseen,
                denies_skips: self.denies_skips,
                fates: Vec::new(),
                reason: None,
                outcome: Ok(()),
            };
            drive(&mut driven);
            Ok(driven.finish())
        });
        let mut finished = self.result_of(attempt);
        (finished.rerun, finished.wall) = (rerun, began.elapsed());
        scenario.steps = performed.into_vec();
        self.conclude(scenario, finished)
    }
}

impl<'a> Driven<'a> {
    pub fn testbed(&mut self) -> &mut Testbed {
        &mut self.session.testbed
    }

    pub fn saved(&self) -> &Saved {
        &self.session.saved
    }

    /// With all that the databases hold by now.
    pub fn secrets(&self) -> &Secrets {
        self.session.testbed.rig.secrets.refresh(true);
        &self.session.testbed.rig.secrets
    }

    /// `next` is the step that will follow, if that expects a crash.
    pub fn perform(&mut self, at: &Place, step: &Node, next: Option<&Node>) -> Result<(), Refusal> {
        let next = next.map(|it| self.sequel.check(it, &at.trail)).transpose();
        let next =
            &*(self.foreseen).alloc_extend(next.map_err(Refusal::Other)?.unwrap_or_default());
        let steps = self.sequel.add(step, &at.trail).map_err(Refusal::Other)?;
        let steps = &*self.performed.alloc_extend(steps);
        let outcome = self.session.perform(steps, next.first());
        self.judge(outcome, None)
    }

    /// Reads from a board or a service, and lets no time pass.
    pub fn look<T>(
        &mut self,
        at: &Place,
        board: usize,
        read: impl FnOnce(&mut Board) -> Outcome<T>,
    ) -> Result<T, Refusal> {
        let mut operation = self.session.operation(board);
        let outcome = operation.perform(Kind::Expect, |it| read(&mut Board::new(it)));
        self.judge(outcome, Some(at))
    }

    fn judge<T>(&mut self, outcome: Outcome<T>, at: Option<&Place>) -> Result<T, Refusal> {
        // A snapshot that differs fails the test without stopping it.
        self.note_failures(Status::Failed, true);
        let stop = match outcome {
            Ok(value) => return Ok(value),
            Err(stop) => self.testbed().services.check_alive().err().unwrap_or(stop),
        };
        let stop = match stop {
            Stop::Skipped(problem) if self.denies_skips => Stop::Failed(Problem {
                message: denied_skip(&problem.message),
                ..problem
            }),
            Stop::Skipped(_) | Stop::BadInput(_) | Stop::Interrupted => {
                return Err(Refusal::Other(stop));
            }
            stop => stop,
        };
        // A check that could not look has not shown that anything is absent.
        let is_unmet = matches!(&stop, Stop::Unmet(it) if it.reason != Reason::Inconclusive);
        let number = self.fail(stop, at, !is_unmet);
        Err(if is_unmet {
            Refusal::Unmet(number)
        } else {
            Refusal::Failed(number)
        })
    }

    fn fail(&mut self, stop: Stop, at: Option<&Place>, counts: bool) -> usize {
        let status = match stop {
            Stop::Environment(_) => Status::Error,
            _ => Status::Failed,
        };
        self.session.fail(stop);
        self.note_failures(status, counts);
        self.testbed().crashes.fatal = None;
        let number = self.fates.len() - 1;
        if let Some(at) = at {
            let failure = &mut self.session.failures[number];
            (failure.place, failure.step) = (Some(at.clone()), None);
        }
        number
    }

    fn note_failures(&mut self, status: Status, counts: bool) {
        let fate = || Fate {
            status,
            counts,
            is_reported: false,
        };
        self.fates.resize_with(self.session.failures.len(), fate);
    }

    fn hidden(&self, number: usize) -> Failure {
        let mut failure = self.session.failures[number].clone();
        failure.hide(self.secrets());
        failure
    }

    pub fn explain(&self, number: usize) -> String {
        self.hidden(number).render(false)
    }

    /// Looks for what has gone wrong since the last step.
    pub fn catch_up(&mut self) {
        let outcome = self.session.operation(0).perform(Kind::Other, |it| {
            it.testbed.check_crashes(&[])?;
            it.testbed.services.check_alive()
        });
        _ = self.judge(outcome, None);
    }

    /// The test has ended with the failure of this number.
    pub fn confirm(&mut self, number: usize) {
        if let Some(fate) = self.fates.get_mut(number) {
            (fate.counts, fate.is_reported) = (true, true);
        }
    }

    /// The test has failed for a reason of its own. Returns the evidence that a step would have.
    pub fn add_failure(&mut self, message: &str, at: &Place) -> String {
        self.testbed().has_timed_out = false;
        let number = self.fail(Stop::Failed(Problem::new(message)), Some(at), true);
        self.confirm(number);
        render_details(&self.hidden(number).details)
    }

    pub fn skip(&mut self, reason: String) {
        self.reason = Some(self.secrets().hidden(&reason));
    }

    /// The test's process has gone before its end.
    pub fn interrupt(&mut self) {
        self.outcome = Err(Stop::Interrupted);
    }

    /// The test has failed as it was expected to.
    pub fn excuse(&mut self) {
        self.fates.iter_mut().for_each(|fate| fate.counts = false);
    }

    /// The failures that count, and that the test has not ended with. Each is given once.
    pub fn take_unreported(&mut self) -> Vec<String> {
        let is_due = |fate: &mut Fate| fate.counts && !mem::replace(&mut fate.is_reported, true);
        let due = Vec::from_iter(self.fates.iter_mut().map(is_due));
        let numbers = (0..due.len()).filter(|&number| due[number]);
        numbers.map(|number| self.explain(number)).collect()
    }

    /// How many failures the result has so far.
    pub fn failures(&self) -> usize {
        self.fates.iter().filter(|fate| fate.counts).count()
    }

    fn finish(mut self) -> Finished {
        self.session.status = Status::Passed;
        let mut finished = self.session.finish(self.outcome);
        let (earlier, last) = finished.failures.split_at(self.fates.len());
        // A service that has died is found again.
        let is_new = |it: &Failure| earlier.iter().all(|other| other.message != it.message);
        let kept = (self.fates.iter().map(|fate| fate.counts)).chain(last.iter().map(is_new));
        let kept = Vec::from_iter(kept);
        keep(&mut finished.failures, &kept);
        (finished.timeline.iter_mut()).for_each(|it| keep(&mut it.failures, &kept));
        let statuses = self.fates.iter().filter(|it| it.counts).map(|it| it.status);
        finished.status = statuses.fold(finished.status, Status::max);
        if finished.status == Status::Passed && self.reason.is_some() {
            (finished.status, finished.reason) = (Status::Skipped, self.reason);
        }
        finished
    }
}

fn keep<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}
