//! What all live sessions of one `play` have in common, and how one begins.

use std::path::Path;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use serde_json::json;

use super::halt::Halt;
use super::journal::{Journal, Playthrough};
use super::live::{BoardState, LiveSession};
use super::record::{BoardObserver, Plan, Script, Step};
use super::{Opening, Played, View, show};
use crate::devices::{Entry, PartInfo, Rig};
use crate::diagnostics::{Findings, Outcome, Problem, Source, Stop, shown};
use crate::host::{files, terminal};
use crate::input::yaml;
use crate::lock;
use crate::project::Diagrams;
use crate::runner::{Event, Failure, Outbox, Reporter, Run, ScenarioEvent, Session, Status};
use crate::scenario::{Detail, Header, Scenario};
use crate::testbed::snapshot::Mode;
use crate::testbed::{BoardConfig, Setup};
use crate::tools::shared::Pace;

pub struct Launcher<'a> {
    pub setup: Setup<'a>,
    pub opening: Opening,
    /// What `run` needs to be told to do the same.
    pub run_flags: Vec<String>,
}

/// Passes on what the boards say during the opening's steps.
struct Prologue {
    view: View,
    boards: Vec<String>,
    /// When the last step began, and the console lines since, each with its board and time.
    began: Duration,
    lines: Vec<(usize, Duration, String)>,
}

impl Reporter for Prologue {
    fn shows_happenings(&self) -> bool {
        true
    }

    fn report(&mut self, event: &Event) {
        let Event::During {
            board, time, what, ..
        } = event
        else {
            return;
        };
        let board = self.boards.iter().position(|name| name == board);
        let board = board.unwrap_or(0);
        let entry = match what {
            ScenarioEvent::StepStarted { .. } => {
                (self.began, self.lines) = (*time, Vec::new());
                return;
            }
            ScenarioEvent::Console { text } => {
                self.lines.push((board, *time, text.to_owned()));
                Entry::Console(text.to_owned())
            }
            ScenarioEvent::Part { text } => Entry::Part(text.to_owned()),
            ScenarioEvent::Request { text } => Entry::Request(text.to_owned()),
            ScenarioEvent::Reset { text } => Entry::Reset(text.to_owned()),
            ScenarioEvent::Warning { text } => Entry::Warning(text.to_owned()),
            _ => return,
        };
        (self.view).add_line(super::log_line(board, *time, &entry));
    }
}

/// Why a replay has not passed, until it has.
struct Verdict(Option<Failure>);

impl Reporter for Verdict {
    fn report(&mut self, event: &Event) {
        if let Event::ScenarioFinished(_, finished) = event {
            let failure = finished.failures.first().cloned().or(self.0.take());
            self.0 = failure.filter(|_| finished.status != Status::Passed);
        }
    }
}

impl Launcher<'_> {
    pub fn parts(&self, board: usize) -> &[PartInfo] {
        self.opening.scenario.boards[board].hardware.diagram.parts()
    }

    pub(super) fn steps(&self, playthrough: &Playthrough, plan: &Plan) -> Vec<Step> {
        let boards = self.opening.scenario.boards.iter().enumerate();
        let boards: Vec<_> = boards
            .map(|(index, it)| (&*it.name, self.parts(index)))
            .collect();
        Script::write(&boards, (playthrough.start, &playthrough.moments), plan)
    }

    /// Checks a scenario as if it lay at `target`.
    pub(super) fn check(&self, text: &str, target: &Path) -> Outcome<Scenario> {
        let header = Header::of(target, yaml::parse(&Source::new(target, text))?)?;
        let mut findings = Findings::default();
        let scenario = header.check(self.setup.project, &mut Diagrams::default(), &mut findings)?;
        match findings.errors() {
            0 => Ok(scenario),
            _ => Err(Stop::BadInput(findings.take())),
        }
    }

    /// Runs a scenario as if it lay at `target`, but with the snapshots of `trial`.
    pub(super) fn replay(
        &self,
        text: &str,
        target: &Path,
        trial: &Path,
    ) -> Outcome<Option<Failure>> {
        let mut scenario = self.check(text, target)?;
        trial.clone_into(&mut scenario.snapshots_of);
        let unfinished = Problem::new("the replay did not reach its end");
        let reporter = Mutex::new(Verdict(Some(unfinished.into())));
        let setup = Setup {
            workers: Default::default(),
            ..self.setup.clone()
        };
        Run::new(setup, &reporter).all(&[scenario], 1);
        self.setup.cancel.check().map(|()| lock(&reporter).0.take())
    }

    /// Switches the boards on, plays the opening's steps as fast as the host can, and hands over.
    pub(super) fn begin(
        &self,
        view: &View,
        take_over: impl FnOnce(LiveSession) -> Outcome,
    ) -> Outcome {
        let scenario = &self.opening.scenario;
        let mut testbed = (self.setup).start_with(
            self.setup.launch(scenario.topology())?,
            scenario.topology(),
            |world| {
                let (bench, ports) = super::ports::open(world, scenario, &self.setup);
                ports.iter().for_each(|line| terminal::remark(line));
                Box::new(bench)
            },
        )?;

        view.clear();
        let layout_of =
            |(index, board)| show::layout(board, testbed.rig.simulated(index).as_deref());
        let boards = Vec::from_iter(scenario.boards.iter().enumerate().map(layout_of));
        let layout = json!({
            "project": files::name(&self.setup.project.folder),
            "folder": shown(&self.opening.folder),
            "scenario": (self.opening.count() > 0).then_some(&scenario.name),
            "boards": boards,
            "hasDatabase": testbed.services.iter().any(|it| it.config.database.is_some()),
        });
        view.set("layout", "", layout);
        let boards = scenario.boards.iter().map(|it| it.name.clone()).collect();
        let reporter = Mutex::new(Prologue {
            view: view.clone(),
            boards,
            began: Duration::ZERO,
            lines: Vec::new(),
        });
        let mut outbox = Outbox::new(&reporter, scenario);
        outbox.hides_nothing = true;
        let mut session = Session::new(scenario, testbed, outbox);
        // Playing is to leave no pending files.
        session.snapshots = Mode::Skip;
        let at_power_on = self.observers(&mut session.testbed.rig)?;
        let halt = match session.run_from(0) {
            Ok(()) => None,
            Err(Stop::Interrupted) => return Err(Stop::Interrupted),
            Err(stop) => Halt::new(&mut session, stop),
        };
        let mut testbed = session.testbed;

        let (played, now) = (Played::new(&self.opening, halt), testbed.now());
        let (failure, remark) = (played.failure.clone(), played.remark());
        let Prologue { began, lines, .. } = &*lock(&reporter);
        // A wait that failed is left out, and its time with it. So the recording begins with a
        // wait for what had appeared by then, as after any pause of the player's.
        let has_waited = failure.is_some() && now > *began;
        let observers = match has_waited {
            true => at_power_on,
            false => self.observers(&mut testbed.rig)?,
        };
        let board_states =
            (0..scenario.boards.len()).map(|board| self.board_state(board, played.finished));
        let mut live = LiveSession {
            launcher: self,
            view,
            boards: board_states.collect(),
            testbed,
            journal: Journal::new(played, now, observers),
            input_queue: Default::default(),
            pace: Pace::new(Instant::now()),
            settling_since: None,
            notices: 0,
        };
        if has_waited {
            live.journal.last_input = *began;
            for (board, at, text) in lines {
                live.journal.observers[*board].hear(live.boards[*board].lines, *at, text, true);
                live.boards[*board].lines += 1;
            }
            live.look(true)?;
        }
        if let Some(failure) = failure {
            let text = format!(
                "{}\n\n{}",
                failure.render(false),
                remark.unwrap_or_default()
            );
            terminal::remark(&text);
            let place = failure.place.map(|place| format!(" at {}", place.span));
            let (place, why) = (place.unwrap_or_default(), failure.message);
            let headline = format!("The scenario failed{place}, and you take over there: {why}");
            let is_its = |board: &BoardConfig| Some(&board.name) == failure.board.as_ref();
            let board = scenario.boards.iter().position(is_its);
            live.alarm("scenario", board, &headline, &text);
            live.pace.is_paused = true;
        }
        take_over(live)
    }

    fn observers(&self, rig: &mut Rig) -> Outcome<Vec<BoardObserver>> {
        let (count, now) = (rig.monitors.len(), rig.now());
        let observer = |board| {
            let device = rig.device(board);
            BoardObserver::new(
                (board, self.parts(board)),
                device,
                &self.setup.reader(&self.opening.scenario.boards[board]),
                now,
            )
        };
        (0..count).map(observer).collect()
    }

    /// With the switches where the opening's first `finished` steps have left them.
    fn board_state(&self, board: usize, finished: usize) -> BoardState {
        let mut board_state = BoardState::default();
        let steps = self.opening.scenario.steps[..finished].iter();
        for step in steps.filter(|it| it.board == board) {
            match &step.detail {
                Detail::Wifi(on) => board_state.showing.is_out_of_range = !on,
                Detail::Control(part, control, value) => {
                    let controls = board_state
                        .showing
                        .controls
                        .entry(part.clone())
                        .or_default();
                    controls.insert(control.clone(), *value);
                }
                _ => {}
            }
        }
        board_state
    }
}
