//! The steps that listen to advertisements.

use serde_json::Value as Json;

use super::super::fields::{checked, pairs};
use super::super::payload::Payload;
use super::super::unusable;
use super::{AS, Action, Context, HEX, StepType, on_device, step};
use crate::diagnostics::{Problem, Result, Stop};
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Named, Text, Words};
use crate::input::yaml::{Node, Saved, Template};
use crate::testbed::{Advertisement, BleFilter, Kind};

pub const WAIT_ADVERTISEMENT: StepType = step(
    "wait-ble-advertisement",
    Either(&[Text, Keys(WAIT_KEYS)]),
    "Scans until a Bluetooth device advertises so.",
    Kind::Wait,
    wait,
);
pub const EXPECT_NO_ADVERTISEMENT: StepType = step(
    "expect-no-ble-advertisement",
    Either(&[Text, Keys(FORBID_KEYS)]),
    "No Bluetooth device advertises so within 3 s, or within the time-out.",
    Kind::Expect,
    forbid,
);

pub const NAME: Key = Key(
    "name",
    Text,
    "The device's whole name, or its start and a `*`.",
);
pub const ADDRESS: Key = Key("address", Text, "Such as 24:0a:c4:00:01:12.");
pub const SERVICE: Key = Key("service", Text, "The UUID of a service that it advertises.");
pub const SERVICE_DATA: Key = Key("service-data", HEX, "The start of its data for `service`.");
pub const MANUFACTURER_DATA: Key = Key(
    "manufacturer-data",
    HEX,
    "The start of it, with the company.",
);
const FORBID_KEYS: &[Key] = &[NAME, ADDRESS, SERVICE, SERVICE_DATA, MANUFACTURER_DATA, AS];
#[rustfmt::skip]
const WAIT_KEYS: &[Key] = &[
    NAME, ADDRESS, SERVICE, SERVICE_DATA, MANUFACTURER_DATA, AS,
    Key("save", Named(&Words(&["name", "address", "rssi", "manufacturer-data"])), "Names for its fields."),
];

type Field = fn(&Advertisement) -> Option<Json>;
const FIELDS: [(&str, Field); 4] = [
    ("name", |it| it.name.clone().map(Json::from)),
    ("address", |it| Some(it.address.clone().into())),
    ("rssi", |it| Some(it.rssi.into())),
    ("manufacturer-data", |it| {
        Some(hex::encode(it.manufacturer_data.first()?).into())
    }),
];

pub struct FilterTemplate {
    name: Option<Template>,
    address: Option<Template>,
    service: Option<String>,
    service_data: Option<Payload>,
    manufacturer_data: Option<Payload>,
}

impl FilterTemplate {
    pub fn read(node: &Node, keys: &[Key], context: &Context) -> Result<Self> {
        let name = match node.is_map() {
            true => node.allow(keys).map(|()| node.get(NAME.name()))?,
            false => Some(node),
        };
        let address = |it: &Node| checked(it, |it| BleFilter::default().address(it).check());
        let service = |it: &Node| {
            let uuid = it.text()?;
            it.place(BleFilter::default().service(&uuid).check())
                .map(|()| uuid)
        };
        let template = Self {
            name: name.map(|it| context.free_text(it)).transpose()?,
            address: node.optional(ADDRESS.name(), address)?,
            service: node.optional(SERVICE.name(), service)?,
            service_data: node.optional(SERVICE_DATA.name(), Payload::of_bytes)?,
            manufacturer_data: node.optional(MANUFACTURER_DATA.name(), Payload::of_bytes)?,
        };
        if node.unknown_name(&|_| false).is_none() {
            node.place(template.fill(&Saved::new()).map(drop))?;
        }
        Ok(template)
    }

    pub fn fill(&self, saved: &Saved) -> Result<BleFilter> {
        let mut filter = BleFilter::default();
        filter = (self.name.iter()).fold(filter, |it, name| it.name(&name.render(saved)));
        filter =
            (self.address.iter()).fold(filter, |it, address| it.address(&address.render(saved)));
        filter = self
            .service
            .iter()
            .fold(filter, |it, uuid| it.service(uuid));
        if let Some(data) = &self.service_data {
            filter = filter.service_data(&data.bytes(saved)?);
        }
        if let Some(data) = &self.manufacturer_data {
            filter = filter.manufacturer_data(&data.bytes(saved)?);
        }
        filter.check().map(|()| filter)
    }
}

fn wait(node: &Node, context: &mut Context) -> Result<Action> {
    let save = pairs(node, "save", |it| {
        Ok((
            it.key.variable_name()?,
            it.value.text()?,
            it.value.choice(&FIELDS)?,
        ))
    })?;
    context.saved.extend(save.iter().map(|it| it.0.clone()));
    let filter = FilterTemplate::read(node, WAIT_KEYS, context)?;
    on_device(node, context, move |ble, saved| {
        let heard = ble.wait_advertisement(filter.fill(saved).map_err(unusable)?)?;
        for (name, field, value) in &save {
            let missing = || {
                Problem::new(format!("the device has no `{field}` to save"))
                    .with("the device", heard.to_string())
            };
            saved.insert(
                name.clone(),
                value(&heard).ok_or_else(|| Stop::Failed(missing()))?,
            );
        }
        Ok(())
    })
}

fn forbid(node: &Node, context: &mut Context) -> Result<Action> {
    let filter = FilterTemplate::read(node, FORBID_KEYS, context)?;
    on_device(node, context, move |ble, saved| {
        ble.expect_no_advertisement(filter.fill(saved).map_err(unusable)?)
    })
}
