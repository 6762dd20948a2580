//! The thread that owns the database.
//!
//! Requests run one at a time, so the games need no locks. Those that queue up while the disk is
//! busy share the next transaction and its one sync, each under a savepoint of its own. No reply
//! leaves before the commit, so whatever a client has been told is on disk.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};

use anyhow::anyhow;
use rusqlite::Connection;
use tokio::sync::oneshot;

use crate::chance::Chance;
use crate::error::{Error, Result, log};
use crate::games::Context;
use crate::store::{Rooms, execute};

/// Bounds how long the first request of a transaction waits for the last.
const MAX_BATCH: usize = 256;

/// A request's work, which gives the reply's JSON.
pub type Work = Box<dyn FnOnce(&mut Context) -> Result<Vec<u8>> + Send>;

struct Job {
    now: u64,
    token: Option<String>,
    work: Work,
}

type Reply = oneshot::Sender<Result<Vec<u8>>>;

/// The way to the thread, which ends when this is dropped.
pub struct Worker(mpsc::Sender<(Job, Reply)>);

impl Worker {
    pub async fn run(&self, now: u64, token: Option<String>, work: Work) -> Result<Vec<u8>> {
        let (reply, answer) = oneshot::channel();
        // If the thread has gone, so has `reply`, which the next line reports.
        let _ = self.0.send((Job { now, token, work }, reply));
        answer
            .await
            .map_err(|_| anyhow!("the request was not committed"))?
    }
}

pub fn start(db: Connection, chance: Chance) -> (Worker, JoinHandle<()>) {
    let (sender, queue) = mpsc::channel();
    let mut state = State {
        db,
        chance,
        rooms: Rooms::default(),
    };
    let thread = thread::spawn(move || {
        while let Ok(first) = queue.recv() {
            let batch = [first].into_iter().chain(queue.try_iter()).take(MAX_BATCH);
            state.answer(batch.collect());
        }
    });
    (Worker(sender), thread)
}

struct State {
    db: Connection,
    chance: Chance,
    rooms: Rooms,
}

impl State {
    fn answer(&mut self, batch: Vec<(Job, Reply)>) {
        let (jobs, replies): (Vec<_>, Vec<_>) = batch.into_iter().unzip();
        match self.transact(jobs) {
            Ok(results) => {
                for (reply, result) in replies.into_iter().zip(results) {
                    // The client may have hung up.
                    let _ = reply.send(result);
                }
            }
            Err(error) => {
                log(format_args!("a transaction failed: {error}"));
                // SQLite has rolled back by itself after some errors.
                let _ = self.db.execute_batch("ROLLBACK");
                self.rooms.forget();
            }
        }
    }

    fn transact(&mut self, jobs: Vec<Job>) -> rusqlite::Result<Vec<Result<Vec<u8>>>> {
        execute(&self.db, "BEGIN IMMEDIATE", [])?;
        self.rooms.forget_if_edited(&self.db)?;
        let results = jobs
            .into_iter()
            .map(|job| self.isolate(job))
            .collect::<Result<_, _>>()?;
        execute(&self.db, "COMMIT", [])?;
        Ok(results)
    }

    /// Runs one job so that its failure leaves no trace, and touches no other job.
    fn isolate(&mut self, Job { now, token, work }: Job) -> rusqlite::Result<Result<Vec<u8>>> {
        execute(&self.db, "SAVEPOINT job", [])?;
        let Self { db, chance, rooms } = self;
        let mut context = Context {
            db,
            chance,
            rooms,
            now,
            token,
        };
        let result = catch_unwind(AssertUnwindSafe(|| work(&mut context)))
            .unwrap_or_else(|_| Err(anyhow!("a request panicked").into()));
        if let Err(Error::Failed(_)) = result {
            execute(db, "ROLLBACK TO job", [])?;
            rooms.forget();
        }
        execute(db, "RELEASE job", [])?;
        Ok(result)
    }
}
