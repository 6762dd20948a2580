//! Tells the core what registers and clocks will show until the next event, without touching them.

use shakedown_cpu::{Interval, Predictor};

use super::bus::{Bus, Register};
use super::system_registers::SystemRegisters;
use crate::interconnect::StoreScope;
use crate::peripherals::common::Counter;
use crate::time::Time;

const KEPT: usize = 16;
/// A count that seems to go further than this has gone round.
const MAX_TICKS: u64 = 1 << 40;

/// What the latest loads gave, and would give again.
#[derive(Clone, Debug, Default)]
pub struct Readings {
    /// By address and size.
    values: [((u32, u32), u32); KEPT],
    count: usize,
}

impl Readings {
    #[inline(always)]
    pub fn add(&mut self, address: u32, size: u32, value: u32) {
        self.values[self.count % KEPT] = ((address, size), value);
        self.count += 1;
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.count = 0;
    }

    fn get(&self, address: u32, size: u32) -> Option<u32> {
        let mut values = self.values.iter().take(self.count);
        values.find_map(|&(load, value)| (load == (address, size)).then_some(value))
    }
}

pub struct RegisterPredictor<'a> {
    bus: &'a Bus,
    system_registers: &'a SystemRegisters,
    readings: &'a Readings,
    clock: &'a Counter,
    now: Time,
    instruction_time: Time,
    /// The end of the time that is asked about.
    horizon: Time,
    /// The registers that this iteration has latched, which are those of one counter.
    latched: Option<[(u32, Interval); 2]>,
    has_loaded: bool,
}

impl<'a> RegisterPredictor<'a> {
    pub fn new(
        bus: &'a Bus,
        system_registers: &'a SystemRegisters,
        readings: &'a Readings,
        clock: &'a Counter,
        now: Time,
        instruction_time: Time,
    ) -> Self {
        Self {
            bus,
            system_registers,
            readings,
            clock,
            now,
            instruction_time,
            horizon: now,
            latched: None,
            has_loaded: false,
        }
    }

    fn count_ahead(&self, address: u32, value: u32) -> Option<[(u32, Interval); 2]> {
        let access = self
            .bus
            .map
            .access(address, 4)
            .filter(|_| address.is_multiple_of(4));
        let Register { block, offset } = access?.register?;
        let block = (!self.bus.is_stopped(block)).then(|| self.bus.block(block))?;
        (block.store_scope(offset, value) == StoreScope::Latch).then_some(())?;
        let first = block.latch(offset, value, self.now)?;
        let last = block.latch(offset, value, self.horizon)?;
        let word = |at: u32, shift: u32| {
            let [from, to] = [first.count, last.count].map(|count| (count >> shift) as i64);
            (
                address - offset + at,
                Interval::moving(from as u32, to - from),
            )
        };
        (first.count.abs_diff(last.count) < MAX_TICKS)
            .then(|| [word(first.low, 0), word(first.high, u32::BITS)])
    }
}

impl Predictor for RegisterPredictor<'_> {
    fn begin(&mut self, cycles: u64) {
        self.horizon = self.now + self.instruction_time * cycles;
        (self.latched, self.has_loaded) = (None, false);
    }

    fn load(&mut self, address: u32, size: u32) -> Option<Interval> {
        self.has_loaded = true;
        let mut latched = self.latched.iter().flatten();
        match latched.find(|(word, _)| *word == address & !3) {
            Some(&(_, range)) => (size == 4).then_some(range),
            None => self.readings.get(address, size).map(Interval::exactly),
        }
    }

    fn latch(&mut self, address: u32, value: u32) -> bool {
        let words = self.count_ahead(address, value);
        match std::mem::replace(&mut self.latched, words) {
            None => words.is_some() && !self.has_loaded,
            before => words == before,
        }
    }

    fn system_register(&mut self, number: u32) -> Option<Interval> {
        self.system_registers.is_cycle_counter(number).then(|| {
            let [first, last] = [self.now, self.horizon].map(|at| self.clock.count(at));
            Interval::moving(self.system_registers.count(first), (last - first) as i64)
        })
    }
}
