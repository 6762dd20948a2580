//! The parts that a diagram can hold. They know their pins, and nothing of the chip.
//!
//! A new part is a file in the folder of its kind, and a line in that folder's `TYPES`.

mod attributes;
mod contact;
mod custom;
mod displays;
mod divider;
mod inputs;
mod lamps;
mod other;
mod outputs;
mod sensors;
#[cfg(test)]
mod tests;

use crate::circuit::Part;
pub use attributes::Attributes;
use attributes::Quantity;
pub use custom::{ChipDescription, ChipProgram, CustomPart, CustomParts};
pub use custom::{Register, RegisterBus, RegisterTable};
pub use displays::dot_font;

pub fn types() -> impl Iterator<Item = &'static PartType> {
    let kinds = [
        custom::TYPES,
        displays::TYPES,
        inputs::TYPES,
        other::TYPES,
        outputs::TYPES,
        sensors::TYPES,
    ];
    kinds.into_iter().flatten()
}

/// What a diagram means by a type with these attributes.
pub fn find_type(kind: &str, attributes: &Attributes) -> Option<PartType> {
    let known = types().find(|known| known.names.contains(&kind))?;
    Some(displays::on_i2c(known, attributes).unwrap_or(*known))
}

#[derive(Clone, Copy)]
pub struct PartType {
    /// As diagrams spell the type.
    pub names: &'static [&'static str],
    /// Pins that differ only after a dot are legs of one signal, and count as one.
    pub pins: &'static [&'static str],
    /// The supply and the ground, if the part needs them.
    pub power_pins: &'static [&'static str],
    /// Fails with the reason if an attribute is wrong.
    pub build: fn(&Attributes) -> Result<Box<dyn Part>, String>,
}
