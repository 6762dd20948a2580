//! The benchmarks, all in the release profile. Each fails if it misses its target.

mod baseline;
mod cells;
mod chips;
mod cold;
mod cost;
mod crowd;
mod exact;
mod loads;
mod options;
mod probe;
mod pytest;
mod report;
mod scale;
mod scenarios;
mod steady;
mod stopwatch;
mod support;
mod telemetry;

use anyhow::{Result, bail, ensure};

use self::options::Options;
use crate::chip::Chip;
use crate::firmware;
use crate::shell::{cargo, given, root, run};

type Benchmark = (&'static str, fn(&Options) -> Result<()>);

const ALL: &[Benchmark] = &[
    ("cpu", |_| cargo_bench("cpu")),
    ("xtensa", |_| cargo_bench("xtensa")),
    ("speed", |_| cargo_bench("speed")),
    ("first-round", |_| scenarios::first_round()),
    ("four-players", |_| scenarios::four_players()),
    ("suite", |_| scenarios::suite()),
    ("idle", |_| scenarios::idle()),
    ("telemetry", |_| telemetry::a_day()),
    ("start", |_| scenarios::start()),
    ("pytest", |_| pytest::against_yaml()),
    ("boards", |_| crowd::boards()),
    ("chips", |_| chips::against_the_c3()),
    ("images", steady::waiting_images),
    ("wired", steady::wired_boards),
    ("bluetooth", steady::idle_links),
    ("baseline-loads", baseline::loads),
    ("baseline-game", baseline::game),
    ("baseline-suite", baseline::suite),
    ("baseline-explore", baseline::explore),
    ("baseline-cold", cold::first_command),
    ("cells", cells::table),
    ("exact", exact::check),
    ("recording", |_| report::cost()),
    ("report-size", |_| report::size()),
    ("scale", |_| scale::ten_times()),
    ("probe", |_| probe::screens()),
    ("classic", |_| cargo_bench("classic")),
    ("load", |_| cargo_bench("load")),
];

/// Runs those named, or all.
pub fn bench(words: &[&str]) -> Result<()> {
    let (names, options) = Options::parse(words)?;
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
            let outcome = measure(&options);
            missed.extend(outcome.err().map(|error| format!("{name}: {error:#}")));
            println!();
        }
    }
    ensure!(missed.is_empty(), missed.join("\n"));
    Ok(())
}

fn cargo_bench(name: &str) -> Result<()> {
    run(cargo(&root()).args(["bench", "--quiet", "--workspace", "--bench", name]))
}
