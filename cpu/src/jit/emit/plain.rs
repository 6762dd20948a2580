//! A block's plain code, with its entries.

use dynasmrt::DynasmApi;

use super::{Before, Cold, Emitter, Entry};
use crate::jit::backend::Target;
use crate::jit::checks;
use crate::jit::ir::{AluOp, Op, Operand, Test};
use crate::jit::region::{Flow, Instruction};

impl Emitter<'_> {
    pub(super) fn plain_block(&mut self, index: usize) {
        let block = self.blocks.all[index];
        let last = block[block.len() - 1];
        let flow = last.flow();
        let mut body = block[..block.len() - usize::from(flow == Flow::Exit)].to_vec();
        let passed = checks::drop_repeated(&mut body);
        let mut rest = &body[..];
        self.place(self.labels[index].plain);
        if !rest.is_empty() {
            self.charge(rest);
        }
        while let Some(first) = rest.first() {
            self.add_entry(first.pc, rest.len() as u32, block);
            if let Some(check) = passed[body.len() - rest.len()] {
                self.check_at_entry(check, rest);
            }
            let count = self.fused_pair(rest).or_else(|| self.stack_run(rest));
            rest = &rest[count.unwrap_or_else(|| self.instruction(rest))..];
        }
        let follower = self.blocks.all.get(index + 1).map(|it| it[0].pc);
        match flow {
            Flow::Exit => {
                self.add_entry(last.pc, Target::UNPAYABLE, block);
                self.host.leave(last.pc, true);
                self.host.ret();
            }
            Flow::Jump(_) => {}
            _ if follower == Some(last.next) => {
                self.goes_on_at = Some(self.labels[index + 1].start)
            }
            Flow::Next | Flow::Branch => self.go_to(last.next),
        }
    }

    fn add_entry(&mut self, pc: u32, cost: u32, block: &[Instruction]) {
        self.host.forget();
        self.entries.push(Entry {
            pc,
            cost,
            offset: self.host.asm.offset().0 as u32,
            starts_block: pc == block[0].pc,
        });
    }

    /// Has the latest entry make a check that the block has made before it.
    fn check_at_entry(&mut self, check: Test, rest: &[Instruction]) {
        let (exit, code) = (self.exit(&mut Before::first_of(rest)), self.new_label());
        self.host.join(code);
        let entry = self.entries.len() - 1;
        self.later(Cold::CheckedEntry {
            entry,
            check,
            exit,
            code,
        });
    }

    /// Writes two instructions that make a constant, a rotation by one or a far jump, if `rest` of
    /// a block starts with such. This and the next return how many instructions they wrote.
    fn fused_pair(&mut self, rest: &[Instruction]) -> Option<usize> {
        let ((slot, value), second) = (rest[0].constant()?, rest.get(1)?);
        let has_no_check = rest[0].ops.len() == 1;
        match *second.ops {
            [
                Op::Alu {
                    op,
                    to,
                    a,
                    b: Operand::Constant(b),
                },
            ] if has_no_check && [to, a] == [slot; 2] => {
                self.host.set(slot, op.apply(value, b));
            }
            [
                Op::Alu {
                    op: op @ AluOp::RotateRight,
                    to,
                    a,
                    b,
                },
            ] if has_no_check && b == Operand::Slot(slot) => {
                self.host.set(slot, value);
                self.host.alu(op, to, a, value.into(), None);
            }
            [ref before @ .., Op::Jump(jump)] if jump.base == slot => {
                second.jump_target(Some((slot, value)))?;
                let is_unseen = has_no_check && before.is_empty();
                if !is_unseen || jump.link.is_none_or(|(link, _)| link != slot) {
                    self.instruction(rest);
                }
                self.ops(before, &rest[1..]);
                self.direct_jump(&jump, value);
            }
            _ => return None,
        }
        Some(2)
    }

    fn instruction(&mut self, rest: &[Instruction]) -> usize {
        self.ops(rest[0].ops, rest);
        1
    }

    /// Writes ops of the first of the `rest` of a block.
    fn ops(&mut self, ops: &[Op], rest: &[Instruction]) {
        let mut before = Before::first_of(rest);
        for (index, &op) in ops.iter().enumerate() {
            self.op(op, ops[index + 1..].iter(), rest[0].expected, &mut before);
        }
    }
}
