//! What has been recorded of one scenario: plain data, which can be saved with its boards.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;

use super::mqtt::Way;
use super::{Film, Message, Mismatch};
use crate::diagnostics::secrets::Secrets;
use crate::services::database::Table;

/// Beyond this much text, the older half of it is dropped: a failure comes at the end.
const MAX_TEXT_BYTES: usize = 8 << 20;
/// What a record costs beside its text.
const RECORD_BYTES: usize = 50;
const DROPPED: &str =
    "older lines, requests, messages, rows and signals were dropped, to keep the report small";
/// Beyond these, only the latest step is kept.
const MAX_STEPS: usize = 20_000;

#[derive(Clone, Default)]
pub struct Timeline {
    pub steps: Vec<Begun>,
    pub records: Vec<Record>,
    /// When each of the scenario's failures was found, and the snapshot that it is about.
    pub failures: Vec<(Moment, Option<Mismatch>)>,
    pub film: Film,
    /// The database as the records leave it.
    pub(super) tables: BTreeMap<String, Arc<Table>>,
    gaps: BTreeSet<String>,
    text_bytes: usize,
}

/// Steps that take no time share an instant, so time alone does not order things.
#[derive(Clone, Copy, Serialize)]
pub struct Moment {
    /// Virtual microseconds.
    pub at: u64,
    /// How many steps had begun.
    pub step: usize,
}

#[derive(Clone)]
pub struct Begun {
    pub at: u64,
    /// Its place among all steps, which scenarios that begin alike agree on.
    pub number: usize,
    pub rounds: Vec<usize>,
}

#[derive(Clone, Serialize)]
pub struct Record {
    #[serde(flatten)]
    pub moment: Moment,
    /// None for the server, and for the scenario's own requests.
    pub board: Option<usize>,
    #[serde(flatten)]
    pub what: What,
}

#[derive(Clone, Serialize)]
#[serde(tag = "kind", rename_all = "kebab-case")]
pub enum What {
    Frame {
        part: String,
        frame: usize,
    },
    /// An LED (0 or 1), a buzzer (hertz, or 0), or one of an actuator's states.
    Output {
        part: String,
        name: &'static str,
        value: f64,
    },
    Control {
        part: String,
        name: String,
        value: f64,
    },
    /// Since the start, for each of the chip's states: its name, microseconds and mAh.
    Meter {
        states: Vec<(&'static str, u64, f32)>,
    },
    Console {
        text: String,
    },
    /// What a part has printed.
    Part {
        text: String,
    },
    Reset {
        text: String,
    },
    Warning {
        text: String,
    },
    Request {
        method: String,
        path: String,
        status: Option<u16>,
        request: Option<Box<Message>>,
        reply: Option<Box<Message>>,
    },
    Mqtt {
        way: Way,
        topic: String,
        payload: String,
        qos: u8,
        retain: bool,
        /// What a fault did to it.
        fault: Option<&'static str>,
    },
    Websocket {
        way: Way,
        path: String,
        payload: String,
    },
    Bluetooth {
        /// Unless the board has sent it.
        from: Option<String>,
        layer: &'static str,
        summary: String,
        #[serde(serialize_with = "super::bluetooth::shown_value")]
        value: Option<Vec<u8>>,
        missed: bool,
    },
    /// A line of the server's output.
    Log {
        text: String,
    },
    /// A row that changed is among both the removed and the added.
    Rows {
        table: String,
        columns: Vec<String>,
        removed: Vec<Vec<String>>,
        added: Vec<Vec<String>>,
    },
    /// What the recording leaves out.
    Gap {
        text: String,
    },
}

impl What {
    /// Zero for what is never dropped.
    fn text_bytes(&self) -> usize {
        let bytes = match self {
            Self::Console { text } | Self::Part { text } | Self::Log { text } => text.len(),
            Self::Request { request, reply, .. } => {
                let both = request.iter().chain(reply);
                both.map(|it| it.head.len() + it.body.len()).sum()
            }
            Self::Mqtt { topic, payload, .. } => topic.len() + payload.len(),
            Self::Websocket { path, payload, .. } => path.len() + payload.len(),
            Self::Bluetooth { summary, value, .. } => {
                summary.len() + value.as_ref().map_or(0, Vec::len)
            }
            Self::Rows { removed, added, .. } => {
                let cells = removed.iter().chain(added).flatten();
                cells.map(String::len).sum()
            }
            Self::Output { .. } | Self::Control { .. } => 0,
            _ => return 0,
        };
        RECORD_BYTES + bytes
    }
}

pub fn micros(time: Duration) -> u64 {
    time.as_micros() as u64
}

impl Timeline {
    pub fn hide(&mut self, secrets: &Secrets) {
        let hide = |text: &mut String| secrets.hide(text);
        for record in &mut self.records {
            match &mut record.what {
                What::Console { text }
                | What::Part { text }
                | What::Warning { text }
                | What::Log { text } => hide(text),
                What::Request {
                    path,
                    request,
                    reply,
                    ..
                } => {
                    let messages = request.iter_mut().chain(reply);
                    (messages
                        .flat_map(|it| [&mut it.head, &mut it.body])
                        .chain([path]))
                    .for_each(hide);
                }
                What::Mqtt { topic, payload, .. }
                | What::Websocket {
                    path: topic,
                    payload,
                    ..
                } => [topic, payload].into_iter().for_each(hide),
                What::Bluetooth { summary, value, .. } => {
                    hide(summary);
                    *value = value.as_deref().map(|it| secrets.hidden_bytes(it));
                }
                What::Rows { removed, added, .. } => {
                    removed.iter_mut().chain(added).flatten().for_each(hide)
                }
                What::Frame { .. }
                | What::Output { .. }
                | What::Control { .. }
                | What::Meter { .. }
                | What::Reset { .. }
                | What::Gap { .. } => {}
            }
        }
        for (_, mismatch) in &mut self.failures {
            if let Some(Mismatch::Rows { expected, actual }) = mismatch {
                expected.iter_mut().chain([actual]).for_each(hide);
            }
        }
    }

    pub(super) fn moment(&self, time: Duration) -> Moment {
        let (at, step) = (micros(time), self.steps.len());
        Moment { at, step }
    }

    pub(super) fn begin(&mut self, step: Begun) {
        if self.steps.len() == MAX_STEPS {
            self.steps.pop();
            let text = format!("of the steps after the first {MAX_STEPS}, only the last is listed");
            self.note_gap(Duration::from_micros(step.at), text);
        }
        self.steps.push(step);
    }

    pub(super) fn add(&mut self, time: Duration, board: Option<usize>, what: What) {
        self.text_bytes += what.text_bytes();
        self.records.push(Record {
            moment: self.moment(time),
            board,
            what,
        });
        if self.text_bytes > MAX_TEXT_BYTES {
            self.records.retain(|record| {
                let bytes = record.what.text_bytes();
                let goes = bytes > 0 && self.text_bytes > MAX_TEXT_BYTES / 2;
                self.text_bytes -= if goes { bytes } else { 0 };
                !goes
            });
            self.note_gap(time, DROPPED.to_owned());
        }
    }

    pub(super) fn note_gap(&mut self, time: Duration, text: String) {
        if self.gaps.insert(text.clone()) {
            self.add(time, None, What::Gap { text });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_of_too_many_steps_is_kept() {
        let mut timeline = Timeline::default();
        for number in 0..MAX_STEPS + 5 {
            let (at, rounds) = (number as u64, Vec::new());
            timeline.begin(Begun { at, number, rounds });
        }
        assert_eq!(
            (timeline.steps.len(), timeline.records.len()),
            (MAX_STEPS, 1)
        );
        assert_eq!(timeline.steps.last().unwrap().number, MAX_STEPS + 4);
    }

    #[test]
    fn a_flood_of_text_loses_its_start_and_says_so_once() {
        let mut timeline = Timeline::default();
        let text = "watchdog".to_owned();
        timeline.add(Duration::ZERO, Some(0), What::Reset { text });
        for second in 0..100 {
            let text = "x".repeat(MAX_TEXT_BYTES / 20);
            timeline.add(Duration::from_secs(second), Some(0), What::Console { text });
        }
        let count =
            |is: fn(&What) -> bool| timeline.records.iter().filter(|it| is(&it.what)).count();
        assert_eq!(count(|what| matches!(what, What::Reset { .. })), 1);
        assert_eq!(count(|what| matches!(what, What::Gap { .. })), 1);
        assert!(count(|what| matches!(what, What::Console { .. })) < 20);
        assert_eq!(timeline.records.last().unwrap().moment.at, 99_000_000);
    }
}
