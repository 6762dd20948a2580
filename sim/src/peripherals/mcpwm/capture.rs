//! The capture timer, and the three channels that note its count at an edge.

use super::*;
use crate::peripherals::common::Counter;

pub const TIMER_CFG: u32 = 0x0e8;
const TIMER_PHASE: u32 = 0x0ec;
/// These two are the first channel's.
pub const CH_CFG: u32 = 0x0f0;
pub const CH: u32 = 0x0fc;
pub const STATUS: u32 = 0x108;

pub const TIMER_EN: u32 = bit(0);
const SYNCI_EN: u32 = bit(1);
const SYNCI_SEL: Field = Field(4, 2);
const SYNC_SW: u32 = bit(5);
pub const EN: u32 = bit(0);
pub const ON_FALLING: u32 = bit(1);
pub const ON_RISING: u32 = bit(2);
const PRESCALE: Field = Field(10, 3);
const IN_INVERT: u32 = bit(11);
const SW: u32 = bit(12);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Capture {
    timer: Counter,
    levels: [bool; 3],
    /// Rising edges since a prescaler last passed one.
    edges: [u32; 3],
}

impl Capture {
    /// `levels` has a bit for each input. Returns the interrupts to raise.
    pub fn update(
        &mut self,
        registers: &mut Registers,
        levels: u32,
        sync_sources: u32,
        cx: &Context,
    ) -> u32 {
        let now = cx.instant();
        (self.timer).set_tick(
            registers
                .has(TIMER_CFG, TIMER_EN)
                .then(|| cx.function_clock_or(cx.apb_period())),
            now,
        );
        let syncs = registers.take(TIMER_CFG, SYNC_SW)
            || sync_sources & bit(registers.field(TIMER_CFG, SYNCI_SEL)) != 0;
        if syncs && registers.has(TIMER_CFG, SYNCI_EN) {
            self.timer.load(registers[TIMER_PHASE].into(), now);
        }
        let mut raised = 0;
        for (index, (before, edges)) in (0..).zip(self.levels.iter_mut().zip(&mut self.edges)) {
            let config = registers[CH_CFG + 4 * index];
            let level = (levels & bit(index) != 0) != (config & IN_INVERT != 0);
            let has_edge = std::mem::replace(before, level) != level;
            if has_edge && level {
                *edges = (*edges + 1) % (PRESCALE.of(config) + 1);
            }
            let is_wanted = *edges == 0 && config & if level { ON_RISING } else { ON_FALLING } != 0;
            if (registers.take(CH_CFG + 4 * index, SW) || has_edge && is_wanted) && config & EN != 0
            {
                registers[CH + 4 * index] = self.timer.count(now) as u32;
                registers[STATUS] = registers[STATUS] & !bit(index) | when(!level, bit(index));
                raised |= CAP_INT << index;
            }
        }
        raised
    }
}
