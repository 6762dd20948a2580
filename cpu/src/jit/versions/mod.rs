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
    let each = loops::find(blocks, convention.modes).into_iter();
    each.map(|members| Planner::new(&members, blocks, layout, convention).version(&members))
        .collect()
}

struct Planner<'a, 'b> {
    blocks: &'b Blocks<'a>,
    layout: &'b Layout,
    convention: &'b Convention,
    /// Anywhere in the version.
    written: SlotSet,
    guards: Guards,
}

impl<'a, 'b> Planner<'a, 'b> {
    fn new(
        members: &[Member],
        blocks: &'b Blocks<'a>,
        layout: &'b Layout,
        convention: &'b Convention,
    ) -> Self {
        let instructions = members.iter().flat_map(|it| blocks.all[it.index]);
        let ops = instructions.flat_map(|it| it.ops);
        let written = ops.fold(SlotSet::EMPTY, |all, op| all | op.writes());
        Self {
            blocks,
            layout,
            convention,
            written,
            guards: Guards::default(),
        }
    }

    fn version(mut self, members: &[Member]) -> Version<'a> {
        let mut blocks = Vec::from_iter(members.iter().map(|it| self.block(it)));
        let allocation = Allocation::new(&blocks, self.written, self.convention);
        allocation.plan_moves(&mut blocks, self.convention);
        Version {
            blocks,
            guards: self.guards,
            allocation,
        }
    }

    fn block(&mut self, member: &Member) -> Block<'a> {
        let plain = self.blocks.all[member.index];
        let mut steps = assume_modes(plain, self.convention.modes, &mut self.guards);
        let instructions = unroll::unroll(&mut steps, plain);
        let mut guards = Guards::default();
        for (bytes, need) in guards::predict(&mut steps, &instructions, self.layout) {
            match self.written.contains(bytes.base) {
                true => guards.add_access(bytes, need, self.layout),
                false => self.guards.add_access(bytes, need, self.layout),
            }
        }
        simplify::simplify(&mut steps);
        Block {
            index: member.index,
            is_entry: member.is_entry,
            weight: member.weight,
            guards,
            instructions,
            steps,
            moves: Vec::new(),
        }
    }
}

/// A block's ops, less the tests of modes. Of those, only a branch backward is taken.
fn assume_modes(block: &[Instruction], modes: &[Slot], guards: &mut Guards) -> Vec<Step> {
    let is_of_mode = |test: Test| modes.contains(&test.a) && matches!(test.b, Operand::Constant(_));
    let (mut steps, guard) = (Vec::with_capacity(block.len()), None);
    for (index, this) in (0..).zip(block) {
        let step = |op| Step { op, index, guard };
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
