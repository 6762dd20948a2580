//! A region: the instructions that are translated together, as IR.

use std::ops::Range;

use super::ir::{Jump, Op, Slot};
use crate::memory::Span;

#[derive(Default)]
pub struct Region {
    instructions: Vec<Stored>,
    ops: Vec<Op>,
}

struct Stored {
    pc: u32,
    next: u32,
    ops: Range<u32>,
    expected: Expected,
}

/// Where an instruction is likely to load or to store. Only the speed of host code depends on it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Expected {
    Unknown,
    Main,
    /// The one with this number, counted from address zero.
    Page(u16),
    Device,
}

impl Region {
    pub fn push(
        &mut self,
        Instruction {
            pc,
            next,
            ops,
            expected,
        }: Instruction,
    ) {
        let start = self.ops.len() as u32;
        self.ops.extend(ops);
        let ops = start..self.ops.len() as u32;
        self.instructions.push(Stored {
            pc,
            next,
            ops,
            expected,
        });
    }

    /// Puts the instructions in the order of their addresses.
    pub fn finish(&mut self) {
        self.instructions.sort_by_key(|it| it.pc);
        self.instructions.shrink_to_fit();
        self.ops.shrink_to_fit();
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.instructions.iter().map(|it| Instruction {
            pc: it.pc,
            next: it.next,
            ops: &self.ops[it.ops.start as usize..it.ops.end as usize],
            expected: it.expected,
        })
    }

    /// The addresses that its instructions cover.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let runs = (self.instructions).chunk_by(|one, other| one.next == other.pc);
        runs.map(|run| Span::new(run[0].pc, run[run.len() - 1].next.wrapping_sub(run[0].pc)))
    }

    pub fn size_in_bytes(&self) -> usize {
        size_of_val(&*self.instructions) + size_of_val(&*self.ops)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Instruction<'a> {
    pub pc: u32,
    pub next: u32,
    pub ops: &'a [Op],
    pub expected: Expected,
}

/// Where the core goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Flow {
    Next,
    Branch,
    Jump(Jump),
    /// Only the interpreter can run it.
    Exit,
}

/// A slot, and the constant that the instruction before has left in it.
pub type Known = Option<(Slot, u32)>;

impl Instruction<'_> {
    pub fn flow(&self) -> Flow {
        match self.ops.last() {
            Some(&Op::Jump(jump)) => Flow::Jump(jump),
            Some(Op::Exit | Op::ReadSystemRegister(..)) => Flow::Exit,
            _ if self.branch_targets().next().is_some() => Flow::Branch,
            _ => Flow::Next,
        }
    }

    pub fn branch_targets(&self) -> impl Iterator<Item = u32> {
        self.ops.iter().filter_map(|op| match op {
            Op::Branch(_, target) => Some(*target),
            _ => None,
        })
    }

    /// The lowest address that it goes back to, other than by a call.
    pub fn loop_start(&self) -> Option<u32> {
        let targets = self.ops.iter().filter_map(|op| match *op {
            Op::Branch(_, target) => Some(target),
            Op::Jump(jump) if jump.base == Slot::ZERO && jump.link.is_none() => {
                Some(jump.target(0))
            }
            _ => None,
        });
        targets.min().filter(|&start| start <= self.pc)
    }

    /// Where it jumps, if that is a constant. A far call gets its base from the instruction before.
    pub fn jump_target(&self, known: Known) -> Option<u32> {
        match (self.ops, known) {
            ([.., Op::Jump(jump)], _) if jump.base == Slot::ZERO => Some(jump.target(0)),
            ([before @ .., Op::Jump(jump)], Some((slot, base))) if jump.base == slot => {
                let is_kept = before.iter().all(|op| !op.may_write(slot));
                is_kept.then(|| jump.target(base))
            }
            _ => None,
        }
    }

    /// If all that it does, unless it exits, is to put a constant into a slot, those two.
    pub fn constant(&self) -> Known {
        match *self.ops {
            [op] | [Op::ExitIf(_) | Op::TrapIf(..), op] => op.constant(),
            _ => None,
        }
    }
}
