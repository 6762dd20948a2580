//! Divides a region into basic blocks.

use super::ir::Slot;
use super::region::{Flow, Instruction};

/// A block runs only if the budget pays for all of it, and the interpreter is much slower.
const MAX_LENGTH: usize = 256;

/// In the order of their addresses.
pub struct Blocks<'a> {
    pub all: Vec<&'a [Instruction<'a>]>,
    starts: Vec<u32>,
}

impl<'a> Blocks<'a> {
    pub fn new(instructions: &'a [Instruction<'a>]) -> Self {
        let addresses = Vec::from_iter(instructions.iter().map(|it| it.pc));
        let mut is_start = vec![false; instructions.len() + 1];
        for (index, this) in instructions.iter().enumerate() {
            let is_followed =
                (instructions.get(index + 1)).is_some_and(|next| next.pc == this.next);
            if is_followed && this.flow() == Flow::Next {
                continue;
            }
            let before = instructions[..index].last().filter(|it| it.next == this.pc);
            let targets = (this.branch_targets())
                .chain(this.jump_target(before.and_then(Instruction::constant)));
            for pc in targets.chain((!is_followed).then_some(this.next)) {
                if let Ok(index) = addresses.binary_search(&pc) {
                    is_start[index] = true;
                }
            }
            is_start[index + 1] = true;
        }
        let (mut all, mut start) = (Vec::new(), 0);
        for end in (1..=instructions.len()).filter(|&end| is_start[end]) {
            all.extend(instructions[std::mem::replace(&mut start, end)..end].chunks(MAX_LENGTH));
        }
        let starts = all.iter().map(|block| block[0].pc).collect();
        Self { all, starts }
    }

    /// The one that starts at `pc`.
    pub fn at(&self, pc: u32) -> Option<usize> {
        self.starts.binary_search(&pc).ok()
    }

    /// Those at which a block may go on, other than by a call or through a slot.
    pub fn successors(&self, block: usize) -> impl Iterator<Item = usize> {
        let last = &self.all[block][self.all[block].len() - 1];
        let otherwise = match last.flow() {
            Flow::Next | Flow::Branch => Some(last.next),
            Flow::Jump(jump) if jump.base == Slot::ZERO && jump.link.is_none() => {
                Some(jump.target(0))
            }
            Flow::Jump(_) | Flow::Exit => None,
        };
        last.branch_targets()
            .chain(otherwise)
            .filter_map(|pc| self.at(pc))
    }
}
