//! Offers a core to idle-loop skipping.

use super::{Cpu, Decoder, Guest};
use crate::core::Engine;
use crate::idle::{Attempt, Candidate, Predictor, Program, Skip};
use crate::jit::ir::Op;
use crate::memory::{GuestMemory, Span};

impl<G: Guest> Program for Decoder<'_, G> {
    fn lower(&self, memory: &mut GuestMemory, pc: u32, ops: &mut Vec<Op>) -> u32 {
        let next = Decoder::lower(self, memory, pc, ops);
        memory.mark_code(Span::new(pc, next.wrapping_sub(pc)));
        next
    }
}

impl<G: Guest> Cpu<G> {
    pub(super) fn try_skip(
        &mut self,
        memory: &mut GuestMemory,
        predictor: &dyn Predictor,
        attempt: &mut Attempt,
    ) -> Option<Skip> {
        (self.is_on_fast_path() && self.engine != Engine::Reference).then_some(())?;
        self.follow_code_version(memory);
        let mut candidate = Candidate {
            pc: self.pc,
            stack_pointer: self.slots[G::STACK_POINTER],
            slots: &mut self.slots,
            memory,
            program: &Decoder::new(&self.guest, &self.guards),
            predictor,
            is_guarded: &|kind, span| self.guards.may_act(kind, &span),
            is_traced: self.decoded.is_traced(),
        };
        self.loops.skip(&mut candidate, attempt)
    }
}
