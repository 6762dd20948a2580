//! The shape of a step: one command, and a few keys beside it.

use super::compile::{Compiler, Frame};
use super::steps::{StepType, TYPES};
use super::{flow, repeat, sweep};
use crate::diagnostics::{Diagnostic, Findings, Result, closest};
use crate::input::schema::Key;
use crate::input::schema::Shape::*;
use crate::input::yaml::{Entry, Node};

/// The keys that go beside a command.
#[rustfmt::skip]
pub const MODIFIERS: [Key; 4] = [
    Key("name", Either(&[Text, Nothing]), "Shown when the step fails."),
    Key("board", Text, "The board that it acts on. Default: the first."),
    Key("timeout", Duration, "How much virtual time it may wait. Default: 10s; an expect-* step looks once."),
    Key("with", Several(&Named(&Any)), "The parameters for `use`; with a list, the flow runs once for each."),
];
const ONE_COMMAND: &str = "a step has one command, and may have `name`, `board` and `timeout`; \
                           indent a command's own keys under it";

/// A type of step that holds other steps.
pub struct BlockType {
    pub key: Key,
    pub takes_with: bool,
    /// Takes the whole step, and its command's value.
    pub(super) compile: fn(&mut Compiler, &Node, &Node, &Frame) -> Result<Vec<super::Step>>,
}

pub const BLOCKS: [BlockType; 3] = [flow::USE, repeat::REPEAT, sweep::SWEEP];

/// Every command, with those that hold other steps.
pub fn commands() -> Vec<Key> {
    let own = TYPES.iter().map(|step| step.key);
    own.chain(BLOCKS.map(|block| block.key)).collect()
}

pub fn names() -> Vec<&'static str> {
    commands().into_iter().map(Key::name).collect()
}

pub fn find(key: &Node) -> Result<&'static StepType> {
    let name = key.text()?;
    let found = TYPES.iter().find(|step| step.key.name() == name);
    found.ok_or_else(|| {
        let error = key.error(format!("unknown step `{name}`"));
        (error.help("docs/scenarios.md lists the steps")).suggest(&name, &names())
    })
}

pub fn command_of(step: &Node) -> Result<Entry> {
    if let Ok(text) = step.template() {
        if find(step).is_err() && text.to_string().contains([' ', ':']) {
            let error = step.mismatch("a step");
            return Err(error.help("put `: ` between the command and its value, as in `press: ok`"));
        }
        let (key, value) = (step.clone(), Node::blank(&step.span));
        return Ok(Entry { key, value });
    }
    let entries = step.entries().map_err(|_| step.mismatch("a step"))?;
    let is_modifier = |entry: &&Entry| MODIFIERS.iter().any(|key| entry.key.is(key.name()));
    match entries
        .iter()
        .filter(|entry| !is_modifier(entry))
        .collect::<Vec<_>>()[..]
    {
        [] => Err(step.error("this step has no command")),
        [command] => Ok(command.clone()),
        [first, second, ..] => Err(surplus(&first.key, &second.key)?),
    }
}

/// The one command that wokwi-cli runs of a step that has only its commands.
pub fn wokwis_choice(step: &Node, findings: &mut Findings) -> Option<Entry> {
    let entries = step.entries().ok()?;
    let named = |name| entries.iter().find(|entry| entry.key.is(name));
    let known = TYPES.iter().filter(|step| step.is_in_wokwi);
    let commands: Vec<_> = known.filter_map(|step| named(step.key.name())).collect();
    let is_wokwis = commands.len() + usize::from(named("name").is_some()) == entries.len();
    let (&first, others) = commands.split_first().filter(|_| is_wokwis)?;
    for other in others {
        let warning = other
            .key
            .error("this is not run: its step has another command");
        findings.add(warning.help("start a new step with `- `").warning());
    }
    Some(first.clone())
}

fn surplus(first: &Node, second: &Node) -> Result<Diagnostic> {
    let commands = names();
    for key in [first, second] {
        let name = key.text()?;
        if !commands.contains(&name.as_str()) {
            let error = key.error(format!("unknown key `{name}`"));
            let error = error.help(ONE_COMMAND);
            let known = [&commands[..], &MODIFIERS.map(Key::name)].concat();
            return Ok(match closest(&name, &known) {
                Some(_) => error.suggest(&name, &known),
                None => error,
            });
        }
    }
    Ok(second
        .error("a second command in one step")
        .help("start a new step with `- `"))
}

/// Helps where a command refuses a key that belongs to its step.
pub fn explain_misplaced_key(error: Diagnostic) -> Diagnostic {
    let refused = |key: &&str| error.message() == format!("unknown key `{key}`");
    match ["board", "timeout"].into_iter().find(refused) {
        Some(key) => error.help(format!("`{key}` goes beside the command, not inside it")),
        None => error,
    }
}
