//! The A extension. Of a reservation, only the hart's own `sc.w` and its traps take notice.

use super::Hart;
use super::instruction::Instruction;
use super::registers::{DISCARD, LOADED, RESERVATION};
use crate::bits::Field;
use crate::core::{Access, Core, Exception, Exit, Trap};
use crate::jit::ir::{AluOp, Condition, Op, Slot, Slots, Test, Transfer, Width};
use crate::memory::{AccessKind, GuestMemory};

const FUNCT5: Field = Field(31, 27);
const RS2: Field = Field(24, 20);
const MISALIGNMENT: u32 = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    LoadReserved,
    StoreConditional,
    Swap,
    Combine(AluOp),
    /// The operand takes the word's place if `operand condition word` holds.
    Choose(Condition),
}

impl Operation {
    /// Of an instruction whose opcode is `AMO`, and whose width is a word.
    pub fn of(word: u32) -> Option<Self> {
        Some(match FUNCT5.of(word) {
            0x00 => Self::Combine(AluOp::Add),
            0x01 => Self::Swap,
            0x02 if RS2.of(word) == 0 => Self::LoadReserved,
            0x03 => Self::StoreConditional,
            0x04 => Self::Combine(AluOp::Xor),
            0x08 => Self::Combine(AluOp::Or),
            0x0c => Self::Combine(AluOp::And),
            0x10 => Self::Choose(Condition::LessSigned),
            0x14 => Self::Choose(Condition::NotLessSigned),
            0x18 => Self::Choose(Condition::Less),
            0x1c => Self::Choose(Condition::NotLess),
            _ => return None,
        })
    }

    fn stored(self, word: u32, operand: u32) -> u32 {
        match self {
            Self::Combine(op) => op.apply(word, operand),
            Self::Choose(condition) if !condition.holds(operand, word) => word,
            _ => operand,
        }
    }
}

/// Runs the hart's current instruction; `None` if it has now run. An operation that both reads and
/// writes works only on memory.
#[inline(never)]
pub fn execute(hart: &mut Hart, memory: &mut GuestMemory) -> Option<Exit> {
    let Instruction { rs1, rs2, imm, .. } = hart.current.instruction;
    let (operation, address, size) = (Operation::of(imm)?, hart.slots[rs1], 4);
    let fault = Some(Exit::Trap(Trap {
        cause: match operation {
            Operation::LoadReserved => Exception::LoadAccessFault,
            _ => Exception::StoreAccessFault,
        },
        value: address,
    }));
    let mut word = 0;
    match operation {
        _ if address & MISALIGNMENT != 0 => return fault,
        Operation::StoreConditional if hart.slots[RESERVATION] != address + 1 => {
            hart.slots[LOADED] = 1;
            hart.complete(0);
            return None;
        }
        Operation::StoreConditional => {}
        _ if let Some(exit) = hart.check(AccessKind::Load, address, size) => return Some(exit),
        Operation::LoadReserved => {
            let Some(word) = memory.load(address, size) else {
                return Some(Exit::Access(Access::Load { address, size }));
            };
            hart.complete(word);
            return None;
        }
        _ if let Some(loaded) = memory.load(address, size) => word = loaded,
        _ => return fault,
    }
    if let Some(exit) = hart.check(AccessKind::Store, address, size) {
        return Some(exit);
    }
    let value = operation.stored(word, hart.slots[rs2]);
    hart.slots[LOADED] = word;
    if !memory.store(address, size, value) {
        return Some(Exit::Access(Access::Store {
            address,
            size,
            value,
        }));
    }
    hart.complete(0);
    None
}

/// Returns the instruction's result, now that its access has read `value` or has stored.
#[inline(never)]
pub fn complete(this: &Instruction, value: u32, x: &mut Slots) -> u32 {
    match Operation::of(this.imm) {
        Some(Operation::LoadReserved) => {
            x[RESERVATION] = x[this.rs1] + 1;
            return value;
        }
        Some(Operation::StoreConditional) => x[RESERVATION] = 0,
        _ => {}
    }
    std::mem::take(&mut x[LOADED])
}

/// A store whose condition fails exits.
#[inline(never)]
pub fn lower(this: Instruction, ops: &mut Vec<Op>) {
    let Instruction { rd, rs1, rs2, .. } = this;
    let [check, mut result, new, _] = Slot::TEMPORARIES;
    let word = |slot| Transfer {
        slot,
        base: rs1,
        offset: 0,
        width: Width::U32,
    };
    let Some(operation) = Operation::of(this.imm) else {
        return ops.push(Op::Exit);
    };
    ops.extend([
        Op::alu(AluOp::And, check, rs1, MISALIGNMENT),
        Op::ExitIf(Test::new(check, Condition::NotEqual, 0)),
    ]);
    let load = Op::Load(word(result));
    match operation {
        Operation::LoadReserved => ops.extend([load, Op::alu(AluOp::Add, RESERVATION, rs1, 1)]),
        Operation::StoreConditional => {
            ops.extend([
                Op::alu(AluOp::Add, check, rs1, 1),
                Op::ExitIf(Test::new(check, Condition::NotEqual, RESERVATION)),
                Op::Store(word(rs2)),
                Op::copy(RESERVATION, 0),
            ]);
            result = Slot::ZERO;
        }
        Operation::Swap => ops.extend([load, Op::Store(word(rs2))]),
        Operation::Combine(op) => {
            ops.extend([load, Op::alu(op, new, result, rs2), Op::Store(word(new))]);
        }
        Operation::Choose(condition) => ops.extend([
            load,
            Op::copy(check, rs2),
            Op::copy(new, result),
            Op::MoveIf(Test::new(check, condition, result), new, check),
            Op::Store(word(new)),
        ]),
    }
    ops.extend((rd != DISCARD).then(|| Op::copy(rd, result)));
}
