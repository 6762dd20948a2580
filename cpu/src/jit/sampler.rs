//! Guesses where a region's instructions will load and store.
//!
//! It starts from the core's real registers, and follows them along each path that the builder
//! takes, whether or not the core would. What it cannot know is zero.

use super::ir::{AluOp, Op, Operand, Slot, Slots, Transfer};
use super::region::Expected;
use crate::memory::{GuestMemory, PAGE_SIZE};

/// Guests have their general registers in these first slots.
const FOLLOWED: u8 = 32;
/// No chip has a device below this, and a small number is more likely a wrong guess.
const FIRST_DEVICE: u32 = 0x1000_0000;

#[derive(Clone, Copy)]
pub struct Sampler {
    /// The temporaries come last.
    values: [Value; FOLLOWED as usize + Slot::TEMPORARIES.len()],
}

#[derive(Clone, Copy, Default)]
struct Value {
    bits: u32,
    /// Whether it is a constant, or a sum such as that of a table and an index. Any other pointer
    /// to the flash is too likely to be into another page the next time.
    is_steady: bool,
}

impl Sampler {
    pub fn new(slots: &Slots) -> Self {
        let value = |index| Value {
            bits: slots.0[index],
            is_steady: false,
        };
        Self {
            values: std::array::from_fn(value),
        }
    }

    /// Once a call has returned. It costs little to be wrong about the main region.
    pub fn after_call(mut self, memory: &GuestMemory) -> Self {
        let is_lost = |it: &&mut Value| !memory.layout().is_in_main(it.bits);
        self.values
            .iter_mut()
            .filter(is_lost)
            .for_each(|it| *it = Value::default());
        self
    }

    /// Moves past an instruction.
    pub fn follow(&mut self, ops: &[Op], memory: &GuestMemory) -> Expected {
        let mut expected = Expected::Unknown;
        for &op in ops {
            match op {
                Op::Alu { op, to, a, b } => self.set(to, self.calculate(op, a, b)),
                Op::Load(load) => {
                    expected = self.classify(load, memory);
                    let bits = memory.load(self.address(load), load.width.size());
                    // A literal is as good as a constant.
                    let is_steady = load.base == Slot::ZERO;
                    self.set(
                        load.slot,
                        Value {
                            bits: bits.unwrap_or(0),
                            is_steady,
                        },
                    );
                }
                Op::Store(store) => expected = self.classify(store, memory),
                Op::ShiftPair { to, .. } => self.set(to, Value::default()),
                Op::Call(call) => self.set(call.to, Value::default()),
                _ => {}
            }
        }
        expected
    }

    fn calculate(&self, op: AluOp, a: Slot, b: Operand) -> Value {
        use AluOp::*;
        let first = self.get(a);
        let (second, is_steady) = match b {
            Operand::Constant(value) => (value, first.is_steady || a == Slot::ZERO),
            Operand::Slot(b) if a == Slot::ZERO => (self.get(b).bits, self.get(b).is_steady),
            Operand::Slot(b) => (
                self.get(b).bits,
                matches!(op, Add | AddTimes2 | AddTimes4 | AddTimes8),
            ),
        };
        Value {
            bits: op.apply(first.bits, second),
            is_steady,
        }
    }

    fn classify(&self, transfer: Transfer, memory: &GuestMemory) -> Expected {
        let address = self.address(transfer);
        if memory.layout().is_in_main(address) {
            Expected::Main
        } else if memory.page_from(address).is_some() && self.get(transfer.base).is_steady {
            Expected::Page((address / PAGE_SIZE as u32) as u16)
        } else if address >= FIRST_DEVICE && memory.load(address, 1).is_none() {
            Expected::Device
        } else {
            Expected::Unknown
        }
    }

    fn address(&self, transfer: Transfer) -> u32 {
        self.get(transfer.base).bits.wrapping_add(transfer.offset)
    }

    fn index(slot: Slot) -> Option<usize> {
        match slot.is_temporary() {
            true => Some((slot.0 - Slot::TEMPORARIES[0].0 + FOLLOWED).into()),
            false => (slot.0 < FOLLOWED).then_some(slot.0.into()),
        }
    }

    fn get(&self, slot: Slot) -> Value {
        Self::index(slot).map_or_else(Value::default, |index| self.values[index])
    }

    fn set(&mut self, slot: Slot, value: Value) {
        if let Some(index) = Self::index(slot) {
            self.values[index] = value;
        }
    }
}
