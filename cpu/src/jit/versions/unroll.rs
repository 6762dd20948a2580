//! Unrolls a short block that loops to itself, so that its repeats share their guards.

use super::Step;
use crate::jit::ir::{Op, Slot};
use crate::jit::region::Instruction;

const MAX_REPEATS: usize = 4;
/// In instructions, once it is unrolled.
const MAX_LENGTH: usize = 40;

/// Returns the instructions that the steps now belong to.
pub fn unroll<'a>(steps: &mut Vec<Step>, block: &[Instruction<'a>]) -> Vec<Instruction<'a>> {
    let (start, next) = (block[0].pc, block[block.len() - 1].next);
    let Some(&last) = steps.last() else {
        return block.to_vec();
    };
    // What takes the place of the last op, where a repeat follows.
    let between = match last.op {
        Op::Branch(test, target) if target == start => Some(Op::Branch(test.opposite(), next)),
        Op::Jump(jump) if (jump.base, jump.link, jump.target(0)) == (Slot::ZERO, None, start) => {
            None
        }
        _ => return block.to_vec(),
    };
    let (repeats, once) = (
        (MAX_LENGTH / block.len()).clamp(1, MAX_REPEATS),
        std::mem::take(steps),
    );
    for repeat in 0..repeats {
        let end = if repeat + 1 < repeats {
            between.map(|op| Step { op, ..last })
        } else {
            Some(last)
        };
        let each = once[..once.len() - 1].iter().copied().chain(end);
        let skipped = (repeat * block.len()) as u16;
        steps.extend(each.map(|step| Step {
            index: skipped + step.index,
            ..step
        }));
    }
    block.repeat(repeats)
}
