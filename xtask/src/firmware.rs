//! The firmware workspace: its libraries build for the host, its binaries only for the chip.

use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::chip::Chip;
use crate::shell;
use crate::size::Sizes;

pub const HANDHELD: &str = "handheld";
pub const CHIP_TESTS: &str = "chip-tests";
/// The example that runs both radios, which takes a build of esp-radio of its own.
const PROVISION: &str = "provision";
pub const WITH_BOTH_RADIOS: &str = "--features=provision/coex";

/// Builds those named, or all.
pub fn build(chip: Chip, binaries: &[&str]) -> Result<()> {
    let others = Vec::from_iter(binaries.iter().copied().filter(|it| *it != PROVISION));
    if binaries.is_empty() || !others.is_empty() {
        build_with(chip, None, &others)?;
    }
    if binaries.contains(&PROVISION) || (binaries.is_empty() && chip == Chip::Esp32c3) {
        build_with(chip, Some(WITH_BOTH_RADIOS), &[PROVISION])?;
    }
    Ok(())
}

fn build_with(chip: Chip, features: Option<&str>, binaries: &[&str]) -> Result<()> {
    let mut cargo = for_chip(chip, "build")?;
    cargo.args(features);
    for binary in binaries {
        cargo.args(["--bin", binary]);
    }
    for executable in shell::build_executables(&mut cargo)? {
        let elf = shell::publish(&executable, &chip.build_folder(), "elf")?;
        let name = elf.strip_prefix(shell::root()).unwrap_or(&elf);
        eprintln!("{}: {}", name.display(), Sizes::of(&elf, chip)?);
    }
    Ok(())
}

/// A cargo command for a chip. It selects all that is for that chip, so that every binary gets the
/// same features and esp-hal is compiled once.
pub fn for_chip(chip: Chip, subcommand: &str) -> Result<Command> {
    let mut cargo = chip.cargo(subcommand)?;
    let packages = ["--package", HANDHELD, "--package", "fixtures"];
    match chip {
        Chip::Esp32c3 => cargo.arg("--workspace"),
        Chip::Esp32c6 => cargo.args(packages).args(["--package", CHIP_TESTS]),
        _ => cargo.args(packages),
    };
    Ok(cargo)
}

/// A cargo command for tests on the chip. Selecting the other packages would bring in what their
/// own tests need, and with it the standard library.
pub fn for_chip_tests(chip: Chip, subcommand: &str) -> Result<Command> {
    let mut cargo = for_chip(chip, subcommand)?;
    if chip == Chip::Esp32c3 {
        keep_packages(&mut cargo, true)?;
    }
    Ok(cargo)
}

/// A cargo command for the packages that also build on the host.
pub fn for_host(subcommand: &str) -> Result<Command> {
    let mut cargo = shell::cargo(&shell::firmware_dir());
    cargo.args([subcommand, "--workspace"]);
    keep_packages(&mut cargo, false)?;
    Ok(cargo)
}

fn keep_packages(cargo: &mut Command, those_for_chip: bool) -> Result<()> {
    for package in items(&metadata()?["packages"]) {
        let is_for_chip = items(&package["dependencies"]).any(|on| on["name"] == "esp-hal");
        if let (true, Some(name)) = (is_for_chip != those_for_chip, package["name"].as_str()) {
            cargo.args(["--exclude", name]);
        }
    }
    Ok(())
}

pub fn metadata() -> Result<Value> {
    let metadata = ["metadata", "--no-deps", "--format-version=1"];
    let metadata = shell::output(shell::cargo(&shell::firmware_dir()).args(metadata))?;
    Ok(serde_json::from_str(&metadata)?)
}

pub fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
