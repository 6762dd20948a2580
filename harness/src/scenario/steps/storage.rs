//! The device's files and its NVS.

use serde_json::Value as Json;

use super::fields::{Pointers, bytes, checked, expectation, filled};
use super::pattern::{PatternTemplate, REGEX, TEXT};
use super::save::{GroupsToSave, SAVE};
use super::{Action, Context, StepType, action};
use crate::diagnostics::{Diagnostic, Result};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Any, Either, Keys, Text};
use crate::input::values::some_text;
use crate::input::yaml::{Node, Saved};
use crate::project::contents::device_path;
use crate::testbed::{self, Board, Kind, NO_STORAGE_ON_UNITS, nvs_name};

pub const EXPECT_FILE: StepType = StepType::new(
    Key(
        "expect-file",
        Either(&[Text, Keys(FILE_KEYS)]),
        "A file of the device exists, and has a text or JSON.",
    ),
    Kind::Expect,
    file,
)
.needs_simulator(NO_STORAGE_ON_UNITS);
pub const EXPECT_NO_FILE: StepType = StepType::new(
    Key(
        "expect-no-file",
        Either(&[Text, Keys(&[PATH, IN])]),
        "The device has no such file.",
    ),
    Kind::Expect,
    no_file,
)
.needs_simulator(NO_STORAGE_ON_UNITS);
pub const EXPECT_NVS: StepType = StepType::new(
    Key(
        "expect-nvs",
        Either(&[Text, Keys(NVS_KEYS)]),
        "NVS has a key, with a value.",
    ),
    Kind::Expect,
    nvs,
)
.needs_simulator(NO_STORAGE_ON_UNITS);
pub const EXPECT_NO_NVS: StepType = StepType::new(
    Key(
        "expect-no-nvs",
        Either(&[Text, Keys(&[NAME, IN])]),
        "NVS has no such key.",
    ),
    Kind::Expect,
    no_nvs,
)
.needs_simulator(NO_STORAGE_ON_UNITS);

const PATH: Key = Key(
    "path!",
    Text,
    "From the root of the file system, without its mount point.",
);
const NAME: Key = Key("key!", Text, "NAMESPACE/KEY.");
const IN: Key = Key(
    "in",
    Text,
    "A partition's label or an SD card's id, if there are several.",
);
#[rustfmt::skip]
const FILE_KEYS: &[Key] = &[
    PATH, TEXT, REGEX, IN,
    Key("json", Any, "What the file's JSON must have."),
    Key("save", SAVE.1, "Names for the values at JSON pointers, or for the groups of `regex`."),
];
#[rustfmt::skip]
const NVS_KEYS: &[Key] = &[
    NAME, IN,
    Key("value", Any, "A number, a text, or a list of bytes."),
    Key("save", Text, "A name for its value."),
];

/// A step about what `check` accepts under its main key, in the partition or on the card under `in`.
fn step<T: 'static>(
    node: &Node,
    keys: &[Key],
    check: fn(&str) -> Result<T>,
    act: impl Fn(&mut Board, &str, &mut Saved) -> testbed::Result + Send + Sync + 'static,
) -> Result<Action> {
    let name = checked(node.main(keys)?, check)?;
    let place = node.optional(IN.name(), some_text)?;
    action(move |board, saved| {
        let name = filled(&name, saved, check)?;
        match &place {
            Some(place) => act(&mut board.part(place), &name, saved),
            None => act(board, &name, saved),
        }
    })
}

fn file(node: &Node, context: &mut Context) -> Result<Action> {
    let mut given = ["text", "regex", "json"]
        .into_iter()
        .filter_map(|key| node.get(key));
    if let Some(second) = given.nth(1) {
        return Err(second.error("give only one of `text`, `regex` and `json`"));
    }
    if let Some(value) = node.get("text").or(node.get("regex")) {
        let save = GroupsToSave::read(node, context)?;
        let pattern = PatternTemplate::of(value, node.get("regex").is_some(), context)?;
        save.check(&pattern)?;
        return step(node, FILE_KEYS, device_path, move |board, path, saved| {
            let groups = board.expect_file(path, pattern.fill(saved)?)?;
            Ok(save.store(&groups, board.secrets(), saved)?)
        });
    }
    let pointers = Pointers::read(node, context)?;
    let json = node.optional("json", expectation)?;
    step(node, FILE_KEYS, device_path, move |board, path, saved| {
        let text = match &json {
            Some(json) => board
                .expect_file_json(path, &json.to_json(saved))?
                .to_string(),
            None => String::from_utf8_lossy(&board.read_file(path)?).into_owned(),
        };
        Ok(pointers.save("file", &text, saved)?)
    })
}

fn no_file(node: &Node, _: &mut Context) -> Result<Action> {
    step(node, &[PATH, IN], device_path, |board, path, _| {
        board.expect_no_file(path)
    })
}

fn split(name: &str) -> Result<(String, String)> {
    let halves = name.split_once('/');
    let (namespace, key) =
        halves.ok_or_else(|| Diagnostic::new("expected NAMESPACE/KEY, such as settings/volume"))?;
    nvs_name(namespace, key)
}

fn nvs(node: &Node, context: &mut Context) -> Result<Action> {
    let save = node.optional("save", Node::variable_name)?;
    context.saved.extend(save.clone());
    let value = node.optional("value", |it| match it.is_map() || it.is_blank() {
        true => Err(it.mismatch("a number, a text or a list of bytes")),
        false => it.refuse_cut_texts().map(|()| it.clone()),
    })?;
    // JSON has no hexadecimal numbers.
    let list = value.as_ref().filter(|it| it.list().is_ok());
    let blob = list.map(bytes).transpose()?.map(Json::from);
    step(node, NVS_KEYS, split, move |board, name, saved| {
        let (namespace, key) = split(name).map_err(super::unusable)?;
        if let Some(value) = &value {
            let value = blob.clone().unwrap_or_else(|| value.to_json(saved));
            board.expect_nvs(&namespace, &key, value)?;
        }
        let found: Json = board.read_nvs(&namespace, &key)?;
        saved.extend(save.clone().map(|name| (name, found)));
        Ok(())
    })
}

fn no_nvs(node: &Node, _: &mut Context) -> Result<Action> {
    step(node, &[NAME, IN], split, |board, name, _| {
        let (namespace, key) = split(name).map_err(super::unusable)?;
        board.expect_no_nvs(&namespace, &key)
    })
}
