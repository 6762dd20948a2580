//! The inputs and checks of one board.

mod air;
mod battery;
mod chips;
mod command;
mod console;
mod faults;
mod input;
mod network;
mod outputs;
mod peer;
mod pixels;
mod registers;
mod responsive;
mod screenshot;
mod sound;
mod storage;
mod text;
mod touch;

use std::collections::BTreeMap;
use std::time::Duration;

pub use air::{NO_ACCESS_POINTS_ON_UNITS, check_signal, check_wifi_password, choose_access_point};
pub use battery::{Limit, NO_METER_ON_UNITS};
pub use chips::NO_CHIPS_ON_UNITS;
pub use faults::{
    ERROR_STATUSES, NO_FAULTS_ON_UNITS, NO_FLASH_CUTS_ON_UNITS, NO_WIFI_ON_UNITS, POWER_CYCLE,
    SHARES, check_bounce, check_on_i2c, check_services, check_supply,
};
pub use input::{Contact, DEFAULT_HOLD};
pub use network::*;
pub use outputs::{LedCheck, LedState, check_state};
pub use pixels::{DEFAULT_SETTLE, check_mask, check_rect};
pub use registers::{NO_REGISTERS_ON_UNITS, RegisterCheck};
pub use responsive::displays_and_contacts;
pub use sound::Sound;
pub use storage::{NO_STORAGE_ON_UNITS, nvs_name};
pub use text::check_visible;
pub use touch::check_touch_screen;

use super::operation::{Poll, bounded};
use super::{Kind, Operation, Result, Service};
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{Outcome, Problem};

const POLL: Poll = Poll::Every(Duration::from_millis(10));

/// One board of a [`Testbed`](super::Testbed), whose parts are named as in its diagram.
///
/// A `wait_*` method looks for up to 10 s of virtual time, and an `expect_*` method looks once.
/// [`timeout`](Self::timeout) changes either. All boards run meanwhile.
pub struct Board<'t> {
    pub(crate) operation: Operation<'t>,
}

impl<'t> Board<'t> {
    pub(crate) fn new(operation: Operation<'t>) -> Self {
        Self { operation }
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.operation.testbed.rig.secrets
    }

    /// By its place in the project.
    pub(crate) fn service(&mut self, index: usize) -> Service<'_> {
        let mut operation = self.operation.reborrow();
        operation.service = Some(index);
        Service::new(operation)
    }

    /// The same board, whose checks look for this much virtual time.
    pub fn timeout(&mut self, timeout: Duration) -> Board<'_> {
        Board::new(self.operation.reborrow().with_timeout(bounded(timeout)))
    }

    /// The same board, whose methods use this display, keypad, buzzer, SD card or partition. It is needed only where
    /// the diagram has several.
    pub fn part<'a>(&'a mut self, id: &'a str) -> Board<'a> {
        self.maybe_part(Some(id))
    }

    pub(crate) fn maybe_part<'a>(&'a mut self, id: Option<&'a str>) -> Board<'a> {
        let mut operation = self.operation.reborrow();
        operation.part = id;
        Board::new(operation)
    }

    /// Waits until all the checks in `checks` hold at one instant.
    #[track_caller]
    pub fn wait_until(&mut self, mut checks: impl FnMut(&mut Board) -> Result) -> Result {
        self.operation.call(Kind::Wait, |operation| {
            operation.wait(POLL, |operation| {
                let monitor = operation.monitor();
                let unclaimed = (monitor.matched, monitor.tones.clone());
                let on_ports = monitor
                    .ports
                    .iter()
                    .map(|(id, it)| (id.clone(), it.matched));
                let on_ports = BTreeMap::from_iter(on_ports);
                let began = operation.now();
                let outcome = checks(&mut Board::new(operation.once()));
                // The next try must find the console's text and the tones that this one has matched.
                if outcome.is_err() && operation.now() == began {
                    let monitor = operation.monitor();
                    (monitor.matched, monitor.tones) = unclaimed;
                    for (id, port) in &mut monitor.ports {
                        port.matched = on_ports.get(id).copied().unwrap_or(0);
                    }
                }
                Ok(outcome?)
            })
        })
    }
}

/// Nothing can be absent from a board that has not run.
fn require_a_start(operation: &Operation) -> Outcome {
    if operation.now() > Duration::ZERO {
        return Ok(());
    }
    let help = operation.testbed.help(
        "put a `wait-*` step or a `delay` before this one",
        "call a `wait_*` method or `Testbed::delay` first",
    );
    Problem::new("there is nothing to look at: the board has not run yet")
        .with("help", help)
        .inconclusive()
}
