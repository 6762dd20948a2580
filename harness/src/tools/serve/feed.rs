//! What a client is told unasked: console output, pin changes, chips' lines, pauses and crashes.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::link::Link;
use super::parts::Pin;
use super::protocol::{self, within};
use crate::devices::{Crash, Entry};
use crate::diagnostics::{Outcome, Stop};
use crate::host::terminal;
use crate::input::limits;
use crate::testbed::{RunPolicy, Testbed};

/// The most console bytes in one event.
const CHUNK: usize = 4096;
/// In virtual time: how often the pins that a client listens to are looked at.
const PIN_INTERVAL: Duration = Duration::from_micros(100);
/// By the wall clock: how often a step in progress attends to the client.
const STEP_INTERVAL: Duration = Duration::from_millis(10);
/// A firmware that crashes at every start does not fill the server's log.
const MAX_CRASHES_LOGGED: usize = 3;

pub struct Feed {
    pub link: Link,
    /// The client's, in the server's log.
    number: usize,
    pub is_listening: bool,
    /// How much of the console has been sent. Until the client listens, nothing is.
    sent: usize,
    /// With their last levels.
    pins: BTreeMap<Pin, bool>,
    crashes: usize,
    attended: Instant,
}

impl Feed {
    pub fn new(number: usize, link: Link) -> Self {
        Self {
            link,
            number,
            is_listening: false,
            sent: 0,
            pins: BTreeMap::new(),
            crashes: 0,
            attended: Instant::now(),
        }
    }

    /// For a new simulation, whose diagram may lack some of the pins.
    pub fn begin(&mut self, testbed: &mut Testbed) {
        (self.sent, self.crashes) = (0, 0);
        (self.pins).retain(|pin, level| pin.is_high(testbed).map(|it| *level = it).is_ok());
    }

    pub fn listen_to(&mut self, pin: Pin, is_wanted: bool, testbed: &mut Testbed) -> Outcome {
        self.pins.remove(&pin);
        if is_wanted {
            within(limits::PINS_LISTENED_TO, self.pins.len() + 1)?;
            let level = pin.is_high(testbed)?;
            self.pins.insert(pin, level);
        }
        Ok(())
    }

    /// How far the boards may run towards `deadline` before the pins are looked at.
    pub fn next_look(&self, now: Duration, deadline: Duration) -> Duration {
        match self.pins.is_empty() {
            true => deadline,
            false => deadline.min(now + PIN_INTERVAL),
        }
    }

    pub fn look_at_pins(&mut self, testbed: &mut Testbed, is_paused: bool) -> Outcome {
        for (pin, known) in &mut self.pins {
            let level = pin.is_high(testbed)?;
            if std::mem::replace(known, level) != level {
                let change =
                    protocol::event("pin:change", pin.state(level), testbed.now(), is_paused);
                self.link.send(&change)?;
            }
        }
        Ok(())
    }

    /// Sends all that the client has not heard yet.
    pub fn flush(&mut self, testbed: &mut Testbed, is_paused: bool) -> Outcome {
        self.look_at_pins(testbed, is_paused)?;
        let event = |name, payload, at| protocol::event(name, payload, at, is_paused);
        let monitor = &testbed.rig.monitors[0];
        if self.is_listening {
            let start = std::mem::replace(&mut self.sent, monitor.console.end());
            for bytes in monitor.console.since(start).chunks(CHUNK) {
                let data = event(
                    "serial-monitor:data",
                    json!({ "bytes": bytes }),
                    testbed.now(),
                );
                self.link.send(&data)?;
            }
        }
        testbed.collect_log();
        for (_, at, entry) in std::mem::take(&mut testbed.log) {
            match entry {
                Entry::Warning(text) => self.log(&format!("warning: {text}")),
                Entry::Part(text) => {
                    if let Some(payload) = chip_line(&text, testbed) {
                        self.link.send(&event("chips:log", payload, at))?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    pub fn report_pause(&mut self, point: Option<String>, now: Duration) -> Outcome {
        let payload = point.map_or(json!({}), |id| json!({ "pausePoint": id }));
        (self.link).send(&protocol::event("sim:pause", payload, now, true))
    }

    pub fn report_crash(&mut self, crash: &Crash, testbed: &mut Testbed) -> Outcome {
        self.flush(testbed, false)?;
        let problem = testbed.rig.explain_crash(0, crash);
        let problem = problem.hiding(&testbed.rig.secrets);
        self.crashes += 1;
        if self.crashes <= MAX_CRASHES_LOGGED {
            self.log(&problem.render(false));
        }
        let message = protocol::describe(Stop::Failed(problem));
        let payload = json!({ "kind": crash.kind.keyword(), "message": message });
        (self.link).send(&protocol::event("sim:crash", payload, crash.at, false))
    }

    pub fn log(&self, text: &str) {
        terminal::remark(&format!("client {}: {text}", self.number));
    }
}

/// While a step runs, the client goes on hearing of the board.
impl RunPolicy for Feed {
    fn advance(&mut self, testbed: &mut Testbed, until: Duration, watch: Option<usize>) -> Outcome {
        let outcome = testbed.advance(self.next_look(testbed.now(), until), watch);
        self.look_at_pins(testbed, false)?;
        // A session takes the log after each step, and so must find nothing in it that is unsent.
        let has_news =
            |(.., entry): &(_, _, Entry)| matches!(entry, Entry::Part(_) | Entry::Warning(_));
        if testbed.log.iter().any(has_news) || self.attended.elapsed() >= STEP_INTERVAL {
            self.attended = Instant::now();
            self.link.keep_alive()?;
            self.flush(testbed, false)?;
        }
        outcome
    }
}

/// Of a line in the log, if a custom chip has printed it.
fn chip_line(text: &str, testbed: &Testbed) -> Option<Json> {
    let parts = testbed.boards[0].parts().iter();
    parts.filter(|part| part.is_custom_chip).find_map(|chip| {
        let message = text.strip_prefix(&format!("[{}] ", chip.id))?;
        Some(json!({ "chip": chip.id, "message": message }))
    })
}
