//! Explores from each scenario in turn, and writes what is found.

use std::collections::BTreeSet;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::progress::{ProgressReporter, Shrunk};
use super::shrink::shrink;
use super::time_share::TimeShare;
use super::{Budget, Finding, Moves, Origin, Script, Search, findings};
use crate::devices::Simulator;
use crate::devices::debug::record::{LCOV, Reached, recordable};
use crate::diagnostics::{Diagnostic, Exit, Outcome, Problem, Source, Stop, counted, shown};
use crate::host::files::Outputs;
use crate::host::threads::cores;
use crate::host::{Cancel, terminal};
use crate::input::yaml;
use crate::runner::{Run, Silent, Status, target_flag};
use crate::scenario::{Header, Scenario};
use crate::testbed::Setup;
use crate::testbed::snapshot::Mode;
use crate::tools::shared::{Format, Location, Shard, Suite};

const DEFAULT_TIME: Duration = Duration::from_secs(60);
const DEFAULT_FOLDER: &str = "findings";
/// What stands for a scenario where there is none, and the name of its imagined file.
const BOOT: &str = "delay: 1s";
const POWER_ON: &str = "power-on";

pub struct Options {
    pub location: Location,
    pub target: Option<String>,
    pub runs: Option<NonZero<usize>>,
    pub wall_time: Option<Duration>,
    pub virtual_time: Option<Duration>,
    pub seed: u64,
    pub out: Option<PathBuf>,
    pub keep_going: bool,
    pub jobs: Option<NonZero<usize>>,
    pub shard: Option<Shard>,
    pub coverage: Option<PathBuf>,
    pub format: Format,
    pub no_build: bool,
    pub simulator: Simulator,
}

struct Explorer<'a> {
    options: &'a Options,
    run: Run<'a>,
    reporter: ProgressReporter,
    jobs: usize,
    folder: PathBuf,
    /// The one step of a scenario that has no file.
    opening: Option<&'static str>,
    reached: Reached,
}

pub fn explore(options: &Options, cancel: &Cancel) -> Outcome<Exit> {
    let mut outputs = Outputs::default();
    (options.coverage.iter()).try_for_each(|path| outputs.claim("--coverage", path, &LCOV))?;
    options.check_share()?;
    let mut suite = Suite::open_for(
        &options.location.project_folder()?,
        options.target.as_deref(),
    )?;
    let (scenarios, opening) = starts(&mut suite, &options.location.paths)?;
    let folder = (options.out.clone()).unwrap_or_else(|| suite.project.folder.join(DEFAULT_FOLDER));
    findings::check_folder(&folder)?;
    if !options.no_build {
        suite
            .project
            .run_builds(scenarios.iter().flat_map(Scenario::hardware), cancel)?;
    }
    let images = suite.images(&scenarios);
    suite.settle()?;
    if options.coverage.is_some() {
        let boards = scenarios.iter().flat_map(|scenario| &scenario.boards);
        let elves: BTreeSet<_> = boards.map(|board| board.hardware.symbols().elf).collect();
        elves
            .iter()
            .try_for_each(|elf| recordable(elf, true).map(drop))?;
    }
    let project = &suite.project;

    let silent = Mutex::new(Silent);
    let mut explorer = Explorer {
        options,
        run: Run {
            snapshots: Mode::Skip,
            rerun_flags: options.rerun_flags(),
            ..Run::new(
                Setup::new(project, &images, options.simulator, cancel),
                &silent,
            )
        },
        reporter: ProgressReporter::new(options.format),
        jobs: match options.jobs {
            _ if project.shares_database() => 1,
            Some(jobs) => jobs.get(),
            None => cores(),
        },
        folder,
        opening,
        reached: Reached::default(),
    };
    let exit = explorer.all(&scenarios);
    let lines = explorer.reached.lines()?;
    explorer.reporter.finish(lines.totals());
    if let Some(path) = &options.coverage {
        lines.write(path)?;
    }
    cancel.check().and(exit)
}

/// The scenarios to start from; or one that only boots, with its step.
fn starts(suite: &mut Suite, paths: &[PathBuf]) -> Outcome<(Vec<Scenario>, Option<&'static str>)> {
    let mut headers = suite.headers(paths)?;
    suite.settle()?;
    headers.retain(|header| !paths.is_empty() || header.asks_to_be_explored());
    let opening = headers.is_empty().then_some(BOOT);
    if let (Some(_), [place, ..]) = (opening, paths) {
        let message = format!("there is no scenario in {}", shown(place));
        return Err(Diagnostic::new(message).into());
    }
    if let Some(step) = opening {
        let path = suite.project.folder.join(POWER_ON);
        let root = yaml::parse(&Source::new(&path, &format!("steps:\n  - {step}\n")))?;
        headers.push(Header::of(&path, root)?);
    }
    let scenarios = suite.check(headers);
    suite.settle().map(|()| (scenarios, opening))
}

impl Options {
    fn check_share(&self) -> Result<(), Diagnostic> {
        match self.shard.zip(self.runs) {
            Some((shard, runs)) if shard.number > runs.get() => {
                let runs = counted(runs.get(), "run");
                let error = Diagnostic::new(format!("the shard {shard} gets none of {runs}"));
                Err(error.help("give at least as many --runs as there are shards"))
            }
            _ => Ok(()),
        }
    }

    fn rerun_flags(&self) -> Vec<String> {
        let project = self.location.project.iter();
        let project = project.flat_map(|project| ["--project".to_owned(), shown(project)]);
        let project = project.chain(target_flag(self.target.as_deref()));
        (project.chain(self.no_build.then(|| "--no-build".to_owned()))).collect()
    }

    fn budget(&self, deadline: Option<Instant>) -> Budget {
        let Shard { number, count } = self.shard.unwrap_or(Shard {
            number: 1,
            count: 1,
        });
        let share = |runs: usize| runs / count + usize::from(number <= runs % count);
        Budget {
            runs: self.runs.map(|runs| share(runs.get())),
            virtual_time: self.virtual_time.map(|time| time.div_f64(count as f64)),
            deadline,
        }
    }
}

impl Explorer<'_> {
    fn all(&mut self, scenarios: &[Scenario]) -> Outcome<Exit> {
        let is_bounded = self.options.runs.is_some() || self.options.virtual_time.is_some();
        let wall_time = (self.options.wall_time).or((!is_bounded).then_some(DEFAULT_TIME));
        let keep_going = self.options.keep_going;
        let (began, mut exit) = (Instant::now(), Exit::Passed);
        for (done, scenario) in scenarios.iter().enumerate() {
            let left = wall_time.map(|time| time.saturating_sub(began.elapsed()));
            let share = left.map(|left| TimeShare::of(left, scenarios.len() - done, keep_going));
            exit = exit.max(self.one(scenario, share)?);
            self.run.setup.cancel.check()?;
            if exit != Exit::Passed && !keep_going {
                break;
            }
        }
        Ok(exit)
    }

    fn one(&mut self, scenario: &Scenario, share: Option<TimeShare>) -> Outcome<Exit> {
        let Options { seed, shard, .. } = *self.options;
        let from_now = |time| Instant::now().checked_add(time);
        let deadline = share.and_then(|share| from_now(share.shrinking));
        let budget = (self.options).budget(share.and_then(|share| from_now(share.searching)));
        let origin = Origin::new(
            &self.run,
            scenario,
            Moves::of(scenario, self.run.setup.project)?,
        );
        self.reporter.start(scenario, seed, self.jobs);
        let seed = (seed, shard.map_or(1, |shard| shard.number));
        let mut search = match Search::new(&origin, seed, budget) {
            Err(Stop::Failed(problem)) => return self.explain_start(scenario, problem),
            search => search?,
        };
        let mut exit = Ok(Exit::Passed);
        while matches!(exit, Ok(Exit::Passed)) || self.options.keep_going && exit.is_ok() {
            exit = match search.next(self.jobs, |statistics| self.reporter.progress(statistics)) {
                Ok(Some((runs, found))) => self.report(&origin, runs, &found, deadline),
                Ok(None) => break,
                Err(stop) => Err(stop),
            };
        }
        let (statistics, code) = search.finish();
        self.reporter.sum_up(&statistics, origin.difference.get());
        for (board, addresses) in code {
            let elf = scenario.boards[board].hardware.symbols().elf;
            self.reached.add(&elf, addresses);
        }
        if statistics.moves == 0
            && matches!(exit, Ok(Exit::Passed))
            && !self.run.setup.cancel.is_cancelled()
        {
            let file = shown(&scenario.path);
            let error = Diagnostic::new(format!("the time ran out before any move from {file}"));
            return Err(error.help("allow more, with --for or --virtual").into());
        }
        let unchecked = origin.unchecked_checks();
        if matches!(exit, Ok(Exit::Passed)) && unchecked.iter().any(|it| !it.is_warning()) {
            return Err(Stop::BadInput(unchecked));
        }
        terminal::diagnostics(&unchecked);
        exit
    }

    /// The scenario itself has failed, which `run` explains best.
    fn explain_start(&self, scenario: &Scenario, problem: Problem) -> Outcome<Exit> {
        if let Some(step) = self.opening {
            let finding = Finding::at_once(&problem);
            let origin = Origin::new(
                &self.run,
                scenario,
                Moves::of(scenario, self.run.setup.project)?,
            );
            let script = Script::of(&finding, &origin, &self.folder, Some(step));
            return self.write(&finding, &script, true);
        }
        let finished = self.run.alone(scenario);
        if finished.status == Status::Passed {
            return Err(Stop::Failed(problem));
        }
        self.reporter.cannot_start(&finished);
        Ok(Exit::Failed)
    }

    fn report(
        &self,
        origin: &Origin,
        runs: usize,
        found: &Finding,
        deadline: Option<Instant>,
    ) -> Outcome<Exit> {
        self.reporter.found(found, runs);
        let progress = |moves| self.reporter.shrinking(moves);
        // Whatever stops the shrinking, the finding is not lost.
        let shrunk = shrink(origin, found, (self.jobs, deadline), &progress);
        let (finding, is_minimal) = shrunk.as_ref().map_or((found, false), |it| (&it.0, it.1));
        let script = Script::of(finding, origin, &self.folder, self.opening);
        let exit = self.write(finding, &script, is_minimal);
        shrunk.and(exit)
    }

    /// Writes the file, and runs it as the user will.
    fn write(&self, finding: &Finding, script: &Script, is_minimal: bool) -> Outcome<Exit> {
        let path = findings::write(&self.folder, script)?;
        let mut findings = Default::default();
        let header = Header::read(&path, &mut findings)?;
        let scenario = header.check(
            self.run.setup.project,
            &mut Default::default(),
            &mut findings,
        )?;
        findings.check()?;
        self.reporter.shrunk(&Shrunk {
            title: &finding.title,
            file: shown(&path),
            script,
            is_minimal,
            replay: self.run.alone(&scenario),
        });
        Ok(Exit::Failed)
    }
}
