//! Lets a core run ahead of its chip's clock, so that wired boards can take long turns.
//!
//! An instruction that touches only memory makes no edge and sees none. So the core runs up to its
//! next access without waiting for the other boards, and the clock spends that time afterwards,
//! while the blocks take each edge at its own instant. Only an interrupt from outside comes late.
//!
//! It must come equally late however the run is sliced. So a core runs ahead before every stimulus,
//! and ends where it would from any earlier start: at an access, an event, or a multiple of a
//! fixed time.

use shakedown_cpu::{Core, Exit};

use super::{RunMode, Soc};
use crate::bits::BitSet;
use crate::interconnect::Outside;
use crate::time::Time;

/// How far a core may run ahead, and so how late it may take an interrupt.
const MAX_LEAD: Time = Time::micros(10);
/// The same while a pin has an interrupt, whose handler may be timing the edges.
const MAX_LEAD_WITH_PIN_INTERRUPTS: Time = Time::micros(2);

#[derive(Clone, Copy, Debug, Default)]
pub struct Lead {
    /// They have run, and their time is still to be spent.
    instructions: u64,
    /// After them, the core jumps to itself.
    spins: bool,
}

impl<C: Core, const N: usize> Soc<C, N> {
    /// Runs the core up to its next access, unless it is ahead already. The parts' `next_event`
    /// ends that too.
    pub fn run_ahead(&mut self, next_event: Time) {
        let next_event = next_event.min(self.next_event);
        if self.lead.instructions > 0 || self.now >= next_event {
            return;
        }
        self.lead = Lead::default();
        let turn_end = match self.runs_freely() {
            true if N > 1 => self.cpu.schedule(self.bus.held_cores(), self.now),
            true if !self.cpu.is_asleep() => Some(Time::NEVER),
            _ => None,
        };
        let Some(turn_end) = turn_end.filter(|_| self.cpu.held_up == 0) else {
            return;
        };
        let grid = match self.bus.has_pin_interrupts() {
            true => MAX_LEAD_WITH_PIN_INTERRUPTS,
            false => MAX_LEAD,
        };
        let end = (grid * (self.now.ticks(grid) + 1)).min(turn_end);
        let budget = self.instructions_until(end.min(next_event));
        self.follow_cache();
        // Whatever stops the core here does so again when the clock has caught up.
        let (instructions, exit) = self.cpu.core.run(&mut self.memory.guest, budget);
        self.cpu.executed += instructions;
        self.lead = Lead {
            instructions,
            spins: exit == Exit::Idle,
        };
    }

    /// As [`step`](Self::step), for a chip whose core may be ahead.
    pub fn catch_up_or_step(&mut self, until: Time, outside: &mut dyn Outside) {
        self.lead.spins = false;
        if self.lead.instructions == 0 || self.now >= self.next_event {
            return self.step(until, outside);
        }
        let due = self.instructions_until(until.min(self.next_event));
        let spent = due.min(self.lead.instructions);
        self.lead.instructions -= spent;
        self.spend(spent);
    }

    /// The time that the core has reached.
    pub(super) fn core_time(&self) -> Time {
        self.now + self.instruction_time() * self.lead.instructions
    }

    /// Right after [`run_ahead`](Self::run_ahead): if the core is in a wait loop, a time before
    /// which only a stimulus can end that. It is at most `until`.
    pub fn waits_until(&mut self, until: Time) -> Option<Time> {
        let (from, until) = (self.core_time(), until.min(self.next_event));
        let is_alone = !self.cpu.takes_turns()
            && self.cpu.awake(self.bus.held_cores()) == BitSet::single(self.cpu.index());
        (from < until && is_alone && self.runs_freely()).then_some(())?;
        if self.lead.spins {
            return Some(until);
        }
        let instruction_time = self.instruction_time();
        let (budget, ahead) = (
            (until - from).ticks(instruction_time),
            self.lead.instructions,
        );
        let cycles = self.measure_idle_loop(ahead + self.cpu.held_up, budget)?;
        Some(until.min(from + instruction_time * cycles))
    }

    fn runs_freely(&self) -> bool {
        matches!(self.debug.mode, RunMode::Free)
            && self.debug.halted.is_none()
            && self.bus.sleep_mode().is_none()
            && !self.interrupt_in_flight
    }
}
