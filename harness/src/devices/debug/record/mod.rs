//! `--coverage` and `--profile`: what ran, gathered from all the boards of a command.
//!
//! Neither changes the firmware or its timing. The CPU counts instructions as it runs them, and
//! stacks are sampled from outside, between slices of virtual time.

mod coverage;
mod profile;
mod reached;
mod sources;

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use coverage::LCOV;
pub use profile::FOLDED_STACKS;
pub use reached::Reached;
use shakedown_sim::{Chip, Exchange, SavedWorld, World};

use super::unwind::Unwinder;
use crate::devices::symbols::Elf;
use crate::devices::{Bench, Device, Symbols};
use crate::diagnostics::{Diagnostic, Outcome, absolute, shown};
use crate::host::files;
use crate::host::files::Outputs;
use crate::lock;

/// A prime number of microseconds, so as not to fall in step with the firmware's timers.
const SAMPLE_PERIOD: Duration = Duration::from_micros(97);

/// The files to write. In their names, `%p` stands for the process's id.
#[derive(Clone, Default)]
pub struct RecorderFiles {
    pub coverage: Option<PathBuf>,
    pub profile: Option<PathBuf>,
}

/// What is known of one ELF.
struct Record {
    chip: Chip,
    unwinder: Arc<Unwinder>,
    /// How often the instruction at each address ran.
    counts: BTreeMap<u32, u64>,
    samples: Samples,
}

/// How often each backtrace was seen.
type Samples = HashMap<Vec<u32>, u64>;

#[derive(Default)]
pub struct Recorder {
    coverage: Option<PathBuf>,
    profile: Option<PathBuf>,
    records: Mutex<BTreeMap<PathBuf, Record>>,
}

impl RecorderFiles {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.coverage.iter().chain(&self.profile)
    }

    pub fn is_given(&self) -> bool {
        self.coverage.is_some() || self.profile.is_some()
    }

    pub fn claim(&self, outputs: &mut Outputs) -> Outcome {
        let mut claim = |flag, path: &Option<PathBuf>, kind| {
            (path.iter()).try_for_each(|path| outputs.claim(flag, &with_process_id(path), kind))
        };
        let coverage = claim("--coverage", &self.coverage, &LCOV);
        coverage.and(claim("--profile", &self.profile, &FOLDED_STACKS))
    }

    /// Checks that the firmwares' ELFs have what is needed.
    pub fn recorder(&self, boards: impl IntoIterator<Item = Symbols>) -> Outcome<Arc<Recorder>> {
        let mut records = BTreeMap::new();
        for Symbols { elf: path, chip } in boards.into_iter().filter(|_| self.is_given()) {
            if records.contains_key(&absolute(&path)) {
                continue;
            }
            let bytes = recordable(&path, self.coverage.is_some())?;
            let frames = if self.profile.is_some() {
                &bytes[..]
            } else {
                &[]
            };
            let record = Record {
                chip,
                unwinder: Arc::new(Unwinder::new(frames, chip)),
                counts: BTreeMap::new(),
                samples: Samples::new(),
            };
            records.insert(absolute(&path), record);
        }
        Ok(Arc::new(Recorder {
            coverage: self.coverage.as_deref().map(with_process_id),
            profile: self.profile.as_deref().map(with_process_id),
            records: Mutex::new(records),
        }))
    }
}

/// Reads an ELF from which something is to be recorded.
pub fn recordable(path: &Path, needs_lines: bool) -> Result<Vec<u8>, Diagnostic> {
    let bytes = fs::read(path).unwrap_or_default();
    let (flaw, help) = match Elf::parse(&bytes).map(|elf| !needs_lines || elf.has_lines()) {
        None => (
            "is not an ELF",
            "give the ELF itself, or `elf` in the project file",
        ),
        Some(false) => (
            "has no line information",
            "build it with debug information: `debug = true` in the Cargo profile, or -g",
        ),
        Some(true) => return Ok(bytes),
    };
    let message = format!("nothing can be recorded: {} {flaw}", shown(path));
    Err(Diagnostic::new(message).help(help))
}

fn with_process_id(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) => text.replace("%p", &std::process::id().to_string()).into(),
        None => path.to_owned(),
    }
}

impl Recorder {
    pub fn is_on(&self) -> bool {
        self.coverage.is_some() || self.profile.is_some()
    }

    /// Records `world`, whose boards have these symbols, until the result is dropped.
    pub fn follow(self: &Arc<Self>, mut world: World, symbols: &[Symbols]) -> Recording {
        world.keep_exchanges();
        let records = lock(&self.records);
        let boards = symbols
            .iter()
            .enumerate()
            .filter_map(|(index, Symbols { elf, .. })| {
                let unwinder = Arc::clone(&records.get(&absolute(elf))?.unwinder);
                if self.coverage.is_some() {
                    world.board_mut(index).debugger().count_instructions();
                }
                Some(Subject {
                    index,
                    elf: absolute(elf),
                    unwinder,
                    samples: Samples::new(),
                })
            });
        Recording {
            subjects: boards.collect(),
            world,
            recorder: Arc::clone(self),
            next_sample: self
                .profile
                .as_ref()
                .map_or(Duration::MAX, |_| SAMPLE_PERIOD),
        }
    }

    /// Writes the files, from the recordings that have ended.
    pub fn write(&self) -> Outcome {
        let (mut lines, mut stacks) = (coverage::Lines::default(), profile::Stacks::default());
        for (path, record) in lock(&self.records).iter() {
            let bytes = fs::read(path).map_err(|error| files::trouble("read", path, &error))?;
            if let Some(elf) = Elf::parse(&bytes) {
                if self.coverage.is_some() {
                    lines.add(&elf, path, &record.counts);
                }
                stacks.add(&elf, record.chip, &record.samples);
            }
        }
        let coverage = (self.coverage.iter()).try_for_each(|path| lines.write(path));
        let write = |path: &PathBuf| FOLDED_STACKS.write(path, stacks.folded().as_bytes());
        coverage.and(self.profile.iter().try_for_each(write))
    }
}

struct Subject {
    index: usize,
    elf: PathBuf,
    unwinder: Arc<Unwinder>,
    samples: Samples,
}

pub struct Recording {
    pub world: World,
    recorder: Arc<Recorder>,
    subjects: Vec<Subject>,
    next_sample: Duration,
}

impl Recording {
    /// Has `run` take the world towards `deadline`, but no further than the next sample.
    pub fn advance(
        &mut self,
        deadline: Duration,
        run: impl FnOnce(&mut World, Duration) -> Outcome,
    ) -> Outcome {
        run(&mut self.world, deadline.min(self.next_sample))?;
        if self.now() >= self.next_sample {
            self.next_sample += SAMPLE_PERIOD;
            for subject in &mut self.subjects {
                let mut debugger = self.world.board_mut(subject.index).debugger();
                if !debugger.is_idle() {
                    let stack = subject.unwinder.backtrace(&mut debugger);
                    *subject.samples.entry(stack).or_default() += 1;
                }
            }
        }
        Ok(())
    }
}

impl Bench for Recording {
    fn now(&self) -> Duration {
        self.world.now()
    }

    fn run_until(&mut self, deadline: Duration, watch: Option<usize>) -> Outcome {
        self.advance(deadline, |world, deadline| {
            Bench::run_until(world, deadline, watch)
        })
    }

    fn device(&mut self, index: usize) -> &mut dyn Device {
        self.world.device(index)
    }

    fn traffic(&self) -> shakedown_sim::Traffic {
        self.world.traffic()
    }

    fn save(&self) -> Option<SavedWorld> {
        self.world.save()
    }

    fn take_exchanges(&mut self) -> Vec<Exchange> {
        self.world.take_exchanges()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        let mut records = lock(&self.recorder.records);
        for subject in self.subjects.drain(..) {
            let Some(record) = records.get_mut(&subject.elf) else {
                continue;
            };
            for (address, count) in self
                .world
                .board_mut(subject.index)
                .debugger()
                .instruction_counts()
            {
                *record.counts.entry(address).or_default() += count;
            }
            for (stack, count) in subject.samples {
                *record.samples.entry(stack).or_default() += count;
            }
        }
    }
}
