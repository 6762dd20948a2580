//! `save`: names for the groups of a step's regular expression.

use serde_json::Value as Json;

use super::Context;
use super::pattern::{PatternTemplate, REGEX};
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Outcome, Problem, Result, Stop};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Named, Several, Text};
use crate::input::yaml::{Entry, Node, Saved};
use crate::testbed::Groups;

pub const SAVE: Key = Key(
    "save",
    Either(&[Several(&Text), Named(&Text)]),
    "Names for the groups of `regex`, in order; or a map from names to groups.",
);

/// Each name, with where it is written and its group.
pub struct GroupsToSave(Vec<(String, Node, String)>);

impl GroupsToSave {
    /// Comes first, so that a slip elsewhere in a step is not also blamed on the steps that follow.
    pub fn read(step: &Node, context: &mut Context) -> Result<Self> {
        let Some(node) = step.get(SAVE.name()) else {
            return Ok(Self(Vec::new()));
        };
        let named =
            |Entry { key, value }: &Entry| Ok((key.variable_name()?, value.clone(), value.text()?));
        let in_order = |(name, group): (&Node, usize)| {
            Ok((name.variable_name()?, name.clone(), group.to_string()))
        };
        let all: Vec<_> = match node.entries() {
            Ok(entries) => entries.iter().map(named).collect::<Result<_>>()?,
            Err(_) => node
                .some_items()?
                .iter()
                .zip(1..)
                .map(in_order)
                .collect::<Result<_>>()?,
        };
        context.saved.extend(all.iter().map(|it| it.0.clone()));
        match step.get(REGEX.name()) {
            Some(_) => Ok(Self(all)),
            None => Err(node.error("`save` needs a `regex`, with a group in ( ) for each value")),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn check(&self, regex: &PatternTemplate) -> Result<()> {
        let known = regex.build(&Saved::new())?.group_names();
        match self.0.iter().find(|(_, _, group)| !known.contains(group)) {
            Some((name, place, group)) => {
                let error = place.error(format!("`regex` has no group {group} for `{name}`"));
                Err(error.help("put ( ) around the part to save"))
            }
            None => Ok(()),
        }
    }

    pub fn store(&self, groups: &Groups, secrets: &Secrets, saved: &mut Saved) -> Outcome {
        for (name, _, group) in &self.0 {
            let text = groups.get(group).ok_or_else(|| {
                let message = format!("the group for `{name}` took no part in the match");
                Stop::Failed(Problem::new(message))
            })?;
            secrets.add_if_credential(name, text);
            saved.insert(name.clone(), typed(text));
        }
        Ok(())
    }
}

/// A number, unless that would change how it is written.
fn typed(text: &str) -> Json {
    let number = text.parse().ok().map(Json::Number);
    let number = number.filter(|number| number.to_string().as_str() == text);
    number.unwrap_or_else(|| text.into())
}
