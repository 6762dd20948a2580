//! Puts a recording and its snapshots into the project.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::proof::{prove, remarks};
use super::{Deed, Plan, Subject};
use crate::error::Outcome;
use crate::files;
use crate::play::Stage;
use crate::play::journal::Tape;
use crate::process::command_line;
use crate::snapshot::{self, Snapshot, Taken};
use crate::source::shown;

const MAX_STEM_CHARS: usize = 60;

#[derive(Deserialize)]
pub struct Request {
    pub name: String,
    #[serde(default)]
    pub overwrite: bool,
    /// Even if it does not pass.
    #[serde(default)]
    pub anyway: bool,
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "kebab-case")]
pub enum Progress {
    Idle,
    Replaying {
        number: usize,
    },
    /// Nothing is written until the player has answered.
    Exists {
        files: Vec<String>,
    },
    Fails {
        why: String,
    },
    Saved {
        file: String,
        passes: bool,
        command: String,
        text: String,
        remarks: Vec<String>,
    },
    Trouble {
        why: String,
    },
}

/// The file's name for a scenario's: whatever that is, this stays inside its folder.
pub(super) fn stem(name: &str) -> String {
    let name = name.trim().trim_end_matches(".yaml").to_lowercase();
    let words = name.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(MAX_STEM_CHARS).collect()
}

pub fn save(
    stage: &Stage,
    tape: &Tape,
    request: &Request,
    tell: &dyn Fn(Progress),
) -> Outcome<Progress> {
    let trouble = |why: &str| Ok(Progress::Trouble { why: why.into() });
    let file = match stem(&request.name).as_str() {
        "" => return trouble("The name needs a letter or a digit."),
        stem => format!("{stem}.yaml"),
    };
    if tape.kept == 0 && stage.steps(tape, &Plan::default()).is_empty() {
        return trouble("Nothing has been recorded yet.");
    }
    let target = stage.opening.folder.join(&file);
    let snapshots = snapshot::folder_of(&target);
    let obstacles = || {
        let mut found = files::walk(&snapshots, &|_| false).unwrap_or_default();
        found.splice(
            ..0,
            target.symlink_metadata().is_ok().then(|| target.clone()),
        );
        let files: Vec<_> = found.iter().map(|path| shown(path)).collect();
        (!files.is_empty() && !request.overwrite).then_some(Progress::Exists { files })
    };
    if let Some(exists) = obstacles() {
        return Ok(exists);
    }
    let scratch = files::scratch()?;
    let trial = scratch.path().join(&file);
    let on_replay = |number| tell(Progress::Replaying { number });
    let name = request.name.trim().trim_end_matches(".yaml");
    let proof = prove(stage, tape, (name, &target, &trial), &on_replay)?;
    if let Some(failure) = proof.failure.as_ref().filter(|_| !request.anyway) {
        let mut failure = failure.render(false);
        // The pictures that it names are about to go with their folder.
        let is_lasting = |line: &&str| !line.contains(&shown(scratch.path()));
        failure = failure
            .lines()
            .filter(is_lasting)
            .collect::<Vec<_>>()
            .join("\n");
        return Ok(Progress::Fails { why: failure });
    }
    // The replays took time, in which another program may have made the file.
    if let Some(exists) = obstacles() {
        return Ok(exists);
    }
    write_snapshots(stage, tape, &proof.plan, &target)?;
    files::write(&target, proof.text.as_bytes())?;
    let mut words = ["shakedown", "run", &shown(&target)]
        .map(String::from)
        .to_vec();
    words.extend(stage.run_flags.iter().cloned());
    Ok(Progress::Saved {
        file: shown(&target),
        passes: proof.failure.is_none(),
        command: command_line(&words),
        remarks: remarks(&proof.plan),
        text: proof.text,
    })
}

/// What the player saw, and the accepted snapshots of the steps that they took over from.
pub(super) fn write_snapshots(stage: &Stage, tape: &Tape, plan: &Plan, scenario: &Path) -> Outcome {
    stage.opening.copy_snapshots(tape.kept, scenario)?;
    for moment in &tape.moments {
        let Deed::Snapshot(name, subject) = &moment.deed else {
            continue;
        };
        let (ending, taken) = match &**subject {
            Subject::Screen { picture, .. } => {
                let (picture, mask) = (picture.clone(), &[][..]);
                (snapshot::SCREEN, Taken::Screen { picture, mask })
            }
            Subject::Database(tables) => {
                let kept = tables.iter().filter(|it| !plan.unsteady.contains(&it.0));
                let dump: String = kept.map(|(_, dump)| dump.as_str()).collect();
                if dump.is_empty() && !tables.is_empty() {
                    continue;
                }
                (snapshot::ROWS, Taken::rows(scenario, &dump))
            }
        };
        Snapshot::of(scenario, name, ending).store(&taken)?;
    }
    Ok(())
}
