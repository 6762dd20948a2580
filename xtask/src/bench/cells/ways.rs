//! The ways in: which loads each can take, its command, and how its work is checked.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use super::clients;
use super::programs::Programs;
use crate::bench::loads::{Load, Project, SCENARIO, Size};
use crate::bench::stopwatch::{Clock, Speed, Stopwatch, number};
use crate::shell::root;

/// The steps that `harness/examples/perform.rs` knows, if they have a text.
const LIBRARY_STEPS: [&str; 7] = [
    "delay",
    "keys",
    "power",
    "press",
    "wait-serial",
    "wait-text",
    "write-serial",
];

/// It leaves the snapshots that the other ways compare with.
const RUN: [&str; 4] = ["run", "--format=json", "--no-cache", "--update"];

pub struct Way {
    pub name: &'static str,
    /// None, if the way does not suit the load.
    pub command: fn(&Cell) -> Option<Command>,
    pub measure: fn(&Cell, Command) -> Result<Speed>,
}

pub const WAYS: &[Way] = &[
    Way {
        name: "run",
        command: |cell| cell.shakedown(&RUN),
        measure: |cell, _| Ok(cell.under_run),
    },
    Way {
        name: "report",
        command: |cell| cell.shakedown(&["run", "--no-cache", "--report=report"]),
        measure: |cell, command| cell.whole(command, "1 passed"),
    },
    Way {
        name: "boot",
        command: |cell| {
            cell.text_without_input()?;
            let timeout = format!(
                "--timeout={:.0}",
                cell.under_run.virtual_seconds * 1000.0 + 1.0
            );
            let firmware = cell.project.firmware.to_str()?;
            cell.shakedown(&["boot", firmware, "--project=.", &timeout])
        },
        measure: |cell, command| cell.whole(command, cell.text_without_input().context("no text")?),
    },
    Way {
        name: "wokwi",
        command: |cell| {
            // Steps have no time-outs of their own there.
            let timeout = format!("--timeout={:.0}", cell.under_run.virtual_seconds * 2000.0);
            cell.shakedown(&["wokwi", "--scenario", SCENARIO, &timeout])
        },
        measure: |cell, command| cell.whole(command, "Scenario completed successfully"),
    },
    Way {
        name: "serve",
        command: |cell| {
            let is_refused = |step: &Value| !step["snapshot-screen"].is_null();
            let suits = cell.project.is_plain && !cell.project.steps().any(is_refused);
            cell.shakedown(&["serve"]).filter(|_| suits)
        },
        measure: |cell, command| clients::serve(cell.start(command)?, cell.project),
    },
    Way {
        name: "pytest",
        command: |cell| {
            let arguments = [
                "-p",
                "shakedown._plugin",
                "--rootdir=.",
                "--disable-plugin-autoload",
                SCENARIO,
            ];
            let mut pytest = cell.project.command(Path::new("pytest"), &arguments);
            pytest.env("PYTHONPATH", root().join("python"));
            pytest.env("SHAKEDOWN_PROGRAM", &cell.programs.shakedown);
            (cell.programs.has_pytest && !cell.load.explores()).then_some(pytest)
        },
        measure: |cell, command| cell.whole(command, "1 passed"),
    },
    Way {
        name: "library",
        command: |cell| {
            let is_known = |step: &Value| LIBRARY_STEPS.iter().any(|it| step[it].is_string());
            let is_alone = ["boards", "after"]
                .iter()
                .all(|it| cell.project.scenario[it].is_null());
            let suits = is_alone && cell.project.steps().all(is_known);
            let program = cell.programs.library.as_ref().filter(|_| suits)?;
            Some(cell.project.command(program, &[SCENARIO]))
        },
        measure: |cell, command| cell.whole(command, "passed"),
    },
    Way {
        name: "play",
        command: |cell| cell.shakedown(&["play", "--no-open", SCENARIO]),
        measure: |cell, command| {
            clients::play(cell.start(command)?, cell.under_run.virtual_seconds)
        },
    },
    Way {
        name: "explore",
        command: |cell| {
            let runs = format!("--runs={}", cell.load.rounds(cell.size));
            let arguments = ["explore", SCENARIO, "--format=json", &runs];
            let command = cell.project.command(&cell.programs.shakedown, &arguments);
            cell.load.explores().then_some(command)
        },
        measure: |cell, command| reported(cell.start(command)?, "exploration-finished"),
    },
];

/// A load in one size, ready for any way in.
pub struct Cell<'a> {
    load: &'a Load,
    size: Size,
    project: &'a Project,
    programs: &'a Programs,
    clock: Clock,
    /// Not every way tells its virtual time, so this one stands for them.
    under_run: Speed,
}

impl<'a> Cell<'a> {
    /// Runs the load under `run`.
    pub fn new(
        load: &'a Load,
        size: Size,
        project: &'a Project,
        programs: &'a Programs,
        clock: Clock,
    ) -> Result<Self> {
        let watch = Stopwatch::start(project.command(&programs.shakedown, &RUN), clock)?;
        let under_run = reported(watch, "scenario-finished")?;
        Ok(Self {
            load,
            size,
            project,
            programs,
            clock,
            under_run,
        })
    }

    /// A command that performs the scenario. A load that explores is not measured so.
    fn shakedown(&self, arguments: &[&str]) -> Option<Command> {
        (!self.load.explores()).then(|| self.project.command(&self.programs.shakedown, arguments))
    }

    fn start(&self, command: Command) -> Result<Stopwatch> {
        Stopwatch::start(command, self.clock)
    }

    /// The command must print `proof`, and succeed.
    fn whole(&self, command: Command, proof: &str) -> Result<Speed> {
        let mut watch = self.start(command)?;
        watch.wait_for(proof)?;
        Ok(Speed {
            virtual_seconds: self.under_run.virtual_seconds,
            seconds: watch.finish()?,
        })
    }

    /// The last text that the steps wait for, if all that they do is wait.
    fn text_without_input(&self) -> Option<&str> {
        let waits = |step: &Value| {
            ["delay", "wait-serial"]
                .iter()
                .any(|it| step[it].is_string())
        };
        let is_passive =
            self.project.scenario["boards"].is_null() && self.project.steps().all(waits);
        let texts = self
            .project
            .steps()
            .filter_map(|it| it["wait-serial"].as_str());
        texts.last().filter(|_| is_passive)
    }
}

/// With the virtual time of this event.
fn reported(mut watch: Stopwatch, event: &str) -> Result<Speed> {
    Ok(Speed {
        virtual_seconds: number(&watch.wait_for_event(event)?, "virtual_ms")? / 1000.0,
        seconds: watch.finish()?,
    })
}
