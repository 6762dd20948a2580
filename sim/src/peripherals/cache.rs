//! EXTMEM: switches the cache on and off, and raises its errors. The cache keeps no copies, so
//! every operation on it is done at once.

use shakedown_cpu::FlashView;

use super::common::{InterruptFlags, word_index};
use crate::bits::{bit, when};
use crate::event::FlashRefusal;
use crate::interconnect::{CacheError, Context, MAX_CORES, Peripheral, Reset, Unmodelled};

const CACHE_ENABLE: u32 = bit(0);
const ALL_BUSES_SHUT: u32 = 0b11;
const FREEZE_ENA: u32 = bit(0);
const FREEZE_DONE: u32 = bit(2);

/// In `CACHE_ILG_INT_*`.
const MMU_ENTRY_FAULT: u32 = bit(5);
/// In `COREn_ACS_CACHE_INT_*`.
const IBUS_ACS_MSK: u32 = bit(0);
const DBUS_ACS_MSK: u32 = bit(3);

/// Each group of errors has these three registers.
const INT_ENA: usize = 0;
const INT_CLR: usize = 1;
const INT_REGISTERS: usize = 3;

#[derive(Debug)]
pub struct CacheLayout {
    /// By offset.
    pub registers: &'static [(u32, CacheRegister)],
    /// For each core, its instruction bus and its data bus.
    pub buses: &'static [[CacheBus; 2]],
    /// The offset of `CACHE_ILG_INT_ENA`. Each core's group follows that one.
    pub errors: u32,
    /// That of `CACHE_MMU_FAULT_VADDR`.
    pub fault_address: u32,
}

/// The offset of its cache's `CTRL`, and the bit of the `CTRL1` after it that shuts the bus.
#[derive(Clone, Copy, Debug)]
pub struct CacheBus(pub u32, pub u32);

#[derive(Clone, Copy, Debug)]
pub enum CacheRegister {
    /// `CTRL`, and `CTRL1`.
    Enable,
    Shut,
    /// It always shows these bits, which say that the cache is done or idle.
    Command(u32),
    /// Likewise, and it keeps the other bits.
    Setting(u32),
    Freeze,
}

/// Its interrupts are that for an illegal access, and then each core's.
#[derive(Clone, Debug)]
pub struct Cache {
    layout: &'static CacheLayout,
    written: Vec<u32>,
    errors: [InterruptFlags; 1 + MAX_CORES],
    fault_address: u32,
}

impl Cache {
    pub fn new(layout: &'static CacheLayout) -> Self {
        let at_reset =
            |&(_, register)| when(matches!(register, CacheRegister::Shut), ALL_BUSES_SHUT);
        Self {
            layout,
            written: layout.registers.iter().map(at_reset).collect(),
            errors: Default::default(),
            fault_address: 0,
        }
    }

    fn index(&self, offset: u32) -> Result<usize, Unmodelled> {
        (self.layout.registers.iter().position(|row| row.0 == offset)).ok_or(Unmodelled)
    }

    /// A group of errors, and one of its registers.
    fn error_register(&self, offset: u32) -> Option<(usize, usize)> {
        let index = word_index(offset.checked_sub(self.layout.errors)?, 0);
        let group = index / INT_REGISTERS;
        (group <= self.layout.buses.len()).then_some((group, index % INT_REGISTERS))
    }

    fn switch(&self, cx: &mut Context) {
        let has = |offset, bits| {
            self.index(offset)
                .is_ok_and(|it| self.written[it] & bits != 0)
        };
        let is_on = |CacheBus(control, shut)| has(control, CACHE_ENABLE) && !has(control + 4, shut);
        for (core, buses) in self.layout.buses.iter().enumerate() {
            let [code, data] = buses.map(is_on);
            cx.set_cache(core, FlashView { code, data });
        }
    }
}

impl Peripheral for Cache {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        match self.error_register(offset) {
            Some((group, INT_ENA)) => return Ok(self.errors[group].enabled),
            Some((_, INT_CLR)) => return Ok(0),
            Some((group, _)) => return Ok(self.errors[group].status()),
            None if offset == self.layout.fault_address => return Ok(self.fault_address),
            None => {}
        }
        let index = self.index(offset)?;
        let written = self.written[index];
        Ok(match self.layout.registers[index].1 {
            CacheRegister::Enable | CacheRegister::Shut => written,
            CacheRegister::Command(done) => done,
            CacheRegister::Setting(done) => written | done,
            CacheRegister::Freeze => {
                written & !FREEZE_DONE | when(written & FREEZE_ENA != 0, FREEZE_DONE)
            }
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match self.error_register(offset) {
            Some((group, INT_ENA)) => self.errors[group].enabled = value,
            Some((group, INT_CLR)) => self.errors[group].raw &= !value,
            Some(_) => {}
            None => {
                let index = self.index(offset)?;
                self.written[index] = value;
                self.switch(cx);
            }
        }
        Ok(())
    }

    fn on_cache_error(&mut self, error: CacheError) {
        let (group, flag) = match error.refusal {
            FlashRefusal::CacheIsOff if error.is_code => (1 + error.core, IBUS_ACS_MSK),
            FlashRefusal::CacheIsOff => (1 + error.core, DBUS_ACS_MSK),
            _ => {
                self.fault_address = error.address;
                (0, MMU_ENTRY_FAULT)
            }
        };
        self.errors[group].raw |= flag;
    }

    fn interrupts(&self) -> u32 {
        let groups = (0..).zip(&self.errors);
        groups.map(|(group, errors)| errors.any() << group).sum()
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::new(self.layout);
        self.switch(cx);
    }
}
