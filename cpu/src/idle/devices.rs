//! The registers and the clocks that an iteration uses.

use super::Candidate;
use super::graph::{Clocks, Graph, MAX_CLOCKS, Node, Term};
use super::predictor::{ClockSource, Effect, LatchStore};
use crate::memory::{AccessKind, Span};

const MAX_ANSWERS: usize = 32;

/// What a loop's summary relies on.
#[derive(Clone, Copy, PartialEq)]
enum Answer {
    /// Nothing but the device acts on a load.
    Unguarded(u32),
    Load {
        address: u32,
        size: u32,
        value: u32,
    },
    Store {
        address: u32,
        value: u32,
        effect: Effect,
    },
    /// The iteration reads what the one before has latched.
    Latched(LatchStore),
}

impl Answer {
    fn holds(self, core: &Candidate) -> bool {
        let is_clear = |kind, address| !(core.is_guarded)(kind, Span::new(address & !3, 4));
        match self {
            Self::Unguarded(address) => is_clear(AccessKind::Load, address),
            Self::Load {
                address,
                size,
                value,
            } => core.predictor.load(address, size) == Some(value),
            Self::Store {
                address,
                value,
                effect,
            } => {
                is_clear(AccessKind::Store, address)
                    && core.predictor.store(address, value) == Some(effect)
            }
            Self::Latched(latch) => core.predictor.last_latch() == Some(latch),
        }
    }
}

/// Two words that hold a clock's count from some time.
#[derive(Clone, Copy)]
struct Latched {
    store: (u32, u32),
    words: [u32; 2],
    /// In cycles from the start of the iteration.
    at: i64,
}

#[derive(Clone, Default)]
pub struct Devices {
    answers: Vec<Answer>,
    /// Each with whether it counts cycles. They keep their places from one recording to the next.
    clocks: Vec<(ClockSource, bool)>,
    latched: Option<Latched>,
    /// The registers with [`Effect::Kept`], and what each was last given.
    kept: Vec<(u32, u32)>,
}

impl Devices {
    /// Starts an iteration, and gives the clocks that are known so far.
    pub fn begin(&mut self, core: &Candidate) -> Option<Clocks> {
        self.answers.clear();
        self.kept.clear();
        self.latched = core.predictor.last_latch().and_then(|latch| {
            let Effect::Latch { low, high, .. } =
                core.predictor.store(latch.address, latch.value)?
            else {
                return None;
            };
            Some(Latched {
                store: (latch.address, latch.value),
                words: [low, high],
                at: -(latch.cycles_ago as i64),
            })
        });
        let mut clocks = Clocks::default();
        self.check(core, &mut clocks).map(|()| clocks)
    }

    /// Reads the clocks, if the devices answer as they did.
    #[inline]
    pub fn check(&self, core: &Candidate, clocks: &mut Clocks) -> Option<()> {
        self.answers.iter().all(|it| it.holds(core)).then_some(())?;
        let cycle = core.predictor.cycle();
        clocks.cycle = cycle as i64;
        for (clock, &(source, counts_cycles)) in clocks.all.iter_mut().zip(&self.clocks) {
            *clock = core.predictor.clock(source)?;
            (clock.counts_cycles(cycle) == counts_cycles).then_some(())?;
        }
        Some(())
    }

    fn rely_on(&mut self, answer: Answer, core: &Candidate) -> Option<()> {
        if !self.answers.contains(&answer) {
            (self.answers.len() < MAX_ANSWERS && answer.holds(core)).then_some(())?;
            self.answers.push(answer);
        }
        Some(())
    }

    /// Its index among the graph's.
    pub fn clock(
        &mut self,
        source: ClockSource,
        core: &Candidate,
        graph: &mut Graph,
    ) -> Option<usize> {
        self.clocks
            .iter()
            .position(|it| it.0 == source)
            .or_else(|| {
                let index = Some(self.clocks.len()).filter(|&index| index < MAX_CLOCKS)?;
                let clock = core.predictor.clock(source)?;
                (self.clocks).push((source, clock.counts_cycles(core.predictor.cycle())));
                graph.clocks.all[index] = clock;
                Some(index)
            })
    }

    pub fn load(
        &mut self,
        (address, size): (u32, u32),
        at: i64,
        core: &Candidate,
        graph: &mut Graph,
    ) -> Option<Term> {
        self.rely_on(Answer::Unguarded(address), core)?;
        let word = address & !3;
        if let Some(latched) = self.latched.filter(|it| it.words.contains(&word)) {
            (size == 4).then_some(())?;
            if latched.at <= 0 {
                self.rely_on(Answer::Latched(core.predictor.last_latch()?), core)?;
            }
            let clock = self.clock(
                ClockSource::Latch(latched.store.0, latched.store.1),
                core,
                graph,
            )?;
            return Some(match word == latched.words[0] {
                true => graph.low_word(clock, latched.at),
                false => graph.reading(Node::High(clock, latched.at)),
            });
        }
        if let Some(&(_, value)) = self.kept.iter().find(|it| it.0 == word) {
            return (size == 4).then_some(Term::constant(value));
        }
        let Some(value) = core.predictor.load(address, size) else {
            let clock = self.clock(ClockSource::Register(address), core, graph)?;
            return (size == 4).then(|| graph.low_word(clock, at));
        };
        let answer = Answer::Load {
            address,
            size,
            value,
        };
        self.rely_on(answer, core).map(|()| Term::constant(value))
    }

    /// Returns for how many more cycles it holds up the core.
    pub fn store(&mut self, address: u32, value: u32, at: i64, core: &Candidate) -> Option<u64> {
        let effect = core.predictor.store(address, value)?;
        let answer = Answer::Store {
            address,
            value,
            effect,
        };
        self.rely_on(answer, core)?;
        match effect {
            Effect::Nothing => {}
            Effect::Kept => {
                self.kept.retain(|it| it.0 != address);
                self.kept.push((address, value));
            }
            // The loop has been round once, so the chip has seen its latch.
            Effect::Latch { cycles, .. } => {
                let latched = self.latched.as_mut();
                latched.filter(|it| it.store == (address, value))?.at = at + 1;
                return Some(cycles);
            }
        }
        Some(0)
    }

    /// `None` unless the iteration leaves the devices as the next one needs them.
    pub fn finish(&mut self, period: u64, core: &Candidate) -> Option<()> {
        for (address, value) in std::mem::take(&mut self.kept) {
            let answer = Answer::Load {
                address,
                size: 4,
                value,
            };
            self.rely_on(answer, core)?;
        }
        let is_renewed = |answer: &Answer| match *answer {
            Answer::Latched(latch) => self.last_latch(period) == Some(latch),
            _ => true,
        };
        self.answers.iter().all(is_renewed).then_some(())
    }

    /// As seen from the end of an iteration, if that has one.
    pub fn last_latch(&self, period: u64) -> Option<LatchStore> {
        let Latched { store, at, .. } = self.latched.filter(|it| it.at > 0)?;
        Some(LatchStore {
            address: store.0,
            value: store.1,
            cycles_ago: period - at as u64,
        })
    }
}
