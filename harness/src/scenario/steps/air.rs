//! The air around a board, and the test's own place in it.

use super::context::PART;
use super::fields::{checked, filled, nothing};
use super::{Action, Context, Detail, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Either, Keys, Nothing, Text, Words};
use crate::input::yaml::{Node, Saved};
use crate::testbed::{
    Board, Kind, NO_ACCESS_POINTS_ON_UNITS, NO_JOINING_UNITS, NO_WIFI_ON_UNITS, check_signal,
    check_ssid, check_wifi_password, choose_access_point,
};

pub const WIFI: StepType = StepType::new(
    Key(
        "wifi",
        Either(&[Words(&["drop", "restore"]), Keys(WIFI_KEYS)]),
        "Takes the board out of range or back, or sets its signal.",
    ),
    Kind::Other,
    wifi,
)
.needs_simulator(NO_WIFI_ON_UNITS);
pub const ACCESS_POINT: StepType = StepType::new(
    Key(
        "access-point",
        Either(&[Words(&["off", "on"]), Keys(ACCESS_POINT_KEYS)]),
        "Switches an access point of the diagram, or changes its password.",
    ),
    Kind::Other,
    access_point,
)
.needs_simulator(NO_ACCESS_POINTS_ON_UNITS);
pub const JOIN: StepType = StepType::new(
    Key(
        "join",
        Either(&[Text, Keys(JOIN_KEYS)]),
        "The test joins the board's soft access point, as a phone would.",
    ),
    Kind::Input,
    join,
)
.needs_simulator(NO_JOINING_UNITS);
pub const LEAVE: StepType = StepType::new(
    Key(
        "leave",
        Nothing,
        "The test leaves the board's soft access point.",
    ),
    Kind::Input,
    |node, _| nothing(node).and(action(|board, _| board.leave())),
)
.needs_simulator(NO_JOINING_UNITS);
pub const WAIT_DISCONNECTED: StepType = StepType::new(
    Key(
        "wait-disconnected",
        Nothing,
        "Waits until the test has lost the board's soft access point.",
    ),
    Kind::Wait,
    |node, _| nothing(node).and(action(|board, _| board.wait_disconnected())),
)
.needs_simulator(NO_JOINING_UNITS);

const WIFI_KEYS: &[Key] = &[Key(
    "signal!",
    Text,
    "Such as -70dBm. Below -95dBm, out of range.",
)];

#[rustfmt::skip]
const ACCESS_POINT_KEYS: &[Key] = &[
    PART,
    Key("state", Words(&["off", "on"]), "It goes off without a goodbye."),
    Key("password", Text, "The new one. An empty text opens the network."),
];

const JOIN_KEYS: &[Key] = &[
    Key("ssid!", Text, "The network's name."),
    Key("password", Text, "Default: the network is open."),
];

pub(super) fn signal(node: &Node) -> Result<i8> {
    let dbm = node.text()?.trim_end_matches("dBm").trim().parse();
    let dbm = dbm.map_err(|_| node.mismatch("a signal such as -70dBm"))?;
    node.place(check_signal(dbm))
}

fn wifi(node: &Node, context: &mut Context) -> Result<Action> {
    if node.is_map() {
        let dbm = signal(node.main(WIFI_KEYS)?)?;
        return action(move |board, _| board.set_signal(dbm));
    }
    let on = node.choice(&[("drop", false), ("restore", true)])?;
    context.detail = Detail::Wifi(on);
    action(move |board, _| board.set_wifi(on))
}

fn access_point(node: &Node, context: &mut Context) -> Result<Action> {
    let state = match node.is_map() {
        true => node.allow(ACCESS_POINT_KEYS).map(|()| node.get("state"))?,
        false => Some(node),
    };
    let on = state.map(|it| it.choice(&[("off", false), ("on", true)]));
    let on = on.transpose()?;
    let password = node.optional("password", |it| checked(it, check_wifi_password))?;
    if on.is_none() && password.is_none() {
        return Err(node.error("this needs `state` or `password`"));
    }
    let id = node.optional(PART.name(), Node::text)?;
    let place = node.get(PART.name()).unwrap_or(node);
    place.place(choose_access_point(context.parts, id.as_deref()))?;
    let change = move |board: &mut Board, saved: &Saved| {
        if let Some(password) = &password {
            board.set_access_point_password(&filled(password, saved, check_wifi_password)?)?;
        }
        on.map_or(Ok(()), |on| board.set_access_point(on))
    };
    action(move |board, saved| match &id {
        Some(id) => change(&mut board.part(id), saved),
        None => change(board, saved),
    })
}

fn join(node: &Node, _: &mut Context) -> Result<Action> {
    let ssid = checked(node.main(JOIN_KEYS)?, check_ssid)?;
    let password = node.optional("password", |it| checked(it, check_wifi_password))?;
    let password = password.unwrap_or_default();
    action(move |board, saved| {
        let ssid = filled(&ssid, saved, check_ssid)?;
        board.join(&ssid, &filled(&password, saved, check_wifi_password)?)
    })
}
