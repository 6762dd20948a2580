//! What can cut a stand-in's power.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use shakedown_sim::World;

use super::FIXTURE;

pub enum PowerSwitch {
    /// On while the file exists. With it is when the file that was last seen had been made.
    File(PathBuf, Option<SystemTime>),
    /// Off while the fixture drives this pin, by the name of its board and its own, to this level.
    Fixture {
        board: String,
        pin: String,
        cut_level: bool,
    },
}

impl PowerSwitch {
    pub fn file(path: PathBuf) -> Self {
        let made = made_at(&path);
        Self::File(path, made)
    }

    pub(super) fn is_on(&mut self, world: &World) -> bool {
        match self {
            // A new file means a cut too, however short that was.
            Self::File(path, seen) => {
                let before = std::mem::replace(seen, made_at(path));
                seen.is_some() && *seen == before
            }
            Self::Fixture {
                board,
                pin,
                cut_level,
            } => world.board(FIXTURE).pin(board, pin) != Ok(Some(*cut_level)),
        }
    }
}

fn made_at(path: &Path) -> Option<SystemTime> {
    std::fs::metadata(path)
        .and_then(|it| it.created().or_else(|_| it.modified()))
        .ok()
}
