//! The benchmarks, all in the release profile. Each fails if it misses its target.

mod chips;
mod cost;
mod crowd;
mod probe;
mod program;
mod pytest;
mod report;
mod scale;
mod scenarios;
mod telemetry;

use anyhow::{Result, bail, ensure};

pub use self::program::{Shakedown, given};
use crate::chip::Chip;
use crate::firmware;
use crate::shell::{cargo, root, run};

type Benchmark = (&'static str, fn() -> Result<()>);

const ALL: &[Benchmark] = &[
    ("cpu", || cargo_bench("cpu")),
    ("xtensa", || cargo_bench("xtensa")),
    ("speed", || cargo_bench("speed")),
    ("first-round", scenarios::first_round),
    ("four-players", scenarios::four_players),
    ("suite", scenarios::suite),
    ("idle", scenarios::idle),
    ("telemetry", telemetry::a_day),
    ("start", scenarios::start),
    ("pytest", pytest::against_yaml),
    ("boards", crowd::boards),
    ("chips", chips::against_the_c3),
    ("recording", report::cost),
    ("report-size", report::size),
    ("scale", scale::ten_times),
    ("probe", probe::screens),
    ("classic", || cargo_bench("classic")),
    ("load", || cargo_bench("load")),
];

/// Runs those named, or all.
pub fn bench(names: &[&str]) -> Result<()> {
    let known: Vec<_> = ALL.iter().map(|(name, _)| *name).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        bail!(
            "no such benchmark: `{unknown}`; they are {}",
            known.join(", ")
        );
    }
    if given().is_none() {
        firmware::build(Chip::Esp32c3, &[])?;
        crate::build_server()?;
    }
    let mut missed = Vec::new();
    for (name, measure) in ALL {
        if names.is_empty() || names.contains(name) {
            missed.extend(measure().err().map(|error| format!("{name}: {error}")));
            println!();
        }
    }
    ensure!(missed.is_empty(), missed.join("\n"));
    Ok(())
}

fn cargo_bench(name: &str) -> Result<()> {
    run(cargo(&root()).args(["bench", "--quiet", "--workspace", "--bench", name]))
}
