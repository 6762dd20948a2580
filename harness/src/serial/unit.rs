//! One physical unit: finding it, flashing it, and starting it afresh.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use espflash::target::Chip;
use shakedown_probe::Message;

use super::layout::{Content, Layout, Region};
use super::line::{Line, busy};
use super::loader::{Loader, Progress, Survey, visit};
use super::{BenchFile, Candidate, Wanted, candidates, parse_mac, trouble};
use crate::error::{Outcome, Stop};
use crate::probe::{Conversation, Heard, Hello, ROM_GREETING, Trouble};
use crate::process::check_interrupt;

const OUR_CHIP: Option<Chip> = Some(Chip::Esp32c3);
/// From a reset to the hello of a probe that may be there, and of one that is known to be.
const START_UP: Duration = Duration::from_secs(5);
const SLOWEST_START_UP: Duration = Duration::from_secs(30);
const QUICK_REPLY: Duration = Duration::from_secs(1);
/// How long a USB port may be gone after a reset.
const RE_ENUMERATION: Duration = Duration::from_secs(3);
const SEARCH_PAUSE: Duration = Duration::from_millis(100);

pub struct Unit {
    /// From the bench file, or else its port.
    pub name: String,
    wanted: Wanted,
    search: Vec<PathBuf>,
    flash_baud: u32,
    /// `None` once it has been unplugged.
    device: Option<Conversation<Line>>,
    /// The image that it was given or compared with, and whether it has that image's partitions.
    image: Option<(Arc<Layout>, bool)>,
}

impl Unit {
    /// `None` if its port is busy.
    pub fn open(name: &str, wanted: &Wanted, bench: &BenchFile) -> Outcome<Option<Self>> {
        let mut unit = Self {
            name: name.to_owned(),
            wanted: wanted.clone(),
            search: bench.search.clone(),
            flash_baud: bench.flash_baud,
            device: None,
            image: None,
        };
        let Some(line) = unit.find()? else {
            return Ok(None);
        };
        // A port's name may change when it returns, and its serial number does not.
        if let (Wanted::Port(_), Some(serial)) = (wanted, line.at.usb_serial())
            && with_serial(&candidates(&unit.search), serial).len() == 1
        {
            unit.wanted = Wanted::UsbSerial(serial.to_owned());
        }
        unit.device = Some(Conversation::new(line));
        Ok(Some(unit))
    }

    pub fn require(name: &str, wanted: &Wanted, bench: &BenchFile) -> Outcome<Self> {
        Self::open(name, wanted, bench)?.ok_or_else(|| busy(name))
    }

    fn find(&self) -> Outcome<Option<Line>> {
        let missing = |what: String| {
            let message = format!("cannot find `{}`: no port has {what}", self.name);
            trouble(
                message,
                "plug it in; `shakedown devices` shows what is attached",
            )
        };
        match &self.wanted {
            Wanted::Port(port) => Line::open(&Candidate::at(port)),
            Wanted::UsbSerial(serial) => match with_serial(&candidates(&self.search), serial)[..] {
                [] => Err(missing(format!("the USB serial number {serial}"))),
                [only] => Line::open(only),
                _ => Err(trouble(
                    format!("several ports have the USB serial number {serial}"),
                    format!("name `{}` by its `mac` instead", self.name),
                )),
            },
            Wanted::Mac(mac) => {
                let mut is_any_busy = false;
                for at in by_likelihood(candidates(&self.search), *mac) {
                    match Line::open(&at) {
                        Ok(None) => is_any_busy = true,
                        Ok(Some(line)) => match self.check_mac(line, *mac) {
                            Some(line) => return Ok(Some(line)),
                            None => check_interrupt()?,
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

    /// Asks in the ways that disturb least first.
    fn check_mac(&self, line: Line, mac: [u8; 6]) -> Option<Line> {
        let mut device = Conversation::new(line);
        let mut found = mac_in_serial(&device.wire.at);
        if found.is_none() && device.greet(QUICK_REPLY / 2).is_ok() {
            found = device
                .hello
                .iter()
                .flat_map(|it| it.all("mac"))
                .find_map(|it| parse_mac(it).ok());
        }
        let found = found.or_else(|| {
            let text =
                visit_and_restart(&mut device, (self.flash_baud, None), |loader| loader.mac());
            parse_mac(&text.ok()??).ok()
        });
        (found == Some(mac)).then_some(device.wire)
    }

    /// Its name, and its port if that is another word.
    pub fn title(&self) -> String {
        match self.port() {
            Some(at) if at.port != self.name => format!("`{}` ({})", self.name, at.port),
            _ => self.name.clone(),
        }
    }

    pub fn port(&self) -> Option<&Candidate> {
        Some(&self.device.as_ref()?.wire.at)
    }

    /// What its probe said, if it has one.
    pub fn hello(&self) -> Option<&Hello> {
        self.device.as_ref()?.hello.as_ref()
    }

    pub(super) fn device(&mut self) -> Result<&mut Conversation<Line>, Trouble> {
        let gone = || Trouble::Wire(std::io::Error::other("the port has gone"));
        self.device.as_mut().ok_or_else(gone)
    }

    /// Waits for a port that has gone to come back, under any name.
    fn reconnect(&mut self) -> bool {
        let (hello, began) = (self.device.take().and_then(|it| it.hello), Instant::now());
        while self.device.is_none() && began.elapsed() < RE_ENUMERATION && check_interrupt().is_ok()
        {
            thread::sleep(SEARCH_PAUSE);
            self.device = self.find().ok().flatten().map(Conversation::new);
        }
        self.device
            .as_mut()
            .map(|device| device.hello = hello)
            .is_some()
    }

    pub(super) fn explain(&mut self, what: Trouble) -> Stop {
        let title = self.title();
        let Trouble::Wire(_) = what else {
            return what.explain(&title);
        };
        match self.reconnect().then(|| self.port()).flatten() {
            Some(at) => trouble(
                format!("{title} dropped off its port, and came back as {}", at.port),
                "check the cable, the hub and the supply; the chip's own USB port also goes away \
                 in sleep and at some resets, which an adapter on UART0 does not",
            ),
            None => trouble(
                format!("{title} was unplugged, or has lost its power"),
                "plug it in again; a bench file finds a unit whatever its port is called then",
            ),
        }
    }

    /// Between scenarios a port may come and go, as the chip's own does at some resets.
    fn patiently<T>(
        &mut self,
        act: impl Fn(&mut Conversation<Line>) -> Result<T, Trouble>,
    ) -> Outcome<T> {
        match self.device().and_then(&act) {
            Err(Trouble::Wire(_)) if self.reconnect() => self.device().and_then(act),
            other => other,
        }
        .map_err(|what| self.explain(what))
    }

    fn in_loader<T: Send>(
        &mut self,
        chip: Option<Chip>,
        work: impl FnOnce(&mut Loader) -> Outcome<T> + Send,
    ) -> Outcome<T> {
        self.patiently(|device| Ok(device.wire.drain()?))?;
        let device = self.device.as_mut().expect("it has just been heard");
        visit_and_restart(device, (self.flash_baud, chip), work)
    }

    /// Finds out whether the firmware that has just been started has a probe.
    /// `image` is what it runs, if that is known.
    pub fn meet_firmware(&mut self, image: Option<&Layout>) -> Outcome {
        let patience = match image.map(Layout::has_probe) {
            Some(true) => SLOWEST_START_UP,
            // Another release's probe may have another signature.
            Some(false) => QUICK_REPLY,
            None => START_UP,
        };
        self.patiently(|device| {
            device.forget();
            device.greet(patience).map(drop)
        })
    }

    pub fn survey(&mut self) -> Outcome<Survey> {
        self.in_loader(None, |loader| loader.survey())
    }

    /// Returns how many bytes had to be written. Unless it `wipes`, stored data stays.
    pub fn flash(
        &mut self,
        image: &Arc<Layout>,
        wipes: bool,
        progress: Progress,
    ) -> Outcome<usize> {
        let regions = image.regions.iter();
        let is_due = |it: &&Region| wipes || it.content != Content::Data || !it.is_blank();
        let regions: Vec<_> = regions.filter(is_due).collect();
        self.image = None;
        let written = self.in_loader(OUR_CHIP, |loader| {
            loader.check_fit(image.flash_size)?;
            loader.write(&regions, progress)
        })?;
        self.image = Some((Arc::clone(image), true));
        Ok(written)
    }

    /// Whether it has this image's application. Nothing is written.
    pub(super) fn compare(&mut self, image: &Arc<Layout>) -> Outcome<bool> {
        let (has_partitions, has_app) = self.in_loader(OUR_CHIP, |loader| {
            let has_boot = loader.holds(image.only(Content::Boot))?;
            let app = image.only(Content::App).find(|app| !app.is_blank());
            Ok((
                has_boot,
                app.map_or(Ok(has_boot), |app| loader.holds([app].into_iter()))?,
            ))
        })?;
        self.image = Some((Arc::clone(image), has_partitions));
        Ok(has_app)
    }

    pub(super) fn has_met(&self, image: &Arc<Layout>) -> bool {
        self.image
            .as_ref()
            .is_some_and(|(met, _)| Arc::ptr_eq(met, image))
    }

    /// Resets it, with its stored data wiped if that can be done, which it returns. Afterwards
    /// nothing has been heard but this start.
    pub(super) fn start_afresh(&mut self) -> Outcome<bool> {
        let has_probe = self.hello().is_some();
        let mut is_wiped = has_probe && self.patiently(wipe_by_probe)?;
        if !is_wiped {
            // By another image's partitions, anything might be erased.
            let image = self
                .image
                .clone()
                .filter(|(_, has_partitions)| *has_partitions);
            let data = image
                .iter()
                .flat_map(|(image, _)| image.only(Content::Data));
            let data: Vec<_> = data.collect();
            self.in_loader(OUR_CHIP, |loader| loader.write(&data, &|_, _| {}))?;
            is_wiped = image.is_some();
        }
        let is_up = self.patiently(|device| {
            let is_up = !has_probe || device.greet(SLOWEST_START_UP)?;
            keep_last_start(&mut device.heard);
            Ok(is_up)
        })?;
        match is_up {
            true => Ok(is_wiped),
            false => Err(trouble(
                format!(
                    "the probe of {} did not come back after a reset",
                    self.title()
                ),
                "check the supply, and watch the unit start in a serial monitor",
            )),
        }
    }
}

/// Returns once the firmware is starting, lest the next visitor meet a loader about to be reset.
fn visit_and_restart<T: Send>(
    device: &mut Conversation<Line>,
    how: (u32, Option<Chip>),
    work: impl FnOnce(&mut Loader) -> Outcome<T> + Send,
) -> Outcome<T> {
    let (value, resets) = (visit(&mut device.wire, how, work)?, device.resets);
    device.heard.clear();
    // A port that goes away at the reset is found again by whoever next needs it.
    _ = device.listen_until(START_UP, |device| device.resets != resets);
    Ok(value)
}

fn wipe_by_probe(device: &mut Conversation<Line>) -> Result<bool, Trouble> {
    device.wire.drain()?;
    device.heard.clear();
    let resets = device.resets;
    match device.order(Message::Wipe, QUICK_REPLY) {
        Ok(()) => device.listen_until(START_UP, |device| device.resets != resets),
        Err(Trouble::Refused(_) | Trouble::Silent | Trouble::Restarted) => Ok(false),
        Err(other) => Err(other),
    }
}

/// Leaves the text from the ROM's last greeting on.
fn keep_last_start(heard: &mut Vec<Heard>) {
    let mut text = Vec::new();
    for piece in heard.drain(..) {
        if let Heard::Text(more) = piece {
            text.extend(more);
        }
    }
    text.drain(..memchr::memmem::rfind(&text, ROM_GREETING.as_bytes()).unwrap_or(0));
    heard.push(Heard::Text(text));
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
