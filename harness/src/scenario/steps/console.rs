//! The serial console, and serial peers.

use super::fields::from_hex;
use super::pattern::{PatternTemplate, REGEX, TEXT, refuse_unquoted_colon};
use super::save::{GroupsToSave, SAVE};
use super::{Action, Context, StepType, action};
use crate::diagnostics::{Outcome, Result};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Several, Text};
use crate::input::yaml::{Node, Saved, Value};
use crate::testbed::parts::PEER;
use crate::testbed::{Kind, Pattern};

pub const WAIT_SERIAL: StepType = StepType::new(
    Key(
        "wait-serial",
        Either(&[Text, Keys(WAIT_KEYS)]),
        "Waits until the console prints a text.",
    ),
    Kind::Wait,
    wait,
)
.also_in_wokwi();
pub const EXPECT_NO_SERIAL: StepType = StepType::new(
    Key(
        "expect-no-serial",
        Either(&[Text, Keys(KEYS)]),
        "The console has not printed a text so far.",
    ),
    Kind::Expect,
    forbid,
);
pub const WRITE_SERIAL: StepType = StepType::new(
    Key(
        "write-serial",
        Either(&[Several(&Text), Keys(WRITE_KEYS)]),
        "Sends a text, or a list of bytes, to the console.",
    ),
    Kind::Input,
    write,
)
.also_in_wokwi();

const BYTES: Key = Key(
    "bytes",
    Several(&Text),
    "Pairs of hexadecimal digits, as in `b5 62`; or a list of numbers.",
);
const PORT: Key = Key("port", Text, "A serial peer's id. Default: the console.");
const KEYS: &[Key] = &[TEXT, REGEX, BYTES, PORT];
const WAIT_KEYS: &[Key] = &[TEXT, REGEX, BYTES, PORT, SAVE];
const WRITE_KEYS: &[Key] = &[TEXT, BYTES, PORT];

enum Wanted {
    Template(PatternTemplate),
    Bytes(Pattern),
}

impl Wanted {
    fn read(node: &Node, keys: &[Key], context: &Context) -> Result<Self> {
        match bytes(node, keys)? {
            Some(bytes) => node.place(Pattern::of_bytes(&bytes)).map(Self::Bytes),
            None => PatternTemplate::read(node, keys, context).map(Self::Template),
        }
    }

    fn fill(&self, saved: &Saved) -> Outcome<Pattern> {
        match self {
            Self::Template(template) => template.fill(saved),
            Self::Bytes(pattern) => Ok(pattern.clone()),
        }
    }
}

fn port(step: &Node, context: &Context) -> Result<Option<String>> {
    step.optional(PORT.name(), |id| Ok(context.part(id, PEER)?.id.clone()))
}

/// Those of a step that has them in place of a text.
fn bytes(step: &Node, keys: &[Key]) -> Result<Option<Vec<u8>>> {
    let Some(node) = step.get(BYTES.name()) else {
        return Ok(None);
    };
    step.allow(keys)?;
    if let Some(other) = step.get(TEXT.name()).or(step.get(REGEX.name())) {
        return Err(other.error("this step already has `bytes`"));
    }
    if let Value::List(_) = node.value {
        let byte = |it: &Node| u8::try_from(it.integer()?).map_err(|_| it.mismatch("0 to 255"));
        return node
            .some_items()?
            .iter()
            .map(byte)
            .collect::<Result<_>>()
            .map(Some);
    }
    let bytes = from_hex(&node.text()?).filter(|bytes| !bytes.is_empty());
    let wanted = "pairs of hexadecimal digits such as `b5 62`, or a list such as `[0xb5, 98]`";
    bytes.map(Some).ok_or_else(|| node.mismatch(wanted))
}

fn wait(node: &Node, context: &mut Context) -> Result<Action> {
    let matches_anywhere = context.project.by_wokwis_rules;
    let save = GroupsToSave::read(node, context)?;
    let wanted = Wanted::read(node, WAIT_KEYS, context)?;
    if let Wanted::Template(template) = &wanted {
        save.check(template)?;
    }
    let port = port(node, context)?;
    action(move |board, saved| {
        let pattern = wanted.fill(saved)?;
        let mut chosen = board.maybe_port(port.as_deref());
        let groups = chosen.operation.wait_serial(&pattern, matches_anywhere)?;
        (board.operation).remark(&format!("Expected text matched: \"{}\"", pattern.source()));
        Ok(save.store(&groups, board.secrets(), saved)?)
    })
}

fn forbid(node: &Node, context: &mut Context) -> Result<Action> {
    let (wanted, port) = (Wanted::read(node, KEYS, context)?, port(node, context)?);
    action(move |board, saved| {
        (board.maybe_port(port.as_deref())).expect_no_serial(wanted.fill(saved)?)
    })
}

fn write(node: &Node, context: &mut Context) -> Result<Action> {
    let (port, mut bytes) = (port(node, context)?, bytes(node, WRITE_KEYS)?);
    if let Value::List(_) = node.value {
        // Wokwi takes any whole number, modulo 256.
        let byte = |item: &Node| Ok(item.integer()? as u8);
        bytes = Some(node.some_items()?.iter().map(byte).collect::<Result<_>>()?);
    }
    if let Some(bytes) = bytes {
        return action(move |board, _| board.maybe_port(port.as_deref()).write_serial(&bytes));
    }
    refuse_unquoted_colon(node, WRITE_KEYS)?;
    let text = context.free_text(node.main(WRITE_KEYS)?)?;
    action(move |board, saved| (board.maybe_port(port.as_deref())).write_serial(text.render(saved)))
}

#[cfg(test)]
mod tests {
    use super::from_hex;

    #[test]
    fn hexadecimal_bytes_are_whole_pairs() {
        assert_eq!(from_hex(" b5 62\n0A0d"), Some(vec![0xb5, 0x62, 10, 13]));
        for wrong in ["b 5", "b56", "0xb5", "+1", "é", "b5,62"] {
            assert_eq!(from_hex(wrong), None, "{wrong}");
        }
    }
}
