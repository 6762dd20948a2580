//! The `run` step: one of the project's commands.

use super::pattern::{PatternTemplate, REGEX, TEXT};
use super::save::{GroupsToSave, SAVE};
use super::{Action, Context, StepType, action};
use crate::diagnostics::{Problem, Result, tail};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Text};
use crate::input::yaml::Node;
use crate::testbed::Kind;

pub const RUN: StepType = StepType::new(
    Key(
        "run",
        Either(&[Text, Keys(KEYS)]),
        "Runs one of the project's commands, which must succeed.",
    ),
    Kind::Wait,
    run,
);

const KEYS: &[Key] = &[
    Key("command!", Text, "Its name in [shakedown.commands]."),
    TEXT,
    REGEX,
    SAVE,
];
const SHOWN_LINES: usize = 15;

fn run(node: &Node, context: &mut Context) -> Result<Action> {
    let save = GroupsToSave::read(node, context)?;
    let written = node.main(KEYS)?;
    let name = written.text()?;
    written.place(context.project.commands.get(&name))?;
    let has_pattern = [TEXT, REGEX].iter().any(|it| node.get(it.name()).is_some());
    let template = has_pattern.then(|| PatternTemplate::read(node, KEYS, context));
    let template = template.transpose()?;
    template.iter().try_for_each(|it| save.check(it))?;
    action(move |board, saved| {
        let output = board.run(&name)?;
        let Some(template) = &template else {
            return Ok(());
        };
        let pattern = template.fill(saved)?;
        let Some(groups) = pattern.shown_in(output.as_bytes()) else {
            let problem = Problem::new(format!("the command `{name}` did not print {pattern}"));
            let output = tail(output.as_bytes(), SHOWN_LINES);
            return Ok(problem.with_lines("its output", output).unmet()?);
        };
        Ok(save.store(&groups, board.secrets(), saved)?)
    })
}
