//! Runs one iteration of a loop, and changes nothing.

use std::ops::RangeInclusive;

use super::devices::Devices;
use super::graph::{Graph, Term};
use super::predictor::ClockSource;
use super::summary::Summary;
use super::variables::{Location, Origin, Origins, Variables};
use super::{Attempt, Candidate};
use crate::jit::ir::{AluOp, BankIndex, Op, Operand, Slot, Test, Transfer, Width};

/// One pass finds what changes, one the counters, one what follows those, and one confirms it.
const MAX_PASSES: usize = 5;
/// What a pass costs beyond its instructions, in such.
const OVERHEAD: u64 = 8;

/// `varying` names variables that may differ the next time that the loop is entered.
pub fn record(
    core: &mut Candidate,
    attempt: &mut Attempt,
    varying: Vec<Location>,
) -> Option<Summary> {
    let mut origins = Origins::from_iter(varying.into_iter().map(|it| (it, Origin::Itself)));
    let mut devices = Devices::default();
    for _ in 0..MAX_PASSES {
        let mut graph = Graph::new(devices.begin(core)?);
        let mut recorder = Recorder {
            core,
            variables: Variables::new(&origins),
            graph: &mut graph,
            devices: &mut devices,
            cycles: 0,
        };
        let period = recorder.run(&attempt.period);
        attempt.credit -= (recorder.cycles + OVERHEAD) as i64;
        let (period, variables) = (period?, recorder.variables);
        devices.finish(period, core)?;
        variables.find_counters(&mut graph);
        let new = variables.new_origins(&graph, period);
        if new.is_empty() {
            let mut summary = Summary::new(period, devices, graph.decisive);
            variables.summarize(&graph, &mut summary);
            summary.nodes = graph.nodes;
            return Some(summary);
        }
        origins.extend(new);
    }
    None
}

struct Recorder<'a, 'b, 'c> {
    core: &'a mut Candidate<'b>,
    variables: Variables<'c>,
    graph: &'a mut Graph,
    devices: &'a mut Devices,
    /// Before the present instruction.
    cycles: u64,
}

impl Recorder<'_, '_, '_> {
    /// Goes from the core's `pc` until it is back there, and returns how long that took.
    fn run(&mut self, period: &RangeInclusive<u64>) -> Option<u64> {
        let (mut pc, mut ops) = (self.core.pc, Vec::new());
        while self.cycles < *period.end() {
            ops.clear();
            let next = self.core.program.lower(self.core.memory, pc, &mut ops);
            pc = (self.instruction(Some(pc), &ops, next)).filter(|_| !self.graph.is_too_large())?;
            self.cycles += 1;
            if pc == self.core.pc && period.contains(&self.cycles) {
                return Some(self.cycles);
            }
        }
        None
    }

    /// Returns where the core goes on. `pc` is `None` for the ops of a rare case.
    fn instruction(&mut self, pc: Option<u32>, ops: &[Op], next: u32) -> Option<u32> {
        for op in ops {
            match *op {
                Op::Alu { op, to, a, b } => {
                    let (a, b) = (self.read(a)?, self.operand(b)?);
                    let result = self.graph.calculate(op, a, b);
                    self.write(to, result)?;
                }
                Op::ShiftPair { to, high, low, by } => {
                    let result = self.shift_pair(high, low, by)?;
                    self.write(to, result)?;
                }
                Op::MoveIf(test, to, from) if self.decide(test)? => self.copy(to, from)?,
                Op::Branch(test, target) if self.decide(test)? => return Some(target),
                Op::ExitIf(test) | Op::TrapIf(test, _) if self.decide(test)? => {
                    return self.rare_case(pc?);
                }
                Op::MoveIf(..) | Op::Branch(..) | Op::ExitIf(_) | Op::TrapIf(..) => {}
                Op::Load(load) => {
                    let value = self.load(load)?;
                    self.write(load.slot, value)?;
                }
                Op::Store(store) => self.store(store)?,
                Op::ReadBank(to, index) => {
                    let from = self.bank_slot(index)?;
                    self.copy_row(to, from)?;
                }
                Op::WriteBank(index, from) => {
                    let to = self.bank_slot(index)?;
                    self.copy_row(to, from)?;
                }
                Op::Jump(jump) => {
                    let target = jump.target(self.exact(jump.base)?);
                    if let Some((slot, address)) = jump.link {
                        self.write(slot, Term::constant(address))?;
                    }
                    return Some(target);
                }
                Op::Exit | Op::Call(_) => return None,
                Op::ReadSystemRegister(to, number) => {
                    let source = ClockSource::SystemRegister(number);
                    let clock = self.devices.clock(source, self.core, self.graph)?;
                    let count = self.graph.low_word(clock, self.cycles as i64);
                    self.write(to, count)?;
                }
            }
        }
        Some(next)
    }

    fn rare_case(&mut self, pc: u32) -> Option<u32> {
        let (core, variables, graph) = (&*self.core, &mut self.variables, &mut *self.graph);
        let ops = core.program.lower_rare(core.memory, pc, &mut |slot| {
            let term = variables.read(Location::Slot(slot), core, graph)?;
            Some(graph.exact(term))
        })?;
        self.instruction(None, &ops, pc)
    }

    fn read(&mut self, slot: Slot) -> Option<Term> {
        (self.variables).read(Location::Slot(slot), self.core, self.graph)
    }

    fn write(&mut self, slot: Slot, term: Term) -> Option<()> {
        self.variables.write(Location::Slot(slot), term)
    }

    fn copy(&mut self, to: Slot, from: Slot) -> Option<()> {
        let term = self.read(from)?;
        self.write(to, term)
    }

    fn operand(&mut self, operand: Operand) -> Option<Term> {
        match operand {
            Operand::Slot(slot) => self.read(slot),
            Operand::Constant(value) => Some(Term::constant(value)),
        }
    }

    fn exact(&mut self, slot: Slot) -> Option<u32> {
        self.read(slot).map(|term| self.graph.exact(term))
    }

    fn decide(&mut self, test: Test) -> Option<bool> {
        let (a, b) = (self.read(test.a)?, self.operand(test.b)?);
        Some(self.graph.decide(test.condition, a, b))
    }

    fn with_constant(&mut self, op: AluOp, term: Term, constant: u32) -> Term {
        self.graph.calculate(op, term, Term::constant(constant))
    }

    fn bank_slot(&mut self, index: BankIndex) -> Option<Slot> {
        Some(index.resolve(self.exact(index.base)?))
    }

    fn copy_row(&mut self, to: Slot, from: Slot) -> Option<()> {
        (to.row().into_iter().zip(from.row())).try_for_each(|(to, from)| self.copy(to, from))
    }

    fn shift_pair(&mut self, high: Slot, low: Slot, by: Slot) -> Option<Term> {
        let (high, low) = (self.read(high)?, self.read(low)?);
        Some(match self.exact(by)? % u64::BITS {
            0 => low,
            by @ u32::BITS.. => self.with_constant(AluOp::ShiftRight, high, by - u32::BITS),
            by => {
                let upper = self.with_constant(AluOp::ShiftLeft, high, u32::BITS - by);
                let lower = self.with_constant(AluOp::ShiftRight, low, by);
                self.graph.calculate(AluOp::Add, upper, lower)
            }
        })
    }

    /// It must be aligned, and so within one word.
    fn address_of(&mut self, transfer: Transfer) -> Option<u32> {
        let address = self.exact(transfer.base)?.wrapping_add(transfer.offset);
        (address & (transfer.width.size() - 1) == 0).then_some(address)
    }

    fn load(&mut self, load: Transfer) -> Option<Term> {
        let (address, size) = (self.address_of(load)?, load.width.size());
        let (core, aligned) = (&*self.core, address & !3);
        let in_ram = core.memory.layout().locate(aligned, 4);
        let in_page = || {
            core.memory
                .page_from(aligned)
                .map(|_| Location::Page(aligned))
        };
        let (word, shift) = match in_ram.map(|it| Location::Ram(it as u32)).or_else(in_page) {
            Some(location) => {
                let word = self.variables.read(location, core, self.graph)?;
                (word, 8 * (address % 4))
            }
            None => {
                let at = self.cycles as i64;
                (self.devices.load((address, size), at, core, self.graph)?, 0)
            }
        };
        let down = match load.width {
            Width::U32 => return Some(word),
            Width::I8 | Width::I16 => AluOp::ShiftRightSigned,
            Width::U8 | Width::U16 => AluOp::ShiftRight,
        };
        let unused = u32::BITS - 8 * size;
        let raised = self.with_constant(AluOp::ShiftLeft, word, unused - shift);
        Some(self.with_constant(down, raised, unused))
    }

    fn store(&mut self, store: Transfer) -> Option<()> {
        let (address, size) = (self.address_of(store)?, store.width.size());
        let mut value = self.read(store.slot)?;
        let Some(offset) = self.core.memory.locate_direct(address & !3, 4) else {
            let value = (size == 4).then(|| self.graph.exact(value))?;
            self.cycles += (self.devices).store(address, value, self.cycles as i64, self.core)?;
            return Some(());
        };
        let location = Location::Ram(offset as u32);
        if size < 4 {
            let (shift, mask) = (8 * (address % 4), u32::MAX >> (u32::BITS - 8 * size));
            let old = self.variables.read(location, self.core, self.graph)?;
            let rest = self.with_constant(AluOp::And, old, !(mask << shift));
            let bytes = self.with_constant(AluOp::And, value, mask);
            let bytes = self.with_constant(AluOp::ShiftLeft, bytes, shift);
            value = self.graph.calculate(AluOp::Or, rest, bytes);
        }
        self.variables.write(location, value)
    }
}
