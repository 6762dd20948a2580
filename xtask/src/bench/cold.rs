//! The README's first command in a new clone, against the baseline's in a clone of its own.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use super::options::Options;
use super::stopwatch::{Clock, Stopwatch};
use crate::shell::{cargo, root, run};

pub fn first_command(options: &Options) -> Result<()> {
    let Some(baseline) = &options.baseline_checkout else {
        println!("skipped: the first command from cold, which needs --baseline-checkout");
        return Ok(());
    };
    println!("the README's first command in a new clone, without downloads; one run each");
    let ours = seconds(&root(), options.clock)?;
    let theirs = seconds(baseline, options.clock)?;
    let ratio = ours / theirs;
    println!("  {ours:.0} s against {theirs:.0} s: {ratio:.2} times the time  (at most 1)");
    ensure!(ratio <= 1.0, "too slow");
    Ok(())
}

fn seconds(checkout: &Path, clock: Clock) -> Result<f64> {
    // Not under `build/`, where cargo would also read this checkout's configuration.
    let clone = std::env::temp_dir().join(format!("shakedown-cold-{}", std::process::id()));
    run(Command::new("git")
        .args(["clone", "--quiet"])
        .arg(checkout)
        .arg(&clone))?;
    let seconds = in_clone(&clone, clock);
    fs::remove_dir_all(&clone)?;
    seconds
}

fn in_clone(clone: &Path, clock: Clock) -> Result<f64> {
    for workspace in [clone, &clone.join("firmware")] {
        run(cargo(workspace).args(["fetch", "--quiet"]))?;
    }
    let readme = fs::read_to_string(clone.join("README.md"))?;
    let line = readme.lines().find_map(|line| line.strip_prefix("cargo "));
    let words = line
        .context("the README has no command")?
        .split_whitespace();
    let mut command = cargo(clone);
    command.args(words.take_while(|word| *word != "#"));
    command
        .env_remove("CARGO_TARGET_DIR")
        .env_remove("RUSTC_WRAPPER");
    Stopwatch::start(command, clock)?.finish()
}
