//! The boards of one boot, and all that is heard from them, in order.

use std::collections::VecDeque;
use std::time::Duration;

use super::Setup;
use crate::devices::debug::{Semihosting, Target};
use crate::devices::{Crash, Entry, Rig};
use crate::diagnostics::{Exit, Outcome, Problem, without_color_codes};
use crate::tools::boot::capture::Capture;
use crate::tools::boot::case::{Judged, Verdict};

const SLICE: Duration = Duration::from_millis(10);
/// ESP-IDF discards what it has received when it starts to read, which is just after its prompt.
const BEFORE_TYPING: Duration = Duration::from_millis(20);

pub enum Heard {
    /// Without its colours.
    Line(String),
    Crash(Fault),
    /// With its cause.
    Reset(String),
}

pub struct Fault {
    pub problem: Problem,
    pub at: Duration,
    pub is_trap: bool,
}

enum Pending {
    Entry(Entry),
    Crash(Crash),
}

pub struct Boards {
    pub rig: Rig<Target>,
    pub capture: Capture,
    /// When the last thing that was heard happened.
    pub now: Duration,
    pending: VecDeque<(Duration, usize, Pending)>,
    /// Lines to type: when, on which board, and what.
    typing: VecDeque<(Duration, usize, String)>,
}

impl Boards {
    pub fn start(setup: Setup, count: usize, is_for_gdb: bool) -> Outcome<Self> {
        let launcher = setup.launcher;
        let mut rig =
            launcher.start_several(count, Semihosting::default(), setup.fail_on, is_for_gdb)?;
        rig.secrets = launcher.secrets.clone().unwrap_or_default();
        Ok(Self {
            rig,
            capture: Capture::new(setup.options.nocapture && !setup.options.list),
            now: Duration::ZERO,
            pending: VecDeque::new(),
            typing: VecDeque::new(),
        })
    }

    pub fn type_line(&mut self, board: usize, line: impl ToString) {
        let at = self.rig.now() + BEFORE_TYPING;
        self.typing.push_back((at, board, line.to_string() + "\n"));
    }

    /// The next thing that a board does, or nothing if a slice of time has passed without any.
    pub fn listen(&mut self) -> Outcome<Option<(usize, Heard)>> {
        if self.pending.is_empty() {
            self.advance()?;
        }
        while let Some((at, board, pending)) = self.pending.pop_front() {
            self.now = at;
            if let Some(heard) = self.hear(board, pending) {
                return Ok(Some((board, heard)));
            }
        }
        self.now = self.rig.now();
        Ok(None)
    }

    /// Adds what a board is doing to the report of a time-out.
    pub fn explain_hang(&mut self, board: usize, problem: Problem) -> Problem {
        match self.rig.bench.ending().filter(|_| board == 0) {
            Some(ending) => {
                problem.with("before that", ending.explain(&self.rig.symbols[0]).message)
            }
            None => self.rig.explain_hang(board, problem),
        }
    }

    /// Gives the verdict all that was printed since the last one.
    pub fn judged(&mut self, verdict: Verdict, since: Duration) -> Judged {
        let secrets = &self.rig.secrets;
        Judged {
            verdict: match verdict {
                Verdict::Ignored(why) => Verdict::Ignored(why.map(|it| secrets.hidden(&it))),
                Verdict::Passed => Verdict::Passed,
                Verdict::Failed(problem) => Verdict::Failed(problem.hiding(secrets)),
            },
            printed: self.capture.take(),
            took: self.now.saturating_sub(since),
        }
    }

    /// Captures what is left, such as a crash's report, or a failure whose line never ended.
    pub fn close(&mut self, exit: Exit) {
        let now = self.rig.now();
        (self.rig.monitors.iter_mut()).for_each(|monitor| monitor.end_line(now));
        self.collect(Vec::new());
        while let Some((_, board, pending)) = self.pending.pop_front() {
            self.hear(board, pending);
        }
        self.rig.bench.close(exit);
    }

    fn advance(&mut self) -> Outcome {
        let now = self.rig.now();
        while let Some((_, board, line)) = self.typing.pop_front_if(|(at, ..)| *at <= now) {
            self.rig.device(board).write_console(line.as_bytes());
        }
        let crashes = self.rig.advance(now + SLICE, None);
        let mut crashes = crashes.map_err(|stop| stop.hiding(&self.rig.secrets))?;
        crashes.retain(|(_, crash)| crash.is_fault());
        if !crashes.is_empty() && self.rig.bench.break_in() {
            self.rig.advance(self.rig.now() + SLICE, None)?;
        }
        self.collect(crashes);
        Ok(())
    }

    fn collect(&mut self, crashes: Vec<(usize, Crash)>) {
        // First, so that the sort leaves a crash before the reset that it causes.
        let crashes = crashes.into_iter();
        (self.pending).extend(crashes.map(|(board, it)| (it.at, board, Pending::Crash(it))));
        for (board, monitor) in self.rig.monitors.iter_mut().enumerate() {
            let entries = monitor.log.drain(..);
            (self.pending).extend(entries.map(|(at, it)| (at, board, Pending::Entry(it))));
        }
        self.pending.make_contiguous().sort_by_key(|(at, ..)| *at);
    }

    fn hear(&mut self, board: usize, pending: Pending) -> Option<Heard> {
        let entry = match pending {
            Pending::Entry(entry) => entry,
            Pending::Crash(mut crash) => {
                // It is among the captured lines.
                crash.message.clear();
                return Some(Heard::Crash(Fault {
                    problem: self.rig.explain_crash(board, &crash),
                    at: crash.at,
                    is_trap: crash.is_trap(),
                }));
            }
        };
        if let Some(line) = self.capture.line_of(&entry) {
            let line = self.rig.secrets.hidden(&line);
            self.capture.add(match self.rig.monitors.len() {
                1 => line,
                _ => format!("[device {}] {line}", board + 1),
            });
        }
        match entry {
            Entry::Console(line) => Some(Heard::Line(without_color_codes(&line))),
            Entry::Reset(cause) => Some(Heard::Reset(cause)),
            _ => None,
        }
    }
}
