//! Finds the port at which a unit is today.

use std::path::PathBuf;
use std::time::Duration;

use super::line::Line;
use super::loader::{Purpose, visit_and_restart};
use super::{BenchFile, Candidate, Wanted, candidates, parse_mac, trouble};
use crate::devices::probe::Conversation;
use crate::diagnostics::Outcome;
use crate::host::Cancel;

/// For the hello of a firmware that is already running.
const QUICK_HELLO: Duration = Duration::from_millis(500);

pub struct Search {
    /// What messages call the board.
    title: String,
    wanted: Wanted,
    folders: Vec<PathBuf>,
    pub flash_baud: u32,
    pub console_baud: u32,
    pub cancel: Cancel,
}

impl Search {
    pub fn new(title: String, wanted: &Wanted, bench: &BenchFile, cancel: &Cancel) -> Self {
        Self {
            title,
            wanted: wanted.clone(),
            folders: bench.search.clone(),
            flash_baud: bench.flash_baud,
            console_baud: bench.console_baud,
            cancel: cancel.clone(),
        }
    }

    /// A port's name may change when it returns, and its serial number does not.
    pub fn pin_to(&mut self, at: &Candidate) {
        if let (Wanted::Port(_), Some(serial)) = (&self.wanted, at.usb_serial())
            && with_serial(&candidates(&self.folders), serial).len() == 1
        {
            self.wanted = Wanted::UsbSerial(serial.to_owned());
        }
    }

    /// `None` if its port is busy.
    pub fn find(&self) -> Outcome<Option<Line>> {
        let missing = |what: String| {
            let message = format!("cannot find {}: no port has {what}", self.title);
            trouble(
                message,
                "plug it in; `shakedown devices` shows what is attached",
            )
        };
        match &self.wanted {
            Wanted::Port(port) => self.open(&Candidate::at(port)),
            Wanted::UsbSerial(serial) => {
                match with_serial(&candidates(&self.folders), serial)[..] {
                    [] => Err(missing(format!("the USB serial number {serial}"))),
                    [only] => self.open(only),
                    _ => Err(trouble(
                        format!("several ports have the USB serial number {serial}"),
                        format!("name {} by its `mac` instead", self.title),
                    )),
                }
            }
            Wanted::Mac(mac) => {
                let mut is_any_busy = false;
                for at in by_likelihood(candidates(&self.folders), *mac) {
                    match self.open(&at) {
                        Ok(None) => is_any_busy = true,
                        Ok(Some(line)) => match self.check_mac(line, *mac) {
                            Some(line) => return Ok(Some(line)),
                            None => self.cancel.check()?,
                        },
                        Err(_) => {}
                    }
                }
                let mac = mac.map(|byte| format!("{byte:02x}")).join(":");
                is_any_busy
                    .then_some(None)
                    .ok_or_else(|| missing(format!("a chip with the address {mac}")))
            }
        }
    }

    fn open(&self, at: &Candidate) -> Outcome<Option<Line>> {
        Line::open(at, self.console_baud, &self.cancel)
    }

    /// Asks in the ways that disturb least first.
    fn check_mac(&self, line: Line, mac: [u8; 6]) -> Option<Line> {
        let mut device = Conversation::new(line);
        let mut found = mac_in_serial(&device.wire.at);
        if found.is_none() && device.greet(QUICK_HELLO).is_ok() {
            found = device
                .hello
                .iter()
                .flat_map(|it| it.all("mac"))
                .find_map(|it| parse_mac(it).ok());
        }
        let found = found.or_else(|| {
            let text =
                visit_and_restart(&mut device, (self.flash_baud, Purpose::Survey), |loader| {
                    loader.mac()
                });
            parse_mac(&text.ok()??).ok()
        });
        (found == Some(mac)).then_some(device.wire)
    }
}

fn with_serial<'a>(ports: &'a [Candidate], serial: &str) -> Vec<&'a Candidate> {
    let has_it = |at: &&Candidate| {
        at.usb_serial()
            .is_some_and(|it| it.eq_ignore_ascii_case(serial))
    };
    ports.iter().filter(has_it).collect()
}

/// The chip's own USB port has its MAC address for a serial number.
fn mac_in_serial(at: &Candidate) -> Option<[u8; 6]> {
    parse_mac(at.usb_serial()?).ok()
}

/// The port that is known to have this address, or else those that might.
fn by_likelihood(mut ports: Vec<Candidate>, mac: [u8; 6]) -> Vec<Candidate> {
    let known = ports
        .iter()
        .any(|at| mac_in_serial(at) == Some(mac))
        .then_some(mac);
    ports.retain(|at| at.may_be_a_unit() && mac_in_serial(at) == known);
    ports
}

#[cfg(test)]
mod tests {
    use serialport::UsbPortInfo;

    use super::*;

    fn attached() -> Vec<Candidate> {
        let ports = [
            (0x303a, "24:0A:C4:00:00:01"),
            (0x10c4, "A50285BI"),
            (0x2341, "printer"),
        ];
        let port = |(vid, serial): (u16, &str)| Candidate {
            port: format!("port of {serial}"),
            usb: Some(UsbPortInfo {
                vid,
                pid: 1,
                serial_number: Some(serial.to_owned()),
                manufacturer: None,
                product: None,
            }),
        };
        ports.map(port).into()
    }

    #[test]
    fn a_serial_number_finds_its_port_in_any_case() {
        let ports = attached();
        assert_eq!(with_serial(&ports, "a50285bi"), [&ports[1]]);
    }

    #[test]
    fn the_search_for_an_address_disturbs_only_ports_that_could_have_it() {
        let tried = |last| by_likelihood(attached(), [0x24, 0x0a, 0xc4, 0, 0, last]);
        assert_eq!(tried(1), attached()[..1]);
        assert_eq!(tried(2), attached()[1..2]);
    }
}
