//! Scenarios that begin alike share that beginning: the first to get through it leaves a checkpoint,
//! and those that start later go on from there. It lasts for one run, and nothing goes to disk.

mod plan;
mod transcript;

use std::sync::{Arc, Mutex};

pub(super) use transcript::{Item, Transcript};

use super::{Checkpoint, Run, Session};
use crate::diagnostics::Outcome;
use crate::lock;
use crate::scenario::Scenario;

/// A connection may be open at a fork, so a checkpoint is also tried this many stages before it.
const EARLIER_TRIES: usize = 2;
/// Bounds the memory that checkpoints take, at a few megabytes each.
const MAX_BOARDS: usize = 128;

struct Opening {
    stages: usize,
    checkpoint: Checkpoint,
    transcript: Transcript,
}

struct Fork {
    stages: usize,
    /// The scenarios that come this way, and have not started yet.
    waiting: usize,
    opening: Option<Arc<Opening>>,
}

#[derive(Default)]
struct State {
    forks: Vec<Fork>,
    /// How a server failed to repeat itself. No other is then asked to.
    difference: Option<String>,
    resumed: usize,
}

#[derive(Default)]
pub(super) struct Cache {
    state: Mutex<State>,
    /// The forks of each scenario, in order.
    routes: Vec<Vec<usize>>,
}

/// A scenario's part in the cache.
#[derive(Clone, Copy)]
pub(super) struct Share<'a> {
    cache: &'a Cache,
    route: &'a [usize],
}

impl Cache {
    pub fn plan(scenarios: &[Scenario]) -> Self {
        let (mut state, mut routes) = (State::default(), vec![Vec::new(); scenarios.len()]);
        for (number, fork) in plan::forks(scenarios).into_iter().enumerate() {
            (fork.scenarios.iter()).for_each(|&index| routes[index].push(number));
            state.forks.push(Fork {
                stages: fork.stages,
                waiting: fork.scenarios.len(),
                opening: None,
            });
        }
        Self {
            state: Mutex::new(state),
            routes,
        }
    }

    pub fn share(&self, scenario: usize) -> Share<'_> {
        Share {
            cache: self,
            route: self.routes.get(scenario).map_or(&[], Vec::as_slice),
        }
    }

    /// How many scenarios went on from a checkpoint, and why some could not.
    pub fn statistics(&self) -> (usize, Option<String>) {
        let state = lock(&self.state);
        (state.resumed, state.difference.clone())
    }
}

impl Share<'_> {
    /// The longest opening that is ready. One that nobody else waits for is given up.
    fn claim(&self) -> Option<Arc<Opening>> {
        let (state, mut longest) = (&mut *lock(&self.cache.state), None);
        let is_sound =
            |it: &Arc<Opening>| state.difference.is_none() || !it.checkpoint.testbed.needs_replay();
        for &number in self.route {
            let fork = &mut state.forks[number];
            fork.waiting -= 1;
            longest = fork.opening.clone().filter(is_sound).or(longest);
            fork.opening.take_if(|_| fork.waiting == 0);
        }
        longest
    }

    /// The stages after which no scenario waits for this one.
    fn horizon(&self) -> usize {
        let state = lock(&self.cache.state);
        let forks = self.route.iter().map(|&number| &state.forks[number]);
        let awaited = forks.filter(|fork| fork.waiting > 0);
        awaited.map(|fork| fork.stages).max().unwrap_or(0)
    }

    /// The fork that would gain by a checkpoint of so many boards after so many stages.
    fn taker(&self, state: &State, stages: usize, boards: usize) -> Option<usize> {
        let kept = state.forks.iter().flat_map(|fork| &fork.opening);
        let kept: usize = kept
            .map(|opening| opening.checkpoint.testbed.boards())
            .sum();
        let mut route = self.route.iter().copied();
        let number = route.find(|&number| state.forks[number].stages >= stages)?;
        let fork = &state.forks[number];
        let gains = match &fork.opening {
            Some(opening) => opening.stages < stages,
            None => kept + boards <= MAX_BOARDS,
        };
        (gains && fork.waiting > 0 && fork.stages - stages <= EARLIER_TRIES).then_some(number)
    }

    fn offer(&self, session: &Session, stages: usize) {
        let taker = |state: &State| self.taker(state, stages, session.scenario.boards.len());
        if !session.testbed.now().is_zero()
            && taker(&lock(&self.cache.state)).is_some()
            && let Some(checkpoint) = session.checkpoint()
            && let Some(transcript) = &session.progress.outbox.transcript
            && !(checkpoint.testbed.needs_replay() && shares_database(session))
        {
            let opening = Arc::new(Opening {
                stages,
                checkpoint,
                transcript: transcript.clone(),
            });
            let state = &mut *lock(&self.cache.state);
            let is_sound = state.difference.is_none() || !opening.checkpoint.testbed.needs_replay();
            if let Some(number) = taker(state).filter(|_| is_sound) {
                state.forks[number].opening = Some(opening);
            }
        }
    }

    /// Plays a scenario from as far in as the cache can take it, or else from what `start` makes,
    /// and leaves checkpoints for the others. The inner result is that of the steps.
    pub fn play<'s>(
        self,
        run: &'s Run,
        scenario: &'s Scenario,
        start: impl FnOnce() -> Outcome<Session<'s>>,
    ) -> Outcome<(Session<'s>, Outcome)> {
        let (mut session, transcript, skipped) = match self.resume(run, scenario)? {
            Some((session, opening)) => (session, opening.transcript.clone(), opening.stages),
            None => (start()?, Transcript::default(), 0),
        };
        let horizon = self.horizon().max(skipped);
        session.progress.outbox.transcript = Some(transcript);
        let opened = (skipped..horizon).try_for_each(|stage| {
            (session.run_stage(stage)).map(|()| self.offer(&session, stage + 1))
        });
        session.progress.outbox.transcript = None;
        let outcome = opened.and_then(|()| session.run_from(horizon));
        Ok((session, outcome))
    }

    fn resume<'s>(
        &self,
        run: &'s Run,
        scenario: &'s Scenario,
    ) -> Outcome<Option<(Session<'s>, Arc<Opening>)>> {
        let Some(opening) = self.claim() else {
            return Ok(None);
        };
        Ok(match run.resume(scenario, &opening.checkpoint)? {
            Ok(mut session) => {
                (session.progress.outbox).replay(&opening.transcript, &session.testbed);
                lock(&self.cache.state).resumed += 1;
                Some((session, opening))
            }
            Err(why) => {
                lock(&self.cache.state).difference.get_or_insert(why);
                None
            }
        })
    }
}

/// Requests that were made again in vain would then have left their rows behind.
fn shares_database(session: &Session) -> bool {
    session.testbed.services.table.share_a_database()
}
