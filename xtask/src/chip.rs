//! The chips that the firmware is built for, and the cargo command for each.

use std::ops::Range;
use std::path::{self, PathBuf};
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context, Result, ensure};

use crate::shell;
use crate::target::Route;

/// Names a command that takes a chip and then cargo's arguments.
const XTENSA_CARGO: &str = "XTENSA_CARGO";
const XTENSA_TOOLCHAIN: &str = "esp";

#[derive(Clone, Copy, PartialEq)]
pub enum Chip {
    Esp32,
    Esp32c3,
    Esp32c6,
    Esp32s3,
}

impl Chip {
    pub const ALL: [Self; 4] = [Self::Esp32, Self::Esp32c3, Self::Esp32c6, Self::Esp32s3];

    /// Those besides the ESP32-C3, for which all is built unless a chore says otherwise.
    #[cfg(feature = "bench")]
    pub const OTHERS: [Self; 3] = [Self::Esp32, Self::Esp32c6, Self::Esp32s3];

    /// Takes `--chip NAME` off the front of a chore's words.
    pub fn split_off<'a, 'b>(words: &'a [&'b str]) -> Result<(Self, &'a [&'b str])> {
        let ["--chip", name, rest @ ..] = words else {
            return Ok((Self::Esp32c3, words));
        };
        let chip = Self::ALL.into_iter().find(|chip| chip.to_string() == *name);
        let unknown =
            || format!("no such chip: `{name}`; they are esp32, esp32c3, esp32c6 and esp32s3");
        Ok((chip.with_context(unknown)?, rest))
    }

    pub fn build_folder(self) -> PathBuf {
        match self {
            Self::Esp32c3 => shell::root().join("build"),
            _ => shell::root().join(format!("build/{self}")),
        }
    }

    /// Internal RAM on the instruction bus, and on the data bus.
    pub fn ram(self) -> [Range<u64>; 2] {
        match self {
            Self::Esp32 => [0x4007_0000..0x400a_0000, 0x3ffa_e000..0x4000_0000],
            Self::Esp32c3 => [0x4037_c000..0x403e_0000, 0x3fc8_0000..0x3fce_0000],
            Self::Esp32c6 => [0x4080_0000..0x4088_0000, 0x4080_0000..0x4088_0000],
            Self::Esp32s3 => [0x4037_0000..0x403e_0000, 0x3fc8_8000..0x3fd0_0000],
        }
    }

    pub fn triple(self) -> &'static str {
        match self {
            Self::Esp32 => "xtensa-esp32-none-elf",
            Self::Esp32c3 => "riscv32imc-unknown-none-elf",
            Self::Esp32c6 => "riscv32imac-unknown-none-elf",
            Self::Esp32s3 => "xtensa-esp32s3-none-elf",
        }
    }

    /// The type of its usual board in a diagram.
    pub fn devkit(self) -> &'static str {
        match self {
            Self::Esp32 => "board-esp32-devkit-c-v4",
            Self::Esp32c3 => "board-esp32-c3-devkitm-1",
            Self::Esp32c6 => "board-esp32-c6-devkitc-1",
            Self::Esp32s3 => "board-esp32-s3-devkitc-1",
        }
    }

    pub fn is_xtensa(self) -> bool {
        self.triple().starts_with("xtensa")
    }

    /// Runs `subcommand` in the firmware's workspace, in the release profile.
    pub fn cargo(self, subcommand: &str) -> Result<Command> {
        let words = subcommand.split(' ');
        let mut cargo = match env::var_os(XTENSA_CARGO) {
            _ if !self.is_xtensa() => {
                let mut cargo = shell::cargo(&shell::firmware_dir());
                Route::find(self.triple())?.apply(self.triple(), cargo.args(words));
                cargo
            }
            Some(program) => {
                let mut cargo = shell::command(path::absolute(program)?, &shell::firmware_dir());
                cargo.arg(self.to_string()).args(words);
                cargo
            }
            None => {
                let mut cargo = xtensa_toolchain()?;
                cargo.args(words).arg("-Zbuild-std=core,alloc");
                cargo.arg(format!("--target={}", self.triple()));
                cargo
            }
        };
        if self.is_xtensa() {
            // Two toolchains would each rebuild the other's macros, and then all that uses them.
            cargo.arg("--target-dir=../target/xtensa");
        }
        // Flags meant for the host would replace the chip's, and with them its linker script.
        cargo.env_remove("RUSTFLAGS");
        cargo.env_remove("CARGO_ENCODED_RUSTFLAGS");
        cargo.arg("--release");
        Ok(cargo)
    }
}

fn xtensa_toolchain() -> Result<Command> {
    let installed = shell::output(Command::new("rustup").args(["toolchain", "list"]));
    let is_esp = |line: &str| line.split(' ').next() == Some(XTENSA_TOOLCHAIN);
    ensure!(
        installed.is_ok_and(|list| list.lines().any(is_esp)),
        "stable Rust cannot compile for Xtensa. Run `espup install` to get Espressif's toolchain, \
         or set {XTENSA_CARGO} to the path of a command that stands in for it"
    );
    let mut cargo = shell::command("rustup", &shell::firmware_dir());
    cargo.args(["run", XTENSA_TOOLCHAIN, "cargo"]);
    Ok(cargo)
}

impl fmt::Display for Chip {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Esp32 => "esp32",
            Self::Esp32c3 => "esp32c3",
            Self::Esp32c6 => "esp32c6",
            Self::Esp32s3 => "esp32s3",
        })
    }
}
