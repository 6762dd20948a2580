//! The tests and lints that CI runs.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use crate::chip::Chip;
use crate::shell::{cargo, command, firmware_dir, json_lines, output, root, run};
use crate::{chip_tests, firmware, target};

pub const DENY_WARNINGS: [&str; 3] = ["--", "--deny", "warnings"];
const WITH_BENCHMARKS: &str = "--features=xtask/bench";
const OTHER_SYSTEMS: [(&str, &str); 2] = [
    ("macos", "aarch64-apple-darwin"),
    ("windows", "x86_64-pc-windows-gnu"),
];
/// The projects whose scenarios are part of the tests, and whether each has the probe.
const PROJECTS: [(&str, bool); 4] = [
    ("examples/provision", false),
    ("examples/tally", false),
    ("examples/lamp", true),
    (".", true),
];

/// A taste of `cargo xtask soak`, with the default seed.
const SHORT_SEARCHES: [&str; 2] = [
    "run --no-build --sweep power scenarios/saves/settings.yaml scenarios/saves/duel.yaml",
    "explore --no-build --runs 3",
];

pub fn test() -> Result<()> {
    firmware::build(Chip::Esp32c3, &[])?;
    run(cargo(&root()).args(["test", "--workspace", WITH_BENCHMARKS]))?;
    run(&mut firmware::for_host("test")?)?;
    chip_tests::test(&[])?;
    for (project, has_probe) in PROJECTS {
        let mut shakedown = cargo(&root());
        shakedown.args(["run", "--", "run", "--project", project]);
        run(shakedown.args(has_probe.then_some("--check-probe")))?;
    }
    for words in SHORT_SEARCHES {
        run(cargo(&root()).args(["run", "--"]).args(words.split(' ')))?;
    }
    Ok(())
}

/// Lints and runs the example of the library, which is outside the workspace as a user's would be.
/// There cargo would compile the whole harness again, so it is linked to the workspace's build.
pub fn library_example() -> Result<()> {
    let (folder, target) = (root().join("examples/armada-test"), root().join("target"));
    std::fs::copy(root().join("Cargo.lock"), folder.join("Cargo.lock"))?;
    // Its manifest must resolve, at least.
    output(cargo(&folder).args(["tree", "--quiet"]))?;
    run(cargo(&folder).args(["fmt", "--check"]))?;
    let library = build_library()?;
    let test = target.join("armada-test");
    let mut clippy = command("clippy-driver", &folder);
    clippy.args([
        "--test",
        "--edition=2024",
        "--deny=warnings",
        "tests/first_round.rs",
    ]);
    clippy.arg(format!("--extern=shakedown={}", library.display()));
    clippy.arg("-L").arg(library.parent().context("no folder")?);
    run(clippy.arg("-o").arg(&test))?;
    run(&mut command(test, &folder))
}

/// The harness, as the command is built from it.
fn build_library() -> Result<PathBuf> {
    let mut build = cargo(&root());
    build.args(["build", "--workspace", "--bin=shakedown"]);
    let messages = output(build.arg("--message-format=json-render-diagnostics"))?;
    let mut harness = json_lines(&messages).filter(|it| it["target"]["name"] == "shakedown");
    let library = harness.find(|it| it["target"]["kind"][0] == "lib");
    let file = library.and_then(|it| it["filenames"][0].as_str().map(PathBuf::from));
    file.context("cargo built no library")
}

pub fn lint() -> Result<()> {
    crate::planted::check()?;
    for workspace in [root(), firmware_dir()] {
        run(cargo(&workspace).args(["fmt", "--all", "--check"]))?;
    }
    let mut host = cargo(&root());
    host.args(["clippy", "--workspace", WITH_BENCHMARKS]);
    for mut clippy in [host, firmware::for_host("clippy")?] {
        run(clippy.arg("--all-targets").args(DENY_WARNINGS))?;
    }
    // The second is the handheld without its probe.
    for features in [firmware::WITH_BOTH_RADIOS, "--no-default-features"] {
        run(firmware::for_chip(Chip::Esp32c3, "clippy")?
            .arg(features)
            .args(DENY_WARNINGS))?;
    }
    lint_chip_tests(&[])
}

/// It needs no C compiler for those systems, since nothing is linked. Where rustup cannot add a
/// target, that one is passed over with a warning.
pub fn lint_systems(names: &[&str]) -> Result<()> {
    let known = OTHER_SYSTEMS.map(|(name, _)| name);
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        bail!("no such system: `{unknown}`; they are {}", known.join(", "));
    }
    for (name, triple) in OTHER_SYSTEMS {
        if !names.is_empty() && !names.contains(&name) {
            continue;
        }
        if !target::is_installed(triple)? && !target::add(triple)? {
            eprintln!("warning: rustup cannot add {triple}, so nothing is checked for {name}");
            continue;
        }
        let mut clippy = cargo(&root());
        clippy.args(["clippy", "--package=shakedown", "--target", triple]);
        for compiler in ["CC", "AR"] {
            clippy.env(format!("{compiler}_{triple}"), "true");
        }
        run(clippy.args(DENY_WARNINGS))?;
    }
    Ok(())
}

/// Those named, or all.
pub fn lint_chip_tests(names: &[&str]) -> Result<()> {
    let mut clippy = firmware::for_chip_tests(Chip::Esp32c3, "clippy")?;
    for name in if names.is_empty() { &["*"] } else { names } {
        clippy.args(["--test", name]);
    }
    run(clippy.args(DENY_WARNINGS))
}
