//! The `expect-value` step: a comparison of saved numbers.

use std::cell::RefCell;

use super::{Action, Context, StepType, action, unusable};
use crate::diagnostics::{Diagnostic, Problem, Result};
use crate::input::comparison::{Comparison, number};
use crate::input::schema::Key;
use crate::input::schema::Shape::Escaped;
use crate::input::yaml::{Node, Saved, Template};
use crate::testbed::Kind;

pub const EXPECT_VALUE: StepType = StepType::new(
    Key(
        "expect-value",
        Escaped,
        "A comparison of saved numbers holds, such as ${now} >= ${start} - 512.",
    ),
    Kind::Expect,
    compare,
);

fn compare(node: &Node, context: &mut Context) -> Result<Action> {
    let text = context.free_text(node)?;
    if text.names().next().is_none() {
        let error = node.error("this compares no saved value, and so checks nothing");
        return Err(error.help("save one with `save`, and write it as ${name}"));
    }
    let examples = text.names().map(|name| (name.to_owned(), 1.into()));
    node.place(work_out(&text, &examples.collect()))?;
    action(move |_, saved| {
        let Some(flaw) = work_out(&text, saved).map_err(unusable)?.flaw() else {
            return Ok(());
        };
        let problem = Problem::new(format!("it is not true that {flaw}"));
        let value = |name| Some(format!("{name} = {}", saved.get(name)?));
        let mut values = Vec::from_iter(text.names().filter_map(value));
        values.sort();
        values.dedup();
        Ok(problem.with("values", values.join(", ")).unmet()?)
    })
}

fn work_out(text: &Template, saved: &Saved) -> Result<Comparison> {
    let stranger = RefCell::new(None);
    let filled = text.render_escaped(saved, |_, value| match number(value) {
        Some(number) => format!("({number})"),
        None => stranger.borrow_mut().insert(value.to_owned()).clone(),
    });
    match stranger.into_inner() {
        Some(value) => Err(Diagnostic::new(format!("{value:?} is not a number"))),
        None => Comparison::parse(&filled).map_err(Diagnostic::new),
    }
}
