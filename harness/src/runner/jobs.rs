//! Deals a run's scenarios out to its threads. A thread that finds none left runs boards for the
//! scenarios that are still going.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Instant;

use shakedown_sim::WorkerPool;

use super::Run;
use super::cache::Cache;
use super::order::Times;
use crate::diagnostics::shown;
use crate::lock;
use crate::runner::{Event, Status, Summary};
use crate::scenario::Scenario;
use crate::screen::text::Reader;

/// The last thread to run out of scenarios, however it does, lets the others go.
struct Working<'a>(&'a AtomicUsize, &'a WorkerPool);

impl Drop for Working<'_> {
    fn drop(&mut self) {
        if self.0.fetch_sub(1, Ordering::SeqCst) == 1 {
            self.1.shut_down();
        }
    }
}

impl Run<'_> {
    /// It can be called once: the workers end with it.
    pub fn all(&self, scenarios: &[Scenario], jobs: usize) -> Summary {
        let began = Instant::now();
        let files: Vec<_> = scenarios.iter().map(|it| shown(&it.path)).collect();
        lock(self.reporter).expect(&files);
        self.emit(&Event::RunStarted {
            scenarios: scenarios.len(),
            seed: self.setup.simulator.seed,
        });
        let uses_cache = self.uses_cache && !self.is_varied() && scenarios.len() > 1;
        let uses_cache = uses_cache && self.setup.pool.is_none();
        let cache = match uses_cache && !self.setup.recorder.is_on() {
            true => Cache::plan(scenarios),
            false => Cache::default(),
        };
        let order = match (jobs, uses_cache) {
            (1, _) => Vec::from_iter(0..scenarios.len()),
            (_, true) => Times::load().order(scenarios, jobs),
            (_, false) => Times::default().order(scenarios, jobs),
        };
        let results = Mutex::new((Summary::new(scenarios.len()), Times::default()));
        let boards = scenarios.iter().map(|scenario| scenario.boards.len());
        let first = scenarios.iter().flat_map(|it| &it.boards).next();
        let reader = first.map(|board| self.setup.reader(board));
        self.deal(order, jobs.min(boards.sum()), reader, |index| {
            let finished = match self.repeats.any() {
                true => self.repeatedly(&scenarios[index], (jobs / scenarios.len()).max(1)),
                false => self.one(&scenarios[index], Some(cache.share(index)), |_| {}),
            };
            let (summary, times) = &mut *lock(&results);
            summary.count(finished.status);
            if finished.status == Status::Passed {
                times.note(&scenarios[index], finished.wall);
            }
        });
        let (mut summary, times) = std::mem::take(&mut *lock(&results));
        if uses_cache {
            times.store();
        }
        (summary.resumed, summary.not_resumed_because) = cache.statistics();
        summary.wall = began.elapsed();
        self.emit(&Event::RunFinished(&summary));
        summary
    }

    fn deal(
        &self,
        order: Vec<usize>,
        threads: usize,
        reader: Option<Reader>,
        play: impl Fn(usize) + Sync,
    ) {
        let (queue, working) = (Mutex::new(order.into_iter()), AtomicUsize::new(threads));
        let pool = &self.setup.workers;
        let next = || {
            let go_on =
                !self.is_halted.load(Ordering::Relaxed) && !self.setup.cancel.is_cancelled();
            lock(&queue).next().filter(|_| go_on)
        };
        thread::scope(|scope| {
            // While the first servers start and the first boards boot.
            scope.spawn(|| reader.as_ref().map(Reader::prepare));
            for _ in 0..threads {
                scope.spawn(|| {
                    let at_work = Working(&working, pool);
                    std::iter::from_fn(next).for_each(&play);
                    drop(at_work);
                    pool.work();
                });
            }
        });
    }
}
