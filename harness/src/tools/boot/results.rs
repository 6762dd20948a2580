//! Has each test judged, and reports the results on the terminal and as JUnit.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use super::case::{Case, Judged, Verdict};
use super::libtest::{Report, TestOptions};
use crate::diagnostics::{Exit, Outcome, Problem, Stop, shown, without_color_codes};
use crate::report::{Entry, JUNIT, Junit};
use crate::runner::Status;

/// Stands among the tests for a failure that belongs to none of them.
const THE_RUN: &str = "the run";

pub struct Results<'a> {
    options: &'a TestOptions,
    image: String,
    threads: usize,
    began: Instant,
    report: Report<'a>,
    junit: Junit,
}

impl<'a> Results<'a> {
    pub fn new(options: &'a TestOptions, image: &Path, awaits_gdb: bool) -> Self {
        Self {
            options,
            image: shown(image),
            threads: if awaits_gdb { 1 } else { options.threads() },
            began: Instant::now(),
            report: Report::new(options),
            junit: Junit::default(),
        }
    }

    /// Each test comes with what `judge` needs to run it. They are reported in their order, so that
    /// the output does not depend on the threads.
    pub fn run<T: Sync>(
        &mut self,
        tests: &[(Case, T)],
        judge: impl Fn(&T) -> Outcome<Judged> + Sync,
    ) -> Outcome {
        let options = self.options;
        let timed = |(case, test): &(Case, T)| {
            let began = Instant::now();
            let judged = match options.ignores(case) {
                true => Verdict::Ignored(None).into(),
                false => judge(test)?,
            };
            Outcome::Ok((judged, began.elapsed()))
        };
        self.report.begin(tests.len());
        if self.threads == 1 {
            return tests.iter().try_for_each(|test| {
                self.report.announce(&test.0);
                timed(test).map(|(judged, wall)| self.conclude(&test.0, &judged, wall))
            });
        }
        let (next, timed) = (&AtomicUsize::new(0), &timed);
        thread::scope(|scope| {
            let (sender, receiver) = mpsc::channel();
            for sender in vec![sender; self.threads.min(tests.len())] {
                scope.spawn(move || {
                    loop {
                        let index = next.fetch_add(1, Ordering::Relaxed);
                        let Some(test) = tests.get(index) else { break };
                        if sender.send((index, timed(test))).is_err() {
                            break;
                        }
                    }
                });
            }
            let (mut early, mut due) = (BTreeMap::new(), 0);
            for (index, outcome) in receiver {
                early.insert(index, outcome?);
                while let Some((judged, wall)) = early.remove(&due) {
                    self.report.announce(&tests[due].0);
                    self.conclude(&tests[due].0, &judged, wall);
                    due += 1;
                }
            }
            Ok(())
        })
    }

    pub fn fail_the_run(&mut self, judged: &Judged) {
        let case = Case::named(THE_RUN);
        self.report.announce(&case);
        self.conclude(&case, judged, Duration::ZERO);
    }

    /// Fails the run if no test has passed or failed.
    pub fn require_a_verdict(&mut self, why_none: &str) {
        if !self.report.has_a_verdict() {
            self.fail_the_run(&Verdict::Failed(Problem::new(why_none)).into());
        }
    }

    pub fn end(&self, filtered_out: usize) -> Exit {
        self.report.end(filtered_out, self.began.elapsed())
    }

    /// `outcome` is that of the whole run. A part of one must not read as a pass.
    pub fn write_junit(mut self, outcome: &Outcome<Exit>) -> Outcome {
        let Some(path) = self.options.junit.as_ref().filter(|_| !self.options.list) else {
            return Ok(());
        };
        match outcome {
            Ok(_) => {}
            Err(Stop::BadInput(_)) => return Ok(()),
            Err(Stop::Interrupted) => self.junit.add_gap(THE_RUN, "it was interrupted"),
            Err(Stop::Unmet(why) | Stop::Failed(why))
            | Err(Stop::Skipped(why) | Stop::Environment(why)) => {
                (self.junit).add_gap(THE_RUN, &format!("it ended early: {}", why.message));
            }
        }
        self.junit.wall = self.began.elapsed();
        JUNIT.write(path, &self.junit.to_xml())
    }

    fn conclude(&mut self, case: &Case, judged: &Judged, wall: Duration) {
        self.report.conclude(case, judged);
        let (status, message) = match &judged.verdict {
            Verdict::Ignored(reason) => (Status::Skipped, reason.clone()),
            Verdict::Passed => (Status::Passed, None),
            Verdict::Failed(problem) => (Status::Failed, Some(problem.message.clone())),
        };
        self.junit.add(&Entry {
            name: case.name.clone(),
            file: self.image.clone(),
            status,
            virtual_ms: judged.took.as_millis() as u64,
            wall_ms: wall.as_millis() as u64,
            paced: false,
            physical: false,
            message,
            explanation: (status == Status::Failed).then(|| without_color_codes(&judged.account())),
            rerun: String::new(),
            trace: None,
            origin: None,
            run: None,
        });
    }
}
