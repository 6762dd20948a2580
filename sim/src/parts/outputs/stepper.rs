//! A bipolar stepper motor. Its rotor follows the field of its coils at once, and never stalls.
//!
//! A coil's current is the difference between the duty cycles at its ends, so microsteps count.

use std::f64::consts::TAU;

use crate::circuit::{Level, Part, Pins, Role};
use crate::parts::{Attributes, PartType};

pub const TYPE: PartType = PartType {
    names: &["wokwi-stepper-motor"],
    pins: &["A+", "A-", "B+", "B-"],
    power_pins: &[],
    build,
};

const COILS: [[usize; 2]; 2] = [[0, 1], [2, 3]];

const STEPS_PER_TURN: f64 = 200.0;
/// Positions are counted in these.
const MICROSTEPS: i64 = 256;
/// The field turns once in four steps.
const CYCLE: i64 = 4 * MICROSTEPS;
/// Where the rotor lies before it has had a field: as if `A+` and `B-` had been high.
const REST: i64 = -MICROSTEPS / 2;

#[derive(Clone)]
struct Stepper {
    gear_ratio: f64,
    /// Clockwise from where it began.
    position: i64,
    /// The direction of the field that it last followed.
    phase: Option<i64>,
}

fn build(attributes: &Attributes) -> Result<Box<dyn Part>, String> {
    let text = attributes.given("gearRatio").unwrap_or("1:1".to_owned());
    let side =
        |text: &str| (text.trim().parse::<f64>().ok()).filter(|it| (1e-3..=1e6).contains(it));
    let ratio = |(motor, shaft)| -> Option<f64> { Some(side(motor)? / side(shaft)?) };
    let refusal = || format!("`gearRatio` is like \"2:1\", not \"{text}\"");
    Ok(Box::new(Stepper {
        gear_ratio: text.split_once(':').and_then(ratio).ok_or_else(refusal)?,
        position: 0,
        phase: None,
    }))
}

fn duty(level: Level) -> Option<f64> {
    match level {
        Level::Floating => None,
        Level::Low => Some(0.0),
        Level::High => Some(1.0),
        Level::Wave(wave) => Some(wave.high.0 as f64 / wave.period.0 as f64),
    }
}

impl Part for Stepper {
    fn role(&self) -> Role {
        Role::Actuator {
            states: &["angle", "steps"],
        }
    }

    fn update(&mut self, pins: &mut Pins) {
        let [a, b] = COILS.map(|ends| match ends.map(|pin| duty(pins.powered_level(pin))) {
            [Some(plus), Some(minus)] => plus - minus,
            _ => 0.0,
        });
        if a == 0.0 && b == 0.0 {
            return;
        }
        let field = (b.atan2(a) / TAU * CYCLE as f64).round() as i64;
        // A driver powers both coils at once, and its home position is where counting begins.
        let first = if a != 0.0 && b != 0.0 { field } else { REST };
        let phase = self.phase.get_or_insert(first);
        let turn = (field - *phase + CYCLE / 2).rem_euclid(CYCLE) - CYCLE / 2;
        // A field straight against the rotor gives no torque.
        if turn != -CYCLE / 2 {
            (self.position, *phase) = (self.position + turn, field);
        }
    }

    fn states(&self) -> Vec<f64> {
        let steps = self.position as f64 / MICROSTEPS as f64;
        vec![steps * 360.0 / (STEPS_PER_TURN * self.gear_ratio), steps]
    }
}
