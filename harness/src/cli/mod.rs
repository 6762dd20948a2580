//! The command line: flags and their help, which become the options of `tools`.

mod boot;
mod check;
mod completions;
mod devices;
mod explore;
mod flash;
mod init;
mod libtest;
mod play;
mod report;
mod review;
mod run;
mod schema;
mod screenshot;
mod serve;
mod shared;
mod stale_results;
#[cfg(test)]
mod tests;
mod values;
mod wokwi;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::devices::Simulator;
use crate::diagnostics::{Exit, Outcome};
use crate::host::{Cancel, files, terminal};
use crate::tools;

const DEFAULT_SEED: u64 = Simulator::DEFAULT_SEED;

/// Tests ESP32 firmware as a whole: its buttons, screen, Wi-Fi, server and database.
#[derive(Parser)]
#[command(
    name = "shakedown",
    version,
    after_help = "Examples:
  shakedown init
  shakedown run --watch
  shakedown boot build/app.elf
  shakedown help run

Exit codes: 0 passed, 1 a scenario or expectation failed, 2 bad input, 3 the environment failed."
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Make a firmware project testable
    Init(init::Arguments),
    /// Run scenarios
    Run(run::Arguments),
    /// Play at random, with faults, and shrink what goes wrong to a scenario
    Explore(explore::Arguments),
    /// Run one ELF or image, and stream its console
    Boot(boot::Arguments),
    /// Boot an image, and save its display as a picture
    Screenshot(screenshot::Arguments),
    /// Validate the project, its diagram and its scenarios without running anything
    Check(check::Arguments),
    /// Play the boards live in a browser, and record a scenario
    Play(play::Arguments),
    /// Accept or reject pending snapshots
    Review(review::Arguments),
    /// Work with the reports that `run --report` writes
    Report(report::Arguments),
    /// List attached units, with their chip, MAC address and firmware
    Devices(devices::Arguments),
    /// Write an image to attached units
    Flash(flash::Arguments),
    /// Simulate boards for pytest-embedded and other clients of Wokwi's API
    Serve(serve::Arguments),
    /// Print a JSON Schema, from which editors complete scenarios
    Schema(schema::Arguments),
    /// Print a script that completes commands and flags in a shell
    Completions(completions::Arguments),
    /// Serve the pytest plugin, which starts it
    #[command(hide = true)]
    PytestHost(run::Arguments),
    /// Run a project with wokwi-cli's flags, output and exit codes
    #[command(disable_help_flag = true)]
    Wokwi {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        arguments: Vec<std::ffi::OsString>,
    },
}

/// Does what the process's arguments ask, as the `shakedown` program.
pub fn main() -> ExitCode {
    let code = match wokwi::as_wokwi_cli() {
        Some(arguments) => wokwi::main(arguments),
        None => Arguments::try_parse().map_or_else(usage, dispatch),
    };
    files::check_stdout().map_or_else(
        |stop| ExitCode::from(terminal::explain(stop) as u8),
        |()| code,
    )
}

/// Prints the help that was asked for, or what is wrong with the command line.
fn usage(error: clap::Error) -> ExitCode {
    if !error.use_stderr() {
        files::print(error.render().to_string());
        return ExitCode::SUCCESS;
    }
    stale_results::discard_named(&std::env::args_os().skip(1).collect::<Vec<_>>());
    _ = error.print();
    ExitCode::from(Exit::BadInput as u8)
}

fn dispatch(arguments: Arguments) -> ExitCode {
    let outcome = match arguments.command {
        Command::Run(arguments) => interruptible(tools::run::run, arguments),
        Command::PytestHost(arguments) => interruptible(tools::pytest::serve, arguments),
        Command::Explore(arguments) => interruptible(tools::explore::explore, arguments),
        Command::Boot(arguments) => interruptible(tools::boot::boot, arguments),
        Command::Play(arguments) => interruptible(tools::play::play, arguments),
        Command::Devices(arguments) => interruptible(tools::devices::devices, arguments),
        Command::Flash(arguments) => interruptible(tools::flash::flash, arguments),
        Command::Init(arguments) => interruptible(tools::init::init, arguments),
        Command::Screenshot(arguments) => interruptible(tools::screenshot::screenshot, arguments),
        Command::Serve(arguments) => interruptible(tools::serve::serve, arguments),
        Command::Schema(arguments) => Ok(schema::schema(&arguments)),
        Command::Completions(arguments) => Ok(completions::completions(&arguments)),
        Command::Check(arguments) => tools::check::check(&arguments.into()),
        Command::Review(arguments) => tools::review::review(&arguments.into()),
        Command::Report(arguments) => match arguments.command {
            report::Command::Merge(flags) => tools::merge::merge(&flags.into()),
        },
        Command::Wokwi { arguments } => return wokwi::main(arguments),
    };
    ExitCode::from(outcome.unwrap_or_else(terminal::explain) as u8)
}

/// For a command that looks out for Ctrl-C, and tidies up before it ends.
fn interruptible<T>(
    command: fn(&T, &Cancel) -> Outcome<Exit>,
    flags: impl Into<T>,
) -> Outcome<Exit> {
    command(&flags.into(), &Cancel::on_signal())
}
