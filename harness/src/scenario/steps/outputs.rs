//! Pins, and things that move.

use super::context::{PART, PART_ID, member};
use super::{Action, Context, Need, StepType, action};
use crate::devices::Role;
use crate::diagnostics::{Result, listed};
use crate::input::schema::Shape::{Either, Number, Open, Text, Words};
use crate::input::schema::{Key, Shape};
use crate::input::yaml::Node;
use crate::testbed;
use crate::testbed::Kind;
use crate::testbed::parts::{ACTUATOR, ANY};

pub const EXPECT_STATE: StepType = StepType::new(
    Key(
        "expect-state",
        Open(STATE_KEYS),
        "A motor or a relay stands at a position.",
    ),
    Kind::Expect,
    state,
);
pub const EXPECT_PIN: StepType = StepType::new(
    Key("expect-pin", Open(PIN_KEYS), "A pin has a level."),
    Kind::Expect,
    pin,
)
.also_in_wokwi()
.needs(Need::Fixture);

pub(super) const SWITCH: Shape = Words(&["on", "off", "true", "false", "1", "0"]);
const POSITION: Shape = Either(&[Number, SWITCH]);

/// Which of them count depends on the part.
#[rustfmt::skip]
const STATE_KEYS: &[Key] = &[
    PART,
    Key("angle", POSITION, "Of a servo or a stepper motor, in degrees."),
    Key("steps", Number, "Of a stepper motor, in full steps clockwise."),
    Key("pulse", POSITION, "Of a servo, in microseconds."),
    Key("energized", POSITION, "Of a relay."),
    Key("within", Number, "How far it may be off. Default: 0.5."),
];

const PIN_KEYS: &[Key] = &[
    PART_ID,
    Key("name", Text, "The same as `pin`."),
    Key("pin", Text, "The pin."),
    Key("value!", Words(&["0", "1"]), "Its level."),
];
pub(super) const STATES: [(&str, bool); 6] = [
    ("on", true),
    ("off", false),
    ("true", true),
    ("false", false),
    ("1", true),
    ("0", false),
];
const HALF_A_UNIT: f64 = 0.5;

fn state(node: &Node, context: &mut Context) -> Result<Action> {
    let part = context.chosen(node, ACTUATOR)?;
    let names = match part.role {
        Role::Actuator { states } => states,
        _ => &[],
    };
    node.allow(&[names, &["part", "within"]].concat())?;
    let number = |node: &Node| {
        let finite = node
            .number::<f64>("")
            .ok()
            .filter(|number| number.is_finite());
        let word = || Some(u8::from(node.choice(&STATES).ok()?).into());
        finite
            .or_else(word)
            .ok_or_else(|| node.mismatch("a number, `on` or `off`"))
    };
    let within = node
        .optional("within", number)?
        .unwrap_or(HALF_A_UNIT)
        .abs();
    let given = names
        .iter()
        .filter_map(|&name| Some((name, node.get(name)?)));
    let expected: Vec<_> = given
        .map(|(name, value)| Ok((name, number(value)?)))
        .collect::<Result<_>>()?;
    for &(name, value) in &expected {
        (node.get("within").unwrap_or(node)).place(testbed::check_state(name, value, within))?;
    }
    if expected.is_empty() {
        let error = node.error(format!("this says nothing about `{}`", part.id));
        return Err(error.help(format!("add a value for any of {}", listed(names))));
    }
    let part = part.id.clone();
    action(move |board, _| Ok((board.operation).wait_for_states(&part, &expected, within)?))
}

fn pin(node: &Node, context: &mut Context) -> Result<Action> {
    context.tolerate(node, PIN_KEYS)?;
    let part = context.part(node.require("part-id")?, ANY)?;
    let pin = member(node, "pin", part, &part.pins)?;
    let is_high = (node.require("value")?).choice(&[("0", false), ("1", true)])?;
    let part = part.id.clone();
    action(move |board, _| {
        (board.operation).remark(&format!("expect-pin {part}:{pin} == {}", u8::from(is_high)));
        board.expect_pin(&part, &pin, is_high)
    })
}
