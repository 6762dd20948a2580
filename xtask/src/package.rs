//! The packages that a registry would get.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::shell::{self, cargo, root, run};

/// Each package's name and folder. The last is the program, which needs the others.
const PACKAGES: [(&str, &str); 10] = [
    ("shakedown-ble", "ble"),
    ("shakedown-cpu", "cpu"),
    ("shakedown-http", "http"),
    ("shakedown-mqtt", "mqtt"),
    ("shakedown-storage", "storage"),
    ("shakedown-text", "text"),
    ("shakedown-tls", "tls"),
    ("shakedown-probe", "firmware/probe"),
    ("shakedown-sim", "sim"),
    ("shakedown", "harness"),
];
/// What crates.io takes.
const MAX_BYTES: u64 = 10 << 20;

/// Makes the packages. Building them takes minutes, so it checks instead that they hold every file
/// that the compiler read for the program.
pub fn check() -> Result<()> {
    pack()?;
    let program = shell::build_host("shakedown")?;
    let rule = fs::read_to_string(program.with_extension("d"))?.replace("\\ ", "\0");
    let sources: Vec<_> = rule.split_whitespace().skip(1).collect();
    ensure!(!sources.is_empty(), "cargo lists no source files");
    for source in &sources {
        let source = tidy(&root().join(source.replace('\0', " ")));
        let packed = PACKAGES.iter().find_map(|(name, folder)| {
            Some(unpacked(name).join(source.strip_prefix(root().join(folder)).ok()?))
        });
        ensure!(
            packed.is_some_and(|file| file.exists()),
            "the program is built from {}, which is in no package",
            source.display()
        );
    }
    println!("the packages hold all {} source files", sources.len());
    Ok(())
}

/// Installs the program from the packages alone, with these flags for `cargo install`.
pub fn install(flags: &[&str]) -> Result<()> {
    pack()?;
    let [libraries @ .., (program, _)] = PACKAGES;
    let mut install = cargo(&std::env::current_dir()?);
    install.args(["install", "--path"]).arg(unpacked(program));
    for (name, _) in libraries {
        let path = serde_json::json!(unpacked(name));
        install.arg(format!("--config=patch.crates-io.{name}.path={path}"));
    }
    run(install.args(flags))
}

fn pack() -> Result<()> {
    let mut package = cargo(&root());
    package.args([
        "package",
        "--no-verify",
        "--allow-dirty",
        "--target-dir=target",
    ]);
    run(package.args(PACKAGES.map(|(name, _)| format!("--package={name}"))))?;
    for (name, _) in PACKAGES {
        let folder = unpacked(name);
        let archive = folder.with_added_extension("crate");
        let bytes = fs::metadata(&archive)
            .context("cargo made no package")?
            .len();
        ensure!(bytes <= MAX_BYTES, "{name} is too large for a registry");
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        let mut tar = Command::new("tar");
        run(tar
            .arg("-xzf")
            .arg(archive)
            .current_dir(folder.with_file_name("")))?;
    }
    Ok(())
}

fn unpacked(name: &str) -> PathBuf {
    let version = env!("CARGO_PKG_VERSION");
    root().join(format!("target/package/{name}-{version}"))
}

fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}
