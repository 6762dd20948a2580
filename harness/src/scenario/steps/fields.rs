//! Fields that several steps have.

use serde_json::Value as Json;

use super::unusable;
use crate::diagnostics::{Outcome, Problem, Result, Stop};
use crate::input::yaml::{Entry, Node, Saved, Template};

pub fn nothing(node: &Node) -> Result<()> {
    match node.is_blank() {
        true => Ok(()),
        false => Err(node.error("this step takes no value")),
    }
}

pub fn bytes(list: &Node) -> Result<Vec<u8>> {
    let byte =
        |it: &Node| u8::try_from(it.integer()?).map_err(|_| it.mismatch("a byte from 0 to 255"));
    list.list()?.iter().map(byte).collect()
}

pub fn from_hex(text: &str) -> Option<Vec<u8>> {
    let digit = |it: &u8| char::from(*it).to_digit(16);
    let byte = |pair: &[u8]| Some((digit(&pair[0])? << 4 | digit(pair.get(1)?)?) as u8);
    let pairs = text
        .split_whitespace()
        .flat_map(|it| it.as_bytes().chunks(2));
    pairs.map(byte).collect()
}

/// A text that is checked now, unless it has a saved value in it.
pub fn checked<T>(node: &Node, check: fn(&str) -> Result<T>) -> Result<Template> {
    node.refuse_cut_text()?;
    if let Ok(text) = node.text() {
        node.place(check(&text))?;
    }
    node.template().cloned()
}

/// Such a text, when its step runs.
pub fn filled<T>(text: &Template, saved: &Saved, check: fn(&str) -> Result<T>) -> Outcome<String> {
    let text = text.render(saved);
    check(&text).map_err(unusable)?;
    Ok(text)
}

/// Of the map under `key`, if there is one.
pub fn pairs<T>(node: &Node, key: &str, read: impl Fn(&Entry) -> Result<T>) -> Result<Vec<T>> {
    let entries = node.get(key).map_or(Ok(&[][..]), Node::entries)?;
    entries.iter().map(read).collect()
}

/// An `expect` that something could fail.
pub fn expectation(node: &Node) -> Result<Node> {
    let is_empty = node.is_blank() || node.is("") || node.entries().is_ok_and(<[_]>::is_empty);
    match is_empty {
        true => Err(node.error("any reply has this").help("leave `expect` out")),
        false => node.refuse_cut_texts().map(|()| node.clone()),
    }
}

/// A step's `save`: names, and the JSON pointers to their values.
pub struct Pointers(pub Vec<(String, String)>);

impl Pointers {
    /// To be read first, so that a slip elsewhere in the step is not also blamed on those that follow.
    pub fn read(step: &Node, context: &mut super::Context) -> Result<Self> {
        let all = pairs(step, "save", |Entry { key, value }| {
            let pointer = Some(value.text()?).filter(|it| it.is_empty() || it.starts_with('/'));
            let pointer = pointer.ok_or_else(|| value.mismatch("a JSON pointer such as /token"));
            Ok((key.variable_name()?, pointer?))
        })?;
        (context.saved).extend(all.iter().map(|(name, _)| name.clone()));
        Ok(Self(all))
    }

    /// `noun` is what `text` is.
    pub fn save(&self, noun: &str, text: &str, saved: &mut Saved) -> Outcome {
        let json = (!self.0.is_empty()).then(|| text.parse::<Json>().ok());
        for (name, pointer) in &self.0 {
            let value = json.iter().flatten().find_map(|it| it.pointer(pointer));
            let missing = || Problem::new(format!("the {noun} has no {pointer} to save"));
            saved.insert(
                name.clone(),
                value.ok_or_else(|| Stop::Failed(missing()))?.clone(),
            );
        }
        Ok(())
    }
}
