//! The flags of libtest, which cargo, nextest and editors pass to a test binary, and ours for tests.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::ColorChoice;

use super::values::value_enum;
use crate::tools::boot::{TestFormat, TestOptions};

#[derive(clap::Args)]
#[group(id = "tests")]
#[command(next_help_heading = "For an image with unit tests: Unity, ztest or embedded-test")]
pub struct TestFlags {
    /// Run only the tests with one of these in their name
    #[arg(value_name = "FILTER")]
    filters: Vec<String>,

    /// Leave out the tests with this in their name; may be repeated
    #[arg(long, value_name = "FILTER")]
    skip: Vec<String>,

    /// Run only the tests with this tag, group or suite; if repeated, with any of them
    #[arg(long, value_name = "T", value_delimiter = ',')]
    tag: Vec<String>,

    /// Leave out the tests with this tag, group or suite; may be repeated
    #[arg(long, value_name = "T", value_delimiter = ',')]
    skip_tag: Vec<String>,

    /// A filter must match a whole name
    #[arg(long)]
    exact: bool,

    /// List the tests, and run none
    #[arg(long)]
    list: bool,

    /// Run only the ignored tests
    #[arg(long, conflicts_with = "include_ignored")]
    ignored: bool,

    /// Run the ignored tests too
    #[arg(long)]
    include_ignored: bool,

    /// Leave out the tests marked `should_panic`
    #[arg(long)]
    exclude_should_panic: bool,

    /// Show each test's console as it runs, one test at a time
    #[arg(long, alias = "no-capture")]
    nocapture: bool,

    /// Show the console of the tests that passed, too
    #[arg(long)]
    show_output: bool,

    /// How many tests run at once [default: one a core]
    #[arg(long, value_name = "N")]
    test_threads: Option<NonZeroUsize>,

    /// Let a test reset the chip and start over, up to this many times
    #[arg(long, value_name = "N", default_value_t = 0)]
    reboots: u32,

    /// How the results are printed
    #[arg(long, value_enum, default_value_t = TestFormat::Pretty)]
    format: TestFormat,

    /// The same as `--format terse`
    #[arg(long, short)]
    quiet: bool,

    /// Whether they are coloured
    #[arg(long, value_enum, default_value_t = ColorChoice::Auto)]
    color: ColorChoice,

    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    /// Run tests or fail, even if the image shows no sign of any
    #[arg(long)]
    unit_tests: bool,

    /// Only show the console, as for an image without tests
    #[arg(long, conflicts_with_all = ["filters", "skip", "tag", "skip_tag", "exact", "list", "ignored", "junit", "unit_tests"])]
    console: bool,

    /// `cargo bench` passes this. There are no benchmarks, so every test counts as ignored.
    #[arg(long, hide = true)]
    bench: bool,

    #[arg(long, hide = true)]
    test: bool,

    /// Editors pass `-Z unstable-options` along with `--format json`.
    #[arg(short = 'Z', hide = true)]
    unstable: Vec<String>,
}

impl From<TestFlags> for TestOptions {
    fn from(flags: TestFlags) -> Self {
        Self {
            filters: flags.filters,
            skip: flags.skip,
            tag: flags.tag,
            skip_tag: flags.skip_tag,
            junit: flags.junit,
            unit_tests: flags.unit_tests,
            console: flags.console,
            exact: flags.exact,
            list: flags.list,
            ignored: flags.ignored,
            include_ignored: flags.include_ignored,
            exclude_should_panic: flags.exclude_should_panic,
            nocapture: flags.nocapture,
            show_output: flags.show_output,
            test_threads: flags.test_threads,
            reboots: flags.reboots,
            format: match flags.format {
                TestFormat::Pretty if flags.quiet => TestFormat::Terse,
                format => format,
            },
            color: (flags.color != ColorChoice::Auto).then_some(flags.color == ColorChoice::Always),
            is_benchmark: flags.bench && !flags.test,
        }
    }
}

value_enum!(TestFormat { Pretty = "pretty", Terse = "terse", Json = "json" });
