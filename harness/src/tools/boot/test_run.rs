//! Runs the tests in an embedded-test ELF, each on a board of its own.

use std::time::Duration;

use super::Launcher;
use super::capture::Capture;
use super::case::{Case, Judged, Verdict};
use super::results::Results;
use super::setup::{START_TIMEOUT, Setup};
use crate::devices::debug::embedded_test::{Listing, Test};
use crate::devices::debug::{Cause, DRAIN, Ending, Semihosting, Target, embedded_test};
use crate::devices::{Crash, CrashKind, Rig};
use crate::diagnostics::{Exit, Outcome, Problem, Stop};
use crate::input::duration;

pub fn run(setup: Setup, listing: Listing, results: &mut Results) -> Outcome<Exit> {
    let (launcher, options) = (setup.launcher, setup.options);
    let mut tests = match listing {
        Listing::Known(tests) => tests,
        Listing::AskTarget => ask_for_list(launcher)?,
    };
    tests.sort_by(|a, b| a.name.cmp(&b.name));
    let case = |test: &Test| Case {
        ignored: test.ignored,
        should_panic: test.should_panic,
        ..Case::named(&test.name)
    };
    let mut tests = Vec::from_iter(tests.into_iter().map(|test| (case(&test), test)));
    let all = tests.len();
    options.check_tags(&tests)?;
    tests.retain(|(case, _)| options.wants(case));
    if options.list {
        return Ok(options.show_list(&tests));
    }
    results.run(&tests, |test| {
        let host = Semihosting::for_test(test.command_line.clone(), options.reboots);
        let mut boot = TestBoot::new(launcher, host, options.nocapture)?;
        let verdict = boot.judge(test, test.timeout.unwrap_or(setup.timeout))?;
        Ok(Judged {
            verdict,
            printed: boot.capture.take(),
            took: boot.rig.now(),
        })
    })?;
    // Cargo gives one filter to every test binary, so for libtest an empty run is a pass.
    if options.unit_tests {
        results.require_a_verdict("no test has run");
    }
    Ok(results.end(all - tests.len()))
}

fn ask_for_list(launcher: &Launcher) -> Outcome<Vec<Test>> {
    let mut boot = TestBoot::new(launcher, Semihosting::for_listing(), false)?;
    let ended = boot.run(START_TIMEOUT)?;
    let listing = boot.rig.bench.host.listing.as_deref();
    let problem = match (listing.map(embedded_test::parse_list), ended) {
        (Some(Ok(tests)), _) => return Ok(tests),
        (Some(Err(why)), _) => Problem::new(why),
        (None, Ok(ending)) => ending.explain(&launcher.symbols),
        (None, Err(problem)) => problem,
    };
    let problem = Problem {
        message: format!("the firmware did not list its tests: {}", problem.message),
        ..problem
    };
    Err(Stop::Failed(
        problem.with("it printed", boot.capture.take()),
    ))
}

/// One boot, for one test.
struct TestBoot<'a> {
    launcher: &'a Launcher,
    rig: Rig<Target>,
    capture: Capture,
    last_crash: Option<Crash>,
}

impl<'a> TestBoot<'a> {
    fn new(launcher: &'a Launcher, host: Semihosting, streams: bool) -> Outcome<Self> {
        Ok(Self {
            launcher,
            rig: launcher.start(host, &[])?,
            capture: Capture::new(streams),
            last_crash: None,
        })
    }

    fn judge(&mut self, test: &Test, timeout: Duration) -> Outcome<Verdict> {
        let mut problem = match self.run(timeout)? {
            Ok(ending) => match (&ending.cause, test.should_panic) {
                (Cause::Exit(0), true) => Problem::new("the test did not panic as expected"),
                (Cause::Exit(0), false) | (Cause::Exit(_), true) => {
                    self.rig.bench.close(Exit::Passed);
                    return Ok(Verdict::Passed);
                }
                _ => ending.explain(&self.launcher.symbols),
            },
            Err(problem) => problem,
        };
        self.rig.bench.close(Exit::Failed);
        if let Some(mut crash) = self.last_crash.take() {
            crash.message.clear();
            problem = problem.with("before that", crash.headline.clone());
            problem
                .details
                .extend(crash.explain(&self.launcher.symbols).details);
        }
        if self.rig.bench.host.started_at.is_none() {
            let console = &self.rig.monitors[0].console;
            problem = problem.with_lines("the console", console.last_lines(console.end(), 20));
        }
        Ok(Verdict::Failed(problem))
    }

    /// Gives the firmware's ending, or else the story of its time-out.
    fn run(&mut self, timeout: Duration) -> Outcome<Result<Ending, Problem>> {
        let ended = loop {
            let started_at = self.rig.bench.host.started_at;
            let deadline = started_at.map_or(START_TIMEOUT, |at| at.saturating_add(timeout));
            if let Some(ending) = self.rig.bench.ending().filter(|end| end.at <= deadline) {
                break Ok(ending.clone());
            }
            if self.rig.now() >= deadline {
                let problem = Problem::new(match started_at {
                    Some(_) => format!("timed out after {}", duration::show(timeout)),
                    None => "the firmware did not get as far as starting a test".to_owned(),
                });
                break Err(self.rig.explain_hang(0, problem));
            }
            self.advance(deadline)?;
        };
        while let Ok(ending) = &ended
            && self.rig.now() < ending.at + DRAIN
        {
            self.advance(ending.at + DRAIN)?;
        }
        let now = self.rig.now();
        self.rig.monitors[0].end_line(now);
        self.take_lines();
        Ok(ended)
    }

    fn advance(&mut self, deadline: Duration) -> Outcome {
        let crashes = self.rig.advance(deadline, None)?.into_iter();
        // The test itself tells of its panic, and alone decides the verdict.
        let mut faults = crashes.filter(|(_, it)| it.is_fault() && it.kind != CrashKind::Panic);
        if let Some((_, crash)) = faults.next_back() {
            self.last_crash = Some(crash);
        }
        self.take_lines();
        Ok(())
    }

    fn take_lines(&mut self) {
        for (_, entry) in self.rig.monitors[0].log.drain(..) {
            if let Some(line) = self.capture.line_of(&entry) {
                self.capture.add(line);
            }
        }
    }
}
