//! What ends a run by Wokwi's rules: the time-out, a line with a given text, or the scenario.

use std::path::PathBuf;
use std::thread;
use std::time::{Duration, Instant};

use super::heap::HeapWatch;
use super::transcript::Transcript;
use super::{Options, first_board, refuse};
use crate::devices::{Entry, Rig};
use crate::diagnostics::{Outcome, Problem, Stop, render_details};
use crate::host::{files, terminal};
use crate::testbed::{RunPolicy, Testbed};
use crate::tools::shared::Stdin;

const SLICE: Duration = Duration::from_millis(10);
/// A firmware that crashes at every start is explained only this often.
const MAX_CRASHES_EXPLAINED: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Passed,
    Failed,
    TimedOut,
}

/// Why the steps stopped short, and at which.
type Played = Result<(), (Stop, Option<String>)>;

struct Screenshot {
    part: String,
    at: Duration,
    file: PathBuf,
}

pub struct WokwiRules<'a> {
    options: &'a Options,
    scenario: &'a str,

    transcript: Transcript,
    /// How much of the console has been shown.
    shown: usize,
    expected: Option<String>,
    forbidden: Option<String>,
    /// Until it is taken.
    screenshot: Option<Screenshot>,
    heap: Option<HeapWatch<'a>>,
    input: Option<Stdin>,
    began: Instant,
    crashes: usize,
    ending: Option<Ending>,
}

impl<'a> WokwiRules<'a> {
    pub fn new(
        options: &'a Options,
        scenario: &'a str,
        heap: Option<HeapWatch<'a>>,
        testbed: &mut Testbed,
    ) -> Outcome<Self> {
        let secrets = testbed.services.first().map(|it| it.secrets.clone());
        Ok(Self {
            options,
            scenario,

            screenshot: Screenshot::asked_for(options, &mut testbed.rig)?,
            transcript: Transcript::new(options.serial_log_file.clone(), secrets)?,
            shown: 0,
            expected: options.expect_text.clone(),
            forbidden: options.fail_text.clone(),
            heap,
            input: options.interactive.then(Stdin::start),
            began: Instant::now(),
            crashes: 0,
            ending: None,
        })
    }

    pub fn run_to_the_end(&mut self, testbed: &mut Testbed) -> Stop {
        loop {
            if let Err(stop) = self.advance(testbed, Duration::MAX, None) {
                return stop;
            }
        }
    }

    /// Takes over when the steps have stopped, or in their place.
    pub fn finish(&mut self, testbed: &mut Testbed, played: Played) -> Outcome<Ending> {
        let ending =
            (self.conclude(testbed, played)).map_err(|stop| stop.hiding(&testbed.rig.secrets));
        self.transcript.end_line();
        if let Some(heap) = &self.heap {
            self.options.status(&heap.summary());
            for warning in heap.warnings().filter(|_| !self.options.quiet) {
                terminal::remark(&format!("warning: {warning}"));
            }
        }
        ending
    }

    fn conclude(&mut self, testbed: &mut Testbed, played: Played) -> Outcome<Ending> {
        // A time-out may be a pass too, by its exit code.
        let may_pass = self
            .ending
            .map_or(played.is_ok(), |it| it != Ending::Failed);
        if may_pass && self.watch_heap(&mut testbed.rig, true).is_err() {
            return Ok(Ending::Failed);
        }
        match (played, self.ending) {
            (Ok(()), _) => self.remark("Scenario completed successfully"),
            (Err(_), Some(Ending::Passed)) => {
                let text = self.expected.as_deref().unwrap_or_default();
                (self.options).status(&format!(
                    "\n\nExpected text found: \"{text}\"\nTEST PASSED."
                ));
            }
            (Err(_), Some(Ending::Failed)) => return Ok(Ending::Failed),
            (Err((_, step)), Some(Ending::TimedOut)) => {
                self.transcript.end_line();
                let millis = self.options.timeout.unwrap_or_default().as_millis();
                let problem = Problem::default().with("the step", step.unwrap_or_default());
                let details = render_details(&testbed.rig.explain_hang(0, problem).details);
                terminal::remark(&format!(
                    "Timeout: simulation did not finish in {millis}ms{details}"
                ));
                return Ok(Ending::TimedOut);
            }
            (Err((Stop::Unmet(mut problem) | Stop::Failed(mut problem), Some(step))), None) => {
                problem.message =
                    format!("[{}ns] {}", testbed.rig.now().as_nanos(), problem.message);
                return Err(Stop::Failed(problem.with("the step", step)));
            }
            (Err((stop, _)), None) => return Err(stop),
        }
        // A pass waits for the screenshot, which is never due after the time-out.
        (self.expected, self.ending) = (None, None);
        while self.screenshot.is_some() {
            match (self.advance(testbed, Duration::MAX, None), self.ending) {
                (Err(stop), None) => return Err(stop),
                (_, Some(Ending::Failed)) => return Ok(Ending::Failed),
                _ => {}
            }
        }
        Ok(Ending::Passed)
    }

    /// Unwinds the steps; `ending` says why.
    fn end(&mut self, ending: Ending) -> Outcome {
        self.ending = Some(ending);
        Err(Stop::Interrupted)
    }

    /// Takes the sample that is due, or the run's last.
    fn watch_heap(&mut self, rig: &mut Rig, is_last: bool) -> Outcome {
        let Some(heap) = &mut self.heap else {
            return Ok(());
        };
        let (now, board) = (rig.now(), first_board(rig));
        let show = |line: &str| {
            if !self.options.quiet {
                self.transcript.end_line();
                terminal::say(line);
            }
        };
        let looked = match is_last {
            true => heap.conclude(board, now, show),
            false => heap.look(board, now, show),
        };
        looked.or_else(|stop| {
            self.transcript.end_line();
            terminal::explain(stop);
            terminal::remark("TEST FAILED.");
            self.end(Ending::Failed)
        })
    }

    fn read_console(&mut self, rig: &Rig) -> Outcome {
        let unread = rig.monitors[0].console.since(self.shown);
        for piece in unread.split_inclusive(|&byte| byte == b'\n') {
            self.shown += piece.len();
            let Some(line) = self.transcript.print(piece)? else {
                continue;
            };
            let found = |text: &&String| memchr::memmem::find(&line, text.as_bytes()).is_some();
            if let Some(text) = self.forbidden.as_ref().filter(found) {
                terminal::remark(&format!(
                    "\n\nError: Unexpected text found: \"{text}\"\nTEST FAILED."
                ));
                return self.end(Ending::Failed);
            }
            if self.expected.as_ref().filter(found).is_some() {
                return self.end(Ending::Passed);
            }
        }
        Ok(())
    }

    fn pass_on_remarks(&mut self, testbed: &mut Testbed) {
        for (.., entry) in testbed.log.drain(..) {
            match entry {
                Entry::Warning(text) if !self.options.quiet => {
                    terminal::remark(&format!("warning: {text}"));
                }
                Entry::Part(text) => {
                    self.transcript.end_line();
                    terminal::say(&self.transcript.hidden(&text));
                }
                _ => {}
            }
        }
    }
}

impl RunPolicy for WokwiRules<'_> {
    fn advance(
        &mut self,
        testbed: &mut Testbed,
        deadline: Duration,
        watch: Option<usize>,
    ) -> Outcome {
        let (now, timeout) = (testbed.rig.now(), self.options.timeout);
        if timeout.is_some_and(|timeout| now >= timeout) {
            return self.end(Ending::TimedOut);
        }
        if let Some(input) = &mut self.input {
            input.pass_on(&mut testbed.rig);
            thread::sleep(now.saturating_sub(self.began.elapsed()));
        }
        let sample = self.heap.as_ref().and_then(|heap| heap.deadline(now));
        let due = [
            timeout,
            sample,
            self.screenshot.as_ref().map(|shot| shot.at),
        ];
        let deadline = (due.into_iter().flatten()).fold(deadline.min(now + SLICE), Duration::min);
        let crashes = testbed.run_boards(deadline, watch);
        self.pass_on_remarks(testbed);
        if let Some(shot) = self.screenshot.take_if(|shot| shot.at <= testbed.rig.now()) {
            let picture = testbed.rig.device(0).screen(&shot.part)?;
            files::write(&shot.file, &picture.to_png())?;
        }
        self.read_console(&testbed.rig)?;
        self.watch_heap(&mut testbed.rig, false)?;
        if testbed.rig.monitors[0].has_paused(testbed.rig.now()) {
            self.transcript.flush()?;
        }
        for (board, crash) in crashes? {
            if crash.is_fault() && !self.options.quiet {
                self.crashes += 1;
                if self.crashes <= MAX_CRASHES_EXPLAINED {
                    terminal::problem(
                        &testbed
                            .rig
                            .explain_crash(board, &crash)
                            .hiding(&testbed.rig.secrets),
                    );
                }
            }
        }
        Ok(())
    }

    fn has_timeouts(&self) -> bool {
        false
    }

    fn remark(&mut self, text: &str) {
        self.transcript.end_line();
        terminal::say(&format!(
            "[{}] {}",
            self.scenario,
            self.transcript.hidden(text)
        ));
    }
}

impl Screenshot {
    fn asked_for(options: &Options, rig: &mut Rig) -> Outcome<Option<Self>> {
        let (part, time) = (options.screenshot_part.clone(), options.screenshot_time);
        let Some((part, at)) = part.zip(time) else {
            return Ok(None);
        };
        if let Some(timeout) = options.timeout.filter(|&timeout| at > timeout) {
            let (at, timeout) = (at.as_millis(), timeout.as_millis());
            return refuse(format!(
                "the screenshot's time ({at}ms) is after the timeout ({timeout}ms)"
            ));
        }
        rig.device(0).screen_revision(&part)?;
        let file = options.screenshot_file.clone();
        Ok(Some(Self { part, at, file }))
    }
}
