//! Boards and their server's rows, as the messages that the page draws from. `web/play/link.js`
//! has their types.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use serde_json::{Value, json};

use super::View;
use super::input_queue::simulated;
use super::record::BoardObserver;
use crate::devices::{Activity, Device, PartInfo, Role};
use crate::diagnostics::Outcome;
use crate::screen::picture::{Rect, hex};
use crate::screen::text;
use crate::services::database;
use crate::services::database::Database;
use crate::testbed::BoardConfig;

const KEPT_TONES: usize = 32;
const SHOWN_ROWS: usize = 200;
const MAX_CELL_CHARS: usize = 300;

/// The parts, each with what the diagram's file says of its place and its looks.
pub fn layout(board: &BoardConfig, running: Option<&shakedown_sim::Board>) -> Value {
    let diagram = &board.hardware.diagram;
    let part = |part: &PartInfo| {
        let mut role = json!({ "is": part.role.name() });
        if let Some(size) = part.role.size() {
            role["size"] = json!(size);
        }
        match &part.role {
            Role::Keypad { keys } => role["keys"] = json!(keys),
            Role::Lights { count, .. } => role["count"] = json!(count),
            _ => {}
        }
        let control = |name: &String| {
            let usual = running.and_then(|it| it.control_default(&part.id, name));
            let (range, usual) = (
                part.control_range(name)?,
                usual.or(part.control_default(name))?,
            );
            let (min, max) = range.into_inner();
            let is_whole = part
                .check_control(name, min.midpoint(max.min(min + 1.0)))
                .is_err();
            Some(
                json!({ "name": name, "min": min, "max": max, "usual": usual, "isWhole": is_whole }),
            )
        };
        json!({
            "id": part.id,
            "type": part.kind,
            "role": role,
            "controls": part.controls.iter().filter_map(control).collect::<Vec<_>>(),
            "onBoard": part.on_board,
            "drawn": serde_json::from_str::<Value>(&part.drawing).unwrap_or_default(),
        })
    };
    json!({ "name": board.name, "chip": diagram.chip().to_string(), "parts": diagram.parts().iter().map(part).collect::<Vec<_>>() })
}

/// What the page has been told of one board.
#[derive(Default)]
pub struct SentState {
    pub is_out_of_range: bool,
    /// The values that controls have been given, by part.
    pub controls: HashMap<String, HashMap<String, f64>>,
    revisions: HashMap<usize, u64>,
    sounding: HashMap<String, f64>,
    /// Each change of pitch: its number, its time in milliseconds, the part, and hertz or 0.
    tones: VecDeque<(u64, f64, String, f64)>,
}

pub fn millis(time: Duration) -> f64 {
    time.as_millis() as f64
}

impl SentState {
    /// Called more often than [`Self::publish`], since a beep may be shorter than a frame.
    pub fn listen(
        &mut self,
        device: &mut dyn Device,
        parts: &[PartInfo],
        now: Duration,
    ) -> Outcome {
        for part in parts.iter().filter(|part| part.role == Role::Buzzer) {
            let hertz = device.tone(&part.id)?.unwrap_or(0.0).round();
            if self.sounding.insert(part.id.clone(), hertz).unwrap_or(0.0) != hertz {
                let number = self.tones.back().map_or(1, |last| last.0 + 1);
                self.tones
                    .push_back((number, millis(now), part.id.clone(), hertz));
                self.tones
                    .drain(..self.tones.len().saturating_sub(KEPT_TONES));
            }
        }
        Ok(())
    }

    pub fn publish(
        &mut self,
        view: &View,
        (board, parts): (usize, &[PartInfo]),
        device: &mut dyn Device,
        (observer, prompt): (&BoardObserver, &str),
    ) -> Outcome {
        let mut outputs = serde_json::Map::new();
        for (index, part) in parts.iter().enumerate() {
            let id = &part.id;
            let output = match part.role {
                Role::Led => json!(device.led(id)?),
                Role::Buzzer => json!(self.sounding.get(id)),
                Role::Actuator { states: [name, ..] } => {
                    json!(simulated(device)?.state(id, name)?.round())
                }
                Role::Registers => {
                    let values = simulated(device)?.registers(id)?;
                    let values = part.controls.iter().cloned().zip(values);
                    self.controls.insert(id.clone(), values.collect());
                    continue;
                }
                Role::Lights { count: 1, .. } => json!(hex(simulated(device)?.lights(id)?[0])),
                Role::Lights { .. } | Role::Display { .. } => {
                    self.send_picture(view, (board, index), device, id)?;
                    continue;
                }
                _ => continue,
            };
            outputs.insert(id.clone(), output);
        }
        let state = json!({
            "board": board,
            "outputs": outputs,
            "controls": self.controls,
            "hasPower": simulated(device)?.activity() != Activity::Off,
            "hasWifi": !self.is_out_of_range,
            "prompt": prompt,
            "tones": self.tones,
        });
        view.set("board", &board.to_string(), state);
        for screen in observer.screens() {
            let phrases = screen.reading.phrases().iter().map(|phrase| {
                let Rect {
                    x,
                    y,
                    width,
                    height,
                } = text::rect(phrase.area);
                json!({ "text": phrase.text, "area": [x, y, width, height] })
            });
            let (part, phrases) = (&screen.part, phrases.collect::<Vec<_>>());
            let texts = json!({ "board": board, "part": part, "phrases": phrases });
            view.set("texts", &format!("{board} {part}"), texts);
        }
        Ok(())
    }

    /// The board's number and the part's, two bytes each, and then red, green and blue.
    fn send_picture(
        &mut self,
        view: &View,
        (board, index): (usize, usize),
        device: &mut dyn Device,
        part: &str,
    ) -> Outcome {
        let revision = device.screen_revision(part)?;
        if self.revisions.insert(index, revision) != Some(revision) {
            let head = [board, index].map(|number| (number as u16).to_le_bytes());
            let bytes = [
                head.as_flattened(),
                device.screen(part)?.pixels.as_flattened(),
            ]
            .concat();
            view.set_message(format!("picture {board} {index}"), bytes.into());
        }
        Ok(())
    }
}

/// The last rows of each table, as a snapshot would have them.
pub fn tables(database: &Database, redact: &[(String, String)]) -> Result<Value, database::Error> {
    let cell = |value: &database::Value| match value {
        database::Value::Null => Value::Null,
        database::Value::Text(text) => json!(format!("{text:.MAX_CELL_CHARS$}")),
        other => json!(format!("{:.MAX_CELL_CHARS$}", other.to_string())),
    };
    let table = |name: String| {
        let table = database.table(&name, redact)?;
        let last = &table.rows[table.rows.len().saturating_sub(SHOWN_ROWS)..];
        let rows = last.iter().map(|row| row.iter().map(cell).collect());
        let (count, rows) = (table.rows.len(), rows.collect::<Vec<Value>>());
        Ok(json!({ "name": name, "columns": table.columns, "count": count, "rows": rows }))
    };
    database.tables()?.into_iter().map(table).collect()
}
