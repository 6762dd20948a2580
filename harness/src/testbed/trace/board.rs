//! Looks at a board's screens, LEDs, actuators and meter.

use std::time::Duration;

use super::bluetooth::PacketSampler;
use super::meter::MeterSampler;
use super::{Look, Timeline, What};
use crate::devices::{Device, PartInfo, Role};
use crate::screen::picture::Picture;

/// A screen that does not stand still is taken this often.
const FRAME_TIME: Duration = Duration::from_millis(100);
/// Frames within steps stop while the film is larger than this, and so much more for each second.
const FILM_BYTES: usize = 2 << 20;
const FILM_BYTES_A_SECOND: usize = 16 << 10;
/// From here on, only a failure and the end are taken.
const MAX_FILM_BYTES: usize = 32 << 20;
const FEWER_FRAMES: &str = "the screens changed so much that some frames were left out";
pub const LIT: &str = "lit";

#[derive(Clone)]
pub struct BoardSampler {
    board: usize,
    screen_samplers: Vec<ScreenSampler>,
    /// A part, what of it is watched, and its last value.
    outputs: Vec<(String, &'static str, Option<f64>)>,
    meter: MeterSampler,
    packets: PacketSampler,
}

#[derive(Clone, Default)]
struct ScreenSampler {
    part: String,
    /// The screen's revision at the last look, and in the last frame.
    seen: Option<u64>,
    taken: Option<u64>,
    /// When the screen was last known to be as in that frame.
    current_at: Duration,
    last: Option<(usize, Picture)>,
}

impl BoardSampler {
    pub fn new(board: usize, parts: &[PartInfo]) -> Self {
        let (mut screen_samplers, mut outputs) = (Vec::new(), Vec::new());
        for PartInfo { id, role, .. } in parts {
            match role {
                Role::Display { .. } | Role::Lights { .. } => screen_samplers.push(ScreenSampler {
                    part: id.clone(),
                    ..ScreenSampler::default()
                }),
                Role::Led => outputs.push((id.clone(), LIT, None)),
                Role::Actuator { states } => {
                    outputs.extend(states.iter().map(|&name| (id.clone(), name, None)));
                }
                _ => {}
            }
        }
        Self {
            board,
            screen_samplers,
            outputs,
            meter: MeterSampler::default(),
            packets: PacketSampler::default(),
        }
    }

    pub fn look(
        &mut self,
        device: &mut dyn Device,
        now: Duration,
        look: Look,
        timeline: &mut Timeline,
    ) {
        if let Some(board) = device.simulated() {
            self.meter
                .look(self.board, (now, board.consumption()), look, timeline);
            self.packets.look(self.board, board, timeline);
        }
        for (part, name, last) in &mut self.outputs {
            let value = match *name {
                LIT => device.known_led(part).map(f64::from),
                name => (device.simulated()).and_then(|board| board.state(part, name).ok()),
            };
            if let Some(value) = value.filter(|&value| last.replace(value) != Some(value)) {
                let (part, name) = (part.clone(), *name);
                timeline.add(now, Some(self.board), What::Output { part, name, value });
            }
        }
        for sampler in &mut self.screen_samplers {
            if sampler.is_due(device.known_revision(&sampler.part), now, look)
                && has_room(timeline, now, look)
                && let Some(picture) = device.known_screen(&sampler.part)
            {
                let last = sampler.last.as_ref().map(|(frame, old)| (*frame, old));
                let frame = timeline.film.add(&picture, last);
                if last.is_none_or(|(earlier, _)| earlier != frame) {
                    let part = sampler.part.clone();
                    timeline.add(now, Some(self.board), What::Frame { part, frame });
                }
                (sampler.taken, sampler.current_at) = (sampler.seen, now);
                sampler.last = Some((frame, picture));
            }
        }
    }
}

impl ScreenSampler {
    /// Waiting for a screen to stand still spares most of those that are half drawn.
    fn is_due(&mut self, revision: Option<u64>, now: Duration, look: Look) -> bool {
        let is_still = std::mem::replace(&mut self.seen, revision) == revision;
        if revision == self.taken {
            self.current_at = now;
            return false;
        }
        is_still || look > Look::Passing || now >= self.current_at + FRAME_TIME
    }
}

fn has_room(timeline: &mut Timeline, now: Duration, look: Look) -> bool {
    let earned = FILM_BYTES_A_SECOND.saturating_mul(now.as_secs() as usize);
    let room = match look {
        Look::Passing => FILM_BYTES.saturating_add(earned).min(MAX_FILM_BYTES),
        Look::BetweenSteps => MAX_FILM_BYTES,
        Look::Last => usize::MAX,
    };
    if timeline.film.bytes() > room {
        timeline.note_gap(now, FEWER_FRAMES.to_owned());
    }
    timeline.film.bytes() <= room
}
