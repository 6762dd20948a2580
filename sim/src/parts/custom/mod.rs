//! Parts that users make.

mod chip;
mod registers;
mod serial_peer;

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Attributes, PartType};
use crate::circuit::Part;
pub use chip::{ChipDescription, ChipProgram};
pub use registers::{Register, RegisterBus, RegisterTable};

pub const TYPES: &[PartType] = &[serial_peer::TYPE];

/// A project's own types of part, by the name that follows `chip-` in a diagram.
pub type CustomParts = BTreeMap<String, CustomPart>;

#[derive(Clone)]
#[non_exhaustive]
pub enum CustomPart {
    /// One of Wokwi's custom chips. It gets its program from
    /// [`Diagram::with_program`](crate::Diagram::with_program).
    Chip(Arc<ChipDescription>),
    Registers(Arc<RegisterTable>),
}

impl CustomPart {
    /// What a diagram's type begins with.
    pub const PREFIX: &str = "chip-";

    pub(crate) fn pins(&self) -> Vec<&str> {
        match self {
            Self::Chip(description) => description.pins.iter().map(String::as_str).collect(),
            Self::Registers(table) => registers::pins(table).to_vec(),
        }
    }

    pub(crate) fn build(&self, attributes: &Attributes) -> Result<Box<dyn Part>, String> {
        match self {
            Self::Chip(description) => chip::build(description, attributes),
            Self::Registers(table) => registers::build(table, attributes),
        }
    }
}
