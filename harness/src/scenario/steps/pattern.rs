//! A text or a regular expression, as a step has it.

use std::collections::BTreeMap;
use std::sync::Mutex;

use super::Context;
use crate::diagnostics::{Outcome, Result, closest};
use crate::input::schema::{Key, Shape};
use crate::input::yaml::{Node, Saved, Template};
use crate::lock;
use crate::testbed::Pattern;

pub const TEXT: Key = Key("text", Shape::Text, "The text itself.");
pub const REGEX: Key = Key("regex", Shape::Escaped, "A regular expression.");
/// Beyond this, all are forgotten.
const MAX_COMPILED: usize = 64;

/// Saved values are put in when the step runs.
pub struct PatternTemplate {
    text: Template,
    is_regex: bool,
}

impl PatternTemplate {
    /// Text, or a map of `keys`, with one of [`TEXT`] and [`REGEX`].
    pub fn read(node: &Node, keys: &[Key], context: &Context) -> Result<Self> {
        refuse_unquoted_colon(node, keys)?;
        if node.is_map() {
            node.allow(keys)?;
        }
        let is_regex = node.get(REGEX.name()).is_some();
        let mut own = vec![if is_regex { REGEX } else { TEXT }.name()];
        own.extend(
            keys.iter()
                .map(|key| key.name())
                .filter(|key| !["text", "regex"].contains(key)),
        );
        let value = node.main(&own)?;
        Self::of(value, is_regex, context)
    }

    /// Of a step's key that can only be a regular expression.
    pub fn regex(value: &Node, context: &Context) -> Result<Self> {
        Self::of(value, true, context)
    }

    pub fn of(value: &Node, is_regex: bool, context: &Context) -> Result<Self> {
        let text = context.free_text(value)?;
        let template = Self { text, is_regex };
        value.place(template.build(&Saved::new())).map(|_| template)
    }

    pub fn build(&self, saved: &Saved) -> Result<Pattern> {
        let pattern = match self.is_regex {
            true => compile((self.text).render_escaped(saved, |_, value| regex::escape(value)))?,
            false => self.text.render(saved).into(),
        };
        pattern.check().map(|()| pattern)
    }

    pub fn fill(&self, saved: &Saved) -> Outcome<Pattern> {
        self.build(saved).map_err(super::unusable)
    }
}

/// YAML takes `Count: 1` for a map.
pub fn refuse_unquoted_colon(node: &Node, keys: &[Key]) -> Result<()> {
    if let Ok([entry]) = node.entries()
        && closest(&entry.key.text()?, keys).is_none()
    {
        return Err(node.mismatch("text").help("quote text that has `: `"));
    }
    Ok(())
}

/// Remembers the latest, since an exploration checks the same few after every move.
fn compile(source: String) -> Result<Pattern> {
    static COMPILED: Mutex<BTreeMap<String, Pattern>> = Mutex::new(BTreeMap::new());
    if let Some(pattern) = lock(&COMPILED).get(&source) {
        return Ok(pattern.clone());
    }
    let pattern = Pattern::compile(&source)?;
    let compiled = &mut *lock(&COMPILED);
    if compiled.len() >= MAX_COMPILED {
        compiled.clear();
    }
    compiled.insert(source, pattern.clone());
    Ok(pattern)
}
