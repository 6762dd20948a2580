//! A scenario's recording as an animated GIF.

mod encode;
mod scene;
mod sheet;

use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use encode::Animation;
use scene::Scene;

use crate::diagnostic::Diagnostic;
use crate::error::{Outcome, Problem, Stop};
use crate::files;
use crate::report::Finished;
use crate::scenario::{Scenario, is_yaml};
use crate::source::shown;
use crate::trace::{Tape, in_order, micros};

const ENDING: &str = "gif";
/// In microseconds, as are the next three. A long run's ticks are longer.
const TICK: u64 = 100_000;
/// A wait in which nothing changes is cut to this.
const LONGEST_PAUSE: u64 = 1_500_000;
const LAST_PAUSE: u64 = 2_000_000;
/// The end comes first too, for viewers that show only one frame: a run starts on a black screen.
const COVER: u64 = 700_000;
const MAX_FRAMES: u64 = 3000;

pub struct Videos {
    /// The one file, or else the folder.
    path: PathBuf,
    is_file: bool,
    any_written: AtomicBool,
}

impl Videos {
    pub fn plan(path: &Path, scenarios: usize) -> Outcome<Self> {
        let ending = path.extension().filter(|_| !path.is_dir());
        if ending.is_some_and(|ending| !ending.eq_ignore_ascii_case(ENDING)) {
            let message = format!("--video writes GIF, and cannot write {}", shown(path));
            let help = "name a .gif file or a folder; put the scenarios before the flag";
            return Err(Diagnostic::new(message).help(help).into());
        }
        let inside = files::walk(path, &|_| false).unwrap_or_default();
        if inside.iter().any(|file| is_yaml(file)) {
            let message = format!("--video would write among the scenarios in {}", shown(path));
            let help = "put the scenarios before the flag";
            return Err(Diagnostic::new(message).help(help).into());
        }
        let is_file = ending.is_some() && scenarios == 1;
        Ok(Self {
            path: match ending {
                Some(_) if !is_file => path.with_extension(""),
                _ => path.to_owned(),
            },
            is_file,
            any_written: AtomicBool::new(false),
        })
    }

    pub fn written(&self) -> Option<&Path> {
        (self.any_written.load(Ordering::Relaxed)).then_some(&self.path)
    }

    pub fn write(&self, scenario: &Scenario, finished: &Finished, tape: &Tape) -> Outcome {
        let mut path = self.path.clone();
        if !self.is_file {
            let own = PathBuf::from(shown(&scenario.path)).with_extension(ENDING);
            path.extend((own.components()).filter(|part| matches!(part, Component::Normal(_))));
        }
        let bytes = animate(scenario, finished, tape).map_err(|why| {
            let message = format!("cannot write {}: {why}", shown(&path));
            Stop::Environment(Problem::new(message))
        })?;
        self.any_written.store(true, Ordering::Relaxed);
        files::write(&path, &bytes)
    }
}

fn animate(
    scenario: &Scenario,
    finished: &Finished,
    tape: &Tape,
) -> Result<Vec<u8>, gif::EncodingError> {
    let end = micros(finished.time);
    let tick = TICK.max(end / MAX_FRAMES);
    let changes = (tape.records.iter())
        .filter(|record| Scene::shows(&record.what))
        .map(|record| record.moment.at)
        .chain(tape.steps.iter().map(|step| step.at));
    let mut times: Vec<_> = (changes.map(|at| at.next_multiple_of(tick).min(end)))
        .chain([0, end])
        .collect();
    times.sort_unstable();
    times.dedup();

    let (plan, mut scene) = (in_order(&scenario.steps), Scene::new(scenario, tape));
    let mut animation = Animation::new(scene.size())?;
    let mut cover = Scene::new(scenario, tape);
    tape.records.iter().for_each(|record| cover.apply(record));
    cover.let_go();
    animation.add(cover.at_the_end(finished), COVER)?;
    let mut records = tape.records.iter().peekable();
    for (index, &now) in times.iter().enumerate() {
        scene.let_go();
        while let Some(record) = records.next_if(|it| it.moment.at <= now || now == end) {
            scene.apply(record);
        }
        let begun = &tape.steps[..tape.steps.partition_point(|step| step.at <= now)];
        let (picture, pause) = match times.get(index + 1) {
            Some(next) => {
                let step = begun.last().map(|step| plan[step.number]);
                (scene.during(step, now, end), LONGEST_PAUSE.min(next - now))
            }
            None => (scene.at_the_end(finished), LAST_PAUSE),
        };
        animation.add(picture, pause)?;
    }
    animation.finish()
}
