//! The one source of time, in milliseconds.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::UNIX_EPOCH;

pub enum Clock {
    /// Since 1970, so that stored deadlines outlive the process.
    System,
    /// The latest time that any request has claimed.
    Test(AtomicU64),
}

impl Clock {
    pub fn new(test: bool) -> Self {
        if test {
            Self::Test(AtomicU64::new(0))
        } else {
            Self::System
        }
    }

    pub fn is_test(&self) -> bool {
        matches!(self, Self::Test(_))
    }

    pub fn now(&self) -> u64 {
        match self {
            Self::System => UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64,
            Self::Test(latest) => latest.load(Ordering::Relaxed),
        }
    }

    /// Moves a test clock forward, never back.
    pub fn advance_to(&self, claimed: u64) {
        if let Self::Test(latest) = self {
            latest.fetch_max(claimed, Ordering::Relaxed);
        }
    }
}
