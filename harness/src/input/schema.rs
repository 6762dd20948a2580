//! Describes the keys of a map. Parsers refuse any other key, and editors get a JSON Schema.

use serde_json::{Map, Value as Json, json};

use super::yaml::Node;
use crate::diagnostics::Result;

const DRAFT: &str = "http://json-schema.org/draft-07/schema#";
/// In a step, `${name}` can stand for any value.
pub const VARIABLE: &str = r"\$\{";

/// A key's name, its value and its meaning. A `!` after the name marks it as required.
#[derive(Clone, Copy)]
pub struct Key(pub &'static str, pub Shape, pub &'static str);

#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    Nothing,
    /// What was typed, even where YAML would read a number or a boolean.
    Text,
    /// Text that names a file, from the folder of the file that has it.
    Path,
    /// Text in which the step escapes the values that were put in.
    Escaped,
    Count,
    Number,
    Duration,
    Words(&'static [&'static str]),
    /// A map with these keys and no others.
    Keys(&'static [Key]),
    /// The same, but other keys are let pass, as Wokwi does.
    Open(&'static [Key]),
    /// A map whose keys the user names.
    Named(&'static Shape),
    List(&'static Shape),
    /// One, or a list of them.
    Several(&'static Shape),
    Either(&'static [Shape]),
    Step,
}

impl Key {
    pub fn name(self) -> &'static str {
        self.0.trim_end_matches('!')
    }

    pub fn is_required(self) -> bool {
        self.0.ends_with('!')
    }
}

impl AsRef<str> for Key {
    fn as_ref(&self) -> &str {
        self.name()
    }
}

/// A key, and how its value changes a `T`.
pub struct Field<T>(pub Key, pub fn(&mut T, &Node) -> Result<()>);

impl<T> AsRef<str> for Field<T> {
    fn as_ref(&self) -> &str {
        self.0.name()
    }
}

pub const fn keys_of<T, const N: usize>(fields: &[Field<T>; N]) -> [Key; N] {
    let (mut keys, mut index) = ([fields[0].0; N], 0);
    while index < N {
        keys[index] = fields[index].0;
        index += 1;
    }
    keys
}

/// Applies the keys of `table` to the defaults in `value`.
pub fn read_fields<T>(table: &Node, fields: &[Field<T>], value: &mut T) -> Result<()> {
    table.allow(fields)?;
    fields
        .iter()
        .try_for_each(|Field(key, read)| match key.is_required() {
            true => read(value, table.require(key.name())?),
            false => (table.get(key.name())).map_or(Ok(()), |node| read(value, node)),
        })
}

pub fn document(title: &str, shape: Shape) -> Json {
    let mut schema = shape.schema(false);
    (schema["$schema"], schema["title"]) = (DRAFT.into(), title.into());
    schema
}

pub fn object(keys: &[Key], in_step: bool) -> Json {
    let property = |key: &Key| {
        let mut schema = key.1.schema(in_step);
        schema["description"] = key.2.into();
        (key.name().to_owned(), schema)
    };
    let properties: Map<_, _> = keys.iter().map(property).collect();
    let mut schema = json!({ "type": "object", "properties": properties });
    let required = keys.iter().filter(|key| key.is_required());
    let required: Vec<_> = required.map(|key| key.name()).collect();
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema
}

impl Shape {
    pub fn may_be_blank(self) -> bool {
        match self {
            Self::Nothing => true,
            Self::Either(shapes) => shapes.iter().any(|shape| shape.may_be_blank()),
            _ => false,
        }
    }

    /// The shape of a key's value, where this is a map that has the key.
    pub fn of_key(self, name: &str) -> Option<Self> {
        match self {
            Self::Keys(keys) | Self::Open(keys) => {
                Some(keys.iter().find(|key| key.name() == name)?.1)
            }
            Self::Several(shape) => shape.of_key(name),
            Self::Either(shapes) => shapes.iter().find_map(|shape| shape.of_key(name)),
            _ => None,
        }
    }

    fn schema(self, in_step: bool) -> Json {
        let mut choices = self.choices(in_step);
        let takes_any_text = |choice: &Json| *choice == Self::Text.choices(false)[0];
        if in_step && !choices.iter().any(takes_any_text) {
            choices.push(json!({ "type": "string", "pattern": VARIABLE }));
        }
        match <[_; 1]>::try_from(choices) {
            Ok([only]) => only,
            Err(choices) => json!({ "anyOf": choices }),
        }
    }

    fn choices(self, in_step: bool) -> Vec<Json> {
        let number = r"^[-+]?[\d.]+([eE][-+]?\d+)?$";
        let duration = r"^\s*([\d.]+\s*[A-Za-zµ]+|0)\s*$";
        vec![match self {
            Self::Any => json!({}),
            Self::Nothing => json!({ "type": "null" }),
            Self::Text | Self::Path | Self::Escaped => {
                json!({ "type": ["string", "number", "boolean"] })
            }
            Self::Count => {
                json!({ "type": ["integer", "string"], "minimum": 0, "pattern": r"^\d+$" })
            }
            Self::Number => json!({ "type": ["number", "string"], "pattern": number }),
            Self::Duration => json!({
                "type": ["string", "integer"], "pattern": duration, "minimum": 0, "maximum": 0,
                "patternErrorMessage": "A duration has a unit, as in 500ms or 2s.",
            }),
            Self::Words(words) => json!({ "enum": spellings(words) }),
            Self::Keys(known) => {
                let mut schema = object(known, in_step);
                schema["additionalProperties"] = false.into();
                schema
            }
            Self::Open(known) => object(known, in_step),
            Self::Named(value) => {
                json!({ "type": "object", "additionalProperties": value.schema(in_step) })
            }
            Self::List(item) => json!({ "type": "array", "items": item.schema(in_step) }),
            Self::Several(item) => {
                return [item.choices(in_step), Self::List(item).choices(in_step)].concat();
            }
            Self::Either(shapes) => {
                return shapes.iter().flat_map(|it| it.choices(in_step)).collect();
            }
            // Beside a bare reference, a description would be ignored.
            Self::Step => json!({ "allOf": [{ "$ref": "#/definitions/step" }] }),
        }]
    }
}

/// The words, and what YAML makes of those that are not in quotes.
fn spellings(words: &[&str]) -> Vec<Json> {
    let typed = words.iter().filter_map(|word| word.parse::<Json>().ok());
    words.iter().map(|word| json!(word)).chain(typed).collect()
}
