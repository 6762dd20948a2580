//! What a service does on its own timers follows the wall clock. A wait's virtual time can be over
//! long before that, so the service then gets as much again, while the boards stand still.

use std::thread;
use std::time::{Duration, Instant};

use crate::diagnostics::{Outcome, Stop};
use crate::testbed::Operation;
use crate::testbed::operation::Poll;

/// By the wall clock.
const LATE_POLL: Duration = Duration::from_millis(20);
/// The virtual time that a board gets for each thing that a service tells it so late.
const REACTION: Duration = Duration::from_millis(250);

impl Operation<'_> {
    /// Like [`Self::wait`], for a check of a service.
    pub(super) fn wait_for_server(
        &mut self,
        poll: Poll,
        mut check: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let mut unmet_at = None;
        let outcome = self.wait_up_to(self.time_limit(), poll, |operation| {
            let outcome = check(operation);
            let traffic = Some(operation.testbed.services.traffic());
            let is_unprompted = std::mem::replace(&mut unmet_at, traffic) == traffic;
            operation.testbed.has_waited_for_server |= outcome.is_ok() && is_unprompted;
            outcome
        });
        self.wait_for_own_timers(outcome, true, check)
    }

    /// `outcome` is that of the wait in virtual time.
    pub(in crate::testbed) fn wait_for_own_timers(
        &mut self,
        outcome: Outcome,
        is_of_service: bool,
        mut check: impl FnMut(&mut Self) -> Outcome,
    ) -> Outcome {
        let (services, before) = (&self.testbed.services, self.testbed.rig.bench.traffic());
        if !matches!(outcome, Err(Stop::Unmet(_)))
            || !(is_of_service || before.is_listening)
            || self.testbed.has_units
            || !services.have_programs()
        {
            return outcome;
        }
        let longest = services.iter().map(|it| it.config.reply_timeout).max();
        let patience = self.time_limit().min(longest.unwrap_or_default());
        let (began, mut heard) = (Instant::now(), before.unprompted);
        let end = self.now() + patience;
        while began.elapsed() < patience {
            thread::sleep(LATE_POLL);
            self.advance(self.now(), false)?;
            self.testbed.services.check_alive()?;
            let unprompted = self.testbed.rig.bench.traffic().unprompted;
            if std::mem::replace(&mut heard, unprompted) != unprompted {
                self.pass(REACTION.min(end.saturating_sub(self.now())))?;
            }
            let late = check(self);
            // A board that stands still misses its keep-alive, and what follows from that is our
            // doing. The broker may tell others a moment before it tells the board.
            if late.is_ok() && before.is_listening {
                thread::sleep(LATE_POLL);
                self.advance(self.now(), false)?;
            }
            match late {
                _ if self.testbed.rig.bench.traffic().dropped > before.dropped => break,
                Err(Stop::Unmet(_)) => {}
                late => {
                    let testbed = &mut *self.testbed;
                    (testbed.has_waited_for_server, testbed.has_timed_out) = (true, false);
                    return late;
                }
            }
        }
        outcome
    }
}
