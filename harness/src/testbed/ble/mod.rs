//! The test's own Bluetooth LE devices, beside a board.

mod faults;
mod gatt;
mod link;
mod notifications;
mod pairing;
mod scan;
mod sensor;

use std::time::Duration;

pub use gatt::{check_characteristic, check_value};
pub use link::{check_connection_interval, check_mtu};
pub use pairing::{PairingMethod, check_passkey};
pub use scan::{Advertisement, BleFilter};
pub use sensor::BleSensor;
use shakedown_ble::Peer;
use shakedown_ble::air::{self, Packet};
use shakedown_ble::host::Link;
use shakedown_sim::{Chip, Random};

use super::operation::{Poll, bounded};
use super::{Board, Kind, Operation, Result};
use crate::diagnostics::secrets::Secrets;
use crate::diagnostics::{self, Diagnostic, Outcome, Problem, Stop};
use crate::input::{duration, limits};

pub const NO_BLUETOOTH_ON_UNITS: &str = "the test has no Bluetooth radio near a physical unit";
const DEFAULT_NAME: &str = "test";
const POLL: Poll = Poll::Every(TICK);
/// Shorter than any connection's interval.
const TICK: Duration = Duration::from_millis(5);

/// A Bluetooth LE device of the test's own, which is a phone, a beacon or a sensor. It has one
/// connection at a time.
///
/// A characteristic is named by its UUID, such as `"2a19"`. Where several services have it, the
/// service's comes first, as in `"180f/2a19"`.
pub struct Ble<'t> {
    operation: Operation<'t>,
    name: &'t str,
}

/// It lives in its board, and so is saved with that.
#[derive(Clone)]
pub(crate) struct TestDevice {
    pub name: String,
    peer: Peer,
    /// The handles of the values that it has subscribed to on this link.
    subscriptions: Vec<u16>,
    /// Whether a pairing waits for the step that finishes it.
    is_pairing_started: bool,
    /// Whether it is a sensor, whose own characteristics the steps name.
    is_server: bool,
}

impl air::Device for TestDevice {
    fn next_event(&self) -> Option<Duration> {
        self.peer.next_event()
    }

    fn update(&mut self, now: Duration) -> Option<Packet> {
        self.peer.update(now)
    }

    fn receive(&mut self, start: Duration, packet: &Packet, rssi: i8) {
        self.peer.receive(start, packet, rssi);
    }
}

impl Board<'_> {
    /// The test's Bluetooth device beside this board.
    pub fn ble(&mut self) -> Ble<'_> {
        self.ble_as(DEFAULT_NAME)
    }

    /// Another such device, which is made when it is first used.
    pub fn ble_as<'a>(&'a mut self, name: &'a str) -> Ble<'a> {
        let operation = self.operation.reborrow();
        Ble { operation, name }
    }
}

impl Ble<'_> {
    /// The same device, whose methods wait for this much virtual time.
    pub fn timeout(&mut self, timeout: Duration) -> Ble<'_> {
        let operation = self.operation.reborrow().with_timeout(bounded(timeout));
        Ble { operation, ..*self }
    }

    /// As [`Operation::call`].
    #[track_caller]
    fn call<T>(&mut self, kind: Kind, work: impl FnOnce(&mut Ble) -> Outcome<T>) -> Result<T> {
        let name = self.name;
        self.operation.call(kind, |operation| {
            let operation = operation.reborrow();
            work(&mut Ble { operation, name })
        })
    }

    /// As [`Operation::wait`], and it gives what the check has found.
    fn wait_for<T>(&mut self, mut check: impl FnMut(&mut Ble) -> Outcome<T>) -> Outcome<T> {
        let (name, mut found) = (self.name, None);
        self.operation.wait(POLL, |operation| {
            let operation = operation.reborrow();
            check(&mut Ble { operation, name }).map(|it| found = Some(it))
        })?;
        Ok(found.expect("a wait passes only with its check"))
    }

    fn device(&mut self) -> Outcome<&mut TestDevice> {
        let (name, testbed) = (self.name, &self.operation.testbed);
        let place =
            (self.operation.board as u64) << 32 | u64::from(crc32fast::hash(name.as_bytes()));
        let seed = Random::new(testbed.seed).next_u64() ^ place;
        let board = self.operation.bluetooth()?;
        let known = board
            .ble_devices::<TestDevice>()
            .find(|it| it.1.name == name);
        let id = match known.map(|it| it.0) {
            Some(id) => id,
            None => {
                let count = board.ble_devices::<TestDevice>().count();
                limits::BLE_DEVICES
                    .check(count + 1)
                    .map_err(Diagnostic::new)?;
                board.add_ble_device(TestDevice {
                    name: name.to_owned(),
                    peer: Peer::new(name, seed),
                    subscriptions: Vec::new(),
                    is_pairing_started: false,
                    is_server: false,
                })
            }
        };
        Ok(board
            .ble_device_mut(id)
            .expect("it has just been found or added"))
    }

    fn peer(&mut self) -> Outcome<&mut Peer> {
        Ok(&mut self.device()?.peer)
    }

    /// What messages call it.
    fn title(&self) -> String {
        match self.name {
            DEFAULT_NAME => "the test".to_owned(),
            name => format!("`{name}`"),
        }
    }

    /// The latest, which may have ended.
    fn last_link(&mut self) -> Outcome<&mut Link> {
        let problem = Problem::new(format!("{} has no Bluetooth connection", self.title()));
        let help = self.help("put `ble-connect` before this step", "call `connect` first");
        (self.peer()?.link.as_mut()).ok_or_else(|| Stop::Failed(problem.with("help", help)))
    }

    fn link(&mut self) -> Outcome<&mut Link> {
        let link = self.last_link()?;
        match ending(link) {
            Some(why) => Err(Stop::Failed(Problem::new(why))),
            None => Ok(link),
        }
    }

    fn help(&self, for_scenario: &'static str, for_rust_test: &'static str) -> &'static str {
        self.operation.testbed.help(for_scenario, for_rust_test)
    }

    pub(crate) fn secrets(&self) -> &Secrets {
        &self.operation.testbed.rig.secrets
    }

    /// Without the secrets in it, which could not be found once it is written as bytes.
    fn show(&self, value: &[u8]) -> String {
        super::payload::show_payload(&self.secrets().hidden_bytes(value))
    }
}

impl Operation<'_> {
    fn bluetooth(&mut self) -> Outcome<&mut shakedown_sim::Board> {
        check_bluetooth(self.testbed.boards[self.board].hardware.diagram.chip())?;
        self.simulated(NO_BLUETOOTH_ON_UNITS)
    }
}

pub fn check_bluetooth(chip: Chip) -> diagnostics::Result<()> {
    let error = || {
        Diagnostic::new(format!(
            "the Bluetooth controller of the {chip} is not modelled"
        ))
    };
    (chip.has_bluetooth().then_some(()))
        .ok_or_else(|| error().help("use a board with an ESP32-C3 or an ESP32-S3"))
}

/// When and why a link has ended.
fn ending(link: &Link) -> Option<String> {
    let (at, reason) = link.end?;
    let at = duration::show(Duration::from_millis(at.as_millis() as u64));
    Some(format!("the Bluetooth connection ended at {at}: {reason}"))
}

/// For names that come from a caller. Their types say what they expect.
fn parse<T: std::str::FromStr<Err = &'static str>>(text: &str) -> diagnostics::Result<T> {
    (text.parse()).map_err(|wanted| Diagnostic::new(format!("expected {wanted}, found `{text}`")))
}
