//! What the bus needs of every block.

use std::any::Any;

use shakedown_cpu::Clock;

use super::pads::Pads;
use super::{Context, Interface};
use crate::circuit::Drive;
use crate::event::FlashRefusal;
use crate::reset::ResetCause;
use crate::time::Time;

/// The bus keeps such a register as plain storage, and counts the access.
#[derive(Debug, PartialEq)]
pub struct Unmodelled;

/// A block of registers, and what is behind them. It is plain data, and nothing polls it.
///
/// Offsets are multiples of four. Lines are the block's own numbers for its signals.
pub trait Peripheral: Any + Send + Sync {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled>;

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled>;

    fn reset(&mut self, by: Reset, cx: &mut Context);

    /// Catches up with its registers and its inputs, and takes a step that is due. It is called at
    /// its [event](Self::next_event), and when an input line or its DMA channel has changed.
    fn update(&mut self, _cx: &mut Context) {}

    /// Whether each store, and each [volatile](Self::is_volatile) load, is followed by an
    /// [update](Self::update) too. So it is for the blocks that work the pads.
    fn updates_after_access(&self) -> bool {
        false
    }

    /// When it next acts on its own.
    fn next_event(&self) -> Time {
        Time::NEVER
    }

    /// A bit for each of its interrupts that is raised.
    fn interrupts(&self) -> u32 {
        0
    }

    /// `None` while the line's driver is off.
    fn output(&self, _line: u32) -> Option<Drive> {
        None
    }

    /// The bus's clock may have changed. It is `None` while the chip sleeps, and while the block
    /// has no clock or is held in reset.
    fn set_clock(&mut self, _apb_period: Option<Time>, _now: Time) {}

    /// Whether it asks to end a light sleep.
    fn wakes(&self) -> bool {
        false
    }

    fn has_running_watchdog(&self) -> bool {
        false
    }

    /// The chip has been reset. Tells whether the watchdogs are to guard its boot.
    fn guard_boot(&mut self, _guards: bool, _now: Time) {}

    /// For the cache, which has an interrupt for that.
    fn on_cache_error(&mut self, _error: CacheError) {}

    /// Whether reading has an effect, or the value changes between events. A loop that polls any
    /// other register is skipped.
    fn is_volatile(&self, _offset: u32) -> bool {
        false
    }

    /// For a volatile register that only shows the low word of a count: that count, at a time.
    fn running_count(&self, _offset: u32, _at: Time) -> Option<Clock> {
        None
    }

    /// Whether such a store would leave the pads as they are, and do nothing else.
    fn repeats_pads(&self, _offset: u32, _value: u32, _pads: &Pads) -> bool {
        false
    }

    /// What such a store could change now.
    fn store_scope(&self, _offset: u32, _value: u32) -> StoreScope {
        StoreScope::Chip
    }

    /// What a store with [`StoreScope::Latch`] would copy at that time, if anything.
    fn latch(&self, _offset: u32, _value: u32, _at: Time) -> Option<Latch> {
        None
    }

    /// What it does for the chip as a whole, if anything.
    fn interface(&mut self) -> Option<Interface<'_>> {
        None
    }
}

/// A [`Peripheral`] as the bus holds it. What the bus asks together takes one dynamic call.
pub trait Block: Peripheral + dyn_clone::DynClone {
    fn load(&mut self, offset: u32, cx: &mut Context) -> Result<(u32, Reading), Unmodelled>;

    fn scope(&self, offset: u32, value: u32, pads: &Pads) -> StoreScope;

    /// The next event, and the interrupts.
    fn status(&self) -> (Time, u32);
}

impl<P: Peripheral + Clone> Block for P {
    fn load(&mut self, offset: u32, cx: &mut Context) -> Result<(u32, Reading), Unmodelled> {
        let value = self.read(offset, cx)?;
        let reading = match self.is_volatile(offset) {
            false => Reading::Steady,
            true if self.running_count(offset, cx.now).is_some() => Reading::Count,
            true => Reading::Volatile,
        };
        Ok((value, reading))
    }

    fn scope(&self, offset: u32, value: u32, pads: &Pads) -> StoreScope {
        match self.repeats_pads(offset, value, pads) {
            true => StoreScope::Nothing,
            false => self.store_scope(offset, value),
        }
    }

    fn status(&self) -> (Time, u32) {
        (self.next_event(), self.interrupts())
    }
}

dyn_clone::clone_trait_object!(Block);

/// A fetch or a load that the cache could not serve.
#[derive(Clone, Copy, Debug)]
pub struct CacheError {
    pub core: usize,
    pub address: u32,
    /// Whether the address is on the instruction bus.
    pub is_code: bool,
    pub refusal: FlashRefusal,
}

/// What resets a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reset {
    /// Its own reset line.
    Line,
    /// The start of a deep sleep.
    PowerDown,
    Chip(ResetCause),
}

/// What another load would give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Steady,
    Count,
    Volatile,
}

/// A loop is skipped if it makes only the last three kinds of store.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum StoreScope {
    /// It may move an event, an interrupt or a pad.
    Chip,
    /// It may move the block's own event and interrupts, and asks for nothing.
    Status,
    /// It changes only what the block holds.
    Block,
    /// It changes only that register, which then reads as the value.
    Register,
    /// At most, it copies a count into two registers. It holds up the core for this long.
    Latch(Time),
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Latch {
    pub clock: Clock,
    /// The offsets of its words.
    pub low: u32,
    pub high: u32,
}
