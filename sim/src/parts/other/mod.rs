//! Passive parts, logic, storage, clocks and instruments.

mod ds1307;
mod input_register;
mod logic_analyzer;
mod mfrc522;
mod resistor;
mod sd_card;
mod shift_register;

use super::PartType;

pub const TYPES: &[PartType] = &[
    ds1307::TYPE,
    input_register::TYPE,
    logic_analyzer::TYPE,
    mfrc522::TYPE,
    resistor::TYPE,
    sd_card::TYPE,
    shift_register::TYPE,
];
