//! Finding a device by what it advertises.

use std::fmt;
use std::time::Duration;

use shakedown_ble::host::Heard;
use shakedown_ble::{Address, Uuid};

use super::{Ble, TICK, parse};
use crate::diagnostics::{self, Diagnostic, Outcome, Problem, printable};
use crate::testbed::payload::joined;
use crate::testbed::{Kind, Result};

/// How long an absence is listened for, unless the check has a time-out.
const LISTENING: Duration = Duration::from_secs(3);
/// Not every device answers a request for its scan response.
const RESPONSE_PATIENCE: Duration = Duration::from_secs(1);

/// What a device advertises, with its scan response.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Advertisement {
    /// Such as `24:0a:c4:00:01:12`.
    pub address: String,
    /// The complete or the shortened one.
    pub name: Option<String>,
    /// Their UUIDs.
    pub services: Vec<String>,
    /// Each starts with its company's identifier.
    pub manufacturer_data: Vec<Vec<u8>>,
    /// With each service's UUID.
    pub service_data: Vec<(String, Vec<u8>)>,
    /// Whether it takes connections.
    pub is_connectable: bool,
    /// In dBm.
    pub rssi: i8,
}

/// The devices that advertise all that is asked for. A `&str` converts into it, as the name.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct BleFilter {
    name: Option<String>,
    address: Option<String>,
    service: Option<String>,
    manufacturer_data: Option<Vec<u8>>,
    service_data: Option<Vec<u8>>,
}

impl From<&str> for BleFilter {
    fn from(name: &str) -> Self {
        Self::default().name(name)
    }
}

impl BleFilter {
    /// Its whole name. With a `*` at the end, the start of its name.
    pub fn name(mut self, name: &str) -> Self {
        self.name = Some(name.to_owned());
        self
    }

    /// Such as `24:0a:c4:00:01:12`.
    pub fn address(mut self, address: &str) -> Self {
        self.address = Some(address.to_owned());
        self
    }

    /// It lists this service, or has data of it.
    pub fn service(mut self, uuid: &str) -> Self {
        self.service = Some(uuid.to_owned());
        self
    }

    /// It has manufacturer data that starts so, with the company's identifier.
    pub fn manufacturer_data(mut self, start: &[u8]) -> Self {
        self.manufacturer_data = Some(start.to_vec());
        self
    }

    /// It has data of the [service](Self::service) that starts so.
    pub fn service_data(mut self, start: &[u8]) -> Self {
        self.service_data = Some(start.to_vec());
        self
    }

    pub(crate) fn check(&self) -> diagnostics::Result<()> {
        self.address.as_deref().map(parse::<Address>).transpose()?;
        self.service.as_deref().map(parse::<Uuid>).transpose()?;
        Err(Diagnostic::new(match self {
            Self {
                service: None,
                service_data: Some(_),
                ..
            } => "`service-data` needs its `service`",
            Self {
                name: None,
                address: None,
                service: None,
                manufacturer_data: None,
                ..
            } => "this needs a `name`, an `address`, a `service` or `manufacturer-data`",
            _ => return Ok(()),
        }))
    }

    pub(super) fn fits(&self, heard: &Heard) -> bool {
        let fields = heard.fields();
        let has_name = |wanted: &String| match (wanted.strip_suffix('*'), &fields.name) {
            (Some(start), Some(name)) => name.starts_with(start),
            (_, name) => name.as_ref() == Some(wanted),
        };
        let has_service = |wanted: &String| {
            let is_it = |uuid: &Uuid| wanted.parse() == Ok(*uuid);
            let start = self.service_data.as_deref().unwrap_or_default();
            (fields.service_data.iter()).any(|(uuid, data)| is_it(uuid) && data.starts_with(start))
                || (self.service_data.is_none() && fields.services.iter().any(is_it))
        };
        let has_data = |start: &Vec<u8>| {
            fields
                .manufacturer_data
                .iter()
                .any(|it| it.starts_with(start))
        };
        self.name.iter().all(has_name)
            && (self.address.iter()).all(|it| it.eq_ignore_ascii_case(&heard.address.to_string()))
            && self.service.iter().all(has_service)
            && self.manufacturer_data.iter().all(has_data)
    }
}

impl fmt::Display for BleFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let conditions = [
            self.name.as_ref().map(|it| match it.strip_suffix('*') {
                Some(start) => format!("a name that starts with {start:?}"),
                None => format!("the name {it:?}"),
            }),
            self.address.as_ref().map(|it| format!("the address {it}")),
            self.service.as_ref().map(|it| format!("the service {it}")),
            (self.service_data.as_ref()).map(|it| format!("its data {}", hex::encode(it))),
            (self.manufacturer_data.as_ref())
                .map(|it| format!("the manufacturer data {}", hex::encode(it))),
        ];
        write!(f, "device{}", joined(conditions.iter().flatten()))
    }
}

impl From<&Heard> for Advertisement {
    fn from(heard: &Heard) -> Self {
        let fields = heard.fields();
        Self {
            address: heard.address.to_string(),
            name: fields.name,
            services: fields.services.iter().map(Uuid::to_string).collect(),
            manufacturer_data: fields.manufacturer_data,
            service_data: (fields.service_data.into_iter())
                .map(|(uuid, data)| (uuid.to_string(), data))
                .collect(),
            is_connectable: heard.is_connectable,
            rssi: heard.rssi,
        }
    }
}

impl fmt::Display for Advertisement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut parts = vec![self.address.clone()];
        parts.extend(
            self.name
                .iter()
                .map(|it| format!("\"{}\"", printable(it.as_bytes()))),
        );
        parts.extend(self.services.iter().map(|it| format!("service {it}")));
        parts.extend(
            (self.service_data.iter())
                .map(|(uuid, it)| format!("data of {uuid} {}", hex::encode(it))),
        );
        parts.extend(
            (self.manufacturer_data.iter())
                .map(|it| format!("manufacturer data {}", hex::encode(it))),
        );
        parts.extend((!self.is_connectable).then(|| "not connectable".to_owned()));
        f.write_str(&parts.join(", "))
    }
}

impl Ble<'_> {
    /// Scans until it hears such a device. What was advertised earlier does not count.
    #[track_caller]
    pub fn wait_advertisement(&mut self, filter: impl Into<BleFilter>) -> Result<Advertisement> {
        let filter = filter.into();
        self.call(Kind::Wait, |ble| {
            ble.scanning(&filter, |ble| {
                let mut heard = ble.wait_for(|ble| ble.find(&filter))?;
                let end = ble.operation.now() + RESPONSE_PATIENCE;
                while heard.scan_response.is_none() && ble.operation.now() < end {
                    ble.operation.pass(TICK)?;
                    let latest = ble
                        .peer()?
                        .heard
                        .iter()
                        .find(|it| it.address == heard.address);
                    heard.scan_response = latest.and_then(|it| it.scan_response.clone());
                }
                Ok(Advertisement::from(&heard))
            })
        })
    }

    /// Scans for 3 s, or for the time-out, and hears no such device.
    #[track_caller]
    pub fn expect_no_advertisement(&mut self, filter: impl Into<BleFilter>) -> Result {
        let filter = filter.into();
        self.call(Kind::Expect, |ble| {
            let time = Some(ble.operation.own_timeout()).filter(|it| !it.is_zero());
            let end = ble.operation.now() + time.unwrap_or(LISTENING);
            ble.require_reception()?;
            ble.scanning(&filter, |ble| {
                while ble.operation.now() < end {
                    ble.operation.pass(TICK.min(end - ble.operation.now()))?;
                    if let Some(heard) = ble.peer()?.heard.iter().find(|it| filter.fits(it)) {
                        let problem = Problem::new(format!("a {filter} advertises"));
                        return problem
                            .with("the device", Advertisement::from(heard).to_string())
                            .unmet();
                    }
                }
                Ok(())
            })
        })
    }

    /// A device that has walked away comes back for it, once its link has timed out.
    pub(super) fn scanning<T>(
        &mut self,
        filter: &BleFilter,
        work: impl FnOnce(&mut Ble) -> Outcome<T>,
    ) -> Outcome<T> {
        filter.check()?;
        while self
            .peer()
            .map(|it| it.is_out_of_range && it.is_connected())?
        {
            self.operation.pass(TICK)?;
        }
        let peer = self.peer()?;
        peer.is_out_of_range = false;
        peer.scan(true);
        let outcome = work(self);
        self.peer()?.scan(false);
        outcome
    }

    /// The newest, as a device may have changed its address.
    pub(super) fn find(&mut self, filter: &BleFilter) -> Outcome<Heard> {
        let heard = &self.peer()?.heard;
        if let Some(found) = heard.iter().rfind(|it| filter.fits(it)) {
            return Ok(found.clone());
        }
        let problem = Problem::new(format!("no {filter} advertises"));
        match heard.is_empty() {
            true => problem.with("devices heard", "none at all"),
            false => problem.with_lines(
                "devices heard",
                heard.iter().map(|it| Advertisement::from(it).to_string()),
            ),
        }
        .unmet()
    }
}
