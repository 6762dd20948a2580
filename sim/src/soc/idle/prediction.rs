//! Tells the core what registers and clocks will show until the next event, without touching them.

use shakedown_cpu::{Clock, ClockSource, Effect, LatchStore, Predictor};

use crate::interconnect::{Latch, StoreScope};
use crate::peripherals::common::Counter;
use crate::soc::bus::{Bus, Register};
use crate::soc::system_registers::SystemRegisters;
use crate::time::Time;

const KEPT: usize = 64;
/// The cycles in which a driver reads a latched count.
const LATCH_READ: u64 = 24;

#[derive(Clone, Copy, Default)]
struct Reading {
    address: u32,
    size: u32,
    value: u32,
    epoch: u32,
}

#[derive(Clone, Copy)]
pub struct LastLatch {
    pub address: u32,
    pub value: u32,
    /// The cycle in which it took the count.
    pub cycle: u64,
}

/// What the core has learnt from the devices since anything last changed them.
#[derive(Clone)]
pub struct Readings {
    values: [Reading; KEPT],
    /// It goes up with each change.
    pub epoch: u32,
    last_latch: Option<LastLatch>,
}

impl Default for Readings {
    fn default() -> Self {
        Self {
            values: [Reading::default(); _],
            epoch: 1,
            last_latch: None,
        }
    }
}

impl Readings {
    #[inline(always)]
    fn index(address: u32) -> usize {
        (address >> 2 ^ address >> 10) as usize % KEPT
    }

    /// A word has one place, so a store leaves no reading of a part of it.
    #[inline(always)]
    pub fn add(&mut self, address: u32, size: u32, value: u32) {
        self.values[Self::index(address)] = Reading {
            address,
            size,
            value,
            epoch: self.epoch,
        };
    }

    #[inline(always)]
    pub fn add_latch(&mut self, latch: LastLatch) {
        let store = |it: LastLatch| (it.address, it.value);
        if self
            .last_latch
            .is_some_and(|last| store(last) != store(latch))
        {
            self.clear();
        }
        self.last_latch = Some(latch);
    }

    /// Whether the core is still reading what it has just latched.
    #[inline(always)]
    pub fn follows_latch(&self, cycle: u64) -> bool {
        (self.last_latch).is_some_and(|latch| cycle - latch.cycle < LATCH_READ)
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        match self.epoch.checked_add(1) {
            Some(next) => (self.epoch, self.last_latch) = (next, None),
            None => *self = Self::default(),
        }
    }

    fn get(&self, address: u32, size: u32) -> Option<u32> {
        let it = self.values[Self::index(address)];
        ((it.address, it.size, it.epoch) == (address, size, self.epoch)).then_some(it.value)
    }
}

pub struct RegisterPredictor<'a> {
    pub bus: &'a Bus,
    pub system_registers: &'a SystemRegisters,
    pub readings: &'a Readings,
    pub clock: &'a Counter,
    pub now: Time,
    pub cycles: u64,
    pub instruction_time: Time,
}

impl RegisterPredictor<'_> {
    fn latch(&self, address: u32, value: u32) -> Option<(Register, Latch)> {
        let register = self.bus.running_register(address)?;
        let block = self.bus.block(register.block);
        Some((register, block.latch(register.offset, value, self.now)?))
    }

    /// The addresses of the words that it fills.
    fn latched_words(&self, address: u32, value: u32) -> Option<[u32; 2]> {
        let (register, latch) = self.latch(address, value)?;
        Some([latch.low, latch.high].map(|offset| address - register.offset + offset))
    }
}

impl Predictor for RegisterPredictor<'_> {
    fn cycle(&self) -> u64 {
        self.instruction_time.0
    }

    fn clock(&self, source: ClockSource) -> Option<Clock> {
        match source {
            ClockSource::SystemRegister(number) => {
                self.system_registers.is_cycle_counter(number).then(|| {
                    let clock = self.clock.at(self.now);
                    let count = self.system_registers.count(clock.count).into();
                    Clock { count, ..clock }
                })
            }
            ClockSource::Register(address) => {
                let Register { block, offset } = self.bus.running_register(address)?;
                self.bus.block(block).running_count(offset, self.now)
            }
            ClockSource::Latch(address, value) => Some(self.latch(address, value)?.1.clock),
        }
    }

    fn load(&self, address: u32, size: u32) -> Option<u32> {
        let latch = self.readings.last_latch;
        let latched = latch.and_then(|it| self.latched_words(it.address, it.value));
        let is_latched = latched.is_some_and(|words| words.contains(&(address & !3)));
        self.readings.get(address, size).filter(|_| !is_latched)
    }

    fn store(&self, address: u32, value: u32) -> Option<Effect> {
        match (self.bus).store_scope(self.bus.running_register(address)?, value) {
            StoreScope::Chip | StoreScope::Status | StoreScope::Block => None,
            StoreScope::Register => Some(Effect::Kept),
            StoreScope::Nothing => Some(Effect::Nothing),
            StoreScope::Latch(wait) => {
                let [low, high] = self.latched_words(address, value)?;
                let cycles = self.bus.cycles_in(wait);
                Some(Effect::Latch { low, high, cycles })
            }
        }
    }

    fn last_latch(&self) -> Option<LatchStore> {
        self.readings.last_latch.map(|it| LatchStore {
            address: it.address,
            value: it.value,
            cycles_ago: self.cycles - it.cycle,
        })
    }
}
