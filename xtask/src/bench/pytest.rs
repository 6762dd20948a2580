//! What a step and a test cost from pytest, against the same from YAML. Each figure is the
//! difference between a small run and a large one, so starting Python is no part of it.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::support::{median, scratch};
use crate::shell::output;
use crate::wheel::Environment;

const RUNS: usize = 5;
const MOST_MS_A_STEP: f64 = 0.5;
const MOST_MS_A_TEST: f64 = 50.0;
/// Tests, and the steps of each.
const SMALL: (usize, usize) = (1, 1);
const MANY_STEPS: (usize, usize) = (1, 20_001);
const MANY_TESTS: (usize, usize) = (101, 1);

pub fn against_yaml() -> Result<()> {
    let environment = Environment::with_wheel("release")?;
    let seconds = |line: &str| {
        let once = || {
            let began = Instant::now();
            output(&mut environment.command(line)?).map(|_| began.elapsed().as_secs_f64())
        };
        median(RUNS, once, |it| *it)
    };
    let both = |(tests, steps): (usize, usize)| {
        let folder = format!("pytest/{tests}-{steps}");
        let yaml = format!("steps:\n{}", "  - delay: 100us\n".repeat(steps));
        for test in 0..tests {
            scratch(&format!("{folder}/{test}.yaml"), &yaml)?;
        }
        let python = format!(
            "import pytest\n\n@pytest.mark.parametrize('_', range({tests}))\n\
             def test(board, _):\n    for _ in range({steps}):\n        board.delay('100us')\n"
        );
        let file = scratch(&format!("{folder}/test_cost.py"), &python)?;
        let run = format!("shakedown run --no-build --no-cache --jobs=1 build/bench/{folder}");
        anyhow::Ok([
            seconds(&run)?,
            seconds(&format!("pytest --shakedown-no-build {file}"))?,
        ])
    };
    println!("pytest against YAML, on the handheld with its server; median of {RUNS} runs");
    let small = both(SMALL)?;
    println!(
        "  a whole run of one step: {:.3} s, and {:.3} s from pytest",
        small[0], small[1]
    );
    let mut is_met = true;
    for (what, size, most) in [
        ("a step", MANY_STEPS, MOST_MS_A_STEP),
        ("a test", MANY_TESTS, MOST_MS_A_TEST),
    ] {
        let (large, further) = (both(size)?, (size.0 * size.1 - 1) as f64);
        let [yaml, python] = [0, 1].map(|way| 1000.0 * (large[way] - small[way]) / further);
        let more = python - yaml;
        println!(
            "  {what}: {yaml:.3} ms, and {python:.3} ms from pytest: {more:+.3} ms  (under {most})"
        );
        is_met &= more < most;
    }
    ensure!(is_met, "pytest costs too much");
    Ok(())
}
