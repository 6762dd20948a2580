//! Offers a core to idle-loop skipping.

use super::{Cpu, Decoder, Guest};
use crate::core::{Core, Engine};
use crate::idle::{Attempt, Candidate, Predictor, Program, Skip};
use crate::jit::ir::{Op, Slot};
use crate::memory::{GuestMemory, Span};

impl<G: Guest> Program for Decoder<'_, G> {
    fn lower(&self, memory: &mut GuestMemory, pc: u32, ops: &mut Vec<Op>) -> u32 {
        let next = Decoder::lower(self, memory, pc, ops);
        memory.mark_code(Span::new(pc, next.wrapping_sub(pc)));
        next
    }

    fn lower_rare(
        &self,
        memory: &GuestMemory,
        pc: u32,
        slot: &mut dyn FnMut(Slot) -> Option<u32>,
    ) -> Option<Vec<Op>> {
        let (instruction, mut ops) = (self.decode(memory, pc).instruction, Vec::new());
        G::lower_rare(instruction, pc, slot, &mut ops).map(|()| ops)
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
            place: self.place(),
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
