//! What the checks of messages and of Bluetooth's values look for, and how those are shown.

use serde::Serialize;
use serde_json::Value as Json;

use super::Pattern;
use super::json::fits;
use super::pattern::Needle;
use crate::diagnostics::{Diagnostic, Result, printable};
use crate::screen::text::words;

const SHOWN_BINARY_BYTES: usize = 48;

/// The values that have all that is asked for. A `&str` converts into it, as the whole value.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct ValuePattern {
    whole: Option<Vec<u8>>,
    text: Option<Pattern>,
    /// Or why it cannot be written as JSON.
    json: Option<std::result::Result<Json, String>>,
    pointers: Vec<String>,
}

impl From<&str> for ValuePattern {
    fn from(text: &str) -> Self {
        Self::any().equal_to(text)
    }
}

impl ValuePattern {
    /// Every value fits it.
    pub fn any() -> Self {
        Self::default()
    }

    /// The whole value is this.
    pub fn equal_to(mut self, value: impl AsRef<[u8]>) -> Self {
        self.whole = Some(value.as_ref().to_vec());
        self
    }

    /// The value has this text, or a match for this regular expression.
    pub fn containing(mut self, pattern: impl Into<Pattern>) -> Self {
        self.text = Some(pattern.into());
        self
    }

    /// The value is JSON with all of this. Its objects may have more keys, and a key that starts
    /// with `/` is a JSON pointer.
    pub fn json(mut self, expected: impl Serialize) -> Self {
        self.json = Some(serde_json::to_value(expected).map_err(|why| why.to_string()));
        self
    }

    /// The value is JSON with something at this pointer.
    pub(crate) fn with_value_at(mut self, pointer: &str) -> Self {
        self.pointers.push(pointer.to_owned());
        self
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.text.iter().try_for_each(Pattern::check)?;
        Err(Diagnostic::new(match &self.json {
            Some(Err(why)) => format!("this cannot be written as JSON: {why}"),
            Some(Ok(Json::Object(keys))) if keys.is_empty() => {
                "any JSON object has an empty one: give it a key".to_owned()
            }
            _ => return Ok(()),
        }))
    }

    /// How `value`, which is a `noun`, differs. A text that is forbidden counts `anywhere`, also
    /// inside a word.
    pub(super) fn difference(&self, noun: &str, value: &[u8], anywhere: bool) -> Option<String> {
        let has = |pattern: &Pattern| match &pattern.0 {
            Needle::Text(text) if !anywhere => words::find(value, text, 0, true).is_some(),
            _ => pattern.find(value).is_some(),
        };
        if self.whole.as_ref().is_some_and(|it| it != value) {
            Some(format!("the {noun} is another"))
        } else if let Some(pattern) = self.text.as_ref().filter(|it| !has(it)) {
            Some(format!("the {noun} does not have {pattern}"))
        } else {
            self.compare_json(noun, value).err()
        }
    }

    fn compare_json(&self, noun: &str, value: &[u8]) -> std::result::Result<(), String> {
        if self.json.is_none() && self.pointers.is_empty() {
            return Ok(());
        }
        let actual: Json = serde_json::from_slice(value)
            .map_err(|why| format!("the {noun} is not JSON: {why}"))?;
        if let Some(Ok(expected)) = &self.json {
            fits(expected, Some(&actual), "")
                .map_err(|why| why.replacen("the reply", &format!("the {noun}"), 1))?;
        }
        let missing = self.pointers.iter().find(|it| actual.pointer(it).is_none());
        missing.map_or(Ok(()), |it| Err(format!("the {noun} has no {it} to save")))
    }

    /// Whether the value is meant as JSON and is broken, so that it cannot be compared.
    pub(super) fn cannot_read(&self, value: &[u8]) -> bool {
        self.json.is_some()
            && matches!(value.trim_ascii_start(), [b'{' | b'[', ..])
            && serde_json::from_slice::<Json>(value).is_err()
    }

    /// Such as ` with the payload on and QoS 1`, where that last is among `more`.
    pub(super) fn conditions(&self, noun: &str, more: &[Option<String>]) -> String {
        let json = self.json.iter().flatten().next();
        let own = [
            (self.whole.as_ref()).map(|it| format!("the {noun} {}", show_payload(it))),
            self.text.as_ref().map(Pattern::to_string),
            json.map(|it| printable(it.to_string().as_bytes())),
            (!self.pointers.is_empty()).then(|| format!("a value at {}", self.pointers.join(", "))),
        ];
        joined(own.iter().chain(more).flatten())
    }
}

/// Such as ` with a and b`.
pub(super) fn joined<'a>(conditions: impl Iterator<Item = &'a String>) -> String {
    let word = |at| if at == 0 { "with" } else { "and" };
    String::from_iter(
        conditions
            .enumerate()
            .map(|(at, it)| format!(" {} {it}", word(at))),
    )
}

/// The payload, if it is text.
pub fn as_text(payload: &[u8]) -> Option<&str> {
    let is_plain = |c: char| !c.is_control() || c.is_whitespace();
    str::from_utf8(payload)
        .ok()
        .filter(|it| it.chars().all(is_plain))
}

/// On one line. Bytes are written as a step takes them.
pub fn show_payload(payload: &[u8]) -> String {
    match as_text(payload) {
        Some("") => "(empty)".to_owned(),
        Some(text) => printable(text.replace('\n', "\\n").replace('\r', "\\r").as_bytes()),
        None => {
            let bytes = payload
                .iter()
                .take(SHOWN_BINARY_BYTES)
                .map(|it| format!("{it:#04x}"));
            let more = (payload.len() > SHOWN_BINARY_BYTES)
                .then(|| format!("... of {} bytes", payload.len()));
            format!("[{}]", Vec::from_iter(bytes.chain(more)).join(", "))
        }
    }
}
