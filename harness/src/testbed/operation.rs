//! One input or check in progress, and how it lets time pass.

use std::time::Duration;

use super::parts::{self, PartKind};
use super::{Error, Result, Testbed};
use crate::devices::{Device, Monitor, PartInfo};
use crate::diagnostics;
use crate::diagnostics::{Diagnostic, Outcome, Problem, Stop};
use crate::input::{duration, limits};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
/// Longer than any run, and far from overflowing a clock.
const NO_TIMEOUT: Duration = Duration::from_hours(limits::HOURS.most as u64);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Does something to a board, which may answer with a sound.
    Input,
    /// Looks once, unless it is given a time-out.
    Expect,
    /// Looks until its time-out.
    Wait,
    /// Waits for a crash.
    Reset,
    /// Writes a file, or compares with one.
    Snapshot,
    Other,
}

impl Kind {
    pub fn default_timeout(self) -> Duration {
        match self {
            Self::Expect => Duration::ZERO,
            _ => DEFAULT_TIMEOUT,
        }
    }
}

/// A client's say in how time passes.
pub trait RunPolicy {
    /// Takes the place of [`Testbed::advance`]. An error ends the operation.
    fn advance(
        &mut self,
        testbed: &mut Testbed,
        deadline: Duration,
        watch: Option<usize>,
    ) -> Outcome;

    /// Whether waits end at their time-out.
    fn has_timeouts(&self) -> bool {
        true
    }

    /// What a step says of itself.
    fn remark(&mut self, _text: &str) {}
}

/// When to look again.
#[derive(Clone, Copy)]
pub enum Poll {
    Every(Duration),
    /// At each byte on the console, and when that has paused.
    Console,
}

pub struct Operation<'t> {
    pub testbed: &'t mut Testbed,
    pub board: usize,
    /// Where the diagram has several that would do.
    pub(super) part: Option<&'t str>,
    /// The serial peer that stands in place of the console.
    pub(super) port: Option<&'t str>,
    /// Where the project has several that would do.
    pub(crate) service: Option<usize>,
    pub(super) timeout: Option<Duration>,
    policy: Option<&'t mut dyn RunPolicy>,
    /// Whether calls are pieces of an operation that has begun, such as a step.
    has_begun: bool,
}

impl<'t> Operation<'t> {
    pub fn new(testbed: &'t mut Testbed, board: usize) -> Self {
        Self {
            testbed,
            board,
            part: None,
            port: None,
            service: None,
            timeout: None,
            policy: None,
            has_begun: false,
        }
    }

    pub fn under(mut self, policy: &'t mut dyn RunPolicy) -> Self {
        self.policy = Some(policy);
        self
    }

    pub fn with_timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout);
        self
    }

    pub(super) fn reborrow(&mut self) -> Operation<'_> {
        Operation {
            testbed: self.testbed,
            policy: (self.policy.as_mut()).map(|policy| &mut **policy as &mut dyn RunPolicy),
            ..*self
        }
    }

    /// For checks that look once, and let no time pass.
    pub fn once(&mut self) -> Operation<'_> {
        self.reborrow().with_timeout(Duration::ZERO)
    }

    /// Does `work` as one operation. The caller looks for crashes afterwards, and adds evidence.
    pub fn perform<T>(
        &mut self,
        kind: Kind,
        work: impl FnOnce(Operation) -> Outcome<T>,
    ) -> Outcome<T> {
        (self.testbed.focus, self.testbed.has_timed_out) = (self.board, false);
        self.catch_up()?;
        self.testbed.rig.check_parts()?;
        if kind == Kind::Input {
            self.monitor().tones.clear();
        }
        let value = work(Operation {
            has_begun: true,
            timeout: Some(self.timeout.unwrap_or(kind.default_timeout())),
            ..self.reborrow()
        })?;
        if kind == Kind::Input {
            // A power cut takes no time, and the next operation must know of it.
            self.testbed.rig.listen();
            self.testbed.rig.check_parts()?;
        }
        Ok(value)
    }

    /// The frame of every public method: a whole operation, unless it is a piece of one.
    #[track_caller]
    pub(super) fn call<T>(
        &mut self,
        kind: Kind,
        work: impl FnOnce(&mut Operation) -> Outcome<T>,
    ) -> Result<T> {
        if self.has_begun {
            return Error::located(work(self).map_err(Error::from));
        }
        let outcome = self.perform(kind, |mut operation| work(&mut operation));
        let outcome = outcome.and_then(|value| {
            self.testbed.check_crashes_but_allowed()?;
            Ok(value)
        });
        let outcome = self.testbed.services.check_alive().and(outcome);
        Error::located(outcome.map_err(|stop| self.testbed.explain(stop).into()))
    }

    pub fn now(&self) -> Duration {
        self.testbed.now()
    }

    /// How long a wait may take.
    pub(super) fn time_limit(&self) -> Duration {
        let has_timeouts = self.policy.as_ref().is_none_or(|it| it.has_timeouts());
        match self.own_timeout() {
            timeout if has_timeouts || timeout.is_zero() => timeout,
            _ => NO_TIMEOUT,
        }
    }

    /// As it was given, even under a policy without time-outs.
    pub(super) fn own_timeout(&self) -> Duration {
        self.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }

    pub fn remark(&mut self, text: &str) {
        self.policy.iter_mut().for_each(|it| it.remark(text));
    }

    pub fn device(&mut self) -> &mut dyn Device {
        self.testbed.rig.device(self.board)
    }

    /// For what only a simulated board can do. `why` is what a physical unit lacks.
    pub fn simulated(&mut self, why: &str) -> Outcome<&mut shakedown_sim::Board> {
        let board = self.testbed.rig.simulated(self.board);
        board.ok_or_else(|| Stop::Skipped(Problem::new(why)))
    }

    pub(super) fn monitor(&mut self) -> &mut Monitor {
        &mut self.testbed.rig.monitors[self.board]
    }

    pub(super) fn parts(&self) -> &[PartInfo] {
        self.testbed.boards[self.board].parts()
    }

    /// The part that was named, or else the only one of its kind.
    pub(super) fn chosen(&self, kind: PartKind) -> Outcome<&PartInfo> {
        Ok(parts::choose(self.parts(), self.part, kind)?)
    }

    pub(super) fn advance(&mut self, deadline: Duration, watches_console: bool) -> Outcome {
        let watch = watches_console.then_some(self.board);
        if let Some(policy) = &mut self.policy {
            return policy.advance(self.testbed, deadline, watch);
        }
        let outcome = self.testbed.advance(deadline, watch);
        // Nobody else would take it.
        self.testbed.log.clear();
        outcome
    }

    /// Brings the clock up to date with physical units, and hears what they did meanwhile.
    pub(super) fn catch_up(&mut self) -> Outcome {
        if !self.testbed.has_units {
            return Ok(());
        }
        self.testbed.rig.bench.catch_up()?;
        self.advance(self.now(), false)
    }

    pub fn pass(&mut self, time: Duration) -> Outcome {
        let deadline = self.now().saturating_add(time);
        while self.now() < deadline {
            self.advance(deadline, false)?;
        }
        Ok(())
    }

    /// Tries `check` until it is met or the time is up.
    pub(super) fn wait(
        &mut self,
        poll: Poll,
        mut check: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let outcome = self.wait_up_to(self.time_limit(), poll, &mut check);
        self.wait_for_own_timers(outcome, false, check)
    }

    pub fn wait_up_to(
        &mut self,
        limit: Duration,
        poll: Poll,
        mut check: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let deadline = self.now() + limit;
        loop {
            let left = deadline.saturating_sub(self.now());
            match check(self) {
                Err(Stop::Unmet(_)) if !left.is_zero() => {
                    self.catch_up()?;
                    let now = self.now();
                    match poll {
                        Poll::Every(interval) => self.pass(interval.min(left))?,
                        // What a unit has printed meanwhile has not been looked at.
                        Poll::Console
                            if !self.testbed.has_units && self.monitor().has_paused(now) =>
                        {
                            self.advance(deadline, true)?
                        }
                        Poll::Console => self.advance(now + Monitor::PAUSE.min(left), true)?,
                    }
                }
                Err(Stop::Unmet(mut problem)) if !self.time_limit().is_zero() => {
                    let timeout = duration::show(self.time_limit());
                    problem.message = format!("timed out after {timeout}: {}", problem.message);
                    self.testbed.has_timed_out = true;
                    return problem.unmet();
                }
                outcome => return outcome,
            }
        }
    }
}

/// A time-out from a caller, within what a clock can add.
pub(super) fn bounded(timeout: Duration) -> Duration {
    timeout.min(NO_TIMEOUT)
}

/// Refuses a time that would have to pass in full, and is longer than a scenario may have it.
pub(super) fn check_duration(time: Duration) -> diagnostics::Result<Duration> {
    match time <= NO_TIMEOUT {
        true => Ok(time),
        false => Err(Diagnostic::new(limits::HOURS.refusal())),
    }
}
