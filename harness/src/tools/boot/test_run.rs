//! Runs the tests in an embedded-test ELF, each on a board of its own.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::Launcher;
use super::libtest::{Report, TestOptions, Verdict};
use crate::devices::debug::embedded_test::{Listing, Test};
use crate::devices::debug::{Cause, DRAIN, Ending, Semihosting, Target, embedded_test};
use crate::devices::{Crash, CrashKind, Entry, Rig};
use crate::diagnostics::{Exit, Outcome, Problem, Stop};
use crate::input::duration;

/// embedded-test's own default.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
/// Start-up code has this long to ask which test it is to run.
const START_TIMEOUT: Duration = Duration::from_secs(10);
/// Of what a test prints, a report keeps at least this much, from the end.
const KEPT_OUTPUT: usize = 1 << 20;

pub fn run(
    launcher: &Launcher,
    listing: Listing,
    options: &TestOptions,
    timeout: Option<Duration>,
) -> Outcome<Exit> {
    let mut tests = match listing {
        Listing::Known(tests) => tests,
        Listing::AskTarget => ask_for_list(launcher)?,
    };
    let all = tests.len();
    tests.retain(|test| options.wants(test));
    tests.sort_by(|a, b| a.name.cmp(&b.name));
    if options.list {
        return Ok(options.show_list(&tests));
    }
    let timeout = match timeout {
        Some(Duration::ZERO) => Duration::MAX,
        given => given.unwrap_or(DEFAULT_TIMEOUT),
    };
    let judge = |test: &Test| match options.ignores(test) {
        true => Ok(Verdict::Ignored),
        false => {
            let host = Semihosting::for_test(test.command_line.clone(), options.reboots);
            let boot = TestBoot::new(launcher, host, options.nocapture)?;
            boot.judge(test, test.timeout.unwrap_or(timeout))
        }
    };
    let (began, mut report) = (Instant::now(), Report::begin(options, tests.len()));
    match if launcher.tools.awaits_gdb {
        1
    } else {
        options.threads()
    } {
        1 => {
            for test in &tests {
                report.announce(test);
                report.conclude(test, judge(test)?);
            }
        }
        threads => side_by_side(&tests, threads, judge, &mut report)?,
    }
    Ok(report.end(all - tests.len(), began.elapsed()))
}

/// Reports in the tests' order, so that the output does not depend on the threads.
fn side_by_side(
    tests: &[Test],
    threads: usize,
    judge: impl Fn(&Test) -> Outcome<Verdict> + Sync,
    report: &mut Report,
) -> Outcome {
    let (next, judge) = (&AtomicUsize::new(0), &judge);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for sender in vec![sender; threads.min(tests.len())] {
            scope.spawn(move || {
                loop {
                    let index = next.fetch_add(1, Ordering::Relaxed);
                    let Some(test) = tests.get(index) else { break };
                    if sender.send((index, judge(test))).is_err() {
                        break;
                    }
                }
            });
        }
        let (mut early, mut due) = (BTreeMap::new(), 0);
        for (index, verdict) in receiver {
            early.insert(index, verdict?);
            while let Some(verdict) = early.remove(&due) {
                report.announce(&tests[due]);
                report.conclude(&tests[due], verdict);
                due += 1;
            }
        }
        Ok(())
    })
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
    Err(Stop::Failed(problem.with("it printed", boot.printed)))
}

/// One boot, for one test.
struct TestBoot<'a> {
    launcher: &'a Launcher,
    rig: Rig<Target>,
    streams: bool,
    printed: String,
    /// Whether the console has got past what the ROM and the bootloader say.
    has_booted: bool,
    last_crash: Option<Crash>,
}

impl<'a> TestBoot<'a> {
    fn new(launcher: &'a Launcher, host: Semihosting, streams: bool) -> Outcome<Self> {
        Ok(Self {
            launcher,
            rig: launcher.start(host, &[])?,
            streams,
            printed: String::new(),
            has_booted: false,
            last_crash: None,
        })
    }

    fn judge(mut self, test: &Test, timeout: Duration) -> Outcome<Verdict> {
        let mut problem = match self.run(timeout)? {
            Ok(ending) => match (&ending.cause, test.should_panic) {
                (Cause::Exit(0), true) => Problem::new("the test did not panic as expected"),
                (Cause::Exit(0), false) | (Cause::Exit(_), true) => {
                    self.rig.bench.close(Exit::Passed);
                    return Ok(Verdict::Passed(self.printed));
                }
                _ => ending.explain(&self.launcher.symbols),
            },
            Err(problem) => problem,
        };
        self.rig.bench.close(Exit::Failed);
        if let Some(mut crash) = self.last_crash {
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
        Ok(Verdict::Failed(self.printed + &problem.render(false)))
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
            let line = match entry {
                Entry::Console(line) => {
                    self.has_booted = self.has_booted || !embedded_test::is_boot_chatter(&line);
                    if !self.has_booted {
                        continue;
                    }
                    line + "\n"
                }
                Entry::Part(line) => line + "\n",
                Entry::Warning(text) => format!("warning: {text}\n"),
                _ => continue,
            };
            if self.streams {
                crate::host::files::print(line);
            } else {
                self.printed += &line;
            }
        }
        if self.printed.len() > 2 * KEPT_OUTPUT {
            let cut = self.printed.len() - KEPT_OUTPUT;
            let cut = self.printed.floor_char_boundary(cut);
            self.printed.replace_range(..cut, "[...]");
        }
    }
}
