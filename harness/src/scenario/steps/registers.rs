//! The registers of a part that is only a table of them.

use super::context::PART;
use super::{Action, Context, Detail, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Shape::{Either, Keys, Number, Text};
use crate::input::schema::{Key, Shape};
use crate::input::values::any_number;
use crate::input::yaml::Node;
use crate::testbed::parts::{self, REGISTERS};
use crate::testbed::{Kind, NO_REGISTERS_ON_UNITS, RegisterCheck};

pub const SET_REGISTER: StepType = StepType::new(
    Key("set-register", Keys(SET_KEYS), "Sets a part's register."),
    Kind::Input,
    set,
)
.needs_simulator(NO_REGISTERS_ON_UNITS);
pub const EXPECT_REGISTER: StepType = StepType::new(
    Key(
        "expect-register",
        Keys(EXPECT_KEYS),
        "A part's register has a value.",
    ),
    Kind::Expect,
    expect,
)
.needs_simulator(NO_REGISTERS_ON_UNITS);

const DECIMAL_OR_HEX: Shape = Either(&[Number, Text]);
const NAME: Key = Key("name!", Text, "The register, as the part's table names it.");
const VALUE: Key = Key(
    "value!",
    DECIMAL_OR_HEX,
    "Its value, after `scale` and `offset`.",
);
const SET_KEYS: &[Key] = &[PART, NAME, VALUE];
const EXPECT_KEYS: &[Key] = &[
    PART,
    NAME,
    VALUE,
    Key("mask", DECIMAL_OR_HEX, "The bits that count. Default: all."),
    Key("within", Number, "How far it may be off. Default: 0."),
];

fn set(node: &Node, context: &mut Context) -> Result<Action> {
    node.allow(SET_KEYS)?;
    let part = context.chosen(node, REGISTERS)?;
    let (named, given) = (node.require("name")?, node.require("value")?);
    let (name, value) = (named.text()?, any_number(given)?);
    named.place(parts::check_member(part, "register", &name, &part.controls))?;
    (part.check_control(&name, value)).map_err(|why| given.error(why))?;
    let part = part.id.clone();
    context.detail = Detail::Control(part.clone(), name.clone(), value);
    action(move |board, _| board.set_control(&part, &name, value))
}

fn expect(node: &Node, context: &mut Context) -> Result<Action> {
    node.allow(EXPECT_KEYS)?;
    let part = context.chosen(node, REGISTERS)?;
    let (name, value) = (node.require("name")?.text()?, node.require("value")?);
    let bits = |node: &Node| u32::try_from(node.integer()?).map_err(|_| node.mismatch("32 bits"));
    let check = match (node.get("mask"), node.optional("within", any_number)?) {
        (Some(mask), Some(_)) => return Err(mask.error("give either `mask` or `within`")),
        (Some(mask), None) => RegisterCheck::Bits {
            value: bits(value)?,
            mask: bits(mask)?,
        },
        (None, within) => RegisterCheck::Near {
            value: any_number(value)?,
            within: within.unwrap_or(0.0).abs(),
        },
    };
    node.place(check.validate(part, &name))?;
    let part = part.id.clone();
    action(move |board, _| Ok(board.operation.wait_for_register(&part, &name, check)?))
}
