//! The probe's serial line.

use anyhow::{Context, Result, ensure};

use crate::program::Shakedown;

const SLOWEST_SCREEN_MS: u64 = 1000;

/// How long the screen of each of the suite's snapshots takes to cross the line, in virtual time.
pub fn screens() -> Result<()> {
    let events = Shakedown::find()?.events(&["--check-probe"])?;
    let times = events.iter().map(|event| event["transfer_ms"].as_u64());
    let mut times: Vec<_> = times.flatten().collect();
    times.sort_unstable();
    let slowest = *times.last().context("no screen was sent")?;
    let (count, median) = (times.len(), times[times.len() / 2]);
    println!("a whole screen through the probe at 115200 baud, at {count} snapshots");
    println!("  median {median} ms, slowest {slowest} ms  (under {SLOWEST_SCREEN_MS})");
    ensure!(slowest < SLOWEST_SCREEN_MS, "too slow");
    Ok(())
}
