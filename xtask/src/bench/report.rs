//! What `run --report` costs, in time and in bytes.

use std::fs;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};

use super::support::median;
use crate::program::Shakedown;
use crate::shell::root;

/// One scenario with a server and two boards; and a game with little else than screens.
const TIMED: [&str; 2] = ["scenarios/armada/first-round.yaml", "scenarios/classic"];
const REPORT: &str = "build/bench/report";
const PAIRS: usize = 7;
const MOST_PERCENT: f64 = 10.0;
const MOST_MB_FOR_100: f64 = 20.0;

pub fn cost() -> Result<()> {
    let shakedown = Shakedown::find()?;
    let seconds = |arguments: &[&str]| {
        let began = Instant::now();
        shakedown.events(&[arguments, &["--jobs=1"]].concat())?;
        anyhow::Ok(began.elapsed().as_secs_f64())
    };
    println!("recording, on one thread; median of {PAIRS} pairs of runs");
    let mut worst = f64::MIN;
    for path in TIMED {
        let pair = || Ok((seconds(&[path])?, seconds(&[path, "--report", REPORT])?));
        let (without, with) = median(PAIRS, pair, |(without, with)| with / without)?;
        let percent = 100.0 * (with / without - 1.0);
        println!(
            "  {path}: {without:.3} s, and {with:.3} s with a report: {percent:+.1}%  (under {MOST_PERCENT})"
        );
        worst = worst.max(percent);
    }
    ensure!(worst < MOST_PERCENT, "recording costs too much");
    Ok(())
}

pub fn size() -> Result<()> {
    let events = Shakedown::find()?.events(&["--report", REPORT])?;
    let finished = events
        .iter()
        .filter(|it| it["event"] == "scenario-finished");
    let (count, megabytes) = (finished.count(), bytes(&root().join(REPORT))? as f64 / 1e6);
    let for_100 = megabytes * 100.0 / count as f64;
    println!("the report of the handheld's {count} scenarios");
    println!("  {megabytes:.1} MB: {for_100:.1} MB for 100  (under {MOST_MB_FOR_100})");
    ensure!(for_100 < MOST_MB_FOR_100, "the report is too large");
    Ok(())
}

fn bytes(path: &Path) -> Result<u64> {
    if !path.is_dir() {
        return Ok(path.metadata()?.len());
    }
    fs::read_dir(path)?.map(|entry| bytes(&entry?.path())).sum()
}
