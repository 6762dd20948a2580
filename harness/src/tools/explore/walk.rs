//! Makes moves on a session, and checks the invariants after each.

use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex, OnceLock};

use regex::Regex;

use super::moves::{Id, MoveKind, Moves};
use crate::diagnostics::{Diagnostic, Outcome, Problem, Reason, Span, Stop};
use crate::lock;
use crate::runner::{Checkpoint, Run, Session};
use crate::scenario::{Scenario, Step};

static PLACE_IN_CODE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"[\w.-]+\.(rs|c|cc|cpp|h|ino):\d+").expect("a valid pattern"));

#[derive(Clone)]
pub struct Finding {
    /// The last one fails.
    pub path: Vec<Id>,
    /// The same for every path to the same trouble.
    pub title: String,
    /// Whether a step fails that need only pass once the faults have stopped.
    pub(super) is_of_closing: bool,
}

impl Finding {
    /// A crash that needs no move.
    pub fn at_once(crash: &Problem) -> Self {
        Self {
            path: Vec::new(),
            title: crash_title(crash),
            is_of_closing: false,
        }
    }
}

/// Why steps stopped short, where that is no trouble of the environment.
enum StepFailure {
    /// A board crashed, or the server ended by itself.
    Crash(Problem),
    /// What the step at this place looks for is not so.
    Unmet(Problem, Option<Span>),
    /// The step at this place cannot be done.
    Failed(Problem, Option<Span>),
}

/// `outcome` is that of some steps.
fn judge(session: &mut Session, outcome: Outcome) -> Outcome<Result<(), StepFailure>> {
    let testbed = &mut session.testbed;
    let outcome = outcome.and_then(|()| testbed.check_crashes(&[]));
    let alive = testbed.services.check_alive();
    let outcome = outcome.map_err(|stop| stop.hiding(&testbed.rig.secrets));
    let (place, has_crashed) = (
        session.step.map(|it| it.span.clone()),
        testbed.crashes.fatal.is_some(),
    );
    Ok(Err(match (alive, outcome) {
        (Err(Stop::Environment(problem)), _) => StepFailure::Crash(problem),
        (Err(stop), _) => return Err(stop),
        (_, Ok(())) => return Ok(Ok(())),
        (_, Err(Stop::Failed(problem))) if has_crashed => StepFailure::Crash(problem),
        (_, Err(Stop::Unmet(problem))) => StepFailure::Unmet(problem, place),
        (_, Err(Stop::Failed(problem))) => StepFailure::Failed(problem, place),
        (_, Err(stop)) => return Err(stop),
    }))
}

/// Why a walk cannot go on.
pub enum Halt {
    Found(Finding),
    /// It has left `within`, or one of the project's moves has gone wrong halfway.
    Strayed,
}

pub type Walked<T = ()> = Outcome<Result<T, Halt>>;

/// What all the walks from one scenario share.
pub struct Origin<'a> {
    pub(super) run: &'a Run<'a>,
    pub scenario: &'a Scenario,
    pub moves: Moves<'a>,
    /// Where the scenario ends, if that can be saved.
    pub(super) start: OnceLock<Checkpoint>,
    /// How a server has failed to repeat itself. No other is then asked to.
    pub difference: OnceLock<String>,
    unchecked: Unchecked,
}

/// For each check, by its move and its place there, why it has had nothing to look at so far.
type Unchecked = Mutex<BTreeMap<(Id, usize), Option<Diagnostic>>>;

pub struct Walk<'a> {
    pub session: Session<'a>,
    pub path: Vec<Id>,
    moves: &'a Moves<'a>,
    checks: Vec<Id>,
    unchecked: &'a Unchecked,
    /// How much the server had been asked when it was last checked.
    checked_traffic: Option<usize>,
}

impl<'a> Origin<'a> {
    pub fn new(run: &'a Run<'a>, scenario: &'a Scenario, moves: Moves<'a>) -> Self {
        Self {
            run,
            scenario,
            moves,
            start: OnceLock::new(),
            difference: OnceLock::new(),
            unchecked: Unchecked::default(),
        }
    }

    /// The checks that held only because they never had anything to look at.
    pub fn unchecked_checks(&self) -> Vec<Diagnostic> {
        lock(&self.unchecked).values().flatten().cloned().collect()
    }

    /// Plays the scenario from power-on. It must pass.
    pub(super) fn begin(&self) -> Outcome<Walk<'_>> {
        let mut session = self.run.start(self.scenario, Default::default())?;
        // From now on the boards note the code that they run.
        (session.testbed.rig).each_simulated(|board| _ = board.take_new_code());
        let outcome = session.run_from(0);
        match judge(&mut session, outcome)? {
            Ok(()) => Ok(self.walk(session, &[])),
            Err(
                StepFailure::Crash(problem)
                | StepFailure::Unmet(problem, _)
                | StepFailure::Failed(problem, _),
            ) => Err(Stop::Failed(problem)),
        }
    }

    /// A walk at `saved`, which that path led to; or failing that, at the scenario's end.
    pub(super) fn resume(&self, saved: Option<(&Checkpoint, &[Id])>) -> Outcome<Walk<'_>> {
        let start = self.start.get().map(|start| (start, &[][..]));
        for (checkpoint, path) in saved.into_iter().chain(start) {
            if checkpoint.testbed.needs_replay() && self.difference.get().is_some() {
                continue;
            }
            match self.run.resume(self.scenario, checkpoint)? {
                Ok(session) => return Ok(self.walk(session, path)),
                Err(difference) => _ = self.difference.set(difference),
            }
        }
        self.begin()
    }

    fn walk<'w>(&'w self, session: Session<'w>, path: &[Id]) -> Walk<'w> {
        Walk {
            session,
            path: path.to_vec(),
            moves: &self.moves,
            checks: [MoveKind::Within, MoveKind::Always]
                .map(|it| self.moves.of_sort(it))
                .concat(),
            unchecked: &self.unchecked,
            checked_traffic: None,
        }
    }
}

impl<'a> Walk<'a> {
    /// Says whether the move was made: one of the project's is not if its opening checks fail.
    pub fn make(&mut self, id: Id) -> Walked<bool> {
        let (sort, mut steps) = (self.moves[id].sort, self.moves[id].steps());
        if sort == MoveKind::Own {
            let guards;
            (guards, steps) = steps.split_at(steps.iter().take_while(|it| it.only_looks()).count());
            if let Err(StepFailure::Unmet(..)) = self.perform(guards)? {
                return Ok(Ok(false));
            }
        }
        self.path.push(id);
        let title = match (self.perform(steps)?, sort) {
            (Ok(()), _) => return Ok(self.check()?.map(|()| true)),
            (Err(StepFailure::Crash(problem)), _) => {
                return Ok(Err(self.found(crash_title(&problem), false)));
            }
            (Err(_), MoveKind::Own) => return Ok(Err(Halt::Strayed)),
            (Err(StepFailure::Unmet(problem, _)), MoveKind::Responsive) => problem.message,
            (
                Err(StepFailure::Unmet(_, place) | StepFailure::Failed(_, place)),
                MoveKind::Finally,
            ) => {
                format!(
                    "no recovery from faults: {}",
                    name_of(steps, place.as_ref())
                )
            }
            (Err(StepFailure::Unmet(problem, _) | StepFailure::Failed(problem, _)), _) => {
                return Err(Stop::Failed(problem));
            }
        };
        Ok(Err(self.found(title, true)))
    }

    /// `within`, unless the run is closing, and `always`.
    pub fn check(&mut self) -> Walked {
        let last = self.path.last().map(|&id| self.moves[id].sort);
        let is_closing = matches!(last, Some(MoveKind::Responsive | MoveKind::Finally));
        let traffic = Some(self.session.testbed.services.traffic());
        let is_same = std::mem::replace(&mut self.checked_traffic, traffic) == traffic;
        let skips_server = is_same && last != Some(MoveKind::ClearFaults);
        for id in self.checks.clone() {
            let (sort, steps) = (self.moves[id].sort, self.moves[id].steps());
            for (index, step) in
                (steps.iter().enumerate()).filter(|_| !is_closing || sort == MoveKind::Always)
            {
                if skips_server && step.is_about_the_server() {
                    continue;
                }
                let title = match self.perform(std::slice::from_ref(step))? {
                    Ok(()) => {
                        lock(self.unchecked).insert((id, index), None);
                        continue;
                    }
                    Err(StepFailure::Unmet(problem, _))
                        if problem.reason == Reason::Inconclusive =>
                    {
                        let why = || never_checked(step, &problem);
                        lock(self.unchecked).entry((id, index)).or_insert_with(why);
                        continue;
                    }
                    Err(StepFailure::Failed(problem, place)) => return Err(faulty(problem, place)),
                    Err(StepFailure::Crash(problem)) => crash_title(&problem),
                    Err(StepFailure::Unmet(..)) if sort == MoveKind::Within => {
                        return Ok(Err(Halt::Strayed));
                    }
                    Err(StepFailure::Unmet(_, place)) => {
                        self.path.push(id);
                        format!("broken invariant: {}", name_of(steps, place.as_ref()))
                    }
                };
                return Ok(Err(self.found(title, false)));
            }
        }
        Ok(Ok(()))
    }

    fn perform(&mut self, steps: &'a [Step]) -> Outcome<Result<(), StepFailure>> {
        let outcome = self.session.perform(steps, None);
        judge(&mut self.session, outcome)
    }

    fn found(&self, title: String, is_of_closing: bool) -> Halt {
        let path = self.path.clone();
        Halt::Found(Finding {
            path,
            title,
            is_of_closing,
        })
    }
}

/// A short search may well not get as far as some request, but a screen must be readable.
fn never_checked(step: &Step, problem: &Problem) -> Option<Diagnostic> {
    let error = (step.span).error(format!("this was never checked: {}", problem.message));
    match step.is_about_the_server() {
        true => step.value.get("path").map(|_| error.warning()),
        false => Some((problem.details.iter()).fold(error, |error, it| error.help(&it.text))),
    }
}

/// An invariant that cannot be checked, such as a query with a slip in it.
fn faulty(problem: Problem, place: Option<Span>) -> Stop {
    let error = Diagnostic::new(problem.message);
    place.iter().fold(error, Diagnostic::at).into()
}

/// The name of the step at `place`, or else that place.
fn name_of(steps: &[Step], place: Option<&Span>) -> String {
    let is_it = |step: &&Step| {
        let same = |span: &Span| {
            (&span.source.name, &span.range) == (&step.span.source.name, &step.span.range)
        };
        place.is_some_and(same)
    };
    let name = steps.iter().find(is_it).and_then(|step| step.name.clone());
    name.or(place.map(Span::to_string)).unwrap_or_default()
}

/// Without the addresses and values, which differ from one path to the next.
fn crash_title(problem: &Problem) -> String {
    let headline = problem.message.split(" (mtval").next().unwrap_or_default();
    let printed = problem.details.iter().filter(|it| it.title != "backtrace");
    match printed.filter_map(|it| PLACE_IN_CODE.find(&it.text)).next() {
        Some(place) => format!("{headline} at {}", place.as_str()),
        None => headline.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_crash_is_known_by_its_place_and_not_by_its_values() {
        let printed = "panicked at app/src/grid.rs:41:9:\nthe len is 8 but the index is 9\n";
        let panic = Problem::new("the firmware panicked").with("it printed", printed);
        assert_eq!(crash_title(&panic), "the firmware panicked at grid.rs:41");
        let trap = Problem::new("CPU exception: load fault (mtval 0x00000004)");
        let trap = trap.with("backtrace", "main at main.rs:3\n");
        assert_eq!(crash_title(&trap), "CPU exception: load fault");
    }
}
