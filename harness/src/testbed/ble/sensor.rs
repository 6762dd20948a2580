//! The test as a beacon, or as a sensor with a GATT server.

use std::time::Duration;

use shakedown_ble::host::pairing::Io;
use shakedown_ble::host::{Characteristic, Fields, Properties};
use shakedown_ble::{Address, Advertising, Uuid};

use super::gatt::{check_characteristic, check_value, choose};
use super::{Ble, check_passkey, parse};
use crate::diagnostics::{self, Diagnostic, Outcome, Problem, Stop};
use crate::input::limits;
use crate::testbed::{Kind, Result};

const DEFAULT_INTERVAL: Duration = Duration::from_millis(100);
const INTERVALS: std::ops::RangeInclusive<Duration> =
    Duration::from_millis(20)..=Duration::from_millis(10_240);

/// What a device of the test's advertises and serves. With a characteristic it takes connections,
/// and without one it is a beacon.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BleSensor {
    name: Option<String>,
    address: Option<String>,
    interval: Option<Duration>,
    services: Vec<String>,
    manufacturer_data: Vec<Vec<u8>>,
    service_data: Vec<(String, Vec<u8>)>,
    /// Each with its properties and its first value.
    characteristics: Vec<(String, Vec<String>, Vec<u8>)>,
    passkey: Option<u32>,
}

/// A sensor that has been checked.
pub struct Plan {
    address: Option<Address>,
    packets: [Vec<u8>; 2],
    table: Vec<(Uuid, Uuid, Properties, Vec<u8>)>,
}

impl BleSensor {
    /// It advertises this name.
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    /// A public address, in place of a random one that follows from the seed.
    pub fn address(mut self, address: &str) -> Self {
        self.address = Some(address.to_owned());
        self
    }

    /// The time between advertisements, in place of 100 ms.
    pub fn interval(mut self, interval: Duration) -> Self {
        self.interval = Some(interval);
        self
    }

    /// It lists this service in its advertisement.
    pub fn service(mut self, uuid: &str) -> Self {
        self.services.push(uuid.to_owned());
        self
    }

    /// It advertises this, which starts with a company's identifier.
    pub fn manufacturer_data(mut self, data: &[u8]) -> Self {
        self.manufacturer_data.push(data.to_vec());
        self
    }

    /// It advertises this for a service.
    pub fn service_data(mut self, uuid: &str, data: &[u8]) -> Self {
        self.service_data.push((uuid.to_owned(), data.to_vec()));
        self
    }

    /// `name` has the service, as in `"181a/2a6e"`. The properties are among `read`, `write`,
    /// `write-without-response`, `notify` and `indicate`.
    pub fn characteristic(
        mut self,
        name: &str,
        properties: &[&str],
        value: impl AsRef<[u8]>,
    ) -> Self {
        let properties = properties.iter().map(ToString::to_string).collect();
        (self.characteristics).push((name.to_owned(), properties, value.as_ref().to_vec()));
        self
    }

    /// Its characteristics need a pairing in which the firmware enters this.
    pub fn passkey(mut self, passkey: u32) -> Self {
        self.passkey = Some(passkey);
        self
    }

    pub(crate) fn check(&self) -> diagnostics::Result<Plan> {
        if self.interval.is_some_and(|it| !INTERVALS.contains(&it)) {
            return Err(Diagnostic::new(
                "an advertising interval is from 20ms to 10.24s",
            ));
        }
        if self.passkey.map(check_passkey).transpose()?.is_some() && self.characteristics.is_empty()
        {
            return Err(Diagnostic::new(
                "a `passkey` protects characteristics, and there are none",
            ));
        }
        limits::BLE_CHARACTERISTICS
            .check(self.characteristics.len())
            .map_err(Diagnostic::new)?;
        let data = |(uuid, data): &(String, Vec<u8>)| Ok((parse(uuid)?, data.clone()));
        let fields = Fields {
            name: self.name.clone(),
            services: self
                .services
                .iter()
                .map(|it| parse(it))
                .collect::<diagnostics::Result<_>>()?,
            service_data: self
                .service_data
                .iter()
                .map(data)
                .collect::<diagnostics::Result<_>>()?,
            manufacturer_data: self.manufacturer_data.clone(),
        };
        let too_much = "this does not fit an advertisement and its scan response, of 31 bytes each";
        let mut table: Vec<(_, _, _, _)> = Vec::new();
        for (name, properties, value) in &self.characteristics {
            let (Some(service), uuid) = check_characteristic(name)? else {
                return Err(Diagnostic::new(format!(
                    "put the service before {name}, as in 181a/{name}"
                )));
            };
            check_value(value, None)?;
            // A service's characteristics stand together.
            let place = table
                .iter()
                .rposition(|it| it.0 == service)
                .map_or(table.len(), |it| it + 1);
            table.insert(
                place,
                (service, uuid, properties_named(properties)?, value.clone()),
            );
        }
        Ok(Plan {
            address: self.address.as_deref().map(parse).transpose()?,
            packets: fields.encode().ok_or_else(|| Diagnostic::new(too_much))?,
            table,
        })
    }
}

fn properties_named(names: &[String]) -> diagnostics::Result<Properties> {
    names.iter().try_fold(Properties::default(), |sum, name| {
        let known = Properties::NAMES.iter().find(|it| it.0 == name);
        let unknown = || {
            Diagnostic::new(format!("`{name}` is no property"))
                .suggest(name, &Properties::NAMES.map(|it| it.0))
        };
        Ok(Properties(sum.0 | known.ok_or_else(unknown)?.1.0))
    })
}

impl Ble<'_> {
    /// Becomes this device, in place of what it was. It advertises whenever it has no connection.
    #[track_caller]
    pub fn advertise(&mut self, sensor: &BleSensor) -> Result {
        self.call(Kind::Input, |ble| {
            let Plan {
                address,
                packets: [data, scan_response],
                table,
            } = sensor.check()?;
            let (now, name, title) = (ble.operation.now(), ble.name, ble.title());
            let device = ble.device()?;
            let peer = &mut device.peer;
            if peer.is_connected() {
                return Err(Stop::Failed(Problem::new(format!(
                    "{title} is connected, and cannot become another device"
                ))));
            }
            peer.reset_server(sensor.name.as_deref().unwrap_or(name));
            for (service, uuid, properties, value) in &table {
                peer.server.add(
                    *service,
                    *uuid,
                    *properties,
                    value,
                    sensor.passkey.is_some(),
                );
            }
            peer.pairing.passkey = sensor.passkey;
            peer.pairing.io = sensor.passkey.map_or(Io::Nothing, |_| Io::Display);
            peer.is_out_of_range = false;
            device.is_server = !table.is_empty();
            let advertising = Advertising {
                address: address.unwrap_or(peer.address),
                interval: sensor.interval.unwrap_or(DEFAULT_INTERVAL),
                is_connectable: device.is_server,
                is_scannable: !scan_response.is_empty(),
                data,
                scan_response,
            };
            peer.advertise(now, Some(advertising));
            Ok(())
        })
    }

    /// It keeps a connection that it has.
    #[track_caller]
    pub fn stop_advertising(&mut self) -> Result {
        self.call(Kind::Input, |ble| {
            let (now, title) = (ble.operation.now(), ble.title());
            let peer = ble.peer()?;
            if !peer.is_advertiser() {
                return Err(Stop::Failed(Problem::new(format!(
                    "{title} does not advertise"
                ))));
            }
            peer.advertise(now, None);
            Ok(())
        })
    }

    /// Changes a value of its own. If the firmware has subscribed to it, it is told.
    #[track_caller]
    pub fn set_value(&mut self, characteristic: &str, value: impl AsRef<[u8]>) -> Result {
        self.call(Kind::Input, |ble| {
            let it = ble.own(characteristic)?;
            ble.change(&it, value.as_ref())
        })
    }

    /// Waits until the firmware has subscribed, changes the value, and waits until it has that.
    #[track_caller]
    pub fn notify(&mut self, characteristic: &str, value: impl AsRef<[u8]>) -> Result {
        let value = value.as_ref();
        self.call(Kind::Input, |ble| {
            let it = ble.own(characteristic)?;
            let failed = |why: &str| Problem::new(format!("cannot notify {}: {why}", it.uuid));
            if it.configuration.is_none() {
                return Err(Stop::Failed(failed(
                    "it has neither `notify` nor `indicate`",
                )));
            }
            ble.wait_for(|ble| {
                ble.check_connected()?;
                match ble.peer()?.would_notify(&it) {
                    true => Ok(()),
                    false => failed("the firmware has not subscribed to it").unmet(),
                }
            })?;
            let room = ble.link()?.client.max_write();
            if value.len() > room {
                return Err(Stop::Failed(failed(&format!(
                    "the link's MTU leaves room for {room} bytes"
                ))));
            }
            ble.change(&it, value)?;
            ble.wait_for(|ble| match ble.peer()?.server.awaits_confirmation() {
                false if ble.last_link()?.backlog == 0 => Ok(()),
                _ => ble
                    .link()
                    .and_then(|_| failed("the firmware has not acknowledged it").unmet()),
            })
        })
    }

    fn change(&mut self, it: &Characteristic, value: &[u8]) -> Outcome {
        self.secrets().overhear(value);
        check_value(value, None)?;
        self.peer()?.set_value(it, value);
        Ok(())
    }

    pub(super) fn is_server(&mut self) -> Outcome<bool> {
        Ok(self.device()?.is_server)
    }

    pub(super) fn require_server(&mut self) -> Outcome {
        let problem = Problem::new(format!(
            "{} has no characteristics of its own",
            self.title()
        ));
        let help = self.help("give them to `ble-advertise`", "give them to `advertise`");
        self.is_server()?
            .then_some(())
            .ok_or_else(|| Stop::Failed(problem.with("help", help)))
    }

    pub(super) fn own(&mut self, name: &str) -> Outcome<Characteristic> {
        self.require_server()?;
        choose(name, &self.title(), &self.peer()?.server.characteristics)
    }
}
