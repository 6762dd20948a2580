//! What a scenario can set on a part, and the attributes that give the first values.

use std::ops::RangeInclusive;

use super::Attributes;

#[derive(Clone, Debug, PartialEq)]
pub struct Control {
    pub name: String,
    pub range: RangeInclusive<f64>,
    /// Its first value, unless an attribute gives another.
    pub usual: f64,
    whole: bool,
}

impl Control {
    pub fn new(name: impl Into<String>, range: RangeInclusive<f64>) -> Self {
        Self {
            name: name.into(),
            range,
            usual: 0.0,
            whole: false,
        }
    }

    pub fn whole(name: impl Into<String>, range: RangeInclusive<f64>) -> Self {
        Self {
            whole: true,
            ..Self::new(name, range)
        }
    }

    pub fn switch(name: impl Into<String>) -> Self {
        Self::whole(name, 0.0..=1.0)
    }

    /// Fails with the reason if the control cannot take the value.
    pub fn check(&self, value: f64) -> Result<f64, String> {
        if self.range.contains(&value) && (!self.whole || value.fract() == 0.0) {
            return Ok(value);
        }
        Err(self.refusal(value))
    }

    fn refusal(&self, wrong: impl std::fmt::Display) -> String {
        let (name, min, max) = (&self.name, self.range.start(), self.range.end());
        match self.whole {
            true if max - min == 1.0 => format!("`{name}` is {min} or {max}, not {wrong}"),
            true => format!("`{name}` is a whole number from {min} to {max}, not {wrong}"),
            false => format!("`{name}` is a number from {min} to {max}, not {wrong}"),
        }
    }
}

/// What a sensor senses: the name of both an attribute and a control, its default, and its range.
pub struct Quantity(pub &'static str, pub f64, pub RangeInclusive<f64>);

impl Quantity {
    pub fn control(&self) -> Control {
        Control {
            usual: self.1,
            ..Control::new(self.0, self.2.clone())
        }
    }
}

/// Wokwi's editor writes an empty text for a default.
impl Attributes<'_> {
    pub fn given(&self, name: &str) -> Option<String> {
        let text = self.text(name)?.trim().to_owned();
        (!text.is_empty()).then_some(text)
    }

    pub fn number(
        &self,
        name: &str,
        default: f64,
        range: RangeInclusive<f64>,
    ) -> Result<f64, String> {
        self.checked(&Control::new(name, range), default)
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

    fn checked(&self, control: &Control, default: f64) -> Result<f64, String> {
        self.given(&control.name).map_or(Ok(default), |text| {
            let value = text
                .parse()
                .map_err(|_| control.refusal(format!("\"{text}\"")))?;
            control.check(value)
        })
    }
}
