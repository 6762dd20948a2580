//! The serial back end, against simulated boards that are served as ports. These run in real time.

mod flashing;
mod running;
mod stand_in;
mod trouble;

use crate::support::Project;

/// Steps that need the lamp's probe for its button, its LED and its screen.
const SWITCH_ON: &str = "
- wait-text: The lamp is off
- press: button
- wait-text: The lamp is on
- expect-led: { led: on }
";

/// Firmware with the probe, on the chip's own USB port.
fn lamp() -> Project {
    Project::wired("lamp", "examples/lamp/diagram.json")
}
