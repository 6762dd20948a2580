//! What a board advertises by multicast DNS.

use serde_json::json;

use super::fields::{Pointers, checked, expectation, filled};
use super::{Action, Context, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Any, Either, Keys, Named, Text};
use crate::input::yaml::Node;
use crate::testbed::{Kind, NO_NAMES_ON_UNITS, check_mdns_name};

pub const WAIT_MDNS: StepType = StepType::new(
    Key(
        "wait-mdns",
        Either(&[Text, Keys(KEYS)]),
        "Asks by multicast DNS until the board answers for a host or a service.",
    ),
    Kind::Wait,
    wait,
)
.needs_simulator(NO_NAMES_ON_UNITS);

#[rustfmt::skip]
const KEYS: &[Key] = &[
    Key("name!", Text, "A host such as thing.local, or a type of service such as _http._tcp."),
    Key("expect", Named(&Any), "What the answer must have, of `host`, `address`, `instance`, `port` and `txt`."),
    Key("save", Named(&Text), "Names for the answer's values at JSON pointers, to be used as ${name}."),
];

fn wait(node: &Node, context: &mut Context) -> Result<Action> {
    let pointers = Pointers::read(node, context)?;
    let name = checked(node.main(KEYS)?, check_mdns_name)?;
    let expected = node.optional("expect", |it| it.entries().and(expectation(it)))?;
    action(move |board, saved| {
        let expected = expected.as_ref().map(|it| it.to_json(saved));
        let answer = board.wait_mdns(&filled(&name, saved, check_mdns_name)?, expected)?;
        Ok(pointers.save("answer", &json!(answer).to_string(), saved)?)
    })
}
