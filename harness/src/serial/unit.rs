//! One physical unit: flashing it, and starting it afresh.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use espflash::target::Chip;
use shakedown_probe::Message;

use super::layout::{Content, Layout, Region};
use super::line::{Line, busy};
use super::loader::{Loader, Progress, Survey, visit_and_restart};
use super::search::Search;
use super::{BenchFile, Candidate, Wanted, trouble};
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
    search: Search,
    /// `None` once it has been unplugged.
    device: Option<Conversation<Line>>,
    /// The image that it was given or compared with, and whether it has that image's partitions.
    image: Option<(Arc<Layout>, bool)>,
}

impl Unit {
    /// `None` if its port is busy.
    pub fn open(name: &str, wanted: &Wanted, bench: &BenchFile) -> Outcome<Option<Self>> {
        let mut search = Search::new(name, wanted, bench);
        let Some(line) = search.find()? else {
            return Ok(None);
        };
        search.pin_to(&line.at);
        Ok(Some(Self {
            name: name.to_owned(),
            search,
            device: Some(Conversation::new(line)),
            image: None,
        }))
    }

    pub fn require(name: &str, wanted: &Wanted, bench: &BenchFile) -> Outcome<Self> {
        Self::open(name, wanted, bench)?.ok_or_else(|| busy(name))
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
            self.device = self.search.find().ok().flatten().map(Conversation::new);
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
        visit_and_restart(device, (self.search.flash_baud, chip), work)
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
