//! Finds a way to compile for a RISC-V target, on a machine that may have only the host's toolchain.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::shell;

/// Where the standard library's source lies in a toolchain or a conda environment.
const LIBRARY: &str = "lib/rustlib/src/rust/library";

pub enum Route {
    /// The toolchain has the target's `core` and `alloc`.
    Installed,
    /// They are built from the source in this folder.
    Source(PathBuf),
}

impl Route {
    pub fn find(triple: &str) -> Result<Self> {
        if is_installed(triple)? {
            return Ok(Self::Installed);
        }
        let version = rustc(&["--version"])?;
        let version = version.split(' ').nth(1).context("rustc has no version")?;
        let download = shell::root().join(format!("target/rust-src-{version}"));
        if let Some(route) = Self::source_in(&download) {
            return Ok(route);
        }
        if add(triple)? {
            return Ok(Self::Installed);
        }
        match Self::source_in(&sysroot()?).or_else(|| Self::download(version, &download)) {
            Some(route) => Ok(route),
            None => bail!(
                "this toolchain cannot compile for {triple}. Do one of these, then try again:\n  \
                 - run `rustup target add {triple}`\n  \
                 - install your distribution's `rust-src` package, version {version}\n  \
                 - install micromamba, which can fetch that package"
            ),
        }
    }

    /// Makes a cargo command, whose subcommand is already given, compile for the target.
    pub fn apply(&self, triple: &str, cargo: &mut Command) {
        cargo.args(["--target", triple]);
        if let Self::Source(library) = self {
            cargo
                .arg("-Zbuild-std=core,alloc")
                .env("RUSTC_BOOTSTRAP", "1")
                .env("__CARGO_TESTS_ONLY_SRC_ROOT", library);
        }
    }

    fn source_in(prefix: &Path) -> Option<Self> {
        let library = prefix.join(LIBRARY);
        library.is_dir().then_some(Self::Source(library))
    }

    fn download(version: &str, prefix: &Path) -> Option<Self> {
        let mut micromamba = Command::new("micromamba");
        micromamba
            .args(["create", "--quiet", "--yes", "--no-deps"])
            .args(["--channel", "conda-forge", "--prefix"])
            .arg(prefix)
            .arg(format!("rust-src={version}"));
        succeeds(&mut micromamba).then(|| Self::source_in(prefix))?
    }
}

pub fn is_installed(triple: &str) -> Result<bool> {
    Ok(sysroot()?.join("lib/rustlib").join(triple).is_dir())
}

/// Whether rustup could add it.
pub fn add(triple: &str) -> Result<bool> {
    Ok(succeeds(Command::new("rustup").args(["target", "add", triple])) && is_installed(triple)?)
}

fn sysroot() -> Result<PathBuf> {
    rustc(&["--print", "sysroot"]).map(PathBuf::from)
}

fn rustc(args: &[&str]) -> Result<String> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output = shell::output(Command::new(rustc).args(args))?;
    Ok(output.trim().to_owned())
}

fn succeeds(command: &mut Command) -> bool {
    shell::output(command).is_ok()
}
