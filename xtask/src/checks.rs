//! The tests and lints that CI runs.

use anyhow::Result;

use crate::firmware;
use crate::shell::{cargo, root, run};

const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];
/// The projects whose scenarios are part of the tests.
const PROJECTS: [&str; 2] = ["examples/tally", "."];

pub fn test() -> Result<()> {
    firmware::build(&[])?;
    run(cargo(&root()).args(["test", "--workspace"]))?;
    run(&mut firmware::for_host("test")?)?;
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
    Ok(())
}
