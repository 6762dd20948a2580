//! Reads the `attrs` that a diagram gives a part.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use crate::circuit::Control;

/// What a sensor senses: the name of both an attribute and a control, its default, and its range.
pub struct Quantity(pub &'static str, pub f64, pub RangeInclusive<f64>);

impl Quantity {
    pub fn control(&self) -> Control {
        Control::new(self.0, self.2.clone()).with_default(self.1)
    }
}

pub struct Attributes<'a> {
    pub values: &'a Map<String, Value>,
    /// Clockwise.
    pub degrees: f64,
}

impl Attributes<'_> {
    pub fn quarter_turns(&self) -> u32 {
        (self.degrees / 90.0).round().rem_euclid(4.0) as u32
    }

    /// Wokwi writes strings, and people write numbers too.
    pub fn text(&self, name: &str) -> Option<String> {
        self.values.get(name).map(text_of)
    }

    /// Wokwi's editor writes an empty text for a default.
    pub fn given(&self, name: &str) -> Option<String> {
        let text = self.text(name)?.trim().to_owned();
        (!text.is_empty()).then_some(text)
    }

    pub fn list(&self, name: &str) -> Option<Vec<String>> {
        Some(
            self.values
                .get(name)?
                .as_array()?
                .iter()
                .map(text_of)
                .collect(),
        )
    }

    pub fn number(
        &self,
        name: &str,
        default: f64,
        range: RangeInclusive<f64>,
    ) -> Result<f64, String> {
        self.checked(&Control::new(name, range), default)
    }

    /// In any form that [`parse_number`] takes.
    pub fn any_number(&self, name: &str) -> Result<Option<f64>, String> {
        let text = self.given(name);
        text.map(|text| parse_number(name, &text)).transpose()
    }

    /// From 1 to `max`.
    pub fn count(&self, name: &str, default: u32, max: u32) -> Result<usize, String> {
        let control = Control::whole(name, 1.0..=max.into());
        Ok(self.checked(&control, default.into())? as usize)
    }

    pub fn quantities<const N: usize>(&self, all: &[Quantity; N]) -> Result<[f64; N], String> {
        let mut values = [0.0; N];
        for (value, quantity) in values.iter_mut().zip(all) {
            *value = self.checked(&quantity.control(), quantity.1)?;
        }
        Ok(values)
    }

    /// The first choice is the default.
    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<T, String> {
        let text = self.given(name).unwrap_or(choices[0].0.to_owned());
        let chosen = choices
            .iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(&text));
        chosen.map(|&(_, value)| value).ok_or_else(|| {
            let words: Vec<_> = choices
                .iter()
                .map(|(word, _)| format!("\"{word}\""))
                .collect();
            format!("`{name}` is {}, not \"{text}\"", words.join(" or "))
        })
    }

    pub fn flag(&self, name: &str, default: bool) -> bool {
        self.given(name).map_or(default, |text| {
            !matches!(&*text.to_lowercase(), "0" | "false")
        })
    }

    pub fn i2c_address(&self, default: u8) -> Result<u8, String> {
        let Some(text) = self.given("i2cAddress").or(self.given("i2c-address")) else {
            return Ok(default);
        };
        let address = match text.to_lowercase().strip_prefix("0x") {
            Some(digits) => u8::from_str_radix(digits, 16),
            None => text.parse(),
        };
        let address = address.ok().filter(|&address| address < 0x80);
        address.ok_or(format!("`i2cAddress` is 0x00 to 0x7f, not \"{text}\""))
    }

    pub fn bounces(&self) -> bool {
        self.flag("bounce", true)
    }

    fn checked(&self, control: &Control, default: f64) -> Result<f64, String> {
        self.given(&control.name).map_or(Ok(default), |text| {
            let value = text
                .parse()
                .map_err(|_| control.refusal(format!("\"{text}\"")))?;
            control.check(value)
        })
    }
}

/// Decimal, hexadecimal after `0x`, `true` or `false`.
pub fn parse_number(name: &str, text: &str) -> Result<f64, String> {
    let lower = text.trim().to_lowercase();
    let number = match (&*lower, lower.strip_prefix("0x")) {
        ("true", _) => Some(1.0),
        ("false", _) => Some(0.0),
        (_, Some(digits)) => u32::from_str_radix(digits, 16).ok().map(f64::from),
        _ => lower.parse().ok().filter(|number: &f64| number.is_finite()),
    };
    number.ok_or_else(|| format!("`{name}` is a number, not \"{text}\""))
}

fn text_of(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}
