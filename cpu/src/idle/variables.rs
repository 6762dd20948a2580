//! The slots and the words of memory that an iteration uses, and how each changes from one
//! iteration to the next.

use rustc_hash::FxHashMap;

use super::Candidate;
use super::graph::{Graph, Node, Term};
use super::summary::{Output, Summary};
use crate::jit::ir::Slot;

const MAX_WORDS: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Location {
    Slot(Slot),
    /// A word, by its offset.
    Ram(u32),
    /// A word of the ROM or the flash, by its address.
    Page(u32),
}

impl Location {
    #[inline(always)]
    pub fn read(self, core: &Candidate) -> Option<u32> {
        let bytes = match self {
            Self::Slot(slot) => return Some(core.slots[slot]),
            Self::Ram(offset) => core.memory.ram().get(offset as usize..)?,
            Self::Page(address) => core.memory.page_from(address)?,
        };
        Some(u32::from_le_bytes(*bytes.first_chunk()?))
    }

    #[inline(always)]
    pub fn write(self, value: u32, core: &mut Candidate) {
        match self {
            Self::Slot(slot) => core.slots[slot] = value,
            Self::Ram(offset) => core.memory.write_ram(offset as usize, &value.to_le_bytes()),
            Self::Page(_) => {}
        }
    }
}

/// What a variable holds as an iteration begins, if that is not always the same.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    Itself,
    /// It is a constant away from this counter, or from this reading of a clock.
    Follows(Node),
}

pub type Origins = Vec<(Location, Origin)>;

struct Variable {
    location: Location,
    /// `None` unless it was read before it was written.
    start: Option<Term>,
    now: Term,
    is_written: bool,
}

pub struct Variables<'a> {
    origins: &'a Origins,
    all: Vec<Variable>,
    /// Indices into those. The first is that of [`Slot::ZERO`].
    of_slots: [u16; 256],
    of_words: FxHashMap<(bool, u32), u16>,
}

impl<'a> Variables<'a> {
    pub fn new(origins: &'a Origins) -> Self {
        let zero = Variable {
            location: Location::Slot(Slot::ZERO),
            start: None,
            now: Term::constant(0),
            is_written: false,
        };
        Self {
            origins,
            all: vec![zero],
            of_slots: [0; _],
            of_words: FxHashMap::default(),
        }
    }

    /// Its index, and whether it is new.
    #[inline(always)]
    fn find(&mut self, location: Location) -> Option<(usize, bool)> {
        (self.of_words.len() < MAX_WORDS).then_some(())?;
        let index = match location {
            Location::Slot(Slot::ZERO) => return Some((0, false)),
            Location::Slot(slot) => &mut self.of_slots[usize::from(slot.0)],
            Location::Ram(offset) => self.of_words.entry((true, offset)).or_default(),
            Location::Page(address) => self.of_words.entry((false, address)).or_default(),
        };
        let is_new = *index == 0;
        if is_new {
            *index = self.all.len() as u16;
            let zero = &self.all[0];
            self.all.push(Variable { location, ..*zero });
        }
        Some((usize::from(*index), is_new))
    }

    #[inline(always)]
    pub fn read(
        &mut self,
        location: Location,
        core: &Candidate,
        graph: &mut Graph,
    ) -> Option<Term> {
        let (index, is_new) = self.find(location)?;
        if is_new {
            let start = self.start(location, core, graph)?;
            (self.all[index].start, self.all[index].now) = (Some(start), start);
        }
        Some(self.all[index].now)
    }

    #[inline(always)]
    pub fn write(&mut self, location: Location, term: Term) -> Option<()> {
        let (index, _) = self.find(location)?;
        let variable = &mut self.all[index];
        variable.now = term;
        variable.is_written = !matches!(location, Location::Slot(slot) if slot.is_temporary());
        Some(())
    }

    fn origin(&self, location: Location) -> Option<Origin> {
        let mut origins = self.origins.iter().rev();
        origins.find_map(|&(it, origin)| (it == location).then_some(origin))
    }

    #[inline(never)]
    fn start(&mut self, location: Location, core: &Candidate, graph: &mut Graph) -> Option<Term> {
        let value = location.read(core)?;
        let term = match self.origin(location) {
            None => Term::constant(0),
            Some(Origin::Itself) => graph.input(location, value),
            Some(Origin::Follows(Node::Input(counter, _))) => {
                self.read(counter, core, graph)?;
                let (index, _) = self.find(counter)?;
                self.all[index].start?
            }
            Some(Origin::Follows(reading)) => graph.reading(reading),
        };
        Some(term.plus(value.wrapping_sub(graph.first(term))))
    }

    /// At the end of an iteration: gives each counter its step.
    pub fn find_counters(&self, graph: &mut Graph) {
        for variable in self.all.iter().filter(|it| it.is_written) {
            if let Node::Input(location, step) = &mut graph.nodes[variable.now.node]
                && *location == variable.location
            {
                *step = variable.now.addend;
            }
        }
    }

    /// If a term is known in every iteration: its node and its addend in the one before.
    fn earlier(term: Term, graph: &Graph, period: u64) -> Option<(Node, u32)> {
        let less = |step: u32| term.addend.wrapping_sub(step);
        Some(match graph.nodes[term.node] {
            node @ Node::Input(_, step) if step != 0 => (node, less(step)),
            node @ Node::Cycles(_) => (node, less(period as u32)),
            Node::Low(clock, at) => (Node::Low(clock, at - period as i64), less(0)),
            Node::High(clock, at) => (Node::High(clock, at - period as i64), less(0)),
            _ => return None,
        })
    }

    /// The origins that the iteration has shown to be other than was assumed.
    pub fn new_origins(&self, graph: &Graph, period: u64) -> Origins {
        let mut origins = Origins::new();
        for variable in self.all.iter().filter(|it| it.is_written) {
            let Some(start) = variable.start else {
                continue;
            };
            let follows = (Self::earlier(variable.now, graph, period)).filter(|&(node, addend)| {
                let first = match node {
                    Node::Input(counter, _) if counter == variable.location => return false,
                    Node::Input(..) => graph.first(variable.now).wrapping_sub(variable.now.addend),
                    reading => graph.clocks.read(&reading, 0).unwrap_or_default(),
                };
                first.wrapping_add(addend) == graph.first(start)
            });
            let assumed = self.origin(variable.location);
            let origin = match follows {
                Some((node, _)) => Some(Origin::Follows(node)),
                None if assumed.is_none() && variable.now == start => None,
                None => Some(Origin::Itself),
            };
            origins
                .extend((origin.filter(|_| origin != assumed)).map(|it| (variable.location, it)));
        }
        origins
    }

    pub fn summarize(&self, graph: &Graph, summary: &mut Summary) {
        for variable in &self.all {
            let Variable { location, now, .. } = *variable;
            let is_input = self.origin(location) == Some(Origin::Itself);
            match variable.start {
                Some(start) if start.is_constant() => {
                    summary.constants.push((location, start.addend))
                }
                Some(start) if !is_input => summary.followers.push((location, start)),
                _ => {}
            }
            if let (Location::Ram(offset), true) = (location, variable.is_written) {
                summary.stored.push(offset);
            }
            if variable.is_written && variable.start != Some(now) {
                let input = variable.start.filter(|it| is_input && it.node != now.node);
                summary.outputs.push(Output {
                    location,
                    term: now,
                    sources: graph.sources(now),
                    input: input.map(|start| (start, graph.sources(start))),
                });
            }
        }
    }
}
