//! wokwi-cli's command line, and its exit codes.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::str::FromStr;
use std::time::Duration;

use clap::Parser;

use crate::diagnostics::{Diagnostic, Exit};
use crate::host::terminal;
use crate::input::duration;
use crate::project::contents::Card;
use crate::tools::wokwi::{self, CardOptions, CardPath, HeapOptions, LintOptions, Options};

const PROGRAM: &str = "wokwi-cli";
/// The release of wokwi-cli whose interface this is. Some tools refuse an older one.
const FOLLOWS: &str = "0.26.1";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const DEFAULT_SCREENSHOT: &str = "screenshot.png";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const DEFAULT_TIMEOUT_EXIT_CODE: i32 = 42;

/// A value that is unset if it is empty, as Wokwi's GitHub action passes those it has no use for.
#[derive(Clone)]
struct Given<T>(Option<T>);

impl<T: FromStr> FromStr for Given<T> {
    type Err = T::Err;

    fn from_str(text: &str) -> Result<Self, T::Err> {
        let value = (!text.is_empty()).then(|| text.parse());
        value.transpose().map(Self)
    }
}

trait MayBeEmpty {
    /// For a [`Given`], which is empty when it is left out.
    fn may_be_empty(self) -> Self;
}

impl MayBeEmpty for clap::Arg {
    fn may_be_empty(self) -> Self {
        let optional = self.required(false);
        optional.default_value("").hide_default_value(true)
    }
}

#[derive(Clone)]
struct Millis(Duration);

impl FromStr for Millis {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim().trim_end_matches("ms");
        match number.parse::<f64>() {
            Ok(_) => duration::parse(&format!("{number}ms")).map(Self),
            Err(_) => Err("expected a number of milliseconds".to_owned()),
        }
    }
}

/// The time between samples.
#[derive(Clone)]
struct Interval(Duration);

impl FromStr for Interval {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let interval = Some(text.parse::<Millis>()?.0).filter(|it| it.as_millis() > 0);
        interval
            .map(Self)
            .ok_or("expected at least 1 millisecond".to_owned())
    }
}

#[derive(Clone)]
struct CardSize(u64);

impl FromStr for CardSize {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let size = Card::parse_size(text).map(Self);
        size.ok_or_else(|| format!("expected {}", Card::SIZES))
    }
}

/// Runs a project as wokwi-cli does, with no token and no network.
#[derive(clap::Parser)]
#[command(
    bin_name = "shakedown wokwi",
    no_binary_name = true,
    args_override_self = true,
    disable_help_subcommand = true,
    after_help = "Examples:
  shakedown wokwi --expect-text ready --timeout 5000
  shakedown wokwi firmware/ --scenario button.test.yaml

An empty value means unset. Times are virtual.
Exit codes: 0 passed, 42 the time ran out, 1 anything else."
)]
pub struct Flags {
    #[command(subcommand)]
    command: Option<Command>,

    /// The project's folder [default: .]
    #[arg(may_be_empty())]
    path: Given<PathBuf>,

    /// End the run after this long; 0 is never [default: 30000]
    #[arg(long, value_name = "MS", may_be_empty())]
    timeout: Given<Millis>,

    /// The exit code when the time runs out [default: 42]
    #[arg(long, value_name = "N", may_be_empty())]
    timeout_exit_code: Given<i32>,

    /// Pass at the end of a console line that has this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, may_be_empty())]
    expect_text: Given<String>,

    /// Fail at the end of a console line that has this text
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true, may_be_empty())]
    fail_text: Given<String>,

    /// The scenario to play, relative to the project
    #[arg(long, value_name = "FILE", may_be_empty())]
    scenario: Given<PathBuf>,

    /// The wiring, relative to the project [default: diagram.json]
    #[arg(long, value_name = "FILE", may_be_empty())]
    diagram_file: Given<PathBuf>,

    /// Run this in place of the project's firmware; wokwi.toml is then optional
    #[arg(long, value_name = "FILE", may_be_empty())]
    elf: Given<PathBuf>,

    /// Also write the console to this file
    #[arg(long, value_name = "FILE", may_be_empty())]
    serial_log_file: Given<PathBuf>,

    /// Write what the logic analyzer recorded to this file
    #[arg(long, value_name = "FILE", may_be_empty())]
    vcd_file: Given<PathBuf>,

    /// The part to take a screenshot of
    #[arg(long, value_name = "ID", may_be_empty())]
    screenshot_part: Given<String>,

    /// When to take it
    #[arg(long, value_name = "MS", may_be_empty())]
    screenshot_time: Given<Millis>,

    /// Where to save it [default: screenshot.png]
    #[arg(long, value_name = "FILE", may_be_empty())]
    screenshot_file: Given<PathBuf>,

    /// Write how often each instruction ran and jumped to this JSON file
    #[arg(long, value_name = "FILE", may_be_empty())]
    coverage_file: Given<PathBuf>,

    /// Wait for GDB on this port; with 0, the system chooses
    #[arg(long, short, value_name = "PORT", may_be_empty())]
    gdb_server_port: Given<u16>,

    /// Sample ESP-IDF's heap this often [default: 1000]
    #[arg(long, value_name = "MS", may_be_empty())]
    heap_interval: Given<Interval>,

    /// Fail at a sample with less free heap than this
    #[arg(long, value_name = "BYTES", may_be_empty())]
    heap_min_free: Given<u64>,

    /// Write the heap's samples to this file
    #[arg(long, value_name = "FILE", may_be_empty())]
    heap_csv: Given<PathBuf>,

    /// Fill an SD card from this folder or image; may be repeated
    #[arg(long, value_name = "[PART=]PATH", overrides_with = "no_sdcard")]
    sdcard: Vec<String>,

    /// The size of each SD card, such as 32M [default: 8M]
    #[arg(long, value_name = "SIZE", may_be_empty())]
    sdcard_size: Given<CardSize>,

    /// At the end, make the firmware's changes in each card's folder or image
    #[arg(long)]
    sdcard_writeback: bool,

    /// At the end, write an SD card to this folder or .img file; may be repeated
    #[arg(long, value_name = "[PART=]PATH")]
    sdcard_out: Vec<String>,

    /// Start with empty SD cards, whatever the project has for them
    #[arg(long)]
    no_sdcard: bool,

    /// Send standard input to the console, and run no faster than real time
    #[arg(long)]
    interactive: bool,

    /// Print no banner, status lines or warnings
    #[arg(long, short)]
    quiet: bool,

    /// Print the version
    #[arg(long, short = 'V', alias = "short-version")]
    version: bool,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Check a diagram
    Lint(LintFlags),
    #[command(hide = true)]
    Init(Ignored),
    #[command(hide = true)]
    Chip(Ignored),
    #[command(hide = true)]
    Mcp(Ignored),
}

#[derive(clap::Args)]
struct Ignored {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    _rest: Vec<OsString>,
}

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  shakedown wokwi lint\n  shakedown wokwi lint boards/diagram.json"
)]
struct LintFlags {
    /// A diagram, or a folder with diagram.json
    #[arg(default_value = ".")]
    path: PathBuf,

    /// Report only errors
    #[arg(long)]
    ignore_warnings: bool,

    /// Exit 1 for a warning too
    #[arg(long)]
    warnings_as_errors: bool,

    /// Changes nothing: nothing is ever downloaded
    #[arg(long = "offline")]
    _offline: bool,
}

impl From<LintFlags> for LintOptions {
    fn from(flags: LintFlags) -> Self {
        Self {
            path: flags.path,
            ignore_warnings: flags.ignore_warnings,
            warnings_as_errors: flags.warnings_as_errors,
        }
    }
}

impl From<Flags> for Options {
    fn from(flags: Flags) -> Self {
        let timeout = flags.timeout.0.map_or(DEFAULT_TIMEOUT, |given| given.0);
        let card_paths = |texts: Vec<String>| {
            let given = texts.iter().filter(|text| !text.is_empty());
            given.map(|text| CardPath::parse(text)).collect()
        };
        Self {
            folder: flags.path.0.unwrap_or_default(),
            timeout: Some(timeout).filter(|timeout| !timeout.is_zero()),
            timeout_exit_code: flags
                .timeout_exit_code
                .0
                .unwrap_or(DEFAULT_TIMEOUT_EXIT_CODE) as u8,
            expect_text: flags.expect_text.0,
            fail_text: flags.fail_text.0,
            scenario: flags.scenario.0,
            diagram_file: flags.diagram_file.0,
            elf: flags.elf.0,
            serial_log_file: flags.serial_log_file.0,
            vcd_file: flags.vcd_file.0,
            screenshot_part: flags.screenshot_part.0,
            screenshot_time: flags.screenshot_time.0.map(|time| time.0),
            screenshot_file: flags.screenshot_file.0.unwrap_or(DEFAULT_SCREENSHOT.into()),
            coverage_file: flags.coverage_file.0,
            gdb_port: flags.gdb_server_port.0,
            heap: HeapOptions {
                interval: flags.heap_interval.0.map(|interval| interval.0),
                min_free: flags.heap_min_free.0,
                csv: flags.heap_csv.0,
            },
            cards: CardOptions {
                sources: card_paths(flags.sdcard),
                size: flags.sdcard_size.0.map(|size| size.0),
                writes_back: flags.sdcard_writeback,
                outputs: card_paths(flags.sdcard_out),
                starts_empty: flags.no_sdcard,
            },
            interactive: flags.interactive,
            quiet: flags.quiet,
        }
    }
}

/// The arguments, if this program was started under wokwi-cli's name.
pub fn as_wokwi_cli() -> Option<Vec<OsString>> {
    let mut arguments = std::env::args_os();
    let program = arguments.next()?;
    (Path::new(&program).file_stem()? == PROGRAM).then(|| arguments.collect())
}

pub fn main(arguments: Vec<OsString>) -> ExitCode {
    let mut flags = match Flags::try_parse_from(arguments) {
        Ok(flags) => flags,
        Err(error) => {
            _ = error.print();
            return u8::from(error.use_stderr()).into();
        }
    };
    if flags.version {
        terminal::say(&format!("{FOLLOWS} (shakedown {VERSION})"));
        return ExitCode::SUCCESS;
    }
    let (command, options) = (flags.command.take(), Options::from(flags));
    options.status(&format!("shakedown {VERSION}, as Wokwi CLI v{FOLLOWS}"));
    let outcome = match command {
        None => wokwi::run(&options),
        Some(Command::Lint(flags)) => wokwi::lint(&flags.into()),
        Some(Command::Init(_) | Command::Chip(_) | Command::Mcp(_)) => {
            let message = "wokwi-cli's `init`, `chip` and `mcp` have no counterpart here";
            Err(Diagnostic::new(message).into())
        }
    };
    let code = outcome.unwrap_or_else(|stop| match terminal::explain(stop) {
        Exit::Interrupted => Exit::Interrupted as u8,
        _ => Exit::Failed as u8,
    });
    code.into()
}
