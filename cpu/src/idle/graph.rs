//! What an iteration works out from counters and clocks, and what its path requires of them.

use super::Candidate;
use super::interval::{Interval, Undecided};
use super::predictor::Clock;
use super::variables::Location;
use crate::jit::ir::{AluOp, Condition};

/// A bit for each [`Node::Input`].
pub type Inputs = u128;

const MAX_NODES: usize = 2048;
pub const MAX_CLOCKS: usize = 3;

/// A node's value, plus a constant.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Term {
    pub node: usize,
    pub addend: u32,
}

impl Term {
    #[inline(always)]
    pub fn constant(addend: u32) -> Self {
        Self { node: 0, addend }
    }

    #[inline(always)]
    pub fn plus(self, addend: u32) -> Self {
        let addend = self.addend.wrapping_add(addend);
        Self { addend, ..self }
    }

    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.node == 0
    }
}

/// Times are in cycles from the start of the iteration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Node {
    Zero,
    /// What a variable holds as the iteration begins, and what each is taken to add to that.
    Input(Location, u32),
    /// A clock that counts cycles, at the start.
    Cycles(usize),
    /// The words of any other clock, at a time.
    Low(usize, i64),
    High(usize, i64),
    /// How far it goes between two times.
    Elapsed(usize, i64, i64),
    Alu(AluOp, Term, Term),
    /// With their difference, if that is known better than they are.
    Less {
        terms: [Term; 2],
        is_signed: bool,
        difference: Option<Term>,
    },
    Require {
        term: Term,
        is_zero: bool,
    },
}

/// The clocks that a loop reads.
#[derive(Clone, Copy, Default)]
pub struct Clocks {
    pub all: [Clock; MAX_CLOCKS],
    pub cycle: i64,
}

impl Clocks {
    #[inline(always)]
    fn moved(&self, clock: usize, at: i64) -> i64 {
        self.all[clock].moves_in(at * self.cycle)
    }

    #[inline(always)]
    fn count(&self, clock: usize, at: i64) -> u64 {
        self.all[clock].after(self.moved(clock, at))
    }

    /// What a node that reads a clock gives, so many cycles after the first iteration.
    #[inline(always)]
    pub fn read(&self, node: &Node, later: i64) -> Option<u32> {
        let count = |clock, at| self.count(clock, at + later);
        Some(match *node {
            Node::Cycles(clock) => self.all[clock].after(later),
            Node::Low(clock, at) => count(clock, at),
            Node::High(clock, at) => count(clock, at) >> u32::BITS,
            Node::Elapsed(clock, from, to) => count(clock, to).wrapping_sub(count(clock, from)),
            _ => return None,
        } as u32)
    }
}

/// A graph that is being recorded.
pub struct Graph {
    pub nodes: Vec<Node>,
    /// By node: its value in the first iteration, and the inputs that it comes from.
    firsts: Vec<u32>,
    sources: Vec<Inputs>,
    /// Those nodes that are required to keep their first value.
    is_pinned: Vec<bool>,
    inputs: u32,
    /// The inputs that choose the path, an address, or what a device gets.
    pub decisive: Inputs,
    pub clocks: Clocks,
}

impl Graph {
    pub fn new(clocks: Clocks) -> Self {
        Self {
            nodes: vec![Node::Zero],
            firsts: vec![0],
            sources: vec![0],
            is_pinned: vec![true],
            inputs: 0,
            decisive: 0,
            clocks,
        }
    }

    pub fn is_too_large(&self) -> bool {
        self.nodes.len() > MAX_NODES || self.inputs > Inputs::BITS
    }

    #[inline(always)]
    pub fn first(&self, term: Term) -> u32 {
        self.firsts[term.node].wrapping_add(term.addend)
    }

    pub fn sources(&self, term: Term) -> Inputs {
        self.sources[term.node]
    }

    fn add(&mut self, node: Node, first: u32, sources: Inputs) -> Term {
        self.nodes.push(node);
        self.firsts.push(first);
        self.sources.push(sources);
        self.is_pinned.push(false);
        let node = self.nodes.len() - 1;
        Term { node, addend: 0 }
    }

    pub fn input(&mut self, location: Location, first: u32) -> Term {
        let bit = Inputs::wrapping_shl(1, self.inputs);
        self.inputs += 1;
        self.add(Node::Input(location, 0), first, bit)
    }

    /// For a node that reads a clock.
    pub fn reading(&mut self, node: Node) -> Term {
        match self.nodes.iter().position(|known| *known == node) {
            Some(node) => Term { node, addend: 0 },
            None => self.add(node, self.clocks.read(&node, 0).unwrap_or_default(), 0),
        }
    }

    pub fn low_word(&mut self, clock: usize, at: i64) -> Term {
        match self.clocks.all[clock].counts_cycles(self.clocks.cycle as u64) {
            true => self.reading(Node::Cycles(clock)).plus(at as u32),
            false => self.reading(Node::Low(clock, at)),
        }
    }

    #[inline(always)]
    fn settled(&self, term: Term) -> Term {
        match self.is_pinned[term.node] {
            true => Term::constant(self.first(term)),
            false => term,
        }
    }

    #[inline(always)]
    pub fn calculate(&mut self, op: AluOp, a: Term, b: Term) -> Term {
        match a.is_constant() && b.is_constant() {
            true => Term::constant(op.apply(a.addend, b.addend)),
            false => self.combine(op, self.settled(a), self.settled(b)),
        }
    }

    fn combine(&mut self, op: AluOp, a: Term, b: Term) -> Term {
        use AluOp::*;
        let (first, zero) = (op.apply(self.first(a), self.first(b)), Term::constant(0));
        let node = match op {
            _ if a.is_constant() && b.is_constant() => return Term::constant(first),
            _ if a.is_constant() && op.is_commutative() => return self.combine(op, b, a),
            Add if b.is_constant() => return a.plus(b.addend),
            Sub if b.is_constant() => return a.plus(b.addend.wrapping_neg()),
            Sub if let Some(difference) = self.difference(a, b) => return difference,
            Or | Xor | ShiftLeft | ShiftRight if b == zero => return a,
            And | Mul if b == zero => return zero,
            And | Or if a == b => return a,
            Xor | Less | LessSigned if a == b => return zero,
            Less | LessSigned => Node::Less {
                terms: [a, b],
                is_signed: op == LessSigned,
                difference: self.difference(a, b),
            },
            _ => Node::Alu(op, a, b),
        };
        self.add(node, first, self.sources(a) | self.sources(b))
    }

    /// Of terms that move together.
    fn difference(&mut self, a: Term, b: Term) -> Option<Term> {
        let of_nodes = match (self.nodes[a.node], self.nodes[b.node]) {
            _ if a.node == b.node => Term::constant(0),
            (Node::Low(clock, to), Node::Low(other, from)) if clock == other => {
                self.reading(Node::Elapsed(clock, from, to))
            }
            _ => return None,
        };
        Some(of_nodes.plus(a.addend.wrapping_sub(b.addend)))
    }

    /// Whether it is zero, which must be so in every iteration or in none.
    #[inline(always)]
    fn require(&mut self, term: Term) -> bool {
        let is_zero = self.first(term) == 0;
        if !self.is_pinned[term.node] {
            self.decisive |= self.sources(term);
            self.is_pinned[term.node] = is_zero;
            self.add(Node::Require { term, is_zero }, 0, 0);
        }
        is_zero
    }

    /// Its value, which must be the same in every iteration.
    #[inline(always)]
    pub fn exact(&mut self, term: Term) -> u32 {
        let value = self.first(term);
        self.require(term.plus(value.wrapping_neg()));
        value
    }

    /// Whether it holds, which must be so in every iteration or in none.
    #[inline(always)]
    pub fn decide(&mut self, condition: Condition, a: Term, b: Term) -> bool {
        use Condition::*;
        let op = match condition {
            Equal | NotEqual => AluOp::Sub,
            Less | NotLess => AluOp::Less,
            LessSigned | NotLessSigned => AluOp::LessSigned,
            AnyBits | NoBits => AluOp::And,
        };
        let term = self.calculate(op, a, b);
        self.require(term);
        condition.holds(self.first(a), self.first(b))
    }
}

/// What a node may be in any of the coming iterations.
#[derive(Clone, Copy)]
pub struct Value {
    pub interval: Interval,
    /// If it comes from a comparison that changes, a guess at the share of them before that.
    share: f32,
}

impl Value {
    #[inline(always)]
    pub fn of(values: &[Self], term: Term) -> Self {
        let value = &values[term.node];
        let interval = value.interval.plus(term.addend);
        Self { interval, ..*value }
    }
}

/// Why the iterations do not all take the recorded path.
pub enum Deviation {
    AtOnce,
    Later(Undecided),
}

/// Works out every node for so many iterations.
pub fn evaluate(
    nodes: &[Node],
    (core, clocks): (&Candidate, &Clocks),
    (iterations, period): (u64, u64),
    values: &mut Vec<Value>,
) -> Result<(), Deviation> {
    let (steps, last) = (iterations as i64 - 1, ((iterations - 1) * period) as i64);
    values.clear();
    for node in nodes {
        let (of, mut share) = (|term| Value::of(values, term), 1.0_f32);
        let reading = |later| clocks.read(node, later).unwrap_or_default();
        let interval = match *node {
            Node::Zero => Interval::exactly(0),
            Node::Input(location, step) => {
                let first = location.read(core).ok_or(Deviation::AtOnce)?;
                Interval::moving(first, i64::from(step as i32).saturating_mul(steps))
            }
            Node::Cycles(_) => Interval::moving(reading(0), last),
            Node::Low(clock, at) => {
                let [from, to] = [at, at + last].map(|at| clocks.moved(clock, at));
                Interval::moving(clocks.all[clock].after(from) as u32, to - from)
            }
            Node::High(..) => match reading(0) {
                first if first == reading(last) => Interval::exactly(first),
                first => Interval::any(first),
            },
            Node::Elapsed(clock, from, to) => {
                let (least, most) = clocks.all[clock].may_move_in((to - from) * clocks.cycle);
                Interval::new(reading(0), least as u32, most.abs_diff(least))
            }
            Node::Alu(op, a, b) => {
                let (a, b) = (of(a), of(b));
                share = a.share.min(b.share);
                a.interval.calculate(op, b.interval)
            }
            Node::Less {
                terms,
                is_signed,
                difference,
            } => {
                let [a, b] = terms.map(of);
                share = a.share.min(b.share);
                let [a, b] = [a.interval, b.interval].map(|it| it.ordered(is_signed));
                let by_difference = || a.is_below_by(b, of(difference?).interval);
                match a.is_below(b).or_else(|open| by_difference().ok_or(open)) {
                    Ok(is_less) => Interval::exactly(is_less.into()),
                    Err(Undecided(guess)) => {
                        share = share.min(guess).min(1.0_f32.next_down());
                        Interval::new((a.first < b.first).into(), 0, 1)
                    }
                }
            }
            Node::Require { term, is_zero } => {
                let Value { interval, share } = of(term);
                if (interval.first == 0) != is_zero {
                    return Err(Deviation::AtOnce);
                }
                let guess =
                    |own| Deviation::Later(if share < 1.0 { Undecided(share) } else { own });
                interval.is_zero().map_err(guess)?;
                interval
            }
        };
        let share = interval.exact().map_or(share, |_| 1.0);
        values.push(Value { interval, share });
    }
    Ok(())
}
