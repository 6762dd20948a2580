//! Pending snapshots, and what becomes of them.

pub mod browser;
mod sketch;
pub mod terminal;
mod unused;

use std::path::{Path, PathBuf};

use md5::{Digest, Md5};
use serde::{Deserialize, Serialize};
pub use unused::unused;

use crate::diagnostic::{Diagnostic, counted};
use crate::error::{Outcome, Problem, Stop};
use crate::files;
use crate::picture::Picture;
use crate::project::Project;
use crate::scenario::discover;
use crate::snapshot::{self, Snapshot, Taken, Verdict};
use crate::source::{absolute, shown};
use crate::text::Alphabet;
use crate::trace::Mismatch;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Decision {
    Accept,
    Reject,
}

pub struct Pending {
    pub snapshot: Snapshot,
    pub decision: Option<Decision>,
    /// Of the pending file as it was last shown: a run may write another meanwhile.
    seen: Option<Vec<u8>>,
}

/// `paths` are scenarios and folders of them, or pending files and folders of those.
pub fn pending(project: &Project, paths: &[PathBuf]) -> Outcome<Vec<Pending>> {
    let is_inside = |path: &PathBuf| is_among_snapshots(project, path);
    let (mut places, scenarios): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(is_inside);
    if let Some(missing) = places.iter().find(|place| !place.exists()) {
        let message = format!("there is no file or folder {}", shown(missing));
        return Err(Diagnostic::new(message).into());
    }
    if places.is_empty() || !scenarios.is_empty() {
        let scenarios = discover(project, &scenarios)?;
        places.extend(scenarios.iter().map(|it| snapshot::folder_of(it)));
    }
    let mut found = Vec::new();
    for place in places {
        found.extend(match place.is_dir() {
            true => files::walk(&place, &|_| true)?,
            false => vec![place],
        });
    }
    found.iter_mut().for_each(|path| *path = absolute(path));
    found.sort();
    found.dedup();
    let snapshots = found.iter().filter_map(|file| Snapshot::awaiting(file));
    let undecided = |snapshot| Pending {
        snapshot,
        decision: None,
        seen: None,
    };
    Ok(snapshots.map(undecided).collect())
}

pub fn is_among_snapshots(project: &Project, path: &Path) -> bool {
    let whole = absolute(path);
    let inside = whole.strip_prefix(&project.folder).unwrap_or(&whole);
    inside.iter().any(|name| name == snapshot::FOLDER)
}

pub fn tally(all: &[Pending]) -> String {
    let count = |decision| all.iter().filter(|it| it.decision == decision).count();
    format!(
        "{} accepted, {} rejected, {} still pending",
        counted(count(Some(Decision::Accept)), "snapshot"),
        count(Some(Decision::Reject)),
        count(None)
    )
}

impl Pending {
    fn bytes(&self) -> Outcome<Vec<u8>> {
        let path = self.snapshot.pending();
        let gone = || Problem::new(format!("{} is no longer there", shown(&path)));
        files::read_if_present(&path)?.ok_or_else(|| Stop::Environment(gone()))
    }

    fn taken(&self, bytes: &[u8]) -> Outcome<Taken<'static>> {
        if !self.snapshot.is_screen() {
            return Ok(Taken::Rows(String::from_utf8_lossy(bytes).into_owned()));
        }
        let damaged = |why| {
            let message = format!("cannot read {}: {why}", shown(&self.snapshot.pending()));
            Diagnostic::new(message).help("delete it, and run its scenario again")
        };
        let picture = Picture::from_png(bytes).map_err(damaged)?;
        Ok(Taken::Screen { picture, mask: &[] })
    }

    /// The change in words, and both its sides.
    fn show(&mut self, project: &Project) -> Outcome<(Problem, Mismatch)> {
        let bytes = self.bytes()?;
        self.seen = Some(Md5::digest(&bytes).to_vec());
        let taken = self.taken(&bytes)?;
        let accepted = files::read_if_present(&self.snapshot.accepted)?;
        let mismatch = Mismatch::new(accepted.as_deref(), &taken);
        let change = match (self.snapshot.compare(&taken)?, &mismatch) {
            (Verdict::Same, _) => Problem::new("the same as the accepted one"),
            (Verdict::Different(change, _), _) => change,
            (Verdict::Missing, Mismatch::Screen { .. }) => Problem::new("new"),
            (Verdict::Missing, Mismatch::Rows { actual, .. }) => {
                Problem::new("new").with_lines("rows", snapshot::diff("", actual))
            }
        };
        let change = match &mismatch {
            Mismatch::Rows { .. } => change,
            Mismatch::Screen {
                expected, actual, ..
            } => {
                let [old, new] = [expected.as_ref(), Some(actual)].map(|it| text_of(project, it));
                change.with_lines("text", snapshot::diff(&old, &new))
            }
        };
        Ok((change, mismatch))
    }

    fn decide(&mut self, decision: Decision) -> Outcome {
        match decision {
            Decision::Reject => self.snapshot.discard()?,
            Decision::Accept => {
                let bytes = self.bytes()?;
                if (self.seen.as_ref()).is_some_and(|seen| *seen != Md5::digest(&bytes)[..]) {
                    let path = shown(&self.snapshot.pending());
                    let message = format!("{path} has changed since it was shown");
                    let problem = Problem::new(message).with("help", "look at it again");
                    return Err(Stop::Environment(problem));
                }
                self.taken(&bytes)?;
                self.snapshot.accept()?;
            }
        }
        self.decision = Some(decision);
        Ok(())
    }
}

fn text_of(project: &Project, picture: Option<&Picture>) -> String {
    let reading = picture.map(|picture| project.fonts.read(picture, Alphabet::Latin1));
    let reading = reading.unwrap_or_default();
    reading.lines().map(|line| line + "\n").collect()
}
