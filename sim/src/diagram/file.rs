//! The JSON of `diagram.json`, with the place of each thing in the text.

use std::fmt;
use std::ops::Range;

use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::{DiagramIssue, lenient};
use crate::limits;
use crate::parts::{Attributes, PartType, find_type};

const CONNECTION_FORM: &str = r#"a connection looks like ["esp:4", "led:A", "green", []]"#;

#[derive(Deserialize)]
#[serde(expecting = "an object with `parts` and `connections`")]
struct Outline<'a> {
    #[serde(borrow)]
    parts: Vec<&'a RawValue>,
    #[serde(borrow, default)]
    connections: Vec<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(expecting = "a part with a `type` and an `id`")]
pub struct PartEntry {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(default)]
    rotate: Value,
    #[serde(default)]
    top: Value,
    #[serde(default)]
    left: Value,
    #[serde(default)]
    hide: Value,
    #[serde(default, deserialize_with = "attributes")]
    pub attrs: Map<String, Value>,
    #[serde(skip)]
    pub span: Range<usize>,
}

impl PartEntry {
    pub fn plain(id: String, kind: &str, span: Range<usize>) -> Self {
        let kind = kind.to_owned();
        Self {
            id,
            kind,
            span,
            ..Self::default()
        }
    }

    pub fn attributes(&self) -> Attributes<'_> {
        let written = || self.rotate.as_str()?.parse().ok();
        Attributes {
            values: &self.attrs,
            degrees: self.rotate.as_f64().or_else(written).unwrap_or(0.0),
        }
    }

    pub fn drawing(&self) -> String {
        let Self {
            top,
            left,
            rotate,
            hide,
            attrs,
            ..
        } = self;
        json!({ "top": top, "left": left, "rotate": rotate, "hide": hide, "attrs": attrs })
            .to_string()
    }

    pub fn part_type(&self) -> Option<PartType> {
        find_type(&self.kind, &self.attributes())
    }
}

fn attributes<'a, D: Deserializer<'a>>(json: D) -> Result<Map<String, Value>, D::Error> {
    json.deserialize_any(Unrepeated)
}

/// Reads an object in which no key has two values, or null.
struct Unrepeated;

impl<'a> Visitor<'a> for Unrepeated {
    type Value = Map<String, Value>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Map::new())
    }

    fn visit_map<A: MapAccess<'a>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let mut map = Map::new();
        while let Some((key, value)) = entries.next_entry::<String, Value>()? {
            if map.get(&key).is_some_and(|earlier| *earlier != value) {
                return Err(Error::custom(format!("the key `{key}` is repeated")));
            }
            map.insert(key, value);
        }
        Ok(map)
    }
}

/// One end of a wire.
pub struct End {
    pub part: String,
    pub pin: String,
    pub span: Range<usize>,
}

pub struct File {
    pub parts: Vec<PartEntry>,
    pub wires: Vec<[End; 2]>,
}

pub fn parse(text: &str) -> Result<File, DiagramIssue> {
    let text = &lenient::to_strict(text)?;
    let source = Source(text);
    let outline: Outline = source.read(text)?;
    for (items, most, what) in [
        (&outline.parts, limits::PARTS, "parts"),
        (&outline.connections, limits::CONNECTIONS, "connections"),
    ] {
        if let Some(surplus) = items.get(most) {
            let message = format!("this is past the limit of {most} {what} in a diagram");
            return Err(DiagramIssue::new(message, source.span(surplus.get())));
        }
    }
    let part = |raw: &&RawValue| {
        let span = source.span(raw.get());
        Ok(PartEntry {
            span,
            ..source.read(raw.get())?
        })
    };
    let wire = |raw: &&RawValue| match source.read::<Vec<&RawValue>>(raw.get()).as_deref() {
        Ok([from, to, ..]) => Ok([source.end(from)?, source.end(to)?]),
        _ => Err(DiagramIssue::new(
            "this connection does not have two ends",
            source.span(raw.get()),
        )
        .help(CONNECTION_FORM)),
    };
    Ok(File {
        parts: outline.parts.iter().map(part).collect::<Result<_, _>>()?,
        wires: outline
            .connections
            .iter()
            .map(wire)
            .collect::<Result<_, _>>()?,
    })
}

/// The whole text. Every `piece` is a slice of it.
pub struct Source<'a>(pub &'a str);

impl<'a> Source<'a> {
    pub fn span(&self, piece: &str) -> Range<usize> {
        let start = piece.as_ptr().addr() - self.0.as_ptr().addr();
        start..start + piece.len()
    }

    pub fn read<T: Deserialize<'a>>(&self, piece: &'a str) -> Result<T, DiagramIssue> {
        serde_json::from_str(piece).map_err(|error| {
            // `to_strict` has left no line break but inside a string, where it is the error.
            let offset = match error.line() {
                ..=1 => error.column().saturating_sub(1),
                _ => piece.find('\n').unwrap_or_default(),
            };
            let start = self.0.floor_char_boundary(self.span(piece).start + offset);
            // serde's own line and column are those within the piece.
            let message = error.to_string();
            let message = message
                .rsplit_once(" at line ")
                .map_or(&*message, |(cause, _)| cause);
            let message = match message.strip_prefix("duplicate field ") {
                Some(key) => format!("the key {key} is repeated"),
                None => message.to_owned(),
            };
            DiagramIssue::new(message, start..self.0.ceil_char_boundary(start + 1))
        })
    }

    fn end(&self, raw: &'a RawValue) -> Result<End, DiagramIssue> {
        let span = self.span(raw.get());
        let text: String = self.read(raw.get()).unwrap_or_default();
        match text.split_once(':') {
            Some((part, pin)) => Ok(End {
                part: part.to_owned(),
                pin: pin.to_owned(),
                span,
            }),
            None => {
                Err(DiagramIssue::new("a wire ends at \"part:pin\"", span).help(CONNECTION_FORM))
            }
        }
    }
}
