//! A recorded iteration, and how it carries a core over many.

use super::devices::Devices;
use super::graph::{Clocks, Deviation, Inputs, Node, Term, Value, evaluate};
use super::interval::Undecided;
use super::variables::Location;
use super::{Attempt, Candidate, Skip};

/// Each try has a nearer horizon.
const MAX_TRIES: usize = 8;
/// Where there is no good guess, the next horizon is this many times nearer.
const BLIND_STEP: u64 = 4;
/// A value may pass through this many variables, an iteration each, before it is forgotten.
const MAX_LEFT_TO_RUN: u64 = 3;
/// With more than these, the next recording starts afresh.
const MAX_VARYING: usize = 100;

/// What an iteration leaves in a variable.
pub struct Output {
    pub location: Location,
    pub term: Term,
    pub sources: Inputs,
    /// If the variable is also an input and no counter, that input. It is taken to stay as it is.
    pub input: Option<(Term, Inputs)>,
}

pub struct Summary {
    period: u64,
    devices: Devices,
    decisive: Inputs,
    pub nodes: Vec<Node>,
    /// What variables must hold as the first iteration begins.
    pub constants: Vec<(Location, u32)>,
    pub followers: Vec<(Location, Term)>,
    pub outputs: Vec<Output>,
    /// The words of RAM that it stores to.
    pub stored: Vec<u32>,
}

pub enum Miss {
    /// The core's next iteration is not the one that was recorded.
    OtherLoop,
    Unskippable,
}

impl Summary {
    pub fn new(period: u64, devices: Devices, decisive: Inputs) -> Self {
        Self {
            period,
            devices,
            decisive,
            nodes: Vec::new(),
            constants: Vec::new(),
            followers: Vec::new(),
            outputs: Vec::new(),
            stored: Vec::new(),
        }
    }

    /// The variables that have been seen to differ.
    pub fn varying(&self, core: &Candidate) -> Vec<Location> {
        let inputs = self.nodes.iter().filter_map(|node| match node {
            Node::Input(location, _) => Some(*location),
            _ => None,
        });
        let changed = (self.constants.iter()).filter(|it| it.0.read(core) != Some(it.1));
        let all = Vec::from_iter(inputs.chain(changed.map(|it| it.0)));
        Some(all)
            .filter(|it| it.len() <= MAX_VARYING)
            .unwrap_or_default()
    }

    pub fn skip(
        &self,
        core: &mut Candidate,
        attempt: &Attempt,
        values: &mut Vec<Value>,
    ) -> Result<Skip, Miss> {
        let is_same = |&(location, value): &(Location, u32)| location.read(core) == Some(value);
        let is_marked = |&offset: &u32| core.memory.is_marked(offset as usize);
        if !self.constants.iter().all(is_same) || self.stored.iter().any(is_marked) {
            return Err(Miss::OtherLoop);
        }
        let mut clocks = Clocks::default();
        (self.devices.check(core, &mut clocks)).ok_or(Miss::OtherLoop)?;
        let most = attempt.budget.min(u32::MAX.into()) / self.period;
        let (iterations, wrong) = self.horizon(core, &clocks, most, values)?;
        let first = |term| Value::of(values, term).interval.first;
        if !(self.followers.iter()).all(|&(it, term)| it.read(core) == Some(first(term))) {
            return Err(Miss::OtherLoop);
        }
        let is_known =
            |it: &Output| it.sources & wrong == 0 && self.is_predictable(it.term, values);
        // A real iteration also shows the loop to a tracer.
        let left_to_run = match core.is_traced || !self.outputs.iter().all(is_known) {
            true => self.iterations_to_forget(wrong).ok_or(Miss::Unskippable)?,
            false => 0,
        };
        let count = iterations.saturating_sub(left_to_run);
        let last = count.checked_sub(1).ok_or(Miss::Unskippable)?;
        for &Output { location, term, .. } in self.outputs.iter().filter(|_| !attempt.is_dry_run) {
            let value = match &self.nodes[term.node] {
                Node::Input(_, step) => first(term).wrapping_add(step.wrapping_mul(last as u32)),
                node => (clocks.read(node, (last * self.period) as i64))
                    .map_or(first(term), |count| count.wrapping_add(term.addend)),
            };
            location.write(value, core);
        }
        Ok(Skip {
            cycles: count * self.period,
            is_ending: iterations < most,
            latch: self.devices.last_latch(self.period),
        })
    }

    /// How many iterations surely take the path, and the inputs that do not stay as they are.
    #[inline(always)]
    fn horizon(
        &self,
        core: &Candidate,
        clocks: &Clocks,
        mut iterations: u64,
        values: &mut Vec<Value>,
    ) -> Result<(u64, Inputs), Miss> {
        for _ in 0..MAX_TRIES {
            if iterations == 0 {
                break;
            }
            let guess = match evaluate(
                &self.nodes,
                (core, clocks),
                (iterations, self.period),
                values,
            ) {
                Err(Deviation::AtOnce) => return Err(Miss::OtherLoop),
                Err(Deviation::Later(Undecided(share))) => {
                    ((iterations - 1) as f32 * share) as u64 + 1
                }
                Ok(()) => match self.unsteady(values) {
                    wrong if wrong & self.decisive == 0 => return Ok((iterations, wrong)),
                    _ => 0,
                },
            };
            iterations = match guess {
                0 | 1 => iterations / BLIND_STEP,
                _ => guess.min(iterations - 1),
            };
        }
        Err(Miss::Unskippable)
    }

    /// Whether its value in any one iteration can be had without running those before.
    #[inline(always)]
    fn is_predictable(&self, term: Term, values: &[Value]) -> bool {
        let is_worked_out = matches!(self.nodes[term.node], Node::Alu(..) | Node::Less { .. });
        !is_worked_out || values[term.node].interval.exact().is_some()
    }

    #[inline(always)]
    fn unsteady(&self, values: &[Value]) -> Inputs {
        let interval = |term| Value::of(values, term).interval;
        let changes = |it: &Output, start| interval(it.term).exact() != Some(interval(start).first);
        let mut wrong = self.inputs_where(changes);
        while wrong != 0
            && let more = self.fed_by(wrong) & !wrong
            && more != 0
        {
            wrong |= more;
        }
        wrong
    }

    #[inline(always)]
    fn inputs_where(&self, holds: impl Fn(&Output, Term) -> bool) -> Inputs {
        let inputs = self.outputs.iter().filter_map(|it| {
            let (start, bit) = it.input?;
            holds(it, start).then_some(bit)
        });
        inputs.fold(0, |all, bit| all | bit)
    }

    /// The inputs of the next iteration that come from any of these.
    fn fed_by(&self, sources: Inputs) -> Inputs {
        self.inputs_where(|output, _| output.sources & sources != 0)
    }

    /// After how many real iterations it no longer matters what these inputs were.
    fn iterations_to_forget(&self, mut wrong: Inputs) -> Option<u64> {
        (1..=MAX_LEFT_TO_RUN).find(|_| {
            let is_forgotten = self.outputs.iter().all(|it| it.sources & wrong == 0);
            wrong = self.fed_by(wrong);
            is_forgotten
        })
    }
}
