//! Drops the checks that a block would repeat.
//!
//! A guest whose instructions depend on its mode keeps flags for that in a slot, and starts each
//! with a check: an exit if any of certain flags is set.

use super::ir::{Condition, Op, Operand, Slot, Test};
use super::region::Instruction;

/// Returns, for each instruction, a check for all that has been passed on the way to it. Whoever
/// enters the block there must make that.
pub fn drop_repeated(block: &mut [Instruction]) -> Vec<Option<Test>> {
    let mut clear: Option<(Slot, u32)> = None;
    let each = block.iter_mut().map(|this| {
        let passed = clear.map(|(slot, flags)| Test::new(slot, Condition::AnyBits, flags));
        if let Some((slot, flags)) = this.ops.first().and_then(checked_flags) {
            let known = clear.filter(|it| it.0 == slot).map_or(0, |it| it.1);
            if flags & !known == 0 {
                this.ops = &this.ops[1..];
            }
            clear = Some((slot, known | flags));
        }
        clear = clear.filter(|&(slot, _)| !this.ops.iter().any(|op| op.may_write(slot)));
        passed
    });
    each.collect()
}

fn checked_flags(op: &Op) -> Option<(Slot, u32)> {
    let (Op::ExitIf(test) | Op::TrapIf(test, _)) = *op else {
        return None;
    };
    match (test.condition, test.b) {
        (Condition::AnyBits, Operand::Constant(flags)) => Some((test.a, flags)),
        _ => None,
    }
}
