//! The serial console.

use super::pattern::{PatternTemplate, REGEX, TEXT};
use super::save::{GroupsToSave, SAVE};
use super::{Action, Context, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Several, Text};
use crate::input::yaml::{Node, Value};
use crate::testbed::Kind;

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
        Several(&Text),
        "Sends a text, or a list of bytes, to the console.",
    ),
    Kind::Input,
    write,
)
.also_in_wokwi();

const KEYS: &[Key] = &[TEXT, REGEX];
const WAIT_KEYS: &[Key] = &[TEXT, REGEX, SAVE];

fn wait(node: &Node, context: &mut Context) -> Result<Action> {
    let matches_anywhere = context.project.by_wokwis_rules;
    let save = GroupsToSave::read(node, context)?;
    let template = PatternTemplate::read(node, WAIT_KEYS, context)?;
    save.check(&template)?;
    action(move |board, saved| {
        let pattern = template.fill(saved)?;
        let groups = board.operation.wait_serial(&pattern, matches_anywhere)?;
        (board.operation).remark(&format!("Expected text matched: \"{}\"", pattern.source()));
        Ok(save.store(&groups, board, saved)?)
    })
}

fn forbid(node: &Node, context: &mut Context) -> Result<Action> {
    let template = PatternTemplate::read(node, KEYS, context)?;
    action(move |board, saved| board.expect_no_serial(template.fill(saved)?))
}

fn write(node: &Node, context: &mut Context) -> Result<Action> {
    if let Value::List(_) = node.value {
        // Wokwi takes any whole number, modulo 256.
        let byte = |item: &Node| Ok(item.integer()? as u8);
        let bytes: Vec<_> = node.some_items()?.iter().map(byte).collect::<Result<_>>()?;
        return action(move |board, _| board.write_serial(&bytes));
    }
    let text = context.free_text(node)?;
    action(move |board, saved| board.write_serial(text.render(saved)))
}
