//! Parts that light up, sound or move.

mod a4988;
mod bar_graph;
mod buzzer;
mod led;
mod neopixel;
mod relay;
mod rgb_led;
mod servo;
mod stepper;

use super::PartType;

pub const TYPES: &[PartType] = &[
    a4988::TYPE,
    bar_graph::TYPE,
    buzzer::TYPE,
    led::TYPE,
    neopixel::MATRIX,
    neopixel::OLD_MATRIX,
    neopixel::RING,
    neopixel::SINGLE,
    neopixel::STRIP,
    relay::BARE,
    relay::MODULE,
    rgb_led::TYPE,
    servo::TYPE,
    stepper::TYPE,
];
