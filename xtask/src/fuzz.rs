//! The fuzzers' longer mode: the same tests, again and again with other seeds.

use std::time::{Duration, Instant, UNIX_EPOCH};

use anyhow::{Context, Result};

use crate::chip::Chip;
use crate::firmware;
use crate::shell::{cargo, root, run};

/// The fuzzers that need only the simulator's API, and those inside the libraries.
const SELECTIONS: [[&str; 2]; 3] = [
    ["--test", "fuzz"],
    ["--lib", "fuzz::"],
    ["--lib", "::a_damaged_"],
];

pub fn fuzz(minutes: &str) -> Result<()> {
    let minutes: u32 = minutes.parse().context("give a whole number of minutes")?;
    firmware::build(Chip::Esp32c3, &["faults"])?;
    let (began, first) = (Instant::now(), UNIX_EPOCH.elapsed()?.as_millis());
    for seed in first.. {
        for [kind, name] in SELECTIONS {
            let mut test = cargo(&root());
            test.args(["test", "--quiet", "--workspace", kind, name]);
            run(test.env("PROPTEST_RNG_SEED", seed.to_string()))
                .with_context(|| format!("to repeat it, set PROPTEST_RNG_SEED={seed}"))?;
        }
        if began.elapsed() >= Duration::from_mins(minutes.into()) {
            println!("no failure with {} seeds", seed - first + 1);
            break;
        }
    }
    Ok(())
}
