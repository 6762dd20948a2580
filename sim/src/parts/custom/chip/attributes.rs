//! A chip's attributes, which the diagram gives and its controls change.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::machine::Arguments;
use super::running::{Running, add, by_handle};
use super::{Context, Result};
use crate::circuit::Control;
use crate::parts::attributes::{Attributes, parse_number};

const STRING_NULL: f64 = 0.0;

#[derive(Clone)]
struct Number {
    name: String,
    default: f64,
    value: f64,
}

#[derive(Clone)]
pub struct Settings {
    /// By name. A string's handle is its place here, counted from 1.
    given: Arc<[(String, String)]>,
    set: BTreeMap<String, f64>,
    /// Those that the program has asked for, by handle.
    numbers: Vec<Number>,
}

impl Settings {
    pub fn new(attributes: &Attributes, controls: &[Control]) -> Result<Self> {
        for Control { name, .. } in controls {
            attributes.any_number(name)?;
        }
        let names = attributes.values.keys();
        let given = names.filter_map(|name| Some((name.clone(), attributes.text(name)?)));
        Ok(Self {
            given: given.collect(),
            set: BTreeMap::new(),
            numbers: Vec::new(),
        })
    }

    /// Known once the program has started.
    pub fn default_of(&self, name: &str) -> Option<f64> {
        Some(self.numbers.iter().find(|it| it.name == name)?.default)
    }

    pub fn set(&mut self, name: &str, value: f64) {
        self.set.insert(name.to_owned(), value);
        let named = self.numbers.iter_mut().filter(|it| it.name == name);
        named.for_each(|it| it.value = value);
    }

    fn first_value(&self, name: &str, default: f64) -> Result<f64> {
        let given = self.given.iter().find(|(known, _)| known == name);
        match (self.set.get(name), given) {
            (Some(&value), _) => Ok(value),
            (_, Some((_, text))) if !text.trim().is_empty() => parse_number(name, text),
            _ => Ok(default),
        }
    }

    fn string(&self, handle: u32) -> &[u8] {
        let entry = self.given.get((handle as usize).wrapping_sub(1));
        entry.map_or(&[], |(_, text)| text.as_bytes())
    }
}

pub fn init(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let (name, settings) = (
        chip.machine.string(given.word(0))?,
        &mut cx.package.settings,
    );
    if let Some(handle) = settings.numbers.iter().position(|it| it.name == name) {
        return Ok(handle as f64);
    }
    let default = given.number(1);
    let value = settings.first_value(&name, default);
    let number = Number {
        value: value.map_err(|reason| format!("has a wrong attribute: {reason}"))?,
        name,
        default,
    };
    add(&mut settings.numbers, number, "attributes").map(f64::from)
}

pub fn read(_: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    Ok(by_handle(&mut cx.package.settings.numbers, given.word(0), "attribute")?.value)
}

pub fn init_string(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let name = chip.machine.string(given.word(0))?;
    let mut names = cx.package.settings.given.iter().map(|(name, _)| name);
    let place = names.position(|known| *known == name);
    Ok(place.map_or(STRING_NULL, |place| (place + 1) as f64))
}

pub fn string_length(_: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    Ok(cx.package.settings.string(given.word(0)).len() as f64)
}

/// Copies what fits before a NUL, and returns its length.
pub fn read_string(chip: &mut Running, given: Arguments, cx: &mut Context) -> Result<f64> {
    let text = cx.package.settings.string(given.word(0));
    let Some(room) = (given.word(2) as usize).checked_sub(1) else {
        return Ok(0.0);
    };
    let text = &text[..text.len().min(room)];
    chip.machine.charge(text.len() as u64)?;
    chip.machine.write(given.word(1), &[text, &[0]].concat())?;
    Ok(text.len() as f64)
}
