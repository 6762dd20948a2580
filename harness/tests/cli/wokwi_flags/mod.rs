//! The flags of `shakedown wokwi` for SD cards, the heap, coverage and GDB.

mod cards;
mod debugging;
mod heap;

use std::fmt::Write;
use std::process::Command;

use crate::support::{PASSED, Project, Ran, repository};

const TIMED_OUT: i32 = 42;

/// Gives the project `firmware.c`, which writes these blocks to its card.
fn compile(project: &Project, blocks: &[(u32, &[u8])], flags: &str) {
    let mut header = String::new();
    for (number, bytes) in blocks {
        let bytes = format!("{bytes:?}").replace(['[', ']'], "");
        writeln!(header, "{{{number}, {{{bytes}}}}},").unwrap();
    }
    project.write("blocks.h", header);
    let meter = repository().join("examples/meter");
    let mut gcc = Command::new("riscv64-unknown-elf-gcc");
    let usual = "-march=rv32im -mabi=ilp32 -O1 -g -ffreestanding -nostdlib -Wall -Wextra -Werror";
    gcc.args(format!("{usual} -I. -o firmware.elf {flags}").split_whitespace());
    gcc.arg(repository().join("harness/tests/cli/wokwi_flags/firmware.c"));
    gcc.arg(meter.join("start.S")).arg("-T");
    gcc.arg(meter.join("link.ld")).current_dir(project.path(""));
    Ran::from(gcc.output().expect("it is installed")).exits(PASSED);
    project.set_firmware(&project.path("firmware.elf"));
}

fn compiled(flags: &str) -> Project {
    let project = Project::bare("echo");
    compile(&project, &[], flags);
    project
}
