//! How boards hear each other without running in short turns.
//!
//! A chip settles each packet [`NOTICE`] before it starts. So a board promises that nothing else of
//! its own starts before its next action and that time more. A board runs freely until its receiver
//! needs to know of a later time than the others have promised, and then waits for them. What it
//! receives thus depends neither on the turns nor on their order.

use super::{Air, Flight, Source};
use crate::time::Time;

/// The space between two packets, less what a board may be late by ending on a whole instruction.
pub const NOTICE: Time = Time::micros(140);

#[derive(Clone)]
pub struct OtherBoards {
    exist: bool,
    /// Whether this board has ever sent or listened.
    pub is_needed: bool,
    outgoing: Vec<Flight>,
    /// Their packets that start before this time have all been delivered.
    pub promised: Time,
}

impl Default for OtherBoards {
    fn default() -> Self {
        Self {
            exist: false,
            is_needed: false,
            outgoing: Vec::new(),
            promised: Time::NEVER,
        }
    }
}

impl OtherBoards {
    pub fn send(&mut self, flight: &Flight) {
        if self.exist {
            self.is_needed = true;
            self.outgoing.push(flight.clone());
            // It may wake one that has promised to sleep on.
            self.promised = self.promised.min(flight.end + NOTICE);
        }
    }
}

impl Air {
    /// Before the board first runs.
    pub fn share_with_other_boards(&mut self) {
        (self.others.exist, self.others.promised) = (true, Time::ZERO);
    }

    /// Whether this board has any use for [`deliver`] and [`set_promises`].
    pub fn needs_other_boards(&self) -> bool {
        self.others.exist && self.others.is_needed
    }
}

/// Hands each board what the others have sent. `air` also gives a board's time.
pub fn deliver<B>(boards: &mut [B], air: impl Fn(&mut B) -> (&mut Air, Time)) {
    for sender in 0..boards.len() {
        let outgoing = std::mem::take(&mut air(&mut boards[sender]).0.others.outgoing);
        if outgoing.is_empty() {
            continue;
        }
        let others = boards.iter_mut().enumerate();
        for (_, board) in others.filter(|(index, _)| *index != sender) {
            let (air, now) = air(board);
            for flight in &outgoing {
                let source = Source::Board(sender);
                air.insert(Flight {
                    source,
                    ..flight.clone()
                });
            }
            let oldest = air.window.map_or(now, |window| window.from.min(now));
            (air.flights).retain(|it| it.start >= oldest || !matches!(it.source, Source::Board(_)));
            air.plan();
        }
    }
}

/// After [`deliver`]. A board does nothing on its own before it `acts_at`.
pub fn set_promises<B>(
    boards: &mut [B],
    air: impl Fn(&mut B) -> &mut Air,
    acts_at: impl Fn(usize, &B) -> Time,
) {
    // Each board is promised the earliest time, but the one whose time that is gets the second.
    let mut earliest = [(Time::NEVER, usize::MAX); 3];
    for (index, board) in boards.iter().enumerate() {
        earliest[2] = (acts_at(index, board), index);
        earliest.sort_unstable();
    }
    for (index, board) in boards.iter_mut().enumerate() {
        let air = air(board);
        air.others.promised = earliest[usize::from(earliest[0].1 == index)].0 + NOTICE;
        air.plan();
    }
}
