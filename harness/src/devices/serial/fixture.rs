//! The host's end of a fixture: a second board, whose pins are wired to a unit's. Its firmware is
//! `firmware/bench-fixture`.

use std::collections::BTreeMap;
use std::time::Duration;

use shakedown_probe::{MAX_PAYLOAD, Message};

use super::bench_file::FixtureEntry;
use super::line::{BAUD, Line};
use super::search::Search;
use super::{BenchFile, trouble};
use crate::devices::probe::{Conversation, PATIENCE, ProbeError, settings_message};
use crate::diagnostics::{Outcome, Stop};
use crate::host::Cancel;

const PROTOCOL_VERSION: &str = "1";
const GPIOS: [u8; 8] = [0, 1, 3, 4, 5, 6, 7, 10];
/// The time of a contact that stays closed.
pub const HELD: u32 = u32::MAX;
const HOW_TO_FLASH: &str =
    "give it the `bench-fixture` firmware of this release, with `shakedown flash`";

pub fn parse_gpio(text: &str) -> Result<u8, String> {
    let gpio = text.parse().ok().filter(|gpio| GPIOS.contains(gpio));
    let all = GPIOS.map(|gpio| gpio.to_string()).join(", ");
    gpio.ok_or_else(|| format!("expected one of the fixture's GPIOs: {all}"))
}

/// A pin of the fixture, and the level that it is to drive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drive {
    pub gpio: u8,
    pub is_high: bool,
}

/// What the unit put on a wire while the fixture watched: neither if it floats, both if it toggles.
#[derive(Clone, Copy)]
pub struct Levels {
    pub low: bool,
    pub high: bool,
}

pub struct Fixture {
    pub entry: FixtureEntry,
    title: String,
    device: Conversation<Line>,
    /// How many resets it had had when the scenario began.
    resets: u64,
    held: Vec<Drive>,
    sensed: Vec<u8>,
    /// Its clock and its signals at the last look.
    millis: Option<u32>,
    signals: u32,
}

impl Fixture {
    /// Lets go of all that a killed run may have left driven. `None` if its port is busy.
    pub fn open(
        unit: &str,
        entry: &FixtureEntry,
        bench: &BenchFile,
        cancel: &Cancel,
    ) -> Outcome<Option<Self>> {
        let title = format!("the fixture of `{unit}`");
        let mut search = Search::new(title.clone(), &entry.wanted, bench, cancel);
        search.console_baud = BAUD;
        let blame = |stop: Stop| stop.map_problem(|it| it.with("needed for", &title));
        let Some(line) = search.find().map_err(blame)? else {
            return Ok(None);
        };
        let mut fixture = Self {
            entry: entry.clone(),
            title: format!("{title} ({})", line.at.port),
            device: Conversation::new(line),
            resets: 0,
            held: Vec::new(),
            sensed: Vec::new(),
            millis: None,
            signals: 0,
        };
        fixture.check_firmware()?;
        // It must still let go, and restore the power, after Ctrl-C.
        fixture.device.wire.cancel = Cancel::default();
        for gpio in GPIOS {
            for is_high in [false, true] {
                fixture.drive(Drive { gpio, is_high }, 0)?;
            }
        }
        Ok(Some(fixture))
    }

    fn check_firmware(&mut self) -> Outcome {
        (self.device.greet(PATIENCE)).map_err(|what| self.explain(what))?;
        let version = self
            .device
            .hello
            .iter()
            .flat_map(|it| it.all("fixture"))
            .next();
        let flaw = match version {
            Some(PROTOCOL_VERSION) => return Ok(()),
            Some(other) => format!(
                "speaks version {} of the fixture's protocol, and this harness version {PROTOCOL_VERSION}",
                other.escape_debug()
            ),
            None => "does not answer as a fixture".to_owned(),
        };
        Err(trouble(format!("{} {flaw}", self.title), HOW_TO_FLASH))
    }

    /// Readies it for a scenario, which reads these pins.
    pub fn begin(&mut self, sensed: Vec<u8>) -> Outcome {
        (self.sensed, self.millis) = (sensed, None);
        self.check_firmware()?;
        self.resets = self.device.resets;
        self.configure()
    }

    fn configure(&mut self) -> Outcome {
        let pins = Vec::from_iter(self.sensed.iter().map(u8::to_string));
        let settings = BTreeMap::from([("sense".to_owned(), pins.join(" "))]);
        let mut payload = [0; MAX_PAYLOAD];
        self.order(settings_message(&settings, &mut payload).expect("eight numbers fit"))
    }

    fn order(&mut self, request: Message) -> Outcome {
        (self.device.order(request, PATIENCE)).map_err(|what| self.explain(what))
    }

    /// For so many milliseconds, which it times itself. 0 lets the pin float again.
    pub fn drive(&mut self, drive: Drive, millis: u32) -> Outcome {
        let contact = &format!(
            "{}:{}",
            drive.gpio,
            if drive.is_high { "high" } else { "low" }
        );
        self.order(Message::Close { millis, contact })?;
        self.held.retain(|&it| it != drive);
        self.held.extend((millis == HELD).then_some(drive));
        Ok(())
    }

    /// The buttons that it holds down.
    pub fn held(&self) -> Vec<Drive> {
        let is_button = |&drive: &Drive| Some(drive) != self.entry.power;
        self.held.iter().copied().filter(is_button).collect()
    }

    /// Returns how far its clock has moved since the last look, if there was one.
    pub fn look(&mut self) -> Outcome<Option<Duration>> {
        let read = |reply: Message| match reply {
            Message::State(state) => Some((state.millis, state.leds)),
            _ => None,
        };
        let reply = self
            .device
            .ask(Message::Look { tones_heard: 0 }, PATIENCE, read);
        let (millis, signals) = reply.map_err(|what| self.explain(what))?;
        self.device.heard.clear();
        self.signals = signals;
        let step = (self.millis.replace(millis)).map(|before| millis.wrapping_sub(before) as i32);
        let step = step.map(u64::try_from).transpose();
        let (Ok(step), true) = (step, self.device.resets == self.resets) else {
            return Err(self.explain(ProbeError::Restarted));
        };
        if let Some(gpio) = GPIOS
            .into_iter()
            .find(|&gpio| self.signal(gpio, "conflict"))
        {
            return Err(trouble(
                format!(
                    "{} let go of its GPIO{gpio}, as something else drives that wire",
                    self.title
                ),
                "check that the wire ends where the bench file says, and that the firmware makes that pin an input",
            ));
        }
        Ok(step.map(Duration::from_millis))
    }

    /// The next look tells of no time.
    pub fn forget_clock(&mut self) {
        self.millis = None;
    }

    /// Tells whether the pin is new among those that each look reads.
    pub fn sense(&mut self, gpio: u8) -> Outcome<bool> {
        if self.sensed.contains(&gpio) {
            return Ok(false);
        }
        self.sensed.push(gpio);
        self.configure().map(|()| true)
    }

    /// At the last look.
    pub fn levels(&self, gpio: u8) -> Levels {
        Levels {
            low: self.signal(gpio, "low"),
            high: self.signal(gpio, "high"),
        }
    }

    fn signal(&self, gpio: u8, name: &str) -> bool {
        let (id, hello) = (format!("{gpio}:{name}"), self.device.hello.iter());
        let mut bits = hello.flat_map(|it| it.all("led")).zip(0..u32::BITS);
        bits.any(|(led, bit)| led == id && self.signals >> bit & 1 == 1)
    }

    fn explain(&self, what: ProbeError) -> Stop {
        let (flaw, help) = match what {
            ProbeError::Restarted => ("was reset".to_owned(), "give it a supply that is never cut"),
            ProbeError::Silent => (
                "no longer answers".to_owned(),
                "check its cable and its supply",
            ),
            ProbeError::Refused(why) => (format!("refused: {}", why.escape_debug()), HOW_TO_FLASH),
            other => return other.explain(&self.title),
        };
        trouble(format!("{} {flaw}", self.title), help)
    }
}
