//! The tests and lints that CI runs.

use anyhow::Result;

use crate::shell::{cargo, root, run};
use crate::{chip_tests, firmware};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];
/// The projects whose scenarios are part of the tests.
const PROJECTS: [&str; 2] = ["examples/tally", "."];

pub fn test() -> Result<()> {
    firmware::build(&[])?;
    run(cargo(&root()).args(["test", "--workspace"]))?;
    run(&mut firmware::for_host("test")?)?;
    chip_tests::test(&[])?;
    for project in PROJECTS {
        run(cargo(&root()).args(["run", "--", "run", "--project", project]))?;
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

/// Those named, or all.
pub fn lint_chip_tests(names: &[&str]) -> Result<()> {
    let mut clippy = firmware::for_chip_tests("clippy")?;
    for name in if names.is_empty() { &["*"] } else { names } {
        clippy.args(["--test", name]);
    }
    run(clippy.args(DENY_WARNINGS))
}
