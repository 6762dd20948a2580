//! Where a running simulation is to pause: at a time, or at bytes on the console.

use std::time::Duration;

use serde::Deserialize;

use super::protocol::{Params, missing, within};
use super::refuse;
use crate::devices::Console;
use crate::diagnostics::Outcome;
use crate::input::limits;

#[derive(Default)]
pub struct Pauses(Vec<Point>);

struct Point {
    /// That of `pauseAfter` has none.
    id: Option<String>,
    condition: Condition,
}

enum Condition {
    /// A client's time-out or its screenshot, and so not what it is waiting for.
    Deadline(Duration),
    Delay(Duration),
    Output {
        bytes: Vec<u8>,
        start: usize,
        searched: usize,
    },
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Type {
    TimeAbsolute,
    TimeRelative,
    SerialBytes,
}

impl Pauses {
    /// Replaces any of the same id. Only what the console prints after `printed` bytes counts.
    pub fn add(&mut self, params: &mut Params, now: Duration, printed: usize) -> Outcome {
        let (id, kind) = (Some(params.require("id")?), params.require("type")?);
        let mut time = || params.time("nanos")?.ok_or_else(|| missing("nanos"));
        let condition = match kind {
            Type::TimeAbsolute => Condition::Deadline(time()?),
            Type::TimeRelative => Condition::Delay(now + time()?),
            Type::SerialBytes => match params.require::<Vec<u8>>("bytes")? {
                bytes if bytes.is_empty() => return refuse("`bytes` is empty"),
                bytes => Condition::Output {
                    bytes,
                    start: printed,
                    searched: printed,
                },
            },
        };
        self.0.retain(|point| point.id != id);
        let others = self.0.iter().filter(|point| point.id.is_some());
        within(limits::PAUSE_POINTS, others.count() + 1)?;
        self.0.push(Point { id, condition });
        Ok(())
    }

    /// One that has been reached meanwhile is gone already, which is no error.
    pub fn remove(&mut self, id: String) {
        self.0.retain(|point| point.id.as_ref() != Some(&id));
    }

    /// For `pauseAfter`, which each `sim:resume` sets anew.
    pub fn end_run_at(&mut self, time: Option<Duration>) {
        self.0.retain(|point| point.id.is_some());
        let conditions = time.map(Condition::Delay);
        (self.0).extend(conditions.map(|condition| Point {
            id: None,
            condition,
        }));
    }

    /// Whether the client waits for a pause, and so has no use for real time.
    pub fn is_awaited(&self) -> bool {
        (self.0.iter()).any(|point| !matches!(point.condition, Condition::Deadline(_)))
    }

    pub fn watches_console(&self) -> bool {
        (self.0.iter()).any(|point| matches!(point.condition, Condition::Output { .. }))
    }

    pub fn next_time(&self) -> Option<Duration> {
        let times = self.0.iter().filter_map(|point| match point.condition {
            Condition::Deadline(time) | Condition::Delay(time) => Some(time),
            Condition::Output { .. } => None,
        });
        times.min()
    }

    /// Removes those that have been reached, and returns their ids.
    pub fn take_reached(&mut self, now: Duration, console: &Console) -> Vec<Option<String>> {
        let reached = self.0.extract_if(.., |point| match &mut point.condition {
            Condition::Deadline(time) | Condition::Delay(time) => now >= *time,
            Condition::Output {
                bytes,
                start,
                searched,
            } => {
                let searched = std::mem::replace(searched, console.end());
                searched < console.end() && console.find(bytes, *start, searched).is_some()
            }
        });
        reached.map(|point| point.id).collect()
    }
}
