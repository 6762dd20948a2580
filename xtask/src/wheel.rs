//! `cargo xtask wheel`: the wheel, as a user without Rust would install and use it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::chip::Chip;
use crate::firmware;
use crate::shell::{command, root, run};

const SYSTEM_PATH: [&str; 2] = ["/usr/bin", "/bin"];
/// The examples' projects build their firmware with cargo.
const RUNS: [&str; 4] = [
    "shakedown run --no-build --project examples/tally",
    "pytest --shakedown-no-build examples/tally",
    "pytest --shakedown-no-build examples/armada-test",
    "pytest --numprocesses=2 python/tests",
];

/// A new virtual environment that has the wheel.
pub struct Environment(PathBuf);

impl Environment {
    pub fn with_wheel(profile: &str) -> Result<Self> {
        let folder = root().join("target/wheel");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        let (wheels, this) = (folder.join("dist"), Self(folder.join("environment")));
        let mut maturin = command("maturin", &root());
        maturin.args(["build", "--locked", "--profile", profile, "--out"]);
        run(maturin.arg(&wheels))?;
        let wheel = fs::read_dir(wheels)?.next().context("no wheel")??.path();
        run(Command::new("python3").args(["-m", "venv"]).arg(&this.0))?;
        let mut pip = Command::new(this.0.join("bin/pip"));
        run(pip.args(["install", "--quiet", "pytest-xdist"]).arg(wheel))?;
        Ok(this)
    }

    /// In the repository's folder, with nothing of Rust on the path.
    pub fn command(&self, line: &str) -> Result<Command> {
        let mut path = vec![self.0.join("bin")];
        path.extend(SYSTEM_PATH.map(PathBuf::from));
        path.retain(|folder| !folder.join("cargo").exists());
        let mut words = line.split(' ');
        let mut command = command(path[0].join(words.next().unwrap_or(line)), &root());
        command.args(words).env("PATH", std::env::join_paths(path)?);
        Ok(command)
    }
}

pub fn check() -> Result<()> {
    firmware::build(Chip::Esp32c3, &[])?;
    crate::build_server()?;
    let environment = Environment::with_wheel("dev")?;
    for line in RUNS {
        run(&mut environment.command(line)?)?;
    }
    check_types(&environment.0.join("bin/python"))
}

/// The examples, against the installed package.
fn check_types(python: &Path) -> Result<()> {
    let examples = ["examples/tally/tests", "examples/armada-test/tests"];
    let mut mypy = command("mypy", &root());
    mypy.args(["--strict", "--cache-dir=target/mypy", "--python-executable"]);
    run(mypy.arg(python).args(examples))?;
    for verb in [&["check"][..], &["format", "--check"]] {
        let mut ruff = command("ruff", &root());
        ruff.args(verb)
            .args(["--no-cache", "--config=python/pyproject.toml"]);
        run(ruff.args(examples))?;
    }
    Ok(())
}
