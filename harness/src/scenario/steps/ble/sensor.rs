//! The steps in which the test is a beacon or a sensor.

use shakedown_ble::host::Properties;

use super::super::fields::pairs;
use super::super::payload::Payload;
use super::super::unusable;
use super::pairing::passkey;
use super::values::{characteristic, value};
use super::{AS, Action, BYTES, CHARACTERISTIC, Context, HEX, StepType, TEXT, on_device, step};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Any, Duration, Either, Keys, Named, Several, Text, Words};
use crate::input::yaml::{Entry, Node, Saved};
use crate::testbed::{self, Ble, BleSensor, Kind, check_value};

pub const ADVERTISE: StepType = step(
    "ble-advertise",
    Either(&[Words(&["stop"]), Keys(ADVERTISE_KEYS)]),
    "The test becomes a beacon, or a sensor with characteristics.",
    Kind::Input,
    advertise,
);
pub const SET: StepType = step(
    "ble-set",
    Keys(SET_KEYS),
    "Changes a value of the test's sensor.",
    Kind::Input,
    |node, context| change(node, context, |ble, name, value| ble.set_value(name, value)),
);
pub const NOTIFY: StepType = step(
    "ble-notify",
    Keys(SET_KEYS),
    "Waits until the firmware has subscribed, and sends it a value of the test's sensor.",
    Kind::Input,
    |node, context| change(node, context, |ble, name, value| ble.notify(name, value)),
);

const JSON: Key = Key("json", Any, "The value, written as JSON.");
const VALUES: &[&str] = &["text", "bytes", "json"];
const SET_KEYS: &[Key] = &[CHARACTERISTIC, TEXT, BYTES, JSON, AS];
const PROPERTIES: &[&str] = &[
    "read",
    "write",
    "write-without-response",
    "notify",
    "indicate",
];
#[rustfmt::skip]
const CHARACTERISTIC_KEYS: &[Key] = &[
    Key("properties!", Several(&Words(PROPERTIES)), "What the firmware may do with it."),
    TEXT, BYTES, JSON,
];
#[rustfmt::skip]
const ADVERTISE_KEYS: &[Key] = &[
    Key("state", Words(&["stop"]), "It advertises no more."),
    Key("name", Text, "The name that it advertises."),
    Key("address", Text, "A public address. Default: a random one, from the seed."),
    Key("interval", Duration, "The time between advertisements. Default: 100ms."),
    Key("services", Several(&Text), "The UUIDs that it advertises."),
    Key("service-data", Named(&HEX), "Bytes for each service's UUID."),
    Key("manufacturer-data", HEX, "Bytes that start with a company's identifier."),
    Key("characteristics", Named(&Keys(CHARACTERISTIC_KEYS)), "By SERVICE/UUID. With any, it takes connections."),
    Key("passkey", Text, "The firmware must pair with this to use the characteristics."),
    AS,
];

/// Adds one key to a sensor. The values may have saved ones in them.
type Part = Box<dyn Fn(BleSensor, &Saved) -> Result<BleSensor> + Send + Sync>;

fn part(
    add: impl Fn(BleSensor, &Saved) -> Result<BleSensor> + Send + Sync + 'static,
) -> Result<Part> {
    Ok(Box::new(add))
}

/// Checks a part on its own, so that an error points at it.
fn checked(node: &Node, part: Part) -> Result<Part> {
    if node.unknown_name(&|_| false).is_none() {
        node.place(part(BleSensor::default(), &Saved::new()).and_then(|it| it.check()))?;
    }
    Ok(part)
}

fn own_characteristic(Entry { key, value }: &Entry, context: &Context) -> Result<Part> {
    value.allow(CHARACTERISTIC_KEYS)?;
    let (name, words) = (key.text()?, Properties::NAMES.map(|it| (it.0, it.0)));
    let properties = value.require("properties")?.some_items()?.iter();
    let properties = properties
        .map(|it| it.choice(&words))
        .collect::<Result<Vec<_>>>()?;
    key.place(BleSensor::default().characteristic(&name, &[], []).check())?;
    let first = Payload::read(value, VALUES, context)?.unwrap_or(Payload::Bytes(Vec::new()));
    checked(
        value,
        part(move |it, saved| Ok(it.characteristic(&name, &properties, first.bytes(saved)?)))?,
    )
}

fn parts(node: &Node, context: &Context) -> Result<Vec<Part>> {
    let mut all = pairs(node, "characteristics", |it| {
        own_characteristic(it, context)
    })?;
    all.extend(pairs(node, "service-data", |Entry { key, value }| {
        let (uuid, data) = (key.text()?, Payload::of_bytes(value)?);
        key.place(BleSensor::default().service(&uuid).check())?;
        checked(
            value,
            part(move |it, saved| Ok(it.service_data(&uuid, &data.bytes(saved)?)))?,
        )
    })?);
    for item in node.get("services").map_or(Ok(&[][..]), Node::some_items)? {
        let uuid = item.text()?;
        all.push(checked(item, part(move |it, _| Ok(it.service(&uuid)))?)?);
    }
    all.extend(node.optional("name", |node| {
        let name = context.free_text(node)?;
        checked(
            node,
            part(move |it, saved| Ok(it.name(&name.render(saved))))?,
        )
    })?);
    all.extend(node.optional("address", |node| {
        let address = node.text()?;
        checked(node, part(move |it, _| Ok(it.address(&address)))?)
    })?);
    all.extend(node.optional("interval", |node| {
        let interval = node.duration()?;
        checked(node, part(move |it, _| Ok(it.interval(interval)))?)
    })?);
    all.extend(node.optional("manufacturer-data", |node| {
        let data = Payload::of_bytes(node)?;
        checked(
            node,
            part(move |it, saved| Ok(it.manufacturer_data(&data.bytes(saved)?)))?,
        )
    })?);
    all.extend(node.optional("passkey", |node| {
        let passkey = node.place(passkey(&node.text()?))?;
        part(move |it, _| Ok(it.passkey(passkey)))
    })?);
    Ok(all)
}

fn advertise(node: &Node, context: &mut Context) -> Result<Action> {
    let state = match node.is_map() {
        true => node.allow(ADVERTISE_KEYS).map(|()| node.get("state"))?,
        false => Some(node),
    };
    let parts = parts(node, context)?;
    if let Some(state) = state {
        state
            .choice(&[("stop", ())])
            .map_err(|it| it.help("write `stop`, or keys such as { name: Scale }"))?;
        if !parts.is_empty() {
            return Err(state.error("`state` goes only with `as`"));
        }
        return on_device(node, context, |ble, _| ble.stop_advertising());
    }
    let build = move |saved: &Saved| {
        let sensor = parts
            .iter()
            .try_fold(BleSensor::default(), |it, part| part(it, saved))?;
        sensor.check().map(|_| sensor)
    };
    if node.unknown_name(&|_| false).is_none() {
        node.place(build(&Saved::new()).map(drop))?;
    }
    on_device(node, context, move |ble, saved| {
        ble.advertise(&build(saved).map_err(unusable)?)
    })
}

fn change(
    node: &Node,
    context: &Context,
    run: fn(&mut Ble, &str, &[u8]) -> testbed::Result,
) -> Result<Action> {
    node.allow(SET_KEYS)?;
    let (name, payload) = (
        characteristic(node, SET_KEYS)?,
        value(node, VALUES, None, context)?,
    );
    on_device(node, context, move |ble, saved| {
        let value = payload
            .bytes(saved)
            .and_then(|it| check_value(&it, None).map(|()| it));
        run(ble, &name, &value.map_err(unusable)?)
    })
}
