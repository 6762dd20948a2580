//! One scenario in progress: it performs the steps on a testbed. `run`, `explore`, `play` and
//! `wokwi` all go through here.

use std::time::Duration;

use super::variation::Sweep;
use super::{Failure, Finished, Outbox, Place, Status, Variation};
use crate::diagnostics::{Outcome, Reason, Stop, counted};
use crate::input::yaml::Saved;
use crate::scenario::{Action, Body, Loop, Scenario, Step};
use crate::testbed::snapshot::{self, Mode};
use crate::testbed::{self, Board, Kind, Operation, RunPolicy, Testbed};

pub struct Session<'a> {
    pub scenario: &'a Scenario,
    pub testbed: Testbed,
    pub snapshots: Mode,
    /// Rules other than ours, which then decide how time passes.
    pub policy: Option<&'a mut dyn RunPolicy>,
    /// The step in progress, or the last.
    pub step: Option<&'a Step>,
    /// So far. A snapshot's does not end the scenario.
    pub failures: Vec<Failure>,
    pub saved: Saved,
    pub(super) variation: Variation,
    pub(super) takes_fingerprints: bool,
    /// The round of each loop around the step.
    pub(super) rounds: Vec<usize>,
    pub(super) progress: Progress<'a>,
    pub(super) status: Status,
}

/// What is attended to whenever time has passed.
pub(super) struct Progress<'a> {
    pub outbox: Outbox<'a>,
    pub sweep: Sweep,
}

impl RunPolicy for Progress<'_> {
    fn advance(&mut self, testbed: &mut Testbed, until: Duration, watch: Option<usize>) -> Outcome {
        let outcome = testbed.advance(until, watch);
        self.outbox.take_log(testbed);
        outcome.and_then(|()| self.sweep.notice_cut(testbed))
    }
}

/// A session between two steps, from which any number of others can go on.
pub struct Checkpoint {
    pub testbed: testbed::Checkpoint,
    pub(super) saved: Saved,
}

impl<'a> Session<'a> {
    pub fn new(scenario: &'a Scenario, mut testbed: Testbed, outbox: Outbox<'a>) -> Self {
        testbed.snapshots.folder = snapshot::folder_of(&scenario.snapshots_of);
        testbed.snapshots.source.clone_from(&scenario.path);
        testbed.crashes.allowed =
            Vec::from_iter(scenario.steps.first().and_then(Step::expects_reset));
        let sweep = Sweep::default();
        Self {
            scenario,
            testbed,
            snapshots: Mode::default(),
            policy: None,
            step: None,
            failures: Vec::new(),
            saved: Saved::new(),
            variation: Variation::default(),
            takes_fingerprints: false,
            rounds: Vec::new(),
            progress: Progress { outbox, sweep },
            status: Status::Passed,
        }
    }

    /// `None` after a failure, and whenever the testbed has none.
    pub fn checkpoint(&self) -> Option<Checkpoint> {
        let testbed = (self.status == Status::Passed).then(|| self.testbed.checkpoint())??;
        let saved = self.saved.clone();
        Some(Checkpoint { testbed, saved })
    }

    pub(super) fn operation(&mut self, board: usize) -> Operation<'_> {
        let policy = self.policy.as_deref_mut().unwrap_or(&mut self.progress);
        Operation::new(&mut self.testbed, board).under(policy)
    }

    /// A scenario goes through stages: the first hands over the boards' settings, and each further
    /// one is a step.
    pub(super) fn run_stage(&mut self, stage: usize) -> Outcome {
        let steps = &self.scenario.steps;
        match stage.checked_sub(1) {
            None => self.operation(0).send_settings(),
            Some(step) => self.perform(&steps[step..=step], steps.get(stage)),
        }
    }

    /// To the scenario's end.
    pub fn run_from(&mut self, stage: usize) -> Outcome {
        (stage..=self.scenario.steps.len()).try_for_each(|stage| self.run_stage(stage))
    }

    /// `after` is the step that comes when these are done.
    pub fn perform(&mut self, steps: &'a [Step], after: Option<&'a Step>) -> Outcome {
        for (index, step) in steps.iter().enumerate() {
            let next = steps.get(index + 1).or(after);
            self.testbed.rig.cancel.check()?;
            if self.progress.sweep.is_over() {
                break;
            }
            self.turn_to(step);
            self.testbed.has_timed_out = false;
            match &step.body {
                Body::Command(of, action) => self.command(step, of.kind, action, next)?,
                Body::Loop(marked) if marked.is_marked() => self.marked(step, marked, next)?,
                Body::Loop(repeat) => self.repeat(repeat, next)?,
            }
            self.hesitate(step, next)?;
        }
        Ok(())
    }

    /// Makes it the step that a failure is about.
    pub(super) fn turn_to(&mut self, step: &'a Step) {
        (self.step, self.testbed.focus) = (Some(step), step.board);
    }

    fn command(
        &mut self,
        step: &Step,
        kind: Kind,
        action: &Action,
        next: Option<&Step>,
    ) -> Outcome {
        self.progress.outbox.start_step(step, &self.testbed);
        self.testbed.trace_step(step.number, &self.rounds);
        let next = next.and_then(Step::expects_reset);
        self.testbed.crashes.allowed.clear();
        (self.testbed.crashes.allowed).extend(step.expects_reset().into_iter().chain(next));
        // An inherited snapshot belongs to the scenario that has the step.
        let is_inherited = kind == Kind::Snapshot && self.scenario.inherits(step);
        self.testbed.snapshots.mode = if is_inherited {
            Mode::Skip
        } else {
            self.snapshots
        };

        let mut saved = std::mem::take(&mut self.saved);
        let mut operation = self.operation(step.board).with_timeout(step.timeout);
        if let Some(name) = &step.name {
            operation.remark(&format!("Executing step: {name}"));
        }
        let outcome = operation.perform(kind, |it| Ok(action(&mut Board::new(it), &mut saved)?));
        self.saved = saved;
        self.progress.outbox.take_log(&mut self.testbed);
        match outcome {
            // The scenario goes on, so that one run proposes every snapshot.
            Err(Stop::Failed(problem)) => match problem.reason {
                Reason::MissingSnapshot | Reason::ChangedSnapshot => {
                    self.fail(Stop::Failed(problem))
                }
                Reason::RepeatedSnapshot => {}
                _ => return Err(Stop::Failed(problem)),
            },
            other => other?,
        }
        self.testbed.check_crashes(next.as_slice())?;
        if self.takes_fingerprints {
            self.testbed.fingerprint_screens()?;
            self.progress.outbox.take_log(&mut self.testbed);
        }
        Ok(())
    }

    fn repeat(&mut self, repeat: &'a Loop, after: Option<&'a Step>) -> Outcome {
        let mut rounds = repeat.rounds.iter().cycle().take(repeat.count).peekable();
        for done in 0.. {
            let next = rounds.peek().and_then(|steps| steps.first());
            let unmet = match self.perform(&repeat.until, next) {
                Ok(()) if repeat.until.is_empty() && !self.progress.sweep.is_over() => None,
                Ok(()) => break,
                Err(Stop::Unmet(problem)) => Some(problem),
                Err(stop) => return Err(stop),
            };
            match (rounds.next(), unmet) {
                (Some(steps), _) => {
                    self.rounds.push(done + 1);
                    self.perform(steps, rounds.peek().map_or(after, |next| next.first()))?;
                    self.rounds.pop();
                }
                (None, None) => break,
                (None, Some(mut problem)) => {
                    let done = counted(done, "round");
                    problem.message = format!("after {done}, {}", problem.message);
                    return Err(Stop::Failed(problem.because(Reason::OutOfRounds)));
                }
            }
        }
        Ok(())
    }

    /// Adds a failure of the step in progress, with its evidence.
    pub fn fail(&mut self, stop: Stop) {
        let (status, problem) = Status::of(self.testbed.add_evidence(stop));
        self.status = self.status.max(status);
        let Some(problem) = problem else {
            return;
        };
        self.testbed.trace_failure();
        let (step, board) = (self.step, &self.scenario.boards[self.testbed.focus]);
        let of_settings = board.settings.as_ref().and_then(|it| it.span.as_ref());
        self.failures.push(Failure {
            place: step
                .map(|step| &step.span)
                .or(of_settings)
                .map(|span| Place {
                    span: span.clone(),
                    trail: step.map(|step| step.trail.clone()).unwrap_or_default(),
                }),
            step: step.and_then(|step| step.name.clone()),
            rounds: self.rounds.clone(),
            board: self.testbed.board_of_failure(),
            time: Some(self.testbed.time_of_failure()),
            ..problem.into()
        });
    }

    /// `outcome` is that of the steps.
    pub(super) fn finish(mut self, outcome: Outcome) -> Finished {
        let outcome = outcome.and_then(|()| self.final_checks());
        let outcome = self.hear_units_out(outcome);
        let cancelled = |stop| self.testbed.rig.cancel.check().and(Err(stop));
        let outcome = outcome.or_else(cancelled);
        if let Err(stop) = self.testbed.services.check_alive().and(outcome) {
            self.fail(stop);
        }
        self.testbed.flush_consoles();
        self.progress.outbox.finish(&mut self.testbed);
        let mut finished = Finished {
            unmodelled: self.testbed.unmodelled(),
            timeline: self.testbed.end_trace(),
            secrets: self.testbed.rig.secrets.clone(),
            status: self.status,
            time: self.testbed.now(),
            paced: self.testbed.was_paced(),
            physical: self.testbed.has_units,
            failures: self.failures,
            marks: self.progress.sweep.marks,
            ..Finished::default()
        };
        finished.hide_secrets();
        finished
    }

    fn final_checks(&mut self) -> Outcome {
        self.testbed.check_crashes(&[])?;
        self.check_cut_came()?;
        self.testbed.services.check_redact()?;
        match self.takes_fingerprints {
            true => self.testbed.fingerprint_rows(),
            false => Ok(()),
        }
    }

    /// A unit that has crashed unnoticed explains whatever else has happened.
    fn hear_units_out(&mut self, outcome: Outcome) -> Outcome {
        if !self.testbed.has_units || self.testbed.crashes.fatal.is_some() {
            return outcome;
        }
        let now = self.testbed.now();
        let last = self.progress.advance(&mut self.testbed, now, None);
        self.testbed.crashes.fatal.map_or(outcome, |_| last)
    }
}
