//! `shakedown boot`.

use std::io::{self, Read, Write};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use shakedown_sim::{BoardSpec, Diagram, Firmware};

use super::suite::{Suite, folder_of_project};
use super::{DEFAULT_SEED, output};
use crate::device::{CrashKind, Entry, Rig, simulate};
use crate::diagnostic::Findings;
use crate::duration;
use crate::error::{Exit, Outcome, Problem, Stop};
use crate::project::{Allowed, DEFAULT_FAIL_ON, Diagrams, Project, image_error};
use crate::server::{self, Server};
use crate::source::{Named, absolute};

const TIMEOUT_FOR_TEXT: Duration = Duration::from_secs(30);
const SLICE: Duration = Duration::from_millis(10);
/// Input that was piped in waits for the firmware to fall quiet, or the ROM would swallow it.
const QUIET_BEFORE_INPUT: Duration = Duration::from_millis(200);
const LATEST_FIRST_INPUT: Duration = Duration::from_secs(2);
const INPUT_CHUNK: usize = 64;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shakedown boot build/app.elf
  shakedown boot merged.bin --expect-text ready --timeout 5000")]
pub struct Arguments {
    /// An ELF, an app image, a merged image or flasher_args.json
    file: PathBuf,

    /// Pass as soon as the console prints this
    #[arg(long, value_name = "TEXT")]
    expect_text: Option<String>,

    /// Fail as soon as the console prints this
    #[arg(long, value_name = "TEXT")]
    fail_text: Option<String>,

    /// Stop after this much virtual time; 0 is never [default: 30000 with --expect-text, else 0]
    #[arg(long, value_name = "MS", value_parser = timeout)]
    timeout: Option<Duration>,

    /// The wiring [default: the project's, or a bare board]
    #[arg(long, value_name = "FILE")]
    diagram: Option<PathBuf>,

    /// Decides everything random
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,

    /// Let the firmware connect to this; may be repeated
    #[arg(long, value_name = "HOST:PORT")]
    allow: Vec<Allowed>,

    /// Take the diagram, server, `allow` and `fail-on` from the project in this folder
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

fn timeout(text: &str) -> Result<Duration, String> {
    let unit = if text.parse::<u64>().is_ok() {
        "ms"
    } else {
        ""
    };
    duration::parse(&format!("{text}{unit}"))
}

pub fn boot(arguments: &Arguments) -> Outcome<Exit> {
    let mut suite = arguments
        .project
        .as_ref()
        .map(|given| Suite::open(&folder_of_project(given)))
        .transpose()?;
    suite.as_mut().map(Suite::settle).transpose()?;
    let project = suite.as_ref().map(|suite| &suite.project);
    let board = BoardSpec {
        firmware: Firmware::load_any(&arguments.file).map_err(|error| image_error(&error))?,
        diagram: arguments.diagram(project)?,
    };
    let server = project
        .map(|project| Server::launch(project, arguments.seed))
        .transpose()?
        .flatten();
    let allowed = [
        &arguments.allow[..],
        project.map_or(&[][..], |project| &project.allow),
    ]
    .concat();
    let bench = simulate(
        arguments.seed,
        &[board],
        server::network(server.as_ref(), &allowed)?,
    );
    let fail_on = project.map_or(DEFAULT_FAIL_ON.map(String::from).into(), |project| {
        project.fail_on.clone()
    });
    let own_image =
        project.filter(|project| absolute(&project.firmware.path) == absolute(&arguments.file));
    let elf = own_image.and_then(|project| project.elf.as_ref());
    let given = |text: &Option<String>| text.clone().filter(|text| !text.is_empty());
    let mut watch = Watch {
        rig: Rig::new(bench, 1, fail_on),
        elf: elf.map_or(&arguments.file, |elf| &elf.path).clone(),
        expected: given(&arguments.expect_text),
        forbidden: given(&arguments.fail_text),
        shown: 0,
    };
    let limit = arguments
        .timeout
        .or(watch.expected.as_ref().map(|_| TIMEOUT_FOR_TEXT));
    watch.run(limit.filter(|limit| !limit.is_zero()))
}

impl Arguments {
    fn diagram(&self, project: Option<&Project>) -> Outcome<Diagram> {
        let given = self.diagram.as_ref().map(Named::unplaced);
        let Some(file) = given.as_ref().or(project.map(|project| &project.diagram)) else {
            return Ok(Diagram::bare());
        };
        let mut findings = Findings::default();
        let diagram = Diagrams::default().load(file, &mut findings)?;
        output::diagnostics(&findings.take());
        Ok((*diagram).clone())
    }
}

struct Watch {
    rig: Rig,
    elf: PathBuf,
    expected: Option<String>,
    forbidden: Option<String>,
    /// How much of the console has been copied to standard output.
    shown: usize,
}

impl Watch {
    fn run(&mut self, limit: Option<Duration>) -> Outcome<Exit> {
        let (input, began) = (read_input(), Instant::now());
        let mut listening = false;
        while limit.is_none_or(|limit| self.rig.now() < limit) {
            let now = self.rig.now();
            listening |= now
                >= LATEST_FIRST_INPUT.min(self.rig.monitors[0].last_output + QUIET_BEFORE_INPUT);
            if listening && let Ok(bytes) = input.try_recv() {
                self.rig.bench.device(0).write_console(&bytes);
            }
            if let Some(exit) = self.advance(limit.unwrap_or(Duration::MAX).min(now + SLICE))? {
                return Ok(exit);
            }
            // With no end in sight someone is watching, and wants to see it at its real speed.
            if limit.is_none() && self.expected.is_none() {
                thread::sleep(self.rig.now().saturating_sub(began.elapsed()));
            }
        }
        let Some(text) = &self.expected else {
            return Ok(Exit::Passed);
        };
        let limit = duration::show(limit.unwrap_or_default());
        let problem = Problem::new(format!(
            "timed out after {limit}: the console did not print {text:?}"
        ));
        Err(Stop::Failed(self.rig.explain_hang(0, &self.elf, problem)))
    }

    fn advance(&mut self, deadline: Duration) -> Outcome<Option<Exit>> {
        let crashes = self.rig.advance(deadline, None);
        let monitor = &mut self.rig.monitors[0];
        let searched = std::mem::replace(&mut self.shown, monitor.console.end());
        let mut stdout = io::stdout();
        if stdout
            .write_all(monitor.console.since(searched))
            .and_then(|()| stdout.flush())
            .is_err()
        {
            return Err(Stop::Interrupted);
        }
        for (_, entry) in monitor.log.drain(..) {
            if let Entry::Warning(text) = entry {
                output::remark(&format!("warning: {text}"));
            }
        }
        let find =
            |text: &Option<String>| monitor.console.find(text.as_ref()?.as_bytes(), 0, searched);
        let (expected_at, forbidden_at) = (find(&self.expected), find(&self.forbidden));
        let mut panicked = false;
        for (_, crash) in crashes?
            .iter()
            .filter(|(_, crash)| crash.kind != CrashKind::Restart)
        {
            output::problem(&crash.explain(&self.elf));
            panicked |= crash.kind == CrashKind::Panic
                || !crash.message.is_empty() && crash.kind == CrashKind::Exception;
        }
        match (&self.forbidden, forbidden_at) {
            (Some(text), Some(at)) if expected_at.is_none_or(|expected_at| at <= expected_at) => {
                Err(Stop::Failed(Problem::new(format!(
                    "the console printed {text:?}"
                ))))
            }
            _ if expected_at.is_some() => Ok(Some(Exit::Passed)),
            // What is expected may be what the firmware says after its crash.
            _ => Ok((panicked && self.expected.is_none()).then_some(Exit::Failed)),
        }
    }
}

/// The end of the input only ends this thread.
fn read_input() -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::sync_channel(1);
    thread::spawn(move || {
        let mut buffer = [0; INPUT_CHUNK];
        while let Ok(count @ 1..) = io::stdin().read(&mut buffer) {
            if sender.send(buffer[..count].to_vec()).is_err() {
                break;
            }
        }
    });
    receiver
}
