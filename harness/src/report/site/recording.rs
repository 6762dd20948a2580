//! One scenario's recording, as its page loads it: JSON, a zero byte and the film, compressed.
//! `web/report/data.js` describes the JSON.

use std::sync::Arc;
use std::{iter, slice};

use serde::Serialize;
use serde_json::{Value, json};

use super::groups::Groups;
use crate::devices::{PartInfo, Role};
use crate::diagnostics::{Source, Span};
use crate::report::caption::caption;
use crate::runner::{Failure, Finished};
use crate::scenario::{Scenario, Step, in_order};
use crate::testbed::trace::{Mismatch, Moment, Record, Timeline, micros};

/// The fastest that finds most of what repeats.
const COMPRESSION: u8 = 2;
const MAX_STEPS_AHEAD: usize = 500;

#[derive(Serialize)]
struct Recording<'a> {
    end: u64,
    boards: Vec<Value>,
    steps: Vec<ShownStep<'a>>,
    /// The captions of the scenario's own `use` steps and loops.
    groups: Vec<String>,
    failures: Vec<Value>,
    records: &'a [Record],
    sources: Vec<Value>,
}

#[derive(Serialize)]
struct ShownStep<'a> {
    /// None for one that never began.
    at: Option<u64>,
    text: String,
    name: Option<&'a str>,
    board: usize,
    rounds: &'a [usize],
    /// The `use` steps and loop items that led to it, outermost first, and then itself.
    places: Vec<Place>,
    /// The number of its group, if it has one.
    group: Option<usize>,
}

/// A source's number, and the first and last line.
type Place = [usize; 3];

#[derive(Default)]
struct Sources(Vec<Arc<Source>>);

impl Sources {
    fn places<'a>(&mut self, trail: &'a [Span], last: &'a Span) -> Vec<Place> {
        let place = |span: &Span| {
            let known = self.0.iter().position(|it| it.name == span.source.name);
            let number = known.unwrap_or_else(|| {
                self.0.push(Arc::clone(&span.source));
                self.0.len() - 1
            });
            let (line, more_lines) = (span.line(), span.text().trim_end().matches('\n').count());
            [number, line, line + more_lines]
        };
        trail.iter().chain([last]).map(place).collect()
    }

    fn step<'a>(
        &mut self,
        (step, group): (&'a Step, Option<usize>),
        at: Option<u64>,
        rounds: &'a [usize],
    ) -> ShownStep<'a> {
        ShownStep {
            at,
            text: step.summary.clone(),
            name: step.name.as_deref(),
            board: step.board,
            rounds,
            places: self.places(&step.trail, &step.span),
            group,
        }
    }

    fn failure(&mut self, failure: &Failure, found: &(Moment, Option<Mismatch>)) -> Value {
        let (Moment { at, step }, mismatch) = found;
        let place = failure.place.as_ref();
        json!({
            "at": at,
            "step": step,
            "message": failure.message,
            "board": failure.board,
            "details": failure.details,
            "mismatch": mismatch,
            "places": place.map(|it| self.places(&it.trail, &it.span)).unwrap_or_default(),
        })
    }
}

pub fn pack(scenario: &Scenario, finished: &Finished, timeline: &Timeline) -> Vec<u8> {
    let (mut sources, mut groups) = (Sources::default(), Groups::default());
    let outermost: Vec<_> = (scenario.steps.iter())
        .map(|step| (step, groups.of(step)))
        .collect();
    let plan: Vec<_> = (outermost.iter())
        .flat_map(|&(step, group)| {
            in_order(slice::from_ref(step))
                .into_iter()
                .zip(iter::repeat(group))
        })
        .collect();
    let mut steps: Vec<_> = (timeline.steps.iter())
        .map(|begun| sources.step(plan[begun.number], Some(begun.at), &begun.rounds))
        .collect();
    if !finished.failures.is_empty() || finished.reason.is_some() {
        let ahead = ahead(outermost, timeline.steps.last().map(|it| it.number));
        steps.extend((ahead.take(MAX_STEPS_AHEAD)).map(|step| sources.step(step, None, &[])));
    }
    // A step that never ran has not told of its password.
    (plan.iter()).for_each(|(step, _)| finished.secrets.overhear(step.summary.as_bytes()));
    for step in &mut steps {
        step.text = caption(&finished.secrets.hidden(&step.text));
    }
    (groups.captions.iter_mut()).for_each(|text| finished.secrets.hide(text));
    let failures = (finished.failures.iter().zip(&timeline.failures))
        .map(|(failure, found)| sources.failure(failure, found))
        .collect();
    let boards = scenario.boards.iter().map(|board| {
        let parts = board.hardware.diagram.parts().iter().filter_map(part);
        json!({ "name": board.name, "parts": parts.collect::<Vec<_>>() })
    });
    let sources = (sources.0.iter())
        .map(|it| json!({ "name": it.name, "text": finished.secrets.hidden(&it.text) }));
    let recording = Recording {
        end: micros(finished.time),
        boards: boards.collect(),
        steps,
        groups: groups.captions,
        failures,
        records: &timeline.records,
        sources: sources.collect(),
    };
    let mut bytes = serde_json::to_vec(&recording).expect("plain data");
    bytes.push(0);
    timeline.film.write(&mut bytes);
    miniz_oxide::deflate::compress_to_vec_zlib(&bytes, COMPRESSION)
}

/// The outermost steps that come after the one with this number.
fn ahead<T>(steps: Vec<(&Step, T)>, last: Option<usize>) -> impl Iterator<Item = (&Step, T)> {
    let mut number = 0;
    steps.into_iter().filter(move |(step, _)| {
        let is_ahead = Some(number) > last;
        number += in_order(slice::from_ref(*step)).len();
        is_ahead
    })
}

fn part(part: &PartInfo) -> Option<Value> {
    let (role, size) = (part.role.name(), part.role.size());
    let is_inert = matches!(
        part.role,
        Role::Board | Role::SerialPeer | Role::Other | Role::Unsupported
    );
    (!is_inert || !part.controls.is_empty())
        .then(|| json!({ "id": part.id, "role": role, "size": size, "onBoard": part.on_board }))
}
