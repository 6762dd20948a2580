//! What a testbed does with a snapshot that it has taken.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use super::{Actual, Snapshot, Verdict};
use crate::devices::Entry;
use crate::diagnostics::{Outcome, Problem, Reason, Stop, shown};
use crate::host::files;
use crate::lock;
use crate::screen::picture::Picture;
use crate::testbed::trace::Mismatch;
use crate::testbed::{Client, Operation};

const NAME_USED_TWICE: &str = "an earlier step matched this snapshot; give this one its own name";
const PENDING_IS_TAKEN: &str =
    "the pending file is another target's; run this target alone to get its own";

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mode {
    /// What is missing or differs is left as a pending file.
    #[default]
    Propose,
    /// It is accepted instead.
    Update,
    /// No file is written or removed.
    Compare,
    Skip,
}

/// The snapshots taken so far, and whether each was as accepted.
pub type Taken = HashMap<PathBuf, bool>;

/// The snapshots that have got a pending file in this run. The first target to differ keeps it.
pub type Proposals = Mutex<HashSet<PathBuf>>;

#[derive(Default)]
pub struct Snapshots {
    pub folder: PathBuf,
    /// The file that the header of a `.snap` names as its source.
    pub source: PathBuf,
    pub mode: Mode,
    pub(in crate::testbed) proposals: Option<Arc<Proposals>>,
    pub(in crate::testbed) taken: Taken,
}

impl Operation<'_> {
    pub(in crate::testbed) fn compare_snapshot(&mut self, name: &str, actual: &Actual) -> Outcome {
        let Snapshots {
            folder,
            mode,
            taken,
            ..
        } = &self.testbed.snapshots;
        let accepted = folder.join(format!("{name}{}", actual.ending()));
        let (mode, earlier) = (*mode, taken.get(&accepted).copied());
        let snapshot = Snapshot { accepted };
        let (place, how) = match self.testbed.client {
            Client::Scenario => (String::new(), "--update"),
            Client::Rust => (format!(" {}", shown(folder)), "Builder::update_snapshots"),
            Client::Pytest => (format!(" {}", shown(folder)), "--shakedown-update"),
        };
        let accept = format!("if it is right, accept it with `shakedown review{place}` or `{how}`");
        let help = match earlier {
            None => &accept,
            Some(_) => self.testbed.help(
                NAME_USED_TWICE,
                "an earlier call matched this snapshot; give this one its own name",
            ),
        };
        if mode == Mode::Skip {
            return Ok(());
        }
        let mut problem = Problem::new(format!("the snapshot `{name}` does not match"));
        // The pending file of its first use must stay.
        if earlier == Some(false) {
            return Err(Stop::Failed(problem.because(Reason::RepeatedSnapshot)));
        }
        let verdict = snapshot.compare(actual)?;
        let proposals = self.testbed.snapshots.proposals.clone().unwrap_or_default();
        let mut proposals = lock(&proposals);
        let is_proposed = proposals.contains(&snapshot.accepted);
        let mut propose = |highlighted: Option<&Picture>, problem: Problem| {
            if is_proposed && !snapshot.is_pending(actual)? {
                return Ok(problem.with("help", PENDING_IS_TAKEN));
            }
            proposals.insert(snapshot.accepted.clone());
            let problem = snapshot.propose(actual, highlighted, problem);
            problem.map(|problem| problem.with("help", help))
        };
        let failure = match verdict {
            Verdict::Same if mode == Mode::Compare => return Ok(()),
            _ if mode == Mode::Compare => return problem.unmet(),
            Verdict::Same if is_proposed => None,
            Verdict::Same => snapshot.discard().map(|()| None)?,
            // A name's second use is a check against its first, even when updating.
            _ if mode == Mode::Update && earlier.is_none() => {
                snapshot.store(actual)?;
                let entry = Entry::SnapshotUpdated(shown(&snapshot.accepted));
                self.testbed.log.push((self.board, self.now(), entry));
                None
            }
            Verdict::Missing => {
                problem.message = format!("the snapshot `{name}` is missing");
                Some(propose(None, problem)?.because(Reason::MissingSnapshot))
            }
            Verdict::Different(mut how, highlighted) => {
                how.message = format!("{}: {}", problem.message, how.message);
                Some(propose(highlighted.as_ref(), how)?.because(Reason::ChangedSnapshot))
            }
        };
        if failure.is_some() {
            self.trace_mismatch(&snapshot, actual);
        }
        (self.testbed.snapshots.taken).insert(snapshot.accepted, failure.is_none());
        failure.map_or(Ok(()), |problem| Err(Stop::Failed(problem)))
    }

    /// Ahead of the failure that it causes.
    pub(in crate::testbed) fn trace_mismatch(&mut self, snapshot: &Snapshot, actual: &Actual) {
        if let Some(trace) = &mut self.testbed.trace {
            let accepted = files::read_if_present(&snapshot.accepted).ok().flatten();
            trace.mismatch = Some(Mismatch::new(accepted.as_deref(), actual));
        }
    }
}
