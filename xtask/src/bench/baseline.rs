//! This build against another, such as the last release. The two take turns, so that both meet the
//! same conditions.

use std::path::Path;

use anyhow::{Result, ensure};

use super::loads::{FEATURES, IMAGES, Load, Size};
use super::options::Options;
use super::scenarios::{FOUR_PLAYERS, RUNS};
use super::steady;
use super::stopwatch::{Stopwatch, number};
use super::support::median;
use crate::chip::Chip;
use crate::program::Shakedown;
use crate::shell::{cargo, command, given, root, run};

/// On the ESP32-C3.
const LOADS: [&str; 7] = [
    "wifi-idle",
    "tasmota",
    "esphome",
    "micropython",
    "polled-pin",
    "soft-i2c",
    "stuck-i2c",
];
const LEAST_MEAN_GAIN: f64 = 3.0;
const LEAST_SCENARIOS_GAIN: f64 = 1.5;
const LEAST_EXPLORE_GAIN: f64 = 2.0;

/// The two figures of the pair whose ratio is the median.
fn in_turns<T: Copy>(
    runs: usize,
    [ours, theirs]: [T; 2],
    measure: impl Fn(T) -> Result<f64>,
) -> Result<[f64; 2]> {
    let pair = || Ok([measure(ours)?, measure(theirs)?]);
    median(runs, pair, |[ours, theirs]| ours / theirs)
}

pub fn loads(options: &Options) -> Result<()> {
    let Some(baseline) = &options.baseline else {
        println!("skipped: the loads against a baseline, which need --baseline");
        return Ok(());
    };
    let (shakedown, mut gains) = (Shakedown::find()?, Vec::new());
    println!(
        "times real time against the baseline's, median of {} pairs of runs",
        steady::RUNS
    );
    let mut loads = Load::selected(FEATURES, options)?;
    loads.extend(Load::selected(IMAGES, options)?);
    loads.retain(|load| load.chip == Chip::Esp32c3 && LOADS.contains(&&*load.name));
    for load in loads {
        let Some(project) = load.project(Size::Large, options)? else {
            continue;
        };
        let speed =
            |program| Ok(steady::speed(program, &project, options.clock)?.times_real_time());
        let [ours, theirs] = in_turns(steady::RUNS, [&*shakedown.0, baseline], speed)?;
        let gain = ours / theirs;
        println!("  {ours:8.1} against {theirs:8.1}: {gain:6.2} times as fast  {load}");
        gains.push(gain);
    }
    ensure!(!gains.is_empty(), "nothing was measured");
    let (count, all) = (gains.len(), LOADS.len());
    let mean = gains.iter().product::<f64>().powf(1.0 / count as f64);
    println!(
        "  geometric mean of {count} of {all}: {mean:.2}  (at least {LEAST_MEAN_GAIN}, and none slower)"
    );
    ensure!(gains.iter().all(|gain| *gain >= 1.0), "a load is slower");
    ensure!(mean >= LEAST_MEAN_GAIN, "too slow");
    Ok(())
}

pub fn game(options: &Options) -> Result<()> {
    scenarios(options, "the four-player game", &[FOUR_PLAYERS])
}

pub fn suite(options: &Options) -> Result<()> {
    scenarios(options, "the whole suite", &[])
}

fn scenarios(options: &Options, what: &str, paths: &[&str]) -> Result<()> {
    let arguments = [&["run"], paths].concat();
    let seconds = |mut watch: Stopwatch| watch.finish();
    let Some([ours, theirs]) = compare(options, what, RUNS, &arguments, seconds)? else {
        return Ok(());
    };
    let gain = theirs / ours;
    println!(
        "  {ours:.2} s against {theirs:.2} s: {gain:.2} times as fast  (at least {LEAST_SCENARIOS_GAIN})"
    );
    ensure!(gain >= LEAST_SCENARIOS_GAIN, "too slow");
    Ok(())
}

pub fn explore(options: &Options) -> Result<()> {
    let virtual_seconds = |mut watch: Stopwatch| {
        let mut milliseconds = 0.0;
        loop {
            let event = watch.wait_for_event("finished\"")?;
            match event["event"].as_str() {
                Some("finished") => break,
                _ => milliseconds += number(&event, "virtual_ms")?,
            }
        }
        watch.finish().map(|_| milliseconds / 1000.0)
    };
    let (what, arguments) = ("a minute of `explore`", ["explore", "--for=1min"]);
    let Some([ours, theirs]) = compare(options, what, 1, &arguments, virtual_seconds)? else {
        return Ok(());
    };
    let gain = ours / theirs;
    println!(
        "  {ours:.0} s of virtual time against {theirs:.0} s: {gain:.2} times as much  (at least {LEAST_EXPLORE_GAIN})"
    );
    ensure!(gain >= LEAST_EXPLORE_GAIN, "too slow");
    Ok(())
}

/// Each build runs in its own checkout, on its own scenarios, firmware and server.
fn compare(
    options: &Options,
    what: &str,
    runs: usize,
    arguments: &[&str],
    measure: impl Fn(Stopwatch) -> Result<f64>,
) -> Result<Option<[f64; 2]>> {
    let (Some(baseline), Some(checkout)) = (&options.baseline, &options.baseline_checkout) else {
        println!(
            "skipped: {what} against a baseline, which needs --baseline and --baseline-checkout"
        );
        return Ok(None);
    };
    if given().is_none() {
        run(cargo(checkout).args(["xtask", "build"]))?;
    }
    println!("{what} against the baseline, median of {runs} pairs of runs");
    let once = |(program, folder): (&Path, &Path)| {
        let mut command = command(program, folder);
        command
            .args(arguments)
            .args(["--no-build", "--format=json"]);
        measure(Stopwatch::start(command, options.clock)?)
    };
    let (shakedown, root) = (Shakedown::find()?, root());
    in_turns(runs, [(&*shakedown.0, &*root), (baseline, checkout)], once).map(Some)
}
