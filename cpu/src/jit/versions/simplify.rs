//! Combines the ops of a block, and drops those whose results nothing sees.

use super::Step;
use crate::jit::ir::{AluOp, Op, Operand, Slot, SlotSet};

pub fn simplify(steps: &mut Vec<Step>) {
    let mut combiner = Combiner {
        live: liveness(steps),
        steps,
        now: 0,
        last_write: [None; _],
        last_read: [None; _],
        last_leave: None,
    };
    while combiner.now < combiner.steps.len() {
        combiner.advance();
    }
    let mut live = liveness(steps).into_iter();
    steps.retain(|step| live.next().is_some_and(|live| !is_dead(step, live)));
}

fn is_dead(step: &Step, live: SlotSet) -> bool {
    match step.op {
        Op::Alu {
            op: AluOp::Add,
            to,
            a,
            b: Operand::Constant(0),
        } if to == a => true,
        Op::Alu { to, .. } => !live.contains(to),
        _ => false,
    }
}

/// For each step, the slots whose values matter after it.
fn liveness(steps: &[Step]) -> Vec<SlotSet> {
    let (mut all, mut live) = (vec![SlotSet::EMPTY; steps.len()], SlotSet::LASTING);
    for (step, after) in steps.iter().zip(&mut all).rev() {
        *after = live;
        if !is_dead(step, live) {
            live = (live - step.op.writes()) | step.op.reads();
        }
        if step.may_leave() {
            live |= SlotSet::LASTING;
        }
    }
    all
}

struct Combiner<'a> {
    steps: &'a mut [Step],
    live: Vec<SlotSet>,
    /// The step that is being looked at. The rest are about those before it.
    now: usize,
    last_write: [Option<usize>; 256],
    last_read: [Option<usize>; 256],
    last_leave: Option<usize>,
}

/// A step that has shifted a slot by a constant.
#[derive(Clone, Copy)]
struct Shift {
    step: usize,
    to: Slot,
    from: Slot,
    by: u32,
}

impl Combiner<'_> {
    fn advance(&mut self) {
        if let Op::Alu { op, to, a, b } = self.steps[self.now].op {
            let combined = (self.rotation(op, to, a, b))
                .or_else(|| self.scaled_sum(op, to, a, b))
                .or_else(|| self.low_bits(op, to, a, b));
            self.steps[self.now].op = combined.unwrap_or_else(|| self.with_constants(op, to, a, b));
        }
        let (step, now) = (self.steps[self.now], Some(self.now));
        (step.op.reads().iter()).for_each(|slot| self.last_read[usize::from(slot.0)] = now);
        (step.op.writes().iter()).for_each(|slot| self.last_write[usize::from(slot.0)] = now);
        if step.may_leave() {
            self.last_leave = now;
        }
        self.now += 1;
    }

    fn written_at(&self, slot: Slot) -> Option<usize> {
        self.last_write[usize::from(slot.0)]
    }

    fn with_constants(&self, op: AluOp, to: Slot, a: Slot, b: Operand) -> Op {
        let known = |operand| match operand {
            Operand::Constant(value) => Some(value),
            Operand::Slot(slot) => Some(self.steps[self.written_at(slot)?].op.constant()?.1),
        };
        match (known(a.into()), known(b)) {
            (Some(a), Some(b)) => Op::copy(to, op.apply(a, b)),
            (_, Some(b)) => Op::alu(op, to, a, b),
            (Some(a), _) if op.is_commutative() => Op::alu(op, to, b.slot(), a),
            _ => Op::alu(op, to, a, b),
        }
    }

    fn rotation(&mut self, op: AluOp, to: Slot, a: Slot, b: Operand) -> Option<Op> {
        matches!(op, AluOp::Or | AluOp::Xor | AluOp::Add).then_some(())?;
        let shifts = |left, right| {
            Some((
                self.shift(AluOp::ShiftLeft, left)?,
                self.shift(AluOp::ShiftRight, right)?,
            ))
        };
        let (left, right) = shifts(a, b.slot()).or_else(|| shifts(b.slot(), a))?;
        (left.from == right.from && left.by + right.by == u32::BITS).then_some(())?;
        let (first, second) = if left.step < right.step {
            (left, right)
        } else {
            (right, left)
        };
        // Both must have shifted the same value.
        let writes_it = |step: &Step| step.op.may_write(first.from);
        (!self.steps[first.step..second.step].iter().any(writes_it)).then_some(())?;
        Some(Op::alu(
            AluOp::RotateRight,
            to,
            self.recover(second, to)?,
            right.by,
        ))
    }

    fn scaled_sum(&mut self, op: AluOp, to: Slot, a: Slot, b: Operand) -> Option<Op> {
        let b = Some(b.slot()).filter(|&b| op == AluOp::Add && b != Slot::ZERO && b != a)?;
        [(a, b), (b, a)].into_iter().find_map(|(index, base)| {
            let shift = self.shift(AluOp::ShiftLeft, index)?;
            let scaled = [AluOp::AddTimes2, AluOp::AddTimes4, AluOp::AddTimes8];
            let op = *scaled.get(shift.by.checked_sub(1)? as usize)?;
            Some(Op::alu(op, to, self.recover(shift, to)?, base))
        })
    }

    fn low_bits(&mut self, op: AluOp, to: Slot, a: Slot, b: Operand) -> Option<Op> {
        let shift = self.shift(AluOp::ShiftLeft, a)?;
        (op == AluOp::ShiftRight && b == Operand::Constant(shift.by)).then_some(())?;
        Some(Op::alu(
            AluOp::And,
            to,
            self.recover(shift, to)?,
            u32::MAX >> shift.by,
        ))
    }

    /// The step that has given `slot` its value, if that is such a shift.
    fn shift(&self, kind: AluOp, slot: Slot) -> Option<Shift> {
        let step = self.written_at(slot)?;
        match self.steps[step].op {
            Op::Alu {
                op,
                to,
                a: from,
                b: Operand::Constant(by),
            } if op == kind && by < u32::BITS => Some(Shift { step, to, from, by }),
            _ => None,
        }
    }

    /// The slot that has what was shifted, for the present step, which writes `result`. A shift in
    /// place is taken back, if no other step sees it.
    fn recover(&mut self, shift: Shift, result: Slot) -> Option<Slot> {
        let (slot, then) = (shift.from, Some(shift.step));
        if shift.to != slot {
            return (self.written_at(slot) < then).then_some(slot);
        }
        let is_seen = self.last_read[usize::from(slot.0)] > then
            || self.last_leave > then
            || slot != result && self.live[self.now].contains(slot);
        (!is_seen).then_some(())?;
        self.steps[shift.step].op = Op::alu(AluOp::Add, slot, slot, 0);
        Some(slot)
    }
}
