//! Runs one of the project's commands beside the boards.

use std::thread;
use std::time::{Duration, Instant};

use super::Board;
use crate::diagnostics::{Outcome, Stop};
use crate::input::duration;
use crate::services::command::{RunningCommand, forwarded_ports};
use crate::testbed::{DEFAULT_TIMEOUT, Kind, Operation, Result};

/// The virtual time between two looks at a command that waits.
const SLICE: Duration = Duration::from_millis(10);
const NO_FORWARDS_TO_UNITS: &str = "a port can be forwarded only to a simulated board";

impl Board<'_> {
    /// Runs one of the project's commands, which must succeed, and returns what it has printed. Its
    /// forwarded ports lead to this board. Virtual time passes only while it waits.
    #[track_caller]
    pub fn run(&mut self, command: &str) -> Result<String> {
        self.operation
            .call(Kind::Wait, |it| it.run_command(command))
    }
}

impl Operation<'_> {
    fn run_command(&mut self, name: &str) -> Outcome<String> {
        let words = self.testbed.commands.get(name)?.to_vec();
        if forwarded_ports(&words).next().is_some() {
            self.simulated(NO_FORWARDS_TO_UNITS)?;
        }
        let (limit, testbed) = (self.time_limit(), &mut *self.testbed);
        let earlier = (0..self.board).filter(|&it| testbed.rig.simulated(it).is_some());
        let (board, patience) = (earlier.count(), limit.max(DEFAULT_TIMEOUT));
        // What it does to the services or to files cannot be repeated for a checkpoint.
        testbed.has_other_traffic = true;
        testbed.rig.note_input_to_all();
        let mut command = (testbed.services).start_command((name, &words), board, patience)?;
        self.await_end(&mut command)?;
        let output = command.finish();
        drop(command);
        self.settle()?;
        output.inspect(|it| self.testbed.rig.secrets.overhear(it.as_bytes()))
    }

    fn await_end(&mut self, command: &mut RunningCommand) -> Outcome {
        let (limit, began) = (self.time_limit(), self.now());
        self.testbed.services.settle(began)?;
        while !command.has_ended() {
            if self.now() >= began + limit {
                self.testbed.has_timed_out = true;
                let what = format!("had not ended after {}", duration::show(limit));
                return Err(Stop::Failed(command.problem(&what)));
            }
            let (settles, started) = (self.testbed.services.traffic(), Instant::now());
            self.pass(SLICE)?;
            // It may be sleeping by the wall clock, which virtual time must not outrun.
            if self.testbed.services.traffic() == settles {
                thread::sleep(SLICE.saturating_sub(started.elapsed()));
            }
            self.testbed.has_waited_for_server |= !command.has_slept();
        }
        Ok(())
    }
}
