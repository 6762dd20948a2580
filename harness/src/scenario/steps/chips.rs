//! Custom chips.

use super::pattern::{PatternTemplate, REGEX, TEXT};
use super::save::{GroupsToSave, SAVE};
use super::{Action, Context, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Text};
use crate::input::yaml::Node;
use crate::testbed::parts::{self, CHIP};
use crate::testbed::{Kind, NO_CHIPS_ON_UNITS};

pub const EXPECT_CHIP_OUTPUT: StepType = StepType::new(
    Key(
        "expect-chip-output",
        Either(&[Text, Keys(KEYS)]),
        "Waits until a custom chip prints a text.",
    ),
    Kind::Wait,
    wait,
)
.also_in_wokwi()
.needs_simulator(NO_CHIPS_ON_UNITS);

const PART: Key = Key("part", Text, "The chip's id. Default: any custom chip.");
const KEYS: &[Key] = &[TEXT, REGEX, SAVE, PART];

fn wait(node: &Node, context: &mut Context) -> Result<Action> {
    let matches_anywhere = context.project.by_wokwis_rules;
    let save = GroupsToSave::read(node, context)?;
    let template = PatternTemplate::read(node, KEYS, context)?;
    save.check(&template)?;
    let part = node.optional(PART.name(), Node::text)?;
    let chips = parts::one_or_all(context.parts, part.as_deref(), CHIP);
    node.get(PART.name()).unwrap_or(node).place(chips)?;
    action(move |board, saved| {
        let pattern = template.fill(saved)?;
        let mut chosen = board.maybe_part(part.as_deref());
        let groups = (chosen.operation).wait_chip_output(&pattern, matches_anywhere)?;
        let remark = format!("Expected chip output matched: \"{}\"", pattern.source());
        board.operation.remark(&remark);
        Ok(save.store(&groups, board.secrets(), saved)?)
    })
}
