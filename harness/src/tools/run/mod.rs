//! `shakedown run`.

pub(super) mod result_files;
mod selection;
mod trials;
pub(super) mod units;
mod watch;

use std::io;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

pub use result_files::ResultFiles;
pub use selection::Selection;
pub use trials::TrialOptions;
pub use units::{Place, UnitOptions};

use crate::devices::Simulator;
use crate::devices::debug::Recorder;
use crate::devices::debug::record::RecorderFiles;
use crate::devices::serial::Pool;
use crate::diagnostics::{Diagnostic, Exit, Findings, Outcome, counted, shown};
use crate::host::files::Outputs;
use crate::host::threads::cores;
use crate::host::{Cancel, terminal};
use crate::lock;
use crate::project::{ALL_TARGETS, Hardware, Images, Project};
use crate::report::{Archive, Github, Human, Json, Junit};
use crate::runner::{Recordings, Reporter, Run, Summary};
use crate::scenario::{Scenario, in_order};
use crate::testbed::Setup;
use crate::testbed::snapshot::{self, Mode};
use crate::tools::shared::{Format, Location, Suite};

#[derive(Default)]
pub struct Options {
    pub location: Location,
    pub target: Option<String>,
    pub selection: Selection,
    pub jobs: Option<NonZero<usize>>,
    pub files: ResultFiles,
    pub format: Format,
    pub update: bool,
    pub no_build: bool,
    pub no_cache: bool,
    pub fingerprint: bool,
    pub verbose: bool,
    pub simulator: Simulator,
    pub watch: Option<Vec<PathBuf>>,
    pub record: RecorderFiles,
    pub units: UnitOptions,
    pub trials: TrialOptions,
}

pub fn run(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    let Some(further) = &options.watch else {
        return run_once(options, cancel);
    };
    let results = options.files.paths();
    let outputs: Vec<_> = results.iter().chain(options.record.files()).collect();
    let (location, builds) = (&options.location, !options.no_build);
    watch::watch(further, location, &outputs, builds, cancel, || {
        run_once(options, cancel)
    })
}

/// The scenarios that a run plays, and what holds for them together with those of other shards.
struct Chosen {
    suite: Suite,
    scenarios: Vec<Scenario>,
    is_alone: bool,
    has_screen_snapshot: bool,
}

fn run_once(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    // No error is returned until every output is claimed, or an earlier result would outlive it.
    let (mut outputs, shard) = (Outputs::default(), options.selection.shard);
    let site = options.files.claim(&mut outputs, shard);
    let recording = options.record.claim(&mut outputs);
    let chosen = (options.choose()).inspect_err(|_| options.files.discard_series());
    let planned = chosen.and_then(|mut chosen| {
        let scenarios = &mut chosen.scenarios;
        let videos = (options.files).claim_series(&mut outputs, scenarios, chosen.is_alone)?;
        Ok((chosen, videos))
    });
    let (site, (), (chosen, videos)) = (site?, recording?, planned?);
    let (suite, scenarios) = (chosen.suite, chosen.scenarios);

    let shard = shard.map(|shard| (shard.number, shard.count));
    let archive = result_files::open(&suite.project, site, videos, shard);
    let pool = options.units.claim(&suite.project, &scenarios, cancel)?;
    options.check_flags(pool.as_deref(), chosen.has_screen_snapshot)?;
    let (repeats, variation) = options.trials.plan(pool.is_some())?;
    let (images, recorder) = options.equip(&suite.project, &scenarios, pool.as_ref(), cancel)?;

    let shown: Box<dyn Reporter + Send> = match options.format {
        Format::Text => Box::new(Human::new(
            terminal::has_color(&io::stdout()),
            options.verbose,
        )),
        Format::Json => Box::new(Json),
    };
    let github = Github::if_present(matches!(options.format, Format::Json));
    let reporters = Mutex::new(((shown, github), Junit::new(shard)));

    let setup = Setup {
        recorder,
        pool,
        checks_probe: options.units.check_probe,
        is_traced: archive.is_some(),
        proposals: options.is_for_all_targets().then(Arc::default),
        ..Setup::new(&suite.project, &images, options.simulator, cancel)
    };
    let run = Run {
        repeats,
        variation,
        ..options.runner(setup, archive.as_ref(), &reporters)
    };
    let jobs = match (&run.setup.pool, options.jobs) {
        (Some(pool), _) if pool.is_single_file => 1,
        _ if suite.project.shares_database() => 1,
        (_, Some(jobs)) => jobs.get(),
        (Some(pool), None) => pool.size,
        (None, None) => cores(),
    };
    let summary = run.all(&scenarios, jobs);
    options.account_for_cache(&summary);
    let written = [
        units::restore(run.setup.pool.as_deref()),
        options.files.write_junit(&lock(&reporters).1),
        run.setup.recorder.write(),
        (archive.as_ref()).map_or(Ok(()), |archive| result_files::close(archive, &summary)),
    ];
    written.into_iter().collect::<Outcome>()?;
    cancel.check()?;
    if summary.is_all_skipped() {
        say_all_skipped();
    }
    Ok(summary.exit())
}

pub(super) fn say_all_skipped() {
    let help = "choose scenarios that can run here, or give them the boards that they need; \
            `--on mixed` simulates what units cannot do";
    let error = Diagnostic::new("every scenario was skipped, so nothing was tested");
    terminal::diagnostics(&[error.help(help)]);
}

impl Options {
    /// Builds and loads the images of `scenarios`, and gets the units ready.
    pub(super) fn equip(
        &self,
        project: &Project,
        scenarios: &[Scenario],
        pool: Option<&Arc<Pool>>,
        cancel: &Cancel,
    ) -> Outcome<(Images, Arc<Recorder>)> {
        let boards = || scenarios.iter().flat_map(Scenario::hardware);
        if !self.no_build && !scenarios.is_empty() {
            project.run_builds(boards(), cancel)?;
        }
        let mut findings = Findings::default();
        let images = Images::of_all(boards(), &mut findings);
        findings.check()?;
        let recorder = self.record.recorder(boards().map(Hardware::symbols))?;
        pool.map_or(Ok(()), |pool| units::prepare(pool, &images, scenarios))?;
        Ok((images, recorder))
    }

    /// It plays each scenario once, as written.
    pub(super) fn runner<'a>(
        &self,
        setup: Setup<'a>,
        archive: Option<&'a Archive>,
        reporter: &'a Mutex<dyn Reporter + Send>,
    ) -> Run<'a> {
        Run {
            recordings: archive.map(|archive| archive as &dyn Recordings),
            snapshots: if self.update {
                Mode::Update
            } else {
                Mode::Propose
            },
            uses_cache: !self.no_cache,
            takes_fingerprints: self.fingerprint,
            denies_skips: self.units.deny_skips,
            rerun_flags: self.rerun_flags(),
            ..Run::new(setup, reporter)
        }
    }

    fn choose(&self) -> Outcome<Chosen> {
        if self.update && self.is_for_all_targets() {
            let message = "with `--target all`, --update would accept whichever target ran last";
            return Err(Diagnostic::new(message)
                .help("update with one target, then run all")
                .into());
        }
        let paths = &self.location.paths;
        let mut suite = Suite::open(&self.location.project_folder()?)?;
        let headers = suite.headers(paths)?;
        suite.settle()?;
        let mut all = suite.check_for(
            &self.selection.select(headers, paths)?,
            self.target.as_deref(),
        )?;
        suite.settle()?;
        self.trials.select(&mut all)?;
        let has_screen_snapshot =
            (all.iter().flat_map(|scenario| in_order(&scenario.steps))).any(|step| {
                step.snapshot()
                    .is_some_and(|it| it.ends_with(snapshot::SCREEN))
            });
        Ok(Chosen {
            suite,
            is_alone: all.len() == 1,
            has_screen_snapshot,
            scenarios: self.selection.share(all),
        })
    }

    fn is_for_all_targets(&self) -> bool {
        self.target.as_deref() == Some(ALL_TARGETS)
    }

    /// Refuses a flag that would do nothing.
    pub(super) fn check_flags(&self, pool: Option<&Pool>, has_screen_snapshot: bool) -> Outcome {
        let is_text = matches!(self.format, Format::Text);
        let (message, help) =
            if pool.is_some() && (self.units.check_probe || self.record.is_given()) {
                (
                    "--check-probe, --coverage and --profile need simulated boards",
                    "use them in a run of their own, without units",
                )
            } else if self.units.check_probe && !has_screen_snapshot {
                (
                    "--check-probe has nothing to check: no scenario has a `snapshot-screen` step",
                    "add such a step, or leave out the flag",
                )
            } else if self.fingerprint && is_text && !self.verbose {
                (
                    "--fingerprint adds to the events, which are not shown",
                    "add --format json or --verbose",
                )
            } else {
                return Ok(());
            };
        Err(Diagnostic::new(message).help(help).into())
    }

    fn account_for_cache(&self, summary: &Summary) {
        if let Some(why) = &summary.not_resumed_because {
            terminal::remark(&format!(
                "note: {why}, so scenarios ran from the start instead of sharing their requests"
            ));
        }
        if self.verbose && summary.resumed > 0 {
            let count = counted(summary.resumed, "scenario");
            terminal::remark(&format!("note: {count} went on from another's opening"));
        }
    }

    fn rerun_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        if let Some(project) = &self.location.project {
            flags.extend(["--project".to_owned(), shown(project)]);
        }
        flags.extend(["--seed".to_owned(), self.simulator.seed.to_string()]);
        flags.extend(self.no_build.then(|| "--no-build".to_owned()));
        flags.extend(self.units.rerun_flags());
        flags.extend(self.trials.rerun_flags());
        flags
    }
}
