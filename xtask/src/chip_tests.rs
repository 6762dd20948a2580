//! `cargo xtask chip-tests`: runs the binaries in `firmware/chip-tests` through the cargo runner.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use crate::chip::Chip;
use crate::firmware::{self, CHIP_TESTS, items};
use crate::shell::{self, run};

/// Those that the ESP32-C6 runs too. The others are about parts, which know no chip.
const FOR_THE_ESP32C6: [&str; 3] = ["cpu", "pins", "system"];
/// Tests of sleep, watchdogs and updates start over after each reset.
const REBOOTS: &str = "--reboots=8";

/// Runs the binaries named, or all. What follows a `--` goes to each of them.
pub fn test(words: &[&str]) -> Result<()> {
    let (chip, words) = Chip::split_off(words)?;
    ensure!(
        !chip.is_xtensa(),
        "these tests are for the chips with a RISC-V core"
    );
    let mut halves = words.splitn(2, |word| *word == "--");
    let [names, flags] = [(); 2].map(|()| halves.next().unwrap_or_default());
    let mut binaries = binaries()?;
    binaries.retain(|(name, _)| chip == Chip::Esp32c3 || FOR_THE_ESP32C6.contains(&&**name));
    let known: Vec<_> = binaries.iter().map(|(name, _)| name.as_str()).collect();
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        bail!("no such binary: `{unknown}`; they are {}", known.join(", "));
    }
    binaries.retain(|(name, _)| names.is_empty() || names.contains(&name.as_str()));
    let runner = shell::build_host("shakedown")?;
    if binaries.len() > 1 {
        // Links them side by side.
        let selection = binaries.iter().flat_map(|(name, _)| ["--test", name]);
        run(with_runner(chip, "test", &runner)?
            .arg("--no-run")
            .args(selection))?;
    }
    let mut failed = Vec::new();
    for (name, source) in &binaries {
        let mut cargo = with_runner(chip, "test", &runner)?;
        cargo.env(
            "SHAKEDOWN_DIAGRAM",
            diagram_for(chip, name, source)?.unwrap_or_default(),
        );
        if run(cargo.args(["--test", name, "--"]).args(flags)).is_err() {
            failed.push(name.as_str());
        }
    }
    ensure!(failed.is_empty(), "failed: {}", failed.join(", "));
    Ok(())
}

/// Runs one binary as nextest does: a process for each test.
pub fn nextest(name: &str) -> Result<()> {
    let binary = binaries()?.into_iter().find(|(known, _)| known == name);
    let (_, source) = binary.with_context(|| format!("no such binary: `{name}`"))?;
    let mut cargo = with_runner(
        Chip::Esp32c3,
        "nextest run",
        &shell::build_host("shakedown")?,
    )?;
    cargo.env("SHAKEDOWN_DIAGRAM", diagram(&source).unwrap_or_default());
    run(cargo.args(["--test", name]))
}

/// A cargo command, with `runner` to run what it builds.
fn with_runner(chip: Chip, subcommand: &str, runner: &Path) -> Result<Command> {
    let mut cargo = firmware::for_chip_tests(chip, subcommand)?;
    let words = json!([runner, "boot", REBOOTS]);
    cargo.args([
        "--config",
        &format!("target.{}.runner={words}", chip.triple()),
    ]);
    Ok(cargo)
}

/// Each one's name and main file.
fn binaries() -> Result<Vec<(String, PathBuf)>> {
    let metadata = firmware::metadata()?;
    let package = items(&metadata["packages"]).find(|package| package["name"] == CHIP_TESTS);
    let targets = items(&package.context("the package of tests is missing")?["targets"]);
    let tests = targets.filter(|target| target["kind"][0] == "test");
    let binaries = tests.map(|target| {
        let name = target["name"].as_str()?.to_owned();
        Some((name, target["src_path"].as_str()?.into()))
    });
    binaries
        .collect::<Option<_>>()
        .context("cargo's metadata names no file for a test")
}

/// The diagrams name an ESP32-C3's board, so another chip gets a copy with its own.
fn diagram_for(chip: Chip, name: &str, source: &Path) -> Result<Option<PathBuf>> {
    let Some(original) = diagram(source).filter(|_| chip != Chip::Esp32c3) else {
        return Ok(diagram(source));
    };
    let text = fs::read_to_string(original)?.replace(Chip::Esp32c3.devkit(), chip.devkit());
    let copy = chip.build_folder().join(format!("{name}.json"));
    fs::create_dir_all(chip.build_folder())?;
    fs::write(&copy, text.replace("3V3.1", "3V3"))?;
    Ok(Some(copy))
}

fn diagram(source: &Path) -> Option<PathBuf> {
    let beside = match source.ends_with("main.rs") {
        true => source.with_file_name("diagram.json"),
        false => source.with_extension("json"),
    };
    beside.exists().then_some(beside)
}
