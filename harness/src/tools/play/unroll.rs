//! Writes checked steps back as YAML, with their flows and parameters put in.

use std::cell::RefCell;

use super::Opening;
use crate::diagnostics::relative;
use crate::input::duration;
use crate::input::schema::Shape;
use crate::input::yaml::write::{self, list, map};
use crate::input::yaml::{Entry, Node, Saved, Template};
use crate::project::wokwis_path;
use crate::scenario::{Body, Loop, Step, StepType};

/// Marks the place of a value. It is a noncharacter, which no text has.
const PLACE: char = '\u{fdd0}';

#[derive(Clone, Copy)]
pub enum Piece<'a> {
    Whole(&'a Step),
    /// A loop's first rounds, without its `until`.
    Rounds(&'a Loop, usize),
}

/// A step's keys, each with its value.
type Keys = Vec<String>;

/// Each as an item of a list, for a file beside the opening's.
pub fn steps(opening: &Opening, pieces: &[Piece]) -> Vec<String> {
    let steps = pieces.iter().flat_map(|&it| piece(opening, it));
    (steps.map(|keys| format!("- {}", keys.join("\n  ")))).collect()
}

fn piece(opening: &Opening, piece: Piece) -> Vec<Keys> {
    let body = |steps: &[Step]| list(whole(opening, steps).into_iter().map(map));
    let text = match piece {
        Piece::Whole(step) => match &step.body {
            Body::Command(of, _) => return vec![command(opening, step, of)],
            Body::Loop(it) if it.is_marked() => {
                let (steps, recovery) = (body(&it.rounds[0]), body(&it.recovery));
                format!("sweep: {{ steps: {steps}, recovery: {recovery} }}")
            }
            Body::Loop(it) if it.until.is_empty() => {
                return self::piece(opening, Piece::Rounds(it, it.count));
            }
            Body::Loop(it) => {
                let rounds = match &it.rounds[..] {
                    [steps] => format!("max: {}, steps: {}", it.count, body(steps)),
                    rounds => {
                        let rounds = list(rounds.iter().map(|steps| body(steps)));
                        format!(r#"for: round-steps, in: {rounds}, steps: "${{round-steps}}""#)
                    }
                };
                format!("repeat: {{ until: {}, {rounds} }}", body(&it.until))
            }
        },
        Piece::Rounds(repeat, count) => match &repeat.rounds[..] {
            [steps] if count > 1 => format!("repeat: {{ times: {count}, steps: {} }}", body(steps)),
            rounds => {
                let rounds = rounds.iter().take(count);
                return rounds.flat_map(|steps| whole(opening, steps)).collect();
            }
        },
    };
    vec![vec![text]]
}

fn whole(opening: &Opening, steps: &[Step]) -> Vec<Keys> {
    (steps.iter().flat_map(|it| piece(opening, Piece::Whole(it)))).collect()
}

fn command(opening: &Opening, step: &Step, of: &StepType) -> Keys {
    let values = RefCell::new(Vec::new());
    let path = |node: &Node| {
        let path = wokwis_path(node).ok()?.path;
        Some(write::text(&relative(&path, &opening.folder)))
    };
    let replace = |Entry { key, value }: &Entry| match of.key.1.of_key(&key.text().ok()?)? {
        Shape::Escaped => Some(with_names(value.template().ok()?, &values)),
        Shape::Path => path(value),
        Shape::Named(Shape::Path) => Some(write::node_with(value, &|it| path(&it.value))),
        _ => None,
    };
    let value = match step.value.entries() {
        Ok(entries) => map(entries.iter().map(|entry| {
            let value = replace(entry).unwrap_or_else(|| write::node(&entry.value));
            format!("{}: {value}", write::node(&entry.key))
        })),
        Err(_) => write::node(&step.value),
    };
    let mut keys = vec![format!("{}: {value}", of.key.name()).trim_end().to_owned()];
    keys.extend(
        step.name
            .iter()
            .map(|it| format!("name: {}", write::text(it))),
    );
    if step.board > 0 {
        let board = &opening.scenario.boards[step.board].name;
        keys.push(format!("board: {}", write::text(board)));
    }
    if step.timeout != of.kind.default_timeout() {
        keys.push(format!("timeout: {}", duration::show(step.timeout)));
    }
    let values = values.into_inner();
    if values.is_empty() {
        return keys;
    }
    // A loop of one round is the way to give names their values within a file.
    let names = list((1..=values.len()).map(|number| format!("value-{number}")));
    let (values, step) = (list(values.iter().map(|it| write::text(it))), map(keys));
    vec![format!(
        "repeat: {{ for: {names}, in: [{values}], steps: [{step}] }}"
    )]
}

/// With a name in the place of each value that an escape could change; that value is added to
/// `values`.
fn with_names(text: &Template, values: &RefCell<Vec<String>>) -> String {
    let names = RefCell::new(Vec::new());
    let marked = text.render_escaped(&Saved::new(), |_, value| {
        if value.chars().all(|c| c.is_ascii_alphanumeric()) {
            return value.to_owned();
        }
        let is_saved = text.names().any(|name| value == format!("${{{name}}}"));
        names.borrow_mut().push(match is_saved {
            true => value.to_owned(),
            false => {
                values.borrow_mut().push(value.to_owned());
                format!("${{value-{}}}", values.borrow().len())
            }
        });
        PLACE.to_string()
    });
    let mut names = names.into_inner().into_iter();
    let typed =
        |piece: &str| Template::literal(piece).as_typed() + &names.next().unwrap_or_default();
    write::template(&marked.split(PLACE).map(typed).collect::<String>())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::diagnostics::Source;
    use crate::input::yaml::{Budget, Scope, parse};

    fn read(text: &str) -> Node {
        parse(&Source::new("a.yaml".as_ref(), text)).unwrap()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_parameter_is_escaped_as_it_was(value in r#"[.'"\\${}( é]{1,6}"#) {
            let expanded = |text: &str, name: &str, value: &str| {
                let text = read(text);
                let scope = Scope::from([(name.to_owned(), Node::quoted(&text.span, value))]);
                text.expand(&scope, &Budget::default()).unwrap().template().unwrap().clone()
            };
            let (first, values) = (expanded("'^${a} $${b} ${c}$'", "a", &value), RefCell::default());
            let second = expanded(&with_names(&first, &values), "value-1", &values.borrow()[0]);
            let saved = Saved::from([("c".to_owned(), "+".into())]);
            let escaped = |it: Template| it.render_escaped(&saved, |_, value| regex::escape(value));
            prop_assert_eq!(escaped(second), escaped(first));
        }
    }
}
