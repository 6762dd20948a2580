//! The host's end of a conversation with a probe, over any wire.

mod boot_log;
mod conversation;
#[cfg(test)]
mod fuzz;
mod passive;
mod replica;
mod simulated;
#[cfg(test)]
mod tests;

use std::io;
use std::time::Duration;

pub use boot_log::{Boot, last_rom_greeting};
pub use conversation::{Conversation, Heard, Hello, PATIENCE};
pub use passive::{PassiveProbe, settings_frame, settings_message};
pub use replica::Replica;
pub use simulated::look_through_probe;

use crate::diagnostics::{Problem, Stop};
use crate::input::duration;

pub trait Wire {
    /// The clock by which a reply is late.
    fn now(&self) -> Duration;

    fn send(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// What has arrived. If nothing has, it waits a few milliseconds for something.
    fn receive(&mut self) -> io::Result<Vec<u8>>;

    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Why a request came to nothing.
#[derive(Debug)]
pub enum ProbeError {
    Wire(io::Error),
    Silent,
    /// The device was reset meanwhile, so the request may or may not have taken effect.
    Restarted,
    Refused(String),
    OtherVersion(u8),
    /// The screen has this width and height, which are not the display's.
    OtherSize(u16, u16),
    /// The screen changes faster than the wire can carry it.
    Restless,
    Interrupted,
}

impl From<io::Error> for ProbeError {
    fn from(error: io::Error) -> Self {
        Self::Wire(error)
    }
}

impl ProbeError {
    /// `device` names the other end.
    pub fn explain(self, device: &str) -> Stop {
        let problem = |message: String, help| Problem::new(message).with("help", help);
        match self {
            Self::Wire(error) => Stop::Environment(Problem::new(format!(
                "the line to {device} broke: {}",
                crate::diagnostics::cause(&error)
            ))),
            Self::Silent => Stop::Environment(problem(
                format!(
                    "the probe of {device} has not answered for {}",
                    duration::show(PATIENCE)
                ),
                "check the cable and the supply; if the firmware hangs, the simulator can show where",
            )),
            Self::Restarted => Stop::Environment(problem(
                format!("{device} was reset while its probe was being asked"),
                "check the supply, and the console for a crash",
            )),
            Self::Refused(why) => Stop::Skipped(Problem::new(format!(
                "the probe of {device} refused: {why}"
            ))),
            Self::OtherVersion(version) => Stop::Environment(problem(
                format!(
                    "the probe of {device} speaks version {version}, and this harness version {}",
                    shakedown_probe::VERSION
                ),
                "take shakedown-probe and shakedown from the same release, and flash the unit again",
            )),
            Self::OtherSize(width, height) => Stop::Failed(problem(
                format!("the probe's screen is {width}x{height}, and the diagram's display is not"),
                "give the probe the picture as the panel is mounted, or correct the part's `rotate`",
            )),
            Self::Restless => Stop::Skipped(problem(
                format!("the screen of {device} changes faster than its serial line can carry it"),
                "if the scenario is about an animation, give it `requires: [sim]`",
            )),
            Self::Interrupted => Stop::Interrupted,
        }
    }
}
