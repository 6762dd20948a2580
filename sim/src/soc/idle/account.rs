//! Keeps the recording of loops that come to nothing to a small share of a core's work.

/// A core must run this many instructions for each that it records in vain.
const PRICE: u64 = 512;
/// It may record this many in advance.
const ALLOWANCE: i64 = 4_000;

#[derive(Clone, Copy, Default)]
pub struct Account {
    /// The count of instructions run at which it owes nothing.
    clear_at: u64,
}

impl Account {
    #[inline(always)]
    pub fn credit(&self, executed: u64) -> i64 {
        ALLOWANCE - (self.clear_at.saturating_sub(executed) / PRICE) as i64
    }

    #[inline(always)]
    pub fn charge(&mut self, recorded: i64, executed: u64) {
        self.clear_at = self.clear_at.max(executed) + PRICE * recorded as u64;
    }
}
