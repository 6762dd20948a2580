//! What a scenario reports while it runs. Events wait a little, since firmware may print a secret
//! before it sends it, and only then is that known as one.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::cache::{Item, Transcript};
use super::{Event, Identity, Reporter, ScenarioEvent};
use crate::devices::Entry;
use crate::lock;
use crate::scenario::{Scenario, Step, in_order};
use crate::testbed::Testbed;

/// By the wall clock. Most scenarios are over by then.
const DELAY: Duration = Duration::from_secs(2);
const MAX_HELD: usize = 100_000;

pub struct Outbox<'a> {
    reporter: &'a Mutex<dyn Reporter + Send>,
    scenario: &'a Scenario,
    identity: Identity,
    /// Whether the reporter shows more than results.
    is_wanted: bool,
    /// For a player, whose recording must quote the console as it was.
    pub hides_nothing: bool,
    /// While the scenario goes through an opening that others wait for.
    pub(super) transcript: Option<Transcript>,
    held: VecDeque<(Instant, usize, Duration, ScenarioEvent)>,
}

impl<'a> Outbox<'a> {
    pub fn new(reporter: &'a Mutex<dyn Reporter + Send>, scenario: &'a Scenario) -> Self {
        Self {
            reporter,
            scenario,
            identity: Identity::of(scenario),
            is_wanted: lock(reporter).shows_happenings(),
            hides_nothing: false,
            transcript: None,
            held: VecDeque::new(),
        }
    }

    pub(super) fn start_step(&mut self, step: &Step, testbed: &Testbed) {
        self.add_step(step, testbed.now(), testbed);
        (self.transcript).take_if(|it| !it.add(testbed.now(), Item::Step(step.number)));
    }

    pub(super) fn take_log(&mut self, testbed: &mut Testbed) {
        for (board, time, entry) in std::mem::take(&mut testbed.log) {
            self.add_entry(board, time, &entry, testbed);
            (self.transcript).take_if(|it| !it.add(time, Item::Entry(board, entry)));
        }
        // Several at once, so that the database is not read for each.
        if (self.held.front()).is_some_and(|(since, ..)| since.elapsed() > 2 * DELAY) {
            let due = (self.held).partition_point(|(since, ..)| since.elapsed() > DELAY);
            self.send(due, testbed);
        }
    }

    /// Reports an opening that the scenario has skipped.
    pub(super) fn replay(&mut self, transcript: &Transcript, testbed: &Testbed) {
        let steps = in_order(&self.scenario.steps);
        for (time, item) in transcript.items() {
            match item {
                Item::Step(number) => self.add_step(steps[*number], *time, testbed),
                Item::Entry(board, entry) => self.add_entry(*board, *time, entry, testbed),
            }
        }
    }

    pub(super) fn finish(&mut self, testbed: &mut Testbed) {
        self.take_log(testbed);
        self.send(self.held.len(), testbed);
    }

    fn add_entry(&mut self, board: usize, time: Duration, entry: &Entry, testbed: &Testbed) {
        let is_result = matches!(entry, Entry::SnapshotUpdated(_) | Entry::ProbeChecked(_));
        if self.is_wanted || is_result {
            self.add(board, time, entry.clone().into(), testbed);
        }
    }

    fn add_step(&mut self, step: &Step, time: Duration, testbed: &Testbed) {
        if self.is_wanted {
            let started = ScenarioEvent::StepStarted {
                text: step.summary.clone(),
                step: step.name.clone(),
                at: step.span.to_string(),
            };
            self.add(step.board, time, started, testbed);
        }
    }

    fn add(&mut self, board: usize, time: Duration, what: ScenarioEvent, testbed: &Testbed) {
        self.held.push_back((Instant::now(), board, time, what));
        if testbed.services.is_empty() || self.hides_nothing {
            self.send(self.held.len(), testbed);
        } else if self.held.len() > MAX_HELD {
            self.send(MAX_HELD / 2, testbed);
        }
    }

    fn send(&mut self, count: usize, testbed: &Testbed) {
        let secrets = Some(&testbed.rig.secrets).filter(|_| !self.hides_nothing);
        secrets.inspect(|secrets| secrets.refresh(true));
        for (_, board, time, mut what) in self.held.drain(..count) {
            secrets.inspect(|secrets| what.hide(secrets));
            lock(self.reporter).report(&Event::During {
                scenario: &self.identity,
                board: &self.scenario.boards[board].name,
                time,
                what,
            });
        }
    }
}
