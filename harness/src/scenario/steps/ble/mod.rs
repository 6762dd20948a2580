//! The steps of Bluetooth LE.

pub mod link;
pub mod pairing;
pub mod scan;
pub mod sensor;
pub mod values;

use super::{Action, Context, Parse, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{self, Either, Keys, Nothing, Several, Text};
use crate::input::yaml::{Node, Saved};
use crate::testbed::{self, Ble, Kind, NO_BLUETOOTH_ON_UNITS, check_bluetooth};

const AS: Key = Key(
    "as",
    Text,
    "Which of the test's devices, if it has several. Any name will do.",
);
const CHARACTERISTIC: Key = Key("characteristic!", Text, "Its UUID, or SERVICE/UUID.");
const TEXT: Key = Key("text", Text, "The whole value, as text.");
const BYTES: Key = Key(
    "bytes",
    HEX,
    "The whole value: pairs of hexadecimal digits, or a list of numbers.",
);
const HEX: Shape = Several(&Text);
/// Of a step that has nothing but its device.
const BARE: Shape = Either(&[Nothing, Keys(&[AS])]);

const fn step(
    name: &'static str,
    shape: Shape,
    meaning: &'static str,
    kind: Kind,
    parse: Parse,
) -> StepType {
    StepType::new(Key(name, shape, meaning), kind, parse).needs_simulator(NO_BLUETOOTH_ON_UNITS)
}

/// An action of the step's device.
fn on_device(
    node: &Node,
    context: &Context,
    run: impl Fn(&mut Ble, &mut Saved) -> testbed::Result + Send + Sync + 'static,
) -> Result<Action> {
    node.place(check_bluetooth(context.chip))?;
    let name = node.optional(AS.name(), Node::variable_name)?;
    action(move |board, saved| match &name {
        Some(name) => run(&mut board.ble_as(name), saved),
        None => run(&mut board.ble(), saved),
    })
}

fn bare(node: &Node, context: &Context, run: fn(&mut Ble) -> testbed::Result) -> Result<Action> {
    if !node.is_blank() {
        node.allow(&[AS])?;
    }
    on_device(node, context, move |ble, _| run(ble))
}

fn flag(node: &Node) -> Result<bool> {
    node.choice(&[("true", true), ("false", false)])
}
