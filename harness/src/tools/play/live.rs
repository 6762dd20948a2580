//! The boards from one power-on, run in step with the player.

use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use serde_json::json;

use super::input_queue::{self, InputQueue, Task};
use super::journal::{Journal, Playthrough};
use super::record::{Action, Plan, Request};
use super::requests::{Input, PageRequest};
use super::show::{self, SentState, millis};
use super::{Launcher, View};
use crate::devices::{Crash, CrashKind, Entry};
use crate::diagnostics::{Outcome, Stop};
use crate::services::Purpose;
use crate::testbed::Testbed;
use crate::tools::shared::Pace;

/// How far the boards run between two looks at them.
const SLICE: Duration = Duration::from_millis(10);
const IDLE: Duration = Duration::from_millis(2);
const FRAME: Duration = Duration::from_millis(25);
/// How often the rows and the recording's end are looked at, unless that takes long.
const REFRESH: Duration = Duration::from_millis(300);

pub struct LiveSession<'a> {
    pub launcher: &'a Launcher<'a>,
    pub view: &'a View,
    pub testbed: Testbed,
    pub journal: Journal,
    pub input_queue: InputQueue,
    pub pace: Pace,
    pub boards: Vec<BoardState>,
    /// Since when a snapshot has waited for its screen to stand still.
    pub settling_since: Option<Duration>,
    pub notices: u64,
}

#[derive(Default)]
pub struct BoardState {
    pub showing: SentState,
    /// How many console lines there have been, and where the console ended at the last look.
    pub lines: u64,
    pub heard: usize,
}

/// Why [`LiveSession::run`] has returned.
pub enum Interruption {
    Save(Request),
    Restart,
}

impl LiveSession<'_> {
    pub fn run(&mut self, requests: &Receiver<PageRequest>) -> Outcome<Interruption> {
        let (mut frame_at, mut refresh_at) = (Instant::now(), Instant::now());
        let (mut patience, mut written) = (Duration::ZERO, None);
        loop {
            self.testbed.rig.cancel.check()?;
            let first = requests.recv_timeout(patience).ok();
            for order in first.into_iter().chain(requests.try_iter().take(1000)) {
                if let Some(interruption) = self.obey(order)? {
                    return Ok(interruption);
                }
            }
            let (wall, is_pressing) = (Instant::now(), self.input_queue.is_pressing());
            let runs = self.pace.grant(wall, SLICE, is_pressing);
            patience = if runs { Duration::ZERO } else { IDLE };
            if !self.pace.is_paused {
                self.step(runs)?;
            }
            if wall >= frame_at {
                let is_stale = wall >= refresh_at;
                if is_stale || written != Some(self.journal.revision) {
                    written = Some(self.journal.revision);
                    self.publish_script();
                }
                if is_stale {
                    self.publish_server();
                    refresh_at = Instant::now() + REFRESH.max(wall.elapsed() * 10);
                }
                self.publish()?;
                frame_at = Instant::now() + FRAME;
            }
        }
    }

    fn obey(&mut self, order: PageRequest) -> Outcome<Option<Interruption>> {
        match order {
            PageRequest::Input { board, .. } | PageRequest::Check { board, .. }
                if board >= self.boards.len() =>
            {
                self.notice(&format!("There is no board {board}."));
            }
            PageRequest::Input { board, input } => self.input_queue.add(board, Task::Input(input)),
            // What the player sees is what they mean, whatever is waiting for time to go on.
            PageRequest::Check { board, check } if self.pace.is_paused => {
                self.check(board, check)?
            }
            PageRequest::Check { board, check } => self.input_queue.add(board, Task::Check(check)),
            PageRequest::Remove(moment) => self.journal.remove(moment),
            PageRequest::Dismiss(cue) => self.journal.dismiss(cue),
            PageRequest::Pause(is_paused) => {
                self.pace.is_paused = is_paused;
                self.look(true)?;
            }
            PageRequest::Speed(speed) => self.pace.set_speed(speed),
            PageRequest::Leave => self.input_queue.let_go(),
            PageRequest::Restart => return Ok(Some(Interruption::Restart)),
            PageRequest::Save(request) => {
                // The recording is to have all that the player did before asking.
                let mut reached = None;
                while self.input_queue.waiting() > 0 && reached < Some(self.testbed.rig.now()) {
                    reached = Some(self.testbed.rig.now());
                    self.step(true)?;
                }
                self.look(true)?;
                return Ok(Some(Interruption::Save(request)));
            }
        }
        Ok(None)
    }

    /// Does what is due, and then lets a slice of time pass if it `runs`.
    fn step(&mut self, runs: bool) -> Outcome {
        let now = self.testbed.rig.now();
        let mut input_queue = std::mem::take(&mut self.input_queue);
        while let Some((board, task)) = input_queue.next(now, |board, it| self.is_ready(board, it))
        {
            match task {
                Task::Input(input) => self.input(board, input)?,
                Task::Check(check) => self.check(board, check)?,
            }
        }
        self.input_queue = input_queue;
        while runs && self.testbed.rig.now() < now + SLICE {
            let crashes = self.testbed.run_boards(now + SLICE, None);
            self.hear();
            match crashes {
                Ok(crashes) => crashes
                    .iter()
                    .for_each(|(board, it)| self.crashed(*board, it)),
                Err(Stop::Environment(problem)) => {
                    self.pace.is_paused = true;
                    self.alarm(
                        "environment",
                        None,
                        &problem.message,
                        &problem.render(false),
                    );
                    break;
                }
                Err(Stop::Failed(problem)) if self.testbed.rig.part_failure().is_some() => {
                    self.pace.is_paused = true;
                    self.alarm("crash", None, &problem.message, &problem.render(false));
                    break;
                }
                Err(stop) => return Err(stop),
            }
        }
        if runs { self.look(false) } else { Ok(()) }
    }

    fn input(&mut self, board: usize, input: Input) -> Outcome {
        self.look(!input.is_ending())?;
        match input_queue::perform(&mut self.testbed, board, &input) {
            Err(Stop::BadInput(errors)) => errors.iter().for_each(|it| self.notice(it.message())),
            Err(Stop::Failed(problem)) => self.notice(&problem.message),
            other => {
                other?;
                let showing = &mut self.boards[board].showing;
                match &input {
                    Input::Wifi { on } => showing.is_out_of_range = !on,
                    Input::Set {
                        part,
                        control,
                        value,
                    } => {
                        let controls = showing.controls.entry(part.clone()).or_default();
                        controls.insert(control.clone(), *value);
                    }
                    _ => {}
                }
                self.journal
                    .add(self.testbed.rig.now(), board, Action::Input(input));
            }
        }
        Ok(())
    }

    fn crashed(&mut self, board: usize, crash: &Crash) {
        if crash.kind != CrashKind::Restart {
            let text = self.testbed.rig.explain_crash(board, crash).render(false);
            let at = millis(crash.at);
            (self.view)
                .add_line(json!({ "board": board, "at": at, "kind": "crash", "text": text }));
            let name = &self.launcher.opening.scenario.boards[board].name;
            let headline = format!("`{name}` crashed: {}", crash.headline);
            self.alarm("crash", None, &headline, &text);
            self.journal
                .add(self.testbed.rig.now(), board, Action::Crash(crash.kind));
        }
    }

    fn hear(&mut self) {
        for (board, at, entry) in self.testbed.log.drain(..) {
            let mut line = super::log_line(board, at, &entry);
            if let Entry::Console(text) = &entry {
                let board_state = &mut self.boards[board];
                self.journal.observers[board].hear(board_state.lines, at, text, true);
                line["number"] = json!(board_state.lines);
                board_state.lines += 1;
            }
            self.view.add_line(line);
        }
        for (board, monitor) in self.testbed.rig.monitors.iter().enumerate() {
            let (board_state, observer) =
                (&mut self.boards[board], &mut self.journal.observers[board]);
            if std::mem::replace(&mut board_state.heard, monitor.console.end()) != board_state.heard
            {
                let prompt = String::from_utf8_lossy(monitor.console.since(monitor.line_start));
                observer.hear(board_state.lines, monitor.last_output, &prompt, false);
            }
        }
    }

    pub(super) fn look(&mut self, insists: bool) -> Outcome {
        let now = self.testbed.rig.now();
        for (board, observer) in self.journal.observers.iter_mut().enumerate() {
            let device = self.testbed.rig.device(board);
            let reader = &self.testbed.readers[board];
            observer.look(device, reader, (now, self.journal.last_input), insists)?;
            (self.boards[board].showing).listen(device, self.launcher.parts(board), now)?;
        }
        self.journal.note_restless();
        Ok(())
    }

    pub fn notice(&mut self, text: &str) {
        self.notices += 1;
        let notice = json!({ "number": self.notices, "text": text });
        self.view.set("notice", "", notice);
    }

    /// A failure, which stays on the page until it is closed or another of its `kind` comes. The
    /// page turns to `board`.
    pub fn alarm(&mut self, kind: &str, board: Option<usize>, headline: &str, text: &str) {
        self.notices += 1;
        let failure = json!({
            "number": self.notices,
            "kind": kind,
            "board": board,
            "headline": headline,
            "text": text,
        });
        self.view.set("failure", kind, failure);
    }

    pub fn playthrough(&self) -> Playthrough {
        self.journal.playthrough(self.testbed.rig.now())
    }

    fn publish(&mut self) -> Outcome {
        for (board, board_state) in self.boards.iter_mut().enumerate() {
            let monitor = &self.testbed.rig.monitors[board];
            let prompt = crate::diagnostics::printable(monitor.console.since(monitor.line_start));
            let (device, observer) = (
                self.testbed.rig.device(board),
                &self.journal.observers[board],
            );
            let parts = self.launcher.parts(board);
            (board_state.showing).publish(
                self.view,
                (board, parts),
                device,
                (observer, &prompt),
            )?;
        }
        let clock = json!({
            "now": millis(self.testbed.rig.now()),
            "isPaused": self.pace.is_paused,
            "speed": self.pace.speed(),
            "measured": self.pace.measured.map(|(speed, _)| speed),
            "isBehind": self.pace.measured.is_some_and(|(_, is_behind)| is_behind),
            "isPaced": self.testbed.rig.bench.traffic().was_paced,
            "waiting": self.input_queue.waiting_inputs(),
        });
        self.view.set("clock", "", clock);
        Ok(())
    }

    fn publish_script(&self) {
        let playthrough = self.playthrough();
        let steps = self.launcher.steps(&playthrough, &Plan::default());
        let step = |step: &super::record::Step| {
            let action = &playthrough.moments[step.moment].action;
            let is_check =
                step.cue.is_none() && matches!(action, Action::Expect(_) | Action::Snapshot(..));
            let check = is_check.then_some(step.moment);
            json!({ "text": step.text, "cue": step.cue, "check": check })
        };
        let steps: Vec<_> = steps.iter().map(step).collect();
        let script = json!({
            "kept": playthrough.played.count,
            "unrolled": playthrough.played.unrolled,
            "steps": steps,
            "isFull": self.journal.is_full(),
        });
        self.view.set("script", "", script);
    }

    fn publish_server(&mut self) {
        for server in self.testbed.services.iter_mut() {
            if let Err(Stop::Environment(problem)) = server.check_alive("by itself") {
                server.kill();
                return self.alarm("server", None, &problem.message, &problem.render(false));
            }
        }
        let services = &self.testbed.services;
        let usual = services.table.choose(None, Purpose::Database).ok();
        let first = || services.iter().find(|it| it.config.database.is_some());
        if let Some(server) = usual.map(|it| &services[it]).or_else(first) {
            let read = |database| show::tables(&database, &server.config.redact);
            let message = match server.read_database().and_then(read) {
                Ok(tables) => json!({ "tables": tables }),
                Err(error) => json!({ "tables": [], "trouble": super::why(error.into()) }),
            };
            self.view.set("database", "", message);
        }
    }
}
