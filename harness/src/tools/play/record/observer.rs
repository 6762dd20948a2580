//! Watches one board as the player does.

use std::sync::Arc;
use std::time::Duration;

use super::console::Console;
use super::screen::Screen;
use super::{Condition, Cue, Weight};
use crate::devices::{Activity, Device, PartInfo, Role};
use crate::diagnostics::Outcome;
use crate::screen::picture::Picture;
use crate::screen::text::{Alphabet, Reader, Reading};
use crate::tools::play::input_queue::simulated;

/// A screen is read once it has stood still for this long, or has kept moving for the other.
const STILL: Duration = Duration::from_millis(20);
const MOVING: Duration = Duration::from_millis(200);
/// What comes sooner after an input is the answer to it, and there before a next press counts.
const PROMPT: Duration = Duration::from_millis(100);
/// Fewer LEDs than this spell nothing.
const MIN_LEDS_FOR_TEXT: usize = 64;

/// A text with `#` for each of its numbers.
pub(super) fn shape(text: &str) -> String {
    let mut chars: Vec<_> = text
        .chars()
        .map(|c| if c.is_ascii_digit() { '#' } else { c })
        .collect();
    chars.dedup_by(|a, b| (*a, *b) == ('#', '#'));
    chars.into_iter().collect()
}

struct Display {
    screen: Screen,
    has_text: bool,
    revision: u64,
    /// The first and the last change that have not been looked at.
    unread: Option<(Duration, Duration)>,
}

/// An LED, or one of an actuator's numbers.
struct Output {
    base: Condition,
    present: Condition,
    changed_at: Duration,
    changes: usize,
}

pub struct BoardObserver {
    board: usize,
    pub has_power: bool,
    displays: Vec<Display>,
    outputs: Vec<Output>,
    console: Console,
}

fn has_power(device: &mut dyn Device) -> bool {
    (device.simulated()).is_none_or(|board| board.activity() != Activity::Off)
}

fn read(
    device: &mut dyn Device,
    part: &str,
    reader: Option<&Reader>,
) -> Outcome<(Picture, Arc<Reading>)> {
    let picture = device.screen(part)?;
    let reading = match (device.screen_text(part), reader) {
        (Some(rows), Some(_)) => Reading::of_rows_on(&rows, picture.size()).into(),
        // Seven-segment digits are one row, of which a second reading follows.
        (Some(rows), None) => {
            Reading::of_rows_on(&rows[..rows.len().min(1)], picture.size()).into()
        }
        (None, Some(reader)) => reader.read(&picture, Alphabet::Latin1),
        (None, None) => Arc::default(),
    };
    Ok((picture, reading))
}

impl Condition {
    /// What an LED or an actuator shows.
    pub fn of_output(device: &mut dyn Device, part: &PartInfo) -> Outcome<Option<Self>> {
        let (role, part) = (&part.role, part.id.clone());
        let blank = match role {
            Role::Led => Self::Led { part, on: false },
            Role::Actuator { states: [name, ..] } => {
                let value = 0.0;
                Self::State { part, name, value }
            }
            _ => return Ok(None),
        };
        blank.updated(device).map(Some)
    }

    fn updated(mut self, device: &mut dyn Device) -> Outcome<Self> {
        match &mut self {
            Self::Led { part, on } => *on = device.led(part)?,
            Self::State { part, name, value } => {
                *value = simulated(device)?.state(part, name)?.round()
            }
            _ => {}
        }
        Ok(self)
    }
}

impl BoardObserver {
    pub fn new(
        (board, parts): (usize, &[PartInfo]),
        device: &mut dyn Device,
        reader: &Reader,
        now: Duration,
    ) -> Outcome<Self> {
        let (mut displays, mut outputs) = (Vec::new(), Vec::new());
        for part in parts {
            outputs.extend(Condition::of_output(device, part)?.map(|present| Output {
                base: present.clone(),
                present,
                changed_at: now,
                changes: 0,
            }));
            let has_text = match part.role {
                Role::Display { .. } => true,
                Role::Lights { count, .. } => count >= MIN_LEDS_FOR_TEXT,
                _ => continue,
            };
            let (picture, reading) = read(device, &part.id, has_text.then_some(reader))?;
            displays.push(Display {
                screen: Screen::new(&part.id, now, picture, reading),
                has_text,
                revision: device.screen_revision(&part.id)?,
                unread: None,
            });
        }
        Ok(Self {
            board,
            has_power: has_power(device),
            displays,
            outputs,
            console: Console::default(),
        })
    }

    pub fn screens(&self) -> impl Iterator<Item = &Screen> {
        self.displays.iter().map(|display| &display.screen)
    }

    pub fn screen(&self, part: &str) -> Option<&Screen> {
        self.screens().find(|screen| screen.part == part)
    }

    pub fn hear(&mut self, number: u64, at: Duration, line: &str, is_whole: bool) {
        self.console.hear(number, at, line, is_whole);
    }

    /// Unless it `insists`, it leaves a screen that is being drawn for later.
    pub fn look(
        &mut self,
        device: &mut dyn Device,
        reader: &Reader,
        (now, last_input): (Duration, Duration),
        insists: bool,
    ) -> Outcome {
        self.has_power = has_power(device);
        for display in &mut self.displays {
            let part = &display.screen.part;
            let revision = device.screen_revision(part)?;
            if std::mem::replace(&mut display.revision, revision) != revision {
                display.unread = Some((display.unread.map_or(now, |(first, _)| first), now));
            }
            let is_due = |&mut (first, last): &mut (Duration, Duration)| {
                insists || now - last >= STILL || now - first >= MOVING
            };
            if let Some((_, at)) = display.unread.take_if(is_due)
                && device.screen(part)? != display.screen.picture
            {
                let (picture, reading) = read(device, part, display.has_text.then_some(reader))?;
                let times = (at, at.saturating_sub(last_input));
                display.screen.see(times, picture, reading);
            }
        }
        for output in &mut self.outputs {
            let present = output.present.clone().updated(device)?;
            if present != output.present {
                (output.present, output.changed_at) = (present, now);
                output.changes += 1;
            }
        }
        Ok(())
    }

    /// What the player has seen come about: a text if there is one, since that reads best.
    pub fn cues(&self, now: Duration, last_input: Duration) -> Vec<Cue> {
        let cue = |(condition, at): (Condition, Duration), weight| {
            let lag = at.saturating_sub(last_input);
            Cue {
                board: self.board,
                condition,
                at,
                lag,
                weight: if lag > PROMPT { Weight::Turn } else { weight },
            }
        };
        let ways = self.screens().map(|screen| (screen, screen.arrivals()));
        let ways = ways.filter(|(_, way)| !way.is_empty());
        if let Some((screen, way)) = ways.max_by_key(|(_, way)| way.last().map(|it| it.at)) {
            let last = way.len() - 1;
            let cues = way.into_iter().enumerate().map(|(index, arrival)| {
                let (part, text) = (screen.part.clone(), arrival.text);
                let mut cue = cue((Condition::Text { part, text }, arrival.at), Weight::Answer);
                if index < last {
                    cue.weight = Weight::Passing;
                } else if arrival.is_new_page {
                    cue.weight = Weight::Turn;
                }
                cue
            });
            return cues.collect();
        }
        let has_text = self.screens().any(|it| !it.reading.phrases().is_empty());
        let weight = if has_text {
            Weight::Detail
        } else {
            Weight::Answer
        };
        // What blinks or is still turning may be anywhere in another run.
        let outputs = self.outputs.iter().filter(|output| {
            let is_steady = match output.present {
                Condition::Led { .. } => output.changes == 1,
                _ => output.changes == 1 || now - output.changed_at >= MOVING,
            };
            is_steady && output.present != output.base
        });
        let outputs = outputs.map(|output| (output.present.clone(), output.changed_at));
        let line = self.console.cue();
        // A boot's lines are long over when a silent firmware first shows something.
        let is_later = |(_, at): &(Condition, Duration)| {
            line.as_ref().is_none_or(|(_, said)| *at > *said + PROMPT)
        };
        let latest = |(_, at): &(Condition, Duration)| *at;
        let lit = self.screens().filter(|_| self.has_power);
        let pixels = lit.filter_map(Screen::pixel);
        let seen = outputs.max_by_key(latest).or(pixels.max_by_key(latest));
        let seen = seen.filter(is_later);
        seen.or(line)
            .map(|it| cue(it, weight))
            .into_iter()
            .collect()
    }

    /// Whether waiting for a text that the player chose does all that waiting for `cue` would.
    pub fn can_stand_for(&self, chosen: &Condition, cue: &Cue) -> bool {
        match (chosen, &cue.condition) {
            (Condition::Text { part, text }, Condition::Text { .. }) => self
                .screen(part)
                .is_some_and(|screen| screen.is_new_at(text, cue.at)),
            _ => false,
        }
    }

    /// Makes the present what later changes are measured against.
    pub fn begin_again(&mut self) {
        self.console.begin_again();
        for display in &mut self.displays {
            display.screen.begin_again();
        }
        for output in &mut self.outputs {
            (output.base, output.changes) = (output.present.clone(), 0);
        }
    }
}
