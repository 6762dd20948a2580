//! The registers of the ESP32's timer groups. Each has a third timer, LACT, by which firmware tells
//! the time. The timers count to 54 bits, as those of later chips do, and not to 64.

use super::RC_FAST;
use crate::bits::{Field, bit, when};
use crate::chips::forward::forward;
use crate::interconnect::{Context, Latch, Peripheral, Reset, StoreScope, Unmodelled};
use crate::peripherals::common::PLL_80M;
use crate::peripherals::common::watchdog::WRITE_KEY;
use crate::peripherals::timer_group::timer::{self, Timer};
use crate::peripherals::timer_group::{self as shared, WDTCONFIG0, WDTCONFIG1, WDTWPROTECT};
use crate::time::Time;

const T0CONFIG: u32 = 0x00;
const T1CONFIG: u32 = timer::SIZE;
pub const WDTCONFIG2: u32 = 0x50;
pub const LACTCONFIG: u32 = 0x70;
/// From here on, LACT's registers lie as a timer's do beyond its `CONFIG`.
pub const LACTRTC: u32 = 0x74;
const LACTLO: u32 = 0x78;
const LACTUPDATE: u32 = LACTRTC + timer::UPDATE;
const INT_ENA: u32 = 0x98;
pub const INT_RAW: u32 = 0x9c;
const INT_ST: u32 = 0xa0;
pub const INT_CLR: u32 = 0xa4;

pub const LEVEL_INT_EN: u32 = bit(11);
pub const WDT_LEVEL_INT_EN: u32 = bit(21);
/// The bits of a timer's configuration that later chips lack, or use for something else.
const TIMER_OWN: u32 = Field(12, 11).mask() | Field(9, 7).mask();
const WDT_OWN: u32 = Field(22, 21).mask();

/// In the order of their interrupts: the register that configures each, its bits that are the
/// ESP32's own, and the one that enables its level interrupt. The next one enables its edge interrupt.
const SOURCES: [(u32, u32, u32); 4] = [
    (T0CONFIG, TIMER_OWN, LEVEL_INT_EN),
    (T1CONFIG, TIMER_OWN, LEVEL_INT_EN),
    (WDTCONFIG0, WDT_OWN, WDT_LEVEL_INT_EN),
    (LACTCONFIG, TIMER_OWN, LEVEL_INT_EN),
];
pub const LACT_INT: u32 = bit(3);
/// To break a livelock of this revision's caches, ESP-IDF has TIMG1's watchdog interrupt after so
/// short a time. It counts those interrupts, and panics only when its real time-out has passed.
const LIVELOCK_TIMEOUT: Time = Time::millis(20);

/// Its interrupts are the four of level, and then the four of edge. `INT_ENA` masks none of them.
#[derive(Clone)]
pub struct TimerGroup {
    group: shared::TimerGroup,
    number: usize,
    lact: Timer,
    has_lact_fired: bool,
    apb_period: Option<Time>,
    own_bits: [u32; 4],
    interrupt_enables: u32,
}

fn source_at(offset: u32) -> Option<usize> {
    SOURCES.iter().position(|source| source.0 == offset)
}

impl TimerGroup {
    pub fn new(number: usize) -> Self {
        Self {
            group: shared::TimerGroup::new(number, 2).with_divided_rc_fast(RC_FAST * 256),
            number,
            lact: Timer::new(),
            has_lact_fired: false,
            apb_period: None,
            own_bits: [0, 0, 0, 0x300],
            interrupt_enables: 0,
        }
    }

    fn raw(&self) -> u32 {
        self.group.raised() | when(self.has_lact_fired, LACT_INT)
    }

    /// The sources whose level interrupt is enabled, or with `1` their edge interrupt.
    fn enabled(&self, shift: u32) -> u32 {
        let is_enabled = |index: usize| self.own_bits[index] & SOURCES[index].2 << shift != 0;
        (0..SOURCES.len())
            .map(|index| when(is_enabled(index), 1 << index))
            .sum()
    }

    fn configure(&mut self, index: usize, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        let (offset, own, _) = SOURCES[index];
        if offset == WDTCONFIG0 && self.group.read(WDTWPROTECT, cx)? != WRITE_KEY {
            return Ok(());
        }
        self.own_bits[index] = value & own;
        match offset {
            LACTCONFIG => (self.lact).write(timer::CONFIG, value & !own, self.apb_period, cx.now),
            _ => self.group.write(offset, value & !own, cx)?,
        }
        self.choose_crash_signs(cx)
    }

    /// The shared block takes its watchdog's interrupt for a crash while that is enabled.
    fn choose_crash_signs(&mut self, cx: &mut Context) -> Result<(), Unmodelled> {
        let prescaler = self.group.read(WDTCONFIG1, cx)? >> 16;
        let first_stage = PLL_80M * prescaler.into() * self.group.read(WDTCONFIG2, cx)?.into();
        let is_routine = self.number == 1 && first_stage <= LIVELOCK_TIMEOUT;
        let enabled = when(!is_routine, self.enabled(0) | self.enabled(1));
        self.group.write(shared::INT_ENA, enabled, cx)
    }
}

impl Peripheral for TimerGroup {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        let value = match offset {
            ..LACTCONFIG => self.group.read(offset, cx)?,
            LACTCONFIG => self.lact.read(timer::CONFIG),
            LACTLO..INT_ENA => self.lact.read(offset - LACTRTC),
            INT_ENA => self.interrupt_enables,
            INT_RAW => self.raw(),
            INT_ST => self.raw() & self.interrupt_enables,
            INT_CLR => 0,
            _ => return Err(Unmodelled),
        };
        Ok(value | source_at(offset).map_or(0, |index| self.own_bits[index]))
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            _ if let Some(index) = source_at(offset) => self.configure(index, value, cx)?,
            WDTCONFIG1 | WDTCONFIG2 => {
                self.group.write(offset, value, cx)?;
                self.choose_crash_signs(cx)?;
            }
            ..LACTCONFIG => self.group.write(offset, value, cx)?,
            LACTLO..INT_ENA => (self.lact).write(offset - LACTRTC, value, self.apb_period, cx.now),
            INT_ENA => self.interrupt_enables = value,
            INT_CLR => {
                self.has_lact_fired &= value & LACT_INT == 0;
                self.group.write(shared::INT_CLR, value, cx)?;
            }
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn store_scope(&self, offset: u32, value: u32) -> StoreScope {
        match offset {
            _ if source_at(offset).is_some() => StoreScope::Status,
            ..LACTCONFIG => self.group.store_scope(offset, value),
            // The real one latches at its next tick, and drivers read until the count has changed.
            LACTUPDATE => StoreScope::Latch(self.lact.tick()),
            LACTLO..INT_ENA => self.lact.store_scope(offset - LACTRTC, value),
            INT_CLR if value & self.raw() == 0 => StoreScope::Block,
            _ => StoreScope::Status,
        }
    }

    fn latch(&self, offset: u32, value: u32, at: Time) -> Option<Latch> {
        match offset {
            LACTLO.. => Some(self.lact.latch(LACTRTC, at)),
            _ => self.group.latch(offset, value, at),
        }
    }

    fn update(&mut self, cx: &mut Context) {
        self.group.update(cx);
        self.has_lact_fired |= self.lact.advance(cx.now);
    }

    fn next_event(&self) -> Time {
        self.group.next_event().min(self.lact.alarm_at())
    }

    fn interrupts(&self) -> u32 {
        self.raw() & self.enabled(0) | (self.raw() & self.enabled(1)) << SOURCES.len()
    }

    fn set_clock(&mut self, apb_period: Option<Time>, now: Time) {
        self.group.set_clock(apb_period, now);
        self.apb_period = apb_period;
        self.lact.set_clock(apb_period, now);
    }

    fn reset(&mut self, by: Reset, cx: &mut Context) {
        self.group.reset(by, cx);
        *self = Self {
            group: std::mem::take(&mut self.group),
            ..Self::new(self.number)
        };
    }

    forward!(group: has_running_watchdog, guard_boot);
}
