//! Looks at what a board's chip has drawn.

use std::time::Duration;

use shakedown_sim::{Consumption, PowerState};

use super::{Look, Timeline, What, micros};

/// A current that stays within this factor is drawn as one level.
const SAME_LEVEL: f64 = 1.2;
/// Records are at least this part of the run so far apart, so a long run has few more of them.
const FINEST_PART: u32 = 500;

#[derive(Clone, Default)]
pub struct MeterSampler {
    /// The last record, and the last look.
    recorded: (Duration, Consumption),
    seen: (Duration, Consumption),
}

impl MeterSampler {
    pub fn look(
        &mut self,
        board: usize,
        reading: (Duration, Consumption),
        look: Look,
        timeline: &mut Timeline,
    ) {
        let current = |from: &Consumption, to: &Consumption| to.since(from).average_current();
        let before = current(&self.recorded.1, &self.seen.1).unwrap_or(0.0);
        let latest = current(&self.seen.1, &reading.1).unwrap_or(0.0);
        let has_changed = before.max(latest) > before.min(latest) * SAME_LEVEL;
        let has_room = self.seen.0 >= self.recorded.0 + self.seen.0 / FINEST_PART;
        if reading.0 > self.seen.0 && has_changed && has_room {
            self.record(board, timeline);
        }
        self.seen = reading;
        if look == Look::Last {
            self.record(board, timeline);
        }
    }

    fn record(&mut self, board: usize, timeline: &mut Timeline) {
        let (at, drawn) = self.seen;
        if at > std::mem::replace(&mut self.recorded, self.seen).0 {
            let states = PowerState::ALL.map(|state| {
                let time = micros(drawn.time_in(state));
                (state.name(), time, drawn.charge_in(state) as f32)
            });
            let states = states.into_iter().filter(|it| it.1 > 0).collect();
            timeline.add(at, Some(board), What::Meter { states });
        }
    }
}
