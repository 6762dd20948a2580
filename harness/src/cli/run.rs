//! `shakedown run`.

use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Mutex;
use std::{io, thread};

use super::suite::{Location, Suite};
use super::{DEFAULT_SEED, archive, output, trials, units, watch};
use crate::debug::record;
use crate::diagnostic::{Diagnostic, counted};
use crate::error::{Exit, Outcome};
use crate::files;
use crate::process::{check_interrupt, lock};
use crate::report::{Github, Human, Json, Junit, Reporter, Summary};
use crate::runner::{Run, Team};
use crate::scenario::Header;
use crate::source::shown;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  shakedown run
  shakedown run scenarios/login.yaml --update
  shakedown run --watch --filter login
  shakedown run --report report
  shakedown run scenarios/login.yaml --video login.gif
  shakedown run --tag smoke --shard 1/4 --junit results.xml
  shakedown run --on serial --port /dev/ttyACM0 --port /dev/ttyACM1 --bind 192.168.1.20")]
pub struct Arguments {
    #[command(flatten)]
    location: Location,

    /// Decides everything random: the chip's random numbers, bounce, the server's {seed}
    #[arg(long, value_name = "N", default_value_t = DEFAULT_SEED)]
    seed: u64,

    /// Run only scenarios with this text in their name or path
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,

    /// Run only scenarios with this tag; if repeated, with any of them
    #[arg(long, value_name = "T", value_delimiter = ',')]
    tag: Vec<String>,

    /// Simulator threads [default: one a core]
    #[arg(long, short, value_name = "N", value_parser = jobs)]
    jobs: Option<NonZero<usize>>,

    /// Run the Kth of N equal shares of the scenarios
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,

    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,

    #[command(flatten)]
    archive: archive::Arguments,

    /// Write every simulated Wi-Fi frame to this file; of several scenarios, to a folder so named
    #[arg(long, value_name = "FILE")]
    pcap: Option<PathBuf>,

    /// What standard output carries
    #[arg(long, value_enum, default_value = "text")]
    format: Format,

    /// Accept every snapshot that is missing or differs
    #[arg(long)]
    update: bool,

    /// Skip the project's build command
    #[arg(long)]
    no_build: bool,

    /// Play every scenario from power-on, though others begin alike
    #[arg(long)]
    no_cache: bool,

    /// Add hashes of pixels and rows to the events, to compare two runs by
    #[arg(long)]
    fingerprint: bool,

    /// Show each step, console line and request
    #[arg(long, short)]
    verbose: bool,

    #[command(flatten)]
    engine: crate::engine::Arguments,

    #[command(flatten)]
    watch: watch::Arguments,

    #[command(flatten)]
    record: record::Arguments,

    #[command(flatten)]
    units: units::Arguments,

    #[command(flatten)]
    trials: trials::Arguments,
}

pub fn jobs(text: &str) -> Result<NonZero<usize>, &'static str> {
    text.parse()
        .map_err(|_| "expected a whole number, 1 or more")
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy)]
pub struct Shard {
    pub number: usize,
    pub count: usize,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (number, count) = text.split_once('/').unwrap_or_default();
        match (number.parse(), count.parse()) {
            (Ok(number @ 1..), Ok(count)) if number <= count => Ok(Self { number, count }),
            _ => Err("expected K/N with K from 1 to N, such as 2/4"),
        }
    }
}

pub fn run(arguments: &Arguments) -> Outcome<Exit> {
    arguments.engine.choose();
    if !arguments.watch.watch {
        return run_once(arguments);
    }
    let outputs = [&arguments.junit, &arguments.pcap];
    let archived = arguments.archive.files();
    let outputs: Vec<_> = (outputs.into_iter().flatten().chain(&archived))
        .chain(arguments.record.files())
        .collect();
    let (location, builds) = (&arguments.location, !arguments.no_build);
    watch::watch(&arguments.watch, location, &outputs, builds, || {
        run_once(arguments)
    })
}

/// Runs one scenario of a project that is built, with the default flags.
pub fn once(project: &Path, scenario: &Path) -> Outcome<Exit> {
    #[derive(clap::Parser)]
    struct Defaults {
        #[command(flatten)]
        run: Arguments,
    }
    let Defaults { mut run } = clap::Parser::parse_from(["run", "--no-build"]);
    (run.location.project, run.location.paths) = (Some(project.into()), vec![scenario.into()]);
    run_once(&run)
}

fn run_once(arguments: &Arguments) -> Outcome<Exit> {
    let mut suite = Suite::open(&arguments.location.project_folder()?)?;
    let headers = suite.headers(&arguments.location.paths)?;
    suite.settle()?;
    let mut scenarios = suite.check(arguments.share(arguments.select(headers)?));
    suite.settle()?;
    (arguments.trials).select(&mut scenarios, arguments.shard.is_some())?;
    if let Some(path) = &arguments.pcap {
        crate::network::plan_captures(path, &mut scenarios)?;
    }
    let shard = arguments.shard.map(|shard| (shard.number, shard.count));
    let archive = arguments.archive.open(&suite.project, &scenarios, shard)?;
    let physical = arguments.units.claim(&suite.project, &scenarios)?;
    if physical.pool.is_some() && (physical.checks_probe || arguments.record.is_given()) {
        let message = "--check-probe, --coverage and --profile leave out each scenario that has a \
            physical unit";
        output::diagnostics(&[Diagnostic::new(message).warning()]);
    }
    if !arguments.no_build && !scenarios.is_empty() {
        suite.project.run_build()?;
    }
    let images = suite.images(&scenarios);
    suite.settle()?;
    let boards = scenarios.iter().flat_map(|scenario| &scenario.boards);
    let recorder = arguments
        .record
        .recorder(boards.map(|board| board.hardware.symbols()))?;
    if let Some(pool) = &physical.pool {
        units::prepare(pool, &images, &scenarios)?;
    }

    let shown: Box<dyn Reporter + Send> = match arguments.format {
        Format::Text => Box::new(Human::new(
            output::has_color(&io::stdout()),
            arguments.verbose,
        )),
        Format::Json => Box::new(Json),
    };
    let github = Github::if_present(matches!(arguments.format, Format::Json));
    let reporters = Mutex::new(((shown, github), Junit::default()));
    let run = Run {
        project: &suite.project,
        images: &images,
        seed: arguments.seed,
        update: arguments.update,
        rerun_flags: arguments.rerun_flags(),
        reporter: &reporters,
        archive: archive.as_ref(),
        team: (arguments.trials)
            .team(Team::new(!arguments.no_cache), &physical)?
            .with_fingerprints(arguments.fingerprint),
        physical,
        recorder,
    };
    let jobs = match (&run.physical.pool, arguments.jobs) {
        (Some(pool), _) if pool.is_single_file => 1,
        _ if (run.project.server.as_ref()).is_some_and(|server| server.shares_database()) => 1,
        (_, Some(jobs)) => jobs.get(),
        (Some(pool), None) => pool.size,
        (None, None) => thread::available_parallelism().map_or(1, NonZero::get),
    };
    let summary = run.all(&scenarios, jobs);
    arguments.account_for_cache(&summary);
    if let Some(path) = &arguments.junit {
        files::write(path, &lock(&reporters).1.to_xml())?;
    }
    run.recorder.write()?;
    (archive.as_ref()).map_or(Ok(()), |archive| archive::close(archive, &summary))?;
    check_interrupt()?;
    Ok(summary.exit())
}

impl Arguments {
    fn account_for_cache(&self, summary: &Summary) {
        if let Some(why) = &summary.not_resumed_because {
            output::remark(&format!(
                "note: {why}, so scenarios ran from the start instead of sharing their requests"
            ));
        }
        if self.verbose && summary.resumed > 0 {
            let count = counted(summary.resumed, "scenario");
            output::remark(&format!("note: {count} went on from another's opening"));
        }
    }

    fn select(&self, mut headers: Vec<Header>) -> Result<Vec<Header>, Diagnostic> {
        let nothing = |why: String| Diagnostic::new(format!("no scenario is selected: {why}"));
        if headers.is_empty() {
            let places: Vec<_> = self.location.paths.iter().map(|path| shown(path)).collect();
            let place = if places.is_empty() {
                "the project".to_owned()
            } else {
                places.join(" or ")
            };
            let help = "a scenario is a .yaml file with `steps`, outside folders named `flows`";
            return Err(nothing(format!("there is none in {place}")).help(help));
        }
        let mut known: Vec<_> = headers
            .iter()
            .flat_map(|header| header.tags.clone())
            .collect();
        known.sort();
        known.dedup();
        let has = |tags: &[String], tag: &String| {
            tags.iter().any(|other| other.eq_ignore_ascii_case(tag))
        };
        if let Some(tag) = self.tag.iter().find(|tag| !has(&known, tag)) {
            let message = format!("none has the tag `{tag}`");
            if !self.tag.iter().any(|tag| has(&known, tag)) {
                return Err(nothing(message).suggest(tag, &known));
            }
            output::diagnostics(&[
                Diagnostic::new(format!("of the scenarios, {message}")).warning()
            ]);
        }
        headers.retain(|header| {
            self.tag.is_empty() || self.tag.iter().any(|tag| has(&header.tags, tag))
        });
        if let Some(filter) = &self.filter {
            let (before, wanted) = (counted(headers.len(), "scenario"), filter.to_lowercase());
            let has_text = |text: &str| text.to_lowercase().contains(&wanted);
            headers.retain(|header| has_text(&header.name) || has_text(&shown(&header.path)));
            if headers.is_empty() {
                return Err(nothing(format!(
                    "of {before}, none has `{filter}` in its name or path"
                )));
            }
        }
        Ok(headers)
    }

    /// Deals the scenarios out in turn, so that each share gets some of every folder.
    fn share(&self, headers: Vec<Header>) -> Vec<Header> {
        let Some(Shard { number, count }) = self.shard else {
            return headers;
        };
        if headers.len() < number {
            let all = counted(headers.len(), "scenario");
            let message = format!("the shard {number}/{count} is empty: the run has only {all}");
            output::diagnostics(&[Diagnostic::new(message).warning()]);
        }
        headers
            .into_iter()
            .skip(number - 1)
            .step_by(count)
            .collect()
    }

    fn rerun_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        if let Some(project) = &self.location.project {
            flags.extend(["--project".to_owned(), shown(project)]);
        }
        flags.extend(["--seed".to_owned(), self.seed.to_string()]);
        flags.extend(self.no_build.then(|| "--no-build".to_owned()));
        flags.extend(self.units.rerun_flags());
        flags.extend(self.trials.rerun_flags());
        flags
    }
}
