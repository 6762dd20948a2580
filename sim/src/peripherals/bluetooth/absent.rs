//! For a chip whose controller is not modelled. This tells the user so, and keeps the controller's
//! clock and its sleep going, without which its driver would hang and the rest of the firmware with
//! it. The timer that starts events never fires, so the driver keeps them waiting.

use std::ops::Range;

use super::clock::{SLOT, Stamp};
use super::registers::{
    CLKNCNT, FINETIMECNT, INTACK, INTCNTL, INTSTAT, REQUESTS, RWBLECNTL, SAMP, VERSION,
};
use super::sleep::SleepTimer;
use crate::bits::{bit, when};
use crate::event::EventKind;
use crate::interconnect::{Context, Peripheral, Reset, Unmodelled};
use crate::peripherals::common::InterruptFlags;
use crate::time::Time;

const SLEEP_TIMER: Range<u32> = 0x30..0x40;
/// Of the low-power clock that ESP-IDF chooses. With a slower one, the core wakes early.
const SLEEP_CYCLE: Time = Time::micros(2);
const SLOT_STARTED: u32 = bit(0);
const WOKEN: u32 = bit(2);

const WARNING: &str = "the firmware is starting Bluetooth, which is not modelled: \
    nothing is sent or received";

/// The user is warned once, however often the firmware starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Warning {
    is_given: bool,
}

impl Warning {
    pub fn is_given(&self) -> bool {
        self.is_given
    }

    pub fn give(&mut self, cx: &mut Context) {
        if !std::mem::replace(&mut self.is_given, true) {
            let warning = EventKind::Warning(WARNING.to_owned());
            cx.outside.report(cx.now, warning);
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Absent {
    version: u32,
    warning: Warning,
    control: u32,
    sample: Stamp,
    sleep: SleepTimer,
    flags: InterruptFlags,
    /// While its interrupt is enabled.
    next_slot: Time,
}

impl Absent {
    /// The driver asserts that the core has this version.
    pub fn new(version: u32) -> Self {
        Self {
            version,
            warning: Warning::default(),
            control: 0,
            sample: Stamp::default(),
            sleep: SleepTimer::default(),
            flags: InterruptFlags::default(),
            next_slot: Time::NEVER,
        }
    }

    /// For a second core, which is never started without the first.
    pub fn without_warning(mut self) -> Self {
        self.warning.is_given = true;
        self
    }

    fn plan_slot(&mut self, now: Time) {
        self.next_slot = match self.flags.enabled & SLOT_STARTED {
            0 => Time::NEVER,
            _ => SLOT * (now.ticks(SLOT) + 1),
        };
    }
}

impl Peripheral for Absent {
    fn read(&mut self, offset: u32, cx: &mut Context) -> Result<u32, Unmodelled> {
        Ok(match offset {
            RWBLECNTL => self.control,
            VERSION => self.version,
            CLKNCNT => self.sample.half_slots,
            FINETIMECNT => self.sample.fine,
            INTCNTL => self.flags.enabled,
            INTSTAT => self.flags.status(),
            _ if SLEEP_TIMER.contains(&offset) => {
                self.sleep.read(offset - SLEEP_TIMER.start, cx.now)?
            }
            _ => return Err(Unmodelled),
        })
    }

    fn write(&mut self, offset: u32, value: u32, cx: &mut Context) -> Result<(), Unmodelled> {
        match offset {
            RWBLECNTL => self.control = value & !REQUESTS.mask(),
            // Wi-Fi's driver may write other registers here, but only Bluetooth's asks the time.
            CLKNCNT if value & SAMP != 0 => {
                self.sample = Stamp::at(cx.now);
                self.warning.give(cx);
            }
            INTCNTL => {
                self.flags.enabled = value;
                self.plan_slot(cx.now);
            }
            INTACK => self.flags.raw &= !value,
            _ if SLEEP_TIMER.contains(&offset) => {
                (self.sleep).write(offset - SLEEP_TIMER.start, value, SLEEP_CYCLE, cx.now)?
            }
            _ => return Err(Unmodelled),
        }
        Ok(())
    }

    fn is_volatile(&self, offset: u32) -> bool {
        SleepTimer::is_volatile(offset.wrapping_sub(SLEEP_TIMER.start))
    }

    fn next_event(&self) -> Time {
        self.next_slot.min(self.sleep.next_event())
    }

    fn update(&mut self, cx: &mut Context) {
        self.flags.raw |=
            when(self.sleep.update(cx.now), WOKEN) | when(self.next_slot <= cx.now, SLOT_STARTED);
        self.plan_slot(cx.now);
    }

    fn interrupts(&self) -> u32 {
        (self.flags.status() != 0).into()
    }

    fn reset(&mut self, _: Reset, _: &mut Context) {
        *self = Self {
            warning: self.warning.clone(),
            ..Self::new(self.version)
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::BlockRig;

    #[test]
    fn the_driver_is_woken_from_its_sleep_and_then_told_of_the_next_slot() {
        let mut rig = BlockRig::new(Absent::new(0));
        rig.write(SLEEP_TIMER.start + 4, 500);
        rig.write(SLEEP_TIMER.start, 7);
        for (source, micros) in [(WOKEN, 1000), (SLOT_STARTED, 1250)] {
            rig.write(INTCNTL, source);
            assert_eq!(
                (rig.block.interrupts(), rig.block.next_event()),
                (0, Time::micros(micros))
            );
            rig.now = Time::micros(micros);
            rig.with(|block, cx| block.update(cx));
            assert_eq!((rig.block.interrupts(), rig.read(INTSTAT)), (1, source));
            rig.write(INTACK, source);
        }
    }

    #[test]
    fn the_driver_gets_the_time_and_the_user_one_warning() {
        let mut rig = BlockRig::new(Absent::new(0));
        rig.write(RWBLECNTL, REQUESTS.mask());
        assert_eq!(rig.outside.events, []);
        rig.write(CLKNCNT, SAMP);
        rig.now = Time::micros(1000);
        rig.write(CLKNCNT, SAMP);
        // Three half slots of 312.5 microseconds, and 125 ticks.
        assert_eq!(
            [RWBLECNTL, CLKNCNT, FINETIMECNT].map(|at| rig.read(at)),
            [0, 3, 624 - 125]
        );
        assert_eq!(rig.outside.events, [EventKind::Warning(WARNING.to_owned())]);
    }
}
