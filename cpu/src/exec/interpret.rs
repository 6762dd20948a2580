//! The interpreter's hot loop, over the decode cache.

use super::{Cpu, Decoder, Guest, Step};
use crate::core::Exit;
use crate::memory::GuestMemory;

impl<G: Guest> Cpu<G> {
    #[inline(never)]
    pub(super) fn interpret(&mut self, memory: &mut GuestMemory, budget: u64) -> (u64, Exit) {
        match self.decoded.is_traced() {
            false => self.run_with(memory, budget, Self::run_blocks::<false, false>),
            true => self.run_with(memory, budget, Self::run_blocks::<true, false>),
        }
    }

    /// The hot loop, for one block only.
    #[inline(never)]
    pub(super) fn interpret_block(&mut self, memory: &mut GuestMemory, budget: &mut u64) -> bool {
        self.run_blocks::<true, true>(memory, budget)
    }

    /// A hot loop for [`run_with`](Self::run_with).
    #[inline(always)]
    fn run_blocks<const TRACES: bool, const ONE: bool>(
        &mut self,
        memory: &mut GuestMemory,
        budget: &mut u64,
    ) -> bool {
        let decoder = Decoder::new(&self.guest, &self.guards);
        let (slots, cache) = (&mut self.slots, &mut self.decoded);
        let (mut pc, mut left) = (self.pc, *budget);
        while left > 0 {
            let block = cache.block(pc, memory, &decoder);
            let end = block.start + left.min((block.end - block.start) as u64) as usize;
            let mut rest = cache.instructions[block.start..end].iter();
            let step = loop {
                let Some(instruction) = rest.next() else {
                    break Step::Next;
                };
                let next = || cache.addresses[end - rest.len()];
                match G::execute(instruction, next, slots, memory) {
                    Step::Next => {}
                    step => break step,
                }
            };
            let reached = end - rest.len();
            left -= (reached - block.start) as u64;
            if TRACES {
                cache.trace_block(block.start..reached);
                if matches!(step, Step::Jump(target) if target != cache.addresses[reached]) {
                    cache.trace_jump(cache.addresses[reached - 1]);
                }
            }
            pc = match step {
                Step::Next => cache.addresses[reached],
                Step::Jump(target) => target,
                Step::Stop | Step::Guarded => {
                    (self.pc, self.current) =
                        (cache.addresses[reached - 1], cache.get(reached - 1));
                    *budget = left + 1;
                    return true;
                }
            };
            if ONE {
                break;
            }
        }
        (self.pc, *budget) = (pc, left);
        false
    }
}
