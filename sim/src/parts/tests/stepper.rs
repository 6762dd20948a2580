use crate::circuit::Drive::{Push, Wave as Square};
use crate::circuit::Wave;
use crate::event::EventKind;
use crate::testing::Breadboard;
use crate::time::Time;

const STEP: usize = 0;
const DIR: usize = 1;
const MS: [usize; 3] = [2, 3, 4];
const ENABLE: usize = 5;
const SLEEP: usize = 6;

/// As Wokwi's manual wires it.
const COILS: &str = "m:B--d:1B m:B+-d:1A m:A+-d:2A m:A--d:2B";
const AWAKE: &str = "d:RESET-d:SLEEP";

fn driven(motor: &str, wires: &[&str]) -> Breadboard {
    let logic = "d:VDD-esp:3V3.1 d:GND.2-esp:GND.1 d:STEP-esp:0 d:DIR-esp:1 \
                 d:MS1-esp:2 d:MS2-esp:3 d:MS3-esp:4 d:ENABLE-esp:5 d:SLEEP-esp:6";
    let wires = format!("{logic} {}", wires.join(" "));
    let mut rig = Breadboard::new(&format!("d=a4988 m={motor}"), &wires);
    rig.set(DIR, Push(true));
    rig
}

/// The angle and the steps, after so many pulses.
fn after(rig: &mut Breadboard, pulses: usize) -> Vec<f64> {
    (0..pulses).for_each(|_| rig.pulse(STEP));
    rig.part("m").states()
}

#[test]
fn each_step_mode_takes_its_own_number_of_pulses_for_a_turn() {
    for (mode, pulses) in [(0, 200), (1, 400), (2, 800), (3, 1600), (7, 3200)] {
        let mut rig = driven("stepper-motor", &[COILS, AWAKE]);
        for (bit, pad) in MS.into_iter().enumerate() {
            rig.set(pad, Push(mode >> bit & 1 != 0));
        }
        assert_eq!(after(&mut rig, 1)[1], 200.0 / pulses as f64);
        assert_eq!(after(&mut rig, pulses - 1), [360.0, 200.0]);
        let back = after(rig.set(DIR, Push(false)), pulses * 5 / 4);
        assert_eq!(back, [-90.0, -50.0]);
    }
}

#[test]
fn a_gear_slows_the_shaft_and_a_swapped_coil_reverses_it() {
    let swapped = "m:B--d:1A m:B+-d:1B m:A+-d:2A m:A--d:2B";
    let mut rig = driven("stepper-motor,gearRatio=2:1", &[swapped, AWAKE]);
    assert_eq!(after(&mut rig, 100), [-90.0, -100.0]);
    let mut rig = driven("stepper-motor", &["m:B--d:1B m:B+-d:1A", AWAKE]);
    assert!(after(&mut rig, 100)[1].abs() <= 2.0, "one coil is open");
}

#[test]
fn a_driver_that_is_disabled_asleep_or_in_reset_moves_nothing() {
    for (pad, level) in [(ENABLE, true), (SLEEP, false)] {
        let mut rig = driven("stepper-motor", &[COILS, AWAKE]);
        assert_eq!(after(rig.set(pad, Push(level)), 8)[1], 0.0);
        assert_eq!(after(rig.set(pad, Push(!level)), 8)[1], 8.0);
    }
    let mut rig = driven("stepper-motor", &[COILS]);
    assert_eq!(after(&mut rig, 8)[1], 0.0);
    let events = rig.events();
    assert!(matches!(&events[..], [EventKind::Warning(text)] if text.contains("`RESET` floats")));
}

#[test]
fn a_square_wave_takes_a_step_in_each_period() {
    let mut rig = driven("stepper-motor", &[COILS, AWAKE]);
    let (period, high) = (Time::millis(2), Time::micros(10));
    rig.pass(Time::millis(1));
    (rig.set(STEP, Square(Wave { period, high }))).pass(Time::millis(100));
    rig.set(STEP, Push(false)).pass(Time::millis(100));
    assert_eq!(after(&mut rig, 0)[1], 50.0);
}
