//! The steps of pairing.

use super::super::fields::checked;
use super::super::unusable;
use super::{AS, Action, BARE, Context, StepType, bare, flag, on_device, step};
use crate::diagnostics::{Diagnostic, Result};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Nothing, Text, Words};
use crate::input::yaml::Node;
use crate::testbed::{Kind, PairingMethod, check_passkey};

pub const PAIR: StepType = step(
    "ble-pair",
    Either(&[Nothing, Text, Keys(PAIR_KEYS)]),
    "Pairs and bonds, or finishes the pairing that was started.",
    Kind::Input,
    pair,
);
pub const START_PAIRING: StepType = step(
    "ble-start-pairing",
    Either(&[Words(METHODS), Keys(START_KEYS)]),
    "Pairs up to where a user has to enter or compare a number.",
    Kind::Input,
    start,
);
pub const FORGET: StepType = step(
    "ble-forget",
    BARE,
    "The test deletes its bonds.",
    Kind::Other,
    |node, context| bare(node, context, |it| it.forget()),
);

const METHODS: &[&str] = &["enter", "show", "compare"];
const LEGACY: Key = Key(
    "legacy",
    Words(&["true", "false"]),
    "Whether the phone lacks Secure Connections.",
);
#[rustfmt::skip]
const PAIR_KEYS: &[Key] = &[
    Key("passkey", Text, "The one that the phone enters. Default: Just Works."),
    Key("fails", Words(&["true", "false"]), "Whether the pairing must fail."),
    LEGACY, AS,
];
#[rustfmt::skip]
const START_KEYS: &[Key] = &[
    Key("method!", Words(METHODS), "What the phone does with the number."),
    Key("save", Text, "A name for the six digits that the phone shows."),
    LEGACY, AS,
];

pub fn passkey(text: &str) -> Result<u32> {
    let number = text
        .parse()
        .ok()
        .filter(|_| text.bytes().all(|it| it.is_ascii_digit()));
    check_passkey(number.ok_or_else(|| {
        Diagnostic::new(format!("expected a passkey of six digits, found `{text}`"))
    })?)
}

fn pair(node: &Node, context: &mut Context) -> Result<Action> {
    let given = match node.is_map() {
        true => node.allow(PAIR_KEYS).map(|()| node.get("passkey"))?,
        false => Some(node).filter(|it| !it.is_blank()),
    };
    let given = given.map(|it| checked(it, passkey)).transpose()?;
    let (is_legacy, fails) = (
        node.optional("legacy", flag)?,
        node.optional("fails", flag)?,
    );
    on_device(node, context, move |ble, saved| {
        let given = given.as_ref().map(|it| passkey(&it.render(saved)));
        let given = given.transpose().map_err(unusable)?;
        ble.set_legacy_pairing(is_legacy == Some(true))?;
        match fails {
            Some(true) => ble.expect_pairing_to_fail(given),
            _ => ble.pair(given),
        }
    })
}

fn start(node: &Node, context: &mut Context) -> Result<Action> {
    let name = node.optional("save", Node::variable_name)?;
    context.saved.extend(name.clone());
    let method = node.main(START_KEYS)?.choice(&[
        ("enter", PairingMethod::Enter),
        ("show", PairingMethod::Show),
        ("compare", PairingMethod::Compare),
    ])?;
    let is_legacy = node.optional("legacy", flag)? == Some(true);
    match (method, node.get("save"), node.get("legacy")) {
        (PairingMethod::Enter, Some(save), _) => {
            return Err(save.error("a phone that enters the passkey shows none to save"));
        }
        (PairingMethod::Compare, _, Some(legacy)) if is_legacy => {
            return Err(legacy.error("numeric comparison needs Secure Connections"));
        }
        _ => {}
    }
    on_device(node, context, move |ble, saved| {
        ble.set_legacy_pairing(is_legacy)?;
        let shown = ble.start_pairing(method)?;
        saved.extend(name.clone().zip(shown.map(Into::into)));
        Ok(())
    })
}
