//! A chip's cores, their clock, and whose turn it is.
//!
//! Time never goes back. Cores that are awake together take turns, and each runs at twice its speed
//! during its turn, so both get as far as they would side by side. The turns lie on fixed cycles of
//! the clock, so it makes no difference where a caller stops.

use std::ops::{Deref, DerefMut};

use shakedown_cpu::{Core, RegisterWrite, xtensa};

use super::CoreSpec;
use super::idle::IdleLoops;
use super::system_registers::SystemRegisters;
use crate::bits::{BitSet, Field};
use crate::interconnect::Lines;
use crate::peripherals::common::Counter;
use crate::random::Random;
use crate::time::Time;

/// In cycles. Shorter turns find more races, and cost more. Longer ones would spoil the timing of
/// a driver that makes its own pulses.
const TURN_LENGTHS: (u64, u64) = (200, 1000);
/// On the ESP32, ESP-IDF parks a core in an interrupt of a high level, and lets it go by a flag
/// that may be down again some dozens of instructions later. So a turn that starts with a core at
/// such a level is shared out in pieces of this length.
const SHORT_TURN_LENGTH: u64 = 4;
const HIGH_LEVEL: u32 = 4;
const PS: u32 = 0x200 + 230;
const INTLEVEL: Field = Field(3, 0);

/// Why a core stands still in the middle of its program.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stall {
    /// A change of its interrupts ends it sooner.
    Until(Time),
    UntilReset,
}

/// A core, with what the chip keeps for it.
#[derive(Clone)]
pub struct Cpu<C: Core> {
    pub core: C,
    pub system_registers: SystemRegisters,
    pub idle_loops: IdleLoops<C::Snapshot>,
    /// The instructions that it has had time for, and those that were really run.
    pub cycles: u64,
    pub executed: u64,
    pub stall: Option<Stall>,
    /// For how many more cycles its last store keeps it from going on.
    pub held_up: u64,
    /// The interrupt lines that its own timers assert.
    timer_lines: u32,
}

impl<C: Core> Cpu<C> {
    pub fn is_asleep(&self) -> bool {
        self.stall.is_some()
            || self.core.is_waiting() && !self.system_registers.ends_wait(self.core.interrupts())
    }

    /// Its lines, if the interrupt controller asserts these.
    #[inline(always)]
    pub fn lines(&self, external: u32) -> u32 {
        external | self.timer_lines
    }
}

/// It dereferences to the core whose turn it is, or last was.
#[derive(Clone)]
pub struct Cores<C: Core, const N: usize> {
    pub all: [Cpu<C>; N],
    running: usize,
    /// Whether the running core shares its time with another.
    takes_turns: bool,
    turn_length: u64,
    parks_cores: bool,
    /// The number of the last turn that has begun, and whether it is shared out.
    turn: Option<(u64, bool)>,
    /// It stands still while the chip sleeps.
    pub clock: Counter,
    /// When a core's timer next matches, or its stall ends.
    pub timer_event: Time,
}

impl<C: Core, const N: usize> Deref for Cores<C, N> {
    type Target = Cpu<C>;

    #[inline(always)]
    fn deref(&self) -> &Cpu<C> {
        &self.all[self.index()]
    }
}

impl<C: Core, const N: usize> DerefMut for Cores<C, N> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Cpu<C> {
        &mut self.all[self.running % N]
    }
}

impl<C: Core, const N: usize> Cores<C, N> {
    pub fn new(spec: &'static CoreSpec, cores: [C; N], mut random: Random) -> Self {
        let cpu = |core| Cpu {
            core,
            system_registers: SystemRegisters::new(spec, 0),
            idle_loops: IdleLoops::default(),
            cycles: 0,
            executed: 0,
            stall: None,
            held_up: 0,
            timer_lines: 0,
        };
        Self {
            all: cores.map(cpu),
            running: 0,
            takes_turns: false,
            turn_length: random.between(TURN_LENGTHS.0, TURN_LENGTHS.1),
            parks_cores: matches!(spec, CoreSpec::Xtensa(xtensa::Model::Lx6)),
            turn: None,
            clock: Counter::default(),
            timer_event: Time::NEVER,
        }
    }

    #[inline(always)]
    pub fn index(&self) -> usize {
        self.running % N
    }

    #[inline(always)]
    pub fn takes_turns(&self) -> bool {
        N > 1 && self.takes_turns
    }

    /// Those that are neither `held` nor asleep.
    #[inline]
    pub fn awake(&self, held: BitSet) -> BitSet {
        let is_awake = |&index: &usize| !held.contains(index) && !self.all[index].is_asleep();
        (0..N).filter(is_awake).collect()
    }

    /// Chooses the core that runs now, and returns the end of its turn. `None` if none is awake.
    #[inline]
    pub fn schedule(&mut self, held: BitSet, now: Time) -> Option<Time> {
        let awake = self.awake(held);
        self.takes_turns = awake == BitSet::below(N);
        let (index, end) = if self.takes_turns {
            let cycle = self.clock.count(now);
            let turn_end = (cycle / self.turn_length + 1) * self.turn_length;
            let length = match self.is_shared_out(cycle / self.turn_length) {
                true => SHORT_TURN_LENGTH,
                false => self.turn_length,
            };
            let turn = cycle / length;
            let end = self.clock.reaches(turn_end.min((turn + 1) * length));
            ((turn % N as u64) as usize, end)
        } else {
            (awake.iter().next()?, Time::NEVER)
        };
        if std::mem::replace(&mut self.running, index) != index {
            self.idle_loops.invalidate();
        }
        Some(end)
    }

    fn is_shared_out(&mut self, turn: u64) -> bool {
        if self.parks_cores && self.turn.is_none_or(|(begun, _)| begun != turn) {
            let is_high = |cpu: &mut Cpu<C>| {
                let status = (cpu.core).exchange_system_register(PS, RegisterWrite::default());
                status.is_some_and(|status| INTLEVEL.of(status) >= HIGH_LEVEL)
            };
            self.turn = Some((turn, self.all.iter_mut().any(is_high)));
        }
        self.turn == Some((turn, true))
    }

    /// After the clock or a timer has been set, or a timer has matched.
    #[inline(never)]
    pub fn follow_timers(&mut self, period: Option<Time>, now: Time) {
        self.clock.set_tick(period, now);
        let cycle = self.clock.count(now);
        self.timer_event = Time::NEVER;
        for cpu in &mut self.all {
            let (lines, next_match) = cpu.system_registers.timers(cycle);
            cpu.timer_lines = lines;
            let event = next_match.map_or(Time::NEVER, |cycle| self.clock.reaches(cycle));
            self.timer_event = self.timer_event.min(event);
            match cpu.stall {
                Some(Stall::Until(end)) if end <= now => cpu.stall = None,
                Some(Stall::Until(end)) => self.timer_event = self.timer_event.min(end),
                _ => {}
            }
        }
    }

    /// The running core is left out if its interrupt is `in_flight`.
    #[inline(always)]
    pub fn set_interrupts(&mut self, lines: Lines, in_flight: bool) {
        let running = self.index();
        for (index, cpu) in self.all.iter_mut().enumerate() {
            if !(in_flight && index == running) {
                let lines = cpu.lines(lines[index]);
                if matches!(cpu.stall, Some(Stall::Until(_))) && lines != cpu.core.interrupts() {
                    cpu.stall = None;
                }
                cpu.core.set_interrupts(lines);
            }
        }
    }
}
