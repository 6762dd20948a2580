//! Switches a unit's supply through programs, such as those of a USB hub or a relay.

use std::fs::File;
use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use super::lock::Lock;
use crate::diagnostics::{Outcome, Problem, Stop, printable};
use crate::host::process::{Launch, Program, command_line};
use crate::host::{Cancel, files};
use crate::input::duration;

const PATIENCE: Duration = Duration::from_secs(30);
const PAUSE: Duration = Duration::from_millis(5);
const SHOWN_LINES: usize = 10;

#[derive(Clone, PartialEq)]
pub struct PowerCommands {
    pub cut: Vec<String>,
    pub restore: Vec<String>,
    pub folder: PathBuf,
}

impl PowerCommands {
    /// A unit without power has no port that could be locked. `None` if another run has the switch.
    pub fn lock(&self) -> Outcome<Option<Lock>> {
        let name = crc32fast::hash(command_line(&self.cut).as_bytes());
        Lock::take(&format!("power-{name:08x}"))
    }

    /// Ctrl-C does not stop it, as the unit needs its power to be restored.
    pub fn run(&self, on: bool, unit: &str) -> Outcome {
        let (words, verb) = match on {
            true => (&self.restore, "restored"),
            false => (&self.cut, "cut"),
        };
        let scratch = files::scratch()?;
        let log = scratch.path().join("output");
        let output = File::create(&log).map_err(|error| files::trouble("write", &log, &error))?;
        let launch = Launch {
            role: "the power command",
            words: words.clone(),
            env: Vec::new(),
            folder: &self.folder,
            output: output.into(),
            ends_daemons: false,
        };
        let (mut program, began) = (Program::start(launch, &Cancel::default())?, Instant::now());
        while program.exit_status().is_none() && began.elapsed() < PATIENCE {
            thread::sleep(PAUSE);
        }
        let failure = match program.exit_status() {
            Some(_) => program.finish()?,
            None => Some(format!("no end after {}", duration::show(PATIENCE))),
        };
        let Some(failure) = failure else {
            return Ok(());
        };
        let output = std::fs::read(&log).unwrap_or_default();
        let lines = output.trim_ascii().split(|&byte| byte == b'\n');
        let lines = lines.filter(|line| !line.is_empty()).take(SHOWN_LINES);
        let problem = Problem::new(format!(
            "the power of {unit} could not be {verb} ({failure})"
        ))
        .with("command", command_line(words))
        .with_lines("output", lines.map(printable));
        Err(Stop::Environment(problem))
    }
}
