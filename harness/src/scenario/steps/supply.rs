//! The step that makes the supply sag.

use shakedown_sim::Fault;

use super::faults::inject;
use super::{Action, Context, StepType};
use crate::diagnostics::Result;
use crate::input::schema::Key;
use crate::input::schema::Shape::Text;
use crate::input::yaml::Node;
use crate::testbed::{Kind, NO_FAULTS_ON_UNITS, check_supply};

pub const SUPPLY: StepType = StepType::new(
    Key(
        "supply",
        Text,
        "Sets the voltage of the chip's supply, such as 2.5V.",
    ),
    Kind::Other,
    supply,
)
.needs_simulator(NO_FAULTS_ON_UNITS);

fn supply(node: &Node, _: &mut Context) -> Result<Action> {
    let text = node.text()?;
    let volts = text
        .strip_suffix('V')
        .and_then(|it| it.trim_end().parse::<f64>().ok());
    let volts = volts.ok_or_else(|| {
        (node.error(format!("`{text}` is not a voltage"))).help("write it as 2.5V; 3.3V is normal")
    })?;
    let millivolts = (volts * 1000.0).round() as u32;
    node.place(check_supply(millivolts))?;
    inject(vec![Fault::Supply { millivolts }])
}
