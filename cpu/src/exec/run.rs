//! The outer loop, and the single instructions that the hot loops leave to it.

use super::{Cpu, Decoded, Guest, Step, is_within_stack};
use crate::core::{Access, Exit};
use crate::memory::{AccessKind, GuestMemory};

impl<G: Guest> Cpu<G> {
    /// `hot_loop` runs until the budget is spent (`false`), or up to an instruction that it cannot
    /// run (`true`), which is then the current one.
    #[inline(always)]
    pub(super) fn run_with(
        &mut self,
        memory: &mut GuestMemory,
        budget: u64,
        hot_loop: impl Fn(&mut Self, &mut GuestMemory, &mut u64) -> bool,
    ) -> (u64, Exit) {
        let mut left = budget;
        let exit = loop {
            if left == 0 {
                break Exit::BudgetSpent;
            }
            if !self.is_stack_in_bounds() {
                break Exit::StackOutOfBounds {
                    pc: self.guards.moved_stack_at,
                };
            }
            G::take_interrupt(self);
            if self.is_waiting {
                break Exit::Idle;
            }
            self.follow_code_version(memory);
            let outcome = if G::guards_every_instruction(&self.slots) || self.guards.checks_loads {
                self.trace_and_run_guarded(memory)
            } else if hot_loop(self, memory, &mut left) {
                self.run_current(memory)
            } else {
                break Exit::BudgetSpent;
            };
            match outcome {
                Some(exit) => break exit,
                None => left -= 1,
            }
        };
        (budget - left, exit)
    }

    /// Whether the outer loop would go straight to a hot loop.
    #[inline(always)]
    pub(super) fn is_on_fast_path(&self) -> bool {
        let is_held = self.guards.checks_loads | self.is_waiting;
        G::allows_fast_path(&self.slots) && !is_held && self.is_stack_in_bounds()
    }

    #[inline(always)]
    fn is_stack_in_bounds(&self) -> bool {
        is_within_stack(&self.slots, self.slots[G::STACK_POINTER])
    }

    /// Deals with the current instruction; `None` if it has now run.
    #[inline(always)]
    pub(super) fn run_current(&mut self, memory: &mut GuestMemory) -> Option<Exit> {
        let access = G::data_access(&self.current.instruction, &self.slots);
        let refusal = match access {
            Some(Access::Load { address, size }) => self.check(AccessKind::Load, address, size),
            Some(Access::Store { address, size, .. }) => {
                self.check(AccessKind::Store, address, size)
            }
            _ => return self.execute_current(memory),
        };
        refusal.or(access.map(Exit::Access))
    }

    #[inline(never)]
    pub(super) fn execute_current(&mut self, memory: &mut GuestMemory) -> Option<Exit> {
        let Decoded { instruction, next } = self.current;
        let (pc, mut exit) = (self.pc, None);
        match G::execute(&instruction, || next, &mut self.slots, memory) {
            Step::Next => self.pc = next,
            Step::Jump(target) => self.pc = target,
            Step::Stop => exit = G::execute_system(self, memory),
            Step::Guarded => return self.run_guarded(memory),
        }
        if exit.is_none() && self.pc != next {
            self.decoded.trace_jump(pc);
        }
        exit
    }

    #[cold]
    pub(super) fn trace_and_run_guarded(&mut self, memory: &mut GuestMemory) -> Option<Exit> {
        self.decoded.trace_instruction(self.pc);
        self.run_guarded(memory)
    }

    /// Takes the instruction at `pc` past every guard; `None` if it has now run.
    #[inline(never)]
    pub(super) fn run_guarded(&mut self, memory: &mut GuestMemory) -> Option<Exit> {
        let (instruction, length) = self.guest.decode(memory, self.pc);
        if let Some(exit) = self.check(AccessKind::Fetch, self.pc, length) {
            return Some(exit);
        }
        if G::writes_stack_pointer(instruction) {
            self.guards.moved_stack_at = self.pc;
        }
        self.current = Decoded {
            instruction,
            next: self.pc.wrapping_add(length),
        };
        self.run_current(memory)
    }
}
