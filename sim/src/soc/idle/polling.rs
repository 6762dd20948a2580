//! Which register the firmware keeps reading, for the explanation of a hang.

use super::LoopAccess;

/// Reads that are further apart than this are no polling.
pub const MAX_GAP: u64 = 1_000;
/// After this many cycles of polling, the firmware is said to be waiting for the register.
pub const LASTING: u64 = 10_000;

#[derive(Clone, Default)]
pub struct Polling<S> {
    /// The register, and the cycle in which the polling began.
    polled: Option<(u32, u64)>,
    polled_at: u64,
    /// A loop that watches a clock ends by itself.
    clock_read_at: Option<u64>,
    /// The core at that access.
    snapshot: S,
}

impl<S> Polling<S> {
    /// An access has been repeated for long, since the cycle `began`.
    #[inline]
    pub fn note(&mut self, access: LoopAccess, began: u64, now: u64, snapshot: impl FnOnce() -> S) {
        let LoopAccess::Load(address) = access else {
            return self.clock_read_at = Some(now);
        };
        if self.polled != Some((address, began)) {
            if self.polled.is_some() && now - self.polled_at <= MAX_GAP {
                return;
            }
            (self.polled, self.snapshot) = (Some((address, began)), snapshot());
        }
        self.polled_at = now;
    }

    /// The accesses of the last `period` have been repeated in the cycles that were skipped.
    #[inline]
    pub fn follow_skip(&mut self, now: u64, period: u64, skipped: u64) {
        for at in [&mut self.polled_at]
            .into_iter()
            .chain(&mut self.clock_read_at)
        {
            if now - *at <= period {
                *at += skipped;
            }
        }
    }

    /// The register that is being polled, and from where.
    pub fn at(&self, now: u64) -> Option<(u32, &S)> {
        let is_recent = |time| now - time <= MAX_GAP;
        let (address, _) = self.polled?;
        (is_recent(self.polled_at) && !self.clock_read_at.is_some_and(is_recent))
            .then_some((address, &self.snapshot))
    }
}
