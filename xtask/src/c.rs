//! `cargo xtask c`: the checks of the probe in C, of its example, and of the tests' custom chip.

use std::process::Command;

use anyhow::Result;

use crate::shell::{cargo, root, run};

const INCLUDE: &str = "-Ifirmware/probe-c/src";
const HEADER: &str = "firmware/probe-c/src/shakedown_probe.h";
const SKETCH: &str = "firmware/probe-c/examples/Lamp/Lamp.ino";
const SOURCES: [&str; 3] = [
    "firmware/probe-c/src/shakedown_probe.c",
    "firmware/probe/tests/twins/device.c",
    "examples/meter/main.c",
];
const CHIP: &str = "harness/tests/cli/custom/kit.c";
const CHIP_HEADER: &str = "harness/tests/cli/custom/chip_api.h";
const WARNINGS: [&str; 5] = ["-Wall", "-Wextra", "-Wconversion", "-Wpedantic", "-Werror"];

pub fn check() -> Result<()> {
    let tool = |name| {
        let mut command = Command::new(name);
        command.current_dir(root());
        command
    };
    run(tool("clang-format")
        .args(["--dry-run", "--Werror", HEADER, SKETCH, CHIP, CHIP_HEADER])
        .args(SOURCES))?;
    run(tool("clang-tidy")
        .arg("--quiet")
        .args(SOURCES)
        .args(["--", "-std=c99", INCLUDE]))?;
    run(tool("clang-tidy").args(["--quiet", CHIP, "--", "--target=wasm32-wasi"]))?;
    run(tool("cc")
        .args(["-std=c99", "-fsyntax-only", INCLUDE])
        .args(WARNINGS)
        .args(SOURCES))?;
    // Sketches are C++.
    run(tool("c++").args([
        "-fsyntax-only",
        INCLUDE,
        "-include",
        "firmware/probe/tests/arduino.h",
        "-xc++",
        SKETCH,
    ]))?;
    run(cargo(&root()).args("run -- run --project examples/meter --check-probe".split(' ')))
}
