//! A broker's `mqtt` table, which is about the test's own client.

use shakedown_mqtt::topic;

use crate::diagnostics::{Diagnostic, Result};
use crate::input::schema::Shape::{self, Keys, Several, Text};
use crate::input::schema::{Field, Key, keys_of, read_fields};
use crate::input::values::{each, some_text};
use crate::input::yaml::Node;

#[rustfmt::skip]
const FIELDS: [Field<MqttConfig>; 3] = [
    Field(Key("username", Text, "With which the test's client logs in."),
        |it, node| field(node).map(|name| it.username = Some(name))),
    Field(Key("password", Text, "With which the test's client logs in."),
        |it, node| field(node).map(|password| it.password = Some(password))),
    Field(Key("subscribe", Several(&Text), "Trees of topics that start with `$`, such as $aws/#, which `#` does not include."),
        |it, node| each(node, tree).map(|trees| it.trees = trees)),
];

#[derive(Clone, Default)]
pub struct MqttConfig {
    pub username: Option<String>,
    pub password: Option<String>,
    /// First levels of topics, each with its `$`.
    trees: Vec<String>,
}

impl MqttConfig {
    pub const SHAPE: Shape = Keys(&keys_of(&FIELDS));

    pub fn read(table: &Node) -> Result<Self> {
        let mut config = Self::default();
        read_fields(table, &FIELDS, &mut config)?;
        if config.password.is_some() {
            table.require("username")?;
        }
        config.trees.sort();
        config.trees.dedup();
        Ok(config)
    }

    /// No two of them overlap, so no broker sends a message twice.
    pub(super) fn filters(&self) -> impl Iterator<Item = String> {
        let trees = self.trees.iter().map(|tree| format!("{tree}/#"));
        ["#".to_owned()].into_iter().chain(trees)
    }

    /// Refuses a topic or a filter whose messages the test's client would not get.
    pub fn check_visible(&self, filter: &str) -> Result<()> {
        let first = filter.split('/').next().unwrap_or_default();
        if !first.starts_with('$') || self.trees.iter().any(|tree| tree == first) {
            return Ok(());
        }
        let error = Diagnostic::new(format!(
            "the test does not see the messages under `{first}`"
        ));
        Err(error.help(match first {
            "$share" => "write the topic without `$share/GROUP/`".to_owned(),
            _ => format!("give the broker `mqtt.subscribe = \"{first}/#\"` in wokwi.toml"),
        }))
    }
}

fn field(node: &Node) -> Result<String> {
    let text =
        Some(some_text(node)?).filter(|it| it.len() <= u16::MAX.into() && !it.contains('\0'));
    text.ok_or_else(|| node.error("MQTT allows at most 65535 bytes here, and no null character"))
}

fn tree(node: &Node) -> Result<String> {
    let filter = node.text()?;
    let is_tree =
        |first: &&str| first.starts_with('$') && !first.contains('/') && *first != "$share";
    let first = filter.strip_suffix("/#").filter(is_tree);
    let first = first.filter(|_| topic::check_filter(&filter).is_ok());
    first.map(String::from).ok_or_else(|| {
        let error = node.mismatch("a whole tree of topics that starts with `$`, such as $aws/#");
        error.help("the test sees all other topics anyway")
    })
}
