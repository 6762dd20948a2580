//! The firmware workspace: its libraries build for the host, its binaries only for the chip.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use serde_json::Value;

use crate::shell;
use crate::size::Sizes;
use crate::target::Route;

pub const HANDHELD: &str = "handheld";

pub fn dir() -> PathBuf {
    shell::root().join("firmware")
}

/// Builds those named, or all.
pub fn build(binaries: &[&str]) -> Result<()> {
    let mut cargo = for_chip("build")?;
    for binary in binaries {
        cargo.args(["--bin", binary]);
    }
    for executable in shell::build_executables(&mut cargo)? {
        let elf = shell::publish(&executable, "elf")?;
        let name = elf.strip_prefix(shell::root()).unwrap_or(&elf);
        eprintln!("{}: {}", name.display(), Sizes::of(&elf)?);
    }
    Ok(())
}

/// A cargo command for the chip. It selects the whole workspace, so that every binary gets the
/// same features and esp-hal is compiled once.
pub fn for_chip(subcommand: &str) -> Result<Command> {
    let mut cargo = shell::cargo(&dir());
    cargo.args(subcommand.split(' ')).arg("--workspace");
    Route::find()?.apply(&mut cargo);
    // Flags meant for the host would replace the chip's, and with them its linker script.
    cargo
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS");
    Ok(cargo)
}

/// A cargo command for tests on the chip. Selecting the other packages would bring in what their
/// own tests need, and with it the standard library.
pub fn for_chip_tests(subcommand: &str) -> Result<Command> {
    let mut cargo = for_chip(subcommand)?;
    keep_packages(&mut cargo, true)?;
    Ok(cargo)
}

/// A cargo command for the packages that also build on the host.
pub fn for_host(subcommand: &str) -> Result<Command> {
    let mut cargo = shell::cargo(&dir());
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
    let metadata = shell::output(shell::cargo(&dir()).args(metadata))?;
    Ok(serde_json::from_str(&metadata)?)
}

pub fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
