//! `shakedown schema`.

use crate::diagnostics::Exit;
use crate::host::terminal;
use crate::scenario::schema;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shakedown schema > scenario.schema.json
  shakedown schema project > wokwi.schema.json

An editor with the YAML language server then completes and checks a scenario that starts:
  # yaml-language-server: $schema=../scenario.schema.json")]
pub struct Arguments {
    /// What the schema describes
    #[arg(value_enum, default_value = "scenario")]
    file: File,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum File {
    /// Scenarios and flows
    Scenario,
    /// wokwi.toml
    Project,
    /// The pytest plugin's methods
    #[value(hide = true)]
    Python,
}

pub fn schema(arguments: &Arguments) -> Exit {
    let schema = match arguments.file {
        File::Scenario => format!("{:#}", schema::of_scenarios()),
        File::Project => format!("{:#}", schema::of_projects()),
        File::Python => schema::of_python(),
    };
    terminal::say(schema.trim_end());
    Exit::Passed
}
