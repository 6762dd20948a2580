//! Parts that users make, driven by the `parts` firmware.

mod chips;
mod kit;

pub use chips::with_chip;

use crate::parts::choose;

/// Steps that have the firmware set up its buses.
pub fn ready() -> String {
    choose('u')
}

/// Steps that give the firmware a command, and wait for its answer.
pub fn ask(command: &str, answer: &str) -> String {
    format!("- write-serial: \"{command}\\n\"\n- wait-serial: '{answer}'\n  timeout: 50ms\n")
}
