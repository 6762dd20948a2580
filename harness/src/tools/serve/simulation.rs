//! One client's board, from `sim:start` until the next one.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::feed::Feed;
use super::launch;
use super::pauses::Pauses;
use super::protocol::{self, Params, within};
use super::uploads::Uploads;
use crate::devices::Simulator;
use crate::diagnostics::{Findings, Named, Outcome, Source};
use crate::host::Cancel;
use crate::host::files;
use crate::host::process::Scratch;
use crate::input::limits;
use crate::input::yaml::{self, Saved};
use crate::project::{Hardware, Images, Project};
use crate::runner::{Outbox, Session, Silent};
use crate::scenario::{Body, Scenario, Step};
use crate::testbed::{Board, BoardConfig, Operation, Setup, Testbed};

const MAX_WARNINGS_LOGGED: usize = 20;

pub struct Simulation {
    pub testbed: Testbed,
    /// Those of `sim:start`, for `sim:restart`.
    pub params: Params,
    /// It has no services and no commands, and allows no address.
    project: Project,
    /// It has no steps. Those of `step:run` are checked as if they followed it.
    scenario: Scenario,
    saved: Saved,
    /// Bytes that were sent to the console, where they wait until the firmware reads them.
    written: usize,
    _folder: Scratch,
}

impl Simulation {
    /// At power-on.
    pub fn new(params: Params, uploads: &Uploads, feed: &Feed, cancel: &Cancel) -> Outcome<Self> {
        let folder = files::scratch()?;
        let launch = launch::prepare(&mut params.clone(), uploads, folder.path())?;
        let warnings = launch.warnings.iter().take(MAX_WARNINGS_LOGGED);
        warnings.for_each(|warning| feed.log(&warning.render(false)));
        let project = Project::around(folder.path(), &Named::unplaced(launch.elf));
        let hardware = Hardware {
            target: None,
            firmware: project.firmware.clone(),
            elf: None,
            diagram: Arc::new(launch.board.diagram.clone()),
            parts: Vec::new(),
            contents: Default::default(),
        };
        let images = Images::of(&hardware, launch.board);
        let scenario = without_steps(hardware, folder.path());
        let setup = Setup::new(&project, &images, Simulator::default(), cancel);
        let topology = scenario.topology();
        let testbed = setup.start(setup.launch(topology)?, topology, Default::default())?;
        Ok(Self {
            testbed,
            params,
            project,
            scenario,
            saved: Saved::new(),
            written: 0,
            _folder: folder,
        })
    }

    pub fn operation(&mut self) -> Operation<'_> {
        Operation::new(&mut self.testbed, 0)
    }

    pub fn write_console(&mut self, bytes: &[u8]) -> Outcome {
        self.count_input(bytes.len())?;
        Ok(Board::new(self.operation()).write_serial(bytes)?)
    }

    fn count_input(&mut self, bytes: usize) -> Outcome {
        within(limits::CONSOLE_INPUT, self.written.saturating_add(bytes))?;
        self.written += bytes;
        Ok(())
    }

    /// Runs for so long, or to a pause point, and returns the ids of those that it has reached.
    /// A crash is reported, and stops nothing.
    pub fn run(
        &mut self,
        time: Duration,
        pauses: &mut Pauses,
        feed: &mut Feed,
    ) -> Outcome<Vec<Option<String>>> {
        let testbed = &mut self.testbed;
        let end = testbed.now() + time;
        loop {
            let now = testbed.now();
            let reached = pauses.take_reached(now, &testbed.rig.monitors[0].console);
            if !reached.is_empty() || now >= end {
                return feed.flush(testbed, false).map(|()| reached);
            }
            let deadline = feed.next_look(now, pauses.next_time().unwrap_or(end).min(end));
            let crashes = testbed.run_boards(deadline, pauses.watches_console().then_some(0))?;
            feed.look_at_pins(testbed, false)?;
            for (_, crash) in crashes.iter().filter(|(_, crash)| crash.is_fault()) {
                feed.report_crash(crash, testbed)?;
            }
        }
    }

    /// A step or a list of them, and the warnings about it.
    pub fn compile(&mut self, step: &Json) -> Outcome<(Vec<Step>, Vec<String>)> {
        let node = yaml::parse(&Source::from_client("step", &step.to_string()))?;
        let mut findings = Findings::default();
        self.scenario.saved = self.saved.keys().cloned().collect();
        let steps = (self.scenario).further_step(&node, &self.project, &mut findings);
        let steps = findings.require(steps)?;
        self.count_input(most_input(&steps))?;
        let warnings = findings.take().into_iter().map(|it| it.render(false));
        Ok((steps, warnings.collect()))
    }

    /// A session owns its testbed, so this takes the simulation and gives it back.
    pub fn perform(mut self, steps: &[Step], feed: &mut Feed) -> (Self, Outcome<Json>) {
        let silent = Mutex::new(Silent);
        let outbox = Outbox::new(&silent, &self.scenario);
        let mut session = Session::new(&self.scenario, self.testbed, outbox);
        session.policy = Some(feed);
        session.saved = self.saved;
        let performed = session.perform(steps, None);
        let step = session.step.map(|it| it.summary.clone());
        (self.testbed, self.saved) = (session.testbed, session.saved);
        let outcome = performed.map_err(|stop| {
            let stop = stop.map_problem(|it| it.with("the step", step.unwrap_or_default()));
            self.testbed.explain(stop)
        });
        // No later step may take a crash of these for its own.
        self.testbed.crashes = Default::default();
        let nanos = protocol::nanos(self.testbed.now());
        let result = outcome.map(|()| json!({ "nanos": nanos, "saved": self.saved }));
        (self, result)
    }
}

/// About how many bytes they can write to the console. A loop could do so with no time passing.
fn most_input(steps: &[Step]) -> usize {
    let of = |step: &Step| match &step.body {
        Body::Command(of, _) if of.key.name() == "write-serial" => step.summary.len(),
        Body::Command(..) => 0,
        Body::Loop(repeat) => {
            let rounds = repeat.rounds.iter().map(|round| most_input(round));
            let turns = repeat.count.div_ceil(repeat.rounds.len().max(1));
            rounds.fold(0, usize::saturating_add).saturating_mul(turns)
        }
    };
    steps.iter().map(of).fold(0, usize::saturating_add)
}

fn without_steps(hardware: Hardware, folder: &Path) -> Scenario {
    Scenario {
        path: folder.join("steps.yaml"),
        snapshots_of: folder.join("steps.yaml"),
        name: String::new(),
        target: None,
        requires_sim: true,
        follows: false,
        boards: vec![BoardConfig::only(hardware)],
        wires: Vec::new(),
        capture: None,
        start_time: None,
        steps: Vec::new(),
        saved: Default::default(),
        exploration: Default::default(),
    }
}
