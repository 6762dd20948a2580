//! `cargo xtask xtensa` and `cargo xtask esp32c6`: the checks on the chips besides the ESP32-C3.

use anyhow::Result;

use crate::checks::DENY_WARNINGS;
use crate::chip::Chip;
use crate::chip_tests;
use crate::firmware::{self, HANDHELD};
use crate::shell::{cargo, root, run};

/// The handheld, and the fixtures that tests and benchmarks run on these chips.
pub const BINARIES: [&str; 10] = [
    HANDHELD, "crunch", "faults", "fetch", "idle", "pitfalls", "senses", "talk", "verdicts",
    "waits",
];
/// The simulator's tests with those fixtures, but for the ones that know the ESP32-C3's own ways.
const SIMULATOR_TESTS: &str = "test --workspace --test firmware -- --skip boot:: --skip sleep::";

pub fn check_xtensa() -> Result<()> {
    [Chip::Esp32, Chip::Esp32s3]
        .into_iter()
        .try_for_each(check)?;
    shakedown("run examples/three-chips")?;
    shakedown("explore --target esp32s3 --runs 3")
}

pub fn check_esp32c6() -> Result<()> {
    check(Chip::Esp32c6)?;
    chip_tests::test(&["--chip", "esp32c6"])
}

fn check(chip: Chip) -> Result<()> {
    firmware::build(chip, &BINARIES)?;
    let mut clippy = firmware::for_chip(chip, "clippy")?;
    clippy.args(BINARIES.iter().flat_map(|name| ["--bin", name]));
    run(clippy.args(DENY_WARNINGS))?;
    let mut tests = cargo(&root());
    run(tests
        .args(SIMULATOR_TESTS.split(' '))
        .env("FIXTURE_CHIP", chip.to_string()))?;
    shakedown(&format!("run --target {chip} --check-probe"))
}

fn shakedown(words: &str) -> Result<()> {
    run(cargo(&root()).args(["run", "--"]).args(words.split(' ')))
}
