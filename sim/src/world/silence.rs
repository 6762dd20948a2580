//! How long a wired board that is in a wait loop will make no edge.

use crate::board::Board;
use crate::time::Time;

/// A look at a loop costs as much as some dozens of short turns.
const MAX_BACKOFF: u32 = 1 << 10;

#[derive(Clone, Default)]
pub struct Silence {
    until: Time,
    /// The turns to let pass before the next look, and how many that were after the last.
    backoff: u32,
    last_backoff: u32,
}

impl Silence {
    /// Unless an edge reaches the board, it changes no pin before this time.
    pub fn until(&self, board: &Board) -> Time {
        self.until.max(board.quiet_until())
    }

    /// Something has reached the board that may end its loop.
    pub fn end(&mut self) {
        self.until = Time::ZERO;
    }

    /// After a turn that the other boards have cut short of `end`.
    pub fn renew(&mut self, board: &mut Board, end: Time) {
        if self.until > board.now() || board.is_asleep() {
            return;
        }
        if self.backoff > 0 {
            self.backoff -= 1;
        } else if let Some(until) = board.waits_until(end) {
            (self.until, self.last_backoff) = (until, 0);
        } else {
            // It grows by uneven steps, so that the looks fall on different places in a loop.
            self.backoff = self.last_backoff;
            self.last_backoff = (self.last_backoff * 3 / 2 + 1).min(MAX_BACKOFF);
        }
    }
}
