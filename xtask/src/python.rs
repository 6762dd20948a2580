//! `cargo xtask python`: the linter and the type checker, on the plugin and the examples.

use anyhow::Result;

use crate::shell::{command, root, run};

const USES_BUMBLE: &str = "examples/provision";
const FOLDERS: [&str; 4] = [
    "python",
    "examples/micropython",
    USES_BUMBLE,
    "examples/sensor",
];
const LINTS: [&str; 3] = [
    "ruff check --no-cache",
    "ruff format --no-cache --check",
    "mypy .",
];

pub fn lint() -> Result<()> {
    for folder in FOLDERS {
        for line in LINTS {
            let words = Vec::from_iter(line.split(' '));
            let mut lint = command(words[0], &root().join(folder));
            lint.args(&words[1..]);
            if let (USES_BUMBLE, "mypy", Some(python)) =
                (folder, words[0], std::env::var_os("BUMBLE_PYTHON"))
            {
                lint.arg("--python-executable").arg(python);
            }
            run(lint.env("MYPY_CACHE_DIR", root().join("target/mypy")))?;
        }
    }
    let clients = root().join("harness/tests/cli/serve");
    for line in LINTS.iter().filter_map(|it| it.strip_prefix("ruff ")) {
        run(command("ruff", &clients).args(line.split(' ')))?;
    }
    Ok(())
}
