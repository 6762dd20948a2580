//! Which crashes have been asked for. Each expectation allows one.

use std::time::Duration;

use super::operation::Poll;
use super::{Client, Error, Kind, Operation, Result, Testbed, config};
use crate::devices::{Crash, CrashKind};
use crate::diagnostics::{Outcome, Problem, Stop};

/// Nobody expects more than this many at once, so a crash loop need not run to a wait's end.
const MAX_UNCLAIMED: usize = 100;
const POLL: Poll = Poll::Every(Duration::from_millis(10));

/// A crash or a restart that a test [expects](Testbed::expect_reset).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reset {
    /// A panic, an abort or an uncaught exception of the language.
    Panic,
    /// An exception of the CPU.
    Exception,
    /// A watchdog's reset or interrupt.
    Watchdog,
    /// Three restarts in a row, each soon after its boot.
    BootLoop,
    /// A sag of the supply that the chip has detected.
    BrownOut,
    /// Any of these, or a restart that is no crash.
    Any,
}

impl Reset {
    /// The crash that it takes, and its name in messages.
    fn crash(self) -> (Option<CrashKind>, &'static str) {
        match self {
            Self::Panic => (Some(CrashKind::Panic), "a panic"),
            Self::Exception => (Some(CrashKind::Exception), "an exception"),
            Self::Watchdog => (Some(CrashKind::Watchdog), "a watchdog reset"),
            Self::BootLoop => (Some(CrashKind::BootLoop), "a boot loop"),
            Self::BrownOut => (Some(CrashKind::BrownOut), "a brown-out"),
            Self::Any => (None, "a crash or a reset"),
        }
    }
}

#[derive(Clone, Default)]
pub struct Crashes {
    /// The boards that may crash for now.
    pub allowed: Vec<usize>,
    /// Their crashes so far that no expectation has claimed.
    pub unclaimed: Vec<(usize, Crash)>,
    /// When the crash that is the failure began, and where on the console.
    pub fatal: Option<(Duration, usize)>,
}

impl Testbed {
    /// Runs `cause`, during which the board may crash, and then waits up to 10 s for one such crash.
    /// A [`delay`](Self::delay) at the end of `cause` gives it longer. Nest the calls to allow several.
    #[track_caller]
    pub fn expect_reset(
        &mut self,
        board: &str,
        reset: Reset,
        cause: impl FnOnce(&mut Self) -> Result,
    ) -> Result {
        let board = Error::located(config::index_of(&self.boards, board).map_err(Error::from))?;
        let outer = self.crashes.allowed.clone();
        self.crashes.allowed.push(board);
        let caused = cause(self);
        let result = match caused {
            Ok(()) => Operation::new(self, board).call(Kind::Reset, |operation| {
                operation.wait_for_reset(reset)?;
                operation.testbed.check_crashes(&outer)
            }),
            Err(error) => Err(error),
        };
        // After an error, a later call must not take the crash for its own.
        (self.crashes.unclaimed).retain(|(of, _)| outer.contains(of));
        self.crashes.allowed = outer;
        result
    }

    pub(super) fn note_crash(&mut self, board: usize, crash: Crash) -> Outcome {
        let Crashes {
            allowed, unclaimed, ..
        } = &mut self.crashes;
        if !allowed.contains(&board) || unclaimed.len() >= MAX_UNCLAIMED && !crash.is_fault() {
            return self.refuse(board, &crash);
        }
        // A restart on the way to the crash is not the crash.
        if crash.is_fault() {
            unclaimed.retain(|(of, earlier)| *of != board || earlier.is_fault());
        }
        unclaimed.push((board, crash));
        match unclaimed.len() > MAX_UNCLAIMED {
            true => self.check_crashes(&[]),
            false => Ok(()),
        }
    }

    /// Fails for a crash that nothing has claimed, unless it is of one of the boards `excused`.
    pub(crate) fn check_crashes(&mut self, excused: &[usize]) -> Outcome {
        let unclaimed = &mut self.crashes.unclaimed;
        let overdue = Vec::from_iter(unclaimed.extract_if(.., |(of, _)| !excused.contains(of)));
        (overdue.iter()).try_for_each(|(board, crash)| self.refuse(*board, crash))
    }

    pub(super) fn check_crashes_but_allowed(&mut self) -> Outcome {
        self.check_crashes(&self.crashes.allowed.clone())
    }

    fn refuse(&mut self, board: usize, crash: &Crash) -> Outcome {
        if !crash.is_fault() {
            return Ok(());
        }
        let (kind, word) = (crash.kind, crash.kind.keyword());
        let how = match self.client {
            Client::Scenario => {
                format!(
                    "put `expect-reset: {word}` after the step that causes it, once for each time"
                )
            }
            Client::Rust => {
                format!("cause it inside `Testbed::expect_reset`, with `Reset::{kind:?}`")
            }
            Client::Pytest => format!("cause it inside `with board.expecting_reset(\"{word}\"):`"),
        };
        let help = format!("if this is meant, {how}");
        Err(Stop::Failed(self.blame(board, crash).with("help", help)))
    }

    fn blame(&mut self, board: usize, crash: &Crash) -> Problem {
        (self.focus, self.crashes.fatal) = (board, Some((crash.at, crash.console_offset)));
        self.rig.explain_crash(board, crash)
    }
}

impl Operation<'_> {
    /// Claims the board's oldest crash. What it printed before that is then history.
    pub fn wait_for_reset(&mut self, reset: Reset) -> Outcome {
        let (board, (kind, expected)) = (self.board, reset.crash());
        self.wait(POLL, |Operation { testbed, .. }| {
            let unclaimed = |it: &Crashes| it.unclaimed.iter().position(|(of, _)| *of == board);
            while let Some(index) = unclaimed(&testbed.crashes) {
                let (_, crash) = testbed.crashes.unclaimed.remove(index);
                testbed.rig.monitors[board].outdate(crash.console_offset);
                match kind {
                    Some(CrashKind::BootLoop) if !crash.is_fault() => {}
                    Some(kind) if !crash.counts_as(kind) => {
                        let problem = testbed.blame(board, &crash);
                        return Err(Stop::Failed(problem.with("expected", expected)));
                    }
                    _ => return Ok(()),
                }
            }
            Problem::new(format!("expected {expected}, and there was none")).unmet()
        })
    }
}
