//! A region: the instructions that are translated together, as IR.

use std::ops::Range;

use super::ir::{Jump, Op, Slot};
use crate::memory::Span;

#[derive(Default)]
pub struct Region {
    /// Each one's address, the address after it, and its part of `ops`.
    instructions: Vec<(u32, u32, Range<u32>)>,
    ops: Vec<Op>,
}

impl Region {
    /// Adds the instruction at `pc`, if `lower` appends its ops and gives the address after it.
    pub fn push(
        &mut self,
        pc: u32,
        lower: impl FnOnce(&mut Vec<Op>) -> Option<u32>,
    ) -> Option<Instruction<'_>> {
        let start = self.ops.len();
        let next = lower(&mut self.ops)?;
        (self.instructions).push((pc, next, start as u32..self.ops.len() as u32));
        let ops = &self.ops[start..];
        Some(Instruction { pc, next, ops })
    }

    /// Puts the instructions in the order of their addresses.
    pub fn finish(&mut self) {
        self.instructions.sort_by_key(|(pc, ..)| *pc);
        self.instructions.shrink_to_fit();
        self.ops.shrink_to_fit();
    }

    pub fn instructions(&self) -> impl Iterator<Item = Instruction<'_>> {
        self.instructions.iter().map(|(pc, next, ops)| Instruction {
            pc: *pc,
            next: *next,
            ops: &self.ops[ops.start as usize..ops.end as usize],
        })
    }

    /// The addresses that its instructions cover.
    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let runs = (self.instructions).chunk_by(|(_, next, _), (pc, ..)| next == pc);
        runs.map(|run| Span::new(run[0].0, run[run.len() - 1].1.wrapping_sub(run[0].0)))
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

    /// Where it jumps, if that is a constant. A far call gets its base from the instruction before.
    pub fn jump_target(&self, known: Known) -> Option<u32> {
        match (self.ops, known) {
            ([.., Op::Jump(jump)], _) if jump.base == Slot::ZERO => Some(jump.target(0)),
            ([before @ .., Op::Jump(jump)], Some((slot, base))) if jump.base == slot => {
                let is_kept = before.iter().all(|op| !op.writes().contains(slot));
                is_kept.then(|| jump.target(base))
            }
            _ => None,
        }
    }

    /// If all that it does, unless it exits, is to put a constant into a slot, those two.
    pub fn constant(&self) -> Known {
        match *self.ops {
            [op] | [Op::ExitIf(_), op] => op.constant(),
            _ => None,
        }
    }
}
