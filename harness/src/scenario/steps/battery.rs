//! Limits on what a board draws from its battery.

use super::fields::nothing;
use super::{Action, StepType, action};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::{Keys, Nothing, Text};
use crate::input::yaml::Node;
use crate::testbed::{Kind, Limit, NO_METER_ON_UNITS};

pub const RESET_METER: StepType = StepType::new(
    Key(
        "reset-meter",
        Nothing,
        "Counts the chip's current and charge from here on.",
    ),
    Kind::Other,
    |node, _| nothing(node).and(action(|board, _| board.reset_meter())),
)
.needs_simulator(NO_METER_ON_UNITS);
pub const EXPECT_CURRENT: StepType = StepType::new(
    Key(
        "expect-current",
        Keys(CURRENT_KEYS),
        "Limits the chip's average current since `reset-meter`, or since the start.",
    ),
    Kind::Expect,
    |node, _| at_most(node, "A", Limit::Current),
)
.needs_simulator(NO_METER_ON_UNITS);
pub const EXPECT_CHARGE: StepType = StepType::new(
    Key(
        "expect-charge",
        Keys(CHARGE_KEYS),
        "Limits the charge that the chip has drawn since `reset-meter`, or since the start.",
    ),
    Kind::Expect,
    |node, _| at_most(node, "Ah", Limit::Charge),
)
.needs_simulator(NO_METER_ON_UNITS);

const CURRENT_KEYS: &[Key] = &[Key("max!", Text, "Such as 2.5mA or 150uA.")];
const CHARGE_KEYS: &[Key] = &[Key("max!", Text, "Such as 2.5mAh or 150uAh.")];
/// Each with how many of it make a thousandth. Micro has three spellings.
const PREFIXES: [(char, f64); 4] = [('m', 1.0), ('u', 1e3), ('µ', 1e3), ('μ', 1e3)];

/// In thousandths of the unit.
fn amount(text: &str, unit: &str) -> Option<f64> {
    let text = text.trim().strip_suffix(unit)?;
    PREFIXES.into_iter().find_map(|(prefix, divisor)| {
        let number: f64 = text.strip_suffix(prefix)?.trim_end().parse().ok()?;
        Some(number / divisor)
    })
}

fn at_most(node: &Node, unit: &str, limit: fn(f64) -> Limit) -> Result<Action> {
    node.allow(&["max"])?;
    let max = node.require("max")?;
    let wrong = || {
        max.mismatch(&format!(
            "a number and its unit, such as 2.5m{unit} or 150u{unit}"
        ))
    };
    let limit = max.place(limit(amount(&max.text()?, unit).ok_or_else(wrong)?).check())?;
    action(move |board, _| board.expect_at_most(limit))
}
