//! The translator's other back end, tested on an emulated AArch64.

use anyhow::Result;

use crate::shell::{cargo, root, run};
use crate::target;

const TRIPLE: &str = "aarch64-unknown-linux-gnu";
/// From Debian's gcc-aarch64-linux-gnu, libc6-dev-arm64-cross and qemu-user.
const TOOLS: [(&str, &str); 2] = [
    ("linker", "aarch64-linux-gnu-gcc"),
    ("runner", "qemu-aarch64 -L /usr/aarch64-linux-gnu"),
];

/// Where rustup cannot add the target, this is passed over with a warning.
pub fn test() -> Result<()> {
    if !target::is_installed(TRIPLE)? && !target::add(TRIPLE)? {
        eprintln!("warning: rustup cannot add {TRIPLE}, so its back end is not tested");
        return Ok(());
    }
    let cpu = ["--package=shakedown-cpu", "--lib", "--target", TRIPLE];
    let mut tests = cargo(&root());
    tests.arg("test").args(cpu);
    for (key, value) in TOOLS {
        tests.arg(format!("--config=target.{TRIPLE}.{key}='{value}'"));
    }
    run(&mut tests)?;
    let mut clippy = cargo(&root());
    run(clippy
        .arg("clippy")
        .args(cpu)
        .args(["--", "--deny", "warnings"]))
}
