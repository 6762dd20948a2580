//! Runs host code where there is some, and the interpreter between.

use super::{Cpu, Decoder, Guest, KnownExit};
use crate::core::{Access, Engine, Exit};
use crate::jit::HAS_BACKEND;
use crate::memory::GuestMemory;

impl<G: Guest> Cpu<G> {
    #[inline(always)]
    pub(super) fn translates(&self) -> bool {
        // Host code does not count instructions one by one.
        HAS_BACKEND && self.engine == Engine::Translate && self.decoded.profile.is_none()
    }

    #[inline(never)]
    pub(super) fn translate(&mut self, memory: &mut GuestMemory, budget: u64) -> (u64, Exit) {
        self.run_with(memory, budget, Self::run_translated)
    }

    /// A hot loop for [`run_with`](Self::run_with).
    #[inline(always)]
    fn run_translated(&mut self, memory: &mut GuestMemory, left: &mut u64) -> bool {
        while *left > 0 {
            if !self.translator.is_ready(self.pc) {
                self.prepare(memory);
            }
            match self.run_host_code(memory, left) {
                None if self.interpret_block(memory, left) => return true,
                Some(true) if *left > 0 => {
                    if let Some(known) = self.exits.get(self.pc) {
                        self.current = known.decoded;
                        return true;
                    }
                    self.note_exit(memory);
                    if self.interpret_block(memory, &mut 1) {
                        return true;
                    }
                    *left -= 1;
                }
                _ => {}
            }
        }
        false
    }

    /// The fast path: what the outer loop does most of the time, and nothing else.
    #[inline(always)]
    pub(super) fn run_to_access(
        &mut self,
        memory: &mut GuestMemory,
        left: &mut u64,
    ) -> Option<Access> {
        while self.translates() && self.is_on_fast_path() {
            self.follow_code_version(memory);
            let has_exited = self.run_host_code(memory, left) == Some(true);
            (*left > 0).then_some(())?;
            let Some(known) = self.exits.get(self.pc) else {
                if has_exited {
                    self.note_exit(memory);
                }
                break;
            };
            self.current = known.decoded;
            if let Some(access) = known.access(&self.slots, &mut self.guards) {
                return Some(access);
            }
            self.run_current_in_core(memory).then_some(())?;
            *left -= 1;
        }
        None
    }

    #[cold]
    fn note_exit(&mut self, memory: &mut GuestMemory) {
        let decoder = Decoder::new(&self.guest, &self.guards);
        let block = self.decoded.block(self.pc, memory, &decoder);
        let exit = KnownExit::new::<G>(self.decoded.get(block.start));
        self.exits.insert(self.pc, exit);
    }

    /// Tells whether it has run. If not, it is tried again by the outer loop.
    #[inline(never)]
    fn run_current_in_core(&mut self, memory: &mut GuestMemory) -> bool {
        G::data_access(&self.current.instruction, &self.slots).is_none()
            && self.execute_current(memory).is_none()
    }

    /// If any ran, tells whether the next instruction needs the interpreter.
    #[inline(always)]
    fn run_host_code(&mut self, memory: &mut GuestMemory, left: &mut u64) -> Option<bool> {
        let exit = self
            .translator
            .run(self.pc, &mut self.slots, memory, left)?;
        self.pc = exit.pc;
        Some(exit.needs_interpreter)
    }

    #[inline(never)]
    fn prepare(&mut self, memory: &mut GuestMemory) {
        self.note_miss(memory);
        let decoder = Decoder::new(&self.guest, &self.guards);
        let coverage = self.decoded.coverage.as_ref();
        let may_translate = |pc| coverage.is_none_or(|coverage| coverage.has(pc));
        self.translator
            .prepare(self.pc, &self.slots, memory, &|memory, pc, ops| {
                may_translate(pc).then(|| decoder.lower(memory, pc, ops))
            });
    }
}
