//! The CST816S touch controller, under one finger. It knows no gestures, and never sleeps.

use super::finger::Finger;
use crate::circuit::Pins;
use crate::circuit::bus::i2c::Registers;
use crate::time::Time;

const ADDRESS: u8 = 0x15;
const FINGER_NUM: u8 = 0x02;
const XPOS_H: u8 = 0x03;
const XPOS_L: u8 = 0x04;
const YPOS_H: u8 = 0x05;
const YPOS_L: u8 = 0x06;
const CHIP_ID: u8 = 0xa7;
const FW_VERSION: u8 = 0xa9;
const FIRST_SETTING: u8 = 0xe5;

const CST816S: u8 = 0xb4;
const LIFT_UP: u8 = 1 << 6;
const CONTACT: u8 = 2 << 6;
/// While it is touched, its interrupt is low for so long in each scan.
const PULSE: Time = Time::millis(1);
const SCAN: Time = Time::millis(10);

#[derive(Clone, Default)]
pub struct Cst816 {
    finger: Finger,
    settings: [u8; (u8::MAX - FIRST_SETTING) as usize + 1],
    /// What the transfer in progress sees.
    point: [u16; 2],
    touched: bool,
}

impl Cst816 {
    /// The controls count from the bottom right of the glass, and the chip from the top left.
    pub fn set_control(&mut self, control: usize, value: f64, glass: (usize, usize), now: Time) {
        let side = [glass.0, glass.1].get(control).copied();
        let value = side.map_or(value, |side| (side - 1) as f64 - value.floor());
        self.finger.set_control(control, value, glass, now);
    }

    /// The level of its interrupt, and when that next changes. A last pulse tells of the lift.
    pub fn interrupt(&self, now: Time) -> (bool, Time) {
        let scan = SCAN * now.ticks(SCAN);
        match scan < self.finger.lifts_at + SCAN && self.finger.lifts_at > Time::ZERO {
            true if now < scan + PULSE => (false, scan + PULSE),
            true => (true, scan + SCAN),
            false => (true, Time::NEVER),
        }
    }
}

impl Registers for Cst816 {
    fn address(&self, _: &Pins) -> u8 {
        ADDRESS
    }

    fn catch_up(&mut self, now: Time) {
        self.touched = now < self.finger.lifts_at;
        if self.touched {
            self.point = self.finger.point;
        }
    }

    fn load(&mut self, register: u8) -> u8 {
        let [[x_high, x_low], [y_high, y_low]] = self.point.map(u16::to_be_bytes);
        match register {
            FINGER_NUM => self.touched.into(),
            XPOS_H => x_high | if self.touched { CONTACT } else { LIFT_UP },
            XPOS_L => x_low,
            YPOS_H => y_high,
            YPOS_L => y_low,
            CHIP_ID => CST816S,
            FW_VERSION => 1,
            FIRST_SETTING.. => self.settings[usize::from(register - FIRST_SETTING)],
            _ => 0,
        }
    }

    fn store(&mut self, register: u8, value: u8, _: Time) {
        if let Some(index) = register.checked_sub(FIRST_SETTING) {
            self.settings[usize::from(index)] = value;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_interrupts_in_each_scan_until_it_has_told_of_the_lift() {
        let mut chip = Cst816::default();
        assert_eq!(chip.interrupt(Time::ZERO), (true, Time::NEVER));
        for (control, value) in [(0, -500.0), (1, 19.0), (3, 15.0)] {
            chip.set_control(control, value, (170, 320), Time::ZERO);
        }
        let report = |chip: &mut Cst816, millis| {
            chip.catch_up(Time::millis(millis));
            [FINGER_NUM, XPOS_H, XPOS_L, YPOS_H, YPOS_L].map(|register| chip.load(register))
        };
        assert_eq!(report(&mut chip, 10), [1, CONTACT, 169, 1, 44]);
        assert_eq!(report(&mut chip, 20), [0, LIFT_UP, 169, 1, 44]);
        let levels = [10, 15, 20, 30].map(|millis| chip.interrupt(Time::millis(millis)).0);
        assert_eq!(levels, [false, true, false, true]);
    }
}
