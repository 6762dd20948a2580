//! A message's payload or a characteristic's value, to send or to look for.

use super::Context;
use super::fields::{bytes, from_hex};
use super::pattern::PatternTemplate;
use crate::diagnostics::{Diagnostic, Result};
use crate::input::yaml::{Node, Saved, Template, Value};
use crate::testbed::ValuePattern;

const HEX: &str = "pairs of hexadecimal digits such as `b5 62`, or a list such as `[0xb5, 98]`";

pub enum Payload {
    Text(Template),
    Bytes(Vec<u8>),
    /// It has a saved value in it.
    Hex(Template),
    Json(Node),
    Regex(PatternTemplate),
}

impl Payload {
    /// From the one of `keys` that the step has. All but `bytes`, `json` and `regex` take a text.
    pub fn read(node: &Node, keys: &[&str], context: &Context) -> Result<Option<Self>> {
        let mut given = keys.iter().filter_map(|key| Some((*key, node.get(key)?)));
        let Some((key, value)) = given.next() else {
            return Ok(None);
        };
        if let Some((other, value)) = given.next() {
            return Err(value.error(format!("`{other}` does not go with `{key}`")));
        }
        Ok(Some(match (key, &value.value) {
            ("regex", _) => Self::Regex(PatternTemplate::regex(value, context)?),
            ("json", _) if value.is_blank() => return Err(value.mismatch("a JSON value")),
            ("json", _) => (value.refuse_cut_texts()).map(|()| Self::Json(value.clone()))?,
            ("bytes", _) | ("payload", Value::List(_)) => Self::of_bytes(value)?,
            (_, Value::Map(_)) => {
                let help = format!("write `json:` for `{key}:`, or quote the text");
                return Err(value.mismatch("text").help(help));
            }
            _ => Self::Text(context.free_text(value)?),
        }))
    }

    /// Hexadecimal digits, or a list of numbers.
    pub fn of_bytes(node: &Node) -> Result<Self> {
        if node.list().is_ok() {
            return bytes(node).map(Self::Bytes);
        }
        match node.text() {
            Ok(text) => from_hex(&text)
                .map(Self::Bytes)
                .ok_or_else(|| node.mismatch(HEX)),
            Err(_) => node.template().cloned().map(Self::Hex),
        }
    }

    pub fn bytes(&self, saved: &Saved) -> Result<Vec<u8>> {
        Ok(match self {
            Self::Text(text) => text.render(saved).into_bytes(),
            Self::Bytes(bytes) => bytes.clone(),
            Self::Hex(text) => {
                let text = text.render(saved);
                from_hex(&text)
                    .ok_or_else(|| Diagnostic::new(format!("expected {HEX}, found `{text}`")))?
            }
            Self::Json(json) => json.to_json(saved).to_string().into_bytes(),
            Self::Regex(_) => Vec::new(),
        })
    }

    /// Unless a saved value is part of it.
    pub fn known_bytes(&self) -> Option<Vec<u8>> {
        let has_saved = match self {
            Self::Text(text) | Self::Hex(text) => text.names().next().is_some(),
            Self::Json(json) => json.unknown_name(&|_| false).is_some(),
            Self::Bytes(_) | Self::Regex(_) => false,
        };
        self.bytes(&Saved::new()).ok().filter(|_| !has_saved)
    }

    pub fn pattern(payload: &Option<Self>, saved: &Saved) -> Result<ValuePattern> {
        let any = ValuePattern::any();
        Ok(match payload {
            None => any,
            Some(Self::Json(json)) => any.json(json.to_json(saved)),
            Some(Self::Regex(regex)) => any.containing(regex.build(saved)?),
            Some(whole) => any.equal_to(whole.bytes(saved)?),
        })
    }
}
