//! One physical unit: finding it, and starting it afresh.

mod controls;
mod flashing;
mod restoring;

use std::thread;
use std::time::{Duration, Instant};

use controls::Controls;
pub use controls::Resumption;
pub use restoring::Preparation;
use restoring::{Original, Start, recover};
use shakedown_probe::Message;
use shakedown_sim::{Chip, Diagram};

use super::layout::Layout;
use super::line::{Line, busy};
use super::loader::{Loader, Purpose, Survey, visit_and_restart};
use super::matching::{Equipment, Offer};
use super::search::Search;
use super::wiring::Wiring;
use super::{BenchFile, Candidate, UnitEntry, trouble};
use crate::devices::probe::{Conversation, Heard, Hello, ProbeError, last_rom_greeting};
use crate::diagnostics::{Diagnostic, Outcome, Problem, Stop, printable};
use crate::host::Cancel;

/// From a reset to the hello of a probe that may be there, and of one that is known to be.
const START_UP: Duration = Duration::from_secs(5);
const SLOWEST_START_UP: Duration = Duration::from_secs(30);
const QUICK_REPLY: Duration = Duration::from_secs(1);
/// How long a USB port may be gone after a reset.
const RE_ENUMERATION: Duration = Duration::from_secs(3);
/// The same after its supply has been switched on.
const POWER_UP: Duration = Duration::from_secs(15);
const SEARCH_PAUSE: Duration = Duration::from_millis(100);
const SHOWN_LINES: usize = 10;

pub struct Unit {
    /// From the bench file, or else its port.
    pub name: String,
    /// Known once it has been prepared.
    pub(super) chip: Option<Chip>,
    /// On the network.
    pub(super) address: Option<std::net::Ipv4Addr>,
    search: Search,
    /// `None` once it has been unplugged.
    device: Option<Conversation<Line>>,
    /// What its probe had said when its port was closed.
    last_hello: Option<Hello>,
    controls: Controls,
    /// It has lost its port or its power, and has not been recognised since.
    pub(super) may_be_another: bool,
    original: Option<Original>,
    start: Option<Start>,
}

impl Unit {
    /// `None` if it is busy.
    fn open(entry: &UnitEntry, bench: &BenchFile, cancel: &Cancel) -> Outcome<Option<Self>> {
        let UnitEntry { name, wanted, .. } = entry;
        let Some(controls) = Controls::open(entry, bench, cancel)? else {
            return Ok(None);
        };
        let mut search = Search::new(format!("`{name}`"), wanted, bench, cancel);
        // Its power may have come on just now.
        let (mut found, began) = (search.find(), Instant::now());
        while found.is_err() && controls.has_power_switch() && began.elapsed() < POWER_UP {
            thread::sleep(SEARCH_PAUSE);
            cancel.check()?;
            found = search.find();
        }
        let Some(line) = found? else {
            return Ok(None);
        };
        search.pin_to(&line.at);
        Ok(Some(Self {
            name: name.clone(),
            chip: None,
            address: entry.address,
            search,
            device: Some(Conversation::new(line)),
            last_hello: None,
            controls,
            may_be_another: false,
            original: None,
            start: None,
        }))
    }

    pub fn require(entry: &UnitEntry, bench: &BenchFile, cancel: &Cancel) -> Outcome<Self> {
        Self::open(entry, bench, cancel)?.ok_or_else(|| busy(&entry.name))
    }

    /// Of a bench's units, those that are busy are left out, as long as `needed` remain.
    pub fn open_all(
        bench: &BenchFile,
        ports: &[String],
        needed: Option<usize>,
        cancel: &Cancel,
        remark: &dyn Fn(&str),
    ) -> Outcome<Vec<Self>> {
        let wanted = bench.select(ports)?;
        if wanted.is_empty() {
            let help = "name a port with --port, or list units in bench.toml; `shakedown devices` shows what is attached";
            return Err(Diagnostic::new("no unit is named").help(help).into());
        }
        let needed = needed.filter(|_| ports.is_empty()).unwrap_or(usize::MAX);
        let mut spare = wanted.len().saturating_sub(needed.max(1));
        let mut units = Vec::new();
        for entry in &wanted {
            if spare == 0 {
                units.push(Self::require(entry, bench, cancel)?);
            } else if let Some(unit) = Self::open(entry, bench, cancel)? {
                units.push(unit);
            } else {
                remark(&format!("`{}` is busy, and is left out", entry.name));
                spare -= 1;
            }
        }
        Ok(units)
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

    pub(super) fn device(&mut self) -> Result<&mut Conversation<Line>, ProbeError> {
        let gone = || ProbeError::Wire(std::io::Error::other("the port has gone"));
        self.device.as_mut().ok_or_else(gone)
    }

    pub(super) fn offer(&self) -> Offer {
        let fixture = self.controls.fixture.as_ref();
        let fixture = fixture.is_some_and(|it| !it.entry.wires.is_empty());
        Offer {
            chip: self.chip,
            equipment: Equipment {
                power_switch: self.controls.has_power_switch(),
                fixture,
                buttons_and_leds: fixture || self.hello().is_some(),
            },
        }
    }

    /// Fails if the bench file names a pin that this diagram's board lacks.
    pub(super) fn wiring(&self, diagram: &Diagram) -> Outcome<Wiring> {
        let wires = (self.controls.fixture.as_ref()).map_or(&[][..], |it| &it.entry.wires);
        Ok(Wiring::new(diagram.clone(), wires)?)
    }

    /// The same for a diagram that is known to be for its chip.
    pub fn check_wires(&self, diagram: &Diagram) -> Outcome {
        match self.chip == Some(diagram.chip()) {
            true => self.wiring(diagram).map(drop),
            false => Ok(()),
        }
    }

    fn close_port(&mut self) {
        if let Some(device) = self.device.take() {
            self.last_hello = device.hello;
        }
        self.may_be_another = true;
    }

    /// Waits for a port that has gone to come back, under any name.
    fn reconnect(&mut self, patience: Duration) -> bool {
        self.close_port();
        let began = Instant::now();
        while self.device.is_none() && began.elapsed() < patience {
            thread::sleep(SEARCH_PAUSE);
            self.device = self.search.find().ok().flatten().map(Conversation::new);
            if self.search.cancel.is_cancelled() {
                break;
            }
        }
        let device = self.device.as_mut();
        device.map(|it| it.hello = self.last_hello.take()).is_some()
    }

    fn ignore_interrupts(&mut self) {
        self.search.cancel = Cancel::default();
        if let Some(device) = &mut self.device {
            device.wire.cancel = Cancel::default();
        }
    }

    pub(super) fn explain(&mut self, what: ProbeError) -> Stop {
        let title = self.title();
        let ProbeError::Wire(_) = what else {
            return what.explain(&title);
        };
        match self
            .reconnect(RE_ENUMERATION)
            .then(|| self.port())
            .flatten()
        {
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
        act: impl Fn(&mut Conversation<Line>) -> Result<T, ProbeError>,
    ) -> Outcome<T> {
        match self.device().and_then(&act) {
            Err(ProbeError::Wire(_)) if self.reconnect(RE_ENUMERATION) => {
                self.device().and_then(act)
            }
            other => other,
        }
        .map_err(|what| self.explain(what))
    }

    fn in_loader<T: Send>(
        &mut self,
        purpose: Purpose,
        work: impl FnOnce(&mut Loader) -> Outcome<T> + Send,
    ) -> Outcome<T> {
        self.release()?;
        self.patiently(|device| Ok(device.wire.drain()?))?;
        let device = self.device.as_mut().expect("it has just been heard");
        visit_and_restart(device, (self.search.flash_baud, purpose), work)
    }

    /// Finds out whether the firmware that has just been started has a probe.
    /// `image` is what it runs, if that is known.
    pub fn meet_firmware(&mut self, image: Option<&Layout>) -> Outcome {
        let has_probe = image.map(Layout::has_probe);
        let patience = match has_probe {
            Some(true) => SLOWEST_START_UP,
            // Another release's probe may have another signature.
            Some(false) => QUICK_REPLY,
            None => START_UP,
        };
        let has_answered = self.patiently(|device| {
            device.forget();
            device.greet(patience)
        })?;
        match has_probe == Some(true) && !has_answered {
            true => Err(self.silent_probe()),
            false => Ok(()),
        }
    }

    fn silent_probe(&mut self) -> Stop {
        let title = self.title();
        let text = self
            .device
            .as_mut()
            .map_or(Vec::new(), |it| take_text(&mut it.heard));
        let lines = text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
        let lines = Vec::from_iter(lines.filter(|line| !line.is_empty()));
        let last = &lines[lines.len().saturating_sub(SHOWN_LINES)..];
        let help = "check that the firmware listens on the port that the board's socket is wired to, \
                    UART0 or USB, and at the bench's `console-baud`";
        Stop::Environment(
            Problem::new(format!(
                "the image on {title} has a probe, which does not answer"
            ))
            .with_lines("console", last.iter().map(|line| printable(line)))
            .with("help", help),
        )
    }

    pub fn survey(&mut self) -> Outcome<Survey> {
        self.in_loader(Purpose::Survey, |loader| loader.survey())
    }

    /// Resets it, with its stored data wiped. Afterwards nothing has been heard but this start.
    pub(super) fn start_afresh(&mut self) -> Outcome {
        self.release()?;
        let has_probe = self.hello().is_some();
        let has_wiped = has_probe && self.wipe_by_probe()?;
        // The firmware may have erased less than it should, or its factory data too.
        self.reset_flash(has_wiped)?;
        let is_up = self.patiently(|device| {
            let is_up = !has_probe || device.greet(SLOWEST_START_UP)?;
            keep_last_start(&mut device.heard);
            Ok(is_up)
        })?;
        is_up.then_some(()).ok_or_else(|| self.silent_probe())
    }

    /// Only the firmware can erase what it keeps outside its partitions.
    fn wipe_by_probe(&mut self) -> Outcome<bool> {
        self.patiently(|device| Ok(device.wire.drain()?))?;
        if self.may_be_another {
            self.recognise()?;
            self.patiently(|device| device.greet(SLOWEST_START_UP))?;
        }
        match self.device().and_then(request_wipe) {
            Err(ProbeError::Wire(_)) if self.reconnect(RE_ENUMERATION) => Ok(false),
            other => other.map_err(|what| self.explain(what)),
        }
    }
}

fn request_wipe(device: &mut Conversation<Line>) -> Result<bool, ProbeError> {
    device.heard.clear();
    let resets = device.resets;
    match device.order(Message::Wipe, QUICK_REPLY) {
        Ok(()) => device.listen_until(START_UP, |device| device.resets != resets),
        Err(ProbeError::Refused(_) | ProbeError::Silent | ProbeError::Restarted) => Ok(false),
        Err(other) => Err(other),
    }
}

fn take_text(heard: &mut Vec<Heard>) -> Vec<u8> {
    let text = heard.drain(..).filter_map(|piece| match piece {
        Heard::Text(text) => Some(text),
        Heard::Reset(_) => None,
    });
    text.flatten().collect()
}

/// Leaves the text from the ROM's last greeting on.
fn keep_last_start(heard: &mut Vec<Heard>) {
    let mut text = take_text(heard);
    text.drain(..last_rom_greeting(&text).unwrap_or(0));
    heard.push(Heard::Text(text));
}
