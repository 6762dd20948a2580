//! Serial peers, which the console's methods can use in place of the console.

use std::time::Duration;

use super::Board;
use super::console::{Output, find_anywhere};
use crate::devices::{Monitor, Port};
use crate::diagnostics::{Outcome, Problem, Stop};
use crate::testbed::operation::Poll;
use crate::testbed::parts::{self, PEER};
use crate::testbed::{Groups, Operation, Pattern};

const NO_PEERS_ON_UNITS: &str = "only the simulator has serial peers";
pub(super) const POLL: Poll = Poll::Every(Duration::from_millis(1));

impl Board<'_> {
    /// The same board, whose `*_serial` methods use the serial peer with this id in place of the
    /// console.
    pub fn port<'a>(&'a mut self, id: &'a str) -> Board<'a> {
        self.maybe_port(Some(id))
    }

    pub(crate) fn maybe_port<'a>(&'a mut self, id: Option<&'a str>) -> Board<'a> {
        let mut operation = self.operation.reborrow();
        operation.port = id;
        Board::new(operation)
    }
}

/// Looks after the last match, and moves that on.
pub(super) fn claim(
    port: &mut Port,
    has_paused: bool,
    (pattern, matches_anywhere): (&Pattern, bool),
    searched: &mut Option<usize>,
) -> Option<Groups> {
    let output = Output {
        console: &port.output,
        start: port.matched,
        line_start: port.line_start,
        has_paused,
    };
    let (groups, end) = output.search(pattern, matches_anywhere, searched)?;
    port.matched = end;
    Some(groups)
}

impl Operation<'_> {
    fn peer(&mut self, id: &str) -> Outcome<&mut Port> {
        parts::find(self.parts(), id, PEER)?;
        self.simulated(NO_PEERS_ON_UNITS)?;
        Ok(self.monitor().ports.entry(id.to_owned()).or_default())
    }

    pub(super) fn write_to_peer(&mut self, id: &str, bytes: &[u8]) -> Outcome {
        self.peer(id)?;
        Ok(self.simulated(NO_PEERS_ON_UNITS)?.write_port(id, bytes)?)
    }

    pub(super) fn wait_at_peer(&mut self, id: &str, wanted: (&Pattern, bool)) -> Outcome<Groups> {
        let missing = Problem::new(format!("`{id}` did not receive {}", wanted.0));
        let (mut searched, mut groups) = (None, None);
        self.wait(POLL, |operation| {
            let (now, port) = (operation.now(), operation.peer(id)?);
            let has_paused = now >= port.last_output + Monitor::PAUSE;
            groups = claim(port, has_paused, wanted, &mut searched);
            match (&groups, port.output.end()) {
                (Some(_), _) => Ok(()),
                (None, 0) => {
                    let help = "it has received nothing; its `RX` must be on the firmware's TX pin";
                    missing.clone().with("help", help).unmet()
                }
                _ => missing.clone().unmet(),
            }
        })?;
        Ok(groups.unwrap_or_default())
    }

    pub(super) fn forbid_at_peer(&mut self, id: &str, pattern: &Pattern) -> Outcome {
        let port = self.peer(id)?;
        match find_anywhere(&port.output, pattern)? {
            Some(_) => Problem::new(format!("`{id}` received {pattern}")).unmet(),
            None if port.has_bad_frames => Err(Stop::Failed(Problem::new(format!(
                "`{id}` could not read all that it was sent, so it may have been sent {pattern}"
            )))),
            None => Ok(()),
        }
    }
}
