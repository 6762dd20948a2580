//! All that can stand in an instruction's way: the guest's memory protection and breakpoints, a
//! debugger's watches, and the chip's monitors.
//!
//! The hot loops check none of it. Each guard names the addresses at which it might
//! act. Instructions there are decoded as [`Guest::GUARDED`], and the memory refuses
//! stores there, as it does those to code; only then does anyone look closely. Loads from memory
//! have no such test to share, so while one is guarded, and in a mode such as user mode, every
//! instruction is [run with its guards](Cpu::run_guarded).

use super::{Cpu, Guest};
use crate::core::{Exit, Halt, Watch};
use crate::jit::ir::{Slot, Slots};
use crate::memory::{AccessKind, GuestMemory, Span};

/// The lowest and the highest that the stack pointer may be. A guest only reads these slots.
pub const STACK_LOW: Slot = Slot(Slot::TEMPORARIES[0].0 - 2);
pub const STACK_HIGH: Slot = Slot(Slot::TEMPORARIES[0].0 - 1);

#[inline(always)]
pub fn is_within_stack(slots: &Slots, pointer: u32) -> bool {
    (slots[STACK_LOW]..=slots[STACK_HIGH]).contains(&pointer)
}

#[derive(Clone, Debug, Default)]
pub struct Guards {
    pub watches: Vec<Watch>,
    /// Accesses that the chip wants to see.
    pub monitored: Vec<Watch>,
    /// For each [`AccessKind`], where any guard might act.
    spans: [Vec<Span>; 3],
    /// For each, the latest gap between those in which an access was made.
    gaps: [Option<Span>; 3],
    /// Whether any might act on a load from memory.
    pub checks_loads: bool,
    /// Whether the stack pointer has had bounds since the last reset.
    pub checks_stack: bool,
    /// The last instruction that may have taken the stack pointer out of them.
    pub moved_stack_at: u32,
}

impl Guards {
    /// Keeps only the watches.
    pub fn reset(&mut self, pc: u32) {
        *self = Self {
            watches: std::mem::take(&mut self.watches),
            moved_stack_at: pc,
            ..Self::default()
        };
    }

    /// Whether both make the same of each instruction.
    pub fn decode_as(&self, other: &Self) -> bool {
        let fetch = AccessKind::Fetch as usize;
        self.checks_stack == other.checks_stack && self.spans[fetch] == other.spans[fetch]
    }

    #[inline]
    pub fn may_act(&self, kind: AccessKind, access: &Span) -> bool {
        self.spans[kind as usize]
            .iter()
            .any(|span| span.overlaps(access))
    }

    /// The opposite, and quicker for accesses that are near each other.
    #[inline(always)]
    pub fn is_clear(&mut self, kind: AccessKind, access: Span) -> bool {
        let holds = |gap: Span| gap.start <= access.start && access.end <= gap.end;
        self.gaps[kind as usize].is_some_and(holds) || self.find_gap(kind, access)
    }

    #[inline(never)]
    fn find_gap(&mut self, kind: AccessKind, access: Span) -> bool {
        let mut gap = Span::between(0, u64::MAX);
        for span in self.spans[kind as usize].iter().filter(|it| !it.is_empty()) {
            match span.end <= access.start {
                true => gap.start = gap.start.max(span.end),
                false => gap.end = gap.end.min(span.start),
            }
        }
        self.gaps[kind as usize] = Some(gap);
        access.end <= gap.end
    }

    /// Gathers the spans for one kind of access anew, and tells whether they have changed.
    fn gather(&mut self, kind: AccessKind, protected: impl Iterator<Item = Span>) -> bool {
        let watches = self.watches.iter().chain(&self.monitored);
        let watched = watches.filter(|watch| watch.kind == kind).map(Watch::span);
        let spans = &mut self.spans[kind as usize];
        let old = spans.len();
        spans.extend(protected.chain(watched));
        let has_changed = spans[..old] != spans[old..];
        spans.drain(..old);
        self.gaps[kind as usize] = None;
        has_changed
    }
}

impl<G: Guest> Cpu<G> {
    /// Makes a change to any guard take effect.
    pub(crate) fn update_guards(&mut self, memory: &mut GuestMemory) {
        let [_, _, fetches_changed] = AccessKind::ALL.map(|kind| {
            self.guards
                .gather(kind, self.guest.protected_spans(&self.slots, kind))
        });
        let [loads, stores, _] = &self.guards.spans;
        memory.guard_stores(self.index, stores);
        self.guards.checks_loads = loads.iter().any(|span| memory.overlaps(span));
        if fetches_changed {
            self.drop_code();
        }
    }

    /// What keeps the instruction at `pc` from making this access, if anything does.
    #[inline(always)]
    pub(crate) fn check(&mut self, kind: AccessKind, address: u32, size: u32) -> Option<Exit> {
        if !G::guards_every_instruction(&self.slots)
            && self.guards.is_clear(kind, Span::new(address, size))
        {
            return None;
        }
        self.check_closely(kind, address, size)
    }

    #[cold]
    fn check_closely(&mut self, kind: AccessKind, address: u32, size: u32) -> Option<Exit> {
        // A breakpoint is about where an instruction starts.
        let watched = Span::new(address, if kind == AccessKind::Fetch { 1 } else { size });
        let mut watches = self.guards.watches.iter();
        match watches.find(|watch| watch.kind == kind && watch.span().overlaps(&watched)) {
            Some(&watch) => Some(Exit::Halt(Halt::Watch(watch))),
            None => (self
                .guest
                .check_access(&mut self.slots, kind, address, size))
            .map(Exit::Trap),
        }
    }
}
