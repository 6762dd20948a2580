//! The typed methods of the pytest plugin: one for each step, made from its record.

use std::fmt::Write;

use crate::input::schema::{Key, Shape};
use crate::scenario::steps::{StepType, TYPES, Target};

const HEAD: &str = r#""""A method for each step. `shakedown schema python` writes this file."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from ._values import OMITTED, Duration, File, Sender, Text, Values
"#;
const KEYWORDS: [&str; 8] = ["as", "for", "from", "if", "in", "is", "not", "with"];
const TIMEOUT: Key = Key(
    "timeout",
    Shape::Duration,
    "How much virtual time it may wait.",
);

pub fn of_python() -> String {
    let methods = |is_of_database: bool| {
        let is_chosen = |step: &&StepType| (step.target == Target::Database) == is_of_database;
        String::from_iter(TYPES.iter().filter(is_chosen).map(|step| method(step.key)))
    };
    format!(
        "{HEAD}\n\nclass DatabaseSteps(Sender):{}\n\nclass Steps(DatabaseSteps):{}",
        methods(true),
        methods(false)
    )
}

/// Sorts what a value may be into keys of a map, and other forms.
fn split(shape: Shape, keys: &mut Vec<Key>, bare: &mut Vec<Shape>) {
    match shape {
        Shape::Keys(own) | Shape::Open(own) => {
            for key in own {
                if keys.iter().all(|other| other.name() != key.name()) {
                    keys.push(*key);
                }
            }
        }
        Shape::Several(item @ (Shape::Keys(_) | Shape::Either(_))) => {
            split(*item, keys, bare);
            bare.push(Shape::List(item));
        }
        Shape::Either(shapes) => shapes.iter().for_each(|it| split(*it, keys, bare)),
        other => bare.push(other),
    }
}

fn method(step: Key) -> String {
    let (mut keys, mut bare) = (Vec::new(), Vec::new());
    split(step.1, &mut keys, &mut bare);
    // Only a step that is always a map is sure to need its required keys.
    let is_map = bare.is_empty();
    bare.retain(|shape| !matches!(shape, Shape::Nothing));
    let (required, optional): (Vec<&Key>, _) =
        keys.iter().partition(|it| is_map && it.is_required());
    let declared = |key: &Key| format!("{}: {}", name(*key), union(&[key.1]));
    let mut parameters = vec!["self".to_owned()];
    if !bare.is_empty() {
        let is_needed = keys.is_empty() && !step.1.may_be_blank();
        let default = if is_needed { "" } else { " = OMITTED" };
        parameters.extend([format!("main: {}{default}", union(&bare)), "/".to_owned()]);
    }
    parameters.extend(required.into_iter().map(declared));
    parameters.push("*".to_owned());
    let optional = optional.into_iter().chain([&TIMEOUT]);
    parameters.extend(optional.map(|key| declared(key) + " = OMITTED"));

    let mut text = format!("\n    def {}(\n", name(step));
    parameters
        .iter()
        .for_each(|it| _ = writeln!(text, "        {it},"));
    _ = writeln!(text, "    ) -> Values:\n        r\"\"\"{}\n", step.2);
    for key in keys.iter().chain([&TIMEOUT]) {
        _ = writeln!(text, "        {}: {}", name(*key), key.2);
    }
    let main = if bare.is_empty() { "OMITTED" } else { "main" };
    let pairs = keys
        .iter()
        .map(|it| format!("\"{}\": {}", it.name(), name(*it)));
    let (step, pairs) = (step.name(), Vec::from_iter(pairs).join(", "));
    text + &format!(
        "        \"\"\"\n        return self._send(\"{step}\", {main}, {{{pairs}}}, timeout)\n"
    )
}

fn name(key: Key) -> String {
    let name = key.name().replace('-', "_");
    match KEYWORDS.contains(&name.as_str()) {
        true => name + "_",
        false => name,
    }
}

fn union(shapes: &[Shape]) -> String {
    let mut all = Vec::new();
    for choice in shapes.iter().flat_map(|shape| types(*shape)) {
        if !all.contains(&choice) {
            all.push(choice);
        }
    }
    all.join(" | ")
}

fn types(shape: Shape) -> Vec<String> {
    vec![match shape {
        Shape::Any | Shape::Step => "Any".to_owned(),
        Shape::Nothing => "None".to_owned(),
        Shape::Text | Shape::Escaped => "Text".to_owned(),
        Shape::Path => "File".to_owned(),
        Shape::Count => "int".to_owned(),
        Shape::Number => "float".to_owned(),
        Shape::Duration => "Duration".to_owned(),
        Shape::Words(words) => {
            let spelled = |word: &&str| match *word {
                "true" => "True".to_owned(),
                "false" => "False".to_owned(),
                word if word.parse::<u32>().is_ok() => word.to_owned(),
                word => format!("\"{word}\""),
            };
            format!(
                "Literal[{}]",
                Vec::from_iter(words.iter().map(spelled)).join(", ")
            )
        }
        Shape::Keys(_) | Shape::Open(_) => "Mapping[str, Any]".to_owned(),
        Shape::Named(value) => format!("Mapping[str, {}]", union(&[*value])),
        Shape::List(item) => format!("Sequence[{}]", union(&[*item])),
        Shape::Several(item) => return [types(*item), types(Shape::List(item))].concat(),
        Shape::Either(shapes) => return shapes.iter().flat_map(|it| types(*it)).collect(),
    }]
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_plugin_has_every_step() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../python/shakedown/_steps.py");
        assert!(
            std::fs::read_to_string(path).unwrap() == super::of_python(),
            "run `cargo run -- schema python > python/shakedown/_steps.py`"
        );
    }
}
