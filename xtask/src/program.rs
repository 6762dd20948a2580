//! The `shakedown` program under measurement.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::shell::{build_executables, cargo, given, root};

pub struct Shakedown(pub PathBuf);

impl Shakedown {
    /// Built in the release profile, unless one is [`given`].
    pub fn find() -> Result<Self> {
        if let Some(path) = given() {
            return Ok(Self(std::path::absolute(path)?));
        }
        let mut cargo = cargo(&root());
        cargo.args(["build", "--quiet", "--release", "--workspace"]);
        let built = build_executables(cargo.args(["--bin", "shakedown"]))?;
        Ok(Self(built.into_iter().next().context("no program")?))
    }

    /// The program alone, in the repository's folder.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0);
        command.current_dir(root());
        command
    }
}
