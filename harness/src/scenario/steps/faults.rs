//! Faults of the supply and the parts.

use shakedown_sim::{Fault, FaultGroup, I2cFault};

use super::context::PART;
use super::{Action, Context, Detail, Need, StepType, action, input};
use crate::devices::Switch;
use crate::diagnostics::Result;
use crate::input::schema::Shape::{Count, Either, Keys, Text, Words};
use crate::input::schema::{Key, Shape};
use crate::input::yaml::Node;
use crate::testbed;
use crate::testbed::parts::{ANY, KEYPAD};
use crate::testbed::{Kind, NO_FAULTS_ON_UNITS, POWER_CYCLE};

pub const POWER: StepType = StepType::new(
    Key(
        "power",
        Either(&[Words(&["cut", "restore", "cycle"]), Keys(POWER_KEYS)]),
        "Switches the board's supply.",
    ),
    Kind::Input,
    power,
)
.needs(Need::PowerSwitch);
pub const CONTACT: StepType = StepType::new(
    Key(
        "contact",
        Either(&[RESTORE, Keys(CONTACT_KEYS)]),
        "Makes a contact bounce for longer, or stick.",
    ),
    Kind::Other,
    contact,
)
.needs_simulator(NO_FAULTS_ON_UNITS);
pub const I2C: StepType = StepType::new(
    Key(
        "i2c",
        Either(&[RESTORE, Keys(I2C_KEYS)]),
        "Makes a part fail on its I2C bus.",
    ),
    Kind::Other,
    i2c,
)
.needs_simulator(NO_FAULTS_ON_UNITS);
pub const FAULTS: StepType = StepType::new(
    Key(
        "faults",
        Words(&["stop"]),
        "Ends every fault, on all boards.",
    ),
    Kind::Other,
    stop,
);

pub(super) const RESTORE: Shape = Words(&["restore"]);

#[rustfmt::skip]
const POWER_KEYS: &[Key] = &[
    Key("cut-at-flash", Count, "Cuts it in the middle of the Nth flash write or erase from now."),
    Key("cycle-at-flash", Count, "The same, and restores it 100 ms later."),
];

#[rustfmt::skip]
const CONTACT_KEYS: &[Key] = &[
    PART,
    input::KEY,
    Key("bounce", Shape::Duration, "How long it bounces."),
    Key("stuck", Words(&["closed", "open", "no"]), "How it stays, whatever is pressed."),
];

#[rustfmt::skip]
const I2C_KEYS: &[Key] = &[
    Key("part!", Text, "Its id."),
    Key("fault!", Words(&["silent", "stuck", "none"]), "It acknowledges nothing, or holds SDA low."),
];

pub(super) fn inject(faults: Vec<Fault>) -> Result<Action> {
    action(move |board, _| faults.iter().try_for_each(|fault| board.inject(fault)))
}

/// A fault's step that is no map, and so can only be `restore`.
pub(super) fn restore(node: &Node, faults: FaultGroup, help: &str) -> Result<Action> {
    (node.choice(&[("restore", ())])).map_err(|error| error.help(help))?;
    action(move |board, _| board.clear_faults(faults))
}

fn stop(node: &Node, _: &mut Context) -> Result<Action> {
    node.choice(&[("stop", ())])?;
    action(|board, _| Ok(board.operation.testbed.end_all_faults()?))
}

/// Arms a cut that waits for a flash operation.
fn power_at_flash(node: &Node) -> Result<Action> {
    node.allow(POWER_KEYS)?;
    let [entry] = node.entries()? else {
        return Err(node.error("give either `cut-at-flash` or `cycle-at-flash`"));
    };
    let operation: std::num::NonZero<u32> = entry.value.number("a whole number, 1 or more")?;
    inject(vec![Fault::PowerCut {
        operation: operation.get().into(),
        back_after: entry.key.is("cycle-at-flash").then_some(POWER_CYCLE),
    }])
}

fn power(node: &Node, context: &mut Context) -> Result<Action> {
    if node.is_map() {
        context.detail = Detail::CutAtFlash;
        return power_at_flash(node);
    }
    match node.choice(&[
        ("cut", Some(false)),
        ("restore", Some(true)),
        ("cycle", None),
    ])? {
        Some(on) => action(move |board, _| board.set_power(on)),
        None => action(|board, _| board.power_cycle()),
    }
}

fn contact(node: &Node, context: &mut Context) -> Result<Action> {
    if !node.is_map() {
        let help = "write `restore`, { part: ok, bounce: 20ms } or { part: ok, stuck: closed }";
        return restore(node, FaultGroup::Contacts, help);
    }
    node.allow(CONTACT_KEYS)?;
    let mut faults = Vec::new();
    if let Some(bounce) = node.get("bounce") {
        let time = Some(bounce.place(testbed::check_bounce(bounce.duration()?))?);
        let part = match (node.get("part"), node.get("key")) {
            (Some(_), None) if let Ok(keypad) = context.chosen(node, KEYPAD) => keypad.id.clone(),
            _ => input::contact(node, context)?.part,
        };
        faults.push(Fault::Bounce { part, time });
    }
    if let Some(stuck) = node.get("stuck") {
        let closed =
            stuck.choice(&[("closed", Some(true)), ("open", Some(false)), ("no", None)])?;
        let Switch { part, control } = input::contact(node, context)?;
        faults.push(Fault::Stuck {
            part,
            control,
            closed,
        });
    }
    if faults.is_empty() {
        return Err(node.error("this needs `bounce` or `stuck`"));
    }
    inject(faults)
}

fn i2c(node: &Node, context: &mut Context) -> Result<Action> {
    if !node.is_map() {
        let help = "write `restore`, or { part: imu, fault: silent }";
        return restore(node, FaultGroup::I2c, help);
    }
    node.allow(I2C_KEYS)?;
    let id = node.require("part")?;
    let part = context.part(id, ANY)?;
    id.place(testbed::check_on_i2c(part, context.parts))?;
    let fault = node.require("fault")?.choice(&[
        ("silent", Some(I2cFault::Silent)),
        ("stuck", Some(I2cFault::Stuck)),
        ("none", None),
    ])?;
    let part = part.id.clone();
    inject(vec![Fault::I2c { part, fault }])
}
