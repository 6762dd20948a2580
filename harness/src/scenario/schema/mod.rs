//! JSON Schemas of scenarios and project files, from which editors complete and check them.

mod python;
#[cfg(test)]
mod tests;

pub use python::of_python;
use serde_json::{Value as Json, json};

use super::header;
use super::shape::{MODIFIERS, commands};
use crate::input::schema::{Key, Shape, VARIABLE, document, object};
use crate::project;

const FILE: Shape = Shape::Open(header::KEYS);

pub fn of_scenarios() -> Json {
    let mut schema = document("shakedown scenario or flow", FILE);
    schema["definitions"] = json!({ "step": step() });
    schema
}

pub fn of_projects() -> Json {
    document("wokwi.toml, with shakedown's tables", project::FILE)
}

fn step_keys() -> Vec<Key> {
    [MODIFIERS.to_vec(), commands()].concat()
}

/// One command, with the keys that any step may have.
fn step() -> Json {
    let commands = commands();
    let mut map = object(&step_keys(), true);
    map["additionalProperties"] = false.into();
    let alone = |command: &Key| json!({ "required": [command.name()] });
    map["oneOf"] = commands.iter().map(alone).collect();
    let bare = commands.iter().filter(|key| key.1.may_be_blank());
    let bare: Vec<_> = bare.map(|key| key.name()).collect();
    // An anchor can stand for several steps.
    let several = json!({ "type": "array", "items": { "$ref": "#/definitions/step" } });
    let variable = json!({ "type": "string", "pattern": VARIABLE });
    json!({ "anyOf": [map, { "enum": bare }, several, variable] })
}
