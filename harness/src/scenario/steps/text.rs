//! Text on a display.

use super::context::PART;
use super::pattern::{PatternTemplate, REGEX, TEXT};
use super::save::{GroupsToSave, SAVE};
use super::{Action, Context, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Shape::{Either, Keys, Several, Text};
use crate::input::schema::{Key, Shape};
use crate::input::yaml::Node;
use crate::testbed;
use crate::testbed::Kind;
use crate::testbed::parts::DISPLAY;

pub const WAIT_TEXT: StepType = StepType::new(
    Key("wait-text", TEXTS, "Waits until the display shows a text."),
    Kind::Wait,
    |node, context| look(node, context, true),
);
pub const EXPECT_TEXT: StepType = StepType::new(
    Key("expect-text", TEXTS, "The display shows a text now."),
    Kind::Expect,
    |node, context| look(node, context, true),
);
pub const EXPECT_NO_TEXT: StepType = StepType::new(
    Key(
        "expect-no-text",
        Several(&Either(&[Text, Keys(FORBID_KEYS)])),
        "The display does not show a text.",
    ),
    Kind::Expect,
    |node, context| look(node, context, false),
);

const KEYS: &[Key] = &[TEXT, REGEX, PART, SAVE];
const FORBID_KEYS: &[Key] = &[TEXT, REGEX, PART];
const TEXTS: Shape = Several(&Either(&[Text, Keys(KEYS)]));

fn look(node: &Node, context: &mut Context, should_show: bool) -> Result<Action> {
    let keys = if should_show { KEYS } else { FORBID_KEYS };
    let read = |item: &Node| {
        let save = GroupsToSave::read(item, context)?;
        if let Ok(text) = item.text() {
            item.place(testbed::check_visible(&text))?;
        }
        let pattern = PatternTemplate::read(item, keys, context)?;
        save.check(&pattern)?;
        Ok((pattern, context.chosen(item, DISPLAY)?.id.clone(), save))
    };
    let texts: Vec<_> = node.some_items()?.iter().map(read).collect::<Result<_>>()?;
    context.project.fonts.expect();
    action(move |board, saved| {
        let mut patterns = Vec::new();
        for (template, part, _) in &texts {
            let pattern = template.fill(saved)?;
            testbed::check_visible(pattern.source()).map_err(super::unusable)?;
            patterns.push((pattern, part.as_str()));
        }
        board.operation.wait_for_texts(&patterns, should_show)?;
        for ((pattern, part), (.., save)) in patterns.iter().zip(&texts) {
            if !save.is_empty() {
                let groups = board.operation.groups_on_screen(part, pattern)?;
                save.store(&groups, board.secrets(), saved)?;
            }
        }
        Ok(())
    })
}
