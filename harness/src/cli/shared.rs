//! The flags that several commands have.

use std::path::PathBuf;

use shakedown_sim::Engine;

use super::values::value_enum;
use crate::devices::Simulator;
use crate::devices::debug::record::RecorderFiles;
use crate::tools::shared::{Format, Location, UnitPorts};

/// Names the wiring where no flag can, as under `cargo test`.
const DIAGRAM_VARIABLE: &str = "SHAKEDOWN_DIAGRAM";

value_enum!(Format { Text = "text", Json = "json" });

#[derive(clap::Args)]
pub struct LocationFlags {
    /// Scenario files, or folders of them [default: all the project's]
    #[arg(value_name = "FILE or DIR")]
    paths: Vec<PathBuf>,

    /// The folder with wokwi.toml [default: the nearest above the scenarios, or above here]
    #[arg(long, value_name = "DIR")]
    project: Option<PathBuf>,
}

impl From<LocationFlags> for Location {
    fn from(flags: LocationFlags) -> Self {
        Self {
            paths: flags.paths,
            project: flags.project,
        }
    }
}

#[derive(clap::Args)]
#[group(skip)]
pub struct TargetFlag {
    /// One of the project's [shakedown.targets], in place of its own firmware and diagram
    #[arg(long, value_name = "NAME")]
    pub target: Option<String>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Physical units")]
pub struct PortFlags {
    /// A unit's serial port, rfc2217://HOST:PORT, or its name in the bench file; may be repeated
    #[arg(long, value_name = "PATH")]
    port: Vec<String>,

    /// Names the units and their network [default: bench.toml, beside wokwi.toml]
    #[arg(long, value_name = "FILE")]
    bench: Option<PathBuf>,
}

impl From<PortFlags> for UnitPorts {
    fn from(flags: PortFlags) -> Self {
        Self {
            port: flags.port,
            bench: flags.bench,
        }
    }
}

#[derive(clap::Args)]
#[group(id = "recording")]
pub struct RecorderFlags {
    /// Write the lines that ran as lcov; `%p` becomes the process's id
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,

    /// Write where the CPU's time went as folded stacks, for a flame graph; `%p` as above
    #[arg(long, value_name = "FILE")]
    profile: Option<PathBuf>,
}

impl From<RecorderFlags> for RecorderFiles {
    fn from(flags: RecorderFlags) -> Self {
        Self {
            coverage: flags.coverage,
            profile: flags.profile,
        }
    }
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineName {
    Reference,
    Interpret,
    Translate,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct EngineFlag {
    /// How instructions are run; it changes only the speed
    #[arg(long, value_enum, default_value = "translate")]
    engine: EngineName,
}

impl EngineFlag {
    pub fn simulator(&self, seed: u64) -> Simulator {
        let engine = match self.engine {
            EngineName::Reference => Engine::Reference,
            EngineName::Interpret => Engine::Interpret,
            EngineName::Translate => Engine::Translate,
        };
        Simulator { seed, engine }
    }
}
pub fn diagram_from_environment() -> Option<PathBuf> {
    let variable = std::env::var_os(DIAGRAM_VARIABLE).filter(|path| !path.is_empty());
    variable.map(PathBuf::from)
}
