//! Single ops, in plain code and in versions alike.

use super::{Before, Cold, Emitter};
use crate::jit::backend::Backend;
use crate::jit::ir::{Call, Jump, Op, Slot};
use crate::jit::region::Expected;

impl Emitter<'_> {
    /// `later` has the ops after it, as far as any may read a temporary that it writes.
    pub(super) fn op<'a>(
        &mut self,
        op: Op,
        later: impl Iterator<Item = &'a Op>,
        expected: Expected,
        before: &mut Before,
    ) {
        match op {
            _ if let Some((to, value)) = op.constant() => self.host.set(to, value),
            Op::Alu { op, to, a, b } => self.host.alu(op, to, a, b, sole_reader(to, later)),
            Op::ShiftPair { to, high, low, by } => self.host.shift_pair(to, high, low, by),
            Op::MoveIf(test, to, from) => self.host.move_if(test, to, from),
            Op::Call(call) => self.call(call),
            Op::Load(load) => self.load(load, expected, before),
            Op::Store(store) => self.store(store, before),
            Op::ReadBank(to, index) => self.host.read_bank(to, index),
            Op::WriteBank(index, from) => self.host.write_bank(index, from),
            Op::Branch(test, pc) => {
                let refund = before.refund - 1;
                let taken = self.label_of(pc).filter(|_| refund == 0);
                let taken = taken.unwrap_or_else(|| self.later(Cold::GoTo { pc, refund }));
                self.host.branch(test, taken);
            }
            Op::Jump(jump) if jump.base == Slot::ZERO => self.direct_jump(&jump, 0),
            Op::Jump(jump) => self.outside_version(|this| this.host.dispatch_indirect(&jump)),
            Op::TrapIf(test, routine) if self.within.is_none() => {
                let (pc, refund) = (before.pc, before.refund - 1);
                let trap = self.later(Cold::Trap {
                    routine,
                    pc,
                    refund,
                });
                self.host.branch(test, trap);
            }
            Op::ExitIf(test) | Op::TrapIf(test, _) => {
                let exit = self.exit(before);
                self.host.branch(test, exit);
            }
            Op::Exit | Op::ReadSystemRegister(..) => {
                unreachable!("such an instruction is left to the interpreter")
            }
        }
    }

    /// Those that any instruction may trap to. That instruction has been paid for.
    pub(super) fn routines(&mut self) {
        for (label, routine) in std::mem::take(&mut self.routines)
            .into_iter()
            .zip(self.convention.routines)
        {
            let Some(label) = label else { continue };
            let (mut ops, exit) = (Vec::new(), self.new_label());
            routine(&mut ops);
            self.place(label);
            let mut before = Before {
                pc: 0,
                refund: 1,
                exit: Some(exit),
            };
            for (index, &op) in ops.iter().enumerate() {
                self.op(op, ops[index + 1..].iter(), Expected::Unknown, &mut before);
            }
            self.place(exit);
            self.host.refund(1);
            self.host.exit_at(Slot::TRAPPED_AT);
        }
    }

    fn call(&mut self, call: Call) {
        let Some(op) = call.shortcut.filter(|&op| Backend::has_shortcut(op)) else {
            return self.host.call(call);
        };
        let after = self.new_label();
        let other = self.later(Cold::Call { call, after });
        for &test in self.convention.unusual_floats {
            self.host.branch(test, other);
        }
        self.host.float(op, call, other);
        self.host.join(after);
    }

    pub(super) fn direct_jump(&mut self, jump: &Jump, base: u32) {
        if let Some((slot, address)) = jump.link {
            self.host.set(slot, address);
        }
        self.go_to(jump.target(base));
    }
}

/// The first of the `later` ops, if `slot` is a temporary that only this reads.
fn sole_reader<'a>(slot: Slot, mut later: impl Iterator<Item = &'a Op>) -> Option<&'a Op> {
    let reader = slot.is_temporary().then(|| later.next())??;
    let next_use = later.find(|op| op.may_read(slot) || op.may_write(slot));
    let is_read_later = next_use.is_some_and(|op| op.may_read(slot));
    (reader.may_write(slot) || !is_read_later).then_some(reader)
}
