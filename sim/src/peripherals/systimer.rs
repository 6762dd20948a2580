//! SYSTIMER: two 52-bit counters at 16 MHz, and three comparators.

use shakedown_cpu::Clock;

use super::common::{Counter, InterruptFlags, word_index};
use crate::bits::{Field, bit, join};
use crate::interconnect::{Context, Latch, Peripheral, Reset, StoreScope, Unmodelled};
use crate::time::Time;

const CONF: u32 = 0x00;
const UNIT_OP: u32 = 0x04;
/// This and the other pairs have their high word first.
const UNIT_LOAD_VALUE: u32 = 0x0c;
const TARGET_VALUE: u32 = 0x1c;
const TARGET_CONF: u32 = 0x34;
const UNIT_VALUE: u32 = 0x40;
const COMP_LOAD: u32 = 0x50;
const UNIT_LOAD: u32 = 0x5c;
const INT_ENA: u32 = 0x64;
const INT_RAW: u32 = 0x68;
const INT_CLR: u32 = 0x6c;
const INT_ST: u32 = 0x70;

const TARGET_WORK_EN: [u32; 3] = [bit(24), bit(23), bit(22)];
const UNIT_WORK_EN: [u32; 2] = [bit(30), bit(29)];
const VALUE_VALID: u32 = bit(29);
const UPDATE: u32 = bit(30);
const PERIOD: Field = Field(25, 0);
const PERIOD_MODE: u32 = bit(30);
const TIMER_UNIT_SEL: Field = Field(31, 31);
const HIGH_WORD: Field = Field(19, 0);
const ALL_TARGETS: u32 = 0b111;
const TICK: Time = Time::hertz(16_000_000);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Systimer {
    conf: u32,
    units: [Counter; 2],
    load_values: [u32; 4],
    latched: [u32; 4],
    target_values: [u32; 6],
    target_confs: [u32; 3],
    /// The count at which each comparator fires next.
    armed: [Option<u64>; 3],
    /// The crystal is off, because the chip sleeps.
    is_stopped: bool,
    flags: InterruptFlags,
}

fn pair(words: &[u32], index: usize) -> u64 {
    join(HIGH_WORD.of(words[2 * index]), words[2 * index + 1])
}

impl Systimer {
    pub fn new(now: Time) -> Self {
        let mut timer = Self::default();
        timer.configure(0x4600_0000, now);
        timer
    }

    fn unit_of(&self, target: usize) -> &Counter {
        &self.units[TIMER_UNIT_SEL.of(self.target_confs[target]) as usize]
    }

    fn period(&self, target: usize) -> Option<u64> {
        let conf = self.target_confs[target];
        (conf & PERIOD_MODE != 0).then(|| PERIOD.of(conf).max(1).into())
    }

    fn fires_at(&self, target: usize) -> Time {
        match self.armed[target] {
            Some(due) if self.conf & TARGET_WORK_EN[target] != 0 => {
                self.unit_of(target).reaches(due)
            }
            _ => Time::NEVER,
        }
    }

    fn arm(&mut self, target: usize, now: Time) {
        self.armed[target] = Some(match self.period(target) {
            Some(period) => self.unit_of(target).count(now) + period,
            None => pair(&self.target_values, target),
        });
    }

    fn configure(&mut self, conf: u32, now: Time) {
        let started = conf & !std::mem::replace(&mut self.conf, conf);
        for (unit, enable) in self.units.iter_mut().zip(UNIT_WORK_EN) {
            unit.set_tick(
                (conf & enable != 0 && !self.is_stopped).then_some(TICK),
                now,
            );
        }
        for (target, enable) in TARGET_WORK_EN.into_iter().enumerate() {
            if started & enable != 0 && self.period(target).is_some() {
                self.arm(target, now);
            }
        }
    }
}

impl Peripheral for Systimer {
    fn read(&mut self, offset: u32, _: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            CONF => self.conf,
            UNIT_OP..UNIT_LOAD_VALUE => VALUE_VALID,
            UNIT_LOAD_VALUE..TARGET_VALUE => self.load_values[word_index(offset, UNIT_LOAD_VALUE)],
            TARGET_VALUE..TARGET_CONF => self.target_values[word_index(offset, TARGET_VALUE)],
            TARGET_CONF..UNIT_VALUE => self.target_confs[word_index(offset, TARGET_CONF)],
            UNIT_VALUE..COMP_LOAD => self.latched[word_index(offset, UNIT_VALUE)],
            COMP_LOAD..INT_ENA | INT_CLR => 0,
            INT_ENA => self.flags.enabled,
            INT_RAW => self.flags.raw,
            INT_ST => self.flags.status(),
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            CONF => self.configure(value, cx.now),
            UNIT_OP..UNIT_LOAD_VALUE if value & UPDATE != 0 => {
                let unit = word_index(offset, UNIT_OP);
                let count = self.units[unit].count(cx.now);
                self.latched[2 * unit] = HIGH_WORD.of((count >> 32) as u32);
                self.latched[2 * unit + 1] = count as u32;
            }
            UNIT_LOAD_VALUE..TARGET_VALUE => {
                self.load_values[word_index(offset, UNIT_LOAD_VALUE)] = value;
            }
            TARGET_VALUE..TARGET_CONF => {
                self.target_values[word_index(offset, TARGET_VALUE)] = value
            }
            TARGET_CONF..UNIT_VALUE => {
                let target = word_index(offset, TARGET_CONF);
                let before = std::mem::replace(&mut self.target_confs[target], value);
                // ESP-IDF makes its tick periodic only after it has armed and enabled it.
                if value & !before & PERIOD_MODE != 0 {
                    self.arm(target, cx.now);
                }
            }
            COMP_LOAD..UNIT_LOAD if value & 1 != 0 => {
                self.arm(word_index(offset, COMP_LOAD), cx.now)
            }
            UNIT_LOAD..INT_ENA if value & 1 != 0 => {
                let unit = word_index(offset, UNIT_LOAD);
                self.units[unit].load(pair(&self.load_values, unit), cx.now);
            }
            UNIT_OP..UNIT_LOAD_VALUE | COMP_LOAD..INT_ENA => {}
            INT_ENA => self.flags.enabled = value & ALL_TARGETS,
            INT_CLR => self.flags.raw &= !value,
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn store_scope(&self, offset: u32, _: u32) -> StoreScope {
        match offset {
            UNIT_OP..UNIT_LOAD_VALUE => StoreScope::Latch(Time::ZERO),
            UNIT_LOAD_VALUE..TARGET_CONF => StoreScope::Block,
            _ => StoreScope::Status,
        }
    }

    fn latch(&self, offset: u32, value: u32, at: Time) -> Option<Latch> {
        let unit = word_index(offset, UNIT_OP);
        let (mask, high) = (
            join(HIGH_WORD.mask(), u32::MAX),
            UNIT_VALUE + 8 * unit as u32,
        );
        (value & UPDATE != 0).then_some(Latch {
            clock: Clock {
                mask,
                ..self.units[unit].at(at)
            },
            low: high + 4,
            high,
        })
    }

    fn update(&mut self, cx: &mut Context) {
        let now = cx.now;
        for target in 0..3 {
            let Some(due) = self.armed[target].filter(|_| self.fires_at(target) <= now) else {
                continue;
            };
            self.flags.raw |= 1 << target;
            let late = self.unit_of(target).count(now) - due;
            self.armed[target] =
                (self.period(target)).map(|period| due + (late / period + 1) * period);
        }
    }

    fn next_event(&self) -> Time {
        self.fires_at(0).min(self.fires_at(1)).min(self.fires_at(2))
    }

    fn interrupts(&self) -> u32 {
        self.flags.status()
    }

    fn reset(&mut self, _: Reset, cx: &mut Context) {
        *self = Self::new(cx.now);
    }

    fn set_clock(&mut self, apb_period: Option<Time>, now: Time) {
        if std::mem::replace(&mut self.is_stopped, apb_period.is_none()) != self.is_stopped {
            self.configure(self.conf, now);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::BlockRig;

    fn running() -> BlockRig<Systimer> {
        let mut rig = BlockRig::new(Systimer::new(Time::ZERO));
        rig.write(CONF, UNIT_WORK_EN[0] | TARGET_WORK_EN[0]);
        rig
    }

    #[test]
    fn counts_sixteen_to_the_microsecond() {
        let mut rig = running();
        rig.now = Time::millis(300_000);
        rig.write(UNIT_OP, UPDATE);
        assert_eq!(
            join(rig.read(UNIT_VALUE), rig.read(UNIT_VALUE + 4)),
            4_800_000_000
        );
    }

    #[test]
    fn alarm_fired_while_masked_interrupts_once_enabled() {
        let mut rig = running();
        rig.write(TARGET_VALUE + 4, 160);
        rig.write(COMP_LOAD, 1);
        assert_eq!(rig.block.next_event(), Time::micros(10));
        rig.now = Time::micros(10);
        rig.with(Systimer::update);
        assert_eq!(
            (rig.block.interrupts(), rig.block.next_event()),
            (0, Time::NEVER)
        );
        rig.write(INT_ENA, 1);
        assert_eq!(rig.block.interrupts(), 1);
    }

    #[test]
    fn period_starts_when_the_mode_is_set_and_does_not_drift() {
        let mut rig = running();
        rig.write(COMP_LOAD, 1);
        rig.now = Time::micros(5);
        rig.write(TARGET_CONF, PERIOD_MODE | 160);
        assert_eq!(rig.block.next_event(), Time::micros(15));
        rig.now = Time::micros(17);
        rig.with(Systimer::update);
        assert_eq!(rig.block.next_event(), Time::micros(25));
    }
}
