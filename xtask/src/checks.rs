//! The tests and lints that CI runs.

use std::process::Command;

use anyhow::Result;

use crate::shell::{cargo, root, run};
use crate::{chip_tests, firmware};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];
const OTHER_SYSTEMS: [&str; 2] = ["aarch64-apple-darwin", "x86_64-pc-windows-gnu"];
/// The projects whose scenarios are part of the tests, and whether each has the probe.
const PROJECTS: [(&str, bool); 3] = [
    ("examples/tally", false),
    ("examples/lamp", true),
    (".", true),
];

pub fn test() -> Result<()> {
    firmware::build(&[])?;
    run(cargo(&root()).args(["test", "--workspace"]))?;
    run(&mut firmware::for_host("test")?)?;
    chip_tests::test(&[])?;
    for (project, has_probe) in PROJECTS {
        let mut shakedown = cargo(&root());
        shakedown.args(["run", "--", "run", "--project", project]);
        run(shakedown.args(has_probe.then_some("--check-probe")))?;
    }
    Ok(())
}

pub fn lint() -> Result<()> {
    for workspace in [root(), firmware::dir()] {
        run(cargo(&workspace).args(["fmt", "--all", "--check"]))?;
    }
    let mut host = cargo(&root());
    host.args(["clippy", "--workspace"]);
    for mut clippy in [host, firmware::for_host("clippy")?] {
        run(clippy.arg("--all-targets").args(DENY_WARNINGS))?;
    }
    // The second is the handheld without its probe.
    for features in [None, Some("--no-default-features")] {
        run(firmware::for_chip("clippy")?
            .args(features)
            .args(DENY_WARNINGS))?;
    }
    lint_chip_tests(&[])
}

/// It needs those targets from rustup, but no C compiler for them: nothing is linked.
pub fn lint_systems() -> Result<()> {
    for target in OTHER_SYSTEMS {
        run(Command::new("rustup").args(["target", "add", target]))?;
        let mut clippy = cargo(&root());
        clippy.args(["clippy", "--package=shakedown", "--target", target]);
        for compiler in ["CC", "AR"] {
            clippy.env(format!("{compiler}_{target}"), "true");
        }
        run(clippy.args(DENY_WARNINGS))?;
    }
    Ok(())
}

/// Those named, or all.
pub fn lint_chip_tests(names: &[&str]) -> Result<()> {
    let mut clippy = firmware::for_chip_tests("clippy")?;
    for name in if names.is_empty() { &["*"] } else { names } {
        clippy.args(["--test", name]);
    }
    run(clippy.args(DENY_WARNINGS))
}
