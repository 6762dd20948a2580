//! What the tests of a session share. Nothing is loaded until a test asks for it.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;
use std::time::Instant;

use serde_json::{Value as Json, json};
use shakedown_sim::WorkerPool;

use super::protocol::{Connection, Error, Item, Opening, Reply};
use super::test;
use crate::devices::debug::Recorder;
use crate::devices::serial::Pool;
use crate::diagnostics::{Diagnostic, Exit, Findings, Outcome, Problem, Stop, shown};
use crate::host::{Cancel, terminal};
use crate::input::yaml::Node;
use crate::lock;
use crate::project::{Diagrams, Images, Project};
use crate::report::{Archive, Site};
use crate::runner::{Finished, Identity, Silent, Status, Summary};
use crate::scenario::{Header, Scenario, discover};
use crate::testbed::Setup;
use crate::tools::run::{self, Options, result_files, units};
use crate::tools::shared::Suite;

pub struct Host<'a> {
    options: &'a Options,
    cancel: &'a Cancel,
    pub workers: Arc<WorkerPool>,
    began: Instant,
    site: Mutex<Option<Site>>,
    project: OnceLock<Result<Project, Error>>,
    diagrams: Mutex<Diagrams>,
    prepared: OnceLock<Result<Prepared, Error>>,
    /// Held by each test, where tests must take turns.
    turn: Mutex<()>,
    tally: Mutex<Tally>,
}

struct Prepared {
    images: Images,
    /// The keys of the boards that have been built and loaded.
    boards: BTreeSet<String>,
    pool: Option<Arc<Pool>>,
    recorder: Arc<Recorder>,
    archive: Option<Archive>,
    planned: usize,
}

#[derive(Default)]
struct Tally {
    statuses: Vec<Status>,
    /// How many were skipped because the boards could not run them.
    unable: usize,
}

impl<'a> Host<'a> {
    pub fn new(options: &'a Options, cancel: &'a Cancel, site: Option<Site>) -> Self {
        Self {
            options,
            cancel,
            workers: Arc::default(),
            began: Instant::now(),
            site: Mutex::new(site),
            project: OnceLock::new(),
            diagrams: Mutex::default(),
            prepared: OnceLock::new(),
            turn: Mutex::default(),
            tally: Mutex::default(),
        }
    }

    pub fn answer(&self, mut connection: Connection) {
        let reply = match connection.receive() {
            None => return,
            Some(Opening::List) => self.list(),
            Some(Opening::Plan(items)) => self.prepared(&items).map(|_| Json::Null),
            Some(Opening::Run(item)) => match self.run(item, &mut connection) {
                Ok(()) => return,
                Err(error) => Err(error),
            },
        };
        connection.send(&reply);
    }

    fn project(&self) -> Result<&Project, Error> {
        let load = || {
            let folder = self.options.location.project_folder()?;
            let mut suite = Suite::open_for(&folder, self.options.target.as_deref())?;
            suite.settle()?;
            Ok(suite.project)
        };
        let project = self.project.get_or_init(load);
        project.as_ref().map_err(Error::clone)
    }

    /// A file that cannot be read is listed too, and fails as a test.
    fn list(&self) -> Reply {
        let describe = |path| {
            let header = Header::read(path, &mut Findings::default()).ok();
            let (name, tags) = header.map(|it| (it.name, it.tags)).unzip();
            json!({ "path": path, "name": name, "tags": tags.unwrap_or_default() })
        };
        let paths = discover(self.project()?, &[])?;
        Ok(paths.iter().map(|path| describe(path.as_path())).collect())
    }

    fn check(&self, item: &Item, project: &Project) -> Outcome<(Scenario, Vec<Diagnostic>)> {
        let mut findings = Findings::default();
        let header = match item {
            Item::Scenario(path) => Header::read(path, &mut findings)?,
            Item::Test(test) => {
                Header::of_test(&test.name, Node::from_json(&test.span()?, &test.header))?
            }
        };
        let scenario = header.check(project, &mut lock(&self.diagrams), &mut findings);
        Ok((findings.require(scenario)?, findings.take()))
    }

    /// The first plan counts: each worker sends the same.
    fn prepared(&self, items: &[Item]) -> Result<&Prepared, Error> {
        let project = self.project()?;
        let prepare = || self.prepare(project, items).map_err(Error::from);
        let prepared = self.prepared.get_or_init(prepare);
        prepared.as_ref().map_err(Error::clone)
    }

    fn prepare(&self, project: &Project, items: &[Item]) -> Outcome<Prepared> {
        // A faulty one is reported when it is run.
        let checked = items.iter().filter_map(|it| self.check(it, project).ok());
        let (scenarios, warnings): (Vec<_>, Vec<_>) = checked.unzip();
        let mut findings = Findings::default();
        (warnings.into_iter().flatten()).for_each(|it| findings.add(it));
        terminal::diagnostics(&findings.take());
        let (options, boards) = (self.options, scenarios.iter().flat_map(Scenario::hardware));
        let pool = options.units.claim(project, &scenarios, self.cancel)?;
        options.check_flags(pool.as_deref(), false)?;
        let (images, recorder) = options.equip(project, &scenarios, pool.as_ref(), self.cancel)?;
        let prepared = Prepared {
            images,
            boards: boards.map(|it| it.key()).collect(),
            pool,
            recorder,
            archive: result_files::open(project, lock(&self.site).take(), None, None),
            planned: items.len(),
        };
        if let Some(board) = scenarios.iter().flat_map(|it| &it.boards).next() {
            let reader = self.setup(project, &prepared).reader(board);
            thread::spawn(move || reader.prepare());
        }
        Ok(prepared)
    }

    fn setup<'s>(&self, project: &'s Project, prepared: &'s Prepared) -> Setup<'s> {
        let simulator = self.options.simulator;
        Setup {
            recorder: Arc::clone(&prepared.recorder),
            pool: prepared.pool.clone(),
            workers: Arc::clone(&self.workers),
            is_traced: prepared.archive.is_some(),
            ..Setup::new(project, &prepared.images, simulator, self.cancel)
        }
    }

    /// Unless it returns an error, it has replied.
    fn run(&self, item: Item, connection: &mut Connection) -> Result<(), Error> {
        let (project, prepared) = (self.project()?, self.prepared(std::slice::from_ref(&item))?);
        let mut scenario = (self.planned(&item, project, prepared))
            .inspect_err(|stop| self.note_refusal(&item, stop, prepared))?;
        let is_single_file = prepared.pool.as_ref().is_some_and(|it| it.is_single_file);
        let _turn = (is_single_file || project.shares_database()).then(|| lock(&self.turn));
        let (reporter, setup) = (Mutex::new(Silent), self.setup(project, prepared));
        let run = (self.options).runner(setup, prepared.archive.as_ref(), &reporter);
        let (finished, is_unable) = match &item {
            Item::Test(test) => test::run((&run, &mut scenario), (test, test.span()?), connection),
            Item::Scenario(_) => {
                let finished = run.alone(&scenario);
                connection.send(&test::reply_of(&finished));
                (finished, true)
            }
        };
        let mut tally = lock(&self.tally);
        tally.statuses.push(finished.status);
        tally.unable += usize::from(is_unable && finished.status == Status::Skipped);
        Ok(())
    }

    fn planned(&self, item: &Item, project: &Project, prepared: &Prepared) -> Outcome<Scenario> {
        let (scenario, _) = self.check(item, project)?;
        if (scenario.hardware()).any(|it| !prepared.boards.contains(&it.key())) {
            let error = Diagnostic::new("this test asks for boards that were not built for it");
            return Err(error.help("name `testbed` among its arguments").into());
        }
        Ok(scenario)
    }

    /// A report without it would look better than the run was.
    fn note_refusal(&self, item: &Item, stop: &Stop, prepared: &Prepared) {
        let (name, file) = match item {
            Item::Test(test) => (test.name.clone(), shown(&test.file)),
            Item::Scenario(path) => (shown(path), shown(path)),
        };
        let problems = match stop {
            Stop::BadInput(all) => all.iter().cloned().map(Diagnostic::into_problem).collect(),
            _ => vec![Problem::new("it could not be read")],
        };
        let finished = Finished {
            status: Status::Error,
            failures: problems.into_iter().map(Into::into).collect(),
            ..Finished::default()
        };
        let target = None;
        let identity = Identity { name, file, target };
        (prepared.archive.iter()).for_each(|it| it.add_unplayed(&identity, &finished));
        lock(&self.tally).statuses.push(Status::Error);
    }

    /// Failed tests are pytest's to report. The exit code is only for what it does not know.
    pub fn close(&self) -> Outcome<Exit> {
        let Some(Ok(prepared)) = self.prepared.get() else {
            return Ok(Exit::Passed);
        };
        let Tally { statuses, unable } = &*lock(&self.tally);
        let mut summary = Summary::new(prepared.planned.max(statuses.len()));
        statuses.iter().for_each(|status| summary.count(*status));
        summary.wall = self.began.elapsed();
        let written = [
            units::restore(prepared.pool.as_deref()),
            prepared.recorder.write(),
            (prepared.archive.as_ref()).map_or(Ok(()), |it| result_files::close(it, &summary)),
        ];
        written.into_iter().collect::<Outcome>()?;
        if *unable > 0 && summary.skipped == statuses.len() {
            run::say_all_skipped();
            return Ok(Exit::Failed);
        }
        Ok(Exit::Passed)
    }
}
