//! MCPWM: three timers, three operators with two outputs each, and three capture channels.
//!
//! Every edge goes over the pads, since the phases of its outputs matter. Its output lines are A and
//! B of each operator. Its input lines are three for sync, three for faults and three to capture.

mod capture;
mod dead_time;
mod fault_handler;
mod operator;
#[cfg(test)]
mod tests;
mod timer;

use super::common::{InterruptFlags, PLL_160M};
use crate::bits::{Field, bit, when};
use crate::circuit::Drive;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::time::Time;
use capture::Capture;
use operator::Operator;
use timer::Timer;

type Registers = super::common::Registers<{ 0x124 / 4 }>;

const CLK_CFG: u32 = 0x000;
const TIMER_SYNCI_CFG: u32 = 0x034;
const OPERATOR_TIMERSEL: u32 = 0x038;
const FAULT_DETECT: u32 = 0x0e4;
const UPDATE_CFG: u32 = 0x10c;
const INT_ENA: u32 = 0x110;
const INT_RAW: u32 = 0x114;
const INT_ST: u32 = 0x118;
const INT_CLR: u32 = 0x11c;

const CLK_PRESCALE: Field = Field(7, 0);
const EXTERNAL_SYNCI_INVERT: Field = Field(11, 9);
const FAULT_EN: Field = Field(2, 0);
const FAULT_POLE: Field = Field(5, 3);
const FAULT_EVENTS: Field = Field(8, 6);
const GLOBAL_UP_EN: u32 = bit(0);
const GLOBAL_FORCE_UP: u32 = bit(1);
/// Each further operator's lie two bits higher.
const OP0_UP_EN: u32 = bit(2);
const OP0_FORCE_UP: u32 = bit(3);
/// Each of these is the first of three.
const STOP_INT: u32 = bit(0);
const TEZ_INT: u32 = bit(3);
const TEP_INT: u32 = bit(6);
const FAULT_INT: u32 = bit(9);
const FAULT_CLR_INT: u32 = bit(12);
const TEA_INT: u32 = bit(15);
const TEB_INT: u32 = bit(18);
const CBC_INT: u32 = bit(21);
const OST_INT: u32 = bit(24);
const CAP_INT: u32 = bit(27);

/// What has just happened to a timer. The bits are those of a register's `UPMETHOD`.
const TEZ: u32 = bit(0);
const TEP: u32 = bit(1);
const SYNC: u32 = bit(2);

/// Whether a shadow register with this `UPMETHOD` takes effect at these events.
fn takes_effect(method: u32, events: u32) -> bool {
    const DISABLED: u32 = bit(3);
    method == 0 || method & DISABLED == 0 && method & events != 0
}

/// Keeps a bit's last value, and tells whether firmware has toggled it.
fn is_toggled(seen: &mut u32, register: u32, bit: u32) -> bool {
    let toggled = (*seen ^ register) & bit;
    *seen ^= toggled;
    toggled != 0
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mcpwm {
    /// The period of the clock that it divides.
    source: Time,
    registers: Registers,
    flags: InterruptFlags,
    timers: [Timer; 3],
    operators: [Operator; 3],
    capture: Capture,
    /// A bit for each of the three.
    syncs: u32,
    faults: u32,
    seen_update_cfg: u32,
}

impl Default for Mcpwm {
    fn default() -> Self {
        let mut registers = Registers::new(&[(UPDATE_CFG, 0x55)]);
        Self {
            source: PLL_160M,
            timers: [0, 1, 2].map(|index| Timer::new(index, &mut registers)),
            operators: [0, 1, 2].map(|index| Operator::new(index, &mut registers)),
            registers,
            flags: InterruptFlags::default(),
            capture: Capture::default(),
            syncs: 0,
            faults: 0,
            seen_update_cfg: 0,
        }
    }
}

impl Mcpwm {
    fn clock(&self) -> Time {
        self.source * (self.registers.field(CLK_CFG, CLK_PRESCALE) + 1).into()
    }

    fn timer_of(&self, operator: usize) -> usize {
        (self.registers[OPERATOR_TIMERSEL] >> (2 * operator) & 3).min(2) as usize
    }

    /// Returns the faults that have just begun.
    fn sense_faults(&mut self, levels: u32) -> u32 {
        let detect = self.registers[FAULT_DETECT];
        let faults = !(levels ^ FAULT_POLE.of(detect)) & FAULT_EN.of(detect);
        let before = std::mem::replace(&mut self.faults, faults);
        self.flags.raw |= (FAULT_INT * (faults & !before)) | (FAULT_CLR_INT * (before & !faults));
        faults & !before
    }

    /// Loads the timers whose source has a pulse. Returns the sources that have one, as bits by
    /// their number in `SYNCISEL`.
    fn synchronise(&mut self, levels: u32, now: Time) -> u32 {
        let selections = self.registers[TIMER_SYNCI_CFG];
        let levels = levels ^ EXTERNAL_SYNCI_INVERT.of(selections);
        let mut sources = (levels & !std::mem::replace(&mut self.syncs, levels)) << 4;
        // A pulse may pass through each timer in turn.
        for index in (0..3).cycle().take(9) {
            let has_input = sources & bit(selections >> (3 * index) & 7) != 0;
            let passes = self.timers[index as usize].synchronise(has_input, &self.registers, now);
            sources |= when(passes, bit(1 + index));
        }
        sources
    }
}

impl Peripheral for Mcpwm {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            _ if let Some(timer) = self.timers.iter().find(|it| it.status_offset() == offset) => {
                timer.status(cx.now)
            }
            FAULT_DETECT => {
                self.registers[offset] & !FAULT_EVENTS.mask() | FAULT_EVENTS.with(self.faults)
            }
            INT_ENA => self.flags.enabled,
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            _ => self.registers.get(offset)?,
        })
    }

    fn write(&mut self, offset: u32, value: u32, _: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            INT_ENA => self.flags.enabled = value,
            INT_CLR => self.flags.raw &= !value,
            _ => self.registers.set(offset, value)?,
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        self.timers.iter().any(|it| it.status_offset() == offset)
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self::default();
    }

    fn updates_after_access(&self) -> bool {
        true
    }

    fn update(&mut self, cx: &mut Context) {
        self.source = cx.function_clock_or(PLL_160M);
        let (now, clock) = (cx.instant(), self.clock());
        let [syncs, faults, captures] =
            [0, 3, 6].map(|first| (0..3).map(|it| when(cx.input(first + it), bit(it))).sum());
        let update_cfg = self.registers[UPDATE_CFG];
        let forces_all = is_toggled(&mut self.seen_update_cfg, update_cfg, GLOBAL_FORCE_UP);
        for timer in &mut self.timers {
            self.flags.raw |= timer.advance(&mut self.registers, clock, forces_all, now);
        }
        let sync_sources = self.synchronise(syncs, now);
        let new_faults = self.sense_faults(faults);
        self.flags.raw |= (self.capture).update(&mut self.registers, captures, sync_sources, cx);
        let mut compares = [[None; 6]; 3];
        for index in 0..3 {
            let timer = self.timer_of(index);
            let enables = GLOBAL_UP_EN | OP0_UP_EN << (2 * index);
            let forces = is_toggled(
                &mut self.seen_update_cfg,
                update_cfg,
                OP0_FORCE_UP << (2 * index),
            );
            let inputs = operator::Inputs {
                timer: &self.timers[timer],
                may_update: update_cfg & enables == enables,
                must_update: forces || forces_all,
                faults: self.faults,
                new_faults,
                clock,
                now,
            };
            let operator = &mut self.operators[index];
            self.flags.raw |= operator.update(&mut self.registers, &inputs);
            compares[timer][2 * index..][..2].copy_from_slice(&operator.compares().map(Some));
        }
        for (timer, compares) in self.timers.iter_mut().zip(compares) {
            timer.plan(compares.into_iter().flatten());
        }
    }

    fn next_event(&self) -> Time {
        let timers = self.timers.iter().map(Timer::next_event);
        (timers.chain(self.operators.iter().map(Operator::next_event))).fold(Time::NEVER, Time::min)
    }

    fn output(&self, line: u32) -> Option<Drive> {
        let operator = &self.operators[line as usize / 2];
        Some(operator.output(line as usize % 2, &self.registers, self.clock()))
    }

    fn interrupts(&self) -> u32 {
        self.flags.any()
    }
}
