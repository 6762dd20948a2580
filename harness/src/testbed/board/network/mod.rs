//! The test as a client of the firmware: its soft access point, its names and its servers.

mod http;
mod join;
mod names;
mod records;
mod socket;
mod websocket;

use std::time::Duration;

pub use join::{NO_JOINING_UNITS, check_ssid};
pub use names::{NO_NAMES_ON_UNITS, check_host_name, check_mdns_name};
pub use records::MdnsAnswer;
use shakedown_sim::Phone;
pub use websocket::WebSocket;

use crate::diagnostics::{Outcome, Problem, Stop};
use crate::input::duration;
use crate::testbed::operation::Poll;
use crate::testbed::{DEFAULT_TIMEOUT, Operation};

const TICK: Duration = Duration::from_millis(5);
const RETRY: Poll = Poll::Every(Duration::from_millis(100));

/// Until when the test waits for a board that does not answer.
#[derive(Clone, Copy)]
struct Deadline {
    at: Duration,
    /// The operation has no time-out, and so gives the board its time anew whenever it takes data.
    is_renewable: bool,
}

impl Deadline {
    fn of(operation: &Operation) -> Self {
        let limit = operation.time_limit();
        let is_renewable = limit.is_zero();
        let at = operation.now() + if is_renewable { DEFAULT_TIMEOUT } else { limit };
        Self { at, is_renewable }
    }

    fn renew(&mut self, now: Duration) {
        if self.is_renewable {
            self.at = now + DEFAULT_TIMEOUT;
        }
    }

    /// Lets a little time pass, unless none is left. Then `missing` is what has not happened.
    fn tick(&self, operation: &mut Operation, missing: impl FnOnce() -> String) -> Outcome {
        let left = self.at.saturating_sub(operation.now());
        if !left.is_zero() {
            operation.catch_up()?;
            return operation.pass(TICK.min(left));
        }
        operation.testbed.has_timed_out = true;
        let within = format!(" within {}", duration::show(DEFAULT_TIMEOUT));
        Problem::new(missing() + if self.is_renewable { &within } else { "" }).unmet()
    }
}

impl Operation<'_> {
    /// `why` is what a physical unit lacks.
    fn phone(&mut self, why: &str) -> Outcome<Phone<'_>> {
        Ok(self.simulated(why)?.phone())
    }

    /// Like [`Self::wait`], for attempts that take time themselves.
    fn retry<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Self, &mut Deadline) -> Outcome<T>,
    ) -> Outcome<T> {
        let (mut deadline, mut verdict) = (Deadline::of(self), None);
        let mut value = None;
        self.wait(RETRY, |operation| {
            if verdict.is_none() || operation.now() < deadline.at {
                match attempt(operation, &mut deadline) {
                    // An attempt that the time-out has cut short tells less than the one before.
                    Err(Stop::Unmet(_)) if verdict.is_some() && operation.now() >= deadline.at => {}
                    Err(Stop::Unmet(problem)) => verdict = Some(problem),
                    outcome => return outcome.map(|it| value = Some(it)),
                }
            }
            verdict.clone().unwrap_or_default().unmet()
        })?;
        Ok(value.expect("a wait passes only with its check"))
    }
}
