//! LP_IO: the low-power system's own GPIO and IO_MUX, for the first eight pads.

use super::alert_core;
use crate::bits::{BitSet, Field, bit, when};
use crate::circuit::{Drive, PadSet};
use crate::interconnect::pads::{PadConfig, RTC_FUNCTIONS};
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::Registers;
use crate::peripherals::io_mux;

/// Each of these three is followed by a register that sets its bits, and one that clears them.
const OUT: u32 = 0x00;
const ENABLE: u32 = 0x0c;
const STATUS: u32 = 0x18;
const W1TS: u32 = 4;
const W1TC: u32 = 8;
const IN: u32 = 0x24;
const PIN0: u32 = 0x28;
/// Laid out as IO_MUX's.
const GPIO0: u32 = 0x48;
const STATUS_INTERRUPT: u32 = 0x68;
const WORDS: usize = 0x78 / 4;

const PINS: u32 = 8;
const PAD_DRIVER_OPEN_DRAIN: u32 = bit(2);
const EDGE_WAKEUP_CLR: u32 = bit(3);
const INT_TYPE: Field = Field(9, 7);
const WAKEUP_ENABLE: u32 = bit(10);

#[derive(Clone, Debug, PartialEq)]
pub struct Io {
    registers: Registers<WORDS>,
    /// The pads that it has taken from IO_MUX.
    taken: u32,
    levels: u32,
    /// The pins that have had the edge that they wake at.
    edges: u32,
}

impl Default for Io {
    fn default() -> Self {
        Self {
            registers: Registers::new(&[]),
            taken: 0,
            levels: 0,
            edges: 0,
        }
    }
}

impl Io {
    pub(super) fn take_pads(&mut self, pads: u32, cx: &mut Context) {
        self.taken = pads;
        for pin in 0..PINS {
            let config = io_mux::decode(self.registers[GPIO0 + 4 * pin]);
            let config = (pads & bit(pin) != 0).then_some(PadConfig {
                function: RTC_FUNCTIONS + config.function,
                ..config
            });
            cx.pads_mut().configure_rtc_pad(pin as usize, config);
        }
    }

    pub(super) fn wakeup_pads(&self) -> PadSet {
        let wakes = |&pin: &u32| self.registers.has(PIN0 + 4 * pin, WAKEUP_ENABLE);
        BitSet((0..PINS).filter(wakes).map(bit).sum::<u32>().into())
    }

    /// Notes which of those pads ask to wake the chip at these levels, and tells whether any does.
    pub(super) fn sense_wakeup(&mut self, levels: PadSet) -> bool {
        let asking = self.triggered(levels.word(0), 0) | self.edges;
        let asking = asking & self.wakeup_pads().word(0);
        self.registers[STATUS] |= asking;
        asking != 0
    }

    pub(super) fn wakes_core(&self) -> bool {
        (self.triggered(self.levels, 0) | self.edges) & self.wakeup_pads().word(0) != 0
    }

    fn triggered(&self, levels: u32, edges: u32) -> u32 {
        let of_pin = |pin| match self.registers.field(PIN0 + 4 * pin, INT_TYPE) {
            1 => edges & levels,
            2 => edges & !levels,
            3 => edges,
            4 => !levels,
            5 => levels,
            _ => 0,
        };
        (0..PINS).map(|pin| of_pin(pin) & bit(pin)).sum()
    }
}

impl Peripheral for Io {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        match offset {
            IN => Ok(self.levels),
            STATUS_INTERRUPT => Ok(self.registers[STATUS]),
            _ => self.registers.get(offset),
        }
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            PIN0..GPIO0 => {
                self.registers[offset] = value & !EDGE_WAKEUP_CLR;
                self.edges &= !when(value & EDGE_WAKEUP_CLR != 0, bit((offset - PIN0) / 4));
            }
            GPIO0..STATUS_INTERRUPT => {
                self.registers[offset] = value;
                self.take_pads(self.taken, cx);
            }
            OUT | ENABLE | STATUS | IN.. => self.registers.set(offset, value)?,
            _ if offset % ENABLE == W1TS => self.registers[offset - W1TS] |= value,
            _ => self.registers[offset - W1TC] &= !value,
        }
        Ok(())
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        let levels = (0..PINS).map(|pin| when(cx.input(pin), bit(pin))).sum();
        let edges = std::mem::replace(&mut self.levels, levels) ^ levels;
        let triggered = self.triggered(levels, edges) & self.taken;
        self.edges |= triggered & !self.triggered(levels, 0) & self.wakeup_pads().word(0);
        self.registers[STATUS] |= triggered;
        if triggered != 0 {
            alert_core(cx);
        }
    }

    /// Only the low-power core has it.
    fn interrupts(&self) -> u32 {
        self.registers.has(STATUS, bit(PINS) - 1).into()
    }

    fn output(&self, pin: u32) -> Option<Drive> {
        let [is_high, is_enabled] = [OUT, ENABLE].map(|it| self.registers.has(it, bit(pin)));
        let lets_go = is_high && self.registers.has(PIN0 + 4 * pin, PAD_DRIVER_OPEN_DRAIN);
        (is_enabled && !lets_go).then_some(Drive::Push(is_high))
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::default();
        self.take_pads(0, cx);
    }
}
