//! Runs host code where there is some, and the interpreter between.

use super::{Cpu, Decoded, Decoder, Guest};
use crate::core::{Access, Engine, Exit, RegisterWrite};
use crate::jit::HAS_BACKEND;
use crate::jit::ir::Op;
use crate::memory::GuestMemory;

/// An instruction at which host code has exited.
#[derive(Clone, Copy)]
pub struct KnownExit<I> {
    decoded: Decoded<I>,
    /// The chip's system register, if reading that is all that it does.
    reads: Option<u32>,
}

impl<I> From<Decoded<I>> for KnownExit<I> {
    fn from(decoded: Decoded<I>) -> Self {
        let reads = None;
        Self { decoded, reads }
    }
}

impl<I: Copy> KnownExit<I> {
    #[cold]
    fn new<G: Guest<Instruction = I>>(decoded: Decoded<I>) -> Self {
        let mut ops = Vec::new();
        G::lower(decoded.instruction, decoded.next, &mut ops);
        let reads = match ops[..] {
            [Op::ReadSystemRegister(_, number)] => Some(number),
            _ => None,
        };
        Self { decoded, reads }
    }
}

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
                    let decoder = Decoder::new(&self.guest, &self.guards);
                    let block = self.decoded.block(self.pc, memory, &decoder);
                    self.exits
                        .insert(self.pc, KnownExit::new::<G>(self.decoded.get(block.start)));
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
            self.run_host_code(memory, left);
            let known = self.exits.get(self.pc).filter(|_| *left > 0)?;
            self.current = known.decoded;
            if let Some(number) = known.reads {
                let write = RegisterWrite::default();
                return Some(Access::SystemRegister { number, write });
            }
            match self.run_current(memory) {
                None => *left -= 1,
                Some(Exit::Access(access)) => return Some(access),
                Some(_) => break,
            }
        }
        None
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
        let decoder = Decoder::new(&self.guest, &self.guards);
        let coverage = self.decoded.coverage.as_ref();
        let may_translate = |pc| coverage.is_none_or(|coverage| coverage.has(pc));
        self.translator
            .prepare(self.pc, &self.slots, memory, &|memory, pc, ops| {
                may_translate(pc).then(|| decoder.lower(memory, pc, ops))
            });
    }
}
