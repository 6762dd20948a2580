//! What it takes to run a board in step with those that are wired to it.

use super::Board;
use super::soc::with_soc;
use crate::circuit::{Drive, DriveChange};
use crate::time::Time;

impl Board {
    /// Does one thing that is due, or runs a little towards `limit`. Tells whether it printed.
    pub(crate) fn act(&mut self, limit: Time) -> bool {
        let (now, next_event) = (self.now(), self.outside.next_event());
        if now >= next_event {
            self.advance_environment(now);
            return self.outside.drain_console(now);
        }
        let limit = limit.min(self.outside.air.known_until());
        let until = limit.min(next_event);
        if let Some(clock) = &mut self.off_at {
            *clock = until;
            return false;
        }
        let outside = &mut self.outside;
        with_soc!(&mut self.soc, soc => {
            soc.catch_up_or_step(until, outside);
            // These are the places where a stimulus may follow.
            if soc.now() >= limit.min(outside.next_event()) || outside.circuit.has_drive_changes() {
                // When a frame becomes known depends on the slices, so the link has no say.
                soc.run_ahead(outside.circuit.next_event().min(outside.brownout.due));
            }
        });
        false
    }

    /// Unless an edge reaches it, it will change no pin before this time.
    pub(crate) fn quiet_until(&self) -> Time {
        self.next_action().min(self.outside.air.known_until())
    }

    /// The same, unless a Bluetooth packet of which it does not know yet reaches it.
    pub(crate) fn next_action(&self) -> Time {
        let chip = self.off_at.map_or_else(
            || with_soc!(&self.soc, soc => soc.quiet_until()),
            |_| Time::NEVER,
        );
        chip.min(self.outside.next_event())
    }

    /// Whether its chip is off, or waits for an interrupt.
    pub(crate) fn is_asleep(&self) -> bool {
        self.off_at.is_some() || with_soc!(&self.soc, soc => soc.is_idle())
    }

    /// As [`quiet_until`](Self::quiet_until), for a board that is in a wait loop. It looks as far
    /// as `end`, and takes longer.
    pub(crate) fn waits_until(&mut self, end: Time) -> Option<Time> {
        let until = (end.min(self.outside.next_event())).min(self.outside.air.known_until());
        with_soc!(&mut self.soc, soc => soc.waits_until(until))
    }

    pub(crate) fn drive_external(&mut self, pin: usize, drive: Drive) {
        self.outside.circuit.drive_external(self.now(), pin, drive);
        self.sense_pads();
    }

    pub(crate) fn take_drive_changes(&mut self) -> impl ExactSizeIterator<Item = DriveChange> {
        self.outside.circuit.take_drive_changes()
    }
}
