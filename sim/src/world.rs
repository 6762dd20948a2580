//! Several boards on one clock and one network.

use std::time::Duration;

use crate::board::{Board, BoardSpec};
use crate::net::{Gateway, GatewayError, LATENCY, Network, Outcome};
use crate::random::Random;
use crate::time::Time;

/// A paced connection is not read while its board has this much still to take.
const MAX_BACKLOG: usize = 64 * 1024;

/// Boards run one after another for a few milliseconds, and then meet at the gateway. How a caller
/// cuts the run into calls changes nothing in it.
pub struct World {
    now: Time,
    boards: Vec<Board>,
    gateway: Gateway,
}

impl World {
    /// Switches the boards on. All that is random in the run follows from `seed`.
    pub fn new(seed: u64, boards: &[BoardSpec], network: Network) -> Self {
        let (gateway, mut random) = (Gateway::new(network), Random::new(seed));
        let board = |(index, spec)| Board::new(spec, index, gateway.names().clone(), random.fork());
        Self {
            now: Time::ZERO,
            boards: boards.iter().enumerate().map(board).collect(),
            gateway,
        }
    }

    pub fn now(&self) -> Duration {
        self.now.into()
    }

    /// Whether traffic was paced to the wall clock, so that the run may not repeat exactly.
    pub fn was_paced(&self) -> bool {
        self.gateway.was_paced()
    }

    pub fn board(&self, index: usize) -> &Board {
        &self.boards[index]
    }

    pub fn board_mut(&mut self, index: usize) -> &mut Board {
        &mut self.boards[index]
    }

    /// Runs to `deadline`. It returns early right at a console byte of the board `watch`, and
    /// within 5 ms of a reset or an exception on any board. It goes no further than a halted one.
    pub fn run_until(
        &mut self,
        deadline: Duration,
        watch: Option<usize>,
    ) -> Result<(), GatewayError> {
        let faults = |world: &Self| world.boards.iter().map(Board::faults).sum::<usize>();
        let (deadline, known_faults) = (Time::from(deadline).min(Time::LAST), faults(self));
        while self.now < deadline && faults(self) == known_faults {
            let horizon = deadline.min(self.now + LATENCY);
            let printed_at = watch.and_then(|board| self.boards[board].run_until(horizon, true));
            self.now = printed_at.map_or(horizon, |at| at.min(horizon));
            for board in &mut self.boards {
                board.run_until(self.now, false);
            }
            let halted_at = self.boards.iter().filter_map(Board::halted_at).min();
            self.now = self.now.min(halted_at.unwrap_or(Time::NEVER));
            self.meet()?;
            if printed_at.or(halted_at).is_some() {
                break;
            }
        }
        Ok(())
    }

    fn meet(&mut self) -> Result<(), GatewayError> {
        let mut messages = Vec::new();
        for (index, board) in self.boards.iter_mut().enumerate() {
            messages.extend(std::iter::from_fn(|| {
                Some((index, board.link().take_message(self.now)?))
            }));
        }
        messages.sort_by_key(|(board, message)| (message.at, *board));
        for (board, message) in messages {
            let outcome = self.gateway.handle(board, message)?;
            self.hand_over(board, outcome);
        }
        if self.gateway.pace(self.now) {
            for board in 0..self.boards.len() {
                if self.boards[board].link().backlog() < MAX_BACKLOG {
                    let outcome = self.gateway.collect(board, self.now);
                    self.hand_over(board, outcome);
                }
            }
        }
        Ok(())
    }

    fn hand_over(&mut self, board: usize, outcome: Outcome) {
        let link = self.boards[board].link();
        outcome
            .messages
            .into_iter()
            .for_each(|message| link.post(message));
        outcome
            .events
            .into_iter()
            .for_each(|(at, event)| link.report(at, event));
    }
}
