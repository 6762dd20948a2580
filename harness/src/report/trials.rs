//! What came of a scenario that was played many times.

use std::fmt;

use serde::Serialize;

const MOST_SHOWN: usize = 8;

#[derive(Clone, Serialize)]
pub struct Trials {
    /// Such as "12 power cuts".
    pub what: String,
    pub count: usize,
    /// Some seeds pass, and others fail.
    pub depends_on_luck: bool,
    /// For each trial that failed, the flags that repeat it.
    pub failed: Vec<String>,
}

impl fmt::Display for Trials {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { what, failed, .. } = self;
        if failed.is_empty() {
            return write!(f, "tried with {what}");
        }
        write!(f, "tried with {what}, and {} failed", failed.len())?;
        if self.depends_on_luck {
            write!(f, ", so it depends on luck")?;
        }
        write!(f, ": {}", failed[..failed.len().min(MOST_SHOWN)].join(", "))?;
        match failed.len().saturating_sub(MOST_SHOWN) {
            0 => Ok(()),
            more => write!(f, " and {more} more"),
        }
    }
}
