//! YAML as a tree that remembers where each value stood and how it was typed.
//!
//! Deserialising straight into structs would lose both, and flows need a tree in any case: their
//! parameters are put in before anyone knows what type a value should have.

mod comments;
mod expand;
mod parse;
mod template;
pub mod write;

use std::collections::{BTreeMap, HashSet};
use std::path::Path;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

pub use expand::{Budget, VALUE_BYTES};
pub use parse::parse;
pub use template::{Saved, Template};

use crate::diagnostics::{Diagnostic, Named, Result, Span};

/// More unknown keys of one map than this are not reported.
const MAX_STRANGERS: usize = 20;

pub fn is_yaml(file: &Path) -> bool {
    let name = file.to_string_lossy().to_lowercase();
    name.ends_with(".yaml") || name.ends_with(".yml")
}

/// The values of `${name}`.
pub type Scope = BTreeMap<String, Node>;

#[derive(Clone, Debug)]
pub struct Node {
    pub span: Span,
    pub value: Value,
}

#[derive(Clone, Debug)]
pub enum Value {
    /// Only a `plain` scalar, one without quotes, can be a number, a boolean or null.
    Scalar {
        text: Template,
        plain: bool,
    },
    List(Arc<[Node]>),
    Map(Arc<[Entry]>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: Node,
    pub value: Node,
}

impl Node {
    pub fn quoted(span: &Span, text: &str) -> Self {
        let text = Template::literal(text);
        Self {
            span: span.clone(),
            value: Value::Scalar { text, plain: false },
        }
    }

    pub fn blank(span: &Span) -> Self {
        let text = Template::default();
        Self {
            span: span.clone(),
            value: Value::Scalar { text, plain: true },
        }
    }

    /// All of it stands at `span`. Its texts are only text, even with `${` in them.
    pub fn from_json(span: &Span, json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        let entry = |(key, value): (&String, _)| Entry {
            key: Self::quoted(span, key),
            value: Self::from_json(span, value),
        };
        let value = match json {
            Json::Null => return Self::blank(span),
            Json::String(text) => return Self::quoted(span, text),
            Json::Bool(_) | Json::Number(_) => Value::Scalar {
                text: Template::literal(&json.to_string()),
                plain: true,
            },
            Json::Array(all) => {
                Value::List(all.iter().map(|it| Self::from_json(span, it)).collect())
            }
            Json::Object(map) => Value::Map(map.iter().map(entry).collect()),
        };
        let span = span.clone();
        Self { span, value }
    }

    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.span.error(message)
    }

    /// Points the error of a check that knows no file at this node.
    pub fn place<T>(&self, checked: Result<T>) -> Result<T> {
        checked.map_err(|error| error.at(&self.span))
    }

    pub fn mismatch(&self, wanted: &str) -> Diagnostic {
        let found = match &self.value {
            _ if self.is_blank() => {
                let error = self.error(format!("expected {wanted}, found nothing"));
                return error.help("quote a value that starts with `#`, `&` or `!`");
            }
            Value::Scalar { text, .. } => format!("`{text}`"),
            Value::List(_) => "a list".into(),
            Value::Map(_) => "a map".into(),
        };
        self.error(format!("expected {wanted}, found {found}"))
    }

    /// Whether nothing at all was typed.
    pub fn is_blank(&self) -> bool {
        matches!(&self.value, Value::Scalar { text, plain: true } if text.is_empty())
    }

    pub fn is_map(&self) -> bool {
        matches!(self.value, Value::Map(_))
    }

    pub fn template(&self) -> Result<&Template> {
        match &self.value {
            Value::Scalar { text, .. } if !self.is_blank() => Ok(text),
            Value::Map(_) => Err(self.mismatch("text").help("quote text that has `: `")),
            _ => Err(self.mismatch("text")),
        }
    }

    /// Text that must be known before the run.
    pub fn text(&self) -> Result<String> {
        let template = self.template()?;
        match template.names().next() {
            None => Ok(template.to_string()),
            Some(name) => Err(self
                .error(format!("`${{{name}}}` has no value here"))
                .help("give it in `with`; this place cannot take a saved value")),
        }
    }

    pub fn number<T: FromStr>(&self, wanted: &str) -> Result<T> {
        self.template().map_err(|_| self.mismatch(wanted))?;
        self.text()?.parse().map_err(|_| self.mismatch(wanted))
    }

    /// Decimal, or hexadecimal after `0x`.
    pub fn integer(&self) -> Result<i64> {
        let wanted = "a whole number";
        match self
            .text()
            .ok()
            .as_deref()
            .and_then(|text| text.strip_prefix("0x"))
        {
            Some(digits) => i64::from_str_radix(digits, 16).map_err(|_| self.mismatch(wanted)),
            None => self.number(wanted),
        }
    }

    pub fn count(&self) -> Result<u32> {
        self.number("a whole number, 0 or more")
    }

    pub fn duration(&self) -> Result<Duration> {
        self.template().map_err(|_| self.mismatch("a duration"))?;
        crate::input::duration::parse(&self.text()?).map_err(|message| self.error(message))
    }

    /// What can stand inside `${...}`.
    pub fn variable_name(&self) -> Result<String> {
        let name = Some(self.text()?).filter(|name| Template::is_name(name));
        name.ok_or_else(|| self.mismatch("a name of letters, digits, `-` and `_`"))
    }

    pub fn path(&self) -> Result<Named> {
        if self.span.source.is_from_client {
            return Err(self.error("a client cannot name a file of the host"));
        }
        Ok(Named::at(&self.span, &self.text()?))
    }

    /// The value that goes with one of a few words.
    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Result<T> {
        let word = self.text()?;
        let chosen = options
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(&word));
        chosen.map(|(_, value)| *value).ok_or_else(|| {
            let names: Vec<_> = options.iter().map(|(name, _)| name).collect();
            let error = self.error(format!("`{word}` is not possible here"));
            error.suggest(&word, &names)
        })
    }

    pub fn list(&self) -> Result<&[Node]> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => Err(self.mismatch("a list")),
        }
    }

    /// The items of a list; anything else is a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    /// Like [`Self::items`], where an empty list would check nothing.
    pub fn some_items(&self) -> Result<&[Node]> {
        match self.items() {
            [] => Err(self
                .error("this list is empty")
                .help("give it an item, or remove what it belongs to")),
            items => Ok(items),
        }
    }

    pub fn entries(&self) -> Result<&[Entry]> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            _ => Err(self.mismatch("a map of keys and values")),
        }
    }

    /// The value of a key, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Map(entries) = &self.value else {
            return None;
        };
        let entry = entries.iter().find(|entry| entry.key.is(key));
        entry.map(|entry| &entry.value)
    }

    pub fn is(&self, word: &str) -> bool {
        matches!(&self.value, Value::Scalar { text, .. } if text.is(word))
    }

    pub fn require(&self, key: &str) -> Result<&Node> {
        self.entries()?;
        let missing = || self.error(format!("`{key}` is missing"));
        self.get(key).ok_or_else(missing)
    }

    /// Reads the value of a key that may be absent.
    pub fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Node) -> Result<T>,
    ) -> Result<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// Refuses a map that has any other key.
    pub fn allow(&self, known: &[impl AsRef<str>]) -> Result<()> {
        self.strangers(known)?
            .into_iter()
            .next()
            .map_or(Ok(()), Err)
    }

    /// An error for each key that is not among `known`.
    pub fn strangers(&self, known: &[impl AsRef<str>]) -> Result<Vec<Diagnostic>> {
        let mut errors = Vec::new();
        let lookup: HashSet<_> = known.iter().map(AsRef::as_ref).collect();
        for Entry { key, .. } in self.entries()? {
            let name = key.text()?;
            if !lookup.contains(name.as_str()) && errors.len() < MAX_STRANGERS {
                let error = key.error(format!("unknown key `{name}`"));
                errors.push(error.suggest(&name, known));
            }
        }
        Ok(errors)
    }

    /// The value of the first key, which may also be written bare, without the map.
    pub fn main(&self, keys: &[impl AsRef<str>]) -> Result<&Node> {
        if !self.is_map() {
            return Ok(self);
        }
        self.allow(keys)?;
        self.require(keys[0].as_ref())
    }

    /// The first `${name}` anywhere inside that `known` does not accept, and its place.
    pub fn unknown_name(&self, known: &dyn Fn(&str) -> bool) -> Option<(&str, &Span)> {
        match &self.value {
            Value::Scalar { text, .. } => {
                let name = text.names().find(|name| !known(name));
                name.map(|name| (name, &self.span))
            }
            Value::List(items) => items.iter().find_map(|item| item.unknown_name(known)),
            Value::Map(entries) => entries
                .iter()
                .flat_map(|entry| [&entry.key, &entry.value])
                .find_map(|node| node.unknown_name(known)),
        }
    }

    pub fn to_json(&self, saved: &Saved) -> serde_json::Value {
        match &self.value {
            Value::Scalar { text, plain } => text.to_json(*plain, saved),
            Value::List(items) => items.iter().map(|item| item.to_json(saved)).collect(),
            Value::Map(entries) => {
                let name = |key: &Node| key.template().map(|text| text.render(saved));
                let pair = |entry: &Entry| {
                    let key = name(&entry.key).unwrap_or_default();
                    (key, entry.value.to_json(saved))
                };
                entries.iter().map(pair).collect()
            }
        }
    }
}
