//! The steps that read, write and wait for the values of characteristics.

use serde_json::Value as Json;
use shakedown_ble::host::AttError;

use super::super::fields::{Pointers, pairs};
use super::super::pattern::REGEX;
use super::super::payload::Payload;
use super::super::save::{GroupsToSave, SAVE};
use super::super::unusable;
use super::{AS, Action, BYTES, CHARACTERISTIC, Context, StepType, TEXT, flag, on_device, step};
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Outcome, Problem, Result, Stop};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Any, Count, Either, Keys, Text, Words};
use crate::input::yaml::{Node, Saved};
use crate::testbed::{Kind, ValuePattern, check_characteristic, check_value};

pub const READ: StepType = step(
    "ble-read",
    Either(&[Text, Keys(READ_KEYS)]),
    "Reads a characteristic, and checks or saves its value.",
    Kind::Input,
    read,
);
pub const WRITE: StepType = step(
    "ble-write",
    Keys(WRITE_KEYS),
    "Writes a characteristic.",
    Kind::Input,
    write,
);
pub const SUBSCRIBE: StepType = step(
    "ble-subscribe",
    Either(&[Text, Keys(SUBSCRIBE_KEYS)]),
    "Asks for a characteristic's notifications or indications.",
    Kind::Input,
    |node, context| {
        let name = characteristic(node, SUBSCRIBE_KEYS)?;
        on_device(node, context, move |ble, _| ble.subscribe(&name))
    },
);
pub const UNSUBSCRIBE: StepType = step(
    "ble-unsubscribe",
    Either(&[Text, Keys(SUBSCRIBE_KEYS)]),
    "Asks for no more notifications or indications.",
    Kind::Input,
    |node, context| {
        let name = characteristic(node, SUBSCRIBE_KEYS)?;
        on_device(node, context, move |ble, _| ble.unsubscribe(&name))
    },
);
pub const WAIT: StepType = step(
    "wait-ble",
    Either(&[Text, Keys(WAIT_KEYS)]),
    "Waits for a notification, or for a write to the test's sensor, after the last match.",
    Kind::Wait,
    wait,
);
pub const EXPECT_NO: StepType = step(
    "expect-no-ble",
    Either(&[Text, Keys(FORBID_KEYS)]),
    "No such notification or write has come after the last match.",
    Kind::Expect,
    forbid,
);

const JSON: Key = Key("json", Any, "What the value's JSON must have.");
const ERROR: Key = Key(
    "error",
    Text,
    "The ATT error that it must get: its name or its number.",
);
const SAVE_VALUE: Key = Key(
    "save",
    SAVE.1,
    "Names for the value as `text`, `bytes`, `unsigned` or `signed`, for JSON pointers, or for the groups of `regex`.",
);
const SUBSCRIBE_KEYS: &[Key] = &[CHARACTERISTIC, AS];
const FORBID_KEYS: &[Key] = &[CHARACTERISTIC, TEXT, BYTES, JSON, REGEX, AS];
const WAIT_KEYS: &[Key] = &[CHARACTERISTIC, TEXT, BYTES, JSON, REGEX, SAVE_VALUE, AS];
const READ_KEYS: &[Key] = &[
    CHARACTERISTIC,
    TEXT,
    BYTES,
    JSON,
    REGEX,
    SAVE_VALUE,
    ERROR,
    AS,
];
#[rustfmt::skip]
const WRITE_KEYS: &[Key] = &[
    CHARACTERISTIC, TEXT, BYTES,
    Key("json", Any, "The value, written as JSON."),
    Key("password", Text, "The value, as a text that no output shows."),
    Key("response", Words(&["true", "false"]), "Default: true, unless it takes no such write."),
    Key("leave-after", Count, "The test goes out of range after this many bytes."),
    ERROR, AS,
];

/// A whole value as something to save.
type Form = fn(&[u8]) -> Option<Json>;
const FORMS: [(&str, Form); 4] = [
    ("text", |it| str::from_utf8(it).ok().map(Json::from)),
    ("bytes", |it| Some(hex::encode(it).into())),
    ("unsigned", |it| unsigned(it).map(Json::from)),
    ("signed", |it| {
        let (number, unused) = (unsigned(it)?, 64 - 8 * it.len());
        Some(((number << unused).cast_signed() >> unused).into())
    }),
];

/// With the least significant byte first, as Bluetooth has numbers.
fn unsigned(value: &[u8]) -> Option<u64> {
    let number = value
        .iter()
        .rev()
        .fold(0, |sum, it| sum << 8 | u64::from(*it));
    (1..=8).contains(&value.len()).then_some(number)
}

/// What a step looks for in a value, and keeps of it.
struct Wanted {
    characteristic: String,
    payload: Option<Payload>,
    groups: Option<GroupsToSave>,
    pointers: Pointers,
    /// Each name, with its form's name.
    forms: Vec<(String, String, Form)>,
}

impl Wanted {
    fn read(node: &Node, keys: &[Key], context: &mut Context) -> Result<Self> {
        let (mut groups, mut pointers, mut forms) = (None, Pointers(Vec::new()), Vec::new());
        if node.get(REGEX.name()).is_some() {
            groups = Some(GroupsToSave::read(node, context)?);
        } else {
            for (name, place) in pairs(node, "save", |it| {
                Ok((it.key.variable_name()?, it.value.clone()))
            })? {
                context.saved.insert(name.clone());
                match place.text()? {
                    pointer if pointer.starts_with('/') => pointers.0.push((name, pointer)),
                    form => forms.push((name, form, place.choice(&FORMS)?)),
                }
            }
        }
        let characteristic = characteristic(node, keys)?;
        let payload = Payload::read(node, &["text", "bytes", "json", "regex"], context)?;
        match (&groups, &payload) {
            (Some(groups), Some(Payload::Regex(regex))) => groups.check(regex)?,
            (_, Some(Payload::Json(_))) => {
                node.place(Payload::pattern(&payload, &Saved::new())?.check())?
            }
            _ => {}
        }
        Ok(Self {
            characteristic,
            payload,
            groups,
            pointers,
            forms,
        })
    }

    fn pattern(&self, saved: &Saved) -> Outcome<ValuePattern> {
        let pattern = Payload::pattern(&self.payload, saved).map_err(unusable)?;
        Ok((self.pointers.0.iter()).fold(pattern, |it, (_, pointer)| it.with_value_at(pointer)))
    }

    fn save(&self, value: &[u8], secrets: &Secrets, saved: &mut Saved) -> Outcome {
        if let (Some(groups), Some(Payload::Regex(regex))) = (&self.groups, &self.payload) {
            groups.store(
                &regex.fill(saved)?.shown_in(value).unwrap_or_default(),
                secrets,
                saved,
            )?;
        }
        for (name, form, convert) in &self.forms {
            let problem = || {
                Problem::new(format!(
                    "a value of {} bytes cannot be saved as `{form}`",
                    value.len()
                ))
            };
            let converted = convert(value).ok_or_else(|| Stop::Failed(problem()))?;
            secrets.add_if_credential(name, converted.as_str().unwrap_or_default());
            saved.insert(name.clone(), converted);
        }
        self.pointers
            .save("value", &String::from_utf8_lossy(value), saved)
    }
}

pub fn characteristic(node: &Node, keys: &[Key]) -> Result<String> {
    let name = node.main(keys)?;
    let text = name.text()?;
    name.place(check_characteristic(&text)).map(|_| text)
}

/// The value that a step sends, under one of `keys`.
pub fn value(
    node: &Node,
    keys: &[&str],
    leaves_after: Option<usize>,
    context: &Context,
) -> Result<Payload> {
    let missing = || {
        node.error("this needs `text`, `bytes` or `json`")
            .help("write `text: ''` for an empty value")
    };
    let payload = Payload::read(node, keys, context)?.ok_or_else(missing)?;
    node.place(
        payload
            .known_bytes()
            .map_or(Ok(()), |it| check_value(&it, leaves_after)),
    )?;
    Ok(payload)
}

/// The error that a step expects, which rules out the keys `others`.
fn error(step: &Node, others: &[&str]) -> Result<Option<u8>> {
    let Some(node) = step.get(ERROR.name()) else {
        return Ok(None);
    };
    if let Some((key, other)) = others.iter().find_map(|key| Some((key, step.get(key)?))) {
        return Err(other.error(format!("`{key}` does not go with `error`")));
    }
    let names = Vec::from_iter(AttError::NAMES.iter().map(|(code, name)| (*name, *code)));
    match node.integer() {
        Ok(code @ 1..=255) => Ok(Some(code as u8)),
        Ok(_) => Err(node.mismatch("an ATT error from 1 to 255")),
        Err(_) => node.choice(&names).map(Some),
    }
}

fn read(node: &Node, context: &mut Context) -> Result<Action> {
    let wanted = Wanted::read(node, READ_KEYS, context)?;
    let error = error(node, &["text", "bytes", "json", "regex", "save"])?;
    on_device(node, context, move |ble, saved| {
        if let Some(code) = error {
            return ble.expect_read_error(&wanted.characteristic, code);
        }
        let value = ble.expect_read(&wanted.characteristic, wanted.pattern(saved)?)?;
        Ok(wanted.save(&value, ble.secrets(), saved)?)
    })
}

fn write(node: &Node, context: &mut Context) -> Result<Action> {
    node.allow(WRITE_KEYS)?;
    let name = characteristic(node, WRITE_KEYS)?;
    let leaves_after = node.optional("leave-after", |it| Ok(it.count()? as usize))?;
    let payload = value(
        node,
        &["text", "bytes", "json", "password"],
        leaves_after,
        context,
    )?;
    let (has_response, is_secret) = (
        node.optional("response", flag)?,
        node.get("password").is_some(),
    );
    let error = error(node, &["response", "leave-after"])?;
    on_device(node, context, move |ble, saved| {
        let value = payload.bytes(saved).map_err(unusable)?;
        if is_secret {
            ble.secrets().add(&String::from_utf8_lossy(&value));
        }
        check_value(&value, leaves_after).map_err(unusable)?;
        match error {
            Some(code) => ble.expect_write_error(&name, value, code),
            None => ble.write_as(&name, &value, has_response, leaves_after),
        }
    })
}

fn wait(node: &Node, context: &mut Context) -> Result<Action> {
    let wanted = Wanted::read(node, WAIT_KEYS, context)?;
    on_device(node, context, move |ble, saved| {
        let value = ble.wait_value(&wanted.characteristic, wanted.pattern(saved)?)?;
        Ok(wanted.save(&value, ble.secrets(), saved)?)
    })
}

fn forbid(node: &Node, context: &mut Context) -> Result<Action> {
    let wanted = Wanted::read(node, FORBID_KEYS, context)?;
    on_device(node, context, move |ble, saved| {
        ble.expect_no_value(&wanted.characteristic, wanted.pattern(saved)?)
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_is_saved_in_each_form_that_it_has() {
        let forms = |value: &[u8]| json!(FORMS.map(|(_, form)| form(value)));
        assert_eq!(forms(b"A"), json!(["A", "41", 65, 65]));
        assert_eq!(forms(&[0x0c, 0xfe]), json!([null, "0cfe", 65036, -500]));
        assert_eq!(forms(&[0xff; 8])[3], -1);
        assert_eq!(forms(b"")[2], Json::Null);
        assert_eq!(forms(&[1; 9])[3], Json::Null);
    }
}
