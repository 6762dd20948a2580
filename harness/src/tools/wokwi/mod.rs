//! `shakedown wokwi`: runs a project as wokwi-cli does.

mod idf;
mod lint;
mod outputs;
mod rules;
mod transcript;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

pub use lint::{LintOptions, lint};
use rules::{Ending, WokwiRules};

use crate::devices::Simulator;
use crate::diagnostics::{Diagnostic, Exit, Findings, Named, Outcome, Problem, Stop, shown};
use crate::host::{Cancel, terminal};
use crate::project::{self, Diagrams, Hardware, Images, OwnPart, Project};
use crate::runner::{Outbox, Session, Silent};
use crate::scenario::{Header, Scenario};
use crate::testbed::{BoardConfig, Setup, Topology};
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
    let _outputs = outputs::claim(options)?;
    let mut suite = open(options)?;
    let scenario = read_scenario(options, &mut suite);
    let hardware = match &scenario {
        Some(scenario) => (scenario.boards.iter())
            .map(|board| board.hardware.clone())
            .collect(),
        None => Vec::from_iter(only_board(&mut suite)),
    };
    let mut images = Images::default();
    for board in &hardware {
        suite.findings.keep(images.load_for(board));
    }
    if options.quiet && suite.findings.errors() == 0 {
        suite.findings.take();
    }
    suite.settle()?;

    let setup = Setup::new(&suite.project, &images, Simulator::default(), cancel);
    let alone = [BoardConfig::only(hardware[0].clone())];
    let topology = (scenario.as_ref()).map_or(Topology::of(&alone), Scenario::topology);
    let mut backend = setup.launch(topology)?;
    // Its waits have no time-out of their own, after which a service would get its wall time.
    (backend.network.routes.iter_mut()).for_each(|it| it.options.in_lock_step = false);
    let mut testbed = setup.start(backend, topology, Default::default())?;
    let name = scenario.as_ref().map_or("", |scenario| &scenario.name);
    let mut rules = WokwiRules::new(options, name, &mut testbed)?;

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
    let ending = rules.finish(&mut testbed, played);
    Ok(match ending? {
        Ending::Passed => Exit::Passed as u8,
        Ending::Failed => Exit::Failed as u8,
        Ending::TimedOut => options.timeout_exit_code,
    })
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
        Some(elf) if !folder.join(project::FILE_NAME).exists() => Project::around(&folder, elf),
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
