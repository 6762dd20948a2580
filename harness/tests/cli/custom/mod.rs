//! Parts that users make, driven by the `parts` firmware.

mod chips;
mod kit;
mod peer;
mod registers;

pub use chips::with_chip;
pub use registers::with_table;

use crate::parts::choose;

/// Steps that have the firmware set up its buses.
pub fn ready() -> String {
    choose('u')
}

/// Steps that give the firmware a command, and wait for its answer.
pub fn ask(command: &str, answer: &str) -> String {
    format!("- write-serial: \"{command}\\n\"\n- wait-serial: '{answer}'\n  timeout: 50ms\n")
}
