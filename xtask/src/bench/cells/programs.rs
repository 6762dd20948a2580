//! The programs that the ways in need.

use std::path::PathBuf;

use anyhow::Result;

use crate::program::Shakedown;
use crate::shell::{build_executables, cargo, given, output, root};

/// The example of the harness that performs steps through the Rust API.
const LIBRARY: &str = "perform";

pub struct Programs {
    pub shakedown: PathBuf,
    pub library: Option<PathBuf>,
    pub has_pytest: bool,
}

impl Programs {
    pub fn find() -> Result<Self> {
        let Shakedown(shakedown) = Shakedown::find()?;
        if given().is_none() {
            let mut cargo = cargo(&root());
            cargo.args(["build", "--quiet", "--release", "--workspace"]);
            build_executables(cargo.args(["--example", LIBRARY]))?;
        }
        let library = shakedown.with_file_name("examples").join(LIBRARY);
        if !library.exists() {
            println!("  absent: the way `library` needs {}", library.display());
        }
        let has_pytest = output(std::process::Command::new("pytest").arg("--version")).is_ok();
        if !has_pytest {
            println!("  absent: the way `pytest` needs pytest on the path");
        }
        Ok(Self {
            shakedown,
            library: library.exists().then_some(library),
            has_pytest,
        })
    }
}
