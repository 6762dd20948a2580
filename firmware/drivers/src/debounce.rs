//! Turns scans of bouncing contacts into one `Down` and one `Up` a press.
//!
//! A press counts from the first scan that sees it, which makes the answer quick. Waiting is
//! measured in time, not in scans, so the pause while a flash sector is erased loses nothing.

use crate::keys::Contact;

/// How often to scan while the debouncer is not idle.
pub const SCAN_PERIOD_MS: u64 = 4;
/// Longer than a contact bounces, by a scan or more. A release is reported this late.
pub const SETTLE_MS: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edge {
    Down,
    Up,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum State {
    #[default]
    Open,
    /// For a while after it is reported down, whatever it reads is bounce.
    Closing { down: u64, last_closed: u64 },
    /// Read closed at this time, the last scan's.
    Held(u64),
    /// Has read open ever since it read closed at this time.
    Opening(u64),
}

impl State {
    fn step(&mut self, now: u64, is_closed: bool) -> Option<Edge> {
        let has_settled = |since| now >= since + SETTLE_MS;
        let closing = |down| Self::Closing {
            down,
            last_closed: now,
        };
        let (next, edge) = match (*self, is_closed) {
            (Self::Open, true) => (closing(now), Some(Edge::Down)),
            (Self::Open, false) => return None,
            (Self::Closing { down, .. }, true) if !has_settled(down) => (closing(down), None),
            (Self::Closing { down, .. }, false) if !has_settled(down) => return None,
            (Self::Closing { last_closed, .. }, false) => (Self::Opening(last_closed), None),
            (Self::Opening(since), _) if has_settled(since) => (Self::Open, Some(Edge::Up)),
            (Self::Held(since) | Self::Opening(since), false) => (Self::Opening(since), None),
            (_, true) => (Self::Held(now), None),
        };
        *self = next;
        edge
    }
}

#[derive(Debug, Default)]
pub struct Debouncer([State; Contact::COUNT]);

impl Debouncer {
    /// Takes a scan, and reports what has changed.
    pub fn update(
        &mut self,
        now_ms: u64,
        is_closed: impl Fn(Contact) -> bool,
        mut report: impl FnMut(Contact, Edge),
    ) {
        for (contact, state) in Contact::all().zip(&mut self.0) {
            // After a pause, one scan can end a press and begin the next.
            while let Some(edge) = state.step(now_ms, is_closed(contact)) {
                report(contact, edge);
            }
        }
    }

    /// Whether scanning can stop until a contact closes.
    pub fn is_idle(&self) -> bool {
        self.0.iter().all(|state| *state == State::Open)
    }
}
