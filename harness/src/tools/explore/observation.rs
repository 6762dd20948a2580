//! What a board shows, boiled down to numbers.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::devices::Role;
use crate::diagnostics::Outcome;
use crate::runner::Session;
use crate::screen::text::Alphabet;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Observation {
    /// All the text; of a display without any, its pixels.
    pub screen: u64,
    /// The letters of the first and the last line, which on most screens are the title and the
    /// keys' meanings. They stay the same while a name is typed or a number counts up.
    pub kind: u64,
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

fn displays<'s>(session: &Session<'s>, board: usize) -> impl Iterator<Item = &'s str> + use<'s> {
    let scenario = session.scenario;
    let parts = scenario.boards[board].hardware.diagram.parts().iter();
    let displays = parts.filter(|part| matches!(part.role, Role::Display { .. }));
    displays.map(|part| part.id.as_str())
}

fn hash_pixels(session: &mut Session, board: usize, part: &str) -> Outcome<u64> {
    let screen = session.testbed.rig.device(board).screen(part)?;
    Ok(hash(screen.pixels.as_flattened()))
}

pub fn look(session: &mut Session, board: usize) -> Outcome<Observation> {
    let mut observation = Observation::default();
    for part in displays(session, board) {
        let lines: Vec<_> = session
            .testbed
            .read_screen(board, part, Alphabet::Latin1)?
            .lines()
            .collect();
        observation.screen = match lines.is_empty() {
            true => hash((observation.screen, hash_pixels(session, board, part)?)),
            false => hash((observation.screen, &lines)),
        };
        for line in [lines.first(), lines.last()].into_iter().flatten() {
            let letters: String = line.chars().filter(|c| c.is_alphabetic()).collect();
            observation.kind = hash((observation.kind, letters));
        }
    }
    Ok(observation)
}

/// The kinds of all the boards' screens, and their pixels.
pub fn look_closely(session: &mut Session) -> Outcome<Observation> {
    let mut observation = Observation::default();
    for board in 0..session.scenario.boards.len() {
        observation.kind = hash((observation.kind, look(session, board)?.kind));
        for part in displays(session, board) {
            observation.screen = hash((observation.screen, hash_pixels(session, board, part)?));
        }
    }
    Ok(observation)
}
