//! Boards, simulated or physical, and what is attached to them: monitors, debuggers and ports.

mod console;
pub mod control;
mod crash;
pub mod debug;
mod debug_info;
mod defmt;
pub mod hci;
mod monitor;
mod port;
pub mod probe;
mod rfc2217;
mod rig;
pub mod sd_card;
pub mod serial;
mod sim;
pub mod stand_in;
pub mod storage;
pub mod symbols;

use std::collections::BTreeMap;
use std::time::Duration;

pub use console::Console;
pub use control::Switch;
pub use crash::{Crash, CrashKind};
pub use monitor::{Entry, Monitor};
pub use port::Port;
pub use rig::Rig;
pub use shakedown_sim::{Activity, Event, EventKind, PartInfo, Role};
use shakedown_sim::{Exchange, SavedWorld, Traffic};
pub use sim::{Simulator, picture};
pub use symbols::Symbols;

use crate::diagnostics::Outcome;
use crate::screen::picture::Picture;

/// Boards that share a clock.
pub trait Bench {
    fn now(&self) -> Duration;

    /// May return early: at a console byte of the board `watch`, or soon after any reset.
    fn run_until(&mut self, deadline: Duration, watch: Option<usize>) -> Outcome;

    fn device(&mut self, index: usize) -> &mut dyn Device;

    fn take_events(&mut self, index: usize) -> Vec<Event> {
        self.device(index).take_events()
    }

    /// Adds the time that passed unasked, as it does for physical units while they are spoken to.
    fn catch_up(&mut self) -> Outcome {
        Ok(())
    }

    /// Tells a debugger the exit code with which the run ends.
    fn say_goodbye(&mut self, _code: u8) {}

    fn traffic(&self) -> Traffic;

    /// The boards as they are now, if they are all simulated and have no connection open.
    fn save(&self) -> Option<SavedWorld> {
        None
    }

    /// What boards and the host have sent each other since the last call.
    fn take_exchanges(&mut self) -> Vec<Exchange>;
}

/// What both a simulated board and a physical unit can do. Parts are named as in the diagram.
pub trait Device {
    fn take_events(&mut self) -> Vec<Event>;

    fn write_console(&mut self, bytes: &[u8]);

    fn set_control(&mut self, part: &str, control: &str, value: f64) -> Outcome;

    /// Closes a contact for so long, if the device can time that itself, which it returns.
    fn press(&mut self, _part: &str, _control: &str, _hold: Duration) -> Outcome<bool> {
        Ok(false)
    }

    /// The firmware's verdict, if the device has its own conversation with the probe.
    fn take_settings(
        &mut self,
        _: &BTreeMap<String, String>,
    ) -> Outcome<Option<Result<(), String>>> {
        Ok(None)
    }

    fn led(&mut self, part: &str) -> Outcome<bool>;

    /// The level on a part's pin; `None` if it is known to float.
    fn pin(&mut self, part: &str, pin: &str) -> Outcome<Option<bool>>;

    fn set_power(&mut self, on: bool) -> Outcome;

    /// In hertz.
    fn tone(&mut self, part: &str) -> Outcome<Option<f64>>;

    fn screen(&mut self, part: &str) -> Outcome<Picture>;

    /// The rows of a display that shows characters, not pixels.
    fn screen_text(&mut self, _part: &str) -> Option<Vec<String>> {
        None
    }

    /// Cheap, and the same for as long as the screen is.
    fn screen_revision(&mut self, part: &str) -> Outcome<u64>;

    /// These three tell what is known without asking the device anything, for a recording.
    fn known_revision(&mut self, part: &str) -> Option<u64> {
        self.screen_revision(part).ok()
    }

    fn known_screen(&mut self, part: &str) -> Option<Picture> {
        self.screen(part).ok()
    }

    fn known_led(&mut self, part: &str) -> Option<bool> {
        self.led(part).ok()
    }

    /// A physical unit's, on the network.
    fn address(&mut self) -> Option<std::net::Ipv4Addr> {
        None
    }

    /// For all else: faults and debugging.
    fn simulated(&mut self) -> Option<&mut shakedown_sim::Board> {
        None
    }
}
