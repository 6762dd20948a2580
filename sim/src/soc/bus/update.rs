//! When blocks are updated, and what they then say of their events and interrupts.
//!
//! Whatever makes a block dirty (a store, an event, an edge), the bus updates it, puts its outputs
//! on the pads, and updates those whose inputs then change, until all is still.

use super::Bus;
use crate::interconnect::{BlockSet, Env, Interface, Lines, Sources};
use crate::time::Time;

/// Blocks that still change each other after this many rounds are oscillating.
const MAX_ROUNDS: usize = 100;

/// What each block said when it last acted, so that an idle one is never asked.
#[derive(Clone)]
pub struct Schedule {
    events: Vec<Time>,
    /// The blocks that have one.
    pending: BlockSet,
    /// The blocks to update at the next step.
    deferred: BlockSet,
    interrupts: Vec<u32>,
    pin_interrupts: u32,
    sources: Sources,
    /// The cores' lines, unless the controller must be asked again.
    lines: Option<Lines>,
}

impl Schedule {
    pub fn new(blocks: usize) -> Self {
        Self {
            events: vec![Time::NEVER; blocks],
            pending: BlockSet::EMPTY,
            deferred: BlockSet::EMPTY,
            interrupts: vec![0; blocks],
            pin_interrupts: 0,
            sources: 0,
            lines: None,
        }
    }

    pub fn defer(&mut self, blocks: BlockSet) {
        self.deferred |= blocks;
    }

    /// Gives each of these sources the level of its bit.
    fn set_sources(&mut self, sources: &[u32], levels: u32) {
        for (bit, &source) in sources.iter().enumerate() {
            self.sources =
                self.sources & !(1 << source) | Sources::from(levels >> bit & 1) << source;
        }
        self.lines = None;
    }
}

impl Bus {
    /// When a block next acts on its own.
    #[inline]
    pub fn next_event(&self) -> Time {
        if !self.schedule.deferred.is_empty() {
            return self.interconnect.instant;
        }
        let events = (self.schedule.pending.iter()).map(|index| self.schedule.events[index]);
        events.fold(self.interconnect.pads.next_event(), Time::min)
    }

    /// Does what has come due, each thing at its own instant.
    pub fn advance(&mut self, env: &mut Env) {
        while let due = self.next_event()
            && due <= env.now
        {
            let instant = match self.schedule.deferred.is_empty() {
                true => due.max(self.interconnect.instant),
                false => env.now,
            };
            let is_due = |&index: &usize| self.schedule.events[index] <= instant;
            self.interconnect.requests.dirty |=
                self.schedule.pending.iter().filter(is_due).collect();
            if self.interconnect.pads.next_event() <= instant {
                self.interconnect.sense_pads(instant, env);
                let pads = &mut self.interconnect.pads;
                pads.report_floating(pads.pins.status(), instant, env.outside);
            }
            self.settle(instant, env);
        }
    }

    /// Something outside may have changed the levels on the pads.
    pub fn sense_pads(&mut self, env: &mut Env) {
        self.advance(env);
        self.interconnect.pads.find_waves(env.outside);
        self.interconnect.sense_pads(env.now, env);
        self.settle(env.now, env);
    }

    pub fn sense_supply(&mut self, env: &mut Env) {
        self.advance(env);
        self.interconnect.requests.dirty |= self.roles.power_controller.into_iter().collect();
        self.settle(env.now, env);
    }

    #[inline]
    pub fn interrupt_lines(&mut self) -> Lines {
        let pins = self.interconnect.pads.pins.interrupts();
        if std::mem::replace(&mut self.schedule.pin_interrupts, pins) != pins {
            self.schedule.set_sources(self.spec.pads.interrupts, pins);
        }
        *self.schedule.lines.get_or_insert_with(|| {
            let controller = self.roles.interrupt_controller;
            match controller.and_then(|index| self.interconnect.interface(index)) {
                Some(Interface::Interrupts(controller)) => controller.route(self.schedule.sources),
                _ => Lines::default(),
            }
        })
    }

    pub fn is_raised(&self, source: u32) -> bool {
        self.schedule.sources.checked_shr(source).unwrap_or(0) & 1 != 0
    }

    /// Follows up a store to a block, or its reset.
    #[inline(always)]
    pub(super) fn follow_change(&mut self, index: usize, env: &mut Env) {
        match self.roles.updated_after_access.contains(index) {
            true => self.interconnect.requests.dirty.insert(index),
            false => _ = self.refresh(index),
        }
        self.follow_requests(env);
    }

    /// Does what blocks have asked of the pads and of each other.
    #[inline(always)]
    pub(super) fn follow_requests(&mut self, env: &mut Env) {
        let interconnect = &mut self.interconnect;
        if interconnect.pads.has_changes() {
            let readers = interconnect.pads.apply_changes(env.now, env.outside);
            interconnect.requests.dirty |= readers.unwrap_or(self.roles.updated_after_access);
        } else if interconnect.requests.dirty.is_empty() {
            return self.refresh_touched();
        }
        self.settle(env.now, env);
    }

    pub(super) fn settle(&mut self, instant: Time, env: &mut Env) {
        self.interconnect.instant = instant;
        self.interconnect.requests.dirty |= std::mem::take(&mut self.schedule.deferred);
        for _ in 0..MAX_ROUNDS {
            // A pad that has just been connected shows its level before anyone looks.
            self.interconnect.drive_pads(env);
            let dirty = std::mem::take(&mut self.interconnect.requests.dirty);
            if dirty.is_empty() {
                break;
            }
            for index in dirty.iter() {
                if !self.is_stopped(index) {
                    (self.interconnect).call(index, env, |block, cx| block.update(cx));
                }
                self.interconnect.pads.invalidate_outputs(index);
                self.refresh(index);
            }
        }
        self.interconnect.requests.dirty = BlockSet::EMPTY;
        self.refresh_touched();
    }

    #[inline]
    fn refresh_touched(&mut self) {
        for index in std::mem::take(&mut self.interconnect.requests.touched).iter() {
            self.refresh(index);
        }
    }

    /// Leaves out the blocks that say how they stand only when they are updated.
    pub(super) fn refresh_alone(&mut self, index: usize) {
        if !self.roles.updated_after_access.contains(index) {
            self.refresh(index);
        }
    }

    /// Notes what a block now says, and returns its next event.
    pub fn refresh(&mut self, index: usize) -> Time {
        let (event, interrupts) = self.interconnect.block(index).status();
        let event = if self.is_stopped(index) {
            Time::NEVER
        } else {
            event
        };
        let schedule = &mut self.schedule;
        schedule.events[index] = event;
        schedule.pending.set(index, event != Time::NEVER);
        if std::mem::replace(&mut schedule.interrupts[index], interrupts) != interrupts {
            schedule.set_sources(self.spec.blocks[index].interrupts, interrupts);
        }
        if self.roles.interrupt_controller == Some(index) {
            schedule.lines = None;
        } else if [self.roles.monitor, self.roles.power_controller].contains(&Some(index)) {
            match self.interconnect.interface(index) {
                Some(Interface::Monitor(monitor)) => self.watches_areas = monitor.watches_areas(),
                Some(Interface::Power(power)) => self.sleep_mode = power.sleep_mode(),
                _ => {}
            }
        }
        event
    }
}
