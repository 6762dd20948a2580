//! Running cargo and other programs, and collecting what they build.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

pub fn root() -> PathBuf {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask).to_owned()
}

/// Another build of the command to use, on what is in `build/` already.
pub fn given() -> Option<OsString> {
    std::env::var_os("SHAKEDOWN")
}

pub fn firmware_dir() -> PathBuf {
    root().join("firmware")
}

pub fn cargo(dir: &Path) -> Command {
    command(
        std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()),
        dir,
    )
}

/// A command that is cargo, or starts it.
pub fn command(program: impl AsRef<OsStr>, dir: &Path) -> Command {
    let mut cargo = Command::new(program);
    cargo.current_dir(dir);
    // `cargo run` describes the running package in these. Build scripts watch them, so passing
    // them on would rebuild crates whenever xtask is started by another route.
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(&name);
        }
    }
    cargo
}

pub fn run(command: &mut Command) -> Result<()> {
    output(command.stdout(Stdio::inherit())).map(drop)
}

/// Returns the command's standard output. Its errors go to the user.
pub fn output(command: &mut Command) -> Result<String> {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let words: Vec<_> = words.map(|word| word.to_string_lossy()).collect();
    let line = words.join(" ");
    let output = command.stderr(Stdio::inherit()).output();
    let output = output.with_context(|| format!("cannot start `{line}`"))?;
    ensure!(output.status.success(), "`{line}` failed");
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs a `cargo build`, and returns the programs that it made.
pub fn build_executables(cargo: &mut Command) -> Result<Vec<PathBuf>> {
    let messages = output(cargo.arg("--message-format=json-render-diagnostics"))?;
    Ok(json_lines(&messages)
        .filter_map(|message| message["executable"].as_str().map(PathBuf::from))
        .collect())
}

/// Builds one of the host's programs.
pub fn build_host(binary: &str) -> Result<PathBuf> {
    // Selecting the workspace resolves features as `cargo run` did, so nothing is built twice.
    let mut cargo = cargo(&root());
    let built = build_executables(cargo.args(["build", "--workspace", "--bin", binary]))?;
    built.into_iter().next().context("cargo built no program")
}

pub fn json_lines(text: &str) -> impl Iterator<Item = Value> {
    text.lines()
        .filter_map(|line| serde_json::from_str(line).ok())
}

/// Copies a program into `dir`, by renaming, since another run may be reading the old one.
pub fn publish(executable: &Path, dir: &Path, extension: &str) -> Result<PathBuf> {
    let name = executable.file_stem().context("a program has no name")?;
    let destination = dir.join(name).with_extension(extension);
    let partial = destination.with_extension(format!("{}.partial", std::process::id()));
    fs::create_dir_all(dir)
        .and_then(|()| fs::copy(executable, &partial))
        .and_then(|_| fs::rename(&partial, &destination))
        .with_context(|| format!("cannot write {}", destination.display()))?;
    Ok(destination)
}
