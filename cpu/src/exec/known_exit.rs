//! An instruction at which host code has exited, and what it then asks of the chip.

use super::{Decoded, Guards, Guest};
use crate::core::{Access, RegisterWrite};
use crate::jit::ir::{Condition, Op, Operand, Slot, Slots};
use crate::memory::{AccessKind, Span};

#[derive(Clone, Copy)]
enum Request {
    Load,
    Store(Slot),
    ReadSystemRegister,
    Other,
}

/// It is worked out once, so that an access to a register needs no look at the instruction.
#[derive(Clone, Copy)]
pub struct KnownExit<I> {
    pub decoded: Decoded<I>,
    request: Request,
    base: Slot,
    size: u8,
    /// Or the number of the system register.
    offset: u32,
    /// With any of these bits set in this slot, the instruction does something else.
    unless: (Slot, u32),
}

impl<I> From<Decoded<I>> for KnownExit<I> {
    fn from(decoded: Decoded<I>) -> Self {
        Self {
            decoded,
            request: Request::Other,
            base: Slot::ZERO,
            size: 0,
            offset: 0,
            unless: (Slot::ZERO, 0),
        }
    }
}

impl<I: Copy> KnownExit<I> {
    #[cold]
    pub fn new<G: Guest<Instruction = I>>(decoded: Decoded<I>) -> Self {
        let (mut known, mut ops) = (Self::from(decoded), Vec::new());
        G::lower(decoded.instruction, decoded.next, &mut ops);
        if let Some(&(Op::ExitIf(test) | Op::TrapIf(test, _))) = ops.first()
            && let (Condition::AnyBits, Operand::Constant(bits)) = (test.condition, test.b)
        {
            known.unless = (test.a, bits);
            ops.remove(0);
        }
        let (request, transfer) = match ops[..] {
            [Op::Load(load)] => (Request::Load, load),
            [Op::Store(store)] => (Request::Store(store.slot), store),
            [Op::ReadSystemRegister(_, number)] => {
                (known.request, known.offset) = (Request::ReadSystemRegister, number);
                return known;
            }
            _ => return known,
        };
        Self {
            request,
            base: transfer.base,
            size: transfer.width.size() as u8,
            offset: transfer.offset,
            ..known
        }
    }

    /// `None` unless that is all that the instruction does now, and no guard may act on it.
    #[inline(always)]
    pub fn access(&self, slots: &Slots, guards: &mut Guards) -> Option<Access> {
        (slots[self.unless.0] & self.unless.1 == 0).then_some(())?;
        let (address, size) = (slots[self.base].wrapping_add(self.offset), self.size.into());
        let mut is_clear = |kind| guards.is_clear(kind, Span::new(address, size));
        match self.request {
            Request::Load if is_clear(AccessKind::Load) => Some(Access::Load { address, size }),
            Request::Store(slot) if is_clear(AccessKind::Store) => Some(Access::Store {
                address,
                size,
                value: slots[slot],
            }),
            Request::ReadSystemRegister => Some(Access::SystemRegister {
                number: self.offset,
                write: RegisterWrite::default(),
            }),
            _ => None,
        }
    }
}
