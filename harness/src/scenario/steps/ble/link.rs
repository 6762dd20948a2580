//! The steps that make, end and disturb connections.

use super::super::air::signal;
use super::super::network::share;
use super::super::{action, unusable};
use super::scan::{ADDRESS, FilterTemplate, MANUFACTURER_DATA, NAME, SERVICE, SERVICE_DATA};
use super::{AS, Action, BARE, Context, StepType, bare, on_device, step};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Count, Duration, Either, Keys, Text, Words};
use crate::input::yaml::Node;
use crate::testbed::{Kind, check_bluetooth, check_connection_interval, check_mtu};

pub const CONNECT: StepType = step(
    "ble-connect",
    Either(&[Text, Keys(CONNECT_KEYS)]),
    "Finds a Bluetooth device and connects to it, as a phone would.",
    Kind::Input,
    connect,
);
pub const DISCONNECT: StepType = step(
    "ble-disconnect",
    BARE,
    "Ends the test's Bluetooth connection.",
    Kind::Input,
    |node, context| bare(node, context, |it| it.disconnect()),
);
pub const WAIT_CONNECTED: StepType = step(
    "wait-ble-connected",
    BARE,
    "Waits until the firmware is connected to the test's sensor.",
    Kind::Wait,
    |node, context| bare(node, context, |it| it.wait_connected()),
);
pub const WAIT_DISCONNECTED: StepType = step(
    "wait-ble-disconnected",
    BARE,
    "Waits until the test's Bluetooth connection has been ended or lost.",
    Kind::Wait,
    |node, context| bare(node, context, |it| it.wait_disconnected()),
);
pub const BLUETOOTH: StepType = step(
    "bluetooth",
    Either(&[Words(&["drop", "restore"]), Keys(FAULT_KEYS)]),
    "Takes the board out of Bluetooth's range or back, or makes it miss packets.",
    Kind::Other,
    fault,
);

#[rustfmt::skip]
const CONNECT_KEYS: &[Key] = &[
    NAME, ADDRESS, SERVICE, SERVICE_DATA, MANUFACTURER_DATA, AS,
    Key("mtu", Count, "The largest that the test agrees to. Default: 517."),
    Key("interval", Duration, "The time between connection events. Default: 30ms."),
];
const FAULT_KEYS: &[Key] = &[
    Key(
        "signal",
        Text,
        "Such as -70dBm. Below -95dBm, out of range.",
    ),
    Key(
        "loss",
        Text,
        "The share of packets that are lost, such as 20%.",
    ),
    Key("miss", Count, "How many of the next packets are lost."),
];

fn connect(node: &Node, context: &mut Context) -> Result<Action> {
    let filter = FilterTemplate::read(node, CONNECT_KEYS, context)?;
    let mtu = node.optional("mtu", |it| it.place(check_mtu(it.count()?)))?;
    let interval = node.optional("interval", |it| {
        it.place(check_connection_interval(it.duration()?))
    })?;
    on_device(node, context, move |ble, saved| {
        ble.connect_with(filter.fill(saved).map_err(unusable)?, mtu, interval)
    })
}

fn fault(node: &Node, context: &mut Context) -> Result<Action> {
    node.place(check_bluetooth(context.chip))?;
    if !node.is_map() {
        let on = node.choice(&[("drop", false), ("restore", true)])?;
        return action(move |board, _| board.set_bluetooth(on));
    }
    node.allow(FAULT_KEYS)?;
    if node.entries()?.is_empty() {
        return Err(node.error("this names no fault"));
    }
    let (dbm, loss) = (
        node.optional("signal", signal)?,
        node.optional("loss", share)?,
    );
    let misses = node.optional("miss", Node::count)?;
    action(move |board, _| {
        dbm.map_or(Ok(()), |it| board.set_bluetooth_signal(it))?;
        loss.map_or(Ok(()), |it| board.set_bluetooth_loss(it))?;
        misses.map_or(Ok(()), |it| board.miss_bluetooth_packets(it))
    })
}
