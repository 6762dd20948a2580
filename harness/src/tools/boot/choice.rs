//! Whether `boot` shows an image's console or runs its tests.

use std::path::Path;

use shakedown_sim::Firmware;

use super::Options;
use super::console_tests::Runner;
use crate::devices::debug::embedded_test::{self, Listing};
use crate::diagnostics::{Diagnostic, shown};
use crate::host::terminal;
use crate::project::Project;
use crate::tools::shared::Stdin;

const FOR_ONE_RUN: &str = "--pcap, --forward, --hci, --save-flash and the flags of a stand-in";

pub enum Job {
    /// With whether the image has tests, which someone else may start.
    Console(bool),
    EmbeddedTests(Listing),
    ConsoleTests(Runner),
}

pub struct Image<'a> {
    pub firmware: &'a Firmware,
    pub elf: &'a Path,
    pub elf_bytes: &'a [u8],
}

impl Options {
    /// There is none if the tests are to be listed, and the image has none.
    pub(super) fn job(
        &self,
        image: &Image,
        project: Option<&Project>,
        stdin: &mut Stdin,
    ) -> Result<Option<Job>, Diagnostic> {
        let blame = |message: &str| Diagnostic::new(format!("{}: {message}", shown(image.elf)));
        let not_for_tests = |flags| blame(&format!("{flags} are for one run, not for tests"));
        let tests = &self.tests;
        if tests.console {
            return Ok(Some(Job::Console(false)));
        }
        if let Some(listing) = embedded_test::find(image.elf_bytes).map_err(|it| blame(&it))? {
            return match self.is_for_one_run() {
                true => Err(not_for_tests(FOR_ONE_RUN)),
                false => Ok(Some(Job::EmbeddedTests(listing))),
            };
        }
        let runner = Runner::of(image.firmware).or(tests.unit_tests.then_some(Runner::Automatic));
        let watches_text = self.expect_text.is_some() || self.fail_text.is_some();
        match (runner, tests.are_asked_for()) {
            (None, _) if tests.list => Ok(None),
            (None, true) => Err(blame("there are no tests in this").help(
                "test names and their flags are for an image with embedded-test, Unity or ztest",
            )),
            (None, false) => Ok(Some(Job::Console(false))),
            (Some(_), true) if self.is_for_one_run() => Err(not_for_tests(FOR_ONE_RUN)),
            (Some(_), true) if watches_text => Err(not_for_tests("--expect-text and --fail-text")),
            (Some(runner), true) => Ok(Some(Job::ConsoleTests(runner))),
            (Some(runner), false) => {
                let has_ports = |project: &Project| {
                    project.ports.rfc2217.is_some() || !project.ports.forwards.is_empty()
                };
                let is_debugged = self.debug.gdb.is_some() || self.debug.wokwi_server.is_some();
                let reason = match () {
                    () if watches_text || is_debugged || self.is_for_one_run() => {
                        return Ok(Some(Job::Console(true)));
                    }
                    () if project.is_some_and(has_ports) => "the project serves ports",
                    () if runner == Runner::Menu && stdin.is_piped() => "standard input has text",
                    () => return Ok(Some(Job::ConsoleTests(runner))),
                };
                terminal::remark(&format!(
                    "note: {reason}, so this shows the console; --unit-tests runs the image's tests"
                ));
                Ok(Some(Job::Console(true)))
            }
        }
    }

    fn is_for_one_run(&self) -> bool {
        self.network.are_asked_for() || self.stand_in.is_asked_for() || self.save_flash.is_some()
    }
}
