//! Boards that wait for each other's Bluetooth LE packets.

use super::World;
use crate::radio::ble;

impl World {
    /// Hands each board the others' packets, and tells it how far those are complete.
    pub(super) fn exchange_packets(&mut self) {
        if !(self.boards.iter()).any(|board| board.air_ref().needs_other_boards()) {
            return;
        }
        ble::deliver(&mut self.boards, |board| {
            let now = board.now();
            (board.air(), now)
        });
        ble::set_promises(
            &mut self.boards,
            |board| board.air(),
            // An edge may wake a wired board at any time.
            |index, board| match self.wires.joins(index) {
                true => board.now(),
                false => board.now().max(board.next_action()),
            },
        );
    }

    /// Runs all boards to the world's time, unless one halts.
    pub(super) fn catch_up(&mut self) {
        loop {
            self.wires.run(&mut self.boards, self.now, None);
            let is_free = |board| !self.wires.joins(board);
            self.scheduler.run(&mut self.boards, self.now, is_free);
            let boards = || self.boards.iter();
            let halted_at = boards().filter_map(|it| it.halted_at()).min();
            self.now = halted_at.map_or(self.now, |at| at.min(self.now));
            // One that waits also stops those that are wired to it.
            if !boards().any(|it| it.waits_for_packets()) || boards().all(|it| it.now() >= self.now)
            {
                return;
            }
            self.exchange_packets();
        }
    }
}
