//! Plans a second, faster version of each loop and of each long block.
//!
//! A version is entered only at the start of a block, and behind guards. So it can have its own
//! slots in registers, check many accesses at once, and combine instructions. Where a guard fails,
//! the plain code takes over.

mod guards;
mod loops;
mod registers;
mod simplify;
mod spills;
mod unroll;

pub use guards::{Guards, Need};
use loops::Member;
pub use registers::Allocation;
pub use spills::Move;

use super::backend::Convention;
use super::blocks::Blocks;
use super::ir::{Jump, Op, Operand, Slot, SlotSet, Test};
use super::region::Instruction;
use crate::memory::Layout;

pub struct Version<'a> {
    /// In the order of their addresses. The first is an entry.
    pub blocks: Vec<Block<'a>>,
    /// What holds for as long as the version runs.
    pub guards: Guards,
    pub allocation: Allocation,
}

pub struct Block<'a> {
    /// Among the region's.
    pub index: usize,
    pub is_entry: bool,
    /// A guess at how often it runs, each time the version is entered.
    weight: u32,
    pub guards: Guards,
    /// Those of the plain block, as often as it is unrolled.
    pub instructions: Vec<Instruction<'a>>,
    /// Temporaries may outlast an instruction here.
    pub steps: Vec<Step>,
    /// Each with the index of the step that it precedes.
    pub moves: Vec<(usize, Move)>,
}

#[derive(Clone, Copy)]
pub struct Step {
    pub op: Op,
    /// Its instruction, within the block.
    pub index: u16,
    /// What a guard has checked, for a load or a store.
    pub guard: Option<Need>,
}

impl Step {
    /// Whether all the slots must be up to date before it.
    fn may_leave(&self) -> bool {
        match self.op {
            Op::Load(_) | Op::Store(_) => self.guard.is_none(),
            Op::Branch(..) | Op::Jump(_) | Op::ExitIf(_) | Op::TrapIf(..) => true,
            _ => false,
        }
    }
}

pub fn plan<'a>(blocks: &Blocks<'a>, layout: &Layout, convention: &Convention) -> Vec<Version<'a>> {
    let modes = convention.modes;
    let each = loops::find(blocks, modes).into_iter().map(|members| {
        let instructions = members.iter().flat_map(|it| blocks.all[it.index]);
        let written =
            (instructions.flat_map(|it| it.ops)).fold(SlotSet::EMPTY, |all, op| all | op.writes());
        let mut guards = Guards::default();
        let mut blocks = Vec::from_iter(members.into_iter().map(
            |Member {
                 index,
                 is_entry,
                 weight,
             }| {
                let mut steps = assume_modes(blocks.all[index], modes, &mut guards);
                let instructions = unroll::unroll(&mut steps, blocks.all[index]);
                let mut own = Guards::default();
                for (bytes, need) in guards::predict(&mut steps, &instructions, layout) {
                    let guards = if written.contains(bytes.base) {
                        &mut own
                    } else {
                        &mut guards
                    };
                    guards.add_access(bytes, need, layout);
                }
                simplify::simplify(&mut steps);
                Block {
                    index,
                    is_entry,
                    weight,
                    guards: own,
                    instructions,
                    steps,
                    moves: Vec::new(),
                }
            },
        ));
        let allocation = Allocation::new(&blocks, written, convention);
        allocation.plan_moves(&mut blocks, convention);
        Version {
            blocks,
            guards,
            allocation,
        }
    });
    each.collect()
}

/// A block's ops, less the tests of modes. Of those, only a branch backward is taken.
fn assume_modes(block: &[Instruction], modes: &[Slot], guards: &mut Guards) -> Vec<Step> {
    let is_of_mode = |test: Test| modes.contains(&test.a) && matches!(test.b, Operand::Constant(_));
    let mut steps = Vec::with_capacity(block.len());
    for (index, this) in (0..).zip(block) {
        let step = |op| Step {
            op,
            index,
            guard: None,
        };
        for &op in this.ops {
            match op {
                Op::Branch(test, offset) if is_of_mode(test) && offset <= this.pc => {
                    guards.add_failure(test.opposite());
                    steps.push(step(Op::Jump(Jump {
                        base: Slot::ZERO,
                        offset,
                        clear: 0,
                        link: None,
                    })));
                    break;
                }
                Op::Branch(test, _) | Op::ExitIf(test) | Op::TrapIf(test, _)
                    if is_of_mode(test) =>
                {
                    guards.add_failure(test)
                }
                _ => steps.push(step(op)),
            }
        }
    }
    steps
}
