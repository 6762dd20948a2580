//! `cargo xtask python`: the linter and the type checker, on the examples that have Python.

use anyhow::Result;

use crate::shell::{command, root, run};

const FOLDERS: [&str; 2] = ["examples/micropython", "examples/sensor"];
const LINTS: [&str; 3] = [
    "ruff check --no-cache",
    "ruff format --no-cache --check",
    "mypy --cache-dir ../../target/mypy .",
];

pub fn lint() -> Result<()> {
    for folder in FOLDERS {
        for line in LINTS {
            let words = Vec::from_iter(line.split(' '));
            run(command(words[0], &root().join(folder)).args(&words[1..]))?;
        }
    }
    let clients = root().join("harness/tests/cli/serve");
    for line in LINTS.iter().filter_map(|it| it.strip_prefix("ruff ")) {
        run(command("ruff", &clients).args(line.split(' ')))?;
    }
    Ok(())
}
