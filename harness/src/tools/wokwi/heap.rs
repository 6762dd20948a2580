//! wokwi-cli's flags for the heap: samples at whole intervals, their table, and the limit.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;
use std::time::Duration;

use shakedown_sim::{Board, Role};

use crate::devices::debug::heap::{HeapUsage, IdfHeap, Unreadable};
use crate::diagnostics::{Outcome, Problem, Stop, counted};
use crate::host::files::{self, Kind};
use crate::project::Hardware;

const DEFAULT_INTERVAL: Duration = Duration::from_secs(1);
/// How long a sample is tried again. The flash is hidden while it is written, and an application
/// that has just started has yet to clear its variables.
const PATIENCE: Duration = Duration::from_millis(100);
const COLUMNS: &str = "part,time_s,free,min_free\n";

pub const CSV: Kind = Kind {
    name: "a table of heap samples",
    recognises: |head| head.starts_with(COLUMNS.as_bytes()),
};

#[derive(Default, PartialEq)]
pub struct HeapOptions {
    pub interval: Option<Duration>,
    pub min_free: Option<u64>,
    pub csv: Option<PathBuf>,
}

#[derive(Clone, Copy)]
struct Sample {
    at: Duration,
    usage: HeapUsage,
}

pub struct HeapWatch<'a> {
    options: &'a HeapOptions,
    heap: IdfHeap,
    part: String,
    csv: Option<File>,
    /// When the next sample is to be taken, or was first tried.
    due: Duration,
    first_and_last: Option<[Sample; 2]>,
    lowest: u64,
    taken: usize,
    /// When a sample was first left out, of those after the first that was taken.
    missed_at: Option<Duration>,
}

impl<'a> HeapWatch<'a> {
    pub fn asked_for(options: &'a HeapOptions, board: &Hardware) -> Outcome<Option<Self>> {
        if *options == HeapOptions::default() {
            return Ok(None);
        }
        let part = (board.diagram.parts().iter()).find(|it| it.role == Role::Board);
        let mut watch = Self {
            options,
            heap: IdfHeap::find(&board.symbols().elf)?,
            part: part.map(|it| it.id.clone()).unwrap_or_default(),
            csv: None,
            due: Duration::ZERO,
            first_and_last: None,
            lowest: u64::MAX,
            taken: 0,
            missed_at: None,
        };
        watch.plan_after(Duration::ZERO);
        watch.add_row(COLUMNS)?;
        Ok(Some(watch))
    }

    /// A sample that is being tried again sets no deadline.
    pub fn deadline(&self, now: Duration) -> Option<Duration> {
        Some(self.due).filter(|&due| due > now)
    }

    /// Takes a sample if one is due. One that differs from the last is shown.
    pub fn look(&mut self, board: &mut Board, now: Duration, show: impl FnOnce(&str)) -> Outcome {
        if now < self.due {
            return Ok(());
        }
        let read = self.heap.read(&mut board.debugger());
        if read.is_err() && now < self.due + PATIENCE {
            return Ok(());
        }
        self.plan_after(now);
        self.note(read, now, show)
    }

    /// Takes a sample at the end too, so that a run of less than an interval has one.
    pub fn conclude(
        &mut self,
        board: &mut Board,
        now: Duration,
        show: impl FnOnce(&str),
    ) -> Outcome {
        if self.first_and_last.is_none_or(|[_, last]| last.at != now) {
            self.note(self.heap.read(&mut board.debugger()), now, show)?;
        }
        if self.options.min_free.is_none() || self.taken > 0 {
            return Ok(());
        }
        let problem = Problem::new("--heap-min-free has checked nothing: the heap was never found");
        let help =
            "the run must last until the application has started, and the ELF must be the image's";
        Err(Stop::Failed(problem.with("help", help)))
    }

    pub fn summary(&self) -> String {
        let Some([first, last]) = self.first_and_last else {
            return "Heap: no samples".to_owned();
        };
        let (from, to, time) = (first.usage.free, last.usage.free, last.at - first.at);
        let (samples, lowest) = (counted(self.taken, "sample"), self.lowest);
        let mut line = format!("Heap: {samples}, free {from} -> {to}, lowest {lowest}");
        if !time.is_zero() {
            let rate = (from as f64 - to as f64) / time.as_secs_f64();
            line += &format!(", {} bytes/s lost", rate.round() as i64);
        }
        line
    }

    /// What the samples cannot vouch for.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let missed = self.missed_at.map(|at| {
            let time = at.as_secs_f64();
            format!("the heap was not sampled while the ELF's application was not running, first at {time:.3}s")
        });
        let has_held = |limit| (self.first_and_last).is_some_and(|it| it[1].usage.free >= limit);
        let dipped =
            (self.options.min_free).filter(|&limit| self.lowest < limit && has_held(limit));
        let dipped = dipped.map(|limit| {
            let lowest = self.lowest;
            format!("between samples, the free heap may have been below {limit}: ESP-IDF's minimum is {lowest}")
        });
        missed.into_iter().chain(dipped)
    }

    fn plan_after(&mut self, now: Duration) {
        let interval = self.options.interval.unwrap_or(DEFAULT_INTERVAL);
        let late = Duration::from_nanos((now.as_nanos() % interval.as_nanos()) as u64);
        self.due = now - late + interval;
    }

    fn note(
        &mut self,
        read: Result<HeapUsage, Unreadable>,
        at: Duration,
        show: impl FnOnce(&str),
    ) -> Outcome {
        let (part, time) = (self.part.clone(), format!("{:.3}", at.as_secs_f64()));
        let failure = |message: String| Err(Stop::Failed(Problem::new(message)));
        let usage @ HeapUsage { free, min_free } = match read {
            Ok(usage) => usage,
            Err(Unreadable::NotStarted) => {
                self.missed_at = self.missed_at.or(self.first_and_last.map(|_| at));
                return Ok(());
            }
            Err(Unreadable::Damaged(region)) => {
                return failure(format!(
                    "cannot read the heap of {part} at {time}s: the region described at {region:#010x} is damaged"
                ));
            }
        };
        let (sample, earlier) = (Sample { at, usage }, self.first_and_last);
        self.first_and_last = Some([earlier.map_or(sample, |[first, _]| first), sample]);
        (self.lowest, self.taken) = (self.lowest.min(min_free), self.taken + 1);
        self.add_row(&format!("{part},{time},{free},{min_free}\n"))?;
        if earlier.is_none_or(|[_, last]| last.usage.free != free) {
            show(&format!("[heap {part}] {time}s free={free} min={min_free}"));
        }
        match self.options.min_free.filter(|&limit| free < limit) {
            Some(limit) => failure(format!(
                "free heap {free} dropped below {limit} bytes at {time}s"
            )),
            None => Ok(()),
        }
    }

    /// At once, so that a run that is killed leaves its samples.
    fn add_row(&mut self, row: &str) -> Outcome {
        let Some(path) = &self.options.csv else {
            return Ok(());
        };
        let file = self.csv.take().map_or_else(|| File::create(path), Ok);
        let written = file.and_then(|file| self.csv.insert(file).write_all(row.as_bytes()));
        written.map_err(|error| files::trouble("write", path, &error))
    }
}
