//! The benchmarks, all in the release profile. Each fails if it misses its target.

use anyhow::{Context, Result, bail, ensure};

use crate::firmware;
use crate::shell::{cargo, json_lines, output, root, run};

const ALL: [&str; 5] = ["speed", "first-round", "probe", "classic", "load"];
const FIRST_ROUND: &str = "scenarios/armada/first-round.yaml";
const LEAST_SPEED_UP: f64 = 5.0;
const SLOWEST_SCREEN_MS: u64 = 1000;
const RUNS: usize = 5;

/// Runs those named, or all.
pub fn bench(names: &[&str]) -> Result<()> {
    if let Some(unknown) = names.iter().find(|name| !ALL.contains(name)) {
        bail!(
            "no such benchmark: `{unknown}`; they are {}",
            ALL.join(", ")
        );
    }
    firmware::build(&[])?;
    crate::build_server()?;
    let mut missed = Vec::new();
    for &name in if names.is_empty() { &ALL } else { names } {
        let outcome = match name {
            "first-round" => first_round(),
            "probe" => probe(),
            _ => run(cargo(&root()).args(["bench", "--quiet", "--workspace", "--bench", name])),
        };
        missed.extend(outcome.err().map(|error| format!("{name}: {error}")));
        println!();
    }
    ensure!(missed.is_empty(), missed.join("\n"));
    Ok(())
}

fn first_round() -> Result<()> {
    let mut runs = (0..RUNS)
        .map(|_| play(FIRST_ROUND))
        .collect::<Result<Vec<_>>>()?;
    runs.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (virtual_ms, wall_ms) = runs[RUNS / 2];
    let speed_up = virtual_ms / wall_ms;
    println!("{FIRST_ROUND}, median of {RUNS} runs");
    println!(
        "  {virtual_ms:.0} ms of virtual time in {wall_ms:.0} ms: {speed_up:.1} times real time  (at least {LEAST_SPEED_UP})"
    );
    ensure!(speed_up >= LEAST_SPEED_UP, "too slow");
    Ok(())
}

/// A scenario's virtual time and wall time, the start of its server included.
fn play(scenario: &str) -> Result<(f64, f64)> {
    json_lines(&events(scenario)?)
        .find(|event| event["event"] == "scenario-finished")
        .and_then(|event| Some((event["virtual_ms"].as_f64()?, event["wall_ms"].as_f64()?)))
        .context("the scenario did not report its times")
}

/// How long the screen of each of the suite's snapshots takes to cross the line, in virtual time.
fn probe() -> Result<()> {
    let events = events("--check-probe")?;
    let times = json_lines(&events).filter_map(|event| event["transfer_ms"].as_u64());
    let mut times: Vec<_> = times.collect();
    times.sort_unstable();
    let slowest = *times.last().context("no screen was sent")?;
    let (count, median) = (times.len(), times[times.len() / 2]);
    println!("a whole screen through the probe at 115200 baud, at {count} snapshots");
    println!("  median {median} ms, slowest {slowest} ms  (under {SLOWEST_SCREEN_MS})");
    ensure!(slowest < SLOWEST_SCREEN_MS, "too slow");
    Ok(())
}

fn events(argument: &str) -> Result<String> {
    let mut shakedown = cargo(&root());
    shakedown.args(["run", "--quiet", "--release", "--"]);
    output(shakedown.args(["run", "--no-build", "--format=json", argument]))
}
