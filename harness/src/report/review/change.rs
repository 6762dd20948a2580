//! What accepting a pending snapshot would change.

use shakedown_sim::Firmware;

use crate::diagnostics::{Diagnostic, Outcome, Problem, shown};
use crate::input::file::decode;
use crate::project::{Project, load_firmware};
use crate::screen::picture::{BLACK, Picture, Rect};
use crate::screen::text::{Alphabet, Reader};
use crate::testbed::snapshot;
use crate::testbed::snapshot::{Actual, Snapshot, Verdict};
use crate::testbed::trace::Mismatch;

pub struct Change {
    /// In words.
    pub problem: Problem,
    /// The lines of a screen's text that differ, each after its sign.
    pub text: Vec<String>,
    pub mismatch: Mismatch,
}

/// Calls `act` with what a pending file holds.
pub fn with_taken<T>(
    snapshot: &Snapshot,
    pending: &[u8],
    act: impl FnOnce(&Actual) -> Outcome<T>,
) -> Outcome<T> {
    let damaged = |why| {
        let message = format!("cannot read {}: {why}", shown(&snapshot.pending()));
        Diagnostic::new(message).help("reject it, and run its scenario again")
    };
    if !snapshot.is_screen() {
        return act(&Actual::Rows(decode(pending).map_err(damaged)?));
    }
    let (picture, mask) = snapshot::read_pending_png(pending).map_err(damaged)?;
    let mask = &mask;
    act(&Actual::Screen { picture, mask })
}

impl Change {
    /// `accepted` is the content of the snapshot's file.
    pub fn new(
        project: &Project,
        (snapshot, accepted): (&Snapshot, Option<&[u8]>),
        taken: &Actual,
    ) -> Outcome<Self> {
        let problem = match snapshot.compare_with(accepted, taken)? {
            Verdict::Same => Problem::new("the same as the accepted one"),
            Verdict::Different(problem, _) => problem,
            Verdict::Missing => Problem::new("new"),
        };
        let mismatch = Mismatch::new(accepted, taken);
        let text = match &mismatch {
            Mismatch::Rows { .. } => Vec::new(),
            Mismatch::Screen {
                expected,
                actual,
                mask,
            } => {
                // Snapshots can be reviewed where the firmware has not been built.
                let firmware =
                    load_firmware(&project.firmware).unwrap_or_else(|_| Firmware::blank());
                let reader = &project.fonts.reader(firmware);
                let old = expected.as_ref().map(|it| text_of(reader, it, mask));
                snapshot::diff(&old.unwrap_or_default(), &text_of(reader, actual, mask))
            }
        };
        Ok(Self {
            problem,
            text,
            mismatch,
        })
    }
}

fn text_of(reader: &Reader, picture: &Picture, mask: &[Rect]) -> String {
    let picture = picture.masked(mask, BLACK);
    let reading = reader.read(&picture, Alphabet::Latin1);
    reading.lines().map(|line| line + "\n").collect()
}
