//! What the benchmarks share.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::program::Shakedown;
use crate::shell::{json_lines, output, root};

impl Shakedown {
    /// `shakedown run`, with nothing to build and with events for output.
    pub fn run(&self, arguments: &[&str]) -> Command {
        let mut command = self.command();
        command.args(["run", "--no-build", "--format=json"]);
        command.args(arguments);
        command
    }

    /// The events of a run that passes.
    pub fn events(&self, arguments: &[&str]) -> Result<Vec<Value>> {
        Ok(json_lines(&output(&mut self.run(arguments))?).collect())
    }
}

/// Writes a file for a benchmark, and returns its path from the repository's folder.
pub fn scratch(name: &str, bytes: impl AsRef<[u8]>) -> Result<String> {
    let path = format!("build/bench/{name}");
    let file = root().join(&path);
    fs::create_dir_all(file.parent().context("no folder")?)
        .and_then(|()| fs::write(&file, bytes))
        .with_context(|| format!("cannot write {path}"))?;
    Ok(path)
}

/// Measures so many times, and returns the one in the middle by `key`.
pub fn median<T>(
    runs: usize,
    mut measure: impl FnMut() -> Result<T>,
    key: impl Fn(&T) -> f64,
) -> Result<T> {
    let mut all = (0..runs).map(|_| measure()).collect::<Result<Vec<_>>>()?;
    all.sort_by(|a, b| key(a).total_cmp(&key(b)));
    Ok(all.swap_remove(runs / 2))
}
