//! Reads what users write, within limits, into a tree whose nodes know their place.

pub mod comparison;
pub mod duration;
pub mod endpoint;
pub mod file;
pub mod limits;
#[cfg(test)]
pub mod manual;
pub mod schema;
pub mod toml;
pub mod values;
pub mod yaml;
