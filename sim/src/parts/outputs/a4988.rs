//! The A4988 stepper driver. It gives each coil its share of the current as a duty cycle.

use std::f64::consts::TAU;

use crate::circuit::{Drive, Level, Part, Pins, Wave};
use crate::parts::PartType;
use crate::time::Time;

pub const TYPE: PartType = PartType {
    names: &["wokwi-a4988"],
    pins: &[
        "VDD", "GND.1", "GND.2", "STEP", "DIR", "ENABLE", "RESET", "SLEEP", "MS1", "MS2", "MS3",
        "1A", "1B", "2A", "2B", "VMOT",
    ],
    power_pins: &["VDD", "GND.1"],
    build: |_| Ok(Box::new(A4988::new())),
};

const VDD: usize = 0;
const GND: usize = 1;
const STEP: usize = 2;
const DIR: usize = 3;
const ENABLE: usize = 4;
const RESET: usize = 5;
const SLEEP: usize = 6;
const MS: [usize; 3] = [7, 8, 9];
const COIL_1: [usize; 2] = [10, 11];
const COIL_2: [usize; 2] = [12, 13];

/// The translator counts sixteenths of a step, and its currents repeat after four steps.
const FULL_STEP: i32 = 16;
const CYCLE: i32 = 4 * FULL_STEP;
const HOME: i32 = FULL_STEP / 2;
const CHOPPER_PERIOD: Time = Time::micros(30);
/// `STEP` must be high for 1 µs, and low for as long.
const SHORTEST_PERIOD: Time = Time::micros(2);

#[derive(Clone)]
struct A4988 {
    phase: i32,
    step_was_high: bool,
    /// The next rising edge, while `STEP` carries a square wave.
    next_edge: Time,
    has_warned: bool,
}

impl A4988 {
    fn new() -> Self {
        Self {
            phase: HOME,
            step_was_high: false,
            next_edge: Time::NEVER,
            has_warned: false,
        }
    }

    fn step_rose(&mut self, pins: &Pins) -> bool {
        let (is_high, was_due) = (pins.is_high(STEP), self.next_edge <= pins.now);
        let was_high = std::mem::replace(&mut self.step_was_high, is_high);
        let had_wave = std::mem::replace(&mut self.next_edge, Time::NEVER) != Time::NEVER;
        match pins.level(STEP) {
            Level::Wave(Wave { period, .. }) if period < SHORTEST_PERIOD => false,
            Level::Wave(Wave { period, .. }) => {
                self.next_edge = period * (pins.now.ticks(period) + 1);
                was_due || !had_wave && is_high && !was_high
            }
            _ => is_high && !was_high,
        }
    }

    /// Goes to the next position that the step mode has.
    fn step(&mut self, pins: &Pins) {
        let size = match MS.map(|pin| pins.is_high(pin)) {
            [false, false, _] => FULL_STEP,
            [true, false, _] => FULL_STEP / 2,
            [false, true, _] => FULL_STEP / 4,
            [true, true, false] => FULL_STEP / 8,
            [true, true, true] => 1,
        };
        let way = if pins.is_high(DIR) { 1 } else { -1 };
        let past = (way * (self.phase - HOME)).rem_euclid(size);
        self.phase = (self.phase + way * (size - past)).rem_euclid(CYCLE);
    }
}

/// `current` is from -1 to 1, and `None` switches the bridge off.
fn drive_coil([a, b]: [usize; 2], current: Option<f64>, pins: &mut Pins) {
    for (pin, sign) in [(a, 1.0), (b, -1.0)] {
        let drive = current.map_or(Drive::Open, |current| {
            let period = CHOPPER_PERIOD;
            // Whole nanoseconds, so that the last bit of a host's sine cannot matter.
            match Time::nanos((sign * current * period.ticks(Time::nanos(1)) as f64).round() as u64)
            {
                Time::ZERO => Drive::Push(false),
                CHOPPER_PERIOD => Drive::Push(true),
                high => Drive::Wave(Wave { period, high }),
            }
        });
        pins.drive(pin, drive);
    }
}

impl Part for A4988 {
    fn update(&mut self, pins: &mut Pins) {
        let powered = pins.has_power(VDD, GND);
        for pin in MS.into_iter().chain([ENABLE]) {
            pins.drive(pin, Drive::Pull(false));
        }
        pins.drive(SLEEP, Drive::Pull(true).when(powered));
        let rose = self.step_rose(pins);
        let runs = powered && pins.is_high(RESET) && pins.is_high(SLEEP);
        if !runs {
            self.phase = HOME;
        } else if rose {
            self.step(pins);
        }
        if rose
            && powered
            && !pins.is_wired(RESET)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            pins.warn("it takes no step while `RESET` floats; wire that to `SLEEP`");
        }
        let is_on = runs && !pins.is_high(ENABLE);
        let (sine, cosine) = (TAU * f64::from(self.phase) / f64::from(CYCLE)).sin_cos();
        drive_coil(COIL_1, is_on.then_some(sine), pins);
        drive_coil(COIL_2, is_on.then_some(cosine), pins);
    }

    fn next_event(&self) -> Time {
        self.next_edge
    }
}
