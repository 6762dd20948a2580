//! `shakedown review`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::output;
use super::suite::{Location, Suite};
use crate::diagnostic::{Diagnostic, counted};
use crate::error::{Exit, Outcome, Problem, render_details};
use crate::files;
use crate::picture::Picture;
use crate::project::Project;
use crate::scenario::discover;
use crate::snapshot::{self, Snapshot, Taken, Verdict};
use crate::source::{absolute, shown};
use crate::text::Alphabet;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  shakedown review\n  shakedown review scenarios/login.yaml --accept"
)]
pub struct Arguments {
    #[command(flatten)]
    location: Location,

    /// Accept them all without asking
    #[arg(long, conflicts_with = "reject")]
    accept: bool,

    /// Reject them all without asking
    #[arg(long)]
    reject: bool,
}

#[derive(Clone, Copy)]
enum Decision {
    Accept,
    Reject,
    Skip,
}

pub fn review(arguments: &Arguments) -> Outcome<Exit> {
    let Suite { project, .. } = Suite::open(&arguments.location.project_folder()?)?;
    let pending = pending(&project, &arguments.location.paths)?;
    if pending.is_empty() {
        output::say("no snapshot is pending");
        return Ok(Exit::Passed);
    }
    let for_all = arguments
        .accept
        .then_some(Decision::Accept)
        .or(arguments.reject.then_some(Decision::Reject));
    let [mut accepted, mut rejected, mut skipped] = [0; 3];
    for (number, snapshot) in (1..).zip(&pending) {
        output::say(&format!(
            "[{number}/{}] {}",
            pending.len(),
            shown(&snapshot.accepted)
        ));
        let change = describe(&project, snapshot)?;
        output::say(&format!(
            "  {}{}",
            change.message,
            render_details(&change.details)
        ));
        match for_all.unwrap_or_else(ask) {
            Decision::Accept => snapshot.accept().map(|()| accepted += 1)?,
            Decision::Reject => snapshot.discard().map(|()| rejected += 1)?,
            Decision::Skip => skipped += 1,
        }
        output::say("");
    }
    output::say(&format!(
        "{} accepted, {rejected} rejected, {skipped} still pending",
        counted(accepted, "snapshot")
    ));
    Ok(Exit::Passed)
}

/// `paths` are scenarios and folders of them, or pending files and folders of those.
fn pending(project: &Project, paths: &[PathBuf]) -> Outcome<Vec<Snapshot>> {
    let in_snapshots = |path: &PathBuf| {
        let whole = absolute(path);
        let inside = whole.strip_prefix(&project.folder).unwrap_or(&whole);
        inside.iter().any(|name| name == snapshot::FOLDER)
    };
    let (mut places, scenarios): (Vec<_>, Vec<_>) = paths.iter().cloned().partition(in_snapshots);
    if let Some(missing) = places.iter().find(|place| !place.exists()) {
        return Err(
            Diagnostic::new(format!("there is no file or folder {}", shown(missing))).into(),
        );
    }
    if places.is_empty() || !scenarios.is_empty() {
        places.extend(
            discover(project, &scenarios)?
                .iter()
                .map(|scenario| snapshot::folder_of(scenario)),
        );
    }
    let mut found = Vec::new();
    for place in places {
        found.extend(if place.is_dir() {
            files::walk(&place, &|_| true)?
        } else {
            vec![place]
        });
    }
    found.iter_mut().for_each(|path| *path = absolute(path));
    found.sort();
    found.dedup();
    Ok(found
        .iter()
        .filter_map(|file| Snapshot::awaiting(file))
        .collect())
}

fn describe(project: &Project, snapshot: &Snapshot) -> Outcome<Problem> {
    let path = snapshot.pending();
    let bytes = files::read_if_present(&path)?.unwrap_or_default();
    let taken = if snapshot.is_screen() {
        let damaged = |why| {
            Diagnostic::new(format!("cannot read {}: {why}", shown(&path)))
                .help("delete it, and run its scenario again")
        };
        Taken::Screen {
            picture: Picture::from_png(&bytes).map_err(damaged)?,
            mask: &[],
        }
    } else {
        Taken::Rows(String::from_utf8_lossy(&bytes).into_owned())
    };
    let change = match (snapshot.compare(&taken)?, &taken) {
        (Verdict::Same, _) => Problem::new("the same as the accepted one"),
        (Verdict::Different(change, _), _) => change,
        (Verdict::Missing, Taken::Screen { .. }) => Problem::new("new"),
        (Verdict::Missing, Taken::Rows(text)) => {
            Problem::new("new").with_lines("rows", snapshot::diff("", &snapshot::body(text)))
        }
    };
    if !snapshot.is_screen() {
        return Ok(change);
    }
    let (old, new) = (
        text_of(project, &snapshot.accepted),
        text_of(project, &path),
    );
    let existing = snapshot.difference().filter(|file| file.exists());
    Ok(change
        .with_lines("text", snapshot::diff(&old, &new))
        .with("new picture", shown(&path))
        .with(
            "difference",
            existing.map(|file| shown(&file)).unwrap_or_default(),
        ))
}

fn text_of(project: &Project, png: &Path) -> String {
    let picture = std::fs::read(png)
        .ok()
        .and_then(|bytes| Picture::from_png(&bytes).ok());
    let reading = picture.map(|picture| project.fonts.read(&picture, Alphabet::Latin1));
    reading
        .unwrap_or_default()
        .lines()
        .map(|line| line + "\n")
        .collect()
}

/// At the end of the input, as without a terminal, everything is shown and nothing decided.
fn ask() -> Decision {
    loop {
        _ = write!(io::stdout(), "  (a)ccept, (r)eject or (s)kip? ")
            .and_then(|()| io::stdout().flush());
        let mut answer = String::new();
        _ = io::stdin().read_line(&mut answer);
        match answer.trim().to_lowercase().as_str() {
            "a" | "accept" | "y" | "yes" => return Decision::Accept,
            "r" | "reject" | "n" | "no" => return Decision::Reject,
            "s" | "skip" | "" => return Decision::Skip,
            _ => {}
        }
    }
}
