//! What the IR means, one op at a time.

use super::*;
use crate::bits::sign_extend;
use crate::jit::backend::Backend;

/// Runs the instruction at the state's `pc`, or gives `None` if it exits.
pub fn evaluate(program: &Program, state: &mut State) -> Option<()> {
    let (ops, next) = &program[&state.pc];
    run(ops, *next, state)
}

fn run(ops: &[Op], next: u32, state: &mut State) -> Option<()> {
    let State { pc, slots, memory } = state;
    let value = |slots: &Slots, operand| match operand {
        Operand::Slot(slot) => slots[slot],
        Operand::Constant(value) => value,
    };
    let holds =
        |slots: &Slots, test: Test| test.condition.holds(slots[test.a], value(slots, test.b));
    let in_bank = |slots: &Slots, index: BankIndex| {
        128 + 4 * (usize::from(((slots[index.base] >> 28) as u8).wrapping_add(index.offset)) % 16)
    };
    let mut target = next;
    for &op in ops {
        match op {
            Op::Alu { op, to, a, b } => slots[to] = op.apply(slots[a], value(slots, b)),
            Op::ShiftPair { to, high, low, by } => {
                slots[to] = shift_pair(slots[high], slots[low], slots[by]);
            }
            Op::MoveIf(test, to, from) if holds(slots, test) => slots[to] = slots[from],
            Op::Call(call) => {
                let (a, b) = (slots[call.a], slots[call.b]);
                // These helpers disagree with the short cuts, so that it shows which one ran.
                let is_taken = |&op: &FloatOp| Backend::has_shortcut(op) && !holds(slots, UNUSUAL);
                let result =
                    (call.shortcut.filter(is_taken)).and_then(|op| op.apply(a, b, slots[call.to]));
                let helper = HELPERS[usize::from(call.helper)];
                slots[call.to] = result.unwrap_or_else(|| helper(slots, call.constant, a, b));
            }
            Op::Load(Transfer {
                slot,
                base,
                offset,
                width,
            }) => {
                let (address, size) = (slots[base].wrapping_add(offset), width.size());
                let is_direct = memory.locate_direct(address, size as usize).is_some();
                (is_direct || base == Slot::ZERO || memory.page_from(address).is_some())
                    .then_some(())?;
                let loaded = memory.load(address, size)?;
                slots[slot] = match width {
                    Width::I8 | Width::I16 => sign_extend(loaded, 8 * size),
                    _ => loaded,
                };
            }
            Op::Store(Transfer {
                slot,
                base,
                offset,
                width,
            }) => {
                let address = slots[base].wrapping_add(offset);
                memory
                    .store(address, width.size(), slots[slot])
                    .then_some(())?;
            }
            Op::ReadBank(to, index) => {
                let from = in_bank(slots, index);
                slots.0.copy_within(from..from + 4, to.0.into());
            }
            Op::WriteBank(index, from) => {
                let (to, from) = (in_bank(slots, index), usize::from(from.0));
                slots.0.copy_within(from..from + 4, to);
            }
            Op::Branch(test, to) if holds(slots, test) => {
                target = to;
                break;
            }
            Op::Jump(Jump {
                base,
                offset,
                clear,
                link,
            }) => {
                target = slots[base].wrapping_add(offset) & !u32::from(clear);
                link.into_iter()
                    .for_each(|(slot, address)| slots[slot] = address);
            }
            Op::ExitIf(test) if holds(slots, test) => return None,
            Op::TrapIf(test, number) if holds(slots, test) => {
                let mut routine = Vec::new();
                ROUTINES[usize::from(number)](&mut routine);
                slots[Slot::TRAPPED_AT] = *pc;
                return run(&routine, next, state);
            }
            Op::Exit | Op::ReadSystemRegister(..) => return None,
            Op::MoveIf(..) | Op::Branch(..) | Op::ExitIf(_) | Op::TrapIf(..) => {}
        }
    }
    *pc = target;
    Some(())
}
