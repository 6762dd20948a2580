//! `cargo xtask xtensa`: the checks that need a compiler for the ESP32 and the ESP32-S3.

use anyhow::Result;

use crate::checks::DENY_WARNINGS;
use crate::chip::Chip;
use crate::firmware::{self, HANDHELD};
use crate::shell::{cargo, root, run};

/// The handheld, and the fixtures that tests and benchmarks run on these chips.
pub const BINARIES: [&str; 10] = [
    HANDHELD, "crunch", "faults", "fetch", "idle", "pitfalls", "senses", "talk", "verdicts",
    "waits",
];
/// The simulator's tests with those fixtures, but for the ones that know the ESP32-C3's own ways.
const SIMULATOR_TESTS: &str = "test --workspace --test firmware -- --skip boot:: --skip sleep::";

const RUNS: [&str; 4] = [
    "run --target esp32 --check-probe",
    "run --target esp32s3 --check-probe",
    "run examples/three-chips",
    "explore --target esp32s3 --runs 3",
];

pub fn check() -> Result<()> {
    for chip in [Chip::Esp32, Chip::Esp32s3] {
        firmware::build(chip, &BINARIES)?;
        let mut clippy = firmware::for_chip(chip, "clippy")?;
        clippy.args(BINARIES.iter().flat_map(|name| ["--bin", name]));
        run(clippy.args(DENY_WARNINGS))?;
        let mut tests = cargo(&root());
        run(tests
            .args(SIMULATOR_TESTS.split(' '))
            .env("FIXTURE_CHIP", chip.to_string()))?;
    }
    let shakedown = |words: &str| run(cargo(&root()).args(["run", "--"]).args(words.split(' ')));
    RUNS.into_iter().try_for_each(shakedown)
}
