//! `shakedown wokwi`: runs a project as wokwi-cli does.

mod cards;
mod coverage;
mod heap;
mod idf;
mod lint;
mod outputs;
mod rules;
mod transcript;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use cards::Export;
pub use cards::{CardOptions, CardPath};
pub use heap::HeapOptions;
use heap::HeapWatch;
pub use lint::{LintOptions, lint};
use rules::{Ending, WokwiRules};

use crate::devices::debug::BoardsWithPorts;
use crate::devices::debug::gdb::{Gdb, Port};
use crate::devices::{Rig, Simulator};
use crate::diagnostics::{Diagnostic, Exit, Findings, Named, Outcome, Problem, Stop, shown};
use crate::host::{Cancel, terminal};
use crate::project::contents::Card;
use crate::project::{self, Diagrams, Hardware, Images, OwnPart, Project};
use crate::runner::{Outbox, Session, Silent};
use crate::scenario::{Header, Scenario};
use crate::testbed::{BoardConfig, Setup, Testbed, Topology};
use crate::tools::shared::Suite;

pub struct Options {
    pub folder: PathBuf,
    /// `None` is never.
    pub timeout: Option<Duration>,
    pub timeout_exit_code: u8,
    pub expect_text: Option<String>,
    pub fail_text: Option<String>,
    pub scenario: Option<PathBuf>,
    pub diagram_file: Option<PathBuf>,
    pub elf: Option<PathBuf>,
    pub serial_log_file: Option<PathBuf>,
    pub vcd_file: Option<PathBuf>,
    pub screenshot_part: Option<String>,
    pub screenshot_time: Option<Duration>,
    pub screenshot_file: PathBuf,
    pub coverage_file: Option<PathBuf>,
    pub gdb_port: Option<u16>,
    pub heap: HeapOptions,
    pub cards: CardOptions,
    pub interactive: bool,
    pub quiet: bool,
}

impl Options {
    pub fn status(&self, line: &str) {
        if !self.quiet {
            terminal::say(line);
        }
    }
}

/// Returns the exit code.
pub fn run(options: &Options) -> Outcome<u8> {
    let cancel = &Cancel::on_signal();
    let mut claimed = outputs::claim(options)?;
    let mut suite = open(options)?;
    let mut scenario = read_scenario(options, &mut suite);
    let mut alone = Vec::new();
    let boards = match &mut scenario {
        Some(scenario) => &mut scenario.boards,
        None => {
            alone.extend(only_board(&mut suite).map(BoardConfig::only));
            &mut alone
        }
    };
    let destinations = match boards.first_mut() {
        Some(first) => options.cards.apply(&mut first.hardware, &mut claimed)?,
        None => Vec::new(),
    };
    let images = Images::of_all(boards.iter().map(|it| &it.hardware), &mut suite.findings);
    if options.quiet && suite.findings.errors() == 0 {
        suite.findings.take();
    }
    suite.settle()?;

    let setup = Setup::new(&suite.project, &images, Simulator::default(), cancel);
    let topology = (scenario.as_ref()).map_or(Topology::of(&alone), Scenario::topology);
    let heap = HeapWatch::asked_for(&options.heap, &topology.boards[0].hardware)?;
    let mut testbed = start(options, &setup, topology)?;
    let board = first_board(&mut testbed.rig);
    let cards = destinations.into_iter().map(|it| Export::new(it, board));
    let cards = cards.collect::<Result<Vec<_>, _>>()?;
    if options.coverage_file.is_some() {
        board.debugger().count_instructions();
    }
    let name = scenario.as_ref().map_or("", |scenario| &scenario.name);
    let mut rules = WokwiRules::new(options, name, heap, &mut testbed)?;

    options.status("Starting simulation...");
    let silent = Mutex::new(Silent);
    let played = match &scenario {
        Some(scenario) => {
            let mut session = Session::new(scenario, testbed, Outbox::new(&silent, scenario));
            session.policy = Some(&mut rules);
            // A snapshot that differs lets the steps go on.
            let played = (session.run_from(0)).and_then(|()| match session.failures.first() {
                Some(failure) => Err(Stop::Failed(Problem::new(&failure.message))),
                None => Ok(()),
            });
            let step = session
                .step
                .map(|step| format!("{} at {}", step.summary, step.span));
            testbed = session.testbed;
            played.map_err(|stop| (stop, step))
        }
        None => Err((rules.run_to_the_end(&mut testbed), None)),
    };
    let mut ending = rules.finish(&mut testbed, played);
    for written in outputs::write(options, &cards, &mut testbed.rig) {
        match written {
            Ok(line) => options.status(&line),
            Err(stop) => {
                terminal::explain(stop);
                ending = ending.map(|_| Ending::Failed);
            }
        }
    }
    let code = ending.map(|ending| match ending {
        Ending::Passed => Exit::Passed as u8,
        Ending::Failed => Exit::Failed as u8,
        Ending::TimedOut => options.timeout_exit_code,
    });
    (testbed.rig.bench).say_goodbye(*code.as_ref().unwrap_or(&(Exit::Failed as u8)));
    code
}

/// A testbed at power-on.
fn start(options: &Options, setup: &Setup, topology: Topology) -> Outcome<Testbed> {
    let mut backend = setup.launch(topology)?;
    // Its waits have no time-out of their own, after which a program would get its wall time.
    if backend.services.have_programs() {
        (backend.network.routes.iter_mut()).for_each(|it| it.options.in_lock_step = false);
    }
    let awaits_gdb = options.gdb_port.is_some();
    let port = Port::for_run(options.gdb_port, setup.project.ports.gdb, |line| {
        if awaits_gdb || !options.quiet {
            terminal::remark(line);
        }
    })?;
    let Some(port) = port else {
        return setup.start(backend, topology, Default::default());
    };
    let gdb = Gdb::new(port.line(), awaits_gdb, &setup.cancel);
    setup.start_with(backend, topology, |world| {
        let boards = setup.recorder.follow(world, &topology.symbols());
        Box::new(BoardsWithPorts::new(boards, Some(gdb), None))
    })
}

/// The one that all flags are about.
fn first_board(rig: &mut Rig) -> &mut shakedown_sim::Board {
    rig.simulated(0).expect("this command has no units")
}

fn open(options: &Options) -> Outcome<Suite> {
    let folder = options.folder.clone();
    let diagram = folder.join(
        options
            .diagram_file
            .clone()
            .unwrap_or(project::DIAGRAM.into()),
    );
    idf::fill_in(&folder, &diagram, options)?;
    let mut findings = Findings::default();
    let elf = options.elf.clone().map(Named::unplaced);
    let mut project = match &elf {
        Some(elf) if !folder.join(project::FILE_NAME).exists() => {
            let mut project = Project::around(&folder, elf);
            project.contents.cards = Card::usual(&folder);
            project
        }
        _ => Project::load(&folder, &mut findings)?,
    };
    if let Some(elf) = elf {
        (project.firmware, project.elf) = (elf, None);
    }
    if options.diagram_file.is_some() {
        project.diagram = Named::unplaced(diagram);
    }
    project.by_wokwis_rules = true;
    project.fail_on.clear();
    let files = project.parts.iter().flat_map(OwnPart::files);
    for file in files.filter(|file| !file.path.exists()) {
        findings.add(file.blame(Diagnostic::new(format!(
            "there is no {}",
            shown(&file.path)
        ))));
    }
    Ok(Suite {
        project,
        findings,
        diagrams: Diagrams::with_strictness(shakedown_sim::Strictness::Wokwi),
    })
}

fn read_scenario(options: &Options, suite: &mut Suite) -> Option<Scenario> {
    let path = suite.project.folder.join(options.scenario.as_ref()?);
    let header = Header::read(&path, &mut suite.findings);
    let header = suite.findings.keep(header)?;
    suite.check(vec![header]).pop()
}

fn only_board(suite: &mut Suite) -> Option<Hardware> {
    let hardware = (suite.project).hardware(
        Default::default(),
        None,
        &mut suite.diagrams,
        &mut suite.findings,
    );
    suite.findings.keep(hardware)
}

fn refuse<T>(message: String) -> Outcome<T> {
    Err(Stop::from(Diagnostic::new(message)))
}
