//! Connecting and disconnecting.

use std::time::Duration;

use shakedown_ble::host::{DEFAULT_MTU, MAX_MTU, Security};
use shakedown_ble::{Address, Status};

use super::{Advertisement, Ble, BleFilter, ending};
use crate::diagnostics::{self, Diagnostic, Outcome, Problem, Stop};
use crate::testbed::{Kind, Result};

const DEFAULT_INTERVAL: Duration = Duration::from_millis(30);
const SLOT_MICROS: u128 = 1250;

impl Ble<'_> {
    /// Waits for such a device, and connects as a phone would: it encrypts the link if the two are
    /// bonded, agrees on an MTU, and discovers the services.
    #[track_caller]
    pub fn connect(&mut self, filter: impl Into<BleFilter>) -> Result {
        self.connect_with(filter, None, None)
    }

    /// The same, with at most this MTU (517), and this time between connection events (30 ms).
    #[track_caller]
    pub fn connect_with(
        &mut self,
        filter: impl Into<BleFilter>,
        mtu: Option<u16>,
        interval: Option<Duration>,
    ) -> Result {
        let filter = filter.into();
        self.call(Kind::Input, |ble| {
            let interval = check_connection_interval(interval.unwrap_or(DEFAULT_INTERVAL))?;
            let mtu = check_mtu(mtu.unwrap_or(MAX_MTU).into())?;
            ble.scanning(&filter, |ble| {
                ble.require_idle()?;
                let device = ble.device()?;
                (device.peer.mtu, device.peer.link) = (mtu, None);
                device.subscriptions.clear();
                (device.is_pairing_started, device.is_server) = (false, false);
                let mut target = None;
                let connected =
                    ble.wait_for(|ble| ble.go_on_connecting(&filter, interval, &mut target));
                if connected.is_err() {
                    ble.peer()?.disconnect();
                }
                connected
            })
        })
    }

    fn require_idle(&mut self) -> Outcome {
        let title = self.title();
        let help = self.help(
            "give another device's name with `as`",
            "use `ble_as` for another device",
        );
        let why = match self.peer()? {
            peer if peer.is_connected() => "is connected already",
            peer if peer.is_advertiser() => "advertises, and cannot also connect",
            _ => return Ok(()),
        };
        Err(Stop::Failed(
            Problem::new(format!("{title} {why}")).with("help", help),
        ))
    }

    fn go_on_connecting(
        &mut self,
        filter: &BleFilter,
        interval: Duration,
        target: &mut Option<Address>,
    ) -> Outcome {
        let forget = self.help(
            "if it should have lost the bond, put `ble-forget` before this step",
            "if it should have lost the bond, call `forget` first",
        );
        let has_failed = |end: (Duration, Status)| end.1 == Status::NOT_ESTABLISHED;
        if (self
            .peer()?
            .link
            .take_if(|it| it.end.is_some_and(has_failed)))
        .is_some()
        {
            *target = None;
        }
        let Some(link) = &self.peer()?.link else {
            let heard = self.find(filter)?;
            if target.replace(heard.address) != Some(heard.address) {
                self.peer()?.connect(heard.address, interval);
            }
            let problem = Problem::new(format!("the {filter} does not take the connection"));
            return problem
                .with("the device", Advertisement::from(&heard).to_string())
                .unmet();
        };
        let failed = |why: String| Problem::new(format!("cannot connect to {}: {why}", link.peer));
        match (
            ending(link),
            &link.security,
            link.client.outcome(),
            link.client.pending(),
        ) {
            (_, Security::Refused(why), ..) => Err(Stop::Failed(
                failed(format!("it refuses the key of its bond: {why}")).with("help", forget),
            )),
            (Some(why), Security::Resuming, ..) => Err(Stop::Failed(
                failed(format!("at the key of its bond, {why}")).with("help", forget),
            )),
            (Some(why), ..) => Err(Stop::Failed(failed(why))),
            (_, Security::Resuming, ..) => {
                failed("it does not start encryption".to_owned()).unmet()
            }
            (.., Some(Err(failure)), _) => {
                Err(Stop::Failed(failed(format!("discovery got {failure}"))))
            }
            (.., Some(request)) => failed(format!("it has not answered {request}")).unmet(),
            _ => Ok(()),
        }
    }

    /// Ends the connection, and waits until the other side knows.
    #[track_caller]
    pub fn disconnect(&mut self) -> Result {
        self.call(Kind::Input, |ble| {
            ble.link()?;
            ble.peer()?.disconnect();
            ble.wait_for_the_end()
        })
    }

    /// Waits until the connection has been ended or lost.
    #[track_caller]
    pub fn wait_disconnected(&mut self) -> Result {
        self.call(Kind::Wait, |ble| ble.wait_for_the_end())
    }

    fn wait_for_the_end(&mut self) -> Outcome {
        let problem = Problem::new(format!("{} is still connected", self.title()));
        self.wait_for(|ble| match ble.last_link()?.end {
            Some(_) => Ok(()),
            None => problem.clone().unmet(),
        })
    }

    /// Waits until the firmware is connected to this device, which [advertises](Self::advertise).
    #[track_caller]
    pub fn wait_connected(&mut self) -> Result {
        self.call(Kind::Wait, |ble| {
            ble.require_server()?;
            ble.wait_for(|ble| ble.check_connected())
        })
    }

    pub(super) fn check_connected(&mut self) -> Outcome {
        let problem = Problem::new(format!("nothing is connected to {}", self.title()));
        match self.peer()?.link.as_ref().map(ending) {
            Some(None) => Ok(()),
            why => problem
                .with("note", why.flatten().unwrap_or_default())
                .unmet(),
        }
    }
}

pub fn check_mtu(mtu: u32) -> diagnostics::Result<u16> {
    let mtu = mtu
        .try_into()
        .ok()
        .filter(|it| (DEFAULT_MTU..=MAX_MTU).contains(it));
    mtu.ok_or_else(|| Diagnostic::new(format!("an MTU is from {DEFAULT_MTU} to {MAX_MTU}")))
}

pub fn check_connection_interval(interval: Duration) -> diagnostics::Result<Duration> {
    let micros = interval.as_micros();
    match (6..=3200).contains(&(micros / SLOT_MICROS)) && micros.is_multiple_of(SLOT_MICROS) {
        true => Ok(interval),
        false => Err(Diagnostic::new(
            "a connection's interval is a multiple of 1.25ms, from 7.5ms to 4s",
        )),
    }
}
